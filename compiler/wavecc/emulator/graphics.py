"""Attribute interpolation, images and exports."""

import numpy as np

from wavecc.emulator import floats, textures
from wavecc.emulator.access import atomic_step, issue
from wavecc.emulator.instruction import Instruction
from wavecc.emulator.operands import source_reader
from wavecc.emulator.scalar import scalar_reader
from wavecc.emulator.waits import Operation
from wavecc.emulator.wave import Fault, Lanes, Step, Wave
from wavecc.isa.registers import EXEC, FIRST_VGPR, M0


def decode_graphics(instruction: Instruction) -> Step:
    decoders = {
        "vintrp": _interpolate,
        "ldsdir": _load_parameters,
        "vinterp": _interpolate_in_quad,
        "mimg": _image,
        "exp": _export,
    }
    return decoders[instruction.opcode.encoding](instruction)


def _attribute(wave: Wave, instruction: Instruction) -> tuple[float, float, float]:
    name = instruction.uses[-1].text
    return textures.attribute(wave.s[M0], int(name[4:-2]), "xyzw".index(name[-1]))


def _load_parameters(instruction: Instruction) -> Step:
    """The first three lanes of each quad get P0, P10 and P20."""

    def step(wave: Wave) -> None:
        p10, p20, p0 = _attribute(wave, instruction)
        wave.set_vector(instruction.defs[0].first, 1, floats.to_bits(np.resize([p0, p10, p20, 0], wave.size), 32, True))
        wave.waits.issue(Operation(instruction, wave.executed, results=instruction.writes), "expcnt")

    return step


def _interpolate_in_quad(instruction: Instruction) -> Step:
    readers, is_first = [source_reader(instruction, position) for position in range(3)], "p10" in instruction.name
    if "clamp" in instruction.modifiers:
        instruction.refuse()

    def step(wave: Wave) -> None:
        wave.waits.wait("expcnt", instruction.number("wait_exp"), wave.executed)
        if not instruction.reads.isdisjoint(wave.waits.pending):
            raise Fault("a register is used before the wait for its load")
        slope, coordinate, addend = (floats.from_bits(read(wave), 32) for read in readers)
        quad = np.arange(wave.size) & ~3
        value = floats.fused_multiply_add(
            32, slope[quad + 2 - is_first], coordinate, addend[quad] if is_first else addend
        )
        wave.set_vector(instruction.defs[0].first, 1, floats.to_bits(value, 32, True))

    return step


def _interpolate(instruction: Instruction) -> Step:
    result, source = instruction.defs[0].first, instruction.uses[0]

    def step(wave: Wave) -> None:
        p10, p20, p0 = _attribute(wave, instruction)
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


def _image(instruction: Instruction) -> Step:
    if instruction.modifiers.keys() & {"d16", "a16", "tfe", "lwe"}:
        instruction.refuse()
    data, address, *descriptor_operands = instruction.defs + instruction.uses
    readers = [scalar_reader(operand) for operand in descriptor_operands]
    name, traits = instruction.name.replace("get_", "get"), instruction.opcode.traits
    channels = [channel for channel in range(4) if "gather" in name or instruction.number("dmask") >> channel & 1]
    takes_derivatives = "sample" in name and not {"d", "cd", "l", "lz"} & {*name.split("_")}
    rows = [register - FIRST_VGPR for register in address.registers]

    def texels(wave: Wave, lanes: list[int]) -> list[int]:
        descriptor, coordinates = readers[0](wave), wave.v[rows].T.tolist()
        return [textures.texel_address("resinfo" in name, descriptor, coordinates[lane]) for lane in lanes]

    def sample(wave: Wave) -> None:
        descriptors, bits = [read(wave) for read in readers], wave.v[rows].T
        if wave.checks_quads and takes_derivatives:
            _check_quads(wave, bits)
        coordinates = floats.from_bits(bits, 32).tolist()
        for register, channel in zip(data.registers, channels, strict=False):
            values = np.zeros(wave.size)
            for lane in wave.active_lanes:
                values[lane] = textures.sample(name, descriptors, channel, coordinates[lane])
            wave.set_vector(register, 1, floats.to_bits(values, 32, True))
        issue(instruction, wave, (), (), 0)

    def load_or_store(wave: Wave) -> None:
        addresses = texels(wave, lanes := wave.active_lanes)
        for register, channel in zip(data.registers, channels, strict=False):
            row = wave.vector(register)
            for lane, texel in zip(lanes, addresses, strict=True):
                if instruction.defs:
                    row[lane] = int.from_bytes(wave.memory.read(texel + 4 * channel, 4), "little")
                else:
                    wave.memory.write(texel + 4 * channel, int(row[lane]).to_bytes(4, "little"))
        issue(instruction, wave, lanes, addresses, 16)

    if "atomic" in traits:
        return atomic_step(instruction, [data], lambda size: texels)
    return sample if "sampler" in traits else load_or_store


def _export(instruction: Instruction) -> Step:
    target, *sources = instruction.uses

    def step(wave: Wave) -> None:
        for lane in wave.active_lanes:
            channels = [int(wave.vector(source.first)[lane]) if source.is_vector else None for source in sources]
            if any(channel is not None for channel in channels):
                wave.exports.setdefault(lane, {})[target.text] = channels
        wave.waits.issue(Operation(instruction, wave.executed, sources=instruction.reads | {EXEC}), "expcnt")

    return step
