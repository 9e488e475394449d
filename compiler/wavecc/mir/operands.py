"""The operands of machine instructions. All but `Virtual` are immutable and compare by value."""

from collections.abc import Iterable
from typing import NamedTuple

from wavecc.isa import registers
from wavecc.isa.registers import AGPRS, SGPRS, VGPRS, RegisterFile

# Physical registers are numbered as the hardware encodes source operands: s0 is 0 and v0 is 256.
FLAT_SCRATCH, VCC, M0, NULL = registers.FLAT_SCRATCH, registers.VCC, registers.M0, registers.NULL
EXEC, SCC, V0 = registers.EXEC, registers.SCC, registers.FIRST_VGPR
RETURN_ADDRESS = 30
TAIL_CALLEE = 40  # a pair that carries no argument, and that no convention preserves
STACK_POINTER = 32
FRAME_POINTER = 33
# Spill slots are files too, numbered on from the registers: lanes of VGPRs for SGPRs, and dwords of the stack.
FIRST_LANE, FIRST_STACK = 1 << 10, 1 << 24
LANES = RegisterFile("lane", FIRST_LANE, FIRST_STACK - FIRST_LANE, is_per_lane=False)
STACK = RegisterFile("stack", FIRST_STACK, FIRST_STACK, is_per_lane=True)
BANKS = {file.prefix: file for file in (SGPRS, VGPRS, AGPRS, LANES, STACK)}
# A cell is a virtual register's number, then a bit that says whether each lane has its own, then a dword's offset.
CELL_BITS = 11
LARGEST_VALUE = _PER_LANE = 1 << (CELL_BITS - 1)


class Virtual:
    """A virtual register of `size` dwords. `bank` is the prefix of its file."""

    __slots__ = ("bank", "file", "first_cell", "is_mask", "number", "size")

    def __init__(self, number: int, bank: str, size: int, is_mask: bool = False) -> None:
        self.number, self.bank, self.size, self.is_mask = number, bank, size, is_mask
        self.file = BANKS[bank]
        self.first_cell = number << CELL_BITS | _PER_LANE * self.file.is_per_lane

    def __repr__(self) -> str:
        return f"%{self.bank}{self.number}"


class Mods(NamedTuple):
    """How an instruction reads one source."""

    neg: bool = False  # of a packed source: the low half
    abs: bool = False
    neg_hi: bool = False
    sel: str | None = None  # SDWA: BYTE_0 to BYTE_3, WORD_0 or WORD_1
    sext: bool = False
    op_sel: bool = False  # the low (or only) result reads the high half
    op_sel_hi: bool = True  # the high result reads the high half; for v_mad_mix and v_fma_mix, the source is a half


PLAIN = Mods()


class Reg(NamedTuple):
    """Dwords `offset` to `offset + size` of a virtual register, a physical register, or both.

    With both, the operand is fixed: the allocator brings the value to `physical` for this instruction alone, from
    either bank. After allocation every operand has `physical`.
    """

    virtual: Virtual | None
    offset: int
    size: int
    physical: int | None = None
    mods: Mods = PLAIN

    @property
    def file(self) -> RegisterFile:
        if self.physical is not None:
            return file_of(self.physical)
        assert self.virtual is not None
        return self.virtual.file

    @property
    def bank(self) -> str:
        return self.file.prefix

    @property
    def cells(self) -> range:
        """A number for each dword of the virtual register that it names."""
        if self.virtual is None:
            return range(0)
        first = self.virtual.first_cell + self.offset
        return range(first, first + self.size)

    @property
    def numbers(self) -> range:
        """The physical registers that it names."""
        return range(0) if self.physical is None else range(self.physical, self.physical + self.size)

    def part(self, offset: int, size: int = 1) -> "Reg":
        if size == self.size and not offset:
            return self
        physical = None if self.physical is None else self.physical + offset
        return Reg(self.virtual, self.offset + offset, size, physical, self.mods)

    def fixed(self, physical: int) -> "Reg":
        return Reg(self.virtual, self.offset, self.size, physical, self.mods)


class Const(NamedTuple):
    """The bits of a constant of `size` dwords, or a number in the encoding. Negative bits mean two's complement."""

    bits: int
    size: int = 1
    mods: Mods = PLAIN

    def part(self, offset: int, size: int = 1) -> "Const":
        return Const((self.bits >> 32 * offset) & ((1 << 32 * size) - 1), size, self.mods)


class Undef(NamedTuple):
    """Any value: no register is set for it."""

    size: int = 1

    def part(self, offset: int, size: int = 1) -> "Undef":
        return Undef(size)


class Symbol(NamedTuple):
    """A literal that the assembler or linker resolves, such as `table@rel32@lo+4`."""

    name: str
    relocation: str = ""  # abs32, rel32 or gotpcrel32
    half: str = ""  # lo or hi
    addend: int = 0
    size: int = 1

    @property
    def is_relative(self) -> bool:
        return self.relocation in ("rel32", "gotpcrel32")

    @property
    def text(self) -> str:
        return "@".join(filter(None, self[:3])) + (f"{self.addend:+}" if self.addend else "")


class Wait(NamedTuple):
    """How many operations may still be in flight on each of some counters."""

    counts: tuple[tuple[str, int], ...]
    size: int = 1

    @property
    def text(self) -> str:
        return " ".join(f"{counter}({count})" for counter, count in self.counts)


class Keyword(NamedTuple):
    """An operand that is just its spelling: `off`, `attr0.x`, `mrt0`, `src_shared_base`, `hwreg(...)`."""

    text: str
    size: int = 1


OFF = Keyword("off")

Operand = Reg | Const | Undef | Symbol | Wait | Keyword


def physical(number: int, size: int = 1) -> Reg:
    """A register that the allocator does not manage, such as exec or the stack pointer."""
    return Reg(None, 0, size, number)


def mods_of(operand: Operand) -> Mods:
    return getattr(operand, "mods", PLAIN)


# Every pass calls these two for every instruction, and most operands are one dword, for which a range is slow.


def cells_of(operands: Iterable[Operand]) -> list[int]:
    cells = []
    for operand in operands:
        if type(operand) is Reg and operand.virtual:
            if operand.size == 1:
                cells.append(operand.virtual.first_cell + operand.offset)
            else:
                cells += operand.cells
    return cells


def numbers_of(operands: Iterable[Operand]) -> list[int]:
    numbers = []
    for operand in operands:
        if type(operand) is Reg and operand.physical is not None:
            if operand.size == 1:
                numbers.append(operand.physical)
            else:
                numbers += operand.numbers
    return numbers


def is_per_lane(cell: int) -> bool:
    return cell & _PER_LANE != 0


def file_of(number: int) -> RegisterFile:
    """The special scalar registers count as SGPRs."""
    if number < AGPRS.first:
        return SGPRS if number < V0 else VGPRS
    return AGPRS if number < FIRST_LANE else LANES if number < FIRST_STACK else STACK


def dwords(operand: Operand) -> list[Operand]:
    if operand.size == 1 or isinstance(operand, Symbol | Wait | Keyword):
        return [operand]
    return [operand.part(offset) for offset in range(operand.size)]
