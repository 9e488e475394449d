"""The intrinsics that depend on the work-item or its launch. Each meaning takes the work-item first."""

import math
import re
from functools import partial

from wavecc.check import places
from wavecc.check.interpreter.encoding import filled
from wavecc.check.interpreter.floats import FloatOperation, candidates
from wavecc.check.interpreter.integers import Meaning
from wavecc.check.interpreter.values import NEVER_NAN, POISON, Datum, Scalar, UndefinedBehaviour, hull, join
from wavecc.check.interpreter.world import Item
from wavecc.emulator import textures
from wavecc.emulator.memory import MASK32, PRIVATE_APERTURE, SHARED_APERTURE
from wavecc.errors import UnsupportedError
from wavecc.ir import floats
from wavecc.ir.float_bits import from_python, to_python
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import FLOAT, I32, VectorType

# With these, a function is run on one work-item at a time, where they are simple.
CROSS_LANE = frozenset({"amdgcn_readfirstlane", "amdgcn_readlane", "amdgcn_ballot"})
_WITHOUT_EFFECT = re.compile(
    r"fence|lifetime_\w+|dbg_\w+|donothing|sideeffect|invariant_\w+|experimental_noalias_scope_decl|prefetch"
    r"|amdgcn_(wave_barrier|sched_\w*barrier|iglp_opt|s_waitcnt|s_sleep|s_nop|s_setprio|s_dcache_inv|buffer_wbinvl1\w*)"
)
_IMAGE = re.compile(r"amdgcn_(image_(?:sample|gather4|load)\w*?)_(?:[123]d|cube)\w*")


def _count_below(half: int, item: Item, mask: Scalar, addend: Scalar) -> Scalar:
    if not (isinstance(mask, int) and isinstance(addend, int)):
        return POISON
    return (mask & (1 << item.lane) - 1 >> 32 * half).bit_count() + addend & MASK32


def _require(reason: str, item: Item, condition: Scalar = 0) -> None:
    if condition != 1:
        raise UndefinedBehaviour(reason)


def _in_aperture(aperture: int, item: Item, pointer: Scalar) -> Scalar:
    return int(pointer & ~MASK32 == aperture) if isinstance(pointer, int) else POISON


def _interpolate(slope: int, coordinate: Scalar, addend: Scalar | None, *place: Scalar) -> Scalar:
    channel, number, primitive = place
    if not (isinstance(channel, int) and isinstance(number, int) and isinstance(primitive, int)):
        return POISON
    parameters = [from_python(FLOAT, value) for value in textures.attribute(primitive, number, channel)]
    multiply_add = FloatOperation(partial(floats.fused_multiply_add, FLOAT), [FLOAT] * 3, FLOAT)
    return multiply_add(coordinate, parameters[slope], parameters[2] if addend is None else addend)


def _parameter(item: Item, which: int, channel: int, number: int, primitive: Scalar) -> Scalar:
    if not isinstance(primitive, int) or which > 2:
        return POISON
    return from_python(FLOAT, textures.attribute(primitive, number, channel)[which])


def _export(item: Item, target: int, enabled: int, *operands: Datum) -> None:
    """A compressed export has two pairs of 16-bit values. Each is a register, which stands for two channels."""
    values = operands[:-2]
    if len(values) == 2:
        values = tuple(join(pair, 16) for pair in values for _ in range(2))
    if enabled & 15:
        item.exports[target] = [value if enabled >> channel & 1 else None for channel, value in enumerate(values)]


