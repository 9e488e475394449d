"""The intrinsics that reach memory through a descriptor: buffers and images."""

import math
import re
from functools import partial

from wavecc.abi import spaces
from wavecc.check.interpreter.encoding import filled
from wavecc.check.interpreter.floats import candidates
from wavecc.check.interpreter.inputs import Inputs, descriptor_position
from wavecc.check.interpreter.integers import Meaning
from wavecc.check.interpreter.memory import Accessor, atomic_update
from wavecc.check.interpreter.values import NEVER_NAN, POISON, Datum, Scalar, UndefinedBehaviour, hull, join
from wavecc.check.interpreter.world import Item
from wavecc.emulator import textures
from wavecc.emulator.addressing import buffer_address, is_in_buffer
from wavecc.errors import UnsupportedError
from wavecc.ir.constants import Constant
from wavecc.ir.float_bits import from_python, to_python
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import FLOAT, I32, VOID, StructType, Type, VectorType

_BUFFER = re.compile(r"amdgcn_(?:s|raw|struct)_(?:ptr_)?(?:atomic_)?(t?)buffer_(load|store|atomic_\w+?)(_format)?")
_IMAGE = re.compile(
    r"amdgcn_(image_(sample|gather4|getlod|getresinfo|load|store|atomic_[a-z]+)\w*?)_(?:[123]d|cube)\w*"
)
_ATOMIC_NAMES = {"swap": "xchg", "cmpswap": "cmpxchg", "smin": "min", "smax": "max", "inc": "uinc_wrap"}
_ATOMIC_NAMES |= {"dec": "udec_wrap", "cond_sub_u32": "usub_cond", "csub": "usub_sat"}
_SWIZZLED = 8 | 64  # in the cache policy, before GFX12 and from it


def writes_resource(instruction: Instruction) -> bool:
    found = _BUFFER.fullmatch(instruction.op) or _IMAGE.fullmatch(instruction.op)
    return bool(found and found[2].startswith(("store", "atomic")))


def _whole(descriptor: Datum) -> Datum:
    return join(descriptor, 32) if isinstance(descriptor, list | tuple) else descriptor


def _make_descriptor(_: Item, pointer: Scalar, stride: Scalar, size: Scalar, flags: Scalar) -> Scalar:
    if not (isinstance(pointer, int) and isinstance(size, int)) or size >> 32:
        return POISON
    return join([pointer & 0xFFFF_FFFF, join([pointer >> 32 & 0xFFFF, stride], 16), size, flags], 32)


def _operation(memory: Accessor, kind: str) -> Meaning:
    """Takes the work-item, an address and the data."""
    if not kind.startswith("atomic"):
        return memory.read if kind == "load" else memory.write
    name = _ATOMIC_NAMES.get(kind.removeprefix("atomic_"), kind.removeprefix("atomic_"))
    modify = partial(memory.modify, name, update=atomic_update(name, memory.codec.type))
    return lambda item, address, *data: modify(item, address, *data[::-1])  # the new value comes before the expected


def _buffer(instruction: Instruction, inputs: Inputs, is_typed: bool, kind: str, is_formatted: bool) -> Meaning:
    """A format is not converted: each channel is a word of memory."""
    position, is_indexed = descriptor_position(instruction), "struct" in instruction.op
    type = instruction.args[0].type if position else instruction.type
    if isinstance(type, StructType):
        raise UnsupportedError("the interpreter does not model a load's fault status")
    memory = Accessor(instruction, type, inputs)
    size, operate = memory.codec.size, _operation(memory, kind)

    def buffer(item: Item, *operands: Datum) -> Datum:
        descriptor, *numbers = _whole(operands[position]), *operands[position + 1 : -1 - is_typed]
        if not all(isinstance(number, int) for number in (descriptor, *numbers)):
            return operate(item, None, *operands[:position])
        index, offset, *_ = [0] * (not is_indexed) + numbers
        end = sum(numbers[is_indexed:]) + size
        if max(index, end) >> 31 or descriptor >> 63 & 1:
            raise UndefinedBehaviour("uses a negative offset or a swizzled buffer")
        if not is_in_buffer(descriptor, index if is_indexed else None, offset + 1):
            if isinstance(instruction.args[position], Constant):
                item.shown.add(instruction)
            return None if instruction.type is VOID else filled(type, 0)
        # Processors differ in whether the scalar offset counts, and in what becomes of the part that is in range.
        if not is_in_buffer(descriptor, index if is_indexed else None, end):
            raise UndefinedBehaviour("accesses the very end of a buffer")
        address = item.locate(
            buffer_address(descriptor, index, end - size), spaces.GLOBAL, size, 1 if is_formatted else min(size, 4)
        )
        return operate(item, address, *operands[:position])

    return buffer


