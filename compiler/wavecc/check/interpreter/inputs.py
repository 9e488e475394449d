"""Seeded inputs: edge cases, the function's own constants and their neighbours, and random values."""

import random
from collections.abc import Iterable
from functools import cache

from wavecc.abi import spaces
from wavecc.check import places
from wavecc.check.interpreter.promises import Promise
from wavecc.check.interpreter.values import Datum
from wavecc.errors import UnsupportedError
from wavecc.ir.constants import Const
from wavecc.ir.float_bits import default_nan, from_python
from wavecc.ir.instructions import Instruction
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
MOODS = (WILD, WILD, SMALL, WILD, TAME, WILD, SMALL, AIMED, WILD)
_SLOT = 128  # the bytes between the objects that LDS and private pointers point to


@cache
def _integer_edges(width: int) -> list[int]:
    powers = {width, width - 1, width - 2, width // 2, 0, 7, 8, 15, 16, 23, 24, 31, 32}
    ends = {
        sign * (1 << power) + step for power in powers if 0 <= power <= width for sign in (1, -1) for step in (-1, 0, 1)
    }
    return [0, -1, 1 << width - 1, (1 << width - 1) - 1] * 6 + sorted(ends)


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


class Inputs:
    def __init__(self, seed: int, function: Function) -> None:
        self.random = random.Random(seed)
        self.mood = WILD
        self.alignment = 16  # of pointers: what the function's accesses need, and often no more
        self.skew = 0  # how far some pointers lie before that alignment, if an access needs it only after an offset
        self.may_alias = False
        self.local_start = 0
        instructions = list(function.instructions())
        tests = [each for each in instructions if each.op.startswith(("icmp", "switch"))]
        self._integers = [each.signed for each in _constants(instructions) if isinstance(each.type, IntType)] or [0]
        self._compared = [each.signed for each in _constants(tests)] or self._integers
        self._floats = [(each.type, each.bits) for each in _constants(instructions) if isinstance(each.type, FloatType)]
        self._previous: dict[Type, int] = {}
        self._slots = 0

    def start_item(self, mood: str) -> None:
        self.mood = mood
        self._previous.clear()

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
        if self.mood == AIMED and kind < 0.7:
            value = self._pick(self._compared) + self._pick([0, 0, 0, 1, -1])
        elif self.mood in (SMALL, TAME):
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
        if self.mood == TAME:
            return format.bias - 1 - bits(1) << format.fraction_bits | bits(format.fraction_bits)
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
        elif space in (spaces.FLAT, spaces.GLOBAL, spaces.CONSTANT):
            # Some lie just below a multiple of 4 GiB, so that adding an offset carries.
            address = (1 << 13 | bits(13)) << 32 | (bits(32) if bits(2) else 0xFFFF_FFFF - bits(5))
        else:
            raise UnsupportedError(f"no inputs in address space {space}")
        return (address & -self.alignment) - self.skew * bits(1)
