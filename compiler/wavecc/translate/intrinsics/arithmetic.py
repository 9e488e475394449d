"""The arithmetic intrinsics that name an instruction, which no rule looks into."""

from functools import partial
from itertools import product

from wavecc.graph.deferred import instruction
from wavecc.graph.machine_nodes import copied_to_vgprs
from wavecc.graph.nodes import PURE
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import I1
from wavecc.isa.constants import float_bits
from wavecc.mir.model import Modifier
from wavecc.translate.intrinsics.operands import bit_list, number, require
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
# Later processors have these in place of the signed ones, with a bit for each factor's sign.
_EITHER_SIGN = {"v_dot4_i32_i8": "v_dot4_i32_iu8", "v_dot8_i32_i4": "v_dot8_i32_iu4"}


# What each operand is for. s: a source. o: the result's old value. c: the clamp bit. n: whether the next source is
# signed. b, w: which byte or word of the first source. p: which part of the result. t: a truth table.
_ROLES = {
    **{f"sudot{n}": (f"v_dot{n}_i32_iu{32 // n}", "nsnssc") for n in (4, 8)},
    **{f"fdot2_{kind}_{kind}": (f"v_dot2_{kind}_{kind}", "sss") for kind in ("f16", "bf16")},
    "fdot2_f32_bf16": ("v_dot2_f32_bf16", "sssc"),
    "fdot2c_f32_bf16": ("v_dot2_f32_bf16", "sssc"),
    "bitop3": ("v_bitop3_b32", "ssst"),
} | {
    name: (f"v_{name}", roles)
    for names, roles in (
        ("qsad_pk_u16_u8 mqsad_pk_u16_u8 mqsad_u32_u8 dot4_f32_{8}_fp8 dot4_f32_{8}_bf8", "sss"),
        ("ashr_pk_i8_i32 ashr_pk_u8_i32 cvt_scalef32_2xpk16_{6}_f32 cvt_scalef32_sr_pk32_{6}_{f}", "sss"),
        ("cvt_scalef32_pk32_{f}_{6} cvt_scalef32_pk32_{6}_{f}", "ss"),
        ("prng_b32", "s"),
        ("cvt_f32_{8}", "sb"),
        ("cvt_pk_f32_{8}", "sw"),
        ("cvt_pk_{8}_f32 cvt_sr_{8}_f32", "ssop"),
        ("cvt_sr_{f}_f32 cvt_scalef32_pk_{8}_{f} cvt_scalef32_pk_fp4_{f}", "ossp"),
        ("cvt_scalef32_pk_{8}_f32 cvt_scalef32_pk_fp4_f32", "osssp"),
        ("cvt_scalef32_sr_{8}_{f} cvt_scalef32_sr_pk_fp4_{f}", "osssp"),
        ("cvt_scalef32_f16_{8}", "ossbp"),
        ("cvt_scalef32_f32_{8} cvt_scalef32_pk_{f}_fp4", "ssb"),
        ("cvt_scalef32_pk_{f}_{8}", "ssw"),
    )
    for pattern in names.split()
    for byte, narrow, wide in product(("fp8", "bf8"), ("fp6", "bf6"), ("f32", "f16", "bf16"))
    for name in [pattern.replace("{8}", byte).replace("{6}", narrow).replace("{f}", wide)]
}


def _by_roles(name: str, roles: str, t: Translator, call: Instruction) -> Elements:
    g = t.g
    require(g.has(name), t.target)
    opcode, given = g.opcodes[name], list(zip(roles, call.args, strict=True))
    sources, old = ([g.anyext(t.node(arg)) for role, arg in given if role == wanted] for wanted in "so")
    numbers = {role: number(arg) for role, arg in given if role in "cbwpt"}
    sources[0] = g.make("lshr", sources[0], 8 * (numbers.get("b", 0) & 3) + 16 * numbers.get("w", 0))
    modifiers: dict[str, Modifier] = {"clamp": bool(numbers.get("c")), "bitop3": numbers.get("t", 0) & 0xFF}
    if signs := sum(number(arg) << index // 2 for index, (role, arg) in enumerate(given) if role == "n"):
        modifiers["neg_lo"] = bit_list(signs, 3)
    if part := numbers.get("p", 0) & 3:
        if call.args[-1].type is I1:
            modifiers["op_sel"] = bit_list(1 << len(sources), len(sources) + 1)
        else:
            modifiers |= {"op_sel": bit_list(part << 2, 4)} if g.has("gfx940-insts") else {"byte_sel": part}
    if "selects_source" in opcode.traits:
        modifiers["src0_sel"] = "BYTE_0" if "b" in numbers else "WORD_0"
    result = instruction(g, name, *sources, *old, width=32 * opcode.defs[0].size, effect=PURE, bank=None, **modifiers)
    return t.split(result, call.type)


def _float_instruction(name: str, t: Translator, call: Instruction) -> Elements:
    args = [t.node(arg) for arg in call.args]
    return [t.g.make("float_instruction", *args, detail=name.format(args[0].width))]


def _other_instruction(name: str, t: Translator, call: Instruction) -> Elements:
    """A last operand of type i1 is the clamp bit."""
    args = [t.node(arg) for arg in call.args]
    if not t.g.has(name) and t.g.has(mixed := _EITHER_SIGN.get(name, name)):
        *sources, clamp_bit = args
        modifiers: dict[str, Modifier] = {"neg_lo": "[1,1,0]", "clamp": clamp_bit.bits == 1}
        return [instruction(t.g, mixed, *sources, width=32, effect=PURE, bank=None, **modifiers)]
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
    **{f"amdgcn_{intrinsic}": partial(_by_roles, *row) for intrinsic, row in _ROLES.items()},
    "amdgcn_div_scale": _division_scale,
    "amdgcn_div_fmas": _scaled_multiply_add,
    "amdgcn_rsq_clamp": _finite_reciprocal_root,
}
