"""The SSA values, blocks and aliases that lines of MLIR mention. All lines here are escaped for FileCheck."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from litcheck.lit.script.directives import KEYWORDS

_BLANKS = re.compile(r"\s+")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\{\{.*?\}\}|//.*|[{}]|(?<![\w)\]])[%^#!][\w$.-]*[\w$]')
_RESULTS = re.compile(r"\s*%[^=(){}]*= ")
_ESCAPED_BRACES = r"{{\{"


@dataclass(eq=False)
class Value:
    spelling: str
    is_in_sight: bool = True


class Mention(NamedTuple):
    """`start` is just after the sigil."""

    start: int
    end: int
    value: Value
    is_first: bool
    is_result: bool


def _regions_opened(token: str) -> int:
    """-1 for a closing brace."""
    return token.count("\\") if token.startswith(_ESCAPED_BRACES) else {"{": 1, "}": -1}.get(token, 0)


def braces(line: str) -> list[int]:
    """How many regions each brace of the line opens."""
    return (
        [count for token in _TOKEN.findall(line) if (count := _regions_opened(token))]
        if "{" in line or "}" in line
        else []
    )


class Scopes:
    """The values in sight. A name that a closed region used is free to mean another value."""

    def __init__(self, aliases: Collection[str] = ()) -> None:
        self._aliases = aliases
        self._values: dict[str, Value] = {}
        self._regions: list[list[str]] = [[]]

    def mentions(self, line: str) -> Iterator[Mention]:
        results = _RESULTS.match(line)
        results_end = results.end() if results else 0
        arguments: list[str] = []
        for token in _TOKEN.finditer(line):
            text = token[0]
            if text == "}":
                self._close()
            elif text[0] == "{":
                self._regions += [[] for _ in range(_regions_opened(text))]
            elif text[0] in "%^" or text in self._aliases:
                is_first, is_result = text not in self._values, token.start() < results_end
                if is_first:
                    self._values[text] = Value(text)
                    (self._regions[0] if text[0] in "#!" else self._regions[-1] if is_result else arguments).append(
                        text
                    )
                yield Mention(token.start() + 1, token.end(), self._values[text], is_first, is_result)
        # Names that first appear in the header of a region, like a function's arguments, belong to that region.
        self._regions[-1] += arguments

    def _close(self) -> None:
        if len(self._regions) > 1:
            for name in self._regions.pop():
                self._values.pop(name).is_in_sight = False


def variable_for(spelling: str) -> str:
    """`SUM` for `%sum`, and `V0` for `%0`."""
    variable = re.sub(r"[^A-Z0-9]", "_", spelling[1:].upper())
    variable += "_" * f"{variable}:".endswith(KEYWORDS)  # lit would find its keyword in the definition.
    return variable if variable[0].isalpha() else ("BB" if spelling[0] == "^" else "V") + variable


def use_of(variable: str, line: str, end: int) -> str:
    """At the end of a line, `%1` must not match the start of `%10`."""
    return f"[[{variable}]]" + ("{{$}}" if end == len(line) else "{{ +$}}" if _BLANKS.fullmatch(line, end) else "")
