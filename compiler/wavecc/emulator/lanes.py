"""Instructions that move values between lanes, or between registers that are chosen at run time."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from wavecc.emulator import routes
from wavecc.emulator.access import issue
from wavecc.emulator.instruction import Instruction
from wavecc.emulator.operands import result_writer, source_reader, whole_reader
from wavecc.emulator.scalar import scalar_reader
from wavecc.emulator.vector import decode_vector
from wavecc.emulator.wave import Flags, Lanes, Step, Wave, mask_of
from wavecc.isa.registers import FIRST_VGPR, M0

_DPP_FIELDS = {*routes.DPP_CONTROLS, "quad_perm", "row_bcast", "dpp8", "row_mask", "bank_mask", "bound_ctrl", "fi"}


def decode_cross_lane(instruction: Instruction) -> Step | None:
    """The step for an instruction that this module knows."""
    if instruction.modifiers.keys() & {"row_mask", "dpp8"}:
        return _dpp(instruction)
    found = (decode for pattern, decode in _DECODERS.items() if re.match(pattern, instruction.name))
    decode = next(found, None)
    return decode(instruction) if decode else None


def _first_active(wave: Wave) -> int:
    return max((wave.exec & -wave.exec).bit_length() - 1, 0)


def _read_lane(instruction: Instruction) -> Step:
    source, *selector = instruction.uses
    lane = scalar_reader(selector[0]) if selector else _first_active
    read, result = whole_reader(source, instruction.target.wave_size), instruction.defs[0].first
    return lambda wave: wave.set_scalar(result, 1, int(read(wave)[lane(wave) % wave.size]))


def _write_lane(instruction: Instruction) -> Step:
    value, lane = map(scalar_reader, instruction.uses)

    def step(wave: Wave) -> None:
        wave.vector(instruction.defs[0].first)[lane(wave) % wave.size] = value(wave)

    return step


def _move_relative(instruction: Instruction) -> Step:
    (result,), (source,) = instruction.defs, instruction.uses
    indexed = instruction.name.removeprefix("v_movrel").removesuffix("_b32")
    read = whole_reader(source, instruction.target.wave_size)

    def step(wave: Wave) -> None:
        # Out of range, a read gives v0 and a write is dropped.
        origin, destination = source.first + wave.s[M0], result.first + wave.s[M0] * ("d" in indexed)
        value = wave.vector(origin if origin < FIRST_VGPR + 256 else FIRST_VGPR) if "s" in indexed else read(wave)
        if destination < FIRST_VGPR + 256 and (destination == result.first or wave.allocates(destination)):
            wave.set_vector(destination, 1, value)

    return step


def _swap(instruction: Instruction) -> Step:
    operands = instruction.defs[0], instruction.uses[0]
    readers = [source_reader(instruction, position) for position in (0, 1)]
    writers = [result_writer(instruction, operand) for operand in operands]

    def step(wave: Wave) -> None:
        for write, value in zip(writers, [read(wave).copy() for read in readers], strict=True):
            write(wave, value)

    return step


def _swap_rows(instruction: Instruction) -> Step:
    """The odd rows of the first operand change places with the even rows of the second."""
    first, second, row = instruction.defs[0].first, instruction.uses[0].first, 16 if "16" in instruction.name else 32
    lanes = np.arange(instruction.target.wave_size)

    def step(wave: Wave) -> None:
        a, b = wave.vector(first).copy(), wave.vector(second).copy()
        is_valid = wave.active[lanes ^ row] | bool(instruction.number("fi"))
        for register, own, other, moves in ((first, a, b, lanes & row != 0), (second, b, a, lanes & row == 0)):
            absent = 0 if instruction.number("bound_ctrl") else own
            wave.set_vector(register, 1, np.where(moves, np.where(is_valid, other[lanes ^ row], absent), own))

    return step


def _accumulator_move(instruction: Instruction) -> Step:
    read = whole_reader(instruction.uses[0], instruction.target.wave_size)
    return lambda wave: wave.set_vector(instruction.defs[0].first, 1, read(wave))


def _routed(route: Callable[[int], int | None], size: int) -> tuple[Lanes, Flags]:
    """Each lane's source, and whether it has one."""
    sources = [route(lane) for lane in range(size)]
    exists = [source is not None and source < size for source in sources]
    return np.array([source if found else 0 for source, found in zip(sources, exists, strict=True)]), np.array(exists)


def _packed_fields(text: str, width: int) -> int:
    return sum(int(field) << width * position for position, field in enumerate(re.findall(r"\d+", text)))


def _dpp_route(modifiers: dict[str, str]) -> Callable[[int], int | None]:
    if "dpp8" in modifiers:
        return partial(routes.dpp8, _packed_fields(modifiers["dpp8"], 3))
    if "quad_perm" in modifiers:
        return partial(routes.dpp, _packed_fields(modifiers["quad_perm"], 2))
    if "row_bcast" in modifiers:
        return partial(routes.dpp, routes.ROW_BROADCASTS[int(modifiers["row_bcast"])])
    (name,) = modifiers.keys() & routes.DPP_CONTROLS
    return partial(routes.dpp, routes.DPP_CONTROLS[name] + int(modifiers[name] or 0))


