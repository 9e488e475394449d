"""Which lanes of its operands a vector operation takes its lanes from.

A set of lanes is a bit mask. `ALL` also serves for scalars and scalable vectors.
"""

from wavecc.analysis.shapes import constant_bits
from wavecc.ir.constants import Aggregate, Splat, elements
from wavecc.ir.types import ScalableVectorType, VectorType, element_count
from wavecc.ir.values import Value

ALL = -1
MOVES = frozenset({"aggregate", "splat", "extractelement", "insertelement", "shufflevector", "vector_reverse"})


def shuffle_mask(shuffle: Value) -> list[int | None] | None:
    """The mask of a shuffle of fixed vectors, with None for a poison lane."""
    mask = elements(shuffle.args[2])
    return None if mask is None else [constant_bits(index) for index in mask]


def sources(value: Value, lanes: int) -> list[tuple[Value, int]] | None:
    """For an operation in `MOVES`, the operands that fill `lanes`, and their lanes. None if some lane has no source."""
    if isinstance(value, Aggregate | Splat):
        wanted = dict.fromkeys(lane for index, lane in enumerate(value.args) if lanes >> index & 1)
        return [(lane, ALL) for lane in wanted if lane.op != "poison"]
    vector = value.args[0]
    if value.op == "extractelement":
        return [(vector, _lane_at(vector, value.args[1]))]
    if value.op == "insertelement":
        lane = _lane_at(vector, value.args[2])
        kept = lanes if lane == ALL else lanes & ~lane & (1 << element_count(vector.type)) - 1
        return _wanted((value.args[1], ALL if lanes & lane else 0), (vector, kept))
    if isinstance(vector.type, ScalableVectorType):
        scalar = splatted(value)
        return [(scalar, ALL)] if scalar else [(vector, ALL)] if value.op == "vector_reverse" else None
    count = element_count(vector.type)
    mask = shuffle_mask(value) if value.op == "shufflevector" else range(count - 1, -1, -1)
    second = value.args[1] if value.op == "shufflevector" else vector
    picked = 0
    for position, index in enumerate(mask or ()):
        if lanes >> position & 1:
            if index is None:
                return None
            picked |= 1 << index
    return _wanted((vector, picked & (1 << count) - 1), (second, picked >> count))


def _wanted(*candidates: tuple[Value, int]) -> list[tuple[Value, int]]:
    return [(value, lanes) for value, lanes in candidates if lanes and value.op != "poison"]


def _lane_at(vector: Value, index: Value) -> int:
    bits = constant_bits(index)
    fixed = not isinstance(vector.type, ScalableVectorType)
    return 1 << bits if fixed and bits is not None and bits < element_count(vector.type) else ALL


def splatted(value: Value) -> Value | None:
    """x, if `value` broadcasts x by inserting it in lane 0 and shuffling."""
    if value.op == "shufflevector" and constant_bits(value.args[2], allow_poison=True) == 0:
        inserted = value.args[0]
        if inserted.op == "insertelement" and constant_bits(inserted.args[2]) == 0:
            return inserted.args[1]
    return None


def is_vector(value: Value) -> bool:
    return isinstance(value.type, VectorType)


def blends(value: Value) -> bool:
    """Whether `value` is a shuffle that takes each lane from the same lane of either operand."""
    mask = shuffle_mask(value) if value.op == "shufflevector" and value.type is value.args[0].type else None
    return mask is not None and all(index is None or index % len(mask) == lane for lane, index in enumerate(mask))
