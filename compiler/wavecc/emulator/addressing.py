"""Where each lane of a memory instruction points."""

from collections.abc import Callable

from wavecc.emulator.instruction import Instruction, Operand
from wavecc.emulator.memory import (
    GDS,
    MASK32,
    MASK64,
    SCRATCH,
    SHARED_APERTURE,
    VOID,
    flat_address,
    private_address,
    shared_address,
)
from wavecc.emulator.scalar import scalar_reader
from wavecc.emulator.wave import Wave
from wavecc.isa.registers import M0

# Takes the wave and its active lanes, and gives an address in `Memory` for each.
Addresses = Callable[[Wave, list[int]], list[int]]

# Where an LDS access beyond the limit in m0 goes: nothing reads what is written there.
_OUT_OF_RANGE = shared_address(0x8000_0000)


def buffer_address(descriptor: int, index: int, offset: int) -> int:
    base, stride = descriptor & (1 << 48) - 1, descriptor >> 48 & 0x3FFF
    return base + stride * index + (offset & MASK32)


def is_in_buffer(descriptor: int, index: int | None, end: int) -> bool:
    """The range check: of the index if there is one, or else of the bytes up to the offset `end`."""
    return (end if index is None or not descriptor >> 48 & 0x3FFF else index + 1) <= descriptor >> 64 & MASK32


def _values(wave: Wave, lanes: list[int], first: int, size: int) -> list[int]:
    if first < 0:
        return [0] * len(lanes)
    every = wave.vector(first, size).tolist()
    return [every[lane] for lane in lanes]


def _optional(operand: Operand) -> Callable[[Wave], int]:
    return (lambda wave: 0) if operand.text == "off" else scalar_reader(operand)


def lds_addresses(instruction: Instruction, offset: int) -> Addresses:
    if not instruction.uses:  # a counter, at m0
        start = GDS if "gds" in instruction.modifiers else SHARED_APERTURE
        return lambda wave, lanes: [start + (wave.s[M0] + offset & MASK32)] * len(lanes)
    address, has_limit = instruction.uses[0], "m0" in instruction.opcode.reads
    if "gds" in instruction.modifiers:
        return lambda wave, lanes: [GDS + (base + offset & MASK32) for base in _values(wave, lanes, address.first, 1)]
    # GFX6 checks the range before it adds the offset.
    checked = 0 if instruction.target.generation == 6 else offset

    def addresses(wave: Wave, lanes: list[int]) -> list[int]:
        limit = min(wave.s[M0], 1 << 31) if has_limit else 1 << 32
        return [
            shared_address(base + offset) if base + checked & MASK32 < limit else _OUT_OF_RANGE
            for base in _values(wave, lanes, address.first, 1)
        ]

    return addresses


def flat_addresses(instruction: Instruction) -> Addresses:
    """For flat, global and scratch instructions."""
    vector, offset, encoding = instruction.uses[0], instruction.number("offset"), instruction.opcode.encoding
    scalar = _optional(instruction.uses[-1]) if encoding != "flat" else lambda wave: 0

    def addresses(wave: Wave, lanes: list[int]) -> list[int]:
        base, values = scalar(wave) + offset, _values(wave, lanes, vector.first, vector.size)
        if encoding == "global":
            return [base + value & MASK64 for value in values]
        place = private_address if encoding == "scratch" else flat_address
        found = [place(wave.first_item + n, base + value & MASK64) for n, value in zip(lanes, values, strict=True)]
        if wave.needs_flat_scratch and found and found[0] >> 32 == private_address(wave.first_item + lanes[0], 0) >> 32:
            wave.check_flat_scratch()
        return found

    return addresses


def buffer_addresses(instruction: Instruction, skipped: int = 0) -> Addresses:
    vector, descriptor_operand, scalar_operand = instruction.uses[-3:]
    read_descriptor, read_scalar = scalar_reader(descriptor_operand), scalar_reader(scalar_operand)
    has_index, has_offset, is_wide = (name in instruction.modifiers for name in ("idxen", "offen", "addr64"))
    offset = instruction.number("offset") + skipped

    def addresses(wave: Wave, lanes: list[int]) -> list[int]:
        descriptor, scalar = read_descriptor(wave), read_scalar(wave)
        base = buffer_address(descriptor, 0, 0)
        if is_wide:
            return [base + scalar + offset + value & MASK64 for value in _values(wave, lanes, vector.first, 2)]
        offsets = _values(wave, lanes, vector.first + has_index if has_offset else -1, 1)
        if base >> 32 == SCRATCH >> 32:
            # Lanes are interleaved in scratch, so a scalar offset counts the bytes of the whole wave.
            start = (base + scalar - wave.scratch_base) // wave.size + offset
            return [private_address(wave.first_item + n, start + own) for n, own in zip(lanes, offsets, strict=True)]
        indices = _values(wave, lanes, vector.first if has_index else -1, 1)
        pairs = zip(indices, offsets, strict=True)
        return [
            buffer_address(descriptor, index, scalar + offset + own)
            if is_in_buffer(descriptor, index if has_index else None, (offset + own & MASK32) + 1)
            else VOID
            for index, own in pairs
        ]

    return addresses
