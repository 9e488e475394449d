"""Moving lanes and fields in and out of vectors and aggregates."""

from wavecc.analysis.lanes import splatted
from wavecc.analysis.poison import is_well_defined
from wavecc.analysis.shapes import both_orders, constant_bits, field_path, is_number
from wavecc.ir.constants import Aggregate, Const, Constant, Poison, Undef, aggregate, element, splat_element
from wavecc.ir.opcodes import FLOAT_BINARY, INTEGER_BINARY
from wavecc.ir.types import ScalableVectorType, element_count
from wavecc.ir.values import Value
from wavecc.simplify.query import Query

MOST_STEPS = 256


def _can_fill(filler: Value, value: Value, query: Query) -> bool:
    """Whether `value` refines `filler`, because that is poison or undef."""
    return filler.op == "poison" or (query.is_undef(filler) and is_well_defined(value, query.site, undef=False))


def insert_own_field(insert: Value, query: Query) -> Value | None:
    whole, field = insert.args
    if _can_fill(field, whole, query):
        return whole
    if field.op != "extractvalue" or field.args[0].type is not insert.type or field_path(field) != field_path(insert):
        return None
    source = field.args[0]
    return source if source is whole or _can_fill(whole, source, query) else None


def extract_inserted_field(extract: Value, query: Query) -> Value | None:
    wanted, whole = field_path(extract), extract.args[0]
    for _ in range(MOST_STEPS):
        if whole.op != "insertvalue":
            break
        written = field_path(whole)
        if written[: len(wanted)] == wanted[: len(written)]:
            return whole.args[1] if written == wanted else None
        whole = whole.args[0]
    return None


def _is_out_of_range(index: Value, vector: Value, query: Query) -> bool:
    fixed = not isinstance(vector.type, ScalableVectorType)
    return query.is_undef(index) or (fixed and (constant_bits(index) or 0) >= element_count(vector.type))


def insert_own_lane(insert: Value, query: Query) -> Value | None:
    vector, lane, index = insert.args
    if _is_out_of_range(index, vector, query):
        return Poison(insert.type)
    is_there = splat_element(vector) is lane or (lane.op == "extractelement" and tuple(lane.args) == (vector, index))
    return vector if is_there or _can_fill(lane, vector, query) else None


def extract_known_lane(extract: Value, query: Query) -> Value | None:
    vector, index = extract.args
    if vector.op == "poison" or (not query.is_undef(vector) and _is_out_of_range(index, vector, query)):
        return Poison(extract.type)
    if query.is_undef(vector):
        return Undef(extract.type)
    position = constant_bits(index)
    if position is None and vector.op == "insertelement" and vector.args[2] is index:
        return vector.args[1]
    if (position or 0) < element_count(vector.type) and (scalar := splatted(vector) or splat_element(vector)):
        return scalar
    return None if position is None else _find_lane(vector, position)


def _find_lane(vector: Value, position: int) -> Value | None:
    for _ in range(MOST_STEPS):
        if isinstance(vector, Constant):
            return element(vector, position) if position < element_count(vector.type) else None
        if vector.op == "insertelement" and (written := constant_bits(vector.args[2])) is not None:
            if written == position:
                return vector.args[1]
            vector = vector.args[0]
        elif _is_fixed_shuffle(vector):
            if (source := _source_lane(vector, position)) is None:
                return Poison(vector.type.scalar)
            vector, position = source
        elif vector.op == "add" and (step := element(vector.args[1], position)) and is_number(step, 0):
            vector = vector.args[0]
        else:
            break
    return None


def _is_fixed_shuffle(value: Value) -> bool:
    return value.op == "shufflevector" and not isinstance(value.type, ScalableVectorType)


def _source_lane(shuffle: Value, lane: int) -> tuple[Value, int] | None:
    """The operand and its lane that fill a lane of a fixed shuffle. None if that is poison."""
    index = element(shuffle.args[2], lane)
    if not isinstance(index, Const):
        return None
    operand, position = divmod(index.bits, element_count(shuffle.args[0].type))
    return shuffle.args[operand], position


