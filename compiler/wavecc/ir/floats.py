"""What each floating-point operation means under IEEE 754, exactly, on a format and bit patterns.

A NaN result is the first NaN operand, quieted, or else the default NaN; the IR allows others too. Denormals are
kept: `denormals` says when to flush them.
"""

import math
import operator
from collections.abc import Callable
from functools import partial

from wavecc.ir.float_bits import (
    NATIVE,
    Rounding,
    decode,
    default_nan,
    encode,
    exact_sum,
    infinity,
    is_finite,
    is_infinite,
    is_nan,
    is_negative,
    is_signalling,
    is_zero,
    natively,
    quiet,
    round_shift,
    to_python,
    zero,
)
from wavecc.ir.types import DOUBLE, PPC_FP128, FloatType

# An fcmp predicate is the set of relations for which it holds.
EQUAL, GREATER, LESS, UNORDERED = 1, 2, 4, 8
_ORDERED = {"eq": EQUAL, "gt": GREATER, "ge": GREATER | EQUAL, "lt": LESS, "le": LESS | EQUAL, "ne": LESS | GREATER}
PREDICATES = {
    **{f"fcmp_o{name}": relations for name, relations in _ORDERED.items()},
    **{f"fcmp_u{name}": relations | UNORDERED for name, relations in _ORDERED.items()},
    "fcmp_false": 0,
    "fcmp_ord": EQUAL | GREATER | LESS,
    "fcmp_uno": UNORDERED,
    "fcmp_true": 15,
}
ROUNDING_OF: dict[str, Rounding] = {
    "floor": "downward",
    "ceil": "upward",
    "llvm_trunc": "towardzero",
    "round": "tonearestaway",
    **dict.fromkeys(("rint", "nearbyint", "roundeven"), "tonearest"),
}


def nan_result(format: FloatType, *operands: int) -> int:
    return next((quiet(format, bits) for bits in operands if is_nan(format, bits)), default_nan(format))


def negate(format: FloatType, a: int) -> int:
    return a ^ format.sign_bit ^ (DOUBLE.sign_bit if format is PPC_FP128 else 0)


def copysign(format: FloatType, a: int, sign: int) -> int:
    return negate(format, a) if (a ^ sign) & format.sign_bit else a


def absolute(format: FloatType, a: int) -> int:
    return copysign(format, a, 0)


def _rounded_sum(
    format: FloatType, a: tuple[int, int], b: tuple[int, int], signs: set[bool], rounding: Rounding
) -> int:
    """`signs` are those of the two terms, which decide the sign of a zero sum."""
    mantissa, exponent = exact_sum(a, b)
    if mantissa == 0:
        return zero(format, any(signs) if rounding == "downward" else all(signs))
    return encode(format, mantissa, exponent, rounding)


def add(format: FloatType, a: int, b: int, rounding: Rounding = "tonearest") -> int:
    if rounding == "tonearest" and (result := natively(operator.add, format, a, b)) is not None:
        return result
    signs = {is_negative(format, a), is_negative(format, b)}
    if is_finite(format, a) and is_finite(format, b):
        return _rounded_sum(format, decode(format, a), decode(format, b), signs, rounding)
    opposed = is_infinite(format, a) and is_infinite(format, b) and len(signs) == 2
    if opposed or is_nan(format, a) or is_nan(format, b):
        return nan_result(format, a, b)
    return a if is_infinite(format, a) else b


def subtract(format: FloatType, a: int, b: int, rounding: Rounding = "tonearest") -> int:
    return add(format, a, b if is_nan(format, b) else negate(format, b), rounding)


def _exact_product(format: FloatType, a: int, b: int) -> tuple[int, int]:
    (mantissa_a, exponent_a), (mantissa_b, exponent_b) = decode(format, a), decode(format, b)
    return mantissa_a * mantissa_b, exponent_a + exponent_b


