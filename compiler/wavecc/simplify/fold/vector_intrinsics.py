"""Folding the intrinsics that work across elements. Each fold takes the op, the type, the operands and the layout."""

from collections.abc import Callable, Sequence
from functools import partial, reduce

from wavecc.ir import integers
from wavecc.ir.constants import (
    Const,
    Constant,
    Poison,
    aggregate,
    element,
    elements,
    is_zero,
    splat,
    splat_element,
    zero,
)
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import I1, Type, element_count, element_type, scalar_width
from wavecc.simplify.fold.elementwise import aggregate_if_known, bits_of, is_whole
from wavecc.simplify.fold.loads import fold_load

_REDUCTIONS = ("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax")


def _reduce(op: str, type: Type, args: Sequence[Constant], layout: DataLayout) -> Constant | None:
    vector, name = args[0], op.removeprefix("vector_reduce_")
    if isinstance(vector, Poison) or any(isinstance(member, Poison) for member in vector.args):
        return Poison(type)
    bits = bits_of(vector.args) if vector.op in ("aggregate", "splat") else None
    if bits is None:
        return None
    if is_whole(vector.type) and bits != [0] and name in ("add", "xor", "mul"):  # these depend on the length
        if name == "xor" and element_count(vector.type) % 2 == 0:
            return zero(type)
        return vector.args[0] if name == "mul" and bits == [1] else None
    return Const(type, reduce(partial(integers.OPERATIONS[name], scalar_width(type)), bits))


def _active_lane_mask(op: str, type: Type, args: Sequence[Constant], layout: DataLayout) -> Constant | None:
    bits = bits_of(args)
    if bits is None:
        return None
    first, end = bits
    if is_whole(type):
        return zero(type) if first >= end else None
    return aggregate(type, [Const(I1, int(first + member < end)) for member in range(element_count(type))])


def _masked_load(op: str, type: Type, args: Sequence[Constant], layout: DataLayout) -> Constant | None:
    pointer, mask, fallback = args
    loaded = fold_load(pointer, type, layout)

    def member(index: int, enabled: Constant) -> Constant | None:
        if is_zero(enabled):
            return element(fallback, index)
        return loaded and element(loaded, index) if isinstance(enabled, Const) else None

    enables = elements(mask)
    return aggregate_if_known(type, map(member, range(len(enables)), enables)) if enables else None


def _extract(op: str, type: Type, args: Sequence[Constant], layout: DataLayout) -> Constant | None:
    members, start = elements(args[0]), args[1]
    if members is None or not isinstance(start, Const):
        return None
    return aggregate(type, members[start.bits : start.bits + element_count(type)])


def _insert(op: str, type: Type, args: Sequence[Constant], layout: DataLayout) -> Constant | None:
    members, part, start = elements(args[0]), elements(args[1]), args[2]
    if members is None or part is None or not isinstance(start, Const):
        return None
    return aggregate(type, [*members[: start.bits], *part, *members[start.bits + len(part) :]])


def _interleave(op: str, type: Type, args: Sequence[Constant], layout: DataLayout) -> Constant | None:
    if is_whole(type):
        member = splat_element(args[0]) if len(set(args)) == 1 else None
        return member and splat(type, member)
    positions = (divmod(position, len(args)) for position in range(element_count(type)))
    return aggregate_if_known(type, (element(args[source], index) for index, source in positions))


def _deinterleave(op: str, type: Type, args: Sequence[Constant], layout: DataLayout) -> Constant | None:
    count, part = element_count(type), element_type(type, 0)
    if member := splat_element(args[0]):
        return aggregate(type, [splat(part, member)] * count)
    members = elements(args[0])
    return aggregate(type, [aggregate(part, members[start::count]) for start in range(count)]) if members else None


FOLDS: dict[str, Callable[[str, Type, Sequence[Constant], DataLayout], Constant | None]] = {
    **{f"vector_reduce_{name}": _reduce for name in _REDUCTIONS},
    **{f"vector_interleave{count}": _interleave for count in range(2, 9)},
    **{f"vector_deinterleave{count}": _deinterleave for count in range(2, 9)},
    "get_active_lane_mask": _active_lane_mask,
    "masked_load": _masked_load,
    "vector_extract": _extract,
    "vector_insert": _insert,
}
