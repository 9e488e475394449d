"""What the interpreter computes with. Where the IR allows several results, one value stands for all of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from wavecc.ir import float_bits
from wavecc.ir.types import FloatType

NEVER_NAN, QUIET_NAN, ANY_NAN = range(3)


@dataclass(frozen=True, slots=True)
class Partial:
    """A value of which only some bits are known. The unknown ones are zero in `bits`."""

    bits: int
    unknown: int


@dataclass(frozen=True, slots=True)
class Range:
    """The floats whose `rank` is from `low` to `high`, which may be none, and perhaps NaNs."""

    format: FloatType
    low: int
    high: int
    nan: int


@dataclass(frozen=True, slots=True)
class Allocation:
    """An alloca or an LDS variable. `base` is outside every real address space."""

    base: int
    size: int


@dataclass(frozen=True, slots=True)
class Placed:
    """A pointer into an object whose address the compiler chooses."""

    allocation: Allocation
    offset: int


@dataclass(frozen=True, slots=True)
class Poison:
    """Any value at all, also where the interpreter has lost track."""

    is_stated: bool = False  # whether it comes from a poison constant, so that no input would avoid it


POISON = Poison()
STATED_POISON = Poison(is_stated=True)
UNDEF = Partial(0, -1)
SINK = Allocation(-1, 0)  # what a poison or undef pointer constant points to

Scalar: TypeAlias = int | Partial | Range | Placed | Poison
# A scalar, or a sequence of the elements of a vector or the members of an aggregate.
Datum: TypeAlias = Any


class UndefinedBehaviour(Exception):
    """These inputs give the function no meaning, or none that can be checked."""


class Misaligned(UndefinedBehaviour):
    def __init__(self, excess: int) -> None:
        super().__init__("makes a misaligned access")
        self.excess = excess


class Stray(UndefinedBehaviour):
    """An access near the null pointer, where there is no object."""


class Race(UndefinedBehaviour):
    pass


class OverBudget(UndefinedBehaviour):
    pass


class Killed(Exception):
    """The work-item ends here, without a result."""


def moved(pointer: Scalar, offset: int) -> Scalar:
    if isinstance(pointer, Placed):
        return Placed(pointer.allocation, pointer.offset + offset)
    return pointer + offset if isinstance(pointer, int) else pointer


def rank(format: FloatType, bits: int) -> int:
    """Numbers the floats in order, with -0 just below +0."""
    return bits if bits < format.sign_bit else format.sign_bit - bits - 1


def unrank(format: FloatType, position: int) -> int:
    position = max(-format.exponent_mask - 1, min(position, format.exponent_mask))
    return position if position >= 0 else format.sign_bit - position - 1


def is_nan(format: FloatType, bits: int) -> bool:
    return bits & format.sign_bit - 1 > format.exponent_mask


def hull(format: FloatType, floats: Iterable[int], nan: int) -> int | Range:
    """The least value that stands for all these floats. A NaN among them is one of the kind `nan`."""
    floats = list(floats)
    ranks = [rank(format, bits) for bits in floats if not is_nan(format, bits)]
    if not ranks:
        return Range(format, 1, 0, nan)
    low, high, has_nan = min(ranks), max(ranks), len(ranks) < len(floats)
    return floats[0] if low == high and not has_nan else Range(format, low, high, nan if has_nan else NEVER_NAN)


def known_bits(value: Scalar, width: int) -> tuple[int, int]:
    """The bits that are surely set, and those that are unknown."""
    every = (1 << width) - 1
    if isinstance(value, int):
        return value, 0
    if isinstance(value, Partial):
        return value.bits, value.unknown & every
    if not isinstance(value, Range):
        return 0, every
    format = value.format
    nan = float_bits.default_nan(format) if value.nan == QUIET_NAN else format.exponent_mask
    if value.low > value.high:
        return nan, every & ~nan
    low, high = unrank(format, value.low), unrank(format, value.high)
    if value.low < 0 <= value.high:
        unknown = format.sign_bit | (1 << max(-value.low - 1, value.high).bit_length()) - 1
    else:
        unknown = (1 << (low ^ high).bit_length()) - 1
    if value.nan:
        unknown |= every & ~(nan & low)
    return low & ~unknown, unknown


def partial_bits(bits: int, unknown: int) -> int | Partial:
    return Partial(bits & ~unknown, unknown) if unknown else bits


def join(parts: Sequence[Scalar], width: int) -> Scalar:
    """One value from pieces of `width` bits, the lowest first."""
    if len(parts) == 1:
        return parts[0]
    bits = unknown = 0
    for part in reversed(parts):
        own_bits, own_unknown = (part, 0) if isinstance(part, int) else known_bits(part, width)
        if isinstance(part, Poison):
            return part
        bits, unknown = bits << width | own_bits, unknown << width | own_unknown
    return partial_bits(bits, unknown)


def split(value: Scalar, width: int, count: int) -> Sequence[Scalar]:
    if count == 1 or isinstance(value, Poison):
        return [value] * count
    (bits, unknown), mask = known_bits(value, width * count), (1 << width) - 1
    return [partial_bits(bits >> start & mask, unknown >> start & mask) for start in range(0, width * count, width)]


def allows(value: Scalar, width: int, bits: int) -> bool:
    if not isinstance(value, Range):
        expected, unknown = known_bits(value, width)
        return bits & ~unknown == expected
    if is_nan(value.format, bits):
        return value.nan >= (ANY_NAN if float_bits.is_signalling(value.format, bits) else QUIET_NAN)
    return value.low <= rank(value.format, bits) <= value.high


def is_informative(value: Scalar, width: int) -> bool:
    """Whether any result would be refused."""
    if isinstance(value, Range):
        return value.high - value.low <= value.format.exponent_mask
    return known_bits(value, width)[1] != (1 << width) - 1


def with_any_payload(format: FloatType, value: Scalar) -> Scalar:
    """A result of float type is right if it is a NaN wherever a NaN is expected."""
    return Range(format, 1, 0, ANY_NAN) if isinstance(value, int) and is_nan(format, value) else value


def show(value: Datum) -> str:
    if isinstance(value, int):
        return hex(value)
    if isinstance(value, Partial):
        return "undef" if value.unknown < 0 else f"{value.bits:#x} (but for the bits {value.unknown:#x})"
    if isinstance(value, Range):
        ends = dict.fromkeys(hex(unrank(value.format, end)) for end in (value.low, value.high))
        choices = [" to ".join(ends)] * (value.low <= value.high) + [["", "a quiet NaN", "a NaN"][value.nan]]
        return " or ".join(filter(None, choices))
    if isinstance(value, Placed | Poison):
        return "poison" if isinstance(value, Poison) else "an address"
    return f"[{', '.join(map(show, value))}]"
