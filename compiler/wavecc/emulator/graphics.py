"""Attribute interpolation, image reads and exports."""

import numpy as np

from wavecc.emulator import floats, textures
from wavecc.emulator.instruction import Instruction
from wavecc.emulator.scalar import scalar_reader
from wavecc.emulator.wave import Fault, Lanes, Step, Wave
from wavecc.isa.registers import FIRST_VGPR, M0


def decode_graphics(instruction: Instruction) -> Step:
    return {"vintrp": _interpolate, "mimg": _read_image, "exp": _export}[instruction.opcode.encoding](instruction)


def _interpolate(instruction: Instruction) -> Step:
    result, (source, name) = instruction.defs[0].first, instruction.uses
    number, channel = int(name.text[4:-2]), "xyzw".index(name.text[-1])

    def step(wave: Wave) -> None:
        p10, p20, p0 = textures.attribute(wave.s[M0], number, channel)
        if instruction.name == "v_interp_mov_f32":
            value = np.full(wave.size, {"p10": p10, "p20": p20, "p0": p0}[source.text])
        else:
            first = instruction.name == "v_interp_p1_f32"
            addend = np.full(wave.size, p0) if first else floats.from_bits(wave.vector(result), 32)
            slope = np.full(wave.size, p10 if first else p20)
            value = floats.fused_multiply_add(32, floats.from_bits(wave.vector(source.first), 32), slope, addend)
        wave.set_vector(result, 1, floats.to_bits(value, 32, True))

    return step


def _check_quads(wave: Wave, coordinates: Lanes) -> None:
    for helper, lane in wave.helpers.items():
        if wave.active[lane] and (coordinates[helper] != coordinates[lane]).any():
            raise Fault("a sample's coordinates were not computed in whole-quad mode")


def _read_image(instruction: Instruction) -> Step:
    if not instruction.defs or instruction.modifiers.keys() & {"d16", "a16", "tfe", "lwe"}:
        instruction.refuse()
    result, (address, *descriptor_operands) = instruction.defs[0], instruction.uses
    readers = [scalar_reader(operand) for operand in descriptor_operands]
    gathers = "gather" in instruction.name
    channels = [channel for channel in range(4) if gathers or instruction.number("dmask") >> channel & 1]
    takes_derivatives = "sample" in instruction.name and not {"d", "l", "lz"} & {*instruction.name.split("_")}
    rows = [register - FIRST_VGPR for register in address.registers]

    def step(wave: Wave) -> None:
        descriptors, bits = [read(wave) for read in readers], wave.v[rows].T
        if wave.checks_quads and takes_derivatives:
            _check_quads(wave, bits)
        is_sampled = len(descriptors) == 2
        coordinates = (floats.from_bits(bits, 32) if is_sampled else bits).tolist()
        read = textures.sample if is_sampled else textures.texel
        for register, channel in zip(result.registers, channels, strict=False):
            values = np.zeros(wave.size)
            for lane in wave.active_lanes:
                values[lane] = read(instruction.name, descriptors, channel, coordinates[lane])
            wave.set_vector(register, 1, floats.to_bits(values, 32, True))
        wave.waits.issue("vmcnt", list(result.registers))

    return step


def _export(instruction: Instruction) -> Step:
    target, *sources = instruction.uses

    def step(wave: Wave) -> None:
        for lane in wave.active_lanes:
            channels = [int(wave.vector(source.first)[lane]) if source.is_vector else None for source in sources]
            if any(channel is not None for channel in channels):
                wave.exports.setdefault(lane, {})[target.text] = channels

    return step
