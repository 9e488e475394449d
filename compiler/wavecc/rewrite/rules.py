"""Reads rule files.

    # A comment. An indented line continues the rule above it.
    use package.module                      the module's functions can be called below
    name: pattern if guard => result        the guard is optional
    {a,b}_zero: {add,sub}(x, 0) => x        braces make a family: one rule for each position

A rule is only cut into its parts here. They are parsed when first needed, so that an unused rule costs little.
"""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from wavecc.rewrite.patterns import Operation, Pattern, read_pattern

_ENTRY = re.compile(r"^[^\s#].*(?:\n[ \t]+\S.*)*", re.M)
_RULE = re.compile(r"(\w+): +(.+?)(?: if (.+?))? => (.+)")
_ROOT = re.compile(r"(?:\(\w+ := )?(\w+)")
_FAMILY = re.compile(r"\{([^{}]*)\}")
_KEYWORD_CALL = re.compile(r"\b(and|or|not|return)(?=[(\[.])")


class RuleError(Exception):
    """A rule file is malformed."""


class Rule(NamedTuple):
    name: str
    pattern_text: str
    guard_text: str | None
    result_text: str
    modules: tuple[str, ...]
    location: str

    def __str__(self) -> str:
        guard = f" if {self.guard_text}" if self.guard_text else ""
        return f"{self.name}: {self.pattern_text}{guard} => {self.result_text}"

    @property
    def root(self) -> str:
        found = _ROOT.match(self.pattern_text)
        return found[1] if found else ""

    def pattern(self, reserved: frozenset[str]) -> Operation:
        pattern: Pattern = read_pattern(self._parse(self.pattern_text), reserved)
        if not isinstance(pattern, Operation):
            raise RuleError(f"{self.location}: the pattern of {self.name} is not an operation")
        return pattern

    def guard(self) -> ast.expr | None:
        return self._parse(self.guard_text) if self.guard_text else None

    def result(self) -> ast.expr:
        return self._parse(self.result_text)

    def _parse(self, text: str) -> ast.expr:
        """`and(x, y)` is the operation; with a space after it, `and` is Python's."""
        try:
            return ast.parse(_KEYWORD_CALL.sub(r"\1_", f"({text})"), mode="eval").body
        except SyntaxError as error:
            raise RuleError(f"{self.location}: {error.msg} in {text}") from None


def _choices(group: str) -> list[str]:
    """Splits at the commas that are outside parentheses."""
    choices: list[str] = []
    for piece in group.split(","):
        if choices and choices[-1].count("(") > choices[-1].count(")"):
            choices[-1] += f",{piece}"
        else:
            choices.append(piece.lstrip())
    return choices


def _family_members(text: str, location: str) -> Iterator[str]:
    pieces = _FAMILY.split(text)
    choices = [_choices(group) for group in pieces[1::2]]
    if len({len(group) for group in choices}) > 1:
        raise RuleError(f"{location}: the braces of a family must hold equally many choices")
    for member in zip(*choices, strict=True) if choices else [()]:
        pieces[1::2] = member
        yield "".join(pieces)


def parse_rules(text: str, source: str = "<rules>") -> list[Rule]:
    rules = []
    modules: tuple[str, ...] = ()
    line, position = 1, 0
    for entry in _ENTRY.finditer(text):
        line += text.count("\n", position, entry.start())
        position = entry.start()
        location = f"{source}:{line}"
        joined = " ".join(entry[0].split())
        if joined.startswith("use "):
            modules += (joined.removeprefix("use "),)
            continue
        for member in _family_members(joined, location):
            parts = _RULE.fullmatch(member)
            if not parts:
                raise RuleError(f"{location}: expected `name: pattern [if guard] => result`")
            rules.append(Rule(parts[1], parts[2], parts[3], parts[4], modules, location))
    return rules
