"""Checks for MLIR's textual form, with a variable for each SSA value and block."""

import re
from collections.abc import Iterator

from litcheck.update.generator import Claim
from litcheck.update.kinds.stable_names import free_name
from litcheck.update.kinds.text import TextGenerator
from litcheck.update.steps import Step

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\{\{.*?\}\}|//.*|[{}]|(?<![\w)\]])[%^][\w$.-]*[\w$]')
_RESULTS = re.compile(r"\s*%[^=(){}]*= ")
_ESCAPED_BRACES = r"{{\{"
_NAME_REGEX = "[^ ,]+"


class _Scopes:
    """The values in sight. A name that a closed region used is free to mean another value."""

    def __init__(self) -> None:
        self._variables: dict[str, str] = {}
        self._taken: set[str] = set()
        self._regions: list[list[str]] = [[]]

    def capture(self, line: str) -> str:
        results = _RESULTS.match(line)
        results_end = results.end() if results else 0
        arguments: list[str] = []

        def replace(token: re.Match[str]) -> str:
            text = token[0]
            if text == "{" or text.startswith(_ESCAPED_BRACES):
                self._regions += [[] for _ in range(text.count("\\") or 1)]
            elif text == "}":
                self._close()
            elif text[0] in "%^":
                if text in self._variables:
                    return f"{text[0]}[[{self._variables[text]}]]" + ("{{$}}" if token.end() == len(line) else "")
                (self._regions[-1] if token.start() < results_end else arguments).append(text)
                return f"{text[0]}[[{self._define(text)}:{_NAME_REGEX}]]"
            return text

        pattern = _TOKEN.sub(replace, line)
        # Names that first appear in the header of a region, like a function's arguments, belong to that region.
        self._regions[-1] += arguments
        return pattern

    def _define(self, name: str) -> str:
        variable = re.sub(r"[^A-Z0-9]", "_", name[1:].upper())
        if not variable[0].isalpha():
            variable = ("V" if name[0] == "%" else "BB") + variable
        if variable in self._taken:
            variable = free_name(variable + "_", self._taken)
        self._variables[name] = variable
        self._taken.add(variable)
        return variable

    def _close(self) -> None:
        if len(self._regions) > 1:
            for name in self._regions.pop():
                self._taken.remove(self._variables.pop(name))


class MlirGenerator(TextGenerator):
    name = "mlir"

    @classmethod
    def claim(cls, step: Step, path: str) -> Claim:
        return Claim.FILE_TYPE if path.endswith(".mlir") else Claim.ANY_OUTPUT

    def patterns(self, lines: list[str]) -> Iterator[str]:
        scopes = _Scopes()
        return (scopes.capture(line.rstrip() or line) for line in lines)
