"""Symbolic integers that stand in for Python's and for numpy's, so that one text of a meaning serves both.

A number is exact and never wraps. It knows its bounds, and makes a bit vector of just the low bits that are asked
for, so `(a + b) & 0xFFFF` becomes the same 16-bit sum that the IR's `add` does.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import z3

from wavecc.check.proofs.paths import Impossible, Path, current_path, explore
from wavecc.check.proofs.solver import value_of
from wavecc.check.proofs.terms import Formula, NoMeaning, both, choice, either, field, negation, resized
from wavecc.emulator.interface import Symbolic

LONGEST_SHIFT = 256
MOST_VALUES = 70  # of a number that Python needs to know, such as an index


class Value(Symbolic):
    """Answers numpy's functions and the emulator's primitives, by their names."""

    functions: Mapping[str, Callable[..., Any]]
    rank = 0  # among the operands of a call, the highest answers

    def __array_ufunc__(self, function: Any, method: str, *args: Any, **options: Any) -> Any:
        return self.__array_function__(function, (), args, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        leader = max((arg for arg in args if isinstance(arg, Value)), key=lambda arg: arg.rank, default=self)
        args = [arg.item() if isinstance(arg, np.generic | np.ndarray) and not arg.ndim else arg for arg in args]
        name = function.__name__
        if name in _OPERATORS and not options:
            return _OPERATORS[name](*args)
        for kind in (type(leader), *Value.__subclasses__()):  # floats know how to make themselves of integers
            if name in kind.functions:
                return kind.functions[name](*args, **options)
        raise NoMeaning(f"{name} has no symbolic meaning")

    def copy(self) -> Any:
        return self


_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "absolute": abs,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "left_shift": operator.lshift,
    "right_shift": operator.rshift,
    "invert": operator.invert,
    "less": operator.lt,
    "less_equal": operator.le,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "clip": lambda value, least, most: np.minimum(np.maximum(value, least), most),
}


def _binary(function: Callable[[Number, Number], Any]) -> tuple[Any, Any]:
    """The method and its reflection."""

    def method(a: Any, b: Any) -> Any:
        are_integers = all(isinstance(each, Number | int | np.integer | np.bool_) for each in (a, b))
        return function(number(a), number(b)) if are_integers else NotImplemented

    return method, lambda b, a: method(a, b)


def _ring(function: Callable[[Any, Any], Any], a: Number, b: Number, least: int, most: int) -> Number:
    """For operations whose low bits depend only on low bits."""
    return Number(least, most, lambda width: function(a.bits(width), b.bits(width)), (function, a, b))


def _add(a: Number, b: Number) -> Number:
    return b if a.value == 0 else a if b.value == 0 else _ring(operator.add, a, b, a.least + b.least, a.most + b.most)


def _subtract(a: Number, b: Number) -> Number:
    match b.origin:  # the usual way to read bits as signed
        case (operator.lshift, Number(origin=(operator.rshift, whole, int(top))), int(width)) if whole is a:
            if top == width - 1 and a.least >= 0 and a.most >> width == 0:
                return number(a.signed(width))
    return a if b.value == 0 else _ring(operator.sub, a, b, a.least - b.most, a.most - b.least)


def _multiply(a: Number, b: Number) -> Number:
    corners = [x * y for x in (a.least, a.most) for y in (b.least, b.most)]
    return _ring(operator.mul, a, b, min(corners), max(corners))


def _bitwise(function: Callable[[Any, Any], Any]) -> Callable[[Number, Number], Number]:
    def apply(a: Number, b: Number) -> Number:
        if isinstance(a, Flag) and isinstance(b, Flag):
            logic = {operator.and_: both, operator.or_: either}.get(function)
            return Flag(logic(a.truth, b.truth) if logic else choice(a.truth, negation(b.truth), b.truth))
        if a.value is not None:
            if b.value is not None:
                return number(function(a.value, b.value))
            a, b = b, a
        if b.value == (-1 if function is operator.and_ else 0):
            return a
        if function is operator.and_ and b.value is not None and b.value > 0 and not b.value & (b.value + 1):
            return a if a.least >= 0 and a.most <= b.value else Number(0, b.value, a.bits, (function, a, b))
        size = max(each.width - (each.least < 0) for each in (a, b))
        unsigned = [each.most for each in (a, b) if each.least >= 0]
        if function is operator.and_ and unsigned:
            return _ring(function, a, b, 0, min(unsigned))
        return _ring(function, a, b, 0 if len(unsigned) == 2 else -1 << size, (1 << size) - 1)

    return apply


def _shift_count(count: Number) -> Number:
    if count.least < 0:
        if count < 0:
            raise ValueError("negative shift count")
        return count.within(0, count.most)
    return count


def _shift_left(a: Number, count: Number) -> Number:
    count = _shift_count(count)
    if count.most > LONGEST_SHIFT:
        path = current_path()
        limit = next(
            (n for n in (32, 64, LONGEST_SHIFT) if path.solver.example(path.context, (count > n).truth) is None), None
        )
        if limit is None:
            raise NoMeaning("a shift count has no bound")
        count = count.within(0, limit)
    if (places := count.value) == 0:
        return a

    def low_bits(width: int) -> Formula:
        if places is None:
            wide = max(width, count.width)
            return field(a.bits(wide) << count.bits(wide), 0, width)
        zeros = z3.BitVecVal(0, min(places, width))
        return z3.Concat(a.bits(width - places), zeros) if width > places else zeros

    corners = [x << n for x in (a.least, a.most) for n in (count.least, count.most)]
    return Number(min(corners), max(corners), low_bits, (operator.lshift, a, places))


def _shift_right(a: Number, count: Number) -> Number:
    count = _shift_count(count)
    if (places := count.value) == 0:
        return a

    def low_bits(width: int) -> Formula:
        if places is not None:
            return field(a.bits(width + min(places, a.width)), min(places, a.width), width)
        wide = max(width, a.width, count.width)
        return field((z3.LShR if a.least >= 0 else operator.rshift)(a.bits(wide), count.bits(wide)), 0, width)

    corners = [x >> n for x in (a.least, a.most) for n in (count.least, count.most)]
    return Number(min(corners), max(corners), low_bits, (operator.rshift, a, places))


def _divide(a: Number, b: Number) -> tuple[Number, Number]:
    if b.value and b.value > 0 and b.value.bit_count() == 1:
        return a >> (b.value.bit_length() - 1), a & b.value - 1
    if not b:
        raise ZeroDivisionError
    if b < 0:
        quotient, remainder = _divide(-a, (-b).within(1, -b.least))
        return quotient, -remainder
    if a < 0:
        quotient, remainder = _divide((~a).within(0, ~a.least), b)
        return ~quotient, b - 1 - remainder
    a, b = a.within(0, a.most), b.within(1, b.most)
    x, y = (each.bits(max(a.width, b.width)) for each in (a, b))
    return from_bits(z3.UDiv(x, y)).within(0, a.most), from_bits(z3.URem(x, y)).within(0, b.most - 1)


def _sign_extended(a: Number, width: Number) -> Number:
    if width.value is not None:
        return a.signed(width.value)
    half = (1 << width) >> 1
    return number(((a & (2 * half - 1)) ^ half) - half)


def _comparable(a: Number, b: Number) -> tuple[Formula, Formula, bool]:
    is_signed = min(a.least, b.least) < 0
    width = max(each.width + (is_signed and each.least >= 0) for each in (a, b))
    return a.bits(width), b.bits(width), is_signed


def _less(a: Number, b: Number) -> Flag:
    if a.most < b.least or a.least >= b.most:
        return Flag(a.most < b.least)
    x, y, is_signed = _comparable(a, b)
    return Flag(x < y if is_signed else z3.ULT(x, y))


def _equal(a: Number, b: Number) -> Flag:
    if a.most < b.least or b.most < a.least or None not in (a.value, b.value):
        return Flag(a.value is not None and a.value == b.value)
    if isinstance(a, Flag) and b.value is not None:
        return a if b.value else ~a
    x, y, _ = _comparable(a, b)
    return Flag(x == y)


class Number(Value):
    dtype: Any = np.dtype(np.int64)

    def __init__(self, least: int, most: int, low_bits: Callable[[int], Formula], origin: tuple[Any, ...] = ()) -> None:
        self.least, self.most = least, most
        self.value = least if least == most else None
        #: The bits that hold it, with a sign bit only if it may be negative.
        self.width = max(most.bit_length(), 1) if least >= 0 else max(~least, most).bit_length() + 1
        self.origin = origin  # the operation that made it, and the operands
        self._low_bits = low_bits
        self._made: dict[int, Formula] = {}

    def bits(self, width: int) -> Formula:
        """The number modulo 2 ** width."""
        if width not in self._made:
            if self.value is not None:
                self._made[width] = z3.BitVecVal(self.value, width)
            elif width > self.width:
                self._made[width] = resized(self.bits(self.width), width, self.least < 0)
            else:
                self._made[width] = self._low_bits(width)
        return self._made[width]

    def within(self, least: int | None = None, most: int | None = None) -> Number:
        """The same number, where the caller knows more of its bounds."""
        least = self.least if least is None else max(least, self.least)
        most = self.most if most is None else min(most, self.most)
        if least > most:
            raise Impossible
        return Number(least, most, self.bits)

    def signed(self, width: int) -> Number:
        """The low bits, read as a signed number."""
        half = 1 << (width - 1)
        if self.value is not None:
            return number((self.value + half) % (2 * half) - half)
        return self if -half <= self.least and self.most < half else Number(-half, half - 1, self.bits)

    __add__, __radd__ = _binary(_add)
    __sub__, __rsub__ = _binary(_subtract)
    __mul__, __rmul__ = _binary(_multiply)
    __and__, __rand__ = _binary(_bitwise(operator.and_))
    __or__, __ror__ = _binary(_bitwise(operator.or_))
    __xor__, __rxor__ = _binary(_bitwise(operator.xor))
    __lshift__, __rlshift__ = _binary(_shift_left)
    __rshift__, __rrshift__ = _binary(_shift_right)
    __floordiv__, __rfloordiv__ = _binary(lambda a, b: _divide(a, b)[0])
    __mod__, __rmod__ = _binary(lambda a, b: _divide(a, b)[1])
    __lt__, __gt__ = _binary(_less)
    __ge__, __le__ = _binary(lambda a, b: ~_less(a, b))
    __eq__ = _binary(_equal)[0]
    __ne__ = _binary(lambda a, b: ~_equal(a, b))[0]

    def __neg__(self) -> Number:
        return _subtract(number(0), self)

    def __invert__(self) -> Number:
        return Number(~self.most, ~self.least, lambda width: ~self.bits(width), (operator.invert, self))

    def __abs__(self) -> Number:
        return self if self.least >= 0 else where(self < 0, -self, self).within(0, max(-self.least, self.most))

    def __bool__(self) -> bool:
        truth = (self != 0).truth
        return truth if isinstance(truth, bool) else current_path().decide(truth)

    def __index__(self) -> int:
        if self.value is not None:
            return self.value
        path = current_path()
        chosen = path.choose(lambda: self._possible_values(path))
        path.conditions.append((self == chosen).truth)
        return chosen

    def __hash__(self) -> int:
        return hash(self.__index__())

    def _possible_values(self, path: Path) -> list[int]:
        if self.most - self.least < 2:
            return [self.least, self.most]
        found: list[int] = []
        while (model := path.solver.example(path.context, *((self != value).truth for value in found))) is not None:
            if len(found) == MOST_VALUES:
                raise NoMeaning("Python needs to know a number that has too many values")
            found.append(self.evaluate(model))
        return sorted(found)

    def evaluate(self, model: Formula) -> int:
        return value_of(model, (self - self.least).bits(self.width + 1)) + self.least

    def bit_count(self) -> Number:
        size = abs(self)
        return number(sum(size >> position & 1 for position in range(size.width)))

    def bit_length(self) -> Number:
        size, length = abs(self), number(0)
        for position in range(size.width):
            length = where(size >> position & 1, position + 1, length)
        return length

    def view(self, dtype: Any) -> Number:
        if dtype not in (np.uint64, np.int64):
            raise NoMeaning("an integer is viewed as a float")
        return self.signed(64) if dtype == np.int64 else number(self & (1 << 64) - 1)

    def astype(self, dtype: Any) -> Number:
        if dtype not in (np.int64, np.float64):
            raise NoMeaning(f"an integer is converted to {dtype.__name__}")
        converted = Number(self.least, self.most, self.bits)
        converted.dtype = np.dtype(dtype)  # as a float it stays exact until it is rounded
        return converted

    functions: Mapping[str, Callable[..., Any]] = {
        "where": lambda condition, a, b: where(condition, a, b),
        "minimum": lambda a, b: where(a < b, a, b).within(most=min(number(a).most, number(b).most)),
        "maximum": lambda a, b: where(a > b, a, b).within(least=max(number(a).least, number(b).least)),
        "bitwise_count": lambda a: a.bit_count(),
        "bit_length": lambda a: a.bit_length(),
        **dict.fromkeys(("signed", "sign_extend"), lambda a, width: _sign_extended(number(a), number(width))),
    }


class Flag(Number):
    """What a comparison gives. As in numpy, `~` is its negation."""

    def __init__(self, truth: Formula) -> None:
        def low_bits(width: int) -> Formula:
            return z3.If(truth, z3.BitVecVal(1, width), z3.BitVecVal(0, width))

        super().__init__(int(truth is True), int(truth is not False), low_bits)
        self.truth = truth

    def __invert__(self) -> Flag:
        return Flag(negation(self.truth))

    def __index__(self) -> int:
        return int(bool(self))


def number(value: Any) -> Number:
    if isinstance(value, Number):
        return value
    if isinstance(value, bool | np.bool_):
        return Flag(bool(value))
    if not isinstance(value, int | np.integer):
        raise NoMeaning(f"a {type(value).__name__} is mixed with symbolic integers")
    return Number(int(value), int(value), lambda width: None)


def truth(value: Any) -> Formula:
    return (number(value) != 0).truth


def from_bits(bits: Formula) -> Number:
    """A bit vector, read as unsigned."""
    if z3.is_bv_value(bits):
        return number(bits.as_long())
    return Number(0, (1 << bits.size()) - 1, lambda width: field(bits, 0, width))


def where(condition: Any, if_true: Any, if_false: Any) -> Number:
    test, a, b = truth(condition), number(if_true), number(if_false)
    if isinstance(test, bool) or a is b:
        return a if test is True else b
    if isinstance(a, Flag) and isinstance(b, Flag):
        return Flag(choice(test, a.truth, b.truth))
    least, most = min(a.least, b.least), max(a.most, b.most)
    return Number(least, most, lambda width: z3.If(test, a.bits(width), b.bits(width)), (where, test, a, b))


def merged(function: Callable[..., Any], *args: Any) -> tuple[Number, Formula]:
    """What a function gives on all its paths together, and the condition under which that is None."""
    result: Number | None = None
    gaps = []
    for condition, value in explore(lambda: function(*args)):
        if value is None:
            gaps.append(condition)
        else:
            result = number(value) if result is None else where(Flag(condition), value, result)
    return number(0) if result is None else result, either(*gaps)
