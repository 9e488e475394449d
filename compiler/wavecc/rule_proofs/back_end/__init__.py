"""Proves the back end's rules with z3, by running each rule and the functions that it calls on a symbolic graph."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import PurePath

import z3

from wavecc.check.proofs.numbers import from_bits, number, truth
from wavecc.check.proofs.paths import Impossible, current_path, explore
from wavecc.check.proofs.solver import OutOfWork, example, value_of
from wavecc.check.proofs.terms import Formula, NoMeaning, both, either, field, negation, simplified
from wavecc.errors import UnsupportedError
from wavecc.graph.nodes import SCALAR, Node
from wavecc.lower.legality import ACTIONS, LEGAL, ROWS, action_for
from wavecc.lower.rulebook import rulebook
from wavecc.rewrite.matcher import Attempt, RuleSet
from wavecc.rewrite.patterns import Constant, Literal, Operation, Pattern, Variable
from wavecc.rewrite.rules import Rule
from wavecc.rule_proofs import Verdict
from wavecc.rule_proofs.back_end.graph import SymbolicGraph, SymbolicNode, Unsettled, operand_widths
from wavecc.rule_proofs.back_end.values import Values

WIDTHS = (1, 8, 16, 32, 64)
# Legalization is also for what is odd or wide, and what is legal is never odd.
_STAGE_WIDTHS = dict.fromkeys(("legalize", *ACTIONS), (1, 8, 16, 32, 48, 64, 96))
_MOST_CASES = 65  # of a constant, when the solver cannot deal with all its values at once


def stage_of(rule: Rule) -> str:
    """The name of its file, if the back end has one of that name."""
    stage = PurePath(rule.location.rpartition(":")[0]).stem
    return stage if stage in rulebook().files else "combine"


def prove(rule: Rule, seconds: float) -> Verdict:
    """`seconds` limits each question to the solver. Most rules hold whatever came before them, which is tried first."""
    try:
        verdict = _Proof(rule, seconds, in_context=False).verdict()
        return verdict if verdict.status == "proved" else _Proof(rule, seconds, in_context=True).verdict()
    except OutOfWork:
        return Verdict("unproved", f"no answer in {seconds:g} s")


@cache
def _earlier_attempts(op: str, stage: str, last: Rule | None) -> list[Attempt]:
    rules = rulebook().files[stage]
    earlier = RuleSet(rulebook().select.dialect, rules[: rules.index(last)] if last in rules else rules)
    return earlier.attempts(op)


class _Match:
    """One run of a rule, on nodes that are made to fit its pattern."""

    def __init__(self, rule: Rule, in_context: bool) -> None:
        self.rule, self.stage = rule, stage_of(rule)
        self.g = SymbolicGraph(_STAGE_WIDTHS.get(self.stage, WIDTHS))
        self.named: dict[str, SymbolicNode] = {}
        self._repeats = " is " in str(rule) and self.g.choose([False, True])
        self.pattern = rule.pattern(rulebook().select.dialect.reserved)
        self.root = self._node(self.pattern, self.pattern.width or self.g.choose(self.g.widths))
        self.matched = list(self.g.all_nodes)
        operations = [node for node in self.matched if node.structure and node.structure[1]]
        for node in operations:
            self._require_legality(node)
        for node in operations * in_context:
            self._require_no_earlier_rule(node)
        self.wanted = number(self.root.mask)
        if self.stage in ("bypass", "demanded"):
            self.g.wanted = self.wanted = from_bits(self.root.variable(" wanted"))  # type: ignore[assignment]
            current_path().conditions.append(truth(self.wanted))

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
        if node.op not in ROWS or not (wanted != LEGAL or self.stage in ("banks", "select")):
            return
        unit = "scalar" if node.bank == SCALAR else "vector"
        unit, width = self.g.choose([unit, ""]) if wanted != LEGAL else unit, node.args[node.op == "select"].width
        if not self.g.processors.ask(lambda target: action_for(node.op, node.width, width, unit, target) == wanted):
            raise Impossible

    def _require_no_earlier_rule(self, node: SymbolicNode) -> None:
        """Every node has been through combine.rules, and the first rule of a file that matches wins."""
        attempts = _earlier_attempts(node.op, "combine", self.rule if node is self.root else None)
        if node is self.root and self.stage != "combine":
            attempts = attempts + _earlier_attempts(node.op, self.stage, self.rule)

        def applies(attempt: Attempt) -> bool:
            with suppress(Unsettled, NoMeaning):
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
        self.values = values = Values(g, self.matched)
        (self.before, poison), self.after = values.with_poison(root), field(values[result], 0, root.width)
        differs = both(negation(poison), (self.before ^ self.after) & self.wanted.bits(root.width) != 0)
        if self.wanted.value is not None:
            differs = both(negation(poison), self.before != self.after)
        known = both(*(values.what_is_known(node) for node in list(g.all_nodes)))
        return known, z3.ForAll(values.choices, differs) if values.choices and differs is not False else differs

    def describe(self, model: Formula) -> str:
        inputs = [f"{name} = {value_of(model, self.values[node]):#x}" for name, node in self.named.items()]
        inputs += [f"wanted = {self.wanted.evaluate(model):#x}"] * (self.wanted.value is None)
        before, after = (value_of(model, each) for each in (self.before, self.after))
        outcome = f"the pattern gives {before:#x} but the result is {after:#x}"
        return f"at i{self.root.width} with {', '.join(inputs)}, {outcome}"


class _Proof:
    def __init__(self, rule: Rule, seconds: float, in_context: bool) -> None:
        self._rule, self._seconds, self._in_context = rule, seconds, in_context

    def verdict(self) -> Verdict:
        rule, applies = self._rule, False
        attempt = RuleSet(rulebook().select.dialect, [rule]).attempts(rule.root)[0]
        seen: dict[int, Formula] = {}

        def run() -> tuple[_Match, Formula, Formula]:
            return (match := _Match(rule, self._in_context)), *match.run(attempt)

        try:
            for condition, (match, known, differs) in explore(run):
                applies = applies or example(condition, known, seconds=self._seconds) is not None
                failure = simplified(both(condition, known, differs))
                if failure is False or (failure is not True and failure.get_id() in seen):
                    continue
                seen[failure is True or failure.get_id()] = failure
                if (model := self._refutation(match, both(condition, known), failure)) is not None:
                    return Verdict("refuted", match.describe(model))
        except NoMeaning as gap:
            return Verdict("unproved", str(gap))
        return Verdict("proved") if applies else Verdict("unproved", "the rule applies at none of the widths")

    def _refutation(self, match: _Match, premise: Formula, failure: Formula) -> Formula | None:
        """A hard question, such as one about division, is often easy for each value that a constant may have."""
        with suppress(OutOfWork):
            return example(failure, seconds=self._seconds / 8)
        for node in match.named.values():
            if node.is_constant and (cases := [*self._values_of(node.variable(), premise)])[-1:] != [None]:
                models = (example(failure, node.variable() == each, seconds=self._seconds) for each in cases)
                return next((model for model in models if model is not None), None)
        return example(failure, seconds=self._seconds)

    def _values_of(self, constant: Formula, premise: Formula) -> Iterator[int | None]:
        """Ends with None if there are too many."""
        for _ in range(_MOST_CASES):
            if (model := example(premise, seconds=self._seconds)) is None:
                return
            yield (value := value_of(model, constant))
            premise = both(premise, constant != value)
        yield None
