"""Comparison predicates as sets of outcomes, so that implication is inclusion and negation is complement."""

from wavecc.ir import floats

# Two integers are equal, or ordered one way as signed numbers and one way as unsigned numbers.
EQUAL, SLT_ULT, SLT_UGT, SGT_ULT, SGT_UGT = 1, 2, 4, 8, 16
ANY_ORDER = 31
ULT, UGT, SLT, SGT = SLT_ULT | SGT_ULT, SLT_UGT | SGT_UGT, SLT_ULT | SLT_UGT, SGT_ULT | SGT_UGT
ULE, UGE, SLE, SGE = ULT | EQUAL, UGT | EQUAL, SLT | EQUAL, SGT | EQUAL
UNEQUAL = ULT | UGT

# Two floats are equal, greater, less or unordered.
GREATER, LESS, UNORDERED = floats.GREATER, floats.LESS, floats.UNORDERED
FCMP = floats.PREDICATES
ORDERED = EQUAL | GREATER | LESS

ICMP = {
    "icmp_eq": EQUAL,
    "icmp_ne": UNEQUAL,
    "icmp_ult": ULT,
    "icmp_ule": ULE,
    "icmp_ugt": UGT,
    "icmp_uge": UGE,
    "icmp_slt": SLT,
    "icmp_sle": SLE,
    "icmp_sgt": SGT,
    "icmp_sge": SGE,
}
OUTCOMES = ICMP | FCMP

ICMP_OF = {outcomes: op for op, outcomes in ICMP.items()}
FCMP_OF = {outcomes: op for op, outcomes in FCMP.items()}
EQUALITY = frozenset({"icmp_eq", "icmp_ne"})
SIGNED = frozenset({"icmp_slt", "icmp_sle", "icmp_sgt", "icmp_sge"})
UNSIGNED = frozenset({"icmp_ult", "icmp_ule", "icmp_ugt", "icmp_uge"})

INVERSE = {op: ICMP_OF[ANY_ORDER & ~outcomes] for op, outcomes in ICMP.items()} | {
    op: FCMP_OF[(ORDERED | UNORDERED) & ~outcomes] for op, outcomes in FCMP.items()
}
#: The predicate that gives the same answer when the operands trade places.
SWAPPED = {op: op[:-2] + op[-2:].translate(str.maketrans("lg", "gl")) for op in OUTCOMES}
AS_SIGNED = {op: op.replace("_u", "_s") for op in ICMP}
AS_UNSIGNED = {op: op.replace("_s", "_u") for op in ICMP}

#: For each min and max, the order in which its result stands to either operand.
EXTREMUM_ORDER = {"smax": SGE, "smin": SLE, "umax": UGE, "umin": ULE}


def decide(op: str, possible: int) -> bool | None:
    """The answer of the comparison `op`, if it is the same for all `possible` outcomes."""
    if not possible & ~OUTCOMES[op]:
        return True
    return None if possible & OUTCOMES[op] else False
