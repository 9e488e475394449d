"""Turns each form of a rule into a Python function."""

import marshal
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any

from wavecc.rewrite.dialect import Dialect
from wavecc.rewrite.patterns import Constant, Literal, Operation, Pattern, Variable, commuted_forms
from wavecc.rewrite.rules import Rule

Attempt = Callable[[Any, Any], Any]
#: The opcodes of a form's root and of its operands, or `ANY_OPERANDS` after the root's.
Shape = tuple[str, ...]
ANY_OPERANDS, ANY_VALUE, ANY_CONSTANT = "...", "_", "C"
#: The shape and the marshalled code of each form of a rule.
Compiled = tuple[tuple[Shape, ...], tuple[bytes, ...]]


class RuleCompiler:
    """Works on a rule only when asked, and not at all on those that are `precompiled`. Forms go by their numbers."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.precompiled: dict[Rule, Compiled] = {}
        self._forms: dict[Rule, list[Operation]] = {}
        self._translated: dict[Rule, tuple[str, str]] = {}
        self._attempts: dict[tuple[Rule, int], Attempt] = {}
        self._scopes: dict[tuple[str, ...], dict[str, object]] = {}

    def forms(self, rule: Rule) -> list[Operation]:
        if rule not in self._forms:
            pattern = rule.pattern(self.dialect.reserved)
            self._forms[rule] = list(dict.fromkeys(commuted_forms(pattern, self.dialect.commuted)))
        return self._forms[rule]

    def root(self, rule: Rule) -> str:
        return self.shapes(rule)[0][0] if rule in self.precompiled else rule.root

    def shapes(self, rule: Rule) -> tuple[Shape, ...]:
        return known[0] if (known := self.precompiled.get(rule)) else tuple(map(_shape, self.forms(rule)))

    def attempt(self, rule: Rule, number: int) -> Attempt:
        if (found := self._attempts.get((rule, number))) is None:
            known = self.precompiled.get(rule)
            code = marshal.loads(known[1][number]) if known else self._code(rule, self.forms(rule)[number])
            found = self._attempts[rule, number] = FunctionType(code, self._scope(rule))
        return found

    def compiled(self, rule: Rule) -> Compiled:
        return self.shapes(rule), tuple(marshal.dumps(self._code(rule, form)) for form in self.forms(rule))

    def _scope(self, rule: Rule) -> dict[str, object]:
        if rule.modules not in self._scopes:
            self._scopes[rule.modules] = dict(self.dialect.names(rule.modules))
        return self._scopes[rule.modules]

    def _code(self, rule: Rule, form: Operation) -> CodeType:
        if rule not in self._translated:
            self._translated[rule] = self.dialect.translate(rule, rule.guard(), rule.result(), self._scope(rule))
        guard, result = self._translated[rule]
        body = [*_Steps(self.dialect).match(form, "root"), f"if {guard}: return {result}"]
        source = "\n    ".join(["def attempt(root, cx):", *body])
        module = compile(source, f"<rule {rule.name} at {rule.location}>", "exec")
        return next(each for each in module.co_consts if isinstance(each, CodeType))


def _shape(form: Operation) -> Shape:
    if form.args is None:
        return form.op, ANY_OPERANDS
    return form.op, *(
        arg.op if isinstance(arg, Operation) else ANY_VALUE if isinstance(arg, Variable) else ANY_CONSTANT
        for arg in form.args
    )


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
