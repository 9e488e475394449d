"""The results that the IR allows a float operation on exact operands: the tolerances and the input domains."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from wavecc.check.interpreter.values import is_nan, rank, unrank
from wavecc.ir import amdgcn, float_bits, floats, integers
from wavecc.ir.float_bits import default_nan, from_python, is_denormal, is_finite, is_signalling, is_zero, to_python
from wavecc.ir.types import FLOAT, HALF, FloatType

# One result; or several, and all that lie between them; or None outside the operation's domain.
Results = int | Sequence[int] | None
Rule = Callable[..., Results]  # takes the format and the operands' bits

HARDWARE_ULPS = 2  # amdgcn.rcp and its kin
LIBRARY_ULPS = 4  # exp, log, and a division or root with afn or arcp
LARGEST_ANGLE = 256


def epsilon(format: FloatType) -> float:
    return 2.0**-format.fraction_bits


def within_ulps(format: FloatType, bits: int, ulps: int) -> Sequence[int]:
    """The error never changes the sign."""
    if is_nan(format, bits):
        return (bits,)
    sign, size = bits & format.sign_bit, bits & format.sign_bit - 1
    return sign | max(size - ulps, 0), sign | min(size + ulps, format.exponent_mask)


def within(format: FloatType, value: float, error: float) -> Sequence[int]:
    low, high = (rank(format, from_python(format, end)) for end in (value - error, value + error))
    return unrank(format, low - 1), unrank(format, high + 1)


def is_ordinary(format: FloatType, bits: int) -> bool:
    return is_finite(format, bits) and not is_zero(format, bits)


def is_moderate(format: FloatType, bits: int) -> bool:
    """Far enough from overflow and underflow that a few operations in another order meet neither."""
    limit = 2.0 ** (format.bias // 3)
    return is_zero(format, bits) or 1 / limit <= abs(to_python(format, bits)) <= limit


def loosened(rule: Rule, ulps: int, domain: Callable[[FloatType, int], bool] | None = None) -> Rule:
    """`rule` with an error, which it does not have where an operand is zero, infinite or a NaN."""

    def loose(format: FloatType, *operands: int) -> Results:
        if domain and not all(domain(format, bits) for bits in operands):
            return None
        result = rule(format, *operands)
        if isinstance(result, int) and all(is_ordinary(format, bits) for bits in operands):
            return within_ulps(format, result, ulps)
        return result

    return loose


def approximate_quotient(format: FloatType, a: int, b: int) -> Results:
    """Refining a reciprocal makes a NaN of a division by zero, and loses the sign of a zero dividend."""
    if is_zero(format, b) or not (is_moderate(format, a) and is_moderate(format, b)):
        return None
    return (
        (0, format.sign_bit) if is_zero(format, a) else within_ulps(format, floats.divide(format, a, b), LIBRARY_ULPS)
    )


def reassociated(rule: Rule, multiplies: bool) -> Rule:
    """A sum in another order errs in proportion to its largest term, which for a multiply-add may be the product."""

    def loose(format: FloatType, *operands: int) -> Results:
        if not all(is_moderate(format, bits) for bits in operands):
            return None
        result, sizes = rule(format, *operands), [abs(to_python(format, bits)) for bits in operands]
        assert result is not None
        largest = max(sizes[0] * sizes[1], sizes[2]) if multiplies else max(sizes)
        value = to_python(format, result if isinstance(result, int) else result[0])
        return within(format, value, LIBRARY_ULPS * epsilon(format) * largest)

    return loose


def nearly_integral(rule: Rule, format: FloatType, a: int) -> Results:
    """A rounding with afn, which GFX6 computes as x - fract(x)."""
    result = rule(format, a)
    return within_ulps(format, result, 1) if isinstance(result, int) and is_ordinary(format, result) else result


def rounded_once_or_twice(source: FloatType, result: FloatType, a: int) -> Results:
    """With afn, a narrowing may go by way of a float."""
    return float_bits.convert(source, result, a), float_bits.convert(
        FLOAT, result, float_bits.convert(source, FLOAT, a)
    )


def _real(function: Callable[[float], float], at_zero: float) -> Rule:
    def rule(format: FloatType, a: int) -> int:
        x = to_python(format, a)
        try:
            return from_python(format, function(x))
        except OverflowError:
            return float_bits.infinity(format)
        except (ValueError, ZeroDivisionError):
            return from_python(format, at_zero * (math.copysign(1, x) if at_zero > 0 else 1) if x == 0 else math.nan)

    return rule


def _exponential(base: float, approximate: bool) -> Rule:
    """Without care, the rounding of x * log2(base) is magnified."""
    exact = _real(lambda x: math.pow(base, x), 1)

    def rule(format: FloatType, a: int) -> Results:
        result = exact(format, a)
        assert isinstance(result, int)
        if not is_ordinary(format, a):
            return result
        growth = 4 * min(abs(to_python(format, a)) * math.log2(base), format.bias + format.precision)
        return within_ulps(format, result, LIBRARY_ULPS + int(growth) * approximate)

    return rule


def _periodic(function: Callable[[float], float], unit: float) -> Rule:
    def rule(format: FloatType, a: int) -> Results:
        x = to_python(format, a)
        if not math.isfinite(x):
            return default_nan(format)
        if abs(x) > LARGEST_ANGLE:
            return None
        return within(format, function(x * unit), LIBRARY_ULPS * epsilon(format) * (1 + abs(x * unit)))

    return rule


def _power(format: FloatType, a: int, b: int) -> Results:
    """As C's: the special cases are exact, and so is the sign."""
    x, y = to_python(format, a), to_python(format, b)
    if y == 0 or x == 1 or (x == -1 and math.isinf(y)):
        signals = is_signalling(format, a) or is_signalling(format, b)
        return [from_python(format, 1.0), *[default_nan(format)] * signals]
    if math.isnan(x) or math.isnan(y) or (-math.inf < x < 0 and math.isfinite(y) and y % 1):
        return default_nan(format)
    sign = a & format.sign_bit if math.isfinite(y) and y % 2 == 1 else 0
    if x == 0 or math.isinf(x) or math.isinf(y):
        return sign | (format.exponent_mask if (abs(x) > 1) == (y > 0) else 0)
    exponent = y * math.log2(abs(x))
    exact = math.inf if exponent > format.bias + 2 else math.pow(abs(x), y)
    ulps = int(LIBRARY_ULPS * (2 + min(abs(exponent), 2 * format.bias)))
    return within_ulps(format, sign | from_python(format, exact), ulps)


