"""Applying a scalar fold to each lane of a vector."""

from collections.abc import Callable, Iterable, Sequence

from wavecc.ir.constants import Const, Constant, Poison, Undef, aggregate, element, elements, splat
from wavecc.ir.types import Type, VectorType

UNDEFINED = (Undef, Poison)


def per_lane(fold_lane: Callable[..., Constant | None], type: Type, *args: Constant) -> Constant | None:
    """The vector of `type` with `fold_lane` of each lane. Scalar operands go to every lane."""
    if not isinstance(type, VectorType):
        return fold_lane(*args)
    results = []
    for index in range(1 if type.scalable else type.count):
        lanes = [element(arg, index) if isinstance(arg.type, VectorType) else arg for arg in args]
        if None in lanes or (result := fold_lane(*lanes)) is None:
            return None
        results.append(result)
    return splat(type, results[0]) if type.scalable else aggregate(type, results)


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
