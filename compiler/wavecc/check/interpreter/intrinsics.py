"""The intrinsics that depend on the work-item or its launch. Each meaning takes the work-item first."""

import re
from functools import partial

from wavecc.abi.convention import KERNELS
from wavecc.check import places
from wavecc.check.interpreter.encoding import filled
from wavecc.check.interpreter.float_results import within_ulps
from wavecc.check.interpreter.floats import FloatOperation
from wavecc.check.interpreter.integers import Meaning
from wavecc.check.interpreter.values import POISON, Datum, Killed, Scalar, UndefinedBehaviour, join
from wavecc.check.interpreter.world import Item
from wavecc.emulator import textures
from wavecc.emulator.memory import MASK32, PRIVATE_APERTURE, SHARED_APERTURE
from wavecc.ir import floats
from wavecc.ir.float_bits import convert, from_python
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import FLOAT, HALF, VOID

EXPORTS = ("amdgcn_exp", "amdgcn_exp_compr", "amdgcn_exp_row")
KILLS = ("amdgcn_kill", "amdgcn_wqm_demote")
TRAPS = ("trap", "debugtrap", "ubsantrap")
_WITHOUT_EFFECT = re.compile(
    r"lifetime_\w+|dbg_\w+|donothing|sideeffect|invariant_\w+|experimental_(noalias_scope_decl|convergence_\w+)"
    r"|prefetch|stack(save|restore)|fake_use|amdgcn_(wave_barrier|sched_\w*barrier|iglp_opt|buffer_wbinvl1\w*|dead"
    r"|s_(sendmsg|barrier_signal|wait\w+|sleep\w*|nop|setprio|dcache_\w+|..cperflevel|ttracedata\w*|\w*prefetch_\w+))"
)


def _count_below(half: int, item: Item, mask: Scalar, addend: Scalar) -> Scalar:
    if not (isinstance(mask, int) and isinstance(addend, int)):
        return POISON
    return (mask & ((1 << item.lane) - 1) >> 32 * half).bit_count() + addend & MASK32


def _require(reason: str, item: Item, condition: Scalar = 0) -> None:
    if condition != 1:
        raise UndefinedBehaviour(reason)


def _kill(item: Item, survives: Scalar) -> None:
    if not isinstance(survives, int):
        raise UndefinedBehaviour("branches on an unknown value")
    if not survives:
        raise Killed


def _in_aperture(aperture: int, item: Item, pointer: Scalar) -> Scalar:
    return int(pointer & ~MASK32 == aperture) if isinstance(pointer, int) else POISON


def _interpolate(slope: int, coordinate: Scalar, addend: Scalar | None, *place: Scalar) -> Scalar:
    channel, number, *high, primitive = place
    if not (isinstance(channel, int) and isinstance(number, int) and isinstance(primitive, int)):
        return POISON
    parameters = [from_python(FLOAT, each) for each in textures.attribute(primitive, number, channel, *map(bool, high))]
    multiply_add = FloatOperation(partial(floats.fused_multiply_add, FLOAT), [FLOAT] * 3, FLOAT)
    return multiply_add(coordinate, parameters[slope], parameters[2] if addend is None else addend)


def _to_half(value: Scalar) -> Scalar:
    """The hardware may round only once."""
    return FloatOperation(lambda a: within_ulps(HALF, convert(FLOAT, HALF, a), 1), [FLOAT], HALF)(value)


def _parameter(item: Item, which: int, channel: int, number: int, primitive: Scalar) -> Scalar:
    if not isinstance(primitive, int) or which > 3:
        return POISON
    return from_python(FLOAT, (*textures.attribute(primitive, number, channel), 0)[which])


def _export(instruction: Instruction, item: Item, target: int, enabled: int, *operands: Datum) -> None:
    """A compressed export has two pairs of 16-bit values. Each is a register, which stands for two channels."""
    values = operands[:-2]  # two flags follow, or one and a row
    if len(values) == 2:
        values = tuple(join(pair, 16) for pair in values for _ in range(2))
    item.shown.add(instruction)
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
    "amdgcn_wave_id": lambda item: item.index // item.world.wave_size,
    "amdgcn_endpgm": partial(_kill, survives=0),
    **dict.fromkeys(("allow_runtime_check", "allow_ubsan_check"), lambda item, _: 1),
    "amdgcn_wavefrontsize": lambda item: item.world.wave_size,
    "amdgcn_mbcnt_lo": partial(_count_below, 0),
    "amdgcn_mbcnt_hi": partial(_count_below, 1),
    "amdgcn_is_shared": partial(_in_aperture, SHARED_APERTURE),
    "amdgcn_is_private": partial(_in_aperture, PRIVATE_APERTURE),
    **dict.fromkeys(KILLS, _kill),
    **dict.fromkeys(("amdgcn_ps_live", "amdgcn_live_mask"), lambda item: 1),
    "assume": partial(_require, "breaks an assumption"),
    **dict.fromkeys(TRAPS, lambda item, *_: _require("traps", item)),
    **dict.fromkeys(
        ("amdgcn_interp_p1", "amdgcn_interp_p1_f16"), lambda item, i, *place: _interpolate(0, i, None, *place)
    ),
    "amdgcn_interp_p2_f16": lambda item, first, j, *place: _to_half(_interpolate(1, j, first, *place)),
    "amdgcn_interp_p2": lambda item, first, coordinate, *place: _interpolate(1, coordinate, first, *place),
    "amdgcn_interp_mov": _parameter,
    "amdgcn_lds_param_load": lambda item, *place: _parameter(item, (2, 0, 1, 3)[item.lane % 4], *place),
}


def wave_meaning(instruction: Instruction) -> Meaning | None:
    op = instruction.op
    if _WITHOUT_EFFECT.fullmatch(op):
        return lambda item, *operands: POISON if instruction.type is VOID else filled(instruction.type, POISON)
    if op == "amdgcn_kernarg_segment_ptr" and instruction.function.calling_convention not in KERNELS:
        return lambda item: POISON
    if op in EXPORTS:
        return partial(_export, instruction)
    return _MEANINGS.get(op)
