"""The intrinsics that reach memory through a descriptor: buffers and images."""

import math
import re
from collections.abc import Sequence
from functools import partial

from wavecc.abi import spaces
from wavecc.check.interpreter.encoding import filled
from wavecc.check.interpreter.floats import candidates
from wavecc.check.interpreter.inputs import Inputs, descriptor_position
from wavecc.check.interpreter.integers import Meaning
from wavecc.check.interpreter.memory import ATOMIC_NAMES, Accessor, atomic_update
from wavecc.check.interpreter.pure import address_space
from wavecc.check.interpreter.values import (
    NEVER_NAN,
    POISON,
    UNDEF,
    Datum,
    Scalar,
    UndefinedBehaviour,
    hull,
    join,
    moved,
)
from wavecc.check.interpreter.world import Item
from wavecc.emulator import textures
from wavecc.emulator.addressing import buffer_address, is_in_buffer
from wavecc.emulator.memory import VOID as VOID_ADDRESS
from wavecc.ir.constants import Constant
from wavecc.ir.float_bits import convert, from_python, to_python
from wavecc.ir.instructions import Instruction
from wavecc.ir.integers import signed
from wavecc.ir.types import FLOAT, HALF, IntType, StructType, Type, VectorType, scalar_width

_BUFFER = re.compile(r"amdgcn_(?:s|raw|struct)_(?:ptr_)?(?:atomic_)?(t?)buffer_(load|store|atomic_\w+?)(_format)?")
_IMAGE = re.compile(
    r"amdgcn_(image_(sample|gather4|getlod|getresinfo|msaa|load|store|atomic_\w+)\w*?)_([123]d[a-z]*|cube)\w*"
)
_GATHERS = ("image_gather4", "image_msaa_load")
_TRANSFER = re.compile(r"amdgcn_(?:(raw|struct)_(?:ptr_)?buffer_load|global_load|load_to)_lds")


def writes_resource(instruction: Instruction) -> bool:
    found = _BUFFER.fullmatch(instruction.op) or _IMAGE.fullmatch(instruction.op)
    return bool(found and found[2].startswith(("store", "atomic"))) or is_transfer(instruction)


def is_transfer(instruction: Instruction) -> bool:
    return bool(_TRANSFER.fullmatch(instruction.op))


def _whole(descriptor: Datum) -> Datum:
    return join(descriptor, 32) if isinstance(descriptor, list | tuple) else descriptor