def rough_power(format: FloatType, a: int, b: int) -> Results:
    """With afn it is exp2(y * log2(x)), so x must be positive and normal, or +0 with a positive y."""
    x, y = to_python(format, a), to_python(format, b)
    if a == 0 and 0 < y < math.inf:
        return 0
    if not (0 < x < math.inf and math.isfinite(y)) or is_denormal(format, a):
        return None
    exponent = y * math.log2(x)
    if exponent > format.bias - 1:
        return None
    smallest = 1 << format.fraction_bits
    if exponent < 2 - format.bias:
        return 0, 4 * smallest
    return within_ulps(format, from_python(format, math.pow(x, y)), int(LIBRARY_ULPS * (2 + abs(exponent))))


def integer_power(format: FloatType, width: int, a: int, b: int) -> Results:
    """By multiplications in any order, or as `pow`."""
    count = integers.signed(width, b)
    result = _power(format, a, from_python(format, count)) if a and abs(count) < 64 else None
    if not isinstance(result, tuple) or not result[0]:
        return None
    exponent, top = (each >> format.fraction_bits for each in (result[0] & format.exponent_mask, format.exponent_mask))
    if count < 0 and not 1 < exponent < top - 2:
        return None  # the product may overflow, or be denormal, before its reciprocal is taken
    return within_ulps(format, result[0], 2 * abs(count))[0], within_ulps(format, result[1], 2 * abs(count))[1]


def _either_extreme(op: str, format: FloatType, a: int, b: int) -> Results:
    """minnum and maxnum: either result on a signalling NaN, and either zero."""
    if is_zero(format, a) and is_zero(format, b):
        return a, b
    return floats.OPERATIONS[op](format, a, b), floats.OPERATIONS[f"{op[:3]}imumnum"](format, a, b)