_MEANINGS: dict[str, Meaning] = {
    **{
        f"amdgcn_workitem_id_{axis}": lambda item, n=n: item.world.group.item_ids(item.index)[n]
        for n, axis in enumerate("xyz")
    },
    **{f"amdgcn_workgroup_id_{axis}": lambda item, n=n: item.world.group.ids[n] for n, axis in enumerate("xyz")},
    "amdgcn_dispatch_ptr": lambda item: places.DISPATCH_PACKET,
    "amdgcn_queue_ptr": lambda item: places.QUEUE,
    "amdgcn_dispatch_id": lambda item: places.DISPATCH_ID,
    "amdgcn_kernarg_segment_ptr": lambda item: places.KERNEL_ARGUMENTS,
    "amdgcn_implicitarg_ptr": lambda item: item.world.implicit_arguments,
    "amdgcn_wavefrontsize": lambda item: item.world.wave_size,
    "amdgcn_mbcnt_lo": partial(_count_below, 0),
    "amdgcn_mbcnt_hi": partial(_count_below, 1),
    "amdgcn_is_shared": partial(_in_aperture, SHARED_APERTURE),
    "amdgcn_is_private": partial(_in_aperture, PRIVATE_APERTURE),
    "amdgcn_readlane": lambda item, value, lane: value if lane == item.lane else _require("reads another lane", item),
    "amdgcn_kill": partial(_require, "kills the work-item"),
    "assume": partial(_require, "breaks an assumption"),
    **dict.fromkeys(("trap", "debugtrap", "ubsantrap"), lambda item, *_: _require("traps", item)),
    "amdgcn_interp_p1": lambda item, coordinate, *place: _interpolate(0, coordinate, None, *place),
    "amdgcn_interp_p2": lambda item, first, coordinate, *place: _interpolate(1, coordinate, first, *place),
    "amdgcn_interp_mov": _parameter,
    "amdgcn_exp": _export,
    "amdgcn_exp_compr": _export,
}


def _sample(operation: str, descriptors: list[int], channel: int, coordinates: list[Scalar]) -> Scalar:
    lows, highs = [], []
    for coordinate in coordinates:
        tried = [to_python(FLOAT, bits) for bits in candidates(FLOAT, coordinate) or []]
        numbers = [-math.inf if math.isnan(number) else number for number in tried] or [-math.inf, math.inf]
        lows.append(min(numbers))
        highs.append(max(numbers))
    ends = (textures.sample(operation, descriptors, channel, corner) for corner in (lows, highs))
    return hull(FLOAT, [from_python(FLOAT, end) for end in ends], NEVER_NAN)


def _read_image(instruction: Instruction, operation: str) -> Meaning:
    types = [arg.type for arg in instruction.args]
    first = next(position for position, type in enumerate(types) if isinstance(type, VectorType))
    if instruction.type.scalar is not FLOAT or not {*types[1:first]} <= {FLOAT, I32}:
        raise UnsupportedError("the interpreter reads images only with 32-bit coordinates and float results")
    is_sampled, count = (
        "load" not in operation,
        instruction.type.count if isinstance(instruction.type, VectorType) else 1,
    )

    def read(item: Item, mask: int, *operands: Datum) -> Datum:
        coordinates = list(operands[: first - 1])
        descriptors: list[Datum] = [join(words, 32) for words in operands[first - 1 : first + is_sampled]]
        if not all(isinstance(number, int) for number in descriptors + coordinates * (not is_sampled)):
            return filled(instruction.type, POISON)
        channels = [channel for channel in range(4) if mask >> channel & 1 or "gather" in operation]
        values = [
            _sample(operation, descriptors, channel, coordinates)
            if is_sampled
            else from_python(FLOAT, textures.texel(operation, descriptors, channel, coordinates))
            for channel in channels
        ]
        values = [*values, *[POISON] * count][:count]
        return values if isinstance(instruction.type, VectorType) else values[0]

    return read


def wave_meaning(instruction: Instruction) -> Meaning | None:
    op = instruction.op
    if _WITHOUT_EFFECT.fullmatch(op):
        return lambda item, *operands: POISON
    if image := _IMAGE.fullmatch(op):
        return _read_image(instruction, image[1])
    if op == "amdgcn_ballot":
        mask = (1 << instruction.function.module.layout.size_in_bits(instruction.type)) - 1
        return lambda item, value: value << item.lane & mask if isinstance(value, int) else POISON
    return _MEANINGS.get(op)