def multiply(format: FloatType, a: int, b: int, rounding: Rounding = "tonearest") -> int:
    if rounding == "tonearest" and (result := natively(operator.mul, format, a, b)) is not None:
        return result
    negative = is_negative(format, a ^ b)
    if is_finite(format, a) and is_finite(format, b):
        return encode(format, *_exact_product(format, a, b), rounding) | zero(format, negative)
    if any(is_nan(format, bits) or is_zero(format, bits) for bits in (a, b)):
        return nan_result(format, a, b)
    return infinity(format, negative)


def divide(format: FloatType, a: int, b: int, rounding: Rounding = "tonearest") -> int:
    if rounding == "tonearest" and (result := natively(operator.truediv, format, a, b)) is not None:
        return result
    negative = is_negative(format, a ^ b)
    indeterminate = any(test(format, a) and test(format, b) for test in (is_zero, is_infinite))
    if indeterminate or is_nan(format, a) or is_nan(format, b):
        return nan_result(format, a, b)
    if is_infinite(format, a) or is_zero(format, b):
        return infinity(format, negative)
    if is_infinite(format, b) or is_zero(format, a):
        return zero(format, negative)
    (dividend, exponent_a), (divisor, exponent_b) = decode(format, a), decode(format, b)
    extra = divisor.bit_length() + format.precision + 2
    quotient, rest = divmod(dividend << extra, divisor)
    return encode(format, quotient << 1 | (rest != 0), exponent_a - exponent_b - extra - 1, rounding)


def remainder(format: FloatType, a: int, b: int, quotient_rounding: Rounding = "towardzero") -> int:
    """frem, or IEEE's remainder if the quotient is rounded to nearest. Both are exact."""
    if not is_finite(format, a) or is_nan(format, b) or is_zero(format, b):
        return nan_result(format, a, b)
    if is_infinite(format, b):
        return a
    (dividend, exponent_a), (divisor, exponent_b) = decode(format, a), decode(format, b)
    exponent = min(exponent_a, exponent_b)
    divisor = abs(divisor) << (exponent_b - exponent)
    quotient, rest = divmod(abs(dividend) << (exponent_a - exponent), divisor)
    if quotient_rounding == "tonearest" and 2 * rest + (quotient & 1) > divisor:
        rest -= divisor
    return encode(format, -rest if dividend < 0 else rest, exponent) if rest else a & format.sign_bit


def fused_multiply_add(format: FloatType, a: int, b: int, c: int, rounding: Rounding = "tonearest") -> int:
    if not (is_finite(format, a) and is_finite(format, b)):
        return add(format, multiply(format, a, b), c)
    if not is_finite(format, c):
        return quiet(format, c) if is_nan(format, c) else c
    signs = {is_negative(format, a ^ b), is_negative(format, c)}
    return _rounded_sum(format, _exact_product(format, a, b), decode(format, c), signs, rounding)


