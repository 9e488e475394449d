"""Sets of float classes, and how each operation maps them. Nothing here walks a graph.

A set is a bit mask. Its low ten bits are those of `llvm.is.fpclass`, except that they stand for NaNs with a clear
sign bit only. Two more bits stand for the negative NaNs, so a set also says what is known of the sign.
"""

from collections.abc import Callable

from wavecc.ir import float_bits
from wavecc.ir.types import FloatType

(
    POS_SNAN,
    POS_QNAN,
    NEG_INF,
    NEG_NORMAL,
    NEG_SUBNORMAL,
    NEG_ZERO,
    POS_ZERO,
    POS_SUBNORMAL,
    POS_NORMAL,
    POS_INF,
    NEG_SNAN,
    NEG_QNAN,
) = (1 << bit for bit in range(12))

SNAN = POS_SNAN | NEG_SNAN
QNAN = POS_QNAN | NEG_QNAN
NAN = SNAN | QNAN
INF = POS_INF | NEG_INF
NORMAL = POS_NORMAL | NEG_NORMAL
SUBNORMAL = POS_SUBNORMAL | NEG_SUBNORMAL
ZERO = POS_ZERO | NEG_ZERO
FINITE = NORMAL | SUBNORMAL | ZERO
BELOW_ZERO = NEG_INF | NEG_NORMAL | NEG_SUBNORMAL
ABOVE_ZERO = POS_INF | POS_NORMAL | POS_SUBNORMAL
NONZERO = BELOW_ZERO | ABOVE_ZERO
NEGATIVE = BELOW_ZERO | NEG_ZERO
POSITIVE = ABOVE_ZERO | POS_ZERO
SIGN_SET = NEGATIVE | NEG_SNAN | NEG_QNAN
SIGN_CLEAR = POSITIVE | POS_SNAN | POS_QNAN
ANY = SIGN_SET | SIGN_CLEAR

#: The classes of numbers, from least to greatest.
ASCENDING = (NEG_INF, NEG_NORMAL, NEG_SUBNORMAL, NEG_ZERO, POS_ZERO, POS_SUBNORMAL, POS_NORMAL, POS_INF)


def from_test_mask(mask: int) -> int:
    """The set that a mask of `llvm.is.fpclass` accepts."""
    return mask & 0x3FF | (mask & 3) << 10


def classify(format: FloatType, bits: int) -> int:
    found = float_bits.classify(format, bits)
    return negated(found) if found & NAN and bits & format.sign_bit else found


def negated(classes: int) -> int:
    numbers = int(f"{classes >> 2 & 0xFF:08b}"[::-1], 2)
    return numbers << 2 | (classes & 3) << 10 | classes >> 10


def either_sign(classes: int) -> int:
    return classes | negated(classes)


def absolute(classes: int) -> int:
    return either_sign(classes) & SIGN_CLEAR


def copy_sign(magnitude: int, sign: int) -> int:
    return either_sign(magnitude) & (_when(sign & SIGN_SET, SIGN_SET) | _when(sign & SIGN_CLEAR, SIGN_CLEAR))


def flushed(classes: int, mode: str) -> int:
    """Adds the zeros that subnormals may become under one half of a "denormal-fp-math" attribute."""
    if mode == "ieee":
        return classes
    from_negative = {"preserve-sign": NEG_ZERO, "positive-zero": POS_ZERO}.get(mode, ZERO)
    return classes | _when(classes & POS_SUBNORMAL, POS_ZERO) | _when(classes & NEG_SUBNORMAL, from_negative)


def _when(condition: object, classes: int) -> int:
    return classes if condition else 0


def _nan_if(invalid: object, *operands: int) -> int:
    """IR arithmetic may pass a signalling NaN on, but never makes one."""
    merged = 0
    for operand in operands:
        merged |= operand
    return _when(invalid or merged & NAN, QNAN) | _when(merged & SNAN, SNAN)


def _product_sign(a: int, b: int) -> int:
    alike = (a & POSITIVE and b & POSITIVE) or (a & NEGATIVE and b & NEGATIVE)
    unlike = (a & POSITIVE and b & NEGATIVE) or (a & NEGATIVE and b & POSITIVE)
    return _when(alike, POSITIVE) | _when(unlike, NEGATIVE)


def _same_sign(a: int) -> int:
    return _when(a & ABOVE_ZERO, POSITIVE) | _when(a & BELOW_ZERO, NEGATIVE) | a & ZERO