def _sample(operation: str, descriptors: list[int], channel: int, coordinates: list[Scalar]) -> Scalar:
    lows, highs = [], []
    for coordinate in coordinates:
        tried = [to_python(FLOAT, bits) for bits in candidates(FLOAT, coordinate) or []]
        numbers = [-math.inf if math.isnan(number) else number for number in tried] or [-math.inf, math.inf]
        lows.append(min(numbers))
        highs.append(max(numbers))
    ends = (textures.sample(operation, descriptors, channel, corner) for corner in (lows, highs))
    return hull(FLOAT, [from_python(FLOAT, end) for end in ends], NEVER_NAN)


def _elements(type: Type, value: Datum) -> list[Datum]:
    return list(value) if isinstance(type, VectorType) else [value]


def _image(instruction: Instruction, inputs: Inputs, operation: str, kind: str) -> Meaning:
    """A sample is a function of its operands. The other operations reach a texel in memory."""
    types, is_atomic = [arg.type for arg in instruction.args], kind.startswith("atomic")
    data_count = 1 + (kind == "atomic_cmpswap") if is_atomic else int(kind == "store")
    start = data_count + (not is_atomic)
    end = next(n for n in range(start, len(types)) if isinstance(types[n], VectorType))
    type, is_sampled = types[0] if data_count else instruction.type, kind in ("sample", "gather4", "getlod")
    if not {*types[start:end]} <= {FLOAT, I32} or not (is_atomic or type.scalar in (FLOAT, I32)):
        raise UnsupportedError("the interpreter knows images only with 32-bit coordinates and channels")
    operate = _operation(Accessor(instruction, type.scalar, inputs), kind if data_count else "load")
    count = type.count if isinstance(type, VectorType) else 1

    def image(item: Item, *operands: Datum) -> Datum:
        coordinates = list(operands[start:end])
        descriptors: list[Datum] = [join(words, 32) for words in operands[end : end + 1 + is_sampled]]
        mask = 15 if kind == "gather4" else 1 if is_atomic else operands[data_count]
        channels = [channel for channel in range(4) if mask >> channel & 1]
        is_placed = all(isinstance(number, int) for number in descriptors + coordinates * (not is_sampled))
        if is_sampled:
            values = [_sample(operation, descriptors, each, coordinates) for each in channels if is_placed]
        else:
            texel = textures.texel_address(kind == "getresinfo", descriptors[0], coordinates) if is_placed else None
            data = zip(*(_elements(type, each) for each in operands[:data_count]), strict=True)
            values = [
                operate(item, texel and texel + 4 * channel, *own)
                for channel, own in zip(channels, data if data_count else [()] * 4, strict=False)
            ]
        values = [*values, *[POISON] * count][:count]
        return values if isinstance(type, VectorType) else values[0]

    return image


def resource_meaning(instruction: Instruction, inputs: Inputs) -> Meaning | None:
    if instruction.op == "amdgcn_make_buffer_rsrc":
        return _make_descriptor
    if found := _BUFFER.fullmatch(instruction.op):
        return _buffer(instruction, inputs, bool(found[1]), found[2], bool(found[1] or found[3]))
    found = _IMAGE.fullmatch(instruction.op)
    return found and _image(instruction, inputs, found[1], found[2])
