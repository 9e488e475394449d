"""Folding the operations that pick among constants or their members."""

from collections.abc import Callable, Sequence

from wavecc.ir.constants import (
    Const,
    Constant,
    ConstExpr,
    Poison,
    Undef,
    aggregate,
    element,
    elements,
    integer,
    is_zero,
    splat,
    splat_element,
)
from wavecc.ir.module import Global
from wavecc.ir.types import VectorType, element_count, with_scalar
from wavecc.simplify.fold.elementwise import UNDEFINED, element_at, expression, is_whole, per_element


def select(condition: Constant, if_true: Constant, if_false: Constant) -> Constant | None:
    if is_zero(condition):
        return if_false
    if condition is integer(condition.type, 1):
        return if_true
    if condition.op == "aggregate":
        return per_element(_select_element, if_true.type, condition, if_true, if_false)
    if isinstance(condition, UNDEFINED) or if_true is if_false:
        return _select_element(condition, if_true, if_false)
    for arm, other in ((if_true, if_false), (if_false, if_true)):
        if isinstance(arm, Poison) or (isinstance(arm, Undef) and is_well_defined(other)):
            return other
    return None


def _select_element(condition: Constant, if_true: Constant, if_false: Constant) -> Constant | None:
    if isinstance(condition, Poison):
        return Poison(if_true.type)
    if if_true is if_false:
        return if_true
    if isinstance(condition, Undef):
        return if_true if isinstance(if_true, UNDEFINED) else if_false
    return (if_true if condition.bits else if_false) if isinstance(condition, Const) else None


def is_well_defined(value: Constant) -> bool:
    """Whether LLVM can tell that no part is undef or poison. It looks into no array, struct or alias."""
    if isinstance(value, ConstExpr):
        return (
            not value.flags and not value.op.endswith(("element", "vector")) and all(map(is_well_defined, value.args))
        )
    if isinstance(value.type, VectorType):
        return bool(value.args) and not value.expression_size and all(map(is_well_defined, value.args))
    return isinstance(value, Const) or (isinstance(value, Global) and not value.is_alias)


def freeze(value: Constant) -> Constant | None:
    return value if is_well_defined(value) else None


def _is_out_of_range(vector: Constant, index: Constant) -> bool:
    if isinstance(index, Const) and not is_whole(vector.type):
        return index.bits >= element_count(vector.type)
    return isinstance(index, UNDEFINED)


def extract_element(vector: Constant, index: Constant) -> Constant:
    type = vector.type.scalar
    if isinstance(vector, Undef) and not isinstance(index, UNDEFINED):
        return Undef(type)
    if isinstance(vector, Poison) or _is_out_of_range(vector, index):
        return Poison(type)
    if isinstance(index, Const) and (index.bits < element_count(vector.type) or vector.op == "insertelement"):
        return element_at(vector, index.bits)
    return expression("extractelement", type, vector, index)


def insert_element(vector: Constant, member: Constant, index: Constant) -> Constant | None:
    if _is_out_of_range(vector, index):
        return Poison(vector.type)
    if is_zero(vector) and is_zero(member):
        return vector
    if is_whole(vector.type):
        return expression("insertelement", vector.type, vector, member, index)
    return insert_value(vector, member, [index.bits]) if isinstance(index, Const) else None


def shuffle(first: Constant, second: Constant, mask: Constant) -> Constant | None:
    type = with_scalar(mask.type, first.type.scalar)
    if isinstance(splat_element(mask), UNDEFINED):
        return Poison(type)
    if is_zero(mask):
        return splat(type, element_at(first, 0))
    count = element_count(first.type)
    picks = (divmod(pick.bits, count) if isinstance(pick, Const) else None for pick in mask.args)
    sources = (first, second)
    return aggregate(type, (element_at(sources[pick[0]], pick[1]) if pick else Undef(type.scalar) for pick in picks))


def extract_value(whole: Constant, indices: Sequence[int]) -> Constant | None:
    part: Constant | None = whole
    for index in indices:
        part = part and element(part, index)
    return part


def insert_value(whole: Constant, part: Constant, indices: Sequence[int]) -> Constant | None:
    if not indices:
        return part
    if extract_value(whole, indices) is part:  # which spares spelling out a huge array of zeros
        return whole
    members = elements(whole)
    index = indices[0]
    changed = members and insert_value(members[index], part, indices[1:])
    if not members or not changed:
        return None
    return aggregate(whole.type, [*members[:index], changed, *members[index + 1 :]])


FOLDS: dict[str, Callable[..., Constant | None]] = {
    "select": select,
    "freeze": freeze,
    "extractelement": extract_element,
    "insertelement": insert_element,
    "shufflevector": shuffle,
}
