"""The intrinsics that ask about the launch, and those that act on the whole wave."""

from functools import partial

from wavecc.abi.attributes import LARGEST_WORKGROUP
from wavecc.abi.inputs import WORKGROUP_IDS, WORKITEM_IDS
from wavecc.abi.spaces import LOCAL, PRIVATE
from wavecc.analysis.value_tracking.annotations import promised_range
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import WRITES
from wavecc.ir.instructions import Instruction
from wavecc.isa.counters import decode_waitcnt
from wavecc.mir.operands import RETURN_ADDRESS
from wavecc.translate.intrinsics.operands import number, require
from wavecc.translate.launch_inputs import hidden_argument, scalar_input, workitem_id
from wavecc.translate.memory.pointers import aperture
from wavecc.translate.translator import Elements, Handler, Translator

_ABORT, _BREAKPOINT = 2, 3  # trap ids
_DOORBELL_ID, _WAVE_ABORT, _FATAL_HALT = 0x3FF, 0x400, 5
_WORKGROUP_BARRIER = -1


def _workitem_id(dimension: int, t: Translator, call: Instruction) -> Elements:
    promised = promised_range(call)
    most = LARGEST_WORKGROUP if promised is None or promised.is_empty else promised.bounds()[1]
    return [workitem_id(t.g, dimension, most)]


def _scalar_input(name: str, t: Translator, call: Instruction) -> Elements:
    abi = t.context.abi
    is_absent = name == "kernarg_segment_ptr" and name not in abi.machine.launch.preloaded
    return [t.g.const(0, 64) if is_absent else scalar_input(t.g, name)]


def _is_in_space(space: int, t: Translator, call: Instruction) -> Elements:
    return [t.g.make("icmp_eq", t.g.slice(t.node(call.args[0]), 32, 32), aperture(t.g, space))]


def _barrier(t: Translator, call: Instruction) -> None:
    """A work-group of one wave is always in step."""
    if t.context.machine.launch.max_workgroup_size <= t.target.wave_size and t.context.options.optimize:
        _keep_order(t, call)
        return
    if t.g.has("split-barriers"):
        instruction(t.g, "s_barrier_signal", _WORKGROUP_BARRIER, effect=WRITES)
        instruction(t.g, "s_barrier_wait", _WORKGROUP_BARRIER & 0xFFFF, effect=WRITES)
    else:
        instruction(t.g, "s_barrier", effect=WRITES)


def _wait(t: Translator, call: Instruction) -> None:
    name, count = call.op.removeprefix("amdgcn_"), number(call.args[0])
    require(t.g.has(name), t.target)
    counts = decode_waitcnt(count, t.target) if name == "s_waitcnt" else {name.removeprefix("s_wait_"): count & 0x3F}
    t.g.pseudo("explicit_wait", detail=(name, *counts.items()))


def _keep_order(t: Translator, call: Instruction) -> None:
    t.g.pseudo("keep_order")


def _with_number(name: str, t: Translator, call: Instruction) -> None:
    instruction(t.g, name, number(call.args[0]), effect=WRITES)


def _implicit_buffer(t: Translator, call: Instruction) -> Elements:
    abi = t.context.abi
    require("implicit_buffer_ptr" in abi.machine.launch.preloaded, t.target)
    return [t.g.live_in(abi.live_ins.register(0, 2))]


def _return_address(t: Translator, call: Instruction) -> Elements:
    abi = t.context.abi
    is_known = not abi.machine.is_entry and not number(call.args[0])
    return [t.g.live_in(abi.live_ins.register(RETURN_ADDRESS, 2)) if is_known else t.g.const(0, 64)]


def _end_program(t: Translator, call: Instruction) -> None:
    instruction(t.g, "s_endpgm", effect=WRITES)


def _wait_for_export_space(t: Translator, call: Instruction) -> None:
    instruction(t.g, "s_wait_event", 2 * t.g.has("split-counters"), effect=WRITES)


def _trap(t: Translator, call: Instruction) -> None:
    """Without HSA's trap handler the wave just ends. Before GFX9 the handler needs the queue's address in s[0:1]."""
    g, abi = t.g, t.context.abi
    if t.target.os == "amdhsa" and g.has("trap-handler"):
        if g.has("doorbell-id"):
            instruction(g, "s_trap", _ABORT, effect=WRITES)
            if g.has("priv-enabled-trap2-nop-bug"):
                _abort_queue(g)
        else:
            require(abi.is_kernel, t.target)
            g.pseudo("trap_with_queue", hidden_argument(g, "queue_ptr"), detail=_ABORT)
    instruction(g, "s_endpgm", effect=WRITES)


def _abort_queue(g: Graph) -> None:
    """What the handler would do, for where a privileged wave's trap does nothing."""
    doorbell = instruction(g, "s_sendmsg_rtn_b32", "sendmsg(MSG_RTN_GET_DOORBELL)", width=32, effect=WRITES)
    message = g.make("or", g.make("and", doorbell, _DOORBELL_ID), _WAVE_ABORT)
    instruction(g, "s_sendmsg", "sendmsg(MSG_INTERRUPT)", message, effect=WRITES)
    instruction(g, "s_sethalt", _FATAL_HALT, effect=WRITES)


def _debug_trap(t: Translator, call: Instruction) -> None:
    if t.target.os == "amdhsa" and t.g.has("trap-handler"):
        instruction(t.g, "s_trap", _BREAKPOINT, effect=WRITES)


_INPUTS = (*WORKGROUP_IDS, "dispatch_ptr", "queue_ptr", "implicitarg_ptr", "kernarg_segment_ptr", "dispatch_id")
_WITH_NUMBER: tuple[str, ...] = ("s_sleep", "s_setprio", "s_nop", "s_sethalt", "s_incperflevel", "s_decperflevel")
_WITH_NUMBER += ("s_barrier_signal", "s_barrier_wait", "s_ttracedata_imm")
_SCHEDULING_HINTS = ("wave_barrier", "sched_barrier", "sched_group_barrier", "iglp_opt")

HANDLERS: dict[str, Handler] = {
    **{f"amdgcn_{name}": partial(_workitem_id, dimension) for dimension, name in enumerate(WORKITEM_IDS)},
    **{f"amdgcn_{name}": partial(_scalar_input, name) for name in _INPUTS},
    **{f"amdgcn_{name}": _keep_order for name in _SCHEDULING_HINTS},
    **{f"amdgcn_{name}": partial(_with_number, name) for name in _WITH_NUMBER},
    "amdgcn_groupstaticsize": lambda t, call: [t.g.const(t.context.abi.lds.size)],
    "amdgcn_wavefrontsize": lambda t, call: [t.g.const(t.target.wave_size)],
    "amdgcn_is_shared": partial(_is_in_space, LOCAL),
    "amdgcn_is_private": partial(_is_in_space, PRIVATE),
    "trap": _trap,
    "ubsantrap": _trap,
    "debugtrap": _debug_trap,
    "amdgcn_s_barrier": _barrier,
    "amdgcn_s_waitcnt": _wait,
    **{f"amdgcn_s_wait_{name}cnt": _wait for name in ("load", "store", "sample", "bvh", "exp", "ds", "km")},
    "amdgcn_implicit_buffer_ptr": _implicit_buffer,
    "returnaddress": _return_address,
    "amdgcn_endpgm": _end_program,
    "amdgcn_s_wait_event_export_ready": _wait_for_export_space,
    "amdgcn_s_getpc": lambda t, call: [instruction(t.g, "s_getpc_b64", width=64)],
}
