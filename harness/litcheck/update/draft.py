"""A test file being rewritten: which lines stay, which go and which are new."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import Enum, auto

from litcheck.update.checks import Check, parse_check
from litcheck.update.source import SourceLine


class Fate(Enum):
    KEPT = auto()
    REPLACED = auto()
    # A check that the generator would drop, but did not write.
    HANDWRITTEN = auto()
    ADDED = auto()
    # A new line that gives way to a hand-written one.
    WITHHELD = auto()


@dataclass(slots=True)
class Entry:
    text: str
    fate: Fate
    # Its line in the old file; 0 for a new line.
    number: int = 0
    function: str = ""


class Draft:
    def __init__(self, prefixes: Collection[str], labelled_function: Callable[[str], str]) -> None:
        self.entries: list[Entry] = []
        self.prefixes = prefixes
        # The function that the lines from here on belong to. A label sets it, and so may the generator.
        self.function = ""
        self._labelled_function = labelled_function

    def keep(self, line: SourceLine, text: str | None = None) -> None:
        """`text` is the line with its blanks tidied. It is not used where a line's bytes matter."""
        self._append(line.text if text is None else text, Fate.KEPT, line.number)

    def drop(self, line: SourceLine, *, handwritten: bool = False) -> None:
        self._append(line.text, Fate.HANDWRITTEN if handwritten else Fate.REPLACED, line.number)

    def add(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._append(line, Fate.ADDED, 0)

    def check_in(self, entry: Entry) -> Check | None:
        return parse_check(entry.text, self.prefixes)

    def _append(self, text: str, fate: Fate, number: int) -> None:
        if "-LABEL:" in text and (check := parse_check(text, self.prefixes)) and check.suffix == "LABEL":
            self.function = self._labelled_function(check.pattern)
        self.entries.append(Entry(text, fate, number, self.function))
