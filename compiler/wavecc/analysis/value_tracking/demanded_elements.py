"""Which elements of its operands a vector operation takes its elements from.

A set of elements is a bit mask. `ALL` also serves for scalars and scalable vectors.
"""

from wavecc.analysis.pattern_match import constant_bits
from wavecc.ir.constants import Aggregate, Splat, elements
from wavecc.ir.instructions import Local
from wavecc.ir.types import ScalableVectorType, VectorType, element_count
from wavecc.ir.values import Value

ALL = -1
MOVES = frozenset({"aggregate", "splat", "extractelement", "insertelement", "shufflevector", "vector_reverse"})
_ELEMENTWISE = frozenset({"add", "sub", "mul", "and", "or", "xor", "fadd", "fsub", "fmul", "fdiv", "fma", "fmuladd"})


def shuffle_mask(shuffle: Value) -> list[int | None] | None:
    """The mask of a shuffle of fixed vectors, with None for a poison element."""
    mask = elements(shuffle.args[2])
    return None if mask is None else [constant_bits(index) for index in mask]


def sources(value: Value, demanded: int) -> list[tuple[Value, int]] | None:
    """The operands of a move that fill the `demanded` elements, and theirs. None if some element has no source."""
    if isinstance(value, Aggregate | Splat):
        wanted = dict.fromkeys(element for index, element in enumerate(value.args) if demanded >> index & 1)
        return [(element, ALL) for element in wanted if element.op != "poison"]
    vector = value.args[0]
    if value.op == "extractelement":
        return [(vector, _element_at(vector, value.args[1]))]
    if value.op == "insertelement":
        element = _element_at(vector, value.args[2])
        kept = demanded if element == ALL else demanded & ~element & (1 << element_count(vector.type)) - 1
        return _wanted((value.args[1], ALL if demanded & element else 0), (vector, kept))
    if isinstance(vector.type, ScalableVectorType):
        scalar = splatted(value)
        return [(scalar, ALL)] if scalar else [(vector, ALL)] if value.op == "vector_reverse" else None
    count = element_count(vector.type)
    mask = shuffle_mask(value) if value.op == "shufflevector" else range(count - 1, -1, -1)
    second = value.args[1] if value.op == "shufflevector" else vector
    picked = 0
    for position, index in enumerate(mask or ()):
        if demanded >> position & 1:
            if index is None:
                return None
            picked |= 1 << index
    return _wanted((vector, picked & (1 << count) - 1), (second, picked >> count))


def read_elements(vector: Local, depth: int = 2) -> int:
    """Those that some user may read."""
    read = 0 if is_vector(vector) else ALL
    for user in () if read else vector.users:
        if user.op == "extractelement":
            read |= _element_at(vector, user.args[1])
        elif user.op == "shufflevector" and (mask := shuffle_mask(user)) is not None:
            read |= sum({1 << index % element_count(vector.type) for index in mask if index is not None})
        elif user.op in _ELEMENTWISE and depth:
            read |= read_elements(user, depth - 1)
        else:
            return ALL
    return read


def _wanted(*candidates: tuple[Value, int]) -> list[tuple[Value, int]]:
    return [(value, demanded) for value, demanded in candidates if demanded and value.op != "poison"]


def _element_at(vector: Value, index: Value) -> int:
    bits = constant_bits(index)
    fixed = not isinstance(vector.type, ScalableVectorType)
    return 1 << bits if fixed and bits is not None and bits < element_count(vector.type) else ALL


def splatted(value: Value) -> Value | None:
    """x, if `value` broadcasts x by inserting it in element 0 and shuffling."""
    if value.op == "shufflevector" and constant_bits(value.args[2], allow_poison=True) == 0:
        inserted = value.args[0]
        if inserted.op == "insertelement" and constant_bits(inserted.args[2]) == 0:
            return inserted.args[1]
    return None


def is_vector(value: Value) -> bool:
    return isinstance(value.type, VectorType)


def blends(value: Value) -> bool:
    """Whether `value` is a shuffle that takes each element from the same element of either operand."""
    mask = shuffle_mask(value) if value.op == "shufflevector" and value.type is value.args[0].type else None
    return mask is not None and all(index is None or index % len(mask) == element for element, index in enumerate(mask))
