"""Folding one element of a floating-point intrinsic. Each fold takes the op, the result type and the operands."""

import math
from collections.abc import Callable

from wavecc.ir import amdgcn, float_bits, floats
from wavecc.ir.attributes import Attributes
from wavecc.ir.constants import Const, Constant, Poison, Undef, aggregate, integer, zero
from wavecc.ir.denormals import denormal_mode, flush
from wavecc.ir.opcodes import FLOAT_EXTREMA
from wavecc.ir.types import HALF, I1, PPC_FP128, X86_FP80, Type, element_type, float_format, scalar_width
from wavecc.simplify.fold import libm
from wavecc.simplify.fold.elementwise import UNDEFINED, aggregate_if_known, bits_of

Fold = Callable[..., Constant | None]

_EXACT = floats.OPERATIONS | amdgcn.FLOAT_OPERATIONS
_EXACT_AMDGCN = ("cubeid", "cubema", "cubesc", "cubetc", "fract", "fmul_legacy", "fma_legacy")
_FROM_LIBM = ("sqrt", "sin", "sinh", "cosh", "atan", "pow", "exp", "exp2", "exp10")
ON_BITS = frozenset({"fabs", "copysign", "is_fpclass"})
FREE_OF_ENVIRONMENT = ON_BITS | {*floats.ROUNDING_OF}


def _on_numbers(fold: Fold, poison_passes: bool = True, undef_gives_zero: bool = False) -> Fold:
    """A fold of any operands from one that takes only plain numbers."""

    def fold_any(op: str, type: Type, *args: Constant) -> Constant | None:
        if poison_passes and any(isinstance(arg, Poison) for arg in args):
            return Poison(type)
        if undef_gives_zero and isinstance(args[0], UNDEFINED):
            return zero(type)
        return None if bits_of(args) is None else fold(op, type, *args)

    return fold_any


def _exact(op: str, type: Type, *args: Const) -> Constant:
    return Const(type, _EXACT[op](float_format(type), *(arg.bits for arg in args)))


def _extreme(op: str, type: Type, a: Constant, b: Constant) -> Constant | None:
    if isinstance(a, UNDEFINED) or isinstance(b, UNDEFINED):
        return b if isinstance(a, UNDEFINED) else a
    if not isinstance(a, Const) or not isinstance(b, Const):
        return None
    # What minnum and maxnum make of a signalling NaN is the target's choice.
    is_open = op in ("minnum", "maxnum") and any(float_bits.is_signalling(float_format(type), x.bits) for x in (a, b))
    return None if is_open else _exact(op, type, a, b)


def _exact_unary(op: str, type: Type, a: Const) -> Constant | None:
    return _exact(op, type, a) if type in float_bits.NATIVE else None


def _logarithm(op: str, type: Type, a: Const) -> Constant | None:
    """Unlike the library's functions these set no errno, so zero and negative numbers are folded too."""
    format = float_format(type)
    if format in float_bits.NATIVE and float_bits.is_zero(format, a.bits):
        return Const(type, float_bits.infinity(format, negative=True))
    if format in float_bits.NATIVE and float_bits.is_finite(format, a.bits) and float_bits.is_negative(format, a.bits):
        return Const(type, float_bits.default_nan(format))
    return libm.evaluate(op, type, a)


def _half_as_integer(op: str, type: Type, a: Const) -> Constant:
    source, target = (HALF, float_format(type)) if op == "convert_from_fp16" else (float_format(a.type), HALF)
    return Const(type, float_bits.convert(source, target, a.bits))


def _class(op: str, type: Type, a: Const, classes: Const) -> Constant:
    return Const(I1, int(float_bits.classify(float_format(a.type), a.bits) & classes.bits != 0))


def _to_integer_saturating(op: str, type: Type, a: Const) -> Constant | None:
    bits = floats.to_fixed_width(float_format(a.type), a.bits, scalar_width(type), op == "fptosi_sat", saturate=True)
    return None if bits is None else Const(type, bits)


