"""How MIR spells each generic operation: as LLVM does where it has the operation, and as `G_WAVE_NAME` elsewhere."""

from wavecc.ir.floats import PREDICATES
from wavecc.ir.integers import OPERATIONS

OWN_PREFIX = "G_WAVE_"
_SAME_NAME = """
    add sub mul udiv sdiv urem srem and or xor shl lshr ashr umin umax smin smax abs ctpop ctlz cttz bswap bitreverse
    fshl fshr umulh smulh select sext fadd fmul fma fdiv fneg fabs fpext fptrunc sitofp uitofp fptosi fptoui fptosi_sat
    fptoui_sat
"""
_AFTER_F = "sqrt copysign minnum maxnum canonicalize floor ceil ldexp"
# The operations that are intrinsics of the processor, by their names after `llvm.amdgcn.`.
INTRINSICS = {
    **{
        op: op.replace("_", ".")
        for op in ("ubfe", "sbfe", "rcp", "rsq", "fract", "frexp_mant", "frexp_exp", "fmul_legacy")
    },
    **{f"{sign}mul{part}24": f"mul{part and 'hi'}.{kind}24" for sign, kind in ("uu", "si") for part in ("", "h")},
    "approx_sqrt": "sqrt",
    "approx_exp2": "exp2",
    "approx_log2": "log",
    "sin_turns": "sin",
    "cos_turns": "cos",
    "fmad": "fmad.ftz",
    "fmed3": "fmed3",
    "fclass": "class",
}
OPCODES = {
    **{op: f"G_{op.upper()}" for op in _SAME_NAME.split()},
    **{op: f"G_F{op.upper()}" for op in _AFTER_F.split()},
    **{f"{sign}{op}_sat": f"G_{sign}{op}SAT".upper() for sign in "su" for op in ("add", "sub")},
    **{op: f"G_ICMP intpred({op[5:]})" for op in OPERATIONS if op.startswith("icmp_")},
    **{op: f"G_FCMP floatpred({op[5:]})" for op in PREDICATES},
    **{op: f"G_INTRINSIC intrinsic(@llvm.amdgcn.{name})" for op, name in INTRINSICS.items()},
    "llvm_trunc": "G_INTRINSIC_TRUNC",
    "rint": "G_INTRINSIC_ROUNDEVEN",
    "first_high_bit": "G_AMDGPU_FFBH_U32",
    "first_low_bit": "G_AMDGPU_FFBL_B32",
    "umad_wide": "G_AMDGPU_MAD_U64_U32",
    "smad_wide": "G_AMDGPU_MAD_I64_I32",
    "clamp": "G_AMDGPU_CLAMP",
    "min_legacy": "G_AMDGPU_FMIN_LEGACY",
    "max_legacy": "G_AMDGPU_FMAX_LEGACY",
    "pack": "G_BUILD_VECTOR_TRUNC",
}
# Opcodes with two results, each of which is an operation of its own: the value, then the flag.
PAIRS = {
    **{f"G_{sign}{op}O".upper(): (op, f"{sign}{op}_overflow") for sign in "su" for op in ("add", "sub", "mul")},
    "G_UADDE": ("addc", "carry"),
    "G_USUBE": ("subb", "borrow"),
}
_OPS = {opcode: op for op, opcode in OPCODES.items()}


def opcode_of(op: str) -> str:
    """A packed operation is the plain one on `<2 x s16>`."""
    return OPCODES.get(op.removeprefix("pk_")) or OWN_PREFIX + op.upper()


def op_of(opcode: str) -> str | None:
    return opcode.removeprefix(OWN_PREFIX).lower() if opcode.startswith(OWN_PREFIX) else _OPS.get(opcode)
