"""Instructions that move values between lanes, or between registers that are chosen at run time."""

import numpy as np

from wavecc.emulator.instruction import Instruction
from wavecc.emulator.operands import whole_reader
from wavecc.emulator.scalar import scalar_reader
from wavecc.emulator.wave import Step, Wave
from wavecc.isa.registers import FIRST_VGPR, M0


def decode_cross_lane(instruction: Instruction) -> Step | None:
    """The step for an instruction that this module knows."""
    name = instruction.name
    if name in ("v_readlane_b32", "v_readfirstlane_b32"):
        return _read_lane(instruction)
    if name == "v_writelane_b32":
        return _write_lane(instruction)
    if name.startswith("v_movrel"):
        return _move_relative(instruction)
    if name == "v_swap_b32":
        return _swap(instruction)
    if name in ("ds_bpermute_b32", "ds_permute_b32"):
        return _permute(instruction)
    return None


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
        if destination < FIRST_VGPR + 256:
            wave.set_vector(destination, 1, value)

    return step


def _swap(instruction: Instruction) -> Step:
    first, second = instruction.defs[0].first, instruction.uses[0].first

    def step(wave: Wave) -> None:
        saved = wave.vector(first).copy()
        wave.set_vector(first, 1, wave.vector(second))
        wave.set_vector(second, 1, saved)

    return step


def _permute(instruction: Instruction) -> Step:
    (result,), (address, data) = instruction.defs, instruction.uses
    # From GFX10, each half of a wave64 permutes on its own.
    span = 32 if instruction.target.generation >= 10 else 64

    def step(wave: Wave) -> None:
        lanes = (wave.vector(address.first) + instruction.number("offset") >> 2) % span
        lanes += np.arange(wave.size) // span * span
        values, moved = wave.vector(data.first) * wave.active, np.zeros(wave.size, np.int64)
        if instruction.name == "ds_bpermute_b32":
            moved = values[lanes]
        else:
            moved[lanes[wave.active]] = values[wave.active]
        wave.set_vector(result.first, 1, moved)
        wave.waits.issue("lgkmcnt", [result.first])

    return step