def _median(format: FloatType, *operands: int) -> Results:
    numbers = sorted((bits for bits in operands if not is_nan(format, bits)), key=partial(rank, format))
    if len(numbers) < 3:
        return [*numbers, default_nan(format)]  # LLVM reorders and negates the operands, which changes the result
    return [bits for bits in numbers if is_zero(format, bits)] if is_zero(format, numbers[1]) else numbers[1]


def _unfused(flushes: bool, format: FloatType, a: int, b: int, c: int) -> Sequence[int]:
    product = floats.multiply(format, a, b)
    products = (product, product & format.sign_bit) if flushes and is_denormal(format, product) else (product,)
    return [floats.add(format, product, c) for product in products]


def fused_or_not(flushes: bool, format: FloatType, a: int, b: int, c: int) -> Results:
    return floats.fused_multiply_add(format, a, b, c), *_unfused(flushes, format, a, b, c)


def half_toward_zero(format: FloatType, a: int) -> int:
    return float_bits.convert(format, HALF, a, "towardzero")


def _finite_reciprocal_root(format: FloatType, a: int) -> Results:
    """Without the instruction, it is clamped by minnum and maxnum, which lose a NaN."""
    result = _RECIPROCAL_ROOT(format, a)
    assert isinstance(result, int)
    return None if is_nan(format, result) else result - (not is_finite(format, result))


_RECIPROCAL_ROOT = _real(lambda x: 1 / math.sqrt(x), math.inf)
_LOGARITHMS = {name: _real(getattr(math, name), -math.inf) for name in ("log", "log2", "log10")}
BASES = {"exp": math.e, "exp2": 2, "exp10": 10}
APPROXIMATE_EXPONENTIALS = {name: _exponential(base, True) for name, base in BASES.items()}
# The hardware's own approximations take and give no f32 denormals, whatever the mode.
HARDWARE_RULES: dict[str, Rule] = {
    "amdgcn_rcp": loosened(_real(lambda x: 1 / x, math.inf), HARDWARE_ULPS),
    "amdgcn_rsq": loosened(_RECIPROCAL_ROOT, HARDWARE_ULPS),
    "amdgcn_rsq_clamp": loosened(_finite_reciprocal_root, HARDWARE_ULPS),
    "amdgcn_sqrt": loosened(floats.square_root, HARDWARE_ULPS),
    "amdgcn_log": loosened(_LOGARITHMS["log2"], HARDWARE_ULPS),
    "amdgcn_exp2": loosened(_real(math.exp2, 1), HARDWARE_ULPS),
    "amdgcn_fdiv_fast": approximate_quotient,
    "amdgcn_fmad_ftz": partial(_unfused, True),
}
RULES: dict[str, Rule] = {
    **floats.OPERATIONS,
    **amdgcn.FLOAT_OPERATIONS,
    **HARDWARE_RULES,
    **{name: loosened(rule, LIBRARY_ULPS) for name, rule in _LOGARITHMS.items()},
    **{name: _exponential(base, False) for name, base in BASES.items()},
    **{op: partial(_either_extreme, op) for op in ("minnum", "maxnum")},
    "canonicalize": lambda format, a: a,
    "pow": _power,
    "sin": _periodic(math.sin, 1),
    "cos": _periodic(math.cos, 1),
    "amdgcn_sin": _periodic(math.sin, math.tau),
    "amdgcn_cos": _periodic(math.cos, math.tau),
    "amdgcn_fmed3": _median,
    "amdgcn_frexp_mant": lambda format, a: floats.frexp(format, a)[0],
}
# For the others, the results at the ends of an operand's range, and at zero, bound all results.
NOT_MONOTONIC = frozenset(
    {
        "powi",
        "frem",
        "sin",
        "cos",
        "amdgcn_sin",
        "amdgcn_cos",
        "amdgcn_fract",
        "amdgcn_frexp_mant",
        "amdgcn_frexp_exp",
        "frexp",
        "pow",
    }
)
