"""Arguments and results that travel in registers, or on the stack when those run out."""

from collections.abc import Sequence

import numpy as np

from wavecc.abi.convention import Convention, Part
from wavecc.check import places
from wavecc.check.harness.base import Harness
from wavecc.check.interpreter.encoding import member_values
from wavecc.check.interpreter.values import Datum, join
from wavecc.check.interpreter.world import Item
from wavecc.emulator.machine import Machine
from wavecc.emulator.memory import MASK32, private_address
from wavecc.emulator.wave import Wave
from wavecc.ir import float_bits
from wavecc.ir.attributes import Attributes
from wavecc.ir.instructions import Argument
from wavecc.ir.integers import signed
from wavecc.ir.module import Function
from wavecc.ir.types import FLOAT, FloatType, IntType, Type
from wavecc.isa.registers import FIRST_VGPR


def extended(part: Part, type: Type, attributes: Attributes, bits: int) -> int | None:
    """The whole register, if the convention says what lies above a narrow part."""
    if isinstance(part.widened, FloatType):
        return float_bits.convert(part.widened, FLOAT, bits)
    if part.width == 32 or (isinstance(type, IntType) and "zeroext" in attributes):
        return bits
    return signed(part.width, bits) & MASK32 if isinstance(type, IntType) and "signext" in attributes else None


class RegisterHarness(Harness):
    argument_parts: list[list[Part]]

    def __init__(self, function: Function, machine: Machine, global_isel: bool) -> None:
        super().__init__(function, machine)
        self.convention = Convention(function.calling_convention, self.target, self.layout, not global_isel)
        self.widens_halves = self.convention.widens_halves
        self.result_parts = self.convention.results(function.return_type)

    def _pass_arguments(self, wave: Wave, items: Sequence[Item]) -> None:
        for argument, parts in zip(self.function.arguments, self.argument_parts, strict=True):
            if argument.uses and self.fixed_address(argument) is None:
                self._pass(wave, items, argument, parts)

    def _member_bits(self, type: Type, value: Datum) -> list[Datum]:
        if isinstance(value, int):
            return [value]
        return [join(elements, self.layout.size_in_bits(scalar)) for scalar, elements in member_values(type, value)]

    def _pass(self, wave: Wave, items: Sequence[Item], argument: Argument, parts: Sequence[Part]) -> None:
        values = [self._member_bits(argument.type, item.arguments[argument.index]) for item in items]
        lanes = [item.lane for item in items]
        for part in parts:
            mask = (1 << part.width) - 1
            words = [value[part.member] >> part.start & mask for value in values]
            if part.width < 32 and extended(part, argument.type, argument.attributes, 0) is not None:
                words, mask = [extended(part, argument.type, argument.attributes, word) or 0 for word in words], MASK32
            if part.stack_offset is not None:
                for item, word in zip(items, words, strict=True):
                    address = private_address(item.index, places.STACK_POINTER + part.stack_offset)
                    old = int.from_bytes(wave.memory.read(address, 4), "little")
                    wave.memory.preset(address, (old & ~mask | word).to_bytes(4, "little"))
            elif part.register is not None and part.register < FIRST_VGPR:
                wave.s[part.register] = wave.s[part.register] & ~mask | words[0]
            elif part.register is not None:
                row = wave.vector(part.register)
                row[lanes] = row[lanes] & ~mask | np.array(words)

    def result(self, wave: Wave, item: Item, is_first: bool = True) -> list[int | None]:
        found: dict[int, int | None] = {}
        for part in self.result_parts or ():
            assert part.register is not None
            is_scalar = part.register < FIRST_VGPR
            word = wave.s[part.register] if is_scalar else wave.v.item(part.register - FIRST_VGPR, item.lane)
            bits = word & (1 << part.width) - 1
            if isinstance(part.widened, FloatType):
                bits = float_bits.convert(FLOAT, part.widened, word)
            is_hidden = is_scalar and not is_first
            found[part.member] = None if is_hidden else (found.get(part.member) or 0) | bits << part.start
        return list(found.values())