def _make_descriptor(shift: int, _: Item, pointer: Scalar, stride: Scalar, size: Scalar, flags: Scalar) -> Scalar:
    """`shift` makes room for a buffer pointer's offset."""
    if not (isinstance(pointer, int) and isinstance(size, int)) or size >> 32:
        return POISON
    words = [pointer & 0xFFFF_FFFF, join([pointer >> 32 & 0xFFFF, stride], 16), size, flags]
    return join([0] * (shift // 32) + words, 32)


def _operation(memory: Accessor, kind: str) -> Meaning:
    """Takes the work-item, an address and the data."""
    if not kind.startswith("atomic"):
        return memory.read if kind == "load" else memory.write
    name = ATOMIC_NAMES.get(kind.removeprefix("atomic_"), kind.removeprefix("atomic_"))
    modify = partial(memory.modify, name, update=atomic_update(name, memory.codec.type))
    return lambda item, address, *data: modify(item, address, *data[::-1])  # the new value comes before the expected


def _data_type(instruction: Instruction) -> Type:
    """Of a load, which may also give a status."""
    return instruction.type.fields[0] if isinstance(instruction.type, StructType) else instruction.type


def _in_buffer(item: Item, descriptor: Datum, index: Datum, offsets: Sequence[Datum], size: int, align: int) -> Datum:
    """An address, VOID past the end, or None for the sink. `index` is None in a raw access."""
    if not all(isinstance(number, int) for number in (descriptor, index or 0, *offsets)):
        return None
    end = sum(offsets) + size
    # Front ends mask an access with an offset from 2 GiB up.
    is_masked = index is None and offsets[1:] and offsets[0] >> 30 == 2 and not is_in_buffer(descriptor, None, 1 << 31)
    if max(index or 0, end - (1 << 31) * bool(is_masked)) >> 31 or descriptor >> 63 & 1:
        raise UndefinedBehaviour("uses a negative offset or a swizzled buffer")
    if not is_in_buffer(descriptor, index, offsets[0] + 1):
        return VOID_ADDRESS
    # Processors differ in whether the scalar offset counts, and in what becomes of the part that is in range.
    if not is_in_buffer(descriptor, index, end):
        raise UndefinedBehaviour("accesses the very end of a buffer")
    return item.locate(buffer_address(descriptor, index or 0, end - size), spaces.GLOBAL, size, align)


def _buffer(instruction: Instruction, inputs: Inputs, is_typed: bool, kind: str, is_formatted: bool) -> Meaning:
    """A format is not converted: each channel is a word of memory."""
    position, is_indexed = descriptor_position(instruction), "struct" in instruction.op
    type = instruction.args[0].type if position else _data_type(instruction)
    memory = Accessor(instruction, type, inputs)
    size, operate = memory.codec.size, _operation(memory, kind)

    def buffer(item: Item, *operands: Datum) -> Datum:
        index, *offsets = [None] * (not is_indexed) + list(operands[position + 1 : -1 - is_typed])
        address = _in_buffer(
            item, _whole(operands[position]), index, offsets, size, 1 if is_formatted else min(size, 4)
        )
        if address == VOID_ADDRESS and isinstance(instruction.args[position], Constant):
            item.shown.add(instruction)
        result = filled(type, 0) if address == VOID_ADDRESS else operate(item, address, *operands[:position])
        return (result, textures.STATUS) if isinstance(instruction.type, StructType) else result

    return buffer


def _transfer(instruction: Instruction, inputs: Inputs, is_buffer: bool) -> Meaning:
    """A load into LDS. Each lane has a slot of its own there, and a narrow value is extended to fill it."""
    size = instruction.args[2].bits  # type: ignore[attr-defined]
    source, slot = (Accessor(instruction, IntType(8 * each), inputs) for each in (size, max(size, 4)))
    is_fat = not is_buffer and address_space(instruction.args[0].type) == spaces.BUFFER_POINTER

    def transfer(item: Item, origin: Datum, base: Scalar, _: int, *operands: Datum) -> None:
        *numbers, offset, _ = operands
        if is_fat and isinstance(origin, int):
            origin, numbers = origin >> 32, [origin & 0xFFFF_FFFF, 0]
        if numbers:
            index, own, shared = [None, *numbers][-3:]
            own = own + offset if isinstance(own, int) else own
            address = _in_buffer(item, _whole(origin), index, (own, shared), size, min(size, 4))
        else:
            address = item.locate(moved(origin, signed(32, offset)), spaces.GLOBAL, size, min(size, 4))
        value = 0 if address == VOID_ADDRESS else source.read(item, address)
        place = moved(base, signed(32, offset) + item.lane * (4 if size <= 4 else 16))
        slot.write(item, item.locate(place, spaces.LOCAL, slot.codec.size, 4), value)

    return transfer


def _bounds(type: Type, field: Scalar) -> tuple[float, float]:
    """Of one part of a sample's address. An offset is an integer, but counts as a float too."""
    format = HALF if scalar_width(type) == 16 else FLOAT
    numbers = [to_python(format, bits) for bits in candidates(format, field) or []] or [-math.inf, math.inf]
    numbers.sort(key=lambda number: (number == number, number if number == number else 0, math.copysign(1, number)))
    return numbers[0], numbers[-1]


def _sample(operation: str, descriptors: list[int], channel: int, corners: Sequence[Datum], width: int) -> Scalar:
    format = HALF if width == 16 else FLOAT
    ends = (from_python(FLOAT, textures.sample(operation, descriptors, channel, corner)) for corner in corners)
    return hull(format, [convert(FLOAT, format, end) for end in ends], NEVER_NAN)


def _elements(type: Type, value: Datum) -> list[Datum]:
    return list(value) if isinstance(type, VectorType) else [value]


def _image(instruction: Instruction, inputs: Inputs, operation: str, kind: str, shape: str) -> Meaning:
    """See `textures` for what an image holds."""
    types, is_atomic = [arg.type for arg in instruction.args], kind.startswith("atomic")
    data_count = 1 + (kind == "atomic_cmpswap") if is_atomic else int(kind == "store")
    start = data_count + (not is_atomic)
    end = next(n for n in range(start, len(types)) if isinstance(types[n], VectorType))
    type, is_sampled = types[0] if data_count else _data_type(instruction), kind in ("sample", "gather4", "getlod")
    channel_type = type if is_atomic else type.scalar
    operate = _operation(Accessor(instruction, channel_type, inputs), kind if data_count else "load")
    count, gathers = type.count if channel_type is not type else 1, operation.startswith(_GATHERS)  # type: ignore[attr-defined]
    gathers = gathers and not operation.endswith("_x")

    def image(item: Item, *operands: Datum) -> Datum:
        address, mask = list(operands[start:end]), 1 if is_atomic else operands[data_count]
        descriptors: list[Datum] = [join(words, 32) for words in operands[end : end + 1 + is_sampled]]
        channels = textures.channels(mask, gathers)
        is_placed = all(isinstance(number, int) for number in descriptors + address * (not is_sampled))
        if item.world.image_shapes.setdefault(descriptors[0], shape) != shape and scalar_width(types[end - 1]) == 16:
            raise UndefinedBehaviour("uses one image with two shapes")
        if is_sampled:
            corners = list(zip(*map(_bounds, types[start:], address), strict=True))
            is_lost, address = any(field is POISON for field in address), list(corners[0])
            if not item.world.has_smooth_images and repr(corners[0]) != repr(corners[1]) and not is_lost:
                inputs.needs_smooth_images = True
                raise UndefinedBehaviour("samples an image at inexact coordinates")
        if is_sampled and (item.world.has_smooth_images or is_lost or not is_placed):
            is_known = is_placed and item.world.has_smooth_images
            values = [
                _sample(operation, descriptors, each, corners, scalar_width(type)) for each in channels if is_known
            ]
        else:
            own_kind = textures.texel_kind(operation.removesuffix("_x"), mask * gathers)
            texel = textures.texel_address(own_kind, descriptors, address) if is_placed else None
            # A store's channels past its data get whatever the next registers hold.
            given = ([each] if is_atomic else _elements(type, each) + [UNDEF] * 3 for each in operands[:data_count])
            data = zip(*given, strict=True)
            values = [
                operate(item, texel and texel + 4 * (channel % 4), *own)
                for channel, own in zip(channels, data if data_count else [()] * 4, strict=False)
            ]
        values = [*values, *[POISON] * count][:count]
        result = values[0] if channel_type is type else values
        if isinstance(instruction.type, StructType):
            return result, textures.STATUS if mask and operands[-2] else POISON
        return result

    return image


def resource_meaning(instruction: Instruction, inputs: Inputs) -> Meaning | None:
    if instruction.op == "amdgcn_make_buffer_rsrc":
        return partial(_make_descriptor, 32 * (address_space(instruction.type) == spaces.BUFFER_POINTER))
    if found := _TRANSFER.fullmatch(instruction.op):
        return _transfer(instruction, inputs, bool(found[1]))
    if found := _BUFFER.fullmatch(instruction.op):
        return _buffer(instruction, inputs, bool(found[1]), found[2], bool(found[1] or found[3]))
    found = _IMAGE.fullmatch(instruction.op)
    return found and _image(instruction, inputs, found[1], found[2], found[3])