def _ldexp(op: str, type: Type, a: Const, power: Const) -> Constant:
    return Const(type, floats.ldexp(float_format(type), a.bits, power.signed))


def _frexp(op: str, type: Type, a: Const) -> Constant:
    fraction, power = floats.frexp(float_format(a.type), a.bits)
    return aggregate(type, [Const(a.type, fraction), integer(element_type(type, 1), power)])


def _sincos(op: str, type: Type, a: Const) -> Constant | None:
    return aggregate_if_known(type, (libm.evaluate(name, a.type, a) for name in ("sin", "cos")))


def _powi(op: str, type: Type, base: Const, power: Const) -> Constant | None:
    format = float_format(type)
    if format not in float_bits.NATIVE:
        return None
    number = float_bits.to_python(format, base.bits)
    try:
        result = math.pow(number, power.signed)
    except (OverflowError, ValueError):  # too large, or zero to a negative power
        result = math.copysign(math.inf, number if power.bits & 1 else 1)
    return libm.as_constant(op, format, result, [base.bits], power.signed)


def _sine_of_turns(op: str, type: Type, a: Const) -> Constant | None:
    """Before GFX9 the hardware takes only 256 turns either way, so nothing beyond is folded."""
    format = float_format(type)
    turns = float_bits.to_python(format, a.bits)
    if format not in float_bits.NATIVE or not -256 <= turns <= 256:
        return None
    if (quarters := turns * 4).is_integer():
        result = (0.0, 1.0, 0.0, -1.0)[(int(quarters) + (op == "amdgcn_cos")) % 4]
    else:
        result = (math.cos if op == "amdgcn_cos" else math.sin)(turns * math.tau)
    return Const(type, float_bits.from_python(format, result))


def canonicalize(attributes: Attributes, a: Constant) -> Constant | None:
    """NaNs are left alone, since the canonical one depends on the target."""
    if not isinstance(a, Const):
        return a if isinstance(a, Poison) else zero(a.type) if isinstance(a, Undef) else None
    format = float_format(a.type)
    if float_bits.is_zero(format, a.bits):
        return Const(format, a.bits & format.sign_bit)
    if format in (X86_FP80, PPC_FP128) or float_bits.is_nan(format, a.bits):
        return None
    mode = denormal_mode(attributes, format)
    bits = flush(format, a.bits, mode.input)
    bits = bits and flush(format, bits, mode.output)
    return None if bits is None else Const(format, bits)


FOLDS: dict[str, Fold] = {
    **dict.fromkeys(floats.ROUNDING_OF, _on_numbers(_exact_unary)),
    **dict.fromkeys(("copysign", "fma", "fmuladd"), _on_numbers(_exact, poison_passes=False)),
    **dict.fromkeys((f"amdgcn_{name}" for name in _EXACT_AMDGCN), _on_numbers(_exact, poison_passes=False)),
    **dict.fromkeys(FLOAT_EXTREMA, _extreme),
    **dict.fromkeys(_FROM_LIBM, _on_numbers(libm.evaluate)),
    **dict.fromkeys(
        ("fptosi_sat", "fptoui_sat"), _on_numbers(_to_integer_saturating, poison_passes=False, undef_gives_zero=True)
    ),
    **dict.fromkeys(("amdgcn_sin", "amdgcn_cos"), _on_numbers(_sine_of_turns, poison_passes=False)),
    **dict.fromkeys(("log", "log2", "log10"), _on_numbers(_logarithm)),
    **dict.fromkeys(("convert_from_fp16", "convert_to_fp16"), _on_numbers(_half_as_integer, poison_passes=False)),
    "fabs": _on_numbers(_exact_unary, poison_passes=False),
    "cos": _on_numbers(libm.evaluate, undef_gives_zero=True),
    "is_fpclass": _on_numbers(_class),
    "ldexp": _on_numbers(_ldexp, poison_passes=False),
    "frexp": _on_numbers(_frexp),
    "sincos": _on_numbers(_sincos),
    "powi": _on_numbers(_powi),
}
