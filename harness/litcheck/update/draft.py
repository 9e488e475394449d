"""A test file being rewritten: which lines stay, which go and which are new, and what must not be lost."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

SECTION = ";."
_CHECK = re.compile(
    r"\s*(?://+|[^\w\s]+)\s*([\w-]+?)(?:-(NEXT|NOT|DAG|LABEL|SAME|EMPTY|COUNT-\d+))?(\{LITERAL\})?:(.*)"
)


class Check(NamedTuple):
    """A comment that holds nothing but a directive. Only such a line is ever replaced."""

    prefix: str
    suffix: str
    pattern: str
    is_literal: bool

    @property
    def is_unknown_to_llvm(self) -> bool:
        """LLVM's scripts take these for ordinary comments."""
        return self.is_literal or self.suffix.startswith("COUNT")


def parse_check(line: str, prefixes: Collection[str]) -> Check | None:
    match = _CHECK.match(line)
    return Check(match[1], match[2] or "", match[4], bool(match[3])) if match and match[1] in prefixes else None


class _Fate(Enum):
    KEPT = auto()
    REPLACED = auto()
    HANDWRITTEN = auto()
    ADDED = auto()


@dataclass
class _Entry:
    text: str
    fate: _Fate


class Draft:
    def __init__(self) -> None:
        self._entries: list[_Entry] = []

    def keep(self, line: str) -> None:
        self._entries.append(_Entry(line, _Fate.KEPT))

    def drop(self, line: str, *, handwritten: bool = False) -> None:
        self._entries.append(_Entry(line, _Fate.HANDWRITTEN if handwritten else _Fate.REPLACED))

    def add(self, lines: Iterable[str]) -> None:
        self._entries += [_Entry(line, _Fate.ADDED) for line in lines]

    def lines(self, *, keep_handwritten: bool) -> list[str]:
        if not keep_handwritten or all(entry.fate is not _Fate.HANDWRITTEN for entry in self._entries):
            return [entry.text for entry in self._entries if entry.fate in (_Fate.KEPT, _Fate.ADDED)]
        lines: list[str] = []
        for is_kept, group in groupby(self._entries, key=lambda entry: entry.fate is _Fate.KEPT):
            entries = list(group)
            lines += (entry.text for entry in entries) if is_kept else _merged(entries)
        return lines


def _merged(entries: list[_Entry]) -> Iterator[str]:
    """The new lines of one stretch, with each hand-written line after the successor of the line that it followed."""
    new = [entry.text for entry in entries if entry.fate is _Fate.ADDED]
    old: list[str] = []
    handwritten: list[tuple[int, str]] = []
    for entry in entries:
        if entry.fate is _Fate.REPLACED:
            old.append(entry.text)
        elif entry.fate is _Fate.HANDWRITTEN:
            handwritten.append((len(old), entry.text))
    places = _corresponding_places(old, new) if handwritten else []
    done = 0
    for place, text in handwritten:
        yield from new[done : places[place]]
        yield text
        done = max(done, places[place])
    yield from new[done:]


def _corresponding_places(old: list[str], new: list[str]) -> list[int]:
    """For each position between lines of `old`, the position in `new`. The end of a block stays its end."""
    from difflib import SequenceMatcher

    places = [0] * (len(old) + 1)
    for _, start, stop, new_start, new_stop in SequenceMatcher(None, old, new).get_opcodes():
        for index in range(start + 1, stop + 1):
            places[index] = min(new_start + index - start, new_stop)
        if stop == len(old) or old[stop].strip() == ";":
            places[stop] = new_stop
    return places


class Authorship:
    """Tells hand-written checks from generated ones, when shown a file's lines in order.

    A generated block starts with a label where the generator puts one and ends at `;` or at code. It holds no
    -NOT or -DAG, and -SAME only for a signature. In IR and assembly its other lines are padded to line up.
    """

    def __init__(self, *, pads_patterns: bool) -> None:
        self._pads_patterns = pads_patterns
        self._block_prefix: str | None = None
        self._in_section = False
        self._after_handwritten = False
        self._after_label = False

    def see_other(self, line: str) -> None:
        text = line.strip()
        if text == ";" or not text.startswith(";"):
            self._block_prefix = None
        self._in_section = text == SECTION

    def is_handwritten(self, check: Check, *, label_expected: bool) -> bool:
        self._after_handwritten = not self._is_generated(check, label_expected)
        self._after_label = check.suffix == "LABEL"
        return self._after_handwritten

    def _is_generated(self, check: Check, label_expected: bool) -> bool:
        if check.suffix in ("NOT", "DAG"):
            return False
        if check.suffix == "SAME" and not (self._after_label and self._pads_patterns):
            return False
        if check.suffix == "LABEL":
            self._block_prefix = check.prefix if label_expected else None
            return label_expected
        if self._in_section and not check.suffix and " = " in check.pattern:
            return True
        if label_expected and check.pattern.startswith(" Function Attrs: "):
            return True
        if check.prefix != self._block_prefix:
            return False
        if check.pattern.startswith("  ") or not self._pads_patterns:
            return True
        return bool(check.suffix) and not self._after_handwritten