def square_root(format: FloatType, a: int, rounding: Rounding = "tonearest") -> int:
    if is_zero(format, a) or a == infinity(format):
        return a
    if is_nan(format, a) or is_negative(format, a):
        return nan_result(format, a)
    mantissa, exponent = decode(format, a)
    extra = 2 * format.precision + 4 + exponent % 2
    root = math.isqrt(mantissa << extra)
    return encode(format, root << 1 | (root * root != mantissa << extra), (exponent - extra) // 2 - 1, rounding)


def to_integer(format: FloatType, a: int, rounding: Rounding = "towardzero") -> int | None:
    """The value as an unbounded, signed integer; None for NaNs and infinities. `float_bits.encode` goes back."""
    if not is_finite(format, a):
        return None
    mantissa, exponent = decode(format, a)
    return round_shift(mantissa, -exponent, rounding)


def to_fixed_width(format: FloatType, a: int, width: int, is_signed: bool, saturate: bool = False) -> int | None:
    """fptosi, fptoui and their saturating intrinsics, as unsigned bits; None where the result is poison."""
    lowest = -(1 << (width - 1)) if is_signed else 0
    highest = lowest + (1 << width) - 1
    number = to_integer(format, a)
    if not saturate and (number is None or not lowest <= number <= highest):
        return None
    if number is None:
        number = 0 if is_nan(format, a) else lowest if is_negative(format, a) else highest
    return max(lowest, min(number, highest)) % (1 << width)


def round_to_integral(format: FloatType, a: int, rounding: Rounding) -> int:
    number = to_integer(format, a, rounding)
    if number is None:
        return quiet(format, a) if is_nan(format, a) else a
    return encode(format, number) | a & format.sign_bit


def ldexp(format: FloatType, a: int, power: int, rounding: Rounding = "tonearest") -> int:
    """`power` is signed."""
    if not is_finite(format, a):
        return quiet(format, a) if is_nan(format, a) else a
    mantissa, exponent = decode(format, a)
    return encode(format, mantissa, exponent + power, rounding) | a & format.sign_bit


def frexp(format: FloatType, a: int) -> tuple[int, int]:
    """A fraction in [0.5, 1) and a signed exponent, which is 0 for zeros, infinities and NaNs."""
    power = 0
    if is_finite(format, a) and not is_zero(format, a):
        mantissa, exponent = decode(format, a)
        power = exponent + mantissa.bit_length()
    return ldexp(format, a, -power), power


def relation(format: FloatType, a: int, b: int) -> int:
    """EQUAL, GREATER, LESS or UNORDERED."""
    x: float
    y: float
    if format not in NATIVE and is_finite(format, a) and is_finite(format, b):
        x, y = exact_sum(decode(format, a), decode(format, negate(format, b)))[0], 0
    elif format not in NATIVE:
        x, y = (0 if is_finite(format, bits) else to_python(format, bits) for bits in (a, b))
    else:
        x, y = to_python(format, a), to_python(format, b)
    return LESS if x < y else GREATER if x > y else EQUAL if x == y else UNORDERED


def compare(op: str, format: FloatType, a: int, b: int) -> int:
    """1 or 0, for an `op` such as `fcmp_olt`."""
    return 1 if PREDICATES[op] & relation(format, a, b) else 0


def _extreme(wanted: int, loses_to_number: Callable[[FloatType, int], bool], format: FloatType, a: int, b: int) -> int:
    """The lesser or the greater, with -0 below +0. The three families differ in which NaNs they pass over."""
    found = relation(format, a, b)
    if found == UNORDERED:
        for bits in (a, b):
            if is_nan(format, bits) and not loses_to_number(format, bits):
                return quiet(format, bits)
        other = b if is_nan(format, a) else a
        return quiet(format, other) if is_nan(format, other) else other
    if found == EQUAL:
        found = LESS if is_negative(format, a) else GREATER
    return a if found == wanted else b


OPERATIONS: dict[str, Callable[..., int]] = {
    "fneg": negate,
    "fabs": absolute,
    "copysign": copysign,
    "fadd": add,
    "fsub": subtract,
    "fmul": multiply,
    "fdiv": divide,
    "frem": remainder,
    "fma": fused_multiply_add,
    "fmuladd": fused_multiply_add,
    "sqrt": square_root,
    **{op: partial(round_to_integral, rounding=rounding) for op, rounding in ROUNDING_OF.items()},
    **{op: partial(compare, op) for op in PREDICATES},
    "minnum": partial(_extreme, LESS, lambda format, nan: not is_signalling(format, nan)),
    "maxnum": partial(_extreme, GREATER, lambda format, nan: not is_signalling(format, nan)),
    "minimum": partial(_extreme, LESS, lambda format, nan: False),
    "maximum": partial(_extreme, GREATER, lambda format, nan: False),
    "minimumnum": partial(_extreme, LESS, lambda format, nan: True),
    "maximumnum": partial(_extreme, GREATER, lambda format, nan: True),
}
