"""How a vector instruction reads its sources and writes its results: selects, modifiers and partial writes."""

from collections.abc import Callable

import numpy as np

from wavecc.emulator.instruction import Instruction, Operand
from wavecc.emulator.interface import broadcast, lane_flags, lane_mask, sign_extend, signed
from wavecc.emulator.scalar import scalar_reader
from wavecc.emulator.wave import Lanes, Wave
from wavecc.isa.constants import slot_width
from wavecc.isa.registers import FIRST_VGPR, M0

Reader = Callable[[Wave], Lanes]
Writer = Callable[[Wave, Lanes], None]

# The offset and size of each field that SDWA can select.
_FIELDS: dict[str, tuple[int, int]] = {"DWORD": (0, 32), "WORD_0": (0, 16), "WORD_1": (16, 16)}
_FIELDS |= {f"BYTE_{n}": (8 * n, 8) for n in range(4)}
_LAST_VGPR = FIRST_VGPR + 255


def whole_reader(operand: Operand, wave_size: int, slot_type: str = "") -> Reader:
    """An operand's register or constant, before any select or modifier. A lane mask gives 0 or 1."""
    if operand.is_vector:
        first, size = operand.first, operand.size
        return lambda wave: wave.vector(first, size)
    if operand.slot.kind == "mask":
        read_mask = scalar_reader(operand)
        return lambda wave: lane_flags(wave, read_mask(wave)).astype(np.int64)
    if operand.first < 0:
        constant = operand.constant(slot_type)
        return lambda wave: broadcast(wave, constant)
    read = scalar_reader(operand)
    return lambda wave: broadcast(wave, read(wave))


def _indexed(read: Reader, operand: Operand, name: str) -> Reader:
    def read_indexed(wave: Wave) -> Lanes:
        if name not in wave.indexed_operands:
            return read(wave)
        first = operand.first + (wave.s[M0] & 0xFF)
        return wave.vector(first if first + operand.size - 1 <= _LAST_VGPR else FIRST_VGPR, operand.size)

    return read_indexed


def field_reader(read: Reader, offset: int, size: int, extend_sign: bool = False) -> Reader:
    if extend_sign:
        return lambda wave: sign_extend(read(wave) >> offset, size)
    mask = (1 << size) - 1
    return (lambda wave: read(wave) >> offset & mask) if offset else (lambda wave: read(wave) & mask)


def with_sign_modifiers(read: Reader, width: int, absolute: bool, negate: bool) -> Reader:
    if not (absolute or negate):
        return read
    sign = signed(1 << (width - 1), 64)
    keep, flip = ~sign if absolute else -1, sign if negate else 0
    return lambda wave: read(wave) & keep ^ flip


def source_reader(instruction: Instruction, position: int) -> Reader:
    """The bits of a source as the operation sees them, zero-extended. Past the last source is the tied one."""
    tied = position == len(instruction.uses)
    operand = instruction.defs[0] if tied else instruction.uses[position]
    read = whole_reader(operand, instruction.target.wave_size)
    if operand.slot.kind == "mask":
        return read
    if operand.is_vector and "vgpr-index-mode" in instruction.target.features:
        read = _indexed(read, operand, f"SRC{position}")
    width = slot_width(operand.slot.type)
    if select := instruction.modifiers.get(f"src{position}_sel"):
        read = field_reader(read, *_FIELDS[select], "sext" in operand.modifiers)
    if width == 16 or "sext" in operand.modifiers:
        high = "h" in operand.modifiers or instruction.bits("op_sel")[position]
        read = field_reader(read, 16 * high, width)
    return with_sign_modifiers(read, width, "abs" in operand.modifiers, "neg" in operand.modifiers)


def result_writer(instruction: Instruction, operand: Operand) -> Writer:
    first, size = operand.first, operand.size
    if operand.slot.kind == "mask":
        mask_size = instruction.target.mask_size
        return lambda wave, value: wave.set_scalar(first, mask_size, lane_mask(wave, value != 0))
    if not operand.is_vector:
        instruction.refuse()
    offset, width, unused = _result_field(instruction, operand)

    def write_whole(wave: Wave, value: Lanes) -> None:
        moved = first + (wave.s[M0] & 0xFF) if "DST" in wave.indexed_operands else first
        if moved == first or (moved + size - 1 <= _LAST_VGPR and wave.allocates(moved + size - 1)):
            wave.set_vector(moved, size, value)

    if width >= 32:
        return write_whole
    mask = (1 << min(width, slot_width(operand.slot.type))) - 1
    if unused == "UNUSED_SEXT":
        return lambda wave, value: write_whole(wave, sign_extend(value, width) << offset)
    if unused == "UNUSED_PAD":
        return lambda wave, value: write_whole(wave, (value & mask) << offset)
    return lambda wave, value: write_whole(wave, wave.vector(first) & ~(mask << offset) | (value & mask) << offset)


def _result_field(instruction: Instruction, operand: Operand) -> tuple[int, int, str]:
    """The offset and width of the bits written, and what happens to the others, in SDWA's terms."""
    width = slot_width(operand.slot.type)
    if select := instruction.modifiers.get("dst_sel"):
        if select == "DWORD":
            return 0, width, "UNUSED_PAD"
        return *_FIELDS[select], instruction.modifiers.get("dst_unused", "UNUSED_PRESERVE")
    if "partial" in instruction.opcode.traits:
        return 0, width, "UNUSED_PAD"  # its operation has kept the rest
    selected = instruction.opcode.encoding != "vop3p" and instruction.bits("op_sel")[len(instruction.uses)]
    high = "h" in operand.modifiers or selected or "mixhi" in instruction.name
    return 16 * high, width, "UNUSED_PAD" if "zeroes_high" in instruction.opcode.traits else "UNUSED_PRESERVE"
