"""Seeded inputs: edge cases, the function's own constants and their neighbours, and random values."""

import random
from collections.abc import Iterable
from functools import cache
from itertools import chain, cycle, product

from wavecc.abi import spaces
from wavecc.check import places
from wavecc.check.interpreter.promises import Promise
from wavecc.check.interpreter.values import Datum, split
from wavecc.errors import UnsupportedError
from wavecc.ir.constants import Const
from wavecc.ir.float_bits import default_nan, from_python
from wavecc.ir.instructions import Instruction, Local
from wavecc.ir.integers import DIVISIONS
from wavecc.ir.module import Function
from wavecc.ir.types import (
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
    element_count,
    element_type,
)

# A work-item's inputs share a mood, since all of its indices and trip counts must be small at once.
WILD, SMALL, TAME, AIMED = "wild", "small", "tame", "aimed at what the function compares with"
ROOMY = "tame, but for some larger integers"
SPREAD = "tame integers, and floats of many sizes"
SQUARE = "tame floats, and one integer for every size and stride"
PAIRED = "two extremes in turn"
MOODS = (WILD, PAIRED, SMALL, WILD, TAME, WILD, PAIRED, SMALL, AIMED, WILD, WILD)
_LEAST, _GREATEST = "least", "greatest"
_EXTREMES: tuple[int | str, ...] = (_LEAST, -1, _GREATEST, 1, 0)
_PAIRS: list[tuple[int | str, ...]] = [(_LEAST, -1), (-1, _LEAST), *product(_EXTREMES, repeat=2)]
# A quotient through floats goes wrong first where it is large, and nearly whole.
_LARGE, _LITTLE = "large", "little"
_LONG_DIVISIONS = [(_LARGE, _LITTLE), (_LARGE, _LITTLE), (_LITTLE, _LARGE)]
_SCALES = [-20, -10, -5, -2, 1, 3, 4, 7, 10, 12, 20]  # the powers of two near which one work-item's floats lie
_CARRIERS = frozenset({"bitcast", "insertelement", "extractelement", "shufflevector", "select", "phi", "inttoptr"})
_SLOT = 0x1080  # the bytes between the objects that LDS and private pointers point to