def shuffle_of_one_value(shuffle: Value, query: Query) -> Value | None:
    """A shuffle of nothing, of constants only, or of a splat."""
    first, _, mask = shuffle.args
    if mask.op in ("undef", "poison"):
        return Poison(shuffle.type)
    if not _is_fixed_shuffle(shuffle):  # a scalable shuffle can only broadcast its first lane
        return first if _is_splat_shuffle(first) and first.type is shuffle.type else None
    sources = [_source_lane(shuffle, index) for index in range(element_count(shuffle.type))]
    used = {source[0] for source in sources if source}
    if all(isinstance(vector, Constant) for vector in used):
        return _constant_of(
            shuffle, [element(*source) if source else Poison(shuffle.type.scalar) for source in sources]
        )
    lanes = {source for source in sources if source}
    if len(lanes) == 1:
        vector, position = next(iter(lanes))
        if vector.op == "insertelement" and constant_bits(vector.args[2]) == position:
            lane = vector.args[1]
            if isinstance(lane, Constant):
                return _constant_of(shuffle, [lane if source else Poison(lane.type) for source in sources])
    for splat, other in both_orders(shuffle.args):
        is_splat = _is_splat_shuffle(splat) and splat.type is shuffle.type
        if is_splat and (used == {splat} or _can_fill(other, splat, query)):
            return splat
    return None


def _is_splat_shuffle(value: Value) -> bool:
    return value.op == "shufflevector" and constant_bits(value.args[2]) is not None


def _constant_of(shuffle: Value, lanes: list[Constant | None]) -> Constant | None:
    known = [lane for lane in lanes if lane]
    return aggregate(shuffle.type, known) if len(known) == len(lanes) else None


def shuffles_cancel(shuffle: Value, query: Query) -> Value | None:
    """Every lane goes back to where it was in one vector."""
    roots = {_origin(shuffle, position, query.budget) for position in range(element_count(shuffle.type))}
    root = roots.pop()
    return root if root and not roots and root.type is shuffle.type else None


def _origin(vector: Value, position: int, steps: int) -> Value | None:
    lane = position
    for _ in range(steps):
        if not _is_fixed_shuffle(vector) or (source := _source_lane(vector, lane)) is None:
            return None
        vector, lane = source
        if vector.op != "shufflevector":
            return vector if lane == position else None
    return None


def reverse_changes_nothing(call: Value, query: Query) -> Value | None:
    """Twice reversed, or a splat. The predicated form has a mask and a length as further operands."""
    vector, *predication = call.args
    if vector.op == call.op and (not predication or _covers(vector, call)):
        return vector.args[0]
    return vector if _is_splat(vector) else None


def _covers(inner: Value, outer: Value) -> bool:
    return is_number(inner.args[1], -1) and inner.args[2] is outer.args[2]


def _is_splat(vector: Value, depth: int = 0) -> bool:
    if vector.op in INTEGER_BINARY | FLOAT_BINARY and depth < 3:
        return all(_is_splat(arg, depth + 1) for arg in vector.args)
    return splat_element(vector) is not None or _is_splat_shuffle(vector)


def subvector_round_trip(call: Value, query: Query) -> Value | None:
    if not is_number(call.args[-1], 0):
        return None
    if call.op == "vector_extract":
        inner = call.args[0]
        is_inserted = inner.op == "vector_insert" and is_number(inner.args[2], 0) and inner.args[1].type is call.type
        return inner.args[1] if is_inserted else None
    whole, part, _ = call.args
    if part.op != "vector_extract" or not is_number(part.args[1], 0) or part.args[0].type is not call.type:
        return None
    return part.args[0] if whole is part.args[0] or _can_fill(whole, part.args[0], query) else None


def load_with_empty_mask(call: Value, query: Query) -> Value | None:
    *_, mask, fallback = call.args
    lanes = mask.args if isinstance(mask, Aggregate) else (mask,)
    return fallback if all(is_number(lane, 0) or query.is_undef(lane) for lane in lanes) else None
