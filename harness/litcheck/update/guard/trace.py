"""Running checks over an output, and noting where each of them matched."""

from collections.abc import Mapping
from functools import cached_property

from litcheck.filecheck.checkfile import CheckFile, NextLines
from litcheck.filecheck.matcher import Matcher
from litcheck.filecheck.options import Options
from litcheck.filecheck.patterns import Pattern
from litcheck.filecheck.source import Input

Span = tuple[int, int]


class Trace(Matcher):
    """Checks go by their line in the file. `ranges` has a -NOT search that part of the output in place of its own."""

    def __init__(self, checks: CheckFile, subject: Input, options: Options, ranges: Mapping[int, Span]) -> None:
        super().__init__(checks, subject, options)
        self.ranges = dict(ranges)
        self._spans: dict[int, Span] = {}
        self._plain_runs: list[tuple[int, Span]] = []
        self.run()

    def find(self, pattern: Pattern, start: int, end: int, repetition: int = 1) -> list[int]:
        bounds = super().find(pattern, start, end, repetition)
        line = pattern.directive.line
        self._spans[line] = (self._spans[line][0] if repetition > 1 else bounds[0]), bounds[-1]
        return bounds

    def run_dags(self, group: list[Pattern], start: int, end: int) -> Span:
        span = super().run_dags(group, start, end)
        self._spans |= {pattern.directive.line: span for pattern in group}
        return span

    def run_next_lines(self, lines: NextLines, at: int, end: int) -> int:
        if lines.templates:
            for step in lines.steps():
                at = self.run_step(step, at, end)
            return at
        stop = super().run_next_lines(lines, at, end)
        self._plain_runs.append((lines.first.line, (at, stop)))
        return stop

    def exclude(self, nots: list[Pattern], start: int, end: int) -> None:
        for pattern in nots:
            line = pattern.directive.line
            super().exclude([pattern], *(self.ranges.setdefault(line, (start, end)) if line else (start, end)))

    @cached_property
    def spans(self) -> dict[int, Span]:
        """What each check matched. A -DAG has the span of its group."""
        spans, text = dict(self._spans), self.subject.text
        for line, (at, stop) in self._plain_runs:
            start = text.find("\n", at) + 1
            for offset, piece in enumerate(text[start:stop].split("\n")):
                spans[line + offset] = start, start + len(piece)
                start += len(piece) + 1
        return spans
