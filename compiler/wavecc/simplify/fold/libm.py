"""Folding calls to the C maths library. Inexact functions are evaluated in the host's doubles, as LLVM does."""

import math
import sys
from collections.abc import Callable, Sequence

from wavecc.ir import float_bits, floats
from wavecc.ir.constants import Const, Constant, integer
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import DOUBLE, FLOAT, I32, FloatType, Type, float_format
from wavecc.simplify.fold.float_arithmetic import reads_flushed_denormal
from wavecc.simplify.library import library_callee

_INEXACT: dict[str, Callable[..., float]] = {
    name: getattr(math, name)
    for name in (
        *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "erf"),
        *("exp", "exp2", "log", "log2", "log10", "log1p", "pow", "sqrt"),
    )
} | {"exp10": lambda power: math.pow(10, power)}
_NEVER_ZERO = ("exp", "exp2", "exp10", "pow", "atan2")  # unless the first operand is
_EXACT = {name.removeprefix("llvm_"): name for name in (*floats.ROUNDING_OF, "fabs")}
_REMAINDERS: dict[str, float_bits.Rounding] = {"fmod": "towardzero", "remainder": "tonearest"}
_BINARY = ("atan2", "pow", *_REMAINDERS)
_FUNCTIONS = frozenset({*_INEXACT, *_EXACT, *_REMAINDERS, "logb", "ilogb"}) - {"exp10"}
_REMOVABLE = {*_INEXACT, *_REMAINDERS} - {"tanh", "erf", "log1p"}
_WITH_FINITE_ALIAS = ("acos", "asin", "atan2", "cosh", "exp", "exp2", "log", "log10", "pow", "sinh")


def evaluate(name: str, type: Type, *args: Const) -> Constant | None:
    """An inexact function's value, unless it meets a pole, a bad domain, overflow or underflow."""
    format = float_format(type)
    if format not in float_bits.NATIVE:
        return None
    bits = [arg.bits for arg in args]
    numbers = [float_bits.to_python(format, operand) for operand in bits]
    if (len(numbers) == 1 and not math.isfinite(numbers[0])) or _signals(format, args):
        return None
    try:
        result = _INEXACT[name](*numbers)
    except (OverflowError, ValueError):
        return None
    vanished = result == 0 and name in _NEVER_ZERO and numbers[0] != 0 and all(map(math.isfinite, numbers))
    if vanished or 0 < abs(result) < sys.float_info.min:
        return None
    return as_constant(name, format, result, bits, numbers[-1])


def as_constant(name: str, format: FloatType, result: float, operands: Sequence[int], last: float) -> Constant:
    """Python drops NaN payloads, so a NaN comes from the operands. glibc clears its sign in an odd power."""
    if not math.isnan(result):
        return Const(format, float_bits.from_python(format, result))
    nan = floats.nan_result(format, *operands)
    return Const(format, floats.absolute(format, nan) if name in ("pow", "powi") and last % 2 == 1 else nan)


def _signals(format: FloatType, args: Sequence[Const]) -> bool:
    return any(float_bits.is_signalling(format, arg.bits) for arg in args)


def fold_library_call(call: Instruction, args: Sequence[Constant]) -> Constant | None:
    name = library_function(call)
    numbers = [arg for arg in args if isinstance(arg, Const)]
    if not name or len(numbers) < len(args):
        return None
    if any(reads_flushed_denormal(arg, call.function.attributes) for arg in args):
        return None
    is_unspecified = name == "atan2" and all(float_bits.is_zero(float_format(call.type), n.bits) for n in numbers)
    if is_unspecified or (name == "sqrt" and float_bits.is_negative(float_format(call.type), numbers[0].bits)):
        return None
    if name in _INEXACT:
        return evaluate(name, call.type, *numbers)
    format, first = float_format(args[0].type), numbers[0].bits
    if name in _REMAINDERS:
        result = floats.remainder(format, first, numbers[1].bits, _REMAINDERS[name])
        is_invalid = float_bits.is_nan(format, result) and not any(float_bits.is_nan(format, n.bits) for n in numbers)
        return None if is_invalid or _signals(format, numbers) else Const(format, result)
    if not float_bits.is_finite(format, first):
        return None
    if name in _EXACT:
        return Const(format, floats.OPERATIONS[_EXACT[name]](format, first))
    if float_bits.is_zero(format, first):
        return None
    exponent = floats.frexp(format, first)[1] - 1
    return integer(call.type, exponent) if name == "ilogb" else Const(format, float_bits.encode(format, exponent))


def library_function(call: Instruction) -> str:
    """The name, without its `f`, of the maths function that is called, if it is one that we know."""
    callee, caller = library_callee(call), call.function
    if callee is None or not call.args or "strictfp" in call.attributes or "strictfp" in callee.attributes:
        return ""
    name, format = callee.name, call.args[0].type
    is_finite_alias = name.startswith("__") and name.endswith("_finite")
    if is_finite_alias:
        name = name.removeprefix("__").removesuffix("_finite")
    if format is FLOAT and name.endswith("f"):
        name = name[:-1]
    elif format is not DOUBLE:
        return ""
    if is_finite_alias and not (name in _WITH_FINITE_ALIAS and "linux-gnu" in caller.module.triple):
        return ""
    signature = callee.value_type
    has_prototype = signature.parameters == (format,) * (1 + (name in _BINARY)) and not signature.variadic
    return name if name in _FUNCTIONS and has_prototype and call.type is (I32 if name == "ilogb" else format) else ""


def is_harmless_call(call: Instruction) -> bool:
    """Whether this is a maths call on constants that does not set errno, so that it can go if nothing uses it."""
    name = library_function(call) if call.op == "call" else ""
    args = [arg for arg in call.args if isinstance(arg, Const)]
    if name not in _REMOVABLE or len(args) < len(call.args):
        return False
    if "willreturn" not in call.attributes and "willreturn" not in getattr(call.callee, "attributes", ()):
        return False
    format = float_format(args[0].type)
    if any(float_bits.is_nan(format, arg.bits) for arg in args):
        return True
    if args[0].bits == float_bits.infinity(format) and name in ("atan", "log", "log2", "log10", "sqrt"):
        return True
    result = fold_library_call(call, args)
    return isinstance(result, Const) and _is_in_range(format, name, result.bits)


def _is_in_range(format: FloatType, name: str, result: int) -> bool:
    """A result that fits a double may still overflow or underflow a float."""
    return not float_bits.is_infinite(format, result) and not (name.startswith("exp") and result == 0)
