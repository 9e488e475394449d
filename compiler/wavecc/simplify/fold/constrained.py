"""Folding constrained intrinsics, which state a rounding mode and whether exceptions are observed."""

from collections.abc import Sequence

from wavecc.ir import float_bits, floats
from wavecc.ir.constants import Const, Constant, Verbatim
from wavecc.ir.float_bits import ROUNDINGS
from wavecc.ir.opcodes import CONSTRAINED
from wavecc.ir.types import I1, FloatType, Type, float_format
from wavecc.simplify.fold.elementwise import bits_of

_ARITHMETIC = ("fadd", "fsub", "fmul", "fdiv", "frem", "fma", "fmuladd")
_TO_INTEGRAL = ("floor", "ceil", "trunc", "round", "rint", "nearbyint")


def fold_constrained(op: str, type: Type, *args: Constant) -> Constant | None:
    name = op.removeprefix(CONSTRAINED)
    settings = [arg.text[2:-1] for arg in args if isinstance(arg, Verbatim)]
    operands = bits_of(args[: -len(settings)])
    if operands is None or not isinstance(args[0].type, FloatType):
        return None
    format = float_format(args[0].type)
    rounding, exceptions = settings[0].removeprefix("round."), settings[-1].removeprefix("fpexcept.")
    if name in ("fcmp", "fcmps"):
        signals = float_bits.is_nan if name == "fcmps" else float_bits.is_signalling
        if exceptions == "strict" and any(signals(format, operand) for operand in operands):
            return None
        return Const(I1, floats.compare(f"fcmp_{settings[0]}", format, *operands))
    if name in _ARITHMETIC:
        bits = _arithmetic(name, format, operands, rounding, exceptions)
    elif name in _TO_INTEGRAL and format in float_bits.NATIVE:
        bits = _to_integral(name, format, operands[0], rounding, exceptions)
    else:
        return None
    return None if bits is None else Const(type, bits)


def _arithmetic(name: str, format: FloatType, operands: Sequence[int], rounding: str, exceptions: str) -> int | None:
    operation = floats.OPERATIONS[name]
    results: dict[str, int] = {
        mode: operation(format, *operands) if name == "frem" else operation(format, *operands, mode)
        for mode in ROUNDINGS
    }
    raises = _raises(format, operands, results["upward"], results["downward"])
    if rounding == "dynamic":  # even an exact result may depend on the mode: x - x is -0 when rounding down
        return None if raises or len({*results.values()}) > 1 else results["tonearest"]
    return None if raises and exceptions == "strict" else results.get(rounding)


def _raises(format: FloatType, operands: Sequence[int], upward: int, downward: int) -> bool:
    """Whether the operation is invalid, divides by zero or is inexact, which covers overflow and underflow."""
    if any(float_bits.is_nan(format, operand) for operand in operands):
        return any(float_bits.is_signalling(format, operand) for operand in operands)
    if float_bits.is_infinite(format, upward) and all(float_bits.is_finite(format, operand) for operand in operands):
        return True
    return floats.relation(format, upward, downward) != floats.EQUAL


def _to_integral(name: str, format: FloatType, operand: int, rounding: str, exceptions: str) -> int | None:
    mode = floats.ROUNDING_OF["llvm_trunc" if name == "trunc" else name]
    if name in ("rint", "nearbyint"):
        if rounding not in ROUNDINGS:
            return None
        mode = ROUNDINGS[ROUNDINGS.index(rounding)]
    if float_bits.is_signalling(format, operand):
        return float_bits.default_nan(format) if exceptions == "ignore" else None
    result = floats.round_to_integral(format, operand, mode)
    return None if name == "rint" and result != operand and exceptions == "strict" else result
