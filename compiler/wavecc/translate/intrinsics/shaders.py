"""A shader's inputs and outputs: interpolation and exports."""

from functools import partial

from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import DIVERGENT, READS, WRITES, Node
from wavecc.graph.pseudos import InRoundingMode
from wavecc.ir.instructions import Instruction
from wavecc.ir.values import Value
from wavecc.translate.intrinsics.lanes import first_lane
from wavecc.translate.intrinsics.operands import number, require
from wavecc.translate.intrinsics.permutes import set_inactive, whole_wave
from wavecc.translate.translator import Elements, Handler, Translator

_PARAMETERS = ("p10", "p20", "p0")
_TOWARDS_ZERO = 3


def _attribute(channel: Value, attribute: Value) -> str:
    return f"attr{number(attribute)}.{'xyzw'[number(channel) % 4]}"


def _in_m0(t: Translator, value: Value) -> Node:
    return first_lane(t.g, t.node(value))


def _interpolate(t: Translator, call: Instruction) -> Elements:
    step = call.op.rpartition("_")[2]
    require(t.g.has("vintrp-insts"), t.target)
    *earlier, source, channel, attribute, primitive = call.args
    first = _PARAMETERS[number(source) % 3] if step == "mov" else t.node(source)
    operands = (first, _attribute(channel, attribute), *map(t.node, earlier), _in_m0(t, primitive))
    return [instruction(t.g, f"v_interp_{step}_f32", *operands, width=32, bank=DIVERGENT)]


def _interpolate_half(t: Translator, call: Instruction) -> Elements:
    """With 16 banks of LDS, the first step needs its first parameter in a register."""
    g, (*earlier, source, channel, attribute, is_high, primitive) = t.g, call.args
    place, m0, more = _attribute(channel, attribute), _in_m0(t, primitive), [t.node(each) for each in earlier]
    name = "v_interp_p2_f16" if earlier else "v_interp_p1ll_f16"
    if not earlier and g.has("ldsbankcount16"):
        name, more = (
            "v_interp_p1lv_f16",
            [instruction(g, "v_interp_mov_f32", "p0", place, m0, width=32, bank=DIVERGENT)],
        )
    require(g.has(name), t.target)
    detail = InRoundingMode(name, _TOWARDS_ZERO, attribute=place, is_high=bool(number(is_high)))
    weight = instruction(g, "v_mov_b32", t.node(source), width=32, bank=DIVERGENT)  # each lane has its own primitive
    return t.split(g.pseudo("rounded", weight, *more, m0, width=32, detail=detail), call.type)


def _has_whole_quads(t: Translator) -> bool:
    """Whether helper lanes are sure to be active here. After a branch, part of a quad may be elsewhere."""
    return t.context.machine.convention == "amdgpu_ps" and t.block is t.context.source.blocks[0]


def _load_parameter(t: Translator, call: Instruction) -> Elements:
    """Each lane of a quad gets one of the three parameters, even an inactive one."""
    *place, m0 = call.args
    name, operands = call.op.removeprefix("amdgcn_"), [_attribute(*place)] if place else []
    is_early = _has_whole_quads(t)
    loaded = instruction(
        t.g, name, *operands, _in_m0(t, m0), width=32, effect=READS, bank=DIVERGENT, needs_quads=is_early
    )
    return t.split(loaded if is_early else whole_wave(t.g, loaded), call.type)


def _interpolate_in_registers(name: str, is_first: bool, t: Translator, call: Instruction) -> Elements:
    """It reads the parameters in a quad's other lanes, so it runs for the whole wave where those may be inactive."""
    g = t.g
    parameters, weight, addend = map(t.node, call.args[:3])
    if len(call.args) > 3 and number(call.args[3]):
        parameters, addend = g.make("lshr", parameters, 16), g.make("lshr", addend, 16 * is_first)
    if not (is_early := _has_whole_quads(t)):
        weight = set_inactive(g, weight, g.const(0))
        addend = addend if is_first else set_inactive(g, addend, g.const(0))
    result = instruction(
        g, name, parameters, weight, addend, width=32, effect=READS, bank=DIVERGENT, needs_quads=is_early
    )
    return t.split(result if is_early else whole_wave(g, result), call.type)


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
    """The last operand says whether exec is the mask of valid pixels, or else which row this is."""
    target, enabled, *values, done, last = call.args
    has_row = call.op.endswith("_row")
    is_old, is_packed = t.g.has("legacy-exports"), len(values) == 2
    require(not has_row if is_old else not is_packed, t.target)
    sources: list[Node | str] = [t.node(values[channel >> is_packed]) for channel in range(4)]
    sources = [source if number(enabled) >> channel & 1 else "off" for channel, source in enumerate(sources)]
    sources += [_in_m0(t, last)] if has_row else []
    modifiers = {"done": bool(number(done)), "compr": is_packed, "vm": is_old and bool(number(last)), "row_en": has_row}
    name = "exp_row" if has_row else "exp"
    instruction(t.g, name, _export_target(target, t.g), *sources, width=0, effect=WRITES, bank=None, **modifiers)


def _in_whole_quads(is_soft: bool, t: Translator, call: Instruction) -> Elements:
    """A copy that helper lanes run too, and with it all that comes before."""
    g, machine = t.g, t.context.machine
    if is_soft and machine.convention != "amdgpu_ps":
        return t.elements(call.args[0])
    if not machine.is_entry:
        raise UnsupportedError("llvm.amdgcn.wqm in a callable function")
    dwords = g.split(g.anyext(t.node(call.args[0])))
    copies = [
        instruction(g, "v_mov_b32", dword, width=32, effect=READS, needs_quads=not is_soft, keeps_quads=is_soft)
        for dword in dwords
    ]
    return t.split(g.concat(copies), call.type)


def _vote(t: Translator, call: Instruction) -> Elements:
    g, size = t.g, t.target.wave_size
    votes = g.make("ballot", t.node(call.args[0]), width=size)
    return [g.make("inverse_ballot", instruction(g, f"s_wqm_b{size}", votes, width=size))]


HANDLERS: dict[str, Handler] = {
    "amdgcn_wqm": partial(_in_whole_quads, False),
    "amdgcn_softwqm": partial(_in_whole_quads, True),
    "amdgcn_wqm_vote": _vote,
    **dict.fromkeys(("amdgcn_interp_p1", "amdgcn_interp_p2", "amdgcn_interp_mov"), _interpolate),
    **dict.fromkeys(("amdgcn_exp", "amdgcn_exp_compr", "amdgcn_exp_row"), _export),
    **dict.fromkeys(("amdgcn_interp_p1_f16", "amdgcn_interp_p2_f16"), _interpolate_half),
    **dict.fromkeys(("amdgcn_lds_param_load", "amdgcn_lds_direct_load"), _load_parameter),
    **{
        f"amdgcn_interp_{intrinsic.format(step)}": partial(
            _interpolate_in_registers, f"v_interp_{step}_{ending}", step == "p10"
        )
        for intrinsic, ending in (("inreg_{}", "f32"), ("inreg_{}_f16", "f16_f32"), ("{}_rtz_f16", "rtz_f16_f32"))
        for step in ("p10", "p2")
    },
}
