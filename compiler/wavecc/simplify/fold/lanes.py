"""Applying a scalar fold to each lane of a vector."""

from collections.abc import Callable, Iterable, Sequence

from wavecc.ir.constants import Const, Constant, ConstExpr, Poison, Undef, aggregate, element, elements, splat
from wavecc.ir.types import I32, Type, VectorType
from wavecc.ir.values import NO_FLAGS

UNDEFINED = (Undef, Poison)


def per_lane(fold_lane: Callable[..., Constant | None], type: Type, *args: Constant) -> Constant | None:
    """The vector of `type` with `fold_lane` of each lane. Scalar operands go to every lane."""
    if not isinstance(type, VectorType):
        return fold_lane(*args)
    if type.scalable and any(isinstance(arg, ConstExpr) and isinstance(arg.type, VectorType) for arg in args):
        return None
    results = []
    for index in range(1 if type.scalable else type.count):
        result = fold_lane(*(lane_at(arg, index) for arg in args))
        if result is None:
            return None
        results.append(result)
    return splat(type, results[0]) if type.scalable else aggregate(type, results)


def lane_at(value: Constant, index: int) -> Constant:
    """One lane of a vector, as an expression if need be. A scalar is the same in every lane."""
    if not isinstance(value.type, VectorType):
        return value
    if isinstance(value, ConstExpr) and value.op == "getelementptr":
        args = tuple(lane_at(arg, index) for arg in value.args)
        return ConstExpr(value.type.element, args, value.op, value.flags, value.source_type)
    if value.op == "insertelement" and isinstance(position := value.args[2], Const):
        return value.args[1] if position.bits == index else lane_at(value.args[0], index)
    return element(value, index) or expression("extractelement", value.type.element, value, Const(I32, index))


def expression(op: str, type: Type, *args: Constant) -> Constant:
    return ConstExpr(type, args, op, NO_FLAGS, None)


def aggregate_if_known(type: Type, members: Iterable[Constant | None]) -> Constant | None:
    found = list(members)
    return None if None in found else aggregate(type, filter(None, found))


def bits_of(values: Sequence[Constant]) -> list[int] | None:
    """The bit patterns, if every value is a plain number."""
    bits = [value.bits for value in values if isinstance(value, Const)]
    return bits if len(bits) == len(values) else None


def lanes_of(value: Constant) -> Sequence[Constant] | None:
    """A fixed vector's lanes, or a scalar as one lane."""
    return elements(value) if isinstance(value.type, VectorType) else [value]


def is_whole(type: Type) -> bool:
    """Whether an undef of this type is folded as one value. A fixed vector is folded lane by lane."""
    return not isinstance(type, VectorType) or type.scalable
