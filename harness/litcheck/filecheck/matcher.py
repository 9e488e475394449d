"""Runs the steps of a check file over the input."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import islice, zip_longest

from litcheck.filecheck.checkfile import Block, CheckFile, NextLines, Step
from litcheck.filecheck.directives import Kind
from litcheck.filecheck.options import Options
from litcheck.filecheck.patterns import Pattern
from litcheck.filecheck.source import Input, Problems

TYPE_CHECKING = False  # Importing `typing` would lengthen every start-up.
if TYPE_CHECKING:
    from litcheck.filecheck.failure import Failure
    from litcheck.filecheck.report import Report

_LINE_BOUND = (Kind.NEXT, Kind.SAME, Kind.EMPTY)


class _Failed(Exception):
    """A step failed, and was reported. The rest of its block is skipped."""


def count_line_breaks(gap: str) -> int:
    if "\r" not in gap:
        return gap.count("\n")
    return len(re.findall(r"\r\n?|\n\r?", gap))


class Matcher:
    def __init__(self, checks: CheckFile, subject: Input, options: Options) -> None:
        self.checks = checks
        self.subject = subject
        self.options = options
        self.values = checks.initial_values.copy()
        self.failures: list[Failure] = []
        self._report: Report | None = None

    @property
    def report(self) -> Report:
        """Made on first use: a quiet pass needs none of it."""
        if self._report is None:
            from litcheck.filecheck.report import Report

            self._report = Report(self.subject.source, self.options, self.values)
        return self._report

    def run(self) -> None:
        """Labels cut the input into regions first, so that a failure in one block does not hide the others."""
        start, label = 0, None
        for block in self.checks.blocks:
            end = next_label = len(self.subject.text)
            try:
                if block.closing_label:
                    next_label, end = self.expect(block.closing_label, start, end)
            except _Failed:
                self.record_failures(None, [], start, end)
                return
            if label and self.options.enable_var_scope:
                self.values.forget_locals()
            try:
                self.run_block(block, start, next_label, end)
            except _Failed:
                self.record_failures(label, block.steps, start, next_label)
            start, label = end, block.closing_label

    def record_failures(self, label: Pattern | None, steps: list[Step | NextLines], start: int, end: int) -> None:
        from litcheck.filecheck.failure import Failure, Scene

        scene = Scene(self.subject, label, steps, start, end, self.values)
        self.failures += [Failure(error, scene) for error in self.report.take_errors()]

    def run_block(self, block: Block, at: int, next_label: int, end: int) -> None:
        label = None if self.options.verbose else block.closing_label
        for step in block.steps:
            if isinstance(step, NextLines):
                at = self.run_next_lines(step, at, end)
            # The label was found before, and would only be found again unless a match has run into it.
            elif step.pattern is not label or step.floating or at >= next_label:
                at = self.run_step(step, at, end)

    def run_next_lines(self, lines: NextLines, at: int, end: int) -> int:
        subject, values = self.subject, self.values
        text = subject.text
        if not lines.templates and text.startswith(lines.expected, at, end):
            return at + len(lines.expected)
        position = lines.first.after + 1
        for index, (expected, template) in enumerate(zip_longest(lines.texts, lines.templates)):
            if template:
                if template.substitutions:
                    values.place = lines.source, position
                try:
                    bounds = template.locate(subject, at, end, values)
                except Problems:
                    bounds = None
                first, last = (bounds[0], bounds[-1]) if bounds else (-1, -1)
            else:
                first = text.find(expected, at, end)
                last = first + len(expected)
            if first < 0 or ((gap := text[at:first]) != "\n " and count_line_breaks(gap) != 1):
                self.run_step(next(islice(lines.steps(), index, None)), at, end)  # Fails, and says why.
            if template and bounds:
                template.capture(subject, bounds, values)
            at = last
            position += len(expected) + 2 + len(lines.lead)
        return at

    def run_step(self, step: Step, at: int, end: int) -> int:
        pattern = step.pattern
        nots: list[Pattern] = []
        if step.floating:
            at, nots = self.run_floating(step.floating, at, end)
        first, last = self.expect(pattern, at, end)
        if pattern.directive.count > 1:
            for repetition in range(2, pattern.directive.count + 1):
                last = self.expect(pattern, last, end, repetition)[1]
        if pattern.kind in _LINE_BOUND:
            line_breaks = count_line_breaks(self.subject.text[at:first])
            if line_breaks != (0 if pattern.kind is Kind.SAME else 1):
                self.report.wrong_line(pattern, at, first, last, line_breaks)
                raise _Failed
        if nots:
            self.exclude(nots, at, first)
        return last

    def expect(self, pattern: Pattern, start: int, end: int, repetition: int = 1) -> tuple[int, int]:
        bounds = self.find(pattern, start, end, repetition)
        if self.options.verbose:
            self.report.found(pattern, bounds, repetition)
        return bounds[0], bounds[-1]

    def find(self, pattern: Pattern, start: int, end: int, repetition: int = 1) -> list[int]:
        try:
            bounds = pattern.search(self.subject, start, end, self.values)
        except Problems as error:
            self.report.unusable(pattern, start, end, error)
            raise _Failed from None
        if bounds is None:
            self.report.not_found(pattern, start, end, repetition)
            raise _Failed
        return bounds

    def exclude(self, nots: list[Pattern], start: int, end: int) -> None:
        failed = False
        for pattern in nots:
            try:
                bounds = pattern.search(self.subject, start, end, self.values)
            except Problems as error:
                self.report.unusable(pattern, start, end, error)
                failed = True
                continue
            if bounds:
                self.report.found(pattern, bounds)
                failed = True
            elif self.options.very_verbose:
                self.report.not_found(pattern, start, end)
        if failed:
            raise _Failed

    def run_floating(self, patterns: list[Pattern], at: int, end: int) -> tuple[int, list[Pattern]]:
        """Runs each group of DAGs with the NOTs before it. Returns where that ends, and the NOTs left over."""
        nots: list[Pattern] = []
        group: list[Pattern] = []
        for pattern, following in zip(patterns, [*patterns[1:], None], strict=True):
            if pattern.kind is Kind.NOT:
                nots.append(pattern)
                continue
            group.append(pattern)
            if following is None or following.kind is Kind.NOT:
                first, last = self.run_dags(group, at, end)
                self.exclude(nots, at, first)
                at, nots, group = last, [], []
        return at, nots

    def run_dags(self, group: list[Pattern], start: int, end: int) -> tuple[int, int]:
        if self.options.allow_dag_overlap:
            spans = [self.expect(pattern, start, end) for pattern in group]
            return min(first for first, _ in spans), max(last for _, last in spans)
        taken = _Spans()
        resume_at: dict[str, int] = {}
        for pattern in group:
            is_quiet = type(pattern) is Pattern and not self.options.verbose
            if is_quiet and (last := self.place_plain_dag(pattern, taken, resume_at.get(pattern.text, start), end)):
                resume_at[pattern.text] = last
            else:
                self.place_dag(pattern, taken, start, end)
        return taken.firsts[0], taken.lasts[-1]

    def place_plain_dag(self, pattern: Pattern, taken: _Spans, at: int, end: int) -> int | None:
        """Quietly takes the first free match. It lies after that of any equal pattern, so repeats cost no rescan."""
        while bounds := pattern.search(self.subject, at, end, self.values):
            index, overlaps = taken.locate(bounds[0], bounds[-1])
            if not overlaps:
                taken.insert(index, bounds[0], bounds[-1])
                return bounds[-1]
            at = taken.lasts[index]
        return None

    def place_dag(self, pattern: Pattern, taken: _Spans, at: int, end: int) -> None:
        very_verbose = self.options.very_verbose
        while True:
            bounds = self.find(pattern, at, end)
            if very_verbose:
                self.report.found(pattern, bounds)
            index, overlaps = taken.locate(bounds[0], bounds[-1])
            if not overlaps:
                break
            at = taken.lasts[index]
            if very_verbose:
                self.report.discarded(taken.firsts[index], at)
        taken.insert(index, bounds[0], bounds[-1])
        if self.options.verbose and not very_verbose:
            self.report.found(pattern, bounds)


class _Spans:
    """The matches of a group of DAGs: disjoint, and in order."""

    def __init__(self) -> None:
        self.firsts: list[int] = []
        self.lasts: list[int] = []

    def locate(self, first: int, last: int) -> tuple[int, bool]:
        """The index of the first span that ends after `first`, and whether it overlaps."""
        index = bisect_right(self.lasts, first)
        return index, index < len(self.firsts) and self.firsts[index] < last

    def insert(self, index: int, first: int, last: int) -> None:
        self.firsts.insert(index, first)
        self.lasts.insert(index, last)
