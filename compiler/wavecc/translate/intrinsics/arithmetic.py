"""The arithmetic intrinsics that name an instruction, which no rule looks into."""

from functools import partial

from wavecc.graph.deferred import instruction
from wavecc.graph.machine_nodes import copied_to_vgprs
from wavecc.ir.instructions import Instruction
from wavecc.isa.constants import float_bits
from wavecc.translate.intrinsics.operands import number
from wavecc.translate.translator import Elements, Handler, Translator

# Their result is one float, which is canonical and can be clamped. `{}` is the width of the first operand.
_FLOAT_INSTRUCTIONS = {
    **{f"cube{part}": f"v_cube{part}_f32" for part in ("id", "sc", "tc", "ma")},
    **{name: f"v_{name}_f{{}}" for name in ("div_fixup", "trig_preop", "rcp_legacy", "rsq_legacy", "log_clamp")},
    "fma_legacy": "v_fma_legacy_f32",
}
_OTHER_INSTRUCTIONS = {
    **{name: f"v_{name}" for name in ("sad_u8", "sad_hi_u8", "sad_u16", "msad_u8", "cvt_pk_u8_f32", "cvt_off_f32_i4")},
    **{f"{sign}dot{n}": f"v_dot{n}_{kind}32_{kind}{32 // n}" for sign, kind in ("si", "uu") for n in (2, 4, 8)},
    **{f"cvt_pk_{kind}16": f"v_cvt_pk_{kind}16_{kind}32" for kind in "iu"},
    **{f"cvt_pknorm_{kind}16": f"v_cvt_pknorm_{kind}16_f32" for kind in "iu"},
    "alignbyte": "v_alignbyte_b32",
    "cvt_pkrtz": "v_cvt_pkrtz_f16_f32",
    "fdot2": "v_dot2_f32_f16",
    "lerp": "v_lerp_u8",
    "perm": "v_perm_b32",
    "sffbh": "v_ffbh_i32",
}


def _float_instruction(name: str, t: Translator, call: Instruction) -> Elements:
    args = [t.node(arg) for arg in call.args]
    return [t.g.make("float_instruction", *args, detail=name.format(args[0].width))]


def _other_instruction(name: str, t: Translator, call: Instruction) -> Elements:
    """A last operand of type i1 is the clamp bit."""
    args = [t.node(arg) for arg in call.args]
    clamp = args[-1].width == 1 and args.pop().bits == 1
    return t.split(t.g.make("instruction", *args, width=32, detail=(name, clamp)), call.type)


def _division_scale(t: Translator, call: Instruction) -> Elements:
    """The first source must be the very register of one of the others."""
    g = t.g
    dividend, divisor = (copied_to_vgprs(g, t.node(arg)) for arg in call.args[:2])
    chosen = dividend if number(call.args[2]) else divisor
    scaled = instruction(g, f"v_div_scale_f{chosen.width}", chosen, divisor, dividend, width=chosen.width)
    return [scaled, g.result(scaled, 1, 1)]


def _scaled_multiply_add(t: Translator, call: Instruction) -> Elements:
    args = [t.node(arg) for arg in call.args]
    return [instruction(t.g, f"v_div_fmas_f{args[0].width}", *args, width=args[0].width)]


def _finite_reciprocal_root(t: Translator, call: Instruction) -> Elements:
    g, value = t.g, t.node(call.args[0])
    if g.has(name := f"v_rsq_clamp_f{value.width}"):
        return _float_instruction(name, t, call)
    largest = g.const(float_bits(float("inf"), value.width) - 1, value.width)
    return [g.make("maxnum", g.make("minnum", g.make("rsq", value), largest), g.make("fneg", largest))]


HANDLERS: dict[str, Handler] = {
    **{f"amdgcn_{intrinsic}": partial(_float_instruction, name) for intrinsic, name in _FLOAT_INSTRUCTIONS.items()},
    **{f"amdgcn_{intrinsic}": partial(_other_instruction, name) for intrinsic, name in _OTHER_INSTRUCTIONS.items()},
    "amdgcn_div_scale": _division_scale,
    "amdgcn_div_fmas": _scaled_multiply_add,
    "amdgcn_rsq_clamp": _finite_reciprocal_root,
}
