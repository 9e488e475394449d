"""The three instructions around the Newton-Raphson steps of a correctly rounded division, and v_trig_preop."""

import math
from functools import cache
from typing import Any

import numpy as np

from wavecc.emulator.floats import FORMATS, Doubles, fused_multiply_add

# For each width: the power of two to scale by, the difference of exponents that may overflow, and the bias.
_LIMITS = {16: (0, 0, 15), 32: (64, 96, 127), 64: (128, 768, 1023)}


def _exponent(value: Doubles, width: int) -> Any:
    """The biased exponent field."""
    bias = _LIMITS[width][2]
    field = np.where(value == 0, 0, np.maximum(np.frexp(value)[1] + bias - 1, 0))
    return np.where(np.isfinite(value), field, 2 * bias + 1)


def div_scale(width: int, value: Doubles, denominator: Doubles, numerator: Doubles) -> tuple[Doubles, Any]:
    """`value`, which is one of the others, moved away from denormals; and whether the quotient is then scaled."""
    shift, overflowing, _ = _LIMITS[width]
    tiny = FORMATS[width].smallest_normal
    tiny_reciprocal = abs(denominator) > 1 / tiny
    tiny_quotient = abs(numerator) < abs(denominator) * tiny
    is_denominator, is_numerator = value == denominator, value == numerator
    cases = [
        (_exponent(numerator, width) - _exponent(denominator, width) >= overflowing, shift * is_denominator, True),
        (abs(denominator) < tiny, shift, False),
        (tiny_reciprocal & tiny_quotient, -shift * is_denominator, True),
        (tiny_reciprocal, -shift, False),
        (tiny_quotient, shift * is_numerator, True),
        (_exponent(numerator, width) <= FORMATS[width].fraction_bits + 1, shift, False),
    ]
    power: Any = 0
    scaled: Any = False
    for condition, own_power, own_scaled in reversed(cases):
        power, scaled = np.where(condition, own_power, power), np.where(condition, own_scaled, scaled)
    has_zero = (numerator == 0) | (denominator == 0)
    return np.where(has_zero, np.nan, np.ldexp(value, power)), scaled & ~has_zero


def div_fmas(width: int, a: Doubles, b: Doubles, quotient: Doubles, scaled: Any) -> Doubles:
    shift = _LIMITS[width][0]
    return fused_multiply_add(width, a, b, quotient, np.where(abs(quotient) >= 1, shift, -shift) * scaled)


def div_fixup(width: int, quotient: Doubles, denominator: Doubles, numerator: Doubles) -> Doubles:
    plain = numerator / denominator
    ordinary = np.isfinite(numerator) & np.isfinite(denominator) & (numerator != 0) & (denominator != 0)
    magnitude = np.where(np.isnan(quotient), np.inf, abs(quotient))
    if width > 16:
        gap = _exponent(denominator, width) - _exponent(numerator, width)
        magnitude = np.where(gap > _LIMITS[width][2] + FORMATS[width].fraction_bits, 0.0, magnitude)
    return np.where(ordinary, np.copysign(magnitude, plain), plain)


@cache
def _two_over_pi(bits: int) -> int:
    """So many bits after the point, by Machin's formula."""
    one = 1 << (bits + 32)

    def arctangent_of_inverse(n: int) -> int:
        return sum((-1) ** (k // 2) * (one // (k * n**k)) for k in range(1, int(bits / math.log2(n)) + 20, 2))

    return (2 * one << bits) // (16 * arctangent_of_inverse(5) - 4 * arctangent_of_inverse(239))


def segment_of_two_over_pi(angle: Doubles, segment: Any) -> Doubles:
    """53 bits of 2/pi, from where they start to matter for the fraction of the angle's product with it."""
    values = []
    for exponent, number in zip(_exponent(angle, 64).tolist(), segment.tolist(), strict=True):
        skipped = 53 * (number & 31) + max(exponent - 1077, 0)
        bits = _two_over_pi(1201) << skipped >> (1201 - 53) & (1 << 53) - 1
        values.append(math.ldexp(bits, -53 - skipped + 128 * (exponent >= 1968)))
    return np.array(values)
