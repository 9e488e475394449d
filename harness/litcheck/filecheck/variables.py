"""Variables: their names, what is known of them while checks are read, and their values while checks run."""

from __future__ import annotations

import re

from litcheck.filecheck.numbers import UNSIGNED, Format
from litcheck.filecheck.source import Problem, Source

TYPE_CHECKING = False  # Importing `typing` would lengthen every start-up.
if TYPE_CHECKING:
    from typing import Any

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
        self.defining_checks: dict[str, int | None] = {}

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
        # The check file and the place in it that @LINE stands for: the last check that had a substitution.
        self.place: tuple[Source, int] | None = None
        self._globals_kept = [0, 0]

    def copy(self) -> Values:
        return self.only([*self.strings, *self.numbers])

    def only(self, names: list[str]) -> Values:
        values = Values()
        values.strings = {name: self.strings[name] for name in names if name in self.strings}
        values.numbers = {name: self.numbers[name] for name in names if name in self.numbers}
        return values

    def forget_locals(self) -> None:
        """Looks only at the names that are new since the last time, which a dict keeps at its end."""
        tables: list[dict[str, Any]] = [self.strings, self.numbers]
        for index, table in enumerate(tables):
            recent = [table.popitem() for _ in range(len(table) - self._globals_kept[index])]
            table.update(entry for entry in recent if entry[0].startswith("$"))
            self._globals_kept[index] = len(table)
