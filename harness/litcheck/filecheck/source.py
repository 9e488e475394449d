"""Named texts and positions in them. Text is decoded as Latin-1, so one character is one byte."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from functools import cached_property

_BLOCK = 2048
_SPACES = re.compile("  +")
_LINE_BREAK = re.compile(r"[\r\n]|\Z")


def from_argument(argument: str) -> str:
    """A command-line argument or path as the bytes that a process would receive."""
    return os.fsencode(argument).decode("latin-1")


def readable(text: str) -> str:
    return text.encode("latin-1").decode(errors="replace")


def canonical(data: bytes, strict_whitespace: bool) -> str:
    """The text as FileCheck sees it: no CRLF and, unless strict, one space for each run of spaces and tabs."""
    text = data.decode("latin-1")
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if strict_whitespace:
        return text
    text = text.replace("\t", " ")
    # In pieces, because `re.sub` holds every fragment of its result at once.
    pieces = []
    start = 0
    while start < len(text):
        end = text.find("\n", start + (1 << 18)) + 1 or len(text)
        pieces.append(_SPACES.sub(" ", text[start:end]))
        start = end
    del text
    return "".join(pieces)


class Source:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    @cached_property
    def _newlines_before_block(self) -> list[int]:
        counts = [0]
        for start in range(0, len(self.text), _BLOCK):
            counts.append(counts[-1] + self.text.count("\n", start, start + _BLOCK))
        return counts

    def line_of(self, position: int) -> int:
        block = position // _BLOCK
        return 1 + self._newlines_before_block[block] + self.text.count("\n", block * _BLOCK, position)

    def line_start(self, line: int) -> int:
        """Where the line begins, or the end of the text if it has no such line."""
        counts = self._newlines_before_block
        block = max(bisect_left(counts, line - 1) - 1, 0)
        position = min(block * _BLOCK, len(self.text))
        for _ in range(line - 1 - counts[block]):
            position = self.text.find("\n", position) + 1 or len(self.text)
        return position

    def column_of(self, position: int) -> int:
        """A lone carriage return restarts the columns, though it begins no new line."""
        newline = self.text.rfind("\n", 0, position)
        return position - max(newline, self.text.rfind("\r", newline + 1, position))

    def line_around(self, position: int) -> str:
        end = next(_LINE_BREAK.finditer(self.text, position)).start()
        return self.text[position - self.column_of(position) + 1 : end]


class Problem(Exception):
    """Something wrong with a pattern or definition, at a position in the text that is being read."""

    def __init__(self, position: int, message: str, *, blank_line: bool = False, exit_code: int = 2) -> None:
        self.position = position
        self.message = message
        self.blank_line = blank_line
        self.exit_code = exit_code


class Problems(Exception):
    """Several problems that are reported together."""

    def __init__(self, problems: list[Problem]) -> None:
        self.problems = problems


class Refusal(Exception):
    """The run cannot go on. `text` is the whole message for stderr."""

    def __init__(self, text: str, exit_code: int = 2) -> None:
        super().__init__(text)
        self.text = text
        self.exit_code = exit_code


def problems_in(error: Problem | Problems) -> list[Problem]:
    return error.problems if isinstance(error, Problems) else [error]
