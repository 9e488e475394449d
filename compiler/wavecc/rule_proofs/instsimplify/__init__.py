"""Proves with z3 that a rule's result refines its pattern, for one element and at the given widths.

The result may be anything where the pattern is poison or undefined behaviour. Elsewhere it must be one of the
values that the pattern can have. Variables, and the literals that may have poison elements, may be poison.
"""

import ast
from collections.abc import Mapping, Sequence
from itertools import product

import z3

from wavecc.check.proofs import integers
from wavecc.check.proofs.solver import OutOfWork, example, holds, value_of
from wavecc.check.proofs.terms import Formula, NoMeaning, Term, start_afresh
from wavecc.ir.types import FloatType
from wavecc.rewrite.patterns import Constant, Literal, Operation, Pattern, read_pattern
from wavecc.rewrite.rules import Rule, RuleError
from wavecc.rule_proofs import Verdict
from wavecc.rule_proofs.instsimplify import floats
from wavecc.rule_proofs.instsimplify.guards import Guard
from wavecc.rule_proofs.instsimplify.typings import SOURCE, TARGET, Place, Scalar, Typings, operands, place_of
from wavecc.simplify.dialect import ELEMENTWISE, RESERVED, literal_bits

# The solver tries the values of undef operands one by one, so a rule with two is proved at the narrow widths only.
MOST_UNDEF_BITS = 8


def prove(rule: Rule, widths: Sequence[int], seconds: float) -> Verdict:
    """`seconds` limits each question to the solver."""
    start_afresh()
    pattern, result = rule.pattern(RESERVED), read_pattern(rule.result(), RESERVED)
    verdict = Verdict("unproved", "the rule applies at none of the widths")
    timeouts = []
    for typing in Typings(pattern, result).at(widths):
        has_floats = any(isinstance(type, FloatType) for type in typing.values())
        for mode in floats.DENORMAL_MODES if has_floats else ("ieee",):
            try:
                case = _Case(pattern, rule.guard(), result, typing, mode)
            except NoMeaning as gap:
                return Verdict("unproved", str(gap))
            except KeyError as name:
                raise RuleError(f"{rule.location}: the pattern does not bind {name}") from None
            if case.undef_bits > max(MOST_UNDEF_BITS, *widths):
                continue
            try:
                if (model := example(case.assumptions, case.failure, seconds=seconds)) is not None:
                    return Verdict("refuted", case.describe(model))
                if verdict.status != "proved" and example(case.assumptions, seconds=seconds) is not None:
                    verdict = Verdict("proved")
            except OutOfWork:
                timeouts.append(f"no answer in {seconds:g} s at {case.setting}")
    return Verdict("unproved", timeouts[0]) if timeouts else verdict


