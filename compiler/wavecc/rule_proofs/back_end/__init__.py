"""Proves the back end's rules with z3, by running each rule and the functions that it calls on a symbolic graph."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import PurePath

import z3

from wavecc.check.proofs.numbers import from_bits, number, truth
from wavecc.check.proofs.paths import Impossible, current_path, explore
from wavecc.check.proofs.solver import OutOfWork, Solver, value_of
from wavecc.check.proofs.terms import (
    Formula,
    NoMeaning,
    both,
    either,
    field,
    negation,
    resized,
    simplified,
    start_afresh,
)
from wavecc.errors import UnsupportedError
from wavecc.generic.meanings import SHIFTS
from wavecc.graph.bitfields import is_legal_concat, is_legal_slice, offset_of
from wavecc.graph.nodes import SCALAR, Node
from wavecc.lower.legality import ACTIONS, LEGAL, ROWS, action_for
from wavecc.lower.rulebook import rulebook
from wavecc.rewrite.compiler import Attempt
from wavecc.rewrite.matcher import RuleSet
from wavecc.rewrite.patterns import Constant, Literal, Operation, Pattern, Variable
from wavecc.rewrite.rules import Rule
from wavecc.rule_proofs import Verdict
from wavecc.rule_proofs.back_end.graph import SymbolicGraph, SymbolicNode, Unsettled, operand_widths
from wavecc.rule_proofs.back_end.values import Values

_LEGAL_WIDTHS = (1, 16, 32, 64)
_MENTIONS = {16: r"16|bswap|widen", 64: r"64|> 32|% 32|wide\("}
_MOST_CASES = 65  # of a constant, when the solver cannot deal with all its values at once


def stage_of(rule: Rule) -> str:
    """The name of its file, if the back end has one of that name."""
    stage = PurePath(rule.location.rpartition(":")[0]).stem
    return stage if stage in rulebook().files else "combine"


def _widths_for(rule: Rule) -> Sequence[int]:
    """Identities are proved at a few widths and at those that they name. Legalization also meets odd and wide ones."""
    if stage_of(rule) in ("legalize", *ACTIONS):
        return (*_LEGAL_WIDTHS, 8, 48, 96)
    if stage_of(rule) in ("banks", "select"):
        return (*_LEGAL_WIDTHS, 96) if "indexed" in rule.root else _LEGAL_WIDTHS
    return (1, 8, 32, *(width for width, words in _MENTIONS.items() if re.search(words, str(rule))))


def integer_rules() -> list[Rule]:
    return [rule for rules in rulebook().files.values() for rule in rules if rule.location.startswith("integers/")]


def prove(rule: Rule, widths: Sequence[int], seconds: float) -> Verdict:
    """`seconds` limits the solver's work. Most rules hold whatever came before them, which is tried first."""
    start_afresh()
    widths, solver = widths or _widths_for(rule), Solver(seconds)
    try:
        verdict = _Proof(rule, widths, solver, in_context=False).verdict()
        return verdict if verdict.status == "proved" else _Proof(rule, widths, solver, in_context=True).verdict()
    except OutOfWork:
        return Verdict("unproved", f"no answer in {seconds:g} s")


def _forms(rule: Rule) -> list[tuple[Operation, Attempt]]:
    """The pattern as written stands for its commuted forms, unless the rule's code can tell them apart."""
    compiler = rulebook().select.compiler
    code = re.sub(r"(one_use|is_scalar|is_const)\([^()]*\)|root\.mask", "", f"{rule.guard_text} {rule.result_text}")
    is_order_seen = {"root", *re.findall(r"(\w+) :=", rule.pattern_text)} & set(re.findall(r"\w+", code))
    forms = compiler.forms(rule)[: None if is_order_seen else 1]
    # A constant is moved to the right before any rule sees its user.
    return [
        (form, compiler.attempt(rule, number))
        for number, form in enumerate(forms)
        if not (number and _starts_with_constant(form, compiler.dialect.commuted))
    ]


def _starts_with_constant(pattern: Pattern, commuted: Container[str]) -> bool:
    if not isinstance(pattern, Operation) or not pattern.args:
        return False
    is_constant = [isinstance(arg, Constant | Literal) and arg != Literal("undef", "undef") for arg in pattern.args]
    return (pattern.op in commuted and is_constant[:2] == [True, False]) or any(
        _starts_with_constant(arg, commuted) for arg in pattern.args
    )


