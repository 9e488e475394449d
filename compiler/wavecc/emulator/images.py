"""Image instructions: what their address registers hold, and where their channels go."""

from collections.abc import Iterator, Sequence

import numpy as np

from wavecc.emulator import floats, textures
from wavecc.emulator.access import atomic_step, issue
from wavecc.emulator.instruction import Instruction, Operand
from wavecc.emulator.scalar import scalar_reader
from wavecc.emulator.wave import Fault, Lanes, Step, Wave
from wavecc.errors import UnsupportedError

_Field = tuple[Lanes, int]  # the bits, and how many


def _is_narrow(instruction: Instruction) -> bool:
    return "a16" in instruction.modifiers or instruction.name.endswith("_g16")


def _runs(instruction: Instruction, shape: str) -> Iterator[tuple[int, int]]:
    """The address as runs of fields, each with a count and a width. Every run starts in a new register."""
    words, (coordinates, slopes) = set(instruction.name.split("_")), textures.SHAPES[shape]
    width = 16 if "a16" in instruction.modifiers else 32
    yield from ((1, own) for word, own in (("o", 32), ("b", width), ("c", 32)) if word in words)
    if words & {"d", "cd"}:
        yield from [(slopes, 16 if "g16" in words else 32 if instruction.target.generation >= 10 else width)] * 2
    yield coordinates * ("resinfo" not in words) + bool(words & {"l", "cl", "mip", "resinfo"}), width


def _address(instruction: Instruction, wave: Wave, operand: Operand, descriptor: int) -> list[_Field]:
    rows = [wave.vector(register) for register in operand.registers]
    if "dim" in instruction.modifiers:
        shape = instruction.modifiers["dim"].removeprefix("SQ_RSRC_IMG_").lower().replace("msaa_array", "arraymsaa")
    elif not _is_narrow(instruction):
        return [(row, 32) for row in rows]
    elif not (shape := wave.memory.image_shapes.get(descriptor, "")):
        raise UnsupportedError(f"'{instruction.text}' takes its shape from a descriptor, and the emulator reads none")
    fields: list[_Field] = []
    for count, width in _runs(instruction, shape.replace("_", "")):
        if len(rows) * 32 < count * width:
            raise Fault("the image address has too few registers")
        fields += [(rows[at // 32] >> at % 32 & (1 << width) - 1, width) for at in range(0, count * width, width)]
        rows = rows[-(-count * width // 32) :]
    return fields


def _check_quads(wave: Wave, fields: Sequence[_Field]) -> None:
    for helper, lane in wave.helpers.items():
        if wave.active[lane] and any(bits[helper] != bits[lane] for bits, _ in fields):
            raise Fault("a sample's coordinates were not computed in whole-quad mode")


def decode_image(instruction: Instruction) -> Step:
    data, address, *descriptor_operands = instruction.defs + instruction.uses
    readers, modifiers = [scalar_reader(operand) for operand in descriptor_operands], instruction.modifiers
    name = instruction.name.replace("get_", "get").removesuffix("_g16")
    mask = instruction.number("dmask") & 15 or int("tfe" in modifiers)  # a status always follows a channel
    gathers = "gather" in name or ("msaa" in name and instruction.target.generation >= 11)
    channels, kind = textures.channels(mask, gathers), textures.texel_kind(name, mask * gathers)
    takes_derivatives = "sample" in name and not {"d", "cd", "l", "lz"} & {*name.split("_")}
    takes_derivatives &= instruction.target.has("extended-image-insts")  # CDNA's only sample has none
    is_sampled, width = len(readers) > 1, 16 if "d16" in modifiers else 32
    stride = 32 if instruction.target.has("unpacked-d16-vmem") else width
    places = [(data.first + n * stride // 32, n * stride % 32) for n in range(len(channels))]
    has_status = bool(modifiers.keys() & {"tfe", "lwe"})
    if places and places[-1][0] + has_status >= data.first + data.size:
        raise Fault("the image data has too few registers")

    def selection(wave: Wave, lanes: list[int]) -> tuple[list[int], list[list[float]]]:
        """The descriptors, and each lane's coordinates."""
        descriptors = [read(wave) for read in readers]
        fields = _address(instruction, wave, address, descriptors[0])
        if wave.checks_quads and takes_derivatives:
            _check_quads(wave, fields)
        columns = [floats.from_bits(*field) if is_sampled else field[0] for field in fields]
        return descriptors, np.array(columns).T[lanes].tolist()

    def texels(wave: Wave, lanes: list[int]) -> list[int]:
        descriptors, points = selection(wave, lanes)
        return [textures.texel_address(kind, descriptors, point) for point in points]

    def sample(wave: Wave, lanes: list[int]) -> list[Lanes]:
        descriptors, points = selection(wave, lanes)
        issue(instruction, wave, (), (), 0)
        values = ([textures.sample(name, descriptors, channel, point) for point in points] for channel in channels)
        return [floats.to_bits(floats.rounded(np.array(each), 32), width, True) for each in values]

    def load(wave: Wave, lanes: list[int]) -> list[Lanes]:
        issue(instruction, wave, lanes, addresses := texels(wave, lanes), 16)
        rows = ([wave.memory.read(texel + 4 * (each % 4), width // 8) for texel in addresses] for each in channels)
        return [np.frombuffer(b"".join(row), f"<u{width // 8}").astype(np.int64) for row in rows]

    def read(wave: Wave) -> None:
        lanes, fetch = wave.active_lanes, sample if is_sampled and wave.memory.has_smooth_images else load
        for (register, shift), values in zip(places, fetch(wave, lanes), strict=True):
            row = wave.vector(register)
            row[lanes] = row[lanes] & ~(((1 << width) - 1) << shift) | values << shift
        if has_status:
            wave.vector(places[-1][0] + 1 if places else data.first)[lanes] = textures.STATUS

    def store(wave: Wave) -> None:
        addresses = texels(wave, lanes := wave.active_lanes)
        for (register, shift), channel in zip(places, channels, strict=True):
            for word, texel in zip(wave.vector(register)[lanes].tolist(), addresses, strict=True):
                wave.memory.write(texel + 4 * channel, (word >> shift).to_bytes(4, "little")[: width // 8])
        issue(instruction, wave, lanes, addresses, 16)

    if "atomic" in instruction.opcode.traits:
        return atomic_step(instruction, [data], lambda size: texels)
    return read if instruction.defs else store
