"""The lines of a test whose bytes matter: those of split-file parts and of strings that span lines."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from litcheck.update.checks import parse_check
from litcheck.update.steps import Step, prefixes_of

_PART = re.compile(r"(?://|.)--- (.*)")


class DataLines:
    """`open_parts` may get checks; None means that the file is not split. Lines are numbered from 1."""

    def __init__(
        self, lines: Sequence[str], strings: re.Pattern[str] | None, open_parts: Collection[str] | None
    ) -> None:
        self.parts = [""] * len(lines) if open_parts is None else _part_names(lines)
        # Lines that keep their bytes.
        self.verbatim: set[int] = set()
        # Those among them that no generator sees, by the line that they come after, or come before.
        self.after: dict[int, range] = {}
        self.before: dict[int, range] = {}
        for part, group in groupby(range(1, len(lines) + 1), key=lambda number: self.parts[number - 1]):
            numbers = list(group)
            self.verbatim.update(numbers if part else ())
            if part and part not in (open_parts or ()):
                start = self.before.pop(numbers[0], numbers)[0]
                self.before[numbers[-1] + 1] = range(start, numbers[-1] + 1)
            elif strings:
                self._add_strings("\n".join(lines[numbers[0] - 1 : numbers[-1]]), strings, numbers[0])
        self.hidden = {number for numbers in (*self.after.values(), *self.before.values()) for number in numbers}

    def _add_strings(self, text: str, strings: re.Pattern[str], line: int) -> None:
        opening = 0
        for first, last in _long_strings(text, strings, line):
            opening = opening if first in self.after.get(opening, ()) else first
            self.after[opening] = range(opening + 1, last + 1)
            self.verbatim.update(range(first, last + 1))


def _long_strings(text: str, strings: re.Pattern[str], line: int) -> Iterator[tuple[int, int]]:
    counted = 0
    for match in strings.finditer(text):
        if match["string"] and (breaks := match[0].count("\n")):
            line += text.count("\n", counted, match.start())
            counted = match.start()
            yield line, line + breaks


def _part_names(lines: Sequence[str]) -> list[str]:
    """For each line, the split-file part that it starts or is in."""
    names, name = [], ""
    for line in lines:
        names.append(name := match[1].strip() if (match := _PART.match(line)) else name)
    return names


def parts_with_checks(lines: Sequence[str], steps: Sequence[Step], *, beside_code: bool) -> set[str]:
    """The parts that have checks already and, if checks go beside the code, those that the steps' tools read."""
    prefixes, parts = prefixes_of(steps), _part_names(lines)
    checked = {part for part, line in zip(parts, lines, strict=True) if parse_check(line, prefixes)}
    return checked | {part for part in set(parts) if beside_code and any(step.reads(part) for step in steps)}
