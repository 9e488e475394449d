"""The generic floating-point operations. Most mean what they do in IR; the rest are the hardware's."""

from collections.abc import Callable
from functools import partial

from wavecc.analysis.domains.known_bits import KnownBits
from wavecc.graph.graph import Graph, Op
from wavecc.graph.nodes import SCALAR, Node
from wavecc.ir import floats
from wavecc.ir.float_bits import convert, encode, is_denormal
from wavecc.ir.integers import signed
from wavecc.ir.types import IntType, float_format

_MIRRORED = {"gt": "lt", "lt": "gt", "ge": "le", "le": "ge"}
COMPARISONS = {
    name: name[:6] + _MIRRORED.get(name[6:], name[6:])
    for name in floats.PREDICATES
    if name[5:] not in ("true", "false")
}
ROUNDINGS = ("floor", "ceil", "llvm_trunc", "rint")
PACKED = ("fadd", "fmul", "fma", "minnum", "maxnum", "canonicalize")
# The hardware's approximations. The argument of sin and cos is in turns.
APPROXIMATE = ("rcp", "rsq", "approx_sqrt", "approx_exp2", "approx_log2", "sin_turns", "cos_turns")
CONVERSIONS = ("fpext", "fptrunc", "sitofp", "uitofp", "fptosi", "fptoui", "fptosi_sat", "fptoui_sat")
# These return one of their operands.
SELECTING = frozenset({"minnum", "maxnum", "fmed3", "min_legacy", "max_legacy"})
# These quiet NaNs and obey the denormal mode. `fmad` rounds the product, and flushes denormals in any mode.
ARITHMETIC = frozenset(
    {"fadd", "fmul", "fma", "fmad", "fdiv", "sqrt", "ldexp", "canonicalize", "clamp", "fmul_legacy", "fract"}
    | {"frexp_mant", "float_instruction", *ROUNDINGS, *APPROXIMATE, *CONVERSIONS[:4]}
    | {"pk_fadd", "pk_fmul", "pk_fma", "pk_canonicalize", "pk_clamp"}
)
_COMMUTATIVE = ("fadd", "fmul", "fma", "fmad", "minnum", "maxnum", "fmul_legacy", "fmed3")


def _fold(name: str, width: int, *operands: int) -> int | None:
    """Denormals are left to the hardware, whose mode decides."""
    format = float_format(IntType(width))
    result = floats.OPERATIONS[name](format, *operands)
    involved = operands if name in COMPARISONS else (*operands, result)
    if name not in ("fneg", "fabs") and any(is_denormal(format, bits) for bits in involved):
        return None
    return result


def _folder(name: str) -> Callable[..., int | None] | None:
    return partial(_fold, name) if name in floats.OPERATIONS else None


def _convert_constant(name: str, g: Graph, width: int, args: tuple[Node, ...]) -> Node | None:
    source = args[0]
    if source.op == "undef":
        return g.const(0, width)
    if source.bits is None:
        return None
    if name.endswith("itofp"):
        number = signed(source.width, source.bits) if name == "sitofp" else source.bits
        return g.const(encode(float_format(IntType(width)), number), width)
    format = float_format(source.type)
    if name.startswith("fpto"):
        return g.const(floats.to_fixed_width(format, source.bits, width, name[4] == "s", saturate=True) or 0, width)
    result_format = float_format(IntType(width))
    bits = convert(format, result_format, source.bits)
    return None if is_denormal(format, source.bits) or is_denormal(result_format, bits) else g.const(bits, width)


def _with_sign(node: Node, sign: KnownBits) -> KnownBits:
    _, zeros, ones = node.args[0].known
    rest, top = node.mask >> 1, node.width - 1
    return KnownBits(node.width, zeros & rest | sign.is_nonnegative << top, ones & rest | sign.is_negative << top)


OPS: dict[str, Op] = {
    **{
        name: Op(commuted=name if name.removeprefix("pk_") in _COMMUTATIVE else None, fold=_folder(name))
        for name in (*ARITHMETIC, *SELECTING, "pk_minnum", "pk_maxnum")
    },
    **{name: Op(simplify=partial(_convert_constant, name)) for name in CONVERSIONS},
    **{name: Op(width=1, commuted=mirrored, fold=_folder(name)) for name, mirrored in COMPARISONS.items()},
    "fneg": Op(SCALAR, fold=_folder("fneg"), known=lambda node: node.args[0].known.sign_flipped()),
    "fabs": Op(SCALAR, fold=_folder("fabs"), known=lambda node: _with_sign(node, KnownBits(1, 1))),
    # The second operand may have another width.
    "copysign": Op(
        SCALAR,
        known=lambda node: _with_sign(node, node.args[1].known),
        demanded=lambda node, wanted: (wanted & node.mask >> 1, 1 << (node.args[1].width - 1)),
    ),
    "ldexp": Op(operand_widths=(None, 32)),
    "frexp_exp": Op(width=32, sign_bits=lambda node: 20),
    "fclass": Op(width=1, operand_widths=(None, 32)),
}