@cache
def _earlier_attempts(op: str, stage: str, last: Rule | None) -> list[Attempt]:
    """A rule from a file of the user's could go anywhere, so none is sure to come before it."""
    rules = rulebook().files[stage]
    if last:
        places = (at for at, each in enumerate(rules) if (each.name, each.location) == (last.name, last.location))
        rules = rules[: next(places, 0)]
    earlier = RuleSet(rulebook().select.compiler, rules)
    return earlier.attempts(op)


class _Match:
    """One run of a rule, on nodes that are made to fit its pattern."""

    def __init__(self, rule: Rule, form: Operation, widths: Sequence[int], in_context: bool) -> None:
        self.rule, self.stage = rule, stage_of(rule)
        self.g = SymbolicGraph(widths)
        self.named: dict[str, SymbolicNode] = {}
        self._repeats = " is " in str(rule) and self.g.choose([False, True])
        self.root = self._node(form, form.width or self.g.choose(self.g.widths))
        self.matched = list(self.g.all_nodes)
        self.wanted = number(self.root.mask)
        if self.stage in ("bypass", "demanded"):
            self.g.wanted = self.wanted = from_bits(self.root.variable(" wanted"))  # type: ignore[assignment]
            current_path().conditions.append(truth(self.wanted))
        operations = [node for node in self.matched if node.structure and node.structure[1]]
        for node in operations:
            if self.stage in ("banks", "select") or (self.stage in ACTIONS and node is self.root):
                self._require_legality(node)
        self._in_context = operations * in_context
        for node in self._in_context:
            self._require_no_earlier_rule(node)
        if self.stage not in ("combine", "bypass", "demanded"):
            self.g.check_found = self._require_legality

    def _node(self, pattern: Pattern, width: int) -> SymbolicNode:
        g, name = self.g, getattr(pattern, "name", None)
        if getattr(pattern, "width", None) not in (None, width):
            raise Impossible
        if name in self.named:
            if self.named[name].width != width:
                raise Impossible
            return self.named[name]
        alike = [node for node in self.named.values() if node.width == width and not node.structure]
        if isinstance(pattern, Variable) and self._repeats and alike:
            return self.named.setdefault(pattern.name, alike[0])
        node = SymbolicNode(g, width, depth=1)
        if isinstance(pattern, Operation):
            stated = [getattr(arg, "width", None) for arg in pattern.args or ()]
            shapes = operand_widths(pattern.op, width, sorted({*g.widths, *filter(None, stated)}))
            shape = g.choose([each for each in shapes if pattern.args is None or len(each) == len(pattern.args)])
            args = pattern.args or [Variable("_")] * len(shape)
            node.become(pattern.op, [self._node(arg, each) for arg, each in zip(args, shape, strict=True)])
        elif isinstance(pattern, Literal) and pattern.value == "undef":
            node.become("undef", [])
        elif isinstance(pattern, Literal | Constant):
            node.as_constant(number(pattern.value) & node.mask if isinstance(pattern, Literal) else None)
        if name not in (None, "_"):
            self.named[name] = node
        return node

    def _require_legality(self, node: SymbolicNode) -> None:
        """An action's rules see what the table sends them, and later rules see what is legal."""
        wanted = self.stage if self.stage in ACTIONS and node is self.root else LEGAL
        if node.op in ("slice", "concat"):
            args = node.args
            is_legal = (
                is_legal_concat(args) if node.op == "concat" else is_legal_slice(args[0], offset_of(node), node.width)
            )
            if bool(is_legal) != (wanted == LEGAL):
                raise Impossible
        elif node.op in ROWS:
            unit, width = "", node.args[node.op == "select"].width
            if self.stage in ("banks", "select") or (wanted != LEGAL and self.g.choose([False, True])):
                unit = "scalar" if node.bank == SCALAR else "vector"
            if not self.g.processors.ask(lambda target: action_for(node.op, node.width, width, unit, target) == wanted):
                raise Impossible

    def _require_no_earlier_rule(self, node: SymbolicNode) -> None:
        """Every node has been through combine.rules, and the first rule of a file that matches wins."""
        is_combined = node is not self.root or self.stage != "combine"
        attempts = _earlier_attempts(node.op, "combine", None) if is_combined else []
        if node is self.root:
            attempts = attempts + _earlier_attempts(node.op, self.stage, self.rule)

        def applies(attempt: Attempt) -> bool:
            with suppress(Unsettled, NoMeaning, ValueError):
                return attempt(node, self.g) is not None
            return False

        for attempt in attempts:
            self.g.is_settled, count = True, len(self.g.all_nodes)
            cases = [condition for condition, found in explore(lambda: applies(attempt)) if found]  # noqa: B023
            self.g.is_settled = False
            self.g.forget_after(count)
            if (applied := simplified(either(*cases))) is True:
                raise Impossible
            current_path().conditions.append(negation(applied))

    def run(self, attempt: Attempt) -> tuple[Formula, Formula]:
        """What is known where the rule applies, and when its result is wrong."""
        g, root = self.g, self.root
        try:
            result = attempt(root, g)
        except UnsupportedError:  # the compiler refuses the function
            raise Impossible from None
        result = result if isinstance(result, Node) or result is None else g.const(result, root.width)
        if result is None or result.width < root.width:  # the graph asserts that it is not narrower
            raise Impossible
        for node in self._in_context:  # again, with what the rule has found out
            self._require_no_earlier_rule(node)
        self.values = values = Values(g, self.matched)
        (self.before, poison), self.after = values.with_poison(root), field(values[result], 0, root.width)
        differs = both(negation(poison), (self.before ^ self.after) & self.wanted.bits(root.width) != 0)
        if self.wanted.value is not None:
            differs = both(negation(poison), self.before != self.after)
        known = both(*(values.what_is_known(node) for node in list(g.all_nodes)))
        if not values.choices or differs is False:
            return known, differs
        # Quantifiers are slow, so the likely choices are spelled out beside one.
        guesses = (self.after, z3.LShR(self.after, 16), z3.BitVecVal(0, 1), z3.BitVecVal(1, 1))
        tried = [
            z3.substitute(differs, *((each, resized(guess, each.size())) for each in values.choices))
            for guess in guesses
        ]
        return known, both(*tried, z3.ForAll(values.choices, differs))

    def describe(self, model: Formula) -> str:
        inputs = [f"{name} = {value_of(model, self.values[node]):#x}" for name, node in self.named.items()]
        inputs += [f"wanted = {self.wanted.evaluate(model):#x}"] * (self.wanted.value is None)
        before, after = (value_of(model, each) for each in (self.before, self.after))
        outcome = f"the pattern gives {before:#x} but the result is {after:#x}"
        return f"at i{self.root.width} with {', '.join(inputs)}, {outcome}"


