"""Arguments and results that travel in registers, or on the stack when those run out."""

from collections.abc import Mapping, Sequence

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
from wavecc.ir.integers import signed
from wavecc.ir.layout import DataLayout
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


def _member_bits(layout: DataLayout, type: Type, value: Datum) -> list[Datum]:
    if isinstance(value, int):
        return [value]
    return [join(elements, layout.size_in_bits(scalar)) for scalar, elements in member_values(type, value)]


def place_value(
    wave: Wave,
    layout: DataLayout,
    type: Type,
    attributes: Attributes,
    parts: Sequence[Part],
    given: Mapping[Item, Datum],
) -> None:
    """Puts each work-item's value where the convention says. The bits above a narrow part keep their junk."""
    values = [_member_bits(layout, type, value) for value in given.values()]
    lanes = [item.lane for item in given]
    for part in parts:
        mask = (1 << part.width) - 1
        words = [value[part.member] >> part.start & mask for value in values]
        if part.width < 32 and extended(part, type, attributes, 0) is not None:
            words, mask = [extended(part, type, attributes, word) or 0 for word in words], MASK32
        if part.stack_offset is not None:
            for item, word in zip(given, words, strict=True):
                address = private_address(item.index, places.STACK_POINTER + part.stack_offset)
                old = int.from_bytes(wave.memory.read(address, 4), "little")
                wave.memory.preset(address, (old & ~mask | word).to_bytes(4, "little"))
        elif part.register is not None and part.register < FIRST_VGPR:
            wave.s[part.register] = wave.s[part.register] & ~mask | words[0]
        elif part.register is not None:
            row = wave.vector(part.register)
            row[lanes] = row[lanes] & ~mask | np.array(words)


def gathered_bits(parts: Sequence[Part], words: Sequence[int]) -> list[int]:
    """The bits of each scalar and vector in a value, from the registers of its parts."""
    found: dict[int, int] = {}
    for part, word in zip(parts, words, strict=True):
        is_widened = isinstance(part.widened, FloatType)
        bits = float_bits.convert(FLOAT, part.widened, word) if is_widened else word & (1 << part.width) - 1  # type: ignore[arg-type]
        found[part.member] = found.get(part.member, 0) | bits << part.start
    return list(found.values())


class RegisterHarness(Harness):
    argument_parts: list[list[Part]]

    def __init__(self, function: Function, machine: Machine, global_isel: bool) -> None:
        super().__init__(function, machine, global_isel)
        self.convention = Convention(function.calling_convention, self.target, self.layout, not global_isel)
        self.widens_halves = self.convention.widens_halves
        self.result_parts = self.convention.results(function.return_type)

    def _pass_arguments(self, wave: Wave, items: Sequence[Item]) -> None:
        for argument, parts in zip(self.function.arguments, self.argument_parts, strict=True):
            if argument.uses and self.fixed_address(argument) is None:
                given = {item: item.arguments[argument.index] for item in items}
                place_value(wave, self.layout, argument.type, argument.attributes, parts, given)

    def result(self, wave: Wave, item: Item, is_first: bool = True) -> list[int | None]:
        parts = self.result_parts or ()
        registers = [part.register or 0 for part in parts]
        words = [wave.s[each] if each < FIRST_VGPR else wave.v.item(each - FIRST_VGPR, item.lane) for each in registers]
        is_scalar = {part.member: register < FIRST_VGPR for part, register in zip(parts, registers, strict=True)}
        pairs = zip(gathered_bits(parts, words), is_scalar.values(), strict=True)
        return [None if scalar and not is_first else bits for bits, scalar in pairs]
