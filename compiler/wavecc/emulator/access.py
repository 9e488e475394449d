"""Loads, stores and atomics, scalar and vector."""

import re
import struct
from collections.abc import Callable, Sequence

import numpy as np

from wavecc.emulator.addressing import Addresses, buffer_address, buffer_addresses, flat_addresses, lds_addresses
from wavecc.emulator.instruction import Instruction, Operand, split_name
from wavecc.emulator.interface import signed
from wavecc.emulator.memory import MASK32, MASK64, SHARED_APERTURE
from wavecc.emulator.scalar import scalar_reader
from wavecc.emulator.wave import Fault, Step, Wave
from wavecc.isa.registers import FIRST_VGPR, register_name

_NARROW = {"ubyte": "u1", "sbyte": "i1", "byte": "u1", "ushort": "u2", "sshort": "i2", "short": "u2"}
_NARROW |= {"u8": "u1", "i8": "i1", "b8": "u1", "u16": "u2", "i16": "i2", "b16": "u2"}
_KNOWN_MODIFIERS = frozenset({"offset", "offset0", "offset1", "offen", "idxen", "addr64", "glc", "slc", "dlc"})

# These take the old value, then the instruction's data.
_ATOMICS: dict[str, Callable[..., int | float]] = {
    "swap": lambda old, new: new,
    "cmpswap": lambda old, new, expected: new if old == expected else old,
    "add": lambda old, value: old + value,
    "sub": lambda old, value: old - value,
    "rsub": lambda old, value: value - old,
    "min": lambda old, value: value if value < old or old != old else old,
    "max": lambda old, value: value if value > old or old != old else old,
    "and": lambda old, value: old & value,
    "or": lambda old, value: old | value,
    "xor": lambda old, value: old ^ value,
    "inc": lambda old, limit: 0 if old >= limit else old + 1,
    "dec": lambda old, limit: limit if old == 0 or old > limit else old - 1,
}


def decode_access(instruction: Instruction) -> Step:
    if "format" in instruction.name or "swizzle" in instruction.name or instruction.modifiers.keys() - _KNOWN_MODIFIERS:
        instruction.refuse()
    if instruction.opcode.encoding == "smem":
        return _scalar_load(instruction)
    if "atomic" in instruction.opcode.traits:
        return _atomic(instruction)
    return _load(instruction) if instruction.defs else _store(instruction)


def _scalar_load(instruction: Instruction) -> Step:
    result, (read_base, read_offset) = instruction.defs[0], map(scalar_reader, instruction.uses)
    is_constant, is_buffer = instruction.uses[1].first < 0, "buffer" in instruction.name
    unit = 4 if is_constant and instruction.target.generation < 8 else 1
    registers, layout = list(result.registers), struct.Struct(f"<{result.size}I")

    def step(wave: Wave) -> None:
        offset = read_offset(wave)
        offset = (signed(offset, 32) if is_constant and unit == 1 else offset) * unit + instruction.number("offset")
        address = buffer_address(read_base(wave), 0, offset) if is_buffer else read_base(wave) + offset & MASK64
        wave.s[result.first : result.first + result.size] = layout.unpack(wave.memory.read(address & ~3, layout.size))
        wave.waits.issue_scalar_load(registers)

    return step


def _data_operands(instruction: Instruction) -> Sequence[Operand]:
    encoding, uses = instruction.opcode.encoding, instruction.uses
    if encoding == "mubuf":
        return instruction.defs or uses[:1]
    return uses[1:] if encoding == "ds" else uses[1:2]


def _places(instruction: Instruction, size: int) -> list[Addresses]:
    """The addresses of each part: LDS has instructions that access two places."""
    encoding = instruction.opcode.encoding
    if encoding != "ds":
        places = [(buffer_addresses if encoding == "mubuf" else flat_addresses)(instruction)]
    elif _is_paired(instruction):
        stride = size * (64 if "st64" in instruction.name else 1)
        places = [lds_addresses(instruction, stride * instruction.number(name)) for name in ("offset0", "offset1")]
    else:
        places = [lds_addresses(instruction, instruction.number("offset"))]
    alignment = _alignment(instruction, size)
    return places if alignment == 1 else [_aligned(place, alignment) for place in places]


def _is_paired(instruction: Instruction) -> bool:
    return instruction.name.startswith(("ds_read2", "ds_write2"))


def _alignment(instruction: Instruction, size: int) -> int:
    """Unless unaligned access is on, the hardware ignores the low bits of an address."""
    is_lds, features = instruction.opcode.encoding == "ds", instruction.target.features
    if {"unaligned-access-mode", "unaligned-ds-access" if is_lds else "unaligned-buffer-access"} <= features:
        return 1
    return 1 << (size - 1).bit_length() if is_lds else min(size, 4)


def _aligned(place: Addresses, alignment: int) -> Addresses:
    return lambda wave, lanes: [address & -alignment for address in place(wave, lanes)]