@cache
def _integer_edges(width: int) -> list[int]:
    powers = {width, width - 1, width - 2, width // 2, 0, 7, 8, 15, 16, 23, 24, 31, 32}
    ends = {
        sign * (1 << power) + step for power in powers if 0 <= power <= width for sign in (1, -1) for step in (-1, 0, 1)
    }
    return [0, -1, 1 << (width - 1), (1 << (width - 1)) - 1] * 6 + sorted(ends)


@cache
def _float_edges(format: FloatType) -> list[int]:
    smallest_normal, infinity, nan = 1 << format.fraction_bits, format.exponent_mask, default_nan(format)
    numbers = [from_python(format, number) for number in (0.5, 1, 1, 1.5, 2, 2.5, 2.0**format.fraction_bits)]
    specials = [0, 0, 0, infinity, infinity, nan, nan, nan | 5, infinity | 1, infinity | smallest_normal >> 2]
    return [*specials, 1, smallest_normal - 1, smallest_normal, infinity - 1, numbers[0] - 1, *numbers]


def _constants(instructions: Iterable[Instruction]) -> list[Const]:
    operands = (arg for instruction in instructions for arg in instruction.args)
    scalars = (scalar for arg in operands for scalar in (arg.args if arg.op == "aggregate" else [arg]))
    return list(dict.fromkeys(scalar for scalar in scalars if isinstance(scalar, Const)))


def _feeds_descriptor(value: Local, depth: int = 6) -> bool:
    return any(
        ("buffer" in user.op and position == descriptor_position(user))
        or (depth and user.op in _CARRIERS and _feeds_descriptor(user, depth - 1))
        for user, position in value.uses
    )


def descriptor_position(access: Instruction) -> int:
    """Which operand of a buffer intrinsic is its descriptor. The data before it may have the same type."""
    types = (VectorType(4, IntType(32)), PointerType(spaces.BUFFER_RESOURCE))
    return max((position for position, arg in enumerate(access.args) if arg.type in types), default=-1)


class Inputs:
    def __init__(self, seed: int, function: Function) -> None:
        self.random = random.Random(seed)
        self.mood = WILD
        self.alignment = 16  # of pointers: what the function's accesses need, and often no more
        self.skew = 0  # how far some pointers lie before that alignment, if an access needs it only after an offset
        self.may_alias = False
        self.needs_smooth_images = False  # once a sample's coordinates have been inexact
        self.local_start = 0
        self.side = 0  # the integer of a square mood
        instructions = list(function.instructions())
        tests = [each for each in instructions if each.op.startswith(("icmp", "switch"))]
        self._integers = [each.signed for each in _constants(instructions) if isinstance(each.type, IntType)] or [0]
        self._compared = [each.signed for each in _constants(tests)] or self._integers
        self._floats = [(each.type, each.bits) for each in _constants(instructions) if isinstance(each.type, FloatType)]
        self._previous: dict[Type, int] = {}
        self._slots = self._scale = self._negatives = 0
        self._descriptors = {each for each in (*function.arguments, *instructions) if _feeds_descriptor(each)}
        self.divides = any(each.op in DIVISIONS for each in instructions)
        self._pairs = cycle(chain(*zip(_PAIRS, cycle(_LONG_DIVISIONS), strict=False)) if self.divides else _PAIRS)
        self._extremes = cycle(_PAIRS[0])
        self._extreme: int | str = 0

    def start_item(self, mood: str) -> None:
        self.mood = mood
        self._previous.clear()
        if mood == SPREAD:
            self._scale, self._negatives = self._pick(_SCALES), self._pick([0, 0, 1])
        if mood == PAIRED:
            self._extremes = cycle(next(self._pairs))

    def draw_for(self, value: Local, type: Type, promise: Promise | None) -> Datum:
        """An argument, or what a load finds."""
        if self.mood == PAIRED and isinstance(type.scalar, IntType):
            self._extreme = next(self._extremes)
        drawn = self.draw(type, promise)
        return self._as_descriptor(drawn) if value in self._descriptors else drawn

    def _as_descriptor(self, value: Datum) -> Datum:
        """Its base must be aligned, and lie below what the launch provides."""
        if isinstance(value, list) and len(value) == 4:
            return list(split(self._descriptor(), 32, 4))
        if isinstance(value, list):
            return [self._as_descriptor(member) for member in value]
        return value & ~0xC000_4000_0000_000F & ~(0xC000_4000 if value >> 32 == 0 else 0)

    def _descriptor(self) -> int:
        """A base, a stride, a size that some offsets exceed, and the rest."""
        bits = self.random.getrandbits
        size = self._pick([0xFFFF_FFFF, 1 << 30 | bits(30), 1 << 16 | bits(16), 16 * bits(5)])
        return (1 << 44 | bits(40) << 4) | 16 * (1 + bits(4)) << 48 | size << 64 | bits(19) << 96

    def draw(self, type: Type, promise: Promise | None = None) -> Datum:
        if isinstance(type, VectorType | ArrayType | StructType):
            return [self.draw(element_type(type, index), promise) for index in range(element_count(type))]
        if promise is None:
            return self._scalar(type)
        for _ in range(20):
            if promise.holds(value := self._promised(promise)):
                break
        return value

    def _promised(self, promise: Promise) -> int:
        if not isinstance(promise.type, IntType):
            return self._scalar(promise.type) & -promise.alignment
        start, length = self.random.choice(promise.ranges)
        return start + self.random.choice((0, length - 1, self._scalar(promise.type) % length)) & promise.type.mask

    def _scalar(self, type: Type) -> int:
        repeats = self.random.random() < 0.06 and (self.may_alias or not isinstance(type, PointerType))
        if repeats and type in self._previous:
            return self._previous[type]
        if isinstance(type, IntType):
            value = self._integer(type)
        elif isinstance(type, FloatType):
            value = self._float(type)
        elif isinstance(type, PointerType):
            value = self._pointer(type)
        else:
            raise UnsupportedError(f"no inputs of type {type}")
        self._previous[type] = value
        return value

    def _pick(self, choices: list[int]) -> int:
        return choices[int(self.random.random() * len(choices))]

    def _integer(self, type: IntType) -> int:
        kind, bits = self.random.random(), self.random.getrandbits
        if self.mood == PAIRED:
            least = 1 << (type.width - 1)
            named = {
                _LEAST: least,
                _GREATEST: least - 1,
                _LARGE: (least << bits(1)) - 1 - bits(3),
                _LITTLE: 3 + bits(2),
            }
            value = named[self._extreme] if isinstance(self._extreme, str) else self._extreme
        elif self.mood == AIMED and kind < 0.7:
            value = self._pick(self._compared) + self._pick([0, 0, 0, 1, -1])
        elif self.mood == SQUARE:
            value = self.side
        elif self.mood == ROOMY and kind > 0.5:
            value = bits(self._pick([7, 8, 9, 10, 12, 30]))
        elif self.mood in (TAME, ROOMY, SPREAD):
            value = 2 + bits(2 + int(kind * 4))
        elif self.mood == SMALL:
            value = self._pick(self._integers) if kind < 0.2 else bits(1 + int(kind * kind * 6))
        elif kind < 0.35 or type.width == 1:
            value = bits(type.width)
        elif kind < 0.6:
            value = self._pick(_integer_edges(type.width))
        elif kind < 0.75:
            value = self._pick(self._integers) + self._pick([0, 0, 1, -1])
        else:
            value = bits(1 + int(self.random.random() * type.width)) ^ -bits(1)
        return value & type.mask

    def _float(self, format: FloatType) -> int:
        kind, bits = self.random.random(), self.random.getrandbits
        sign = format.sign_bit * bits(1)
        if self.mood in (TAME, ROOMY, SQUARE):
            return (format.bias - bits(1)) << format.fraction_bits | bits(format.fraction_bits)
        if self.mood == SPREAD:
            exponent = format.bias + max(-format.bias, min(self._scale + bits(2), format.bias))
            return sign * (kind < self._negatives) | exponent << format.fraction_bits | bits(format.fraction_bits)
        if self.mood == PAIRED:
            return sign | self._pick(_float_edges(format))
        if self.mood == SMALL or kind < 0.35:
            exponent = format.bias + bits(3) - 3 if kind < 0.9 else format.bias + bits(4) - 2
            return sign | exponent << format.fraction_bits | bits(format.fraction_bits)
        if kind < 0.55:
            return bits(format.width)
        own = [constant for type, constant in self._floats if type is format]
        if (kind < 0.67 or self.mood == AIMED) and own:
            return self._pick(own) + self._pick([0, 0, 1, -1]) & 2 * format.sign_bit - 1
        return sign | self._pick(_float_edges(format))

    def _pointer(self, type: PointerType) -> int:
        space, bits = type.address_space, self.random.getrandbits
        if space in (spaces.LOCAL, spaces.PRIVATE):
            self._slots += 1
            start, end = (
                (places.CALLERS_OBJECTS, places.STACK_POINTER)
                if space == spaces.PRIVATE
                else (self.local_start, 1 << 16)
            )
            address = start + 0x400 + self._slots * _SLOT % max(end - start - 0x800, _SLOT) + bits(4)
        elif space == spaces.CONSTANT_32BIT:
            address = 1 << 28 | bits(28)
        elif space == spaces.REGION:
            address = 0x400 + bits(14)
        elif space == spaces.BUFFER_POINTER:
            return self._descriptor() << 32 | bits(8) & -self.alignment
        elif space == spaces.BUFFER_RESOURCE:
            return self._descriptor()
        elif space in (spaces.FLAT, spaces.GLOBAL, spaces.CONSTANT) or space > spaces.LAST_DEFINED:
            # Some lie just below a multiple of 4 GiB, so that adding an offset carries.
            address = (1 << 13 | bits(13)) << 32 | (bits(32) if bits(2) else 0xFFFF_FFFF - bits(5))
        else:
            raise UnsupportedError(f"no inputs in address space {space}")
        return (address & -self.alignment) - self.skew * bits(1)