class _Proof:
    def __init__(self, rule: Rule, widths: Sequence[int], solver: Solver, in_context: bool) -> None:
        self._rule, self._widths, self._solver, self._in_context = rule, widths, solver, in_context

    def verdict(self) -> Verdict:
        rule, applies = self._rule, False
        forms = _forms(rule)
        seen: dict[int, Formula] = {}

        def run() -> tuple[_Match, Formula, Formula]:
            form, attempt = current_path().choose(lambda: forms)
            return (match := _Match(rule, form, self._widths, self._in_context)), *match.run(attempt)

        try:
            for condition, (match, known, differs) in explore(run, self._solver):
                applies = applies or self._solver.example(condition, known) is not None
                failure = simplified(both(condition, known, differs))
                if failure is False or (failure is not True and failure.get_id() in seen):
                    continue
                seen[failure is True or failure.get_id()] = failure
                if (model := self._refutation(match, both(condition, known), failure)) is not None:
                    return Verdict("refuted", match.describe(model))
        except NoMeaning as gap:
            return Verdict("unproved", str(gap))
        except (ArithmeticError, AssertionError, LookupError, ValueError) as error:
            return Verdict("unproved", f"it may raise {error!r}")
        return Verdict("proved") if applies else Verdict("unproved", "the rule applies at none of the widths")

    def _refutation(self, match: _Match, premise: Formula, failure: Formula) -> Formula | None:
        """A hard question, such as one about division, is often easy for each value of a shift or a constant."""
        with suppress(OutOfWork):
            return self._solver.example(failure, share=1 / 8)
        if self._solver.is_soon_refuted(failure):
            return None
        constants = [node.variable() for node in match.named.values() if node.is_constant]
        shifts = [node for node in match.matched if node.structure and node.op in SHIFTS]
        amounts = [field(match.values[node.args[1]], 0, (node.width - 1).bit_length() or 1) for node in shifts]
        for part in (*amounts, *constants):
            if len(cases := [*self._values_of(part, premise)]) > 1 and cases[-1] is not None:
                models = (self._solver.example(failure, part == each) for each in cases)
                return next((model for model in models if model is not None), None)
        return self._solver.example(failure)

    def _values_of(self, constant: Formula, premise: Formula) -> Iterator[int | None]:
        """Ends with None if there are too many."""
        for _ in range(_MOST_CASES):
            if (model := self._solver.example(premise)) is None:
                return
            yield (value := value_of(model, constant))
            premise = both(premise, constant != value)
        yield None
