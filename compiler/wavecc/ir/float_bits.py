"""Floats as bit patterns: their classes, their exact values, and rounding an exact value to a format."""

import math
from collections.abc import Callable
from struct import Struct
from typing import Literal

from wavecc.ir.types import DOUBLE, FLOAT, HALF, PPC_FP128, X86_FP80, FloatType

# Named as constrained intrinsics name them.
Rounding = Literal["tonearest", "tonearestaway", "towardzero", "upward", "downward"]
ROUNDINGS: tuple[Rounding, ...] = ("tonearest", "tonearestaway", "towardzero", "upward", "downward")

# The bits of llvm.is.fpclass. Those of the positive classes mirror the negative ones.
SIGNALLING_NAN, QUIET_NAN, NEGATIVE_INFINITY, NEGATIVE_NORMAL, NEGATIVE_DENORMAL, NEGATIVE_ZERO = 1, 2, 4, 8, 16, 32
POSITIVE_ZERO, POSITIVE_DENORMAL, POSITIVE_NORMAL, POSITIVE_INFINITY = 64, 128, 256, 512

# The formats that `struct` converts: a double is wide enough that rounding twice is harmless in + - * / and sqrt.
NATIVE = {HALF: Struct(">e"), FLOAT: Struct(">f"), DOUBLE: Struct(">d")}
_LOW_DOUBLE = (1 << 64) - 1


def _leading_bit(format: FloatType) -> int:
    return 1 << 63 if format is X86_FP80 else 0


def _quiet_bit(format: FloatType) -> int:
    return 1 << (format.exponent_shift - 1 - (format is X86_FP80))


def infinity(format: FloatType, negative: bool = False) -> int:
    return zero(format, negative) | format.exponent_mask | _leading_bit(format)


def zero(format: FloatType, negative: bool = False) -> int:
    return format.sign_bit if negative else 0


def default_nan(format: FloatType) -> int:
    return infinity(format) | _quiet_bit(format)


def quiet(format: FloatType, nan: int) -> int:
    return nan | default_nan(format)


def is_negative(format: FloatType, bits: int) -> bool:
    """Whether the sign bit is set, in zeros and NaNs too."""
    return bits >= format.sign_bit


def _magnitude(format: FloatType, bits: int) -> int:
    return bits & format.sign_bit - (1 << 64 if format is PPC_FP128 else 1)


def is_zero(format: FloatType, bits: int) -> bool:
    return _magnitude(format, bits) == 0


def is_infinite(format: FloatType, bits: int) -> bool:
    return _magnitude(format, bits) == infinity(format)


def is_nan(format: FloatType, bits: int) -> bool:
    if format is X86_FP80 and bits & format.exponent_mask and not bits >> 63 & 1:
        return True  # the x87 rejects a normal exponent without a leading one
    return bits & format.exponent_mask == format.exponent_mask and not is_infinite(format, bits)


def is_finite(format: FloatType, bits: int) -> bool:
    return bits & format.exponent_mask != format.exponent_mask and not (format is X86_FP80 and is_nan(format, bits))


def is_signalling(format: FloatType, bits: int) -> bool:
    return is_nan(format, bits) and not bits & _quiet_bit(format)


def is_denormal(format: FloatType, bits: int) -> bool:
    if format is PPC_FP128:
        return is_denormal(DOUBLE, bits >> 64) or is_denormal(DOUBLE, bits & _LOW_DOUBLE)
    return not bits & (format.exponent_mask | _leading_bit(format)) and not is_zero(format, bits)


def classify(format: FloatType, bits: int) -> int:
    """The one bit of llvm.is.fpclass that the value has."""
    negative = is_negative(format, bits)
    if is_nan(format, bits):
        return SIGNALLING_NAN if is_signalling(format, bits) else QUIET_NAN
    if is_infinite(format, bits):
        return NEGATIVE_INFINITY if negative else POSITIVE_INFINITY
    if is_zero(format, bits):
        return NEGATIVE_ZERO if negative else POSITIVE_ZERO
    if is_denormal(format, bits):
        return NEGATIVE_DENORMAL if negative else POSITIVE_DENORMAL
    return NEGATIVE_NORMAL if negative else POSITIVE_NORMAL


def decode(format: FloatType, bits: int) -> tuple[int, int]:
    """A finite value as a signed mantissa and an exponent: it equals mantissa * 2**exponent."""
    if format is PPC_FP128:
        return exact_sum(decode(DOUBLE, bits >> 64), decode(DOUBLE, bits & _LOW_DOUBLE))
    biased = (bits & format.exponent_mask) >> format.exponent_shift
    mantissa = bits & (1 << format.exponent_shift) - 1
    if biased:
        mantissa |= 1 << format.fraction_bits
    return -mantissa if bits >= format.sign_bit else mantissa, (biased or 1) - format.bias - format.fraction_bits