def add(a: int, b: int) -> int:
    nan = _nan_if((a & POS_INF and b & NEG_INF) or (a & NEG_INF and b & POS_INF), a, b)
    signs = _when((a | b) & BELOW_ZERO, BELOW_ZERO) | _when((a | b) & ABOVE_ZERO, ABOVE_ZERO)
    return nan | signs | POS_ZERO | a & b & NEG_ZERO


def multiply(a: int, b: int) -> int:
    numbers = _product_sign(a, b) & (ANY if a & NONZERO and b & NONZERO else ZERO)
    return _nan_if((a & ZERO and b & INF) or (a & INF and b & ZERO), a, b) | numbers


def square(a: int) -> int:
    return _nan_if(False, a) | POSITIVE


def divide(a: int, b: int) -> int:
    numbers = _product_sign(a, b) & (ANY if a & NONZERO else ZERO)
    return _nan_if((a & ZERO and b & ZERO) or (a & INF and b & INF), a, b) | numbers


def remainder(a: int, b: int) -> int:
    return _nan_if(a & INF or b & ZERO, a, b) | _same_sign(a) & FINITE


def fused(product: int, addend: int) -> int:
    """An unrounded product can be a negative number too small to survive the sum."""
    return add(product, addend) | _when(product & BELOW_ZERO, NEG_ZERO)


def _extremum(a: int, b: int, below: int) -> int:
    """The numbers that one of `a` and `b` can be if the other is not in `below` of it; zeros may come in any order."""
    numbers = (a | b) & ~NAN
    return numbers & ~below if not a & (below | NAN) or not b & (below | NAN) else numbers


def _min_max_num(below: int) -> Callable[[int, int], int]:
    """A signalling NaN may count as a missing operand or make the result NaN."""
    return lambda a, b: _extremum(a, b, below) | _when((a & NAN and b & NAN) or (a | b) & SNAN, _nan_if(True, a, b))


def _min_max_imum_num(below: int) -> Callable[[int, int], int]:
    return lambda a, b: _extremum(a, b, below) | _when(a & NAN and b & NAN, _nan_if(True, a, b))


def _min_max_imum(below: int) -> Callable[[int, int], int]:
    return lambda a, b: _extremum(a & ~NAN, b & ~NAN, below) | _nan_if(False, a, b)


def _rounded(a: int) -> int:
    return _nan_if(False, a) | a & INF | _same_sign(a) & (NORMAL | ZERO)


def _square_root(a: int) -> int:
    numbers = a & (ZERO | POS_INF) | _when(a & (POS_NORMAL | POS_SUBNORMAL), POS_NORMAL)
    return _nan_if(a & BELOW_ZERO, a) | numbers


def _logarithm(a: int) -> int:
    return _nan_if(a & BELOW_ZERO, a) | FINITE | a & POS_INF | _when(a & ZERO, NEG_INF)


def scaled(a: int) -> int:
    """`a` times a positive power of two, or rounded to a narrower format."""
    return _nan_if(False, a) | _same_sign(a)


UNARY: dict[str, Callable[[int], int]] = {
    **dict.fromkeys(("floor", "ceil", "llvm_trunc", "rint", "nearbyint", "round", "roundeven"), _rounded),
    **dict.fromkeys(("exp", "exp2", "exp10"), lambda a: _nan_if(False, a) | POSITIVE),
    **dict.fromkeys(("log", "log2", "log10"), _logarithm),
    **dict.fromkeys(("sin", "cos"), lambda a: _nan_if(a & INF, a) | FINITE),
    "sqrt": _square_root,
    "canonicalize": lambda a: _when(a & NAN, QNAN) | a & ~NAN,
    "fptrunc": scaled,
    "fptrunc_round": scaled,
    "fpext": lambda a: _nan_if(False, a) | a & ~NAN | (a & POS_SUBNORMAL) << 1 | (a & NEG_SUBNORMAL) >> 1,
}

BINARY: dict[str, Callable[[int, int], int]] = {
    "fadd": add,
    "fsub": lambda a, b: add(a, negated(b)),
    "fmul": multiply,
    "fdiv": divide,
    "frem": remainder,
    "maxnum": _min_max_num(BELOW_ZERO),
    "minnum": _min_max_num(ABOVE_ZERO),
    "maximum": _min_max_imum(BELOW_ZERO),
    "minimum": _min_max_imum(ABOVE_ZERO),
    "maximumnum": _min_max_imum_num(BELOW_ZERO),
    "minimumnum": _min_max_imum_num(ABOVE_ZERO),
}
