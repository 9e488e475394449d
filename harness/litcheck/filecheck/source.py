"""Named texts and positions in them. Text is decoded as Latin-1, so one character is one byte."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from functools import cached_property

from litcheck.filecheck.posix.nodes import fold_case

_BLOCK = 2048
_PIECE = 1 << 18
_SPACES = re.compile("  ++")
_LINE_BREAK = re.compile(r"[\r\n]|\Z")


def from_argument(argument: str) -> str:
    """A command-line argument or path as the bytes that a process would receive."""
    return os.fsencode(argument).decode("latin-1")


def readable(text: str) -> str:
    return text.encode("latin-1").decode(errors="replace")


def canonical(data: bytes, strict_whitespace: bool) -> str:
    """The text as FileCheck sees it: no CRLF and, unless strict, one space for each run of spaces and tabs."""
    pieces = []
    start = 0
    while start < len(data):  # In pieces, so that no more than two copies of a large input exist at once.
        end = data.find(b"\n", start + _PIECE) + 1 or len(data)
        piece = data[start:end].decode("latin-1")
        if "\r" in piece:
            piece = piece.replace("\r\n", "\n")
        pieces.append(piece if strict_whitespace else _SPACES.sub(" ", piece.replace("\t", " ")))
        start = end
    del data
    return "".join(pieces)


class Source:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text
        self._last_found = 0, 1

    @cached_property
    def _newlines_before_block(self) -> list[int]:
        counts = [0]
        for start in range(0, len(self.text), _BLOCK):
            counts.append(counts[-1] + self.text.count("\n", start, start + _BLOCK))
        return counts

    def line_of(self, position: int) -> int:
        start, line = self._last_found
        if not start <= position < start + _BLOCK:
            start, line = position - position % _BLOCK, 1 + self._newlines_before_block[position // _BLOCK]
        line += self.text.count("\n", start, position)
        self._last_found = position, line
        return line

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


class Input:
    """The text to check. `searched` is the same text, in lower case if case is ignored."""

    def __init__(self, source: Source, ignore_case: bool) -> None:
        self.source = source
        self.text = source.text
        self.ignore_case = ignore_case
        self.searched = fold_case(source.text) if ignore_case else source.text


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
