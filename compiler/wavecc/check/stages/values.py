"""The virtual registers of one wave. Each holds a number for each lane, whatever its bank."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from wavecc.emulator.wave import Wave
from wavecc.errors import UnsupportedError
from wavecc.generic.registers import parse_physical
from wavecc.generic.syntax import Body
from wavecc.ir.integers import signed, wrap
from wavecc.ir.layout import DataLayout
from wavecc.isa.registers import FIRST_VGPR

REGISTER = re.compile(r"(%[\w-]+)?(?:\.(sub[\w]+))?@?(\$\w+)?(\{.*\})?")


class Column(NamedTuple):
    """A value in each of the lanes that are running."""

    numbers: Sequence[int]
    width: int


class Values:
    """It is also the `Bits` that `move_bits` works on."""

    def __init__(self, wave: Wave, body: Body, layout: DataLayout) -> None:
        self.wave = wave
        self.body = body
        self.layout = layout
        self.lanes: Sequence[int] = ()
        self._held: dict[str, dict[int, int]] = {}
        self._junk = random.Random(wave.memory.seed)

    def width(self, name: str) -> int:
        if name in self.body.types:
            return self.layout.size_in_bits(self.body.types[name])
        bank = self.body.banks[name]
        return self.wave.size if bank == "lanemask" else int(bank.rpartition("_")[2])

    def is_scalar(self, name: str) -> bool:
        return self.body.banks.get(name, "").startswith("sgpr")

    def read(self, operand: str) -> Column:
        """A virtual register or a part of one, a physical register, a constant or `undef`."""
        found = REGISTER.fullmatch(operand)
        if found is None:
            type, _, spelling = operand.rpartition(" ")
            size = int(type[1:] or 32)
            return self.undef(size) if spelling == "undef" else self.const(int(spelling, 0), size)
        if found[1] is None:
            return self.physical(*parse_physical(found[3]))
        held, width = self._held.get(found[1], {}), self.width(found[1])
        if not held:
            raise UnsupportedError(f"{found[1]} is read before it is set")
        whole = Column([held[lane] if lane in held else self._junk.getrandbits(width) for lane in self.lanes], width)
        if self.body.banks.get(found[1]) == "lanemask":  # lanes that came different ways each bring their own bit
            others = whole.numbers[0] & ~sum(1 << lane for lane in self.lanes)
            whole = self.const(
                others | self.mask_of([each >> lane & 1 for lane, each in zip(self.lanes, whole.numbers, strict=True)]),
                width,
            )
        parts = [int(each) for each in re.findall(r"\d+", found[2] or "")]
        return self.slice(whole, 32 * parts[0], 32 * len(parts)) if parts else whole

    def write(self, result: str, numbers: Sequence[int]) -> None:
        """A scalar register takes the first lane's value, as the hardware would."""
        name = result.partition("@")[0]
        width, held = self.width(name), self._held.setdefault(name, {})
        numbers = [numbers[0]] * len(numbers) if self.is_scalar(name) else numbers
        held.update((lane, wrap(width, number)) for lane, number in zip(self.lanes, numbers, strict=True))

    def mask_of(self, bits: Sequence[int]) -> int:
        return sum(bit << lane for lane, bit in zip(self.lanes, bits, strict=True))

    def bits_of(self, mask: int) -> list[int]:
        return [mask >> lane & 1 for lane in self.lanes]

    def physical(self, first: int, size: int) -> Column:
        if first < FIRST_VGPR:
            return self.const(self.wave.scalar(first, size), 32 * size)
        rows = self.wave.v[first - FIRST_VGPR :][:size, self.lanes].tolist()
        return self.concat([Column(row, 32) for row in rows])

    def place(self, first: int, size: int, value: Column) -> None:
        """Puts a value in physical registers."""
        if first < FIRST_VGPR:
            self.wave.set_scalar(first, size, self.mask_of(value.numbers) if value.width == 1 else value.numbers[0])
        for index in range(size if first >= FIRST_VGPR else 0):
            self.wave.v[first - FIRST_VGPR + index, self.lanes] = [
                wrap(32, each >> 32 * index) for each in value.numbers
            ]

    def const(self, number: int, width: int) -> Column:
        return Column([wrap(width, number)] * len(self.lanes), width)

    def undef(self, width: int) -> Column:
        return self.const(self._junk.getrandbits(width), width)

    def slice(self, value: Column, offset: int, width: int) -> Column:
        return Column([wrap(width, each >> offset) for each in value.numbers], width)

    def concat(self, parts: Sequence[Column]) -> Column:
        whole = parts[0]
        for numbers, width in parts[1:]:
            whole = Column(
                [low | high << whole.width for low, high in zip(whole.numbers, numbers, strict=True)],
                whole.width + width,
            )
        return whole

    def zext(self, value: Column, width: int) -> Column:
        return self.slice(value, 0, width)

    def sext(self, value: Column, width: int) -> Column:
        return Column([wrap(width, signed(value.width, each)) for each in value.numbers], width)

    def anyext(self, value: Column, width: int) -> Column:
        return self.slice(self.concat([value, self.undef(width)]), 0, width)
