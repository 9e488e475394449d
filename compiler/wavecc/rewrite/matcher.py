"""Finds the first rule that matches a value.

Rules are indexed by the opcodes of the root and its operands. Each form of a rule becomes a Python function
the first time that a value has the right opcodes for it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from wavecc.ir.values import Value
from wavecc.rewrite.dialect import Dialect
from wavecc.rewrite.patterns import Constant, Literal, Operation, Pattern, Variable, commuted_forms
from wavecc.rewrite.rules import Rule

Attempt = Callable[[Any, Any], Any]
MOST_INDEXED_OPERANDS = 4


class RuleSet:
    """Rules in order of priority."""

    def __init__(self, dialect: Dialect, rules: Iterable[Rule]) -> None:
        self.dialect = dialect
        self.rules = tuple(rules)
        self._by_root: dict[str, list[Rule]] = defaultdict(list)
        for rule in self.rules:
            for op in {rule.root, dialect.commuted.get(rule.root, rule.root)}:
                self._by_root[op].append(rule)
        self._indexes: dict[str, _Index] = {}
        self._translated: dict[Rule, tuple[str, str, dict[str, object]]] = {}
        self._compiled: dict[tuple[Rule, Operation], Attempt] = {}
        self._by_shape: dict[tuple[str, ...], list[tuple[Rule, Attempt]]] = {}

    def followed_by(self, rules: Iterable[Rule]) -> "RuleSet":
        """A set with more rules after these. The two share their compiled code."""
        longer = RuleSet(self.dialect, [*self.rules, *rules])
        longer._compiled = self._compiled
        return longer

    def apply(self, value: Value, context: object) -> tuple[Rule, Any] | None:
        """The first rule that matches, and its result."""
        if value.op not in self._by_root:
            return None
        shape = (value.op, *[arg.op for arg in value.args[: MOST_INDEXED_OPERANDS + 1]])
        attempts = self._by_shape.get(shape)
        if attempts is None:
            fitting = self._index(value.op).fitting(shape[1:])
            attempts = self._by_shape[shape] = [(form[0], self._attempt(*form)) for form in fitting]
        for rule, attempt in attempts:
            result = attempt(value, context)
            if result is not None:
                return rule, result
        return None

    def compile_all(self) -> None:
        """Does now what `apply` would do bit by bit: for a server that forks, and to find malformed rules."""
        for op in list(self._by_root):
            self.attempts(op)

    def attempts(self, op: str) -> list[Attempt]:
        """Each form of each rule for one root opcode, in order."""
        return [self._attempt(*form) for form in self._index(op).forms]

    def _index(self, op: str) -> "_Index":
        if op not in self._indexes:
            forms = [
                (rule, form)
                for rule in self._by_root[op]
                for form in dict.fromkeys(commuted_forms(rule.pattern(self.dialect.reserved), self.dialect.commuted))
                if form.op == op
            ]
            self._indexes[op] = _Index(self.dialect, forms)
        return self._indexes[op]

    def _attempt(self, rule: Rule, form: Operation) -> Attempt:
        if (rule, form) not in self._compiled:
            if rule not in self._translated:
                self._translated[rule] = self.dialect.translate(rule, rule.guard(), rule.result())
            guard, result, names = self._translated[rule]
            body = [*_Steps(self.dialect).match(form, "root"), f"if {guard}: return {result}"]
            source = "\n    ".join(["def attempt(root, cx):", *body])
            scope: dict[str, Any] = dict(names)
            exec(compile(source, f"<rule {rule.name} at {rule.location}>", "exec"), scope)
            self._compiled[rule, form] = scope["attempt"]
        return self._compiled[rule, form]


class _Index:
    """The forms for one root opcode. A set of them is a bit mask, so a shape costs one AND for each operand."""

    def __init__(self, dialect: Dialect, forms: list[tuple[Rule, Operation]]) -> None:
        self.dialect = dialect
        self.forms = forms
        self._any_operands = 0
        self._by_count: dict[int, int] = defaultdict(int)
        # Keyed by an operand's position and what is wanted there: an opcode, a variable or a constant.
        self._wanting: dict[tuple[int, str | type], int] = defaultdict(int)
        for number, (_, form) in enumerate(forms):
            if form.args is None:
                self._any_operands |= 1 << number
                continue
            indexed = form.args[: MOST_INDEXED_OPERANDS + 1]
            self._by_count[len(indexed)] |= 1 << number
            for position, arg in enumerate(indexed):
                wanted = arg.op if isinstance(arg, Operation) else Variable if isinstance(arg, Variable) else Constant
                self._wanting[position, wanted] |= 1 << number

    def fitting(self, operand_ops: tuple[str, ...]) -> Iterator[tuple[Rule, Operation]]:
        """In order of priority."""
        chosen = self._by_count[len(operand_ops)]
        for position, op in enumerate(operand_ops):
            constants = self._wanting[position, Constant] if self.dialect.may_be_constant(op) else 0
            chosen &= self._wanting[position, op] | self._wanting[position, Variable] | constants
        chosen |= self._any_operands
        while chosen:
            lowest = chosen & -chosen
            yield self.forms[lowest.bit_length() - 1]
            chosen ^= lowest


class _Steps:
    """Writes the statements that test a pattern and bind its names."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.bound: dict[str, str] = {}

    def match(self, pattern: Pattern, value: str) -> Iterator[str]:
        match pattern:
            case Literal():
                yield _require(self.dialect.is_literal(value, pattern))
            case Constant(name):
                yield _require(self.dialect.is_constant(value))
                yield from self._bind(name, value, self.dialect.constant(value))
            case Variable(name, width):
                if width is not None:
                    yield _require(self.dialect.has_width(value, width))
                yield from self._bind(name, value, value)
            case Operation():
                yield from self._match_operation(pattern, value)

    def _match_operation(self, pattern: Operation, value: str) -> Iterator[str]:
        tests = [f"{value}.op == {pattern.op!r}", *(f"{flag!r} in {value}.flags" for flag in sorted(pattern.flags))]
        if pattern.width is not None:
            tests.append(self.dialect.has_width(value, pattern.width))
        if pattern.args is not None:
            tests.append(f"len({value}.args) == {len(pattern.args)}")
        yield _require(" and ".join(tests))
        yield from self._bind(pattern.name or "_", value, value)
        if pattern.args:
            operands = [f"{value}_{index}" for index in range(len(pattern.args))]
            yield f"{', '.join(operands)}, = {value}.args"
            for arg, operand in zip(pattern.args, operands, strict=True):
                yield from self.match(arg, operand)

    def _bind(self, name: str, value: str, meaning: str) -> Iterator[str]:
        if name in self.bound:
            yield _require(self.dialect.is_same(value, self.bound[name]))
        elif name != "_":
            self.bound[name] = value
            yield f"{name} = {meaning}"


def _require(test: str) -> str:
    return f"if not ({test}): return None"
