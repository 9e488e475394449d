"""Moving elements and fields in and out of vectors and aggregates."""

from wavecc.analysis.pattern_match import both_orders, constant_bits, field_path, is_number
from wavecc.analysis.value_tracking.demanded_elements import splatted
from wavecc.analysis.value_tracking.poison import is_well_defined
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


def insert_own_element(insert: Value, query: Query) -> Value | None:
    vector, member, index = insert.args
    if _is_out_of_range(index, vector, query):
        return Poison(insert.type)
    is_there = splat_element(vector) is member or (
        member.op == "extractelement" and tuple(member.args) == (vector, index)
    )
    return vector if is_there or _can_fill(member, vector, query) else None


def extract_known_element(extract: Value, query: Query) -> Value | None:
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
    return None if position is None else _find_element(vector, position)


def _find_element(vector: Value, position: int) -> Value | None:
    for _ in range(MOST_STEPS):
        if isinstance(vector, Constant):
            return element(vector, position) if position < element_count(vector.type) else None
        if vector.op == "insertelement" and (written := constant_bits(vector.args[2])) is not None:
            if written == position:
                return vector.args[1]
            vector = vector.args[0]
        elif _is_fixed_shuffle(vector):
            if (source := _source_element(vector, position)) is None:
                return Poison(vector.type.scalar)
            vector, position = source
        elif vector.op == "add" and (step := element(vector.args[1], position)) and is_number(step, 0):
            vector = vector.args[0]
        else:
            break
    return None


def _is_fixed_shuffle(value: Value) -> bool:
    return value.op == "shufflevector" and not isinstance(value.type, ScalableVectorType)


def _source_element(shuffle: Value, member: int) -> tuple[Value, int] | None:
    """The operand and its element that fill an element of a fixed shuffle. None if that is poison."""
    index = element(shuffle.args[2], member)
    if not isinstance(index, Const):
        return None
    operand, position = divmod(index.bits, element_count(shuffle.args[0].type))
    return shuffle.args[operand], position


def shuffle_of_one_value(shuffle: Value, query: Query) -> Value | None:
    """A shuffle of nothing, of constants only, or of a splat."""
    first, _, mask = shuffle.args
    if mask.op in ("undef", "poison"):
        return Poison(shuffle.type)
    if not _is_fixed_shuffle(shuffle):  # a scalable shuffle can only broadcast its first element
        return first if _is_splat_shuffle(first) and first.type is shuffle.type else None
    sources = [_source_element(shuffle, index) for index in range(element_count(shuffle.type))]
    used = {source[0] for source in sources if source}
    if all(isinstance(vector, Constant) for vector in used):
        return _constant_of(
            shuffle, [element(*source) if source else Poison(shuffle.type.scalar) for source in sources]
        )
    elements = {source for source in sources if source}
    if len(elements) == 1:
        vector, position = next(iter(elements))
        if vector.op == "insertelement" and constant_bits(vector.args[2]) == position:
            member = vector.args[1]
            if isinstance(member, Constant):
                return _constant_of(shuffle, [member if source else Poison(member.type) for source in sources])
    for splat, other in both_orders(shuffle.args):
        is_splat = _is_splat_shuffle(splat) and splat.type is shuffle.type
        if is_splat and (used == {splat} or _can_fill(other, splat, query)):
            return splat
    return None


def _is_splat_shuffle(value: Value) -> bool:
    return value.op == "shufflevector" and constant_bits(value.args[2]) is not None


def _constant_of(shuffle: Value, elements: list[Constant | None]) -> Constant | None:
    known = [member for member in elements if member]
    return aggregate(shuffle.type, known) if len(known) == len(elements) else None


def shuffles_cancel(shuffle: Value, query: Query) -> Value | None:
    """Every element goes back to where it was in one vector."""
    roots = {_origin(shuffle, position, query.budget) for position in range(element_count(shuffle.type))}
    root = roots.pop()
    return root if root and not roots and root.type is shuffle.type else None


def _origin(vector: Value, position: int, steps: int) -> Value | None:
    member = position
    for _ in range(steps):
        if not _is_fixed_shuffle(vector) or (source := _source_element(vector, member)) is None:
            return None
        vector, member = source
        if vector.op != "shufflevector":
            return vector if member == position else None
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
    elements = mask.args if isinstance(mask, Aggregate) else (mask,)
    return fallback if all(is_number(member, 0) or query.is_undef(member) for member in elements) else None
