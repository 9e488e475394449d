"""Loads, stores and atomics, scalar and vector."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from wavecc.emulator import textures
from wavecc.emulator.addressing import (
    Addresses,
    buffer_address,
    buffer_addresses,
    flat_addresses,
    is_in_buffer,
    lds_addresses,
)
from wavecc.emulator.instruction import Instruction, Operand, split_name
from wavecc.emulator.interface import signed
from wavecc.emulator.memory import MASK32, MASK64, SHARED_APERTURE, VOID, shared_address, synchronizer_address
from wavecc.emulator.scalar import scalar_reader
from wavecc.emulator.waits import Operation
from wavecc.emulator.wave import Fault, Step, Wave
from wavecc.isa.registers import FIRST_VGPR, M0, register_name

_NARROW = {"ubyte": "u1", "sbyte": "i1", "byte": "u1", "ushort": "u2", "sshort": "i2", "short": "u2"}
_NARROW |= {"u8": "u1", "i8": "i1", "b8": "u1", "u16": "u2", "i16": "i2", "b16": "u2"}
_KNOWN_MODIFIERS = frozenset(
    {"offset", "offset0", "offset1", "offen", "idxen", "addr64", "format"}
    | {"glc", "slc", "dlc", "scc", "sc0", "sc1", "nt", "nv", "th", "scope", "gds", "lds", "tfe"}
)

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
    "cond_sub": lambda old, value: old - value if old >= value else old,
    "sub_clamp": lambda old, value: max(old - value, 0),
    "inc": lambda old, limit: 0 if old >= limit else old + 1,
    "dec": lambda old, limit: limit if old == 0 or old > limit else old - 1,
}


def decode_access(instruction: Instruction) -> Step:
    traits = instruction.opcode.traits
    if instruction.name in ("ds_append", "ds_consume"):
        return _counter(instruction)
    if instruction.name.startswith("ds_gws"):
        return _synchronization(instruction)
    if instruction.modifiers.keys() - _KNOWN_MODIFIERS or not instruction.uses or traits & {"gds", "permutes"}:
        instruction.refuse()
    if "to_lds" in traits:
        return _transfer(instruction)
    if instruction.opcode.encoding == "smem":
        return _scalar_load(instruction)
    if "atomic" in traits:
        return _atomic(instruction)
    return _load(instruction) if instruction.defs else _store(instruction)


def _scalar_load(instruction: Instruction) -> Step:
    result, (read_base, read_offset) = instruction.defs[0], map(scalar_reader, instruction.uses)
    is_constant, is_buffer = instruction.uses[1].first < 0, "buffer" in instruction.name
    unit = 4 if is_constant and instruction.target.generation < 8 else 1
    size, is_signed = instruction.opcode.bits // 8 or 4, "signed" in instruction.opcode.traits

    def step(wave: Wave) -> None:
        base, offset = read_base(wave), read_offset(wave)
        offset = (signed(offset, 32) if is_constant and unit == 1 else offset) * unit + instruction.number("offset")
        address = (buffer_address(base, 0, offset) if is_buffer else base + offset & MASK64) & -size
        for position, register in enumerate(result.registers):
            is_inside = not is_buffer or is_in_buffer(base, None, (offset & MASK32) + 4 * position + 1)
            data = wave.memory.read(address + 4 * position if is_inside else VOID, size)
            wave.set_scalar(register, 1, int.from_bytes(data, "little", signed=is_signed))
        wave.waits.issue(Operation(instruction, wave.executed, results=instruction.writes), "kmcnt")

    return step


def data_operands(instruction: Instruction) -> Sequence[Operand]:
    encoding, uses = instruction.opcode.encoding, instruction.uses
    if encoding in ("mubuf", "mimg"):
        return instruction.defs or uses[:1]
    return uses[1:] if encoding == "ds" else uses[1:2]


def _places(instruction: Instruction, size: int) -> list[Addresses]:
    """The addresses of each part: LDS has instructions that access two places."""
    encoding = instruction.opcode.encoding
    if _is_checked_by_word(instruction):
        places = [buffer_addresses(instruction, 4 * word) for word in range(_words(instruction))]
    elif encoding != "ds":
        places = [(buffer_addresses if encoding == "mubuf" else flat_addresses)(instruction)]
    elif is_paired(instruction):
        stride = size * (64 if "st64" in instruction.name else 1)
        places = [lds_addresses(instruction, stride * instruction.number(name)) for name in ("offset0", "offset1")]
    else:
        places = [lds_addresses(instruction, instruction.number("offset"))]
    alignment = forced_alignment(instruction, size)
    return places if alignment == 1 else [_aligned(place, alignment) for place in places]


def _words(instruction: Instruction) -> int:
    return data_operands(instruction)[0].size - ("tfe" in instruction.modifiers)


def _is_checked_by_word(instruction: Instruction) -> bool:
    """Part of such an access may lie within its buffer."""
    is_wide = instruction.name.startswith(("buffer_load_dwordx", "buffer_store_dwordx"))
    return is_wide and "addr64" not in instruction.modifiers


def is_paired(instruction: Instruction) -> bool:
    return instruction.name.startswith(("ds_read2", "ds_write2"))


def forced_alignment(instruction: Instruction, size: int) -> int:
    """Unless unaligned access is on, the hardware ignores the low bits of an address."""
    is_lds, features = instruction.opcode.encoding == "ds", instruction.target.features
    if (
        "format" in instruction.name
        or {"unaligned-access-mode", "unaligned-ds-access" if is_lds else "unaligned-buffer-access"} <= features
    ):
        return 1
    return 1 << (size - 1).bit_length() if is_lds else min(size, 4)


def _aligned(place: Addresses, alignment: int) -> Addresses:
    return lambda wave, lanes: [address & -alignment for address in place(wave, lanes)]


def _narrow_type(instruction: Instruction) -> str | None:
    return next((_NARROW[word] for word in instruction.name.split("_") if word in _NARROW), None)


def issue(instruction: Instruction, wave: Wave, lanes: Sequence[int], addresses: Sequence[int], size: int) -> None:
    """Counts a vector memory instruction as outstanding."""
    opcode, target, results = instruction.opcode, wave.target, instruction.writes
    in_lds = opcode.encoding == "flat" and any(address >> 32 == SHARED_APERTURE >> 32 for address in addresses)
    is_load = results or "to_lds" in opcode.traits
    kind = "samplecnt" if "sampler" in opcode.traits else "loadcnt" if is_load else "storecnt"
    kind = "dscnt" if opcode.unit == "lds" or in_lds else kind
    if kind == "dscnt" and "load" in opcode.traits and wave.waits.is_filling(addresses, size):
        raise Fault("LDS is read before the wait for the load that fills it")
    for register in sorted(results & wave.waits.pending.keys()):
        earlier = wave.waits.pending[register].instruction.opcode
        if earlier.unit != opcode.unit and "flat" not in (earlier.encoding, opcode.encoding):
            raise Fault(f"{register_name(register)} is overwritten before the wait for its load")
    reads_late = opcode.unit == "vmem" and "store" in opcode.traits and target.has("store-data-counts-as-export")
    sources = [*data_operands(instruction)[0].registers] if reads_late else ()
    wave.waits.issue(Operation(instruction, wave.executed, lanes, addresses, size, results, sources), kind)


def _shape(instruction: Instruction, data: Operand) -> tuple[int, int]:
    """The bytes that one place has in memory, and the bytes of each register that hold them."""
    if narrow := _narrow_type(instruction):
        return int(narrow[1]), 4
    if "format_d16" in instruction.name:
        count = len(instruction.name.rpartition("_")[2])
        return 2 * count, 2 if instruction.target.has("unpacked-d16-vmem") else 4
    if _is_checked_by_word(instruction):
        return 4, 4
    return 4 * data.size // (1 + (is_paired(instruction) and bool(instruction.defs))), 4


def _load(instruction: Instruction) -> Step:
    has_status, narrow = "tfe" in instruction.modifiers, _narrow_type(instruction)
    result = replace(instruction.defs[0], size=instruction.defs[0].size - has_status)
    size, filled = _shape(instruction, result)
    places, first = _places(instruction, size), result.first - FIRST_VGPR
    shift = 16 * instruction.name.endswith("_hi")
    mask = 0xFFFF << shift if "d16" in instruction.name else MASK32
    padding = bytes(0 if narrow else -size % filled)

    def step(wave: Wave) -> None:
        lanes, read = wave.active_lanes, wave.memory.read
        addresses = [
            address for both in zip(*(place(wave, lanes) for place in places), strict=True) for address in both
        ]
        data = np.frombuffer(b"".join([read(address, size) + padding for address in addresses]), narrow or f"u{filled}")
        values = data.astype(np.int64).reshape(len(lanes), result.size).T
        if narrow:
            values = wave.v[first, wave.active] & ~mask | values << shift & mask
        elif padding:
            values[-1] |= wave.v[first + result.size - 1, wave.active] & 0xFFFF_0000
        wave.v[first : first + result.size, wave.active] = values
        if has_status:
            wave.v[first + result.size, wave.active] = textures.STATUS
        issue(
            instruction, wave, lanes, addresses[:: len(places)], size if is_paired(instruction) else size * len(places)
        )

    return step


def _transfer(instruction: Instruction) -> Step:
    """The offset counts on both sides."""
    size, offset = instruction.opcode.bits // 8, instruction.number("offset")
    (place,) = _places(instruction, size)

    def step(wave: Wave) -> None:
        lanes = wave.active_lanes
        slots = [shared_address(wave.s[M0] + offset + lane * (4 if size <= 4 else 16)) for lane in lanes]
        for slot, address in zip(slots, place(wave, lanes), strict=True):
            wave.memory.write(slot, wave.memory.read(address, size).ljust(4, b"\0"))
        issue(instruction, wave, lanes, slots, max(size, 4))

    return step


def _counter(instruction: Instruction) -> Step:
    """Counts the active lanes, up or down. All of them get the old value."""
    place, sign = lds_addresses(instruction, instruction.number("offset")), 1 if "append" in instruction.name else -1

    def step(wave: Wave) -> None:
        addresses = place(wave, lanes := wave.active_lanes)
        for address in addresses[:1]:
            old = int.from_bytes(wave.memory.read(address, 4), "little")
            wave.memory.write(address, (old + sign * len(lanes) & MASK32).to_bytes(4, "little"))
            wave.vector(instruction.defs[0].first)[lanes] = old
        issue(instruction, wave, lanes, addresses, 4)

    return step


def _synchronization(instruction: Instruction) -> Step:
    """No other work-group runs, so a store of its value stands in for each operation on a global wave barrier."""

    def step(wave: Wave) -> None:
        address = synchronizer_address(instruction.name, (wave.s[M0] >> 16) + instruction.number("offset"))
        for lane in wave.active_lanes[:1]:
            wave.memory.write(
                address, b"".join(_lane_bytes(wave, use, [lane])[0] for use in instruction.uses) or bytes(4)
            )
        issue(instruction, wave, (), (), 0)

    return step


def _lane_bytes(wave: Wave, operand: Operand, lanes: list[int], filled: int = 4) -> list[bytes]:
    first, size = operand.first - FIRST_VGPR, filled * operand.size
    data = wave.v[first : first + operand.size].T.astype(f"<u{filled}").tobytes()
    return [data[size * lane : size * lane + size] for lane in lanes]


def _store(instruction: Instruction) -> Step:
    operands = data_operands(instruction)
    size, filled = _shape(instruction, operands[0])
    total = size * _words(instruction) if _is_checked_by_word(instruction) else size
    if total > size:
        operands = [replace(operands[0], first=register, size=1) for register in operands[0].registers]
    places, start = _places(instruction, size), 2 * instruction.name.endswith("_hi")

    def step(wave: Wave) -> None:
        lanes, write = wave.active_lanes, wave.memory.write
        if wave.helpers and instruction.opcode.encoding == "ds":
            # Compilers let helper lanes write LDS, which the IR has no way to describe.
            lanes = [lane for lane in lanes if lane not in wave.helpers]
        addresses = [place(wave, lanes) for place in places]
        for own, operand in zip(addresses, operands, strict=True):
            for address, data in zip(own, _lane_bytes(wave, operand, lanes, filled), strict=True):
                write(address, data[start : start + size])
        issue(instruction, wave, lanes, addresses[0], total)

    return step


def _atomic_meaning(instruction: Instruction) -> tuple[str, str]:
    """The operation, and how its operands are read: u, i or f."""
    stem, types = split_name(instruction.name)
    name = re.sub("atomic_|_x2|_rtn|_bf16", "", stem)
    if instruction.name.removesuffix("_rtn").endswith("bf16"):
        return name, "b"
    if name.endswith("_flt"):
        return name.removesuffix("_flt"), "f"
    if name[1:] in ("min", "max"):
        return name[1:], name[0].replace("s", "i")
    return {"csub": "sub_clamp", "wrxchg": "swap", "cmpst": "cmpswap"}.get(name, name), types[0][0].replace(
        "b", "u"
    ) if types else "u"


def _updated(name: str, kind: str, old: bytes, data: bytes) -> bytes:
    """`kind` is u, i, f, or b for bfloat. A packed operation works on each half."""
    if name.startswith("pk_"):
        return b"".join(_updated(name[3:], kind, old[at : at + 2], data[at : at + 2]) for at in range(0, len(old), 2))
    if kind == "b":
        bits = int.from_bytes(_updated(name, "f", bytes(2) + old, bytes(2) + data), "little")
        rounding = 0 if bits & 0x7FFF_FFFF > 0x7F80_0000 else 0x7FFF + (bits >> 16 & 1)
        return ((bits + rounding) >> 16).to_bytes(2, "little")
    size = len(old)
    new = _ATOMICS[name](*np.frombuffer(old + data, f"<{kind}{size}").tolist())
    return (np.array(new, f"<f{size}") if kind == "f" else np.array(new % (1 << 8 * size), f"<u{size}")).tobytes()


def atomic_step(instruction: Instruction, operands: Sequence[Operand], place: Callable[[int], Addresses]) -> Step:
    """`place` takes the size of the access."""
    name, kind = _atomic_meaning(instruction)
    if name.removeprefix("pk_") not in _ATOMICS:
        instruction.refuse()
    size = 4 * sum(operand.size for operand in operands) // (2 if name == "cmpswap" else 1)
    locate = place(size)

    def step(wave: Wave) -> None:
        lanes = wave.active_lanes
        addresses = locate(wave, lanes)
        data = zip(*(_lane_bytes(wave, operand, lanes) for operand in operands), strict=True)
        for lane, address, parts in zip(lanes, addresses, data, strict=True):
            wave.memory.catch_up(address, size)
            old = wave.memory.read(address, size)
            wave.memory.write(address, _updated(name, kind, old, b"".join(parts)))
            for result in instruction.defs:
                wave.v[result.first - FIRST_VGPR :][: size // 4, lane] = np.frombuffer(old, "<u4")
        issue(instruction, wave, lanes, addresses, size)

    return step


def _atomic(instruction: Instruction) -> Step:
    is_reversed = instruction.name.startswith("ds_cmpst") and "new_value_first" not in instruction.opcode.traits
    operands = data_operands(instruction)[:: -1 if is_reversed else 1]
    return atomic_step(instruction, operands, lambda size: _places(instruction, size)[0])
