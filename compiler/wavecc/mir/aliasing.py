"""What an access's address derives from, as a word that says which others it cannot overlap."""

UNKNOWN = ""
ORDERED = "ordered"  # it keeps its place among all other accesses
UNWRITTEN = "unwritten"  # nothing writes what it reads
# These three go before the name that MIR has for the object.
ARGUMENT = "argument "
OWN = "own "  # memory that only this pointer reaches: an alloca, or a `noalias` or `byval` argument
VARIABLE = "variable "  # a global variable with a size


def are_distinct(first: str, second: str) -> bool:
    if UNWRITTEN in (first, second):
        return True
    if first == second or not first or not second:
        return False
    return (
        first.startswith(OWN) or second.startswith(OWN) or (first.startswith(VARIABLE) and second.startswith(VARIABLE))
    )
