"""The wave's hardware registers, clocks, messages and scalar cache."""

from functools import partial

from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import WRITES, Node
from wavecc.ir.instructions import Instruction
from wavecc.isa.registers import TTMP, parse_register
from wavecc.mir.operands import EXEC, FLAT_SCRATCH, M0, Symbol, physical
from wavecc.translate.intrinsics.lanes import first_lane
from wavecc.translate.intrinsics.operands import number, require
from wavecc.translate.translator import Elements, Handler, Translator

_MODE, _TRAP_STATUS = 1, 3
_CYCLES, _HIGH_CYCLES = 29, 30
_REAL_TIME = 131  # a message
# The fields that make up the floating-point modes and environment: a register, and its low bits.
_STATES = {"fpmode": [(_MODE, 19)], "fpenv": [(_MODE, 23), (_TRAP_STATUS, 5)]}
_MODE_BITS = 0x7F3FF


def _field(register: int, size: int = 32, offset: int = 0) -> str:
    return f"hwreg({'HW_REG_MODE' if register == _MODE else register}, {offset}, {size})"


def _named_field(call: Instruction) -> str:
    code = number(call.args[0])
    return _field(code & 63, (code >> 11 & 31) + 1, code >> 6 & 31)


def _get(g: Graph, field: str) -> Node:
    return instruction(g, "s_getreg_b32", field, width=32, effect=WRITES)


def _set(g: Graph, field: str, value: Node) -> None:
    instruction(
        g, "s_setreg_b32" if value.bits is None else "s_setreg_imm32_b32", field, first_lane(g, value), effect=WRITES
    )


def _get_state(state: str, t: Translator, call: Instruction) -> Elements:
    require(t.element_widths(call.type) == [32 * len(_STATES[state])], t.target)
    fields = t.g.concat([_get(t.g, _field(*each)) for each in _STATES[state]])
    return [t.g.make("and", fields, _MODE_BITS) if state == "fpmode" else fields]


def _set_environment(t: Translator, call: Instruction) -> None:
    require(t.node(call.args[0]).width == 64, t.target)
    for field, value in zip(_STATES["fpenv"], t.g.split(t.node(call.args[0])), strict=True):
        _set(t.g, _field(*field), value)


def _plain(t: Translator, call: Instruction) -> Elements:
    """An instruction with the intrinsic's name and operands."""
    name, width = call.op.removeprefix("amdgcn_"), sum(t.element_widths(call.type))
    require(t.g.has(name), t.target)
    operands = (first_lane(t.g, t.node(arg)) for arg in call.args)
    return t.split(instruction(t.g, name, *operands, width=width, effect=WRITES), call.type)


def _on_mask(t: Translator, call: Instruction) -> Elements:
    g, value, [width] = t.g, t.node(call.args[0]), t.element_widths(call.type)
    name = f"{call.op.removeprefix('amdgcn_')}_b{width}{'_b32' * (value.width < width)}"
    return [instruction(g, name, g.concat([first_lane(g, each) for each in g.split(value)]), width=width)]


def _send_message(t: Translator, call: Instruction) -> None:
    name, message = call.op.removeprefix("amdgcn_"), str(number(call.args[0]))
    instruction(t.g, name, message, first_lane(t.g, t.node(call.args[1])), effect=WRITES)


def _ask(g: Graph, message: int, width: int) -> Node:
    return instruction(g, f"s_sendmsg_rtn_b{width}", str(message), width=width, effect=WRITES)


def _cycles(t: Translator, call: Instruction) -> Elements:
    """Where the count is in two registers, a carry between the reads makes the low half zero."""
    g = t.g
    if g.has("shader-cycles-hi-lo-registers"):
        before, low, high = (_get(g, _field(each)) for each in (_HIGH_CYCLES, _CYCLES, _HIGH_CYCLES))
        return [g.concat([g.make("select", g.make("icmp_eq", before, high), low, 0), high])]
    if g.has("gfx10-3-insts"):
        return [g.zext(_get(g, _field(_CYCLES, 20)), 64)]
    return [instruction(g, "s_memtime", width=64, effect=WRITES)]


def _steady_time(t: Translator, call: Instruction) -> Elements:
    if t.g.has("s_sendmsg_rtn_b64"):
        return [_ask(t.g, _REAL_TIME, 64)]
    return [
        instruction(t.g, "s_memrealtime", width=64, effect=WRITES) if t.g.has("s_memrealtime") else t.g.const(0, 64)
    ]


def _wave_id(t: Translator, call: Instruction) -> Elements:
    require(t.g.has("architected-sgprs"), t.target)
    return [t.g.zext(t.g.slice(t.g.live_in(physical(TTMP + 8)), 25, 5))]


def _text(t: Translator, call: Instruction) -> str:
    """The string in a call's metadata operand."""
    return t.context.source.module.metadata_operands(getattr(call.args[0], "text", ""))[0].strip('!"')


def _read_register(t: Translator, call: Instruction) -> Elements:
    first, size = parse_register(name := _text(t, call)) or (0, 0)
    if first & ~1 not in (EXEC, M0, FLAT_SCRATCH) or t.element_widths(call.type) != [32 * size]:
        raise UnsupportedError(f"reading the register {name} as {call.type}")
    require(first & ~1 != FLAT_SCRATCH or t.g.has("flat-scratch-in-sgprs"), t.target)
    return [t.g.pseudo("read_register", width=32 * size, detail=first)]


def _relocated(t: Translator, call: Instruction) -> Elements:
    return [t.g.build("symbol", 32, (), detail=Symbol(_text(t, call), "abs32", "lo"))]


_PLAIN = """
    memtime memrealtime get_waveid_in_workgroup sleep_var ttracedata dcache_inv dcache_inv_vol dcache_wb dcache_wb_vol
"""
HANDLERS: dict[str, Handler] = {
    **{f"amdgcn_s_{name}": _plain for name in _PLAIN.split()},
    **{f"amdgcn_s_{name}": _on_mask for name in ("wqm", "quadmask", "bitreplicate")},
    **{f"get_{state}": partial(_get_state, state) for state in _STATES},
    **dict.fromkeys(("amdgcn_s_sendmsg", "amdgcn_s_sendmsghalt"), _send_message),
    "amdgcn_s_sendmsg_rtn": lambda t, call: [_ask(t.g, number(call.args[0]), *t.element_widths(call.type))],
    "amdgcn_s_getreg": lambda t, call: [_get(t.g, _named_field(call))],
    "amdgcn_s_setreg": lambda t, call: _set(t.g, _named_field(call), t.node(call.args[1])),
    "set_fpenv": _set_environment,
    "readcyclecounter": _cycles,
    "readsteadycounter": _steady_time,
    "amdgcn_wave_id": _wave_id,
    "read_register": _read_register,
    "amdgcn_reloc_constant": _relocated,
}