def _dpp(instruction: Instruction) -> Step:
    """Runs the plain instruction on a borrowed register that holds the moved source, in the lanes that take part."""
    modifiers, size, source = instruction.modifiers, instruction.target.wave_size, instruction.uses[0]
    if "exec" in instruction.opcode.writes:
        instruction.refuse()
    sources, exists = _routed(_dpp_route(modifiers), size)
    masks = int(modifiers.get("row_mask", "15"), 0), int(modifiers.get("bank_mask", "15"), 0)
    enabled = np.array([routes.dpp_writes(*masks, lane) for lane in range(size)])
    reads_zero, fetches_inactive = bool(modifiers.keys() & {"bound_ctrl", "dpp8"}), "fi" in modifiers
    used = instruction.reads | instruction.writes
    spare = next(row for row in range(0, 256, 2) if used.isdisjoint((FIRST_VGPR + row, FIRST_VGPR + row + 1)))
    plain = decode_vector(
        replace(
            instruction,
            uses=(replace(source, first=FIRST_VGPR + spare), *instruction.uses[1:]),
            modifiers={name: value for name, value in modifiers.items() if name not in _DPP_FIELDS},
        )
    )

    def step(wave: Wave) -> None:
        borrowed, mask = wave.v[spare : spare + source.size], wave.exec
        saved, is_valid = borrowed.copy(), exists & (wave.active[sources] | fetches_inactive)
        borrowed[:] = wave.v[source.first - FIRST_VGPR :][: source.size, sources] * is_valid
        wave.exec = mask & mask_of(enabled & (is_valid | reads_zero))
        plain(wave)
        wave.exec, borrowed[:] = mask, saved

    return step


def _permute_rows(instruction: Instruction) -> Step:
    (result,), (source, *selectors) = instruction.defs, instruction.uses
    readers = [whole_reader(operand, instruction.target.wave_size) for operand in selectors]
    fetches_inactive, reads_zero, *_ = instruction.bits("op_sel")

    def step(wave: Wave) -> None:
        lanes, (low, *high) = np.arange(wave.size), [read(wave) for read in readers]
        chosen = np.where(lanes & 8, high[0], low) >> 4 * (lanes & 7) if high else low
        sources = routes.in_row(chosen, "x16" in instruction.name, lanes)  # type: ignore[arg-type]
        is_valid = wave.active[sources] | bool(fetches_inactive)
        otherwise = 0 if reads_zero else wave.vector(result.first)
        wave.set_vector(result.first, 1, np.where(is_valid, wave.vector(source.first)[sources], otherwise))

    return step


def _swap_halves(instruction: Instruction) -> Step:
    sources = (np.arange(instruction.target.wave_size) ^ 32) % instruction.target.wave_size
    return lambda wave: wave.set_vector(instruction.defs[0].first, 1, wave.vector(instruction.uses[0].first)[sources])


def _swizzle_pattern(instruction: Instruction) -> int:
    """The assembler prints most patterns by what they do."""
    text = instruction.modifiers.get("offset", "0")
    if not text.startswith("swizzle("):
        return int(text, 0)
    kind, *fields = text.removeprefix("swizzle(").removesuffix(")").split(",")
    if kind == "QUAD_PERM":
        return 0x8000 | _packed_fields(" ".join(fields), 2)
    if kind == "BITMASK_PERM":
        keep, set_, flip = (
            int("".join("01"[bit in marks] for bit in fields[0].strip('"')), 2) for marks in ("pi", "1", "i")
        )
    elif kind == "BROADCAST":
        keep, set_, flip = 32 - int(fields[0]), int(fields[1]), 0
    elif kind in ("SWAP", "REVERSE"):
        keep, set_, flip = 31, 0, int(fields[0]) - (kind == "REVERSE")
    else:
        instruction.refuse()
    return keep | set_ << 5 | flip << 10


def _swizzle(instruction: Instruction) -> Step:
    sources, _ = _routed(partial(routes.swizzle, _swizzle_pattern(instruction)), instruction.target.wave_size)

    def step(wave: Wave) -> None:
        wave.set_vector(instruction.defs[0].first, 1, (wave.vector(instruction.uses[0].first) * wave.active)[sources])
        issue(instruction, wave, (), (), 0)

    return step


def _permute(instruction: Instruction) -> Step:
    (result,), (address, data) = instruction.defs, instruction.uses
    span = routes.permutation_span(instruction.target)

    def step(wave: Wave) -> None:
        addresses = wave.vector(address.first) + instruction.number("offset")
        lanes: Lanes = routes.addressed(addresses, span, np.arange(wave.size))  # type: ignore[arg-type, assignment]
        values, moved = (
            wave.vector(data.first) * (wave.active | ("_fi_" in instruction.name)),
            np.zeros(wave.size, np.int64),
        )
        if "bpermute" in instruction.name:
            moved = values[lanes]
        else:
            moved[lanes[wave.active]] = values[wave.active]
        wave.set_vector(result.first, 1, moved)
        issue(instruction, wave, (), (), 0)

    return step


_DECODERS = {
    "v_read(first)?lane": _read_lane,
    "v_writelane": _write_lane,
    "v_movrel": _move_relative,
    "v_swap_b": _swap,
    "v_permlane.._swap": _swap_rows,
    "v_accvgpr": _accumulator_move,
    "v_permlanex?16_(var|b32)": _permute_rows,
    "v_permlane64": _swap_halves,
    "ds_swizzle": _swizzle,
    "ds_b?permute": _permute,
}
