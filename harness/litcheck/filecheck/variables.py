"""Variables: their names, what is known of them while checks are read, and their values while checks run."""

from __future__ import annotations

import re

from litcheck.filecheck.numbers import UNSIGNED, Format
from litcheck.filecheck.source import Problem

LINE = "@LINE"
_NAME = re.compile(r"[$@]?[A-Za-z_]\w*", re.ASCII)


def read_name(text: str, start: int, end: int) -> str:
    found = _NAME.match(text, start, end)
    if found:
        return found[0]
    sort = {"": "", "@": "pseudo ", "$": "global "}.get(text[start:end])
    if sort is None:
        raise Problem(start, "invalid variable name", blank_line=True)
    raise Problem(end, f"empty {sort}variable name", blank_line=True)


class Declarations:
    """The variables that the checks read so far mention."""

    def __init__(self) -> None:
        self.strings: set[str] = set()
        self.formats: dict[str, Format] = {}
        self.defining_lines: dict[str, int | None] = {}

    def declare_string(self, name: str, position: int, blank_line: bool = False) -> None:
        if name in self.formats:
            raise Problem(position, f"numeric variable with name '{name}' already exists", blank_line=blank_line)
        self.strings.add(name)

    def format_of(self, name: str) -> Format:
        """A numeric variable that is used before any definition is unsigned from then on."""
        return self.formats.setdefault(name, UNSIGNED)


class Values:
    """The variables' current values."""

    def __init__(self) -> None:
        self.strings: dict[str, str] = {}
        self.numbers: dict[str, int] = {}

    def copy(self) -> Values:
        values = Values()
        values.strings, values.numbers = self.strings.copy(), self.numbers.copy()
        return values

    def forget_locals(self) -> None:
        self.strings = {name: value for name, value in self.strings.items() if name.startswith("$")}
        self.numbers = {name: value for name, value in self.numbers.items() if name.startswith("$")}
