"""Floating-point lanes. Every format is computed in doubles, and rounded once to its own."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecc.emulator.interface import primitive
from wavecc.emulator.wave import Flags, Lanes, Mode

Doubles = NDArray[np.float64]


class Format(NamedTuple):
    dtype: Any
    unsigned: Any
    fraction_bits: int
    smallest_normal: float


FORMATS = {
    16: Format(np.float16, np.uint16, 10, 2.0**-14),
    32: Format(np.float32, np.uint32, 23, 2.0**-126),
    64: Format(np.float64, np.uint64, 52, 2.0**-1022),
}
_QUIET = 1 << 51


@primitive
def flushed(value: Doubles, width: int) -> Doubles:
    return np.where(abs(value) < FORMATS[width].smallest_normal, np.copysign(0.0, value), value)


@primitive
def rounded(value: Doubles, width: int) -> Doubles:
    return value.astype(FORMATS[width].dtype).astype(np.float64)


@primitive
def from_bits(bits: Lanes, width: int) -> Doubles:
    format_ = FORMATS[width]
    value: Doubles = bits.astype(format_.unsigned).view(format_.dtype).astype(np.float64)
    return value


@primitive
def from_bits_signalling(bits: Lanes, width: int) -> Doubles:
    """Like `from_bits`, but a signalling NaN stays one."""
    value = from_bits(bits, width)
    was_quiet = bits >> (FORMATS[width].fraction_bits - 1) & 1
    return np.where(np.isnan(value), value.view(np.int64) & ~_QUIET | was_quiet << 51, value.view(np.int64)).view(
        np.float64
    )


@primitive
def to_bits(value: Doubles, width: int, keep_denormals: bool) -> Lanes:
    """Round to the format. A NaN comes out quiet."""
    format_ = FORMATS[width]
    if not keep_denormals:
        value = flushed(rounded(value, width), width)
    bits: Lanes = value.astype(format_.dtype).view(format_.unsigned).astype(np.int64)
    return bits | np.isnan(value).astype(np.int64) << (format_.fraction_bits - 1)


@primitive
def saturated(value: Doubles, type_: str) -> Lanes:
    width = int(type_[1:])
    least = -(1 << (width - 1)) if type_[0] == "i" else 0
    clipped: Doubles = np.minimum(np.maximum(np.where(np.isnan(value), 0.0, value), least), least + (1 << width) - 1)
    return clipped.astype(np.int64)


def to_brain_bits(value: Doubles) -> Lanes:
    """Round to float, and then to bfloat."""
    bits = to_bits(value, 32, True)
    return np.where(np.isnan(value), bits, bits + 0x7FFF + (bits >> 16 & 1)) >> 16


def convert(mode: Mode, bits: Lanes, source: int, result: int) -> Lanes:
    value = from_bits(bits, source)
    return to_bits(value if mode.keeps_inputs(source) else flushed(value, source), result, mode.keeps_outputs(result))


@primitive
def is_signalling(value: Doubles) -> Flags:
    signalling: Flags = np.isnan(value) & (value.view(np.int64) & _QUIET == 0)
    return signalling


@primitive
def fused_multiply_add(width: int, a: Doubles, b: Doubles, c: Doubles, scale: Any = 0) -> Doubles:
    """(a * b + c) * 2**scale, in a double that rounds to the format as the exact result would."""
    if width == 64:
        scales = np.broadcast_to(scale, a.shape).tolist()
        return np.array(list(map(_fused_double, a.tolist(), b.tolist(), c.tolist(), scales)))
    # The product is exact. Rounding the sum to odd keeps the second rounding from going wrong.
    product = a * b
    total = product + c
    part_of_c = total - product
    error = (product - (total - part_of_c)) + (c - part_of_c)
    adjust = (error != 0) & np.isfinite(total) & (total.view(np.int64) & 1 == 0)
    odd: Doubles = np.ldexp(np.where(adjust, np.nextafter(total, np.copysign(np.inf, error)), total), scale)
    return odd


def _fused_double(a: float, b: float, c: float, scale: int) -> float:
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    (a_top, a_bottom), (b_top, b_bottom), (c_top, c_bottom) = (value.as_integer_ratio() for value in (a, b, c))
    top = a_top * b_top * c_bottom + c_top * a_bottom * b_bottom
    if top == 0:
        return a * b + c
    factor = Fraction(2) ** scale if scale else 1
    try:
        return top * factor.numerator / (a_bottom * b_bottom * c_bottom * factor.denominator)
    except OverflowError:
        return math.inf if top > 0 else -math.inf