def exact_sum(a: tuple[int, int], b: tuple[int, int]) -> tuple[int, int]:
    exponent = min(a[1], b[1])
    return (a[0] << (a[1] - exponent)) + (b[0] << (b[1] - exponent)), exponent


def round_shift(mantissa: int, places: int, rounding: Rounding) -> int:
    """mantissa / 2**places, rounded to an integer."""
    if places <= 0:
        return mantissa << -places
    places = min(places, mantissa.bit_length() + 2)
    floor, rest = mantissa >> places, mantissa & (1 << places) - 1
    if not rest or rounding == "downward":
        return floor
    if rounding in ("upward", "towardzero"):
        return floor + (rounding == "upward" or mantissa < 0)
    half = 1 << (places - 1)
    if rest == half:
        return floor + (floor & 1 if rounding == "tonearest" else mantissa > 0)
    return floor + (rest > half)


def encode(format: FloatType, mantissa: int, exponent: int = 0, rounding: Rounding = "tonearest") -> int:
    """mantissa * 2**exponent, rounded to the format. An exact zero is positive."""
    if not mantissa:
        return 0
    negative = mantissa < 0
    smallest = 1 - format.bias - (DOUBLE if format is PPC_FP128 else format).fraction_bits
    unit = max(exponent + mantissa.bit_length() - format.precision, smallest)
    rounded = round_shift(mantissa, unit - exponent, rounding)
    if format is PPC_FP128:
        return _pair_of_doubles(rounded, unit) if rounded else zero(format, negative)
    # The leading one adds to the exponent field, which also takes care of denormals and of a carry.
    bits = ((unit - smallest) << format.fraction_bits) + abs(rounded)
    overflow = ((1 << format.exponent_bits) - 1) << format.fraction_bits
    if bits >= overflow:
        bits = overflow - (rounding in ("towardzero", "upward" if negative else "downward"))
    if format is X86_FP80 and bits >> 63:
        bits = bits >> 63 << 64 | 1 << 63 | bits & (1 << 63) - 1
    return bits | format.sign_bit if negative else bits


def _pair_of_doubles(mantissa: int, exponent: int) -> int:
    high = encode(DOUBLE, mantissa, exponent)
    if is_infinite(DOUBLE, high):
        return high << 64
    return high << 64 | encode(DOUBLE, *exact_sum((mantissa, exponent), decode(DOUBLE, high ^ DOUBLE.sign_bit)))


def convert(source: FloatType, target: FloatType, bits: int, rounding: Rounding = "tonearest") -> int:
    """fpext and fptrunc. A NaN is quieted and keeps the top of its payload."""
    negative = is_negative(source, bits)
    if is_finite(source, bits):
        return encode(target, *decode(source, bits), rounding) | zero(target, negative)
    if is_infinite(source, bits):
        return infinity(target, negative)
    payload = bits % _quiet_bit(source) * _quiet_bit(target) // _quiet_bit(source)
    return quiet(target, zero(target, negative) | payload & ~(_LOW_DOUBLE if target is PPC_FP128 else 0))


def to_python(format: FloatType, bits: int) -> float:
    """The nearest Python float, which is exact for formats of up to 64 bits. NaN payloads are not kept."""
    if format not in NATIVE:
        format, bits = DOUBLE, convert(format, DOUBLE, bits)
    number: float = NATIVE[format].unpack(bits.to_bytes(format.width >> 3))[0]
    return number


def from_python(format: FloatType, number: float) -> int:
    """The nearest value of the format. Every NaN becomes the default one."""
    if math.isnan(number):
        return default_nan(format)
    if format not in NATIVE:
        return convert(DOUBLE, format, from_python(DOUBLE, number))
    try:
        return int.from_bytes(NATIVE[format].pack(number))
    except OverflowError:
        return infinity(format, number < 0)


def natively(function: Callable[[float, float], float], format: FloatType, a: int, b: int) -> int | None:
    """A basic operation on the host's doubles, if that gives the exact answer and it is not a NaN."""
    codec = NATIVE.get(format)
    if codec is None:
        return None
    size = codec.size
    try:
        result = function(codec.unpack(a.to_bytes(size))[0], codec.unpack(b.to_bytes(size))[0])
        return int.from_bytes(codec.pack(result)) if result == result else None
    except ArithmeticError:
        return None