def _narrow_type(instruction: Instruction) -> str | None:
    return next((_NARROW[word] for word in instruction.name.split("_") if word in _NARROW), None)


def _issue(instruction: Instruction, wave: Wave, addresses: list[int]) -> None:
    """Count the instruction as outstanding."""
    encoding = instruction.opcode.encoding
    in_lds = encoding == "flat" and any(address >> 32 == SHARED_APERTURE >> 32 for address in addresses)
    counter = "lgkmcnt" if encoding == "ds" or in_lds else "vmcnt"
    registers = [register for result in instruction.defs for register in result.registers]
    for register in registers:
        if encoding != "flat" and wave.waits.pending.get(register, counter) != counter:
            raise Fault(f"{register_name(register)} is overwritten before the wait for its load")
    if registers or counter == "lgkmcnt" or instruction.target.generation < 10:
        wave.waits.issue(counter, registers)


def _load(instruction: Instruction) -> Step:
    result, narrow = instruction.defs[0], _narrow_type(instruction)
    size = int(narrow[1]) if narrow else 4 * result.size // (1 + _is_paired(instruction))
    places, first = _places(instruction, size), result.first - FIRST_VGPR
    shift = 16 * instruction.name.endswith("_hi")
    mask = 0xFFFF << shift if "d16" in instruction.name else MASK32

    def step(wave: Wave) -> None:
        lanes, read = wave.active_lanes, wave.memory.read
        addresses = [
            address for both in zip(*(place(wave, lanes) for place in places), strict=True) for address in both
        ]
        data = np.frombuffer(b"".join([read(address, size) for address in addresses]), narrow or "u4")
        values = data.astype(np.int64).reshape(len(lanes), result.size).T
        if narrow:
            values = wave.v[first, wave.active] & ~mask | values << shift & mask
        wave.v[first : first + result.size, wave.active] = values
        _issue(instruction, wave, addresses)

    return step


def _lane_bytes(wave: Wave, operand: Operand, lanes: list[int]) -> list[bytes]:
    first, size = operand.first - FIRST_VGPR, 4 * operand.size
    data = wave.v[first : first + operand.size].T.astype("<u4").tobytes()
    return [data[size * lane : size * lane + size] for lane in lanes]


def _store(instruction: Instruction) -> Step:
    operands, narrow = _data_operands(instruction), _narrow_type(instruction)
    size = int(narrow[1]) if narrow else 4 * operands[0].size
    places, start = _places(instruction, size), 2 * instruction.name.endswith("_hi")

    def step(wave: Wave) -> None:
        lanes, write = wave.active_lanes, wave.memory.write
        if wave.helpers and instruction.opcode.encoding == "ds":
            # Compilers let helper lanes write LDS, which the IR has no way to describe.
            lanes = [lane for lane in lanes if lane not in wave.helpers]
        for place, operand in zip(places, operands, strict=True):
            addresses = place(wave, lanes)
            for address, data in zip(addresses, _lane_bytes(wave, operand, lanes), strict=True):
                write(address, data[start : start + size])
        _issue(instruction, wave, addresses)

    return step


def _atomic_meaning(instruction: Instruction) -> tuple[str, str]:
    """The operation, and how its operands are read: u, i or f."""
    stem, types = split_name(instruction.name)
    name = re.sub("atomic_|_x2|_rtn", "", stem)
    if name[1:] in ("min", "max"):
        return name[1:], name[0].replace("s", "i")
    return {"wrxchg": "swap", "cmpst": "cmpswap"}.get(name, name), types[0][0].replace("b", "u") if types else "u"


def _atomic(instruction: Instruction) -> Step:
    name, kind = _atomic_meaning(instruction)
    operands = _data_operands(instruction)
    if instruction.name.startswith("ds_cmpst") and instruction.target.generation < 11:
        operands = operands[::-1]
    size = 4 * sum(operand.size for operand in operands) // (2 if name == "cmpswap" else 1)
    (place,), update, dtype = _places(instruction, size), _ATOMICS[name], f"<{kind}{size}"

    def step(wave: Wave) -> None:
        lanes = wave.active_lanes
        addresses = place(wave, lanes)
        data = zip(*(_lane_bytes(wave, operand, lanes) for operand in operands), strict=True)
        for lane, address, parts in zip(lanes, addresses, data, strict=True):
            old = wave.memory.read(address, size)
            new = update(*np.frombuffer(old + b"".join(parts), dtype).tolist())
            bits = np.array(new, dtype) if kind == "f" else np.array(new % (1 << 8 * size), f"<u{size}")
            wave.memory.write(address, bits.tobytes())
            for result in instruction.defs:
                wave.v[result.first - FIRST_VGPR :][: size // 4, lane] = np.frombuffer(old, "<u4")
        _issue(instruction, wave, addresses)

    return step
