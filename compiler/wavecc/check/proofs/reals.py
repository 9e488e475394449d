"""Symbolic floats that stand in for the emulator's doubles.

Signs, classes and order are logic on bits. An operation that rounds is an unknown function at first, since two
programs that apply it to the same operands agree whatever it is. `spelled_out` puts IEEE 754 in its place.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import permutations, product
from typing import Any

import numpy as np
import z3

from wavecc.check.proofs.numbers import Flag, Number, Value, from_bits, truth
from wavecc.check.proofs.terms import Formula, NoMeaning, both, cache_formulas, choice, either, field, negation
from wavecc.ir import float_bits
from wavecc.ir.types import DOUBLE, FLOAT, HALF

FORMATS = {16: HALF, 32: FLOAT, 64: DOUBLE}
_ROUNDINGS = {"trunc": z3.RTZ, "ceil": z3.RTP, "floor": z3.RTN, "rint": z3.RNE}
_INTEGER_WIDTHS = (33, 65)  # signed, so that they hold unsigned operands too


def _sort(width: int) -> Formula:
    return z3.FPSort(FORMATS[width].exponent_bits, FORMATS[width].precision)


def any_nan(width: int) -> Formula:
    """The quiet NaN that arithmetic gives. Its sign and payload are unknown."""
    return z3.BitVec(f"nan{width}", width) | float_bits.default_nan(FORMATS[width])


def _function(name: str, width: int, *operands: Formula) -> Formula:
    sorts = [operand.sort() for operand in operands]
    return z3.Function(f"{name}.{width}.{operands[0].size()}", *sorts, z3.BitVecSort(width))(*operands)


def _ordered(a: Formula, b: Formula) -> tuple[Formula, Formula]:
    """The same for both orders of a commutative operation."""
    a, b = sorted((z3.simplify(a), z3.simplify(b)), key=lambda bits: bits.get_id())
    return z3.If(z3.ULE(a, b), a, b), z3.If(z3.ULE(a, b), b, a)


def _add(a: Real, b: Real) -> Real:
    return _rounded_result("add", a.width, (a, b), *_ordered(a.exact, b.exact))


def _multiply(a: Real, b: Real) -> Real:
    size = _rounded_result("multiply", a.width, (a, b), *_ordered(abs(a).exact, abs(b).exact))
    return size.with_sign(a.sign != b.sign)


def fused_multiply_add(width: int, a: Real, b: Real, c: Real) -> Real:
    first, second = _ordered(abs(a).exact, abs(b).exact)
    return _rounded_result("fma", width, (a, b, c), Real(first).with_sign(a.sign != b.sign).bits, second, c.exact)


def _rounded_result(name: str, width: int, operands: tuple[Real, ...], *bits: Formula) -> Real:
    result = choice(either(*(each.is_nan for each in operands)), any_nan(width), _function(name, width, *bits))
    return Real(result, is_rounded=True)


def approximation(name: str, a: Real) -> Real:
    """What the hardware gives for a reciprocal or the like. Nothing is ever known of it."""
    return _rounded_result(name, a.width, (a,), a.bits)


def _less(a: Real, b: Real) -> Flag:
    def key(x: Real) -> Formula:
        return z3.If(x.sign, -z3.ZeroExt(1, x.size), z3.ZeroExt(1, x.size))

    return Flag(both(negation(a.is_nan), negation(b.is_nan), key(a) < key(b)))


def _equal(a: Real, b: Real) -> Flag:
    return Flag(both(negation(a.is_nan), either(a.bits == b.bits, both(a.size == 0, b.size == 0))))


def _alike(a: Any, b: Any) -> tuple[Real, Real]:
    """Two operands in one format. Either may be a Python number."""
    width = next((each.width for each in (a, b) if isinstance(each, Real)), 0)
    first, second = (each if isinstance(each, Real) else constant(each, width) for each in (a, b))
    if first.width != second.width:
        raise NoMeaning("floats of two formats are mixed")
    return first, second


def _binary(function: Callable[[Real, Real], Any]) -> tuple[Any, Any]:
    return lambda a, b: function(*_alike(a, b)), lambda b, a: function(*_alike(a, b))


def where(condition: Any, if_true: Any, if_false: Any) -> Real:
    a, b = _alike(if_true, if_false)
    return Real(choice(truth(condition), a.bits, b.bits), a.is_rounded or b.is_rounded)


def _extreme(is_least: bool, first: Any, second: Any) -> Real:
    a, b = _alike(first, second)
    return where(Flag(a.is_nan) | (a < b if is_least else a > b), a, b)


def _integral(name: str, a: Real) -> Real:
    return Real(_rounded_result(name, a.width, (a,), a.exact).bits)


def converted(value: Real | Number, width: int) -> Real:
    if isinstance(value, Number):
        size = next((size for size in _INTEGER_WIDTHS if value.width + (value.least >= 0) <= size), None)
        if size is None:
            raise NoMeaning("an integer of more than 64 bits is converted to a float")
        return Real(_function("from_integer", width, value.bits(size)))
    if value.width == width:
        return Real(value.bits)
    return Real(_rounded_result("convert", width, (value,), abs(value).exact).with_sign(value.sign).bits)


def saturated(value: Real, type: str) -> Number:
    """Towards zero, to the nearest integer of a type such as i32 or u16. A NaN gives 0."""
    result = from_bits(_function(f"to_{type[0]}", int(type[1:]), value.exact))
    return result.signed(int(type[1:])) if type[0] == "i" else result


def flushed(value: Real, width: int = 0) -> Real:
    is_tiny = z3.ULT(value.size, 1 << FORMATS[value.width].fraction_bits)
    return Real(z3.If(is_tiny, value.bits & FORMATS[value.width].sign_bit, value.bits), value.is_rounded)


def to_bits(value: Real | Number, width: int, keeps_denormals: bool) -> Number:
    result = converted(value, width)
    result = result if keeps_denormals else flushed(result)
    return from_bits(z3.If(result.is_nan, any_nan(width), result.bits))


def of_bits(bits: Number, width: int) -> Real:
    return Real(bits.bits(width))


class Real(Value):
    """`is_rounded` marks the result of arithmetic, which the emulator still holds with more precision."""

    dtype = np.dtype(np.float64)
    rank = 1

    def __init__(self, bits: Formula, is_rounded: bool = False) -> None:
        self.bits = bits
        self.width: int = bits.size()
        self.is_rounded = is_rounded

    @property
    def exact(self) -> Formula:
        if self.is_rounded:
            raise NoMeaning("an instruction computes with more precision than its format has")
        return self.bits

    @property
    def size(self) -> Formula:
        return field(self.bits, 0, self.width - 1)

    @property
    def sign(self) -> Formula:
        return field(self.bits, self.width - 1, 1) == 1

    @property
    def is_nan(self) -> Formula:
        return z3.UGT(self.size, FORMATS[self.width].exponent_mask)

    @property
    def is_infinite(self) -> Formula:
        return self.size == FORMATS[self.width].exponent_mask

    @property
    def is_signalling(self) -> Formula:
        return both(self.is_nan, field(self.bits, FORMATS[self.width].fraction_bits - 1, 1) == 0)

    def with_sign(self, sign: Formula) -> Real:
        return Real(z3.Concat(Flag(sign).bits(1), self.size), self.is_rounded)

    def __neg__(self) -> Real:
        return Real(self.bits ^ FORMATS[self.width].sign_bit, self.is_rounded)

    def __abs__(self) -> Real:
        return self.with_sign(False)

    __add__, __radd__ = _binary(_add)
    __sub__, __rsub__ = _binary(lambda a, b: _add(a, -b))
    __mul__, __rmul__ = _binary(_multiply)
    __lt__, __gt__ = _binary(_less)
    __le__, __ge__ = _binary(lambda a, b: _less(a, b) | _equal(a, b))
    __eq__ = _binary(_equal)[0]
    __ne__ = _binary(lambda a, b: ~_equal(a, b))[0]

    def __rtruediv__(self, dividend: int) -> Real:
        return approximation("reciprocal", self) if dividend == 1 else NotImplemented

    def astype(self, dtype: Any) -> Real:
        if dtype != np.float64:
            raise NoMeaning(f"a float is converted to {dtype.__name__}")
        return self

    functions: Mapping[str, Callable[..., Any]] = {
        "where": where,
        "minimum": partial(_extreme, True),
        "maximum": partial(_extreme, False),
        "isnan": lambda a: Flag(a.is_nan),
        "isinf": lambda a: Flag(a.is_infinite),
        "isfinite": lambda a: ~Flag(either(a.is_nan, a.is_infinite)),
        "signbit": lambda a: Flag(a.sign),
        "is_signalling": lambda a: Flag(a.is_signalling),
        **{name: partial(_integral, name) for name in _ROUNDINGS},
        **{name: partial(approximation, name) for name in ("sqrt", "exp2", "log2")},
        "fused_multiply_add": fused_multiply_add,
        "flushed": flushed,
        "rounded": converted,
        "saturated": saturated,
        "to_bits": to_bits,
        "from_bits": of_bits,
        "from_bits_signalling": of_bits,
    }


def constant(value: float, width: int) -> Real:
    if not isinstance(value, int | float) or not width:
        raise NoMeaning("an integer is mixed with floats")
    bits = float_bits.from_python(FORMATS[width], float(value))
    if float_bits.to_python(FORMATS[width], bits) != value and not math.isnan(value):
        raise NoMeaning(f"{value} is no number of {width} bits")
    return Real(z3.BitVecVal(bits, width))


def _definitions() -> Iterator[tuple[Formula, Formula]]:
    """Each function that has a definition, applied to variables, and that definition."""

    def encoded(result: Formula, width: int) -> Formula:
        return z3.If(z3.fpIsNaN(result), any_nan(width), z3.fpToIEEEBV(result))

    def variables(width: int) -> tuple[list[Formula], list[Formula]]:
        bits = [z3.Var(index, z3.BitVecSort(width)) for index in range(3)]
        return bits, [z3.fpBVToFP(each, _sort(width)) for each in bits]

    for width in FORMATS:
        bits, (x, y, z) = variables(width)
        yield _function("add", width, *bits[:2]), encoded(z3.fpAdd(z3.RNE(), x, y), width)
        yield _function("multiply", width, *bits[:2]), encoded(z3.fpMul(z3.RNE(), x, y), width)
        yield _function("fma", width, *bits), encoded(z3.fpFMA(z3.RNE(), x, y, z), width)
        for name, mode in _ROUNDINGS.items():
            yield _function(name, width, bits[0]), encoded(z3.fpRoundToIntegral(mode(), x), width)
        for size in _INTEGER_WIDTHS:
            whole = z3.Var(0, z3.BitVecSort(size))
            yield _function("from_integer", width, whole), z3.fpToIEEEBV(z3.fpSignedToFP(z3.RNE(), whole, _sort(width)))
        for kind, size in product("iu", (8, 16, 32)):
            least = -(1 << (size - 1)) if kind == "i" else 0
            wide, most = z3.fpToFP(z3.RNE(), x, _sort(64)), least + (1 << size) - 1
            result = field(z3.fpToSBV(z3.RTZ(), x, z3.BitVecSort(size + 1)), 0, size)
            result = z3.If(wide <= least, least, z3.If(wide >= most, most, result))
            yield _function(f"to_{kind}", size, bits[0]), z3.If(z3.fpIsNaN(x), 0, result)
    for source, width in permutations(FORMATS, 2):
        bits, (x, _, _) = variables(source)
        yield _function("convert", width, bits[0]), encoded(z3.fpToFP(z3.RNE(), x, _sort(width)), width)


@cache_formulas
def _substitutions() -> list[tuple[Formula, Formula]]:
    return [(call.decl(), definition) for call, definition in _definitions()]


def spelled_out(formula: Formula) -> Formula:
    return formula if isinstance(formula, bool) else z3.substitute_funs(formula, *_substitutions())
