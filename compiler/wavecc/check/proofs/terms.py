"""Formulas, and one element of an IR value, in z3."""

import gc
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, TypeAlias, TypeVar

import z3

T = TypeVar("T")

#: A z3 expression. One of boolean sort may also be Python's True or False, which keeps most formulas small.
Formula: TypeAlias = Any


class Term(NamedTuple):
    """`bits` is a bit vector, for floats too. `undefined` says that computing the value is undefined behaviour."""

    bits: Formula
    poison: Formula = False
    undefined: Formula = False


class NoMeaning(Exception):
    """The prover cannot express something."""


def start_afresh() -> None:
    """Voids all formulas. z3 orders terms by their age, so old ones would change how much work a question takes."""
    z3.z3._main_ctx = None
    gc.collect(0)


def cache_formulas(function: Callable[..., T]) -> Callable[..., T]:
    """Like `functools.cache`, until the next `start_afresh`."""

    @wraps(function)
    def cached(*args: object) -> T:
        results: dict[object, T] = vars(z3.main_ctx()).setdefault(function.__qualname__, {})
        return results[args] if args in results else results.setdefault(args, function(*args))

    return cached


def either(*formulas: Formula) -> Formula:
    kept = [formula for formula in formulas if formula is not False]
    if any(formula is True for formula in kept):
        return True
    return z3.Or(kept) if len(kept) > 1 else kept[0] if kept else False


def both(*formulas: Formula) -> Formula:
    kept = [formula for formula in formulas if formula is not True]
    if any(formula is False for formula in kept):
        return False
    return z3.And(kept) if len(kept) > 1 else kept[0] if kept else True


def negation(formula: Formula) -> Formula:
    return not formula if isinstance(formula, bool) else z3.Not(formula)


def choice(condition: Formula, if_true: Formula, if_false: Formula) -> Formula:
    if condition is True or if_true is if_false:
        return if_true
    return if_false if condition is False else z3.If(condition, if_true, if_false)


def simplified(formula: Formula) -> Formula:
    if isinstance(formula, bool):
        return formula
    formula = z3.simplify(formula)
    return True if z3.is_true(formula) else False if z3.is_false(formula) else formula


def field(bits: Formula, start: int, width: int) -> Formula:
    return bits if width == bits.size() else z3.Extract(start + width - 1, start, bits)


def joined(parts: list[Formula]) -> Formula:
    """The lowest part comes first."""
    return z3.Concat(parts[::-1]) if len(parts) > 1 else parts[0]


def resized(bits: Formula, width: int, is_signed: bool = False) -> Formula:
    extra = width - bits.size()
    return field(bits, 0, width) if extra <= 0 else (z3.SignExt if is_signed else z3.ZeroExt)(extra, bits)
