"""One result that the IR allows each float operation, in terms of the functions that the instructions use."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wavecc.check.interpreter.floats import effective_flags
from wavecc.check.proofs import reals
from wavecc.check.proofs.elements import Element, is_ieee
from wavecc.check.proofs.numbers import Flag, Number, from_bits
from wavecc.check.proofs.reals import FORMATS, Real, approximation, flushed, where
from wavecc.check.proofs.terms import Formula, NoMeaning, both, either
from wavecc.ir.denormals import denormal_mode
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import FloatType, scalar_width


class Choices(NamedTuple):
    """Which to take, where the IR allows either of two results."""

    fuses: bool  # a product and a sum are rounded once
    ignores_signalling: bool  # minnum and maxnum take a signalling NaN for a quiet one


def _extremum(is_least: bool, spreads_nan: bool, a: Real, b: Real) -> Real:
    is_less = (a < b) | (a == b) & Flag(a.sign)
    picked = where(is_less if is_least else ~is_less, a, b)
    return where(Flag(a.is_nan), a if spreads_nan else b, where(Flag(b.is_nan), b if spreads_nan else a, picked))


def _median(a: Real, b: Real, c: Real) -> Real:
    least, most = partial(_extremum, True, False), partial(_extremum, False, False)
    has_nan = Flag(either(a.is_nan, b.is_nan, c.is_nan))
    return where(has_nan, least(least(a, b), c), most(least(a, b), least(most(a, b), c)))


def _rounded(value: Real) -> Real:
    return Real(value.bits)


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "fadd": lambda a, b: a + b,
    "fsub": lambda a, b: a - b,
    "fmul": lambda a, b: a * b,
    "fma": lambda a, b, c: reals.fused_multiply_add(a.width, a, b, c),
    "canonicalize": lambda a: a,
    "floor": np.floor,
    "ceil": np.ceil,
    "llvm_trunc": np.trunc,
    **dict.fromkeys(("rint", "nearbyint", "roundeven"), np.rint),
    **{
        side + kind: partial(_extremum, side == "min", kind == "imum")
        for side in ("min", "max")
        for kind in ("num", "imum", "imumnum")
    },
    "amdgcn_fmed3": _median,
    "amdgcn_fmul_legacy": lambda a, b: where((a == 0) | (b == 0), 0.0, a * b),
}
# These name an instruction, which in single precision takes and gives no denormals.
_HARDWARE: dict[str, Callable[..., Any]] = {
    "amdgcn_rcp": lambda a: 1 / a,
    "amdgcn_rsq": lambda a: 1 / approximation("sqrt", a),
    "amdgcn_sqrt": np.sqrt,
    "amdgcn_exp2": np.exp2,
    "amdgcn_log": np.log2,
}
_ON_SIGN: dict[str, Callable[..., Real]] = {
    "fneg": lambda a: -a,
    "fabs": abs,
    "copysign": lambda a, b: a.with_sign(b.sign),
}
_ORDERS: dict[str, Callable[..., Any]] = {
    "eq": np.equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "ne": lambda a, b: (a < b) | (a > b),
}


def _compare(predicate: str, a: Real, b: Real) -> Number:
    unordered = Flag(either(a.is_nan, b.is_nan))
    fixed = {"false": Flag(False), "true": Flag(True), "ord": ~unordered, "uno": unordered}
    if predicate in fixed:
        return fixed[predicate]
    return _ORDERS[predicate[1:]](a, b) | unordered & Flag(predicate[0] == "u")  # type: ignore[no-any-return]


def in_classes(value: Real, classes: Number) -> Formula:
    """As `llvm.is.fpclass` numbers them."""
    is_denormal = value.size != flushed(value).size
    kinds = [value.size == 0, is_denormal, both(~is_denormal, value.size != 0, ~value.is_infinite), value.is_infinite]
    tests = [both(value.sign, kind) for kind in kinds[::-1]] + [both(~value.sign, kind) for kind in kinds]
    tests = [value.is_signalling, both(value.is_nan, ~value.is_signalling), *(both(~value.is_nan, t) for t in tests)]
    return either(*(both(test, (classes >> bit & 1 != 0).truth) for bit, test in enumerate(tests)))


def _to_integer(op: str, value: Real, width: int) -> Element:
    """Out of range it is poison, and the instructions for 32 bits do for the rest."""
    if width > 32:
        raise NoMeaning(f"{op} to more than 32 bits")
    is_signed, format = op == "fptosi", FORMATS[value.width]
    limit = 1 << (width - is_signed)
    too_high = value >= limit if limit.bit_length() <= format.bias + 1 else Flag(value.is_infinite)
    too_low = value <= -1 if not is_signed else Flag(value.is_infinite)
    if is_signed and limit.bit_length() <= format.bias + 1:
        too_low = value <= -limit - 1 if width <= format.precision else value < -limit
    size = 16 if width <= 16 and value.width == 16 else 32
    result = reals.saturated(value, f"{'i' if is_signed else 'u'}{size}")
    return Element(result.bits(width), either(value.is_nan, too_high.truth, too_low.truth))


def with_flags(instruction: Instruction, result: Element, *operands: Real) -> Element:
    flags = effective_flags(instruction)
    if not flags or (not isinstance(instruction.type.scalar, FloatType) and not operands):
        return result
    is_float = is_ieee(instruction.type)
    values = [*operands, *([Real(result.bits)] if is_float else [])]
    broken = [each.is_nan for each in values if "nnan" in flags] + [
        each.is_infinite for each in values if "ninf" in flags
    ]
    any_zero = either(result.any_zero, is_float and "nsz" in flags)
    return result._replace(poison=either(result.poison, *broken), any_zero=any_zero)


class FloatOperation:
    def __init__(self, instruction: Instruction, choices: Choices) -> None:
        self._instruction, self._op, self._choices = instruction, instruction.op, choices
        types = [each.type for each in (instruction, *instruction.args) if isinstance(each.type.scalar, FloatType)]
        if not all(map(is_ieee, types)):
            raise NoMeaning(f"{self._op} of {types[0].scalar}")

    def _flush(self, value: Real, is_input: bool) -> Real:
        mode = denormal_mode(self._instruction.function.attributes, FORMATS[value.width])
        treatment = mode.input if is_input else mode.output
        if treatment not in ("ieee", "preserve-sign"):
            raise NoMeaning(f"the denormal mode {treatment}")
        return flushed(value) if treatment != "ieee" or (self._op in _HARDWARE and value.width == 32) else value

    def _result(self, value: Real) -> Element:
        return Element(reals.to_bits(self._flush(value, False), value.width, True).bits(value.width), any_nan=True)

    def __call__(self, *operands: Element) -> Element:
        op, width = self._op, scalar_width(self._instruction.type)
        values = [
            Real(each.bits) for each, arg in zip(operands, self._instruction.args, strict=True) if is_ieee(arg.type)
        ]
        if op in _ON_SIGN:
            result = (operands[0] if op == "fneg" else Element(None))._replace(bits=_ON_SIGN[op](*values).bits)
        elif op in ("is_fpclass", "amdgcn_class"):
            result = Element(Flag(in_classes(values[0], from_bits(operands[1].bits))).bits(1))
        elif op in ("sitofp", "uitofp"):
            whole = from_bits(operands[0].bits)
            result = self._result(
                reals.converted(whole.signed(operands[0].bits.size()) if op[0] == "s" else whole, width)
            )
        else:
            result = self.compute(op, width, *(self._flush(each, True) for each in values))
        result = result._replace(poison=either(result.poison, *(each.poison for each in operands)))
        return with_flags(self._instruction, result, *values)

    def compute(self, op: str, width: int, *values: Real) -> Element:
        if op.startswith("fcmp_"):
            return Element(_compare(op.removeprefix("fcmp_"), *values).bits(1))
        if op in ("fptosi", "fptoui"):
            return _to_integer(op, values[0], width)
        if op in ("fpext", "fptrunc"):
            return self._result(reals.converted(values[0], width))
        if op == "fmuladd" and not self._choices.fuses:
            return self._result(self._flush(_rounded(values[0] * values[1]), False) + values[2])
        function = _ARITHMETIC.get("fma" if op == "fmuladd" else op) or _HARDWARE.get(op)
        if function is None:
            raise NoMeaning(f"the operation {op} has no symbolic meaning")
        if op not in ("minnum", "maxnum"):  # canonicalize may not give just any NaN: it must be quiet
            return self._result(function(*values))._replace(any_nan=op != "canonicalize")
        a, b = values
        spreads = Flag(not self._choices.ignores_signalling and either(a.is_signalling, b.is_signalling))
        result = self._result(where(spreads, math.nan, function(a, b)))
        return result._replace(any_zero=both(a.size == 0, b.size == 0, a.bits != b.bits))  # of two zeros, either

    def contracted(self, factors: Sequence[Element], addend: Element, position: int) -> Element:
        """This sum or difference as one rounding, where its operand at `position` is the product of `factors`."""
        a, b, c = (self._flush(Real(each.bits), True) for each in (*factors, addend))
        if self._op == "fsub":
            a, c = (-a, c) if position else (a, -c)
        result = self.compute("fma", a.width, a, b, c)
        return with_flags(
            self._instruction, result._replace(poison=either(*(each.poison for each in (*factors, addend))))
        )