class _Case:
    """A rule at one typing and denormal mode. It is wrong if `assumptions` and `failure` can both hold."""

    def __init__(
        self, pattern: Operation, guard: ast.expr | None, result: Pattern, typing: Mapping[Place, Scalar], mode: str
    ) -> None:
        self._typing, self._mode = typing, mode
        self._leaves: dict[Place, Term] = {}
        self._undefs: list[Formula] = []
        self._facts: list[Formula] = []
        is_float = isinstance(typing[place_of(pattern, SOURCE)], FloatType)
        self.setting = ", ".join([*dict.fromkeys(map(str, typing.values())), *[mode] * is_float])

        # What the result reuses of the pattern is computed once, and makes its choices as it likes.
        named: dict[Place, Term] = {}
        any_choice = floats.Choice(z3.FreshConst(z3.BitVecSort(16)), z3.FreshBool())
        self._source = self._term(pattern, SOURCE, named, any_choice)
        self._target = self._result(result, TARGET, named, any_choice)
        sources = [self._source]
        if is_float:
            bits, reused = self._target.bits, {name: named[name] for name in _names(result)}
            choices = product((bits, bits ^ floats.sign_bit(bits)), (False, True))
            sources = [self._term(pattern, SOURCE, dict(reused), floats.Choice(*choice)) for choice in choices]
        failure = z3.Not(z3.Or(*(self._is_refined(source, is_float and mode != "ieee") for source in sources)))
        self.undef_bits = sum(undef.size() for undef in self._undefs)
        self.failure = z3.ForAll(self._undefs, failure) if self._undefs else failure
        self.assumptions = z3.And(*self._facts, self._holds(guard, named))

    def _is_refined(self, source: Term, flushes: bool) -> Formula:
        target = self._target
        agrees = z3.Or(source.bits == target.bits, flushes and floats.skips_flush(source.bits, target.bits))
        allowed = z3.Or(source.poison, z3.And(z3.Not(target.poison), agrees))
        return z3.Or(source.undefined, z3.And(z3.Not(target.undefined), allowed))

    def _holds(self, guard: ast.expr | None, named: Mapping[Place, Term]) -> Formula:
        if guard is None:
            return True
        reader = Guard(named)
        skipped = [named[name].poison for name in ELEMENTWISE if name in named]
        holds = z3.Or(reader.meaning(guard), *skipped)
        return z3.And(holds, *reader.facts)

    def _term(self, pattern: Pattern, path: str, named: dict[Place, Term], choice: floats.Choice) -> Term:
        place = place_of(pattern, path)
        if place not in named:
            if isinstance(pattern, Operation):
                args = [self._term(arg, below, named, choice) for arg, below in operands(pattern, path)]
                named[place] = self._apply(pattern, place, args, choice)
            else:
                named[place] = self._leaves.get(place) or self._leaves.setdefault(place, self._leaf(pattern, place))
        return named[place]

    def _apply(self, operation: Operation, place: Place, args: list[Term], choice: floats.Choice) -> Term:
        type = self._typing[place]
        if isinstance(type, FloatType) and operation.op != "select":
            return floats.apply(operation.op, operation.flags, type, args, self._mode, choice)
        return integers.apply(operation.op, operation.flags, type.width, args)

    def _leaf(self, pattern: Pattern, place: Place) -> Term:
        type = self._typing[place]
        bits, poison = z3.BitVec(place, type.width), z3.Bool(f"{place} is poison")
        match pattern:
            case Constant(name) if name not in ELEMENTWISE:
                poison = z3.BoolVal(False)
            case Literal("undef"):
                self._undefs.append(bits)
            case Literal("poison"):
                poison = z3.BoolVal(True)
            case Literal("zero"):
                self._facts.append(bits << 1 == 0)
            case Literal("true" | "false" as word):
                bits, poison = z3.BitVecVal(word == "true", 1), z3.BoolVal(False)
            case Literal(number):
                bits = self._number(number, type)
        return Term(bits, poison, z3.BoolVal(False))

    def _number(self, literal: int | float | str | tuple[int, int], type: Scalar) -> Formula:
        if isinstance(literal, tuple):
            return z3.Concat(z3.BitVecVal(literal[0], type.width), z3.BitVecVal(literal[1], 1))
        if (bits := literal_bits(type, literal)) is None:
            raise NoMeaning(f"{literal} is no value of type {type}")
        return z3.BitVecVal(bits, type.width)

    def _result(self, result: Pattern, path: str, named: dict[Place, Term], choice: floats.Choice) -> Term:
        if isinstance(result, Operation):
            args = [self._result(arg, below, named, choice) for arg, below in operands(result, path)]
            return self._apply(result, path, args, choice)
        if not isinstance(result, Literal):
            return named[result.name]
        is_any = result.value in ("undef", "poison")
        bits = z3.BitVec(path, self._source.bits.size()) if is_any else self._number(result.value, self._typing[path])
        return Term(bits, z3.BoolVal(result.value == "poison"), z3.BoolVal(False))

    def describe(self, model: Formula) -> str:
        def show(term: Term) -> str:
            if holds(model, term.undefined):
                return "undefined behaviour"
            return "poison" if holds(model, term.poison) else hex(value_of(model, term.bits))

        inputs = [f"{place} = {show(term)}" for place, term in self._leaves.items() if not place.startswith(SOURCE)]
        outcome = f"the pattern gives {show(self._source)} but the result is {show(self._target)}"
        return f"at {self.setting} with {', '.join(inputs) or 'no variables'}, {outcome}"


def _names(result: Pattern) -> list[str]:
    if isinstance(result, Operation):
        return [name for arg in result.args or () for name in _names(arg)]
    return [] if isinstance(result, Literal) else [result.name]
