"""The meaning of floating-point operations in z3."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import z3

from wavecc.analysis.domains import float_classes as fc
from wavecc.check.proofs.terms import Formula, NoMeaning, Term
from wavecc.ir.types import FLOAT, HALF, FloatType

DENORMAL_MODES = ("ieee", "preserve-sign", "positive-zero")
_FORMATS = {16: HALF, 32: FLOAT}


class Choice(NamedTuple):
    """How an operation uses the freedom that the IR leaves it."""

    #: The bits of a NaN result, if they are those of a NaN of the right format.
    nan: Formula
    #: Whether a zero result changes its sign under `nsz`.
    flips_zero: Formula


def _sort(format: FloatType) -> Formula:
    return z3.FPSort(format.exponent_bits, format.precision)


def number(bits: Formula) -> Formula:
    return z3.fpBVToFP(bits, _sort(_FORMATS[bits.size()]))


def sign_bit(bits: Formula) -> int:
    return _FORMATS[bits.size()].sign_bit


def in_classes(bits: Formula, classes: int) -> Formula:
    x, negative = number(bits), bits & sign_bit(bits) != 0
    quiet = bits & 1 << (_FORMATS[bits.size()].fraction_bits - 1) != 0
    kinds = {
        fc.POS_INF: z3.fpIsInf(x),
        fc.POS_NORMAL: z3.fpIsNormal(x),
        fc.POS_SUBNORMAL: z3.fpIsSubnormal(x),
        fc.POS_ZERO: z3.fpIsZero(x),
        fc.POS_QNAN: z3.And(z3.fpIsNaN(x), quiet),
        fc.POS_SNAN: z3.And(z3.fpIsNaN(x), z3.Not(quiet)),
    }
    return z3.Or(
        *(z3.And(test, z3.If(negative, bool(classes & fc.negated(k)), bool(classes & k))) for k, test in kinds.items())
    )


def _flushed(bits: Formula, mode: str) -> Formula:
    if mode == "ieee":
        return bits
    return z3.If(z3.fpIsSubnormal(number(bits)), bits & sign_bit(bits) * (mode == "preserve-sign"), bits)


def _remainder(a: Formula, b: Formula) -> Formula:
    """Only the special cases are spelled out. Otherwise the result is any number, which can only make proofs fail."""
    invalid = z3.Or(z3.fpIsNaN(a), z3.fpIsNaN(b), z3.fpIsInf(a), z3.fpIsZero(b))
    return z3.If(invalid, z3.fpNaN(a.sort()), z3.If(z3.fpIsZero(a), a, z3.FreshConst(a.sort())))


def _extremum(op: str) -> Callable[[Formula, Formula], Formula]:
    def apply(a: Formula, b: Formula) -> Formula:
        a_is_less = z3.Or(z3.fpLT(a, b), z3.And(z3.fpEQ(a, b), z3.fpIsNegative(a)))
        picked = z3.If(a_is_less == op.startswith("min"), a, b)
        if op.endswith("imum"):
            return z3.If(z3.fpIsNaN(a), a, z3.If(z3.fpIsNaN(b), b, picked))
        return z3.If(z3.fpIsNaN(a), b, z3.If(z3.fpIsNaN(b), a, picked))

    return apply


_ARITHMETIC: dict[str, Callable[..., Formula]] = {
    "fadd": lambda a, b: z3.fpAdd(z3.RNE(), a, b),
    "fsub": lambda a, b: z3.fpSub(z3.RNE(), a, b),
    "fmul": lambda a, b: z3.fpMul(z3.RNE(), a, b),
    "fdiv": lambda a, b: z3.fpDiv(z3.RNE(), a, b),
    "frem": _remainder,
    "fpext": lambda a: z3.fpToFP(z3.RNE(), a, _sort(FLOAT)),
    "fptrunc": lambda a: z3.fpToFP(z3.RNE(), a, _sort(HALF)),
    **{side + kind: _extremum(side + kind) for side in ("min", "max") for kind in ("num", "imum", "imumnum")},
}
_ON_SIGN: dict[str, Callable[..., Formula]] = {
    "fneg": lambda a: a ^ sign_bit(a),
    "fabs": lambda a: a & ~sign_bit(a),
    "copysign": lambda a, b: a & ~sign_bit(a) | b & sign_bit(a),
}


def apply(op: str, flags: frozenset[str], format: FloatType, args: Sequence[Term], mode: str, choice: Choice) -> Term:
    if loose := flags - {"nnan", "ninf", "nsz"}:
        raise NoMeaning(f"{min(loose)} allows results that the language reference does not pin down")
    operands = [arg.bits for arg in args]
    if op in _ON_SIGN:
        bits = _ON_SIGN[op](*operands)
    elif op in _ARITHMETIC:
        exact = _ARITHMETIC[op](*(number(_flushed(operand, mode)) for operand in operands))
        bits = z3.If(z3.fpIsNaN(exact), _nan(format, choice), _flushed(z3.fpToIEEEBV(exact), mode))
    else:
        raise NoMeaning(f"the operation {op} has no symbolic meaning")
    if "nsz" in flags:
        bits = z3.If(z3.And(z3.fpIsZero(number(bits)), choice.flips_zero), bits ^ format.sign_bit, bits)
    tests = [test for flag, test in (("nnan", z3.fpIsNaN), ("ninf", z3.fpIsInf)) if flag in flags]
    forbidden = [test(number(value)) for test in tests for value in (bits, *operands)]
    return Term(bits, z3.Or(*(arg.poison for arg in args), *forbidden), z3.Or(*(arg.undefined for arg in args)))


def _nan(format: FloatType, choice: Choice) -> Formula:
    default = z3.BitVecVal(format.exponent_mask | 1 << (format.fraction_bits - 1), format.width)
    if choice.nan.size() != format.width:
        return default
    return z3.If(z3.fpIsNaN(number(choice.nan)), choice.nan, default)


def skips_flush(source: Formula, target: Formula) -> Formula:
    """Like LLVM, we let a subnormal pass where an operation would have made it a zero."""
    return z3.And(z3.fpIsZero(number(source)), z3.fpIsSubnormal(number(target)))
