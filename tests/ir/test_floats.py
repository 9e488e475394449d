"""Exact floating point, against MPFR."""

import random

import gmpy2
import pytest

from wavecc.ir import float_bits, floats
from wavecc.ir.attributes import Attributes
from wavecc.ir.denormals import denormal_mode, flush
from wavecc.ir.types import BFLOAT, DOUBLE, FLOAT, FP128, HALF, PPC_FP128, X86_FP80

FORMATS = [HALF, BFLOAT, FLOAT, DOUBLE, X86_FP80, FP128]
MPFR_ROUNDINGS = {
    "tonearest": gmpy2.RoundToNearest,
    "towardzero": gmpy2.RoundToZero,
    "upward": gmpy2.RoundUp,
    "downward": gmpy2.RoundDown,
}
MPFR_OPERATIONS = {"fadd": ("add", 2), "fsub": ("sub", 2), "fmul": ("mul", 2), "fdiv": ("div", 2)}
MPFR_OPERATIONS |= {"fma": ("fma", 3), "sqrt": ("sqrt", 1)}


def draw(rng, format):
    top = (1 << format.exponent_bits) - 1
    exponent = rng.choice([0, 0, 1, 2, top, top - 1, format.bias, format.bias + 1, rng.randrange(top)])
    size = 1 << format.fraction_bits
    fraction = rng.choice([0, 0, 1, size - 1, size // 2, rng.randrange(size), rng.randrange(size)])
    leading = size if format is X86_FP80 and exponent else 0
    return rng.getrandbits(1) * format.sign_bit | exponent << format.exponent_shift | leading | fraction


def exact(format, bits):
    """Decoded from the fields, independently of the code under test."""
    sign = "-" if bits & format.sign_bit else "+"
    exponent = (bits & format.exponent_mask) >> format.exponent_shift
    fraction = bits % (1 << format.fraction_bits)
    if exponent == (1 << format.exponent_bits) - 1:
        return gmpy2.mpfr("nan" if fraction else sign + "inf")
    mantissa = fraction + (bool(exponent) << format.fraction_bits)
    return gmpy2.mpfr(f"{sign}0x{mantissa:x}p{max(exponent, 1) - format.bias - format.fraction_bits}", 128, 16)


def context(format, rounding):
    smallest = 3 - format.bias - format.precision
    return gmpy2.context(
        precision=format.precision,
        emin=smallest,
        emax=format.bias + 1,
        subnormalize=True,
        round=MPFR_ROUNDINGS[rounding],
    )


def same(a, b):
    return (a.is_nan() and b.is_nan()) or (a == b and a.is_signed() == b.is_signed())


@pytest.mark.parametrize("format", FORMATS, ids=str)
@pytest.mark.parametrize("op", MPFR_OPERATIONS)
def test_arithmetic_rounds_correctly(format, op):
    rng = random.Random(op)
    name, arity = MPFR_OPERATIONS[op]
    for rounding in MPFR_ROUNDINGS:
        reference = getattr(context(format, rounding), name)
        for _ in range(150):
            operands = [draw(rng, format) for _ in range(arity)]
            ours = floats.OPERATIONS[op](format, *operands, rounding)
            assert same(exact(format, ours), reference(*(exact(format, x) for x in operands))), (operands, rounding)


@pytest.mark.parametrize("format", FORMATS, ids=str)
def test_remainders_comparisons_and_conversions(format):
    rng = random.Random(1)
    nearest = context(format, "tonearest")
    for _ in range(300):
        a, b, source = draw(rng, format), draw(rng, format), rng.choice(FORMATS)
        x, y, other = exact(format, a), exact(format, b), draw(rng, source)
        assert same(exact(format, floats.remainder(format, a, b)), nearest.fmod(x, y))
        assert same(exact(format, floats.remainder(format, a, b, "tonearest")), nearest.remainder(x, y))
        assert floats.compare("fcmp_olt", format, a, b) == (x < y)
        assert floats.compare("fcmp_une", format, a, b) == (x != y)
        assert same(exact(format, floats.OPERATIONS["floor"](format, a)), nearest.rint_floor(x))
        assert same(exact(format, floats.OPERATIONS["round"](format, a)), nearest.rint_round(x))
        converted = nearest.mul(exact(source, other), gmpy2.mpfr(1))
        assert same(exact(format, float_bits.convert(source, format, other)), converted)


def test_a_nan_operand_is_quieted_and_keeps_its_payload():
    assert floats.add(FLOAT, 0x3F800000, 0xFF800001) == 0xFFC00001
    assert float_bits.convert(FLOAT, DOUBLE, 0x7F800001) == 0x7FF8000020000000


@pytest.mark.parametrize(
    ("op", "with_quiet", "with_signalling"),
    [("minnum", 0x3C00, 0x7E01), ("minimum", 0x7E00, 0x7E01), ("minimumnum", 0x3C00, 0x3C00)],
)
def test_the_three_minimums_differ_on_nans(op, with_quiet, with_signalling):
    minimum = floats.OPERATIONS[op]
    assert (minimum(HALF, 0x3C00, 0x7E00), minimum(HALF, 0x7C01, 0x3C00)) == (with_quiet, with_signalling)
    assert minimum(HALF, 0, 0x8000) == minimum(HALF, 0x8000, 0) == 0x8000


def test_a_pair_of_doubles_holds_what_one_cannot():
    one, tiny = float_bits.encode(PPC_FP128, 1), float_bits.encode(PPC_FP128, 1, -100)
    total = floats.add(PPC_FP128, one, tiny)
    assert total == 0x3FF0000000000000_39B0000000000000
    assert floats.subtract(PPC_FP128, total, one) == tiny


def test_the_f32_mode_overrides_the_general_one_for_float_alone():
    attributes = Attributes('"denormal-fp-math"="dynamic" "denormal-fp-math-f32"="ieee,preserve-sign"')
    assert denormal_mode(attributes, FLOAT) == ("ieee", "preserve-sign")
    assert denormal_mode(attributes, HALF) == ("dynamic", "dynamic")
    treatments = ["ieee", "preserve-sign", "positive-zero", "dynamic"]
    assert [flush(HALF, 0x8001, treatment) for treatment in treatments] == [0x8001, 0x8000, 0, None]
