"""A shader's inputs and outputs: interpolation and exports."""

from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import DIVERGENT, READS, WRITES, Node
from wavecc.ir.instructions import Instruction
from wavecc.ir.values import Value
from wavecc.translate.intrinsics.operands import number, require
from wavecc.translate.translator import Elements, Handler, Translator

_PARAMETERS = ("p10", "p20", "p0")


def _interpolate(t: Translator, call: Instruction) -> Elements:
    step = call.op.rpartition("_")[2]
    require(t.g.has("vintrp-insts"), t.target)
    *earlier, source, channel, attribute, primitive = call.args
    first = _PARAMETERS[number(source) % 3] if step == "mov" else t.node(source)
    operands = (
        first,
        f"attr{number(attribute)}.{'xyzw'[number(channel) % 4]}",
        *map(t.node, earlier),
        t.node(primitive),
    )
    return [instruction(t.g, f"v_interp_{step}_f32", *operands, width=32, bank=DIVERGENT)]


def _export_target(target: Value, g: Graph) -> str:
    names = {index: f"mrt{index}" for index in range(8)} | {8: "mrtz"}
    names |= {12 + index: f"pos{index}" for index in range(5 if g.has("primitive-exports") else 4)}
    names |= {20: "prim"} if g.has("primitive-exports") else {}
    if g.has("legacy-exports"):
        names |= {9: "null"} | {32 + index: f"param{index}" for index in range(32)}
    else:
        names |= {21: "dual_src_blend0", 22: "dual_src_blend1"}
    if number(target) not in names:
        raise UnsupportedError(f"the export target {number(target)}")
    return names[number(target)]


def _export(t: Translator, call: Instruction) -> None:
    target, enabled, *values, done, is_valid = call.args
    is_old, is_packed = t.g.has("legacy-exports"), len(values) == 2
    require(is_old or not is_packed, t.target)
    sources: list[Node | str] = [t.node(values[channel >> is_packed]) for channel in range(4)]
    sources = [source if number(enabled) >> channel & 1 else "off" for channel, source in enumerate(sources)]
    modifiers = {"done": bool(number(done)), "compr": is_packed, "vm": bool(number(is_valid)) and is_old}
    instruction(t.g, "exp", _export_target(target, t.g), *sources, width=0, effect=WRITES, bank=None, **modifiers)


def _in_whole_quads(t: Translator, call: Instruction) -> Elements:
    """A copy that helper lanes run too, and with it all that comes before."""
    g = t.g
    dwords = g.split(g.anyext(t.node(call.args[0])))
    copies = [instruction(g, "v_mov_b32", dword, width=32, effect=READS, needs_quads=True) for dword in dwords]
    return t.split(g.concat(copies), call.type)


def _vote(t: Translator, call: Instruction) -> Elements:
    g, size = t.g, t.target.wave_size
    votes = g.make("ballot", t.node(call.args[0]), width=size)
    return [g.make("inverse_ballot", instruction(g, f"s_wqm_b{size}", votes, width=size))]


HANDLERS: dict[str, Handler] = {
    "amdgcn_wqm": _in_whole_quads,
    "amdgcn_softwqm": lambda t, call: t.elements(call.args[0]),
    "amdgcn_wqm_vote": _vote,
    **dict.fromkeys(("amdgcn_interp_p1", "amdgcn_interp_p2", "amdgcn_interp_mov"), _interpolate),
    **dict.fromkeys(("amdgcn_exp", "amdgcn_exp_compr"), _export),
}
