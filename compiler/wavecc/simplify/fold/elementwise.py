"""Applying a scalar fold to each element of a vector."""

from collections.abc import Callable, Iterable, Sequence

from wavecc.ir.constants import Const, Constant, ConstExpr, Poison, Undef, aggregate, element, elements, splat
from wavecc.ir.types import I32, Type, VectorType
from wavecc.ir.values import NO_FLAGS

UNDEFINED = (Undef, Poison)


def per_element(fold_element: Callable[..., Constant | None], type: Type, *args: Constant) -> Constant | None:
    """The vector of `type` with `fold_element` of each element. Scalar operands go to every element."""
    if not isinstance(type, VectorType):
        return fold_element(*args)
    if type.scalable and any(isinstance(arg, ConstExpr) and isinstance(arg.type, VectorType) for arg in args):
        return None
    results = []
    for index in range(1 if type.scalable else type.count):
        result = fold_element(*(element_at(arg, index) for arg in args))
        if result is None:
            return None
        results.append(result)
    return splat(type, results[0]) if type.scalable else aggregate(type, results)


def element_at(value: Constant, index: int) -> Constant:
    """One element of a vector, as an expression if need be. A scalar is the same in every element."""
    if not isinstance(value.type, VectorType):
        return value
    if isinstance(value, ConstExpr) and value.op == "getelementptr":
        args = tuple(element_at(arg, index) for arg in value.args)
        return ConstExpr(value.type.element, args, value.op, value.flags, value.source_type)
    if value.op == "insertelement" and isinstance(position := value.args[2], Const):
        return value.args[1] if position.bits == index else element_at(value.args[0], index)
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


def elements_of(value: Constant) -> Sequence[Constant] | None:
    """A fixed vector's elements, or a scalar as one element."""
    return elements(value) if isinstance(value.type, VectorType) else [value]


def is_whole(type: Type) -> bool:
    """Whether an undef of this type is folded as one value. A fixed vector is folded element by element."""
    return not isinstance(type, VectorType) or type.scalable
