"""Attribute interpolation and exports."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from wavecc.emulator import floats, textures
from wavecc.emulator.floats import Doubles
from wavecc.emulator.instruction import Instruction
from wavecc.emulator.operands import result_writer, source_reader
from wavecc.emulator.waits import Operation
from wavecc.emulator.wave import Fault, Step, Wave
from wavecc.isa.registers import EXEC, M0


def decode_graphics(instruction: Instruction) -> Step:
    decoders = {
        "vintrp": _interpolate,
        "ldsdir": _load_parameters,
        "vinterp": _interpolate_in_quad,
        "exp": _export,
    }
    return decoders[instruction.opcode.encoding](instruction)


def _attribute(wave: Wave, instruction: Instruction) -> tuple[float, float, float]:
    name = next(use.text for use in instruction.uses if use.text.startswith("attr"))
    half = "high" in instruction.modifiers if instruction.name.endswith("f16") else None
    return textures.attribute(wave.s[M0], int(name[4:-2]), "xyzw".index(name[-1]), half)


def _load_parameters(instruction: Instruction) -> Step:
    """The first three lanes of each quad get P0, P10 and P20."""
    if not instruction.uses:
        instruction.refuse()

    def step(wave: Wave) -> None:
        p10, p20, p0 = _attribute(wave, instruction)
        wave.set_vector(instruction.defs[0].first, 1, floats.to_bits(np.resize([p0, p10, p20, 0], wave.size), 32, True))
        wave.waits.issue(Operation(instruction, wave.executed, results=instruction.writes), "expcnt")

    return step


def _float_reader(instruction: Instruction, position: int, is_half: bool) -> Callable[[Wave], Doubles]:
    uses = list(instruction.uses)
    uses[position] = replace(uses[position], slot=replace(uses[position].slot, type="f16" if is_half else "f32"))
    read = source_reader(replace(instruction, uses=tuple(uses)), position)
    return lambda wave: floats.from_bits(read(wave), 16 if is_half else 32)


def _float_writer(instruction: Instruction) -> Callable[[Wave, Doubles], None]:
    write, width = result_writer(instruction, instruction.defs[0]), int(instruction.defs[0].slot.type[1:])
    if instruction.modifiers.keys() & {"mul", "div"}:
        instruction.refuse()

    def rounded_write(wave: Wave, value: Doubles) -> None:
        value = np.clip(np.nan_to_num(value), 0, 1) + 0.0 if "clamp" in instruction.modifiers else value
        bits = floats.to_bits(value, width, True)
        write(wave, bits - (abs(floats.from_bits(bits, width)) > abs(value)) if "rtz" in instruction.name else bits)

    return rounded_write


def _interpolate_in_quad(instruction: Instruction) -> Step:
    is_first, is_half, write = "p10" in instruction.name, "f16" in instruction.name, _float_writer(instruction)
    readers = [_float_reader(instruction, *each) for each in enumerate((is_half, False, is_half and is_first))]

    def step(wave: Wave) -> None:
        wave.waits.wait("expcnt", instruction.number("wait_exp"), wave.executed)
        if not instruction.reads.isdisjoint(wave.waits.pending):
            raise Fault("a register is used before the wait for its load")
        slope, coordinate, addend = (read(wave) for read in readers)
        quad = np.arange(wave.size) & ~3
        addend = addend[quad] if is_first else addend
        write(wave, floats.fused_multiply_add(32, slope[quad + 2 - is_first], coordinate, addend))

    return step


def _interpolate(instruction: Instruction) -> Step:
    source, write, is_first = instruction.uses[0], _float_writer(instruction), "_p1" in instruction.name
    if "p1lv" in instruction.name:
        instruction.refuse()
    read = None if source.slot.kind == "name" else _float_reader(instruction, 0, False)
    earlier = source_reader(instruction, 2) if "_p2" in instruction.name else None

    def step(wave: Wave) -> None:
        p10, p20, p0 = _attribute(wave, instruction)
        if read is None:
            value = np.full(wave.size, {"p10": p10, "p20": p20, "p0": p0}[source.text])
        else:
            addend = floats.from_bits(earlier(wave), 32) if earlier else np.full(wave.size, p0)
            value = floats.fused_multiply_add(32, read(wave), np.full(wave.size, p10 if is_first else p20), addend)
        write(wave, value)

    return step


def _export(instruction: Instruction) -> Step:
    target, *sources = instruction.uses

    def step(wave: Wave) -> None:
        for lane in wave.active_lanes:
            channels = [int(wave.vector(source.first)[lane]) if source.is_vector else None for source in sources]
            if any(channel is not None for channel in channels):
                wave.exports.setdefault(lane, {})[target.text] = channels
        wave.waits.issue(Operation(instruction, wave.executed, sources=instruction.reads | {EXEC}), "expcnt")

    return step
