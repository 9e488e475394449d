"""A rewrite as the guard sees it: for each RUN line, the old checks, the new checks and the output."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from litcheck import filecheck
from litcheck.filecheck.directives import Kind, scan
from litcheck.filecheck.source import Input, Refusal, Source, canonical
from litcheck.update.alignment import pair_up
from litcheck.update.checks import opcode, shape
from litcheck.update.draft import Entry
from litcheck.update.generator import Generator
from litcheck.update.guard.trace import Span, Trace
from litcheck.update.source import UNUSED_PATTERN
from litcheck.update.steps import Step
from litcheck.update.testfile import TestFile, decode


class Directive(NamedTuple):
    line: int
    prefix: str
    kind: Kind
    pattern: str
    # The function of the last label.
    function: str

    @property
    def checks_nothing(self) -> bool:
        return self.kind is Kind.PLAIN and self.pattern == UNUSED_PATTERN


@dataclass
class Change:
    old: TestFile
    new: TestFile
    # The lines of the new file.
    entries: Sequence[Entry]
    # The new number of each old line that stays.
    kept: Mapping[int, int]
    generator: Generator
    outputs: Mapping[Step, bytes]
    open_parts: Collection[str] | None

    @property
    def alters_checks(self) -> bool:
        return self.old.data != self.new.data

    @cached_property
    def runs(self) -> list["Run"]:
        """One for each different pair of FileCheck arguments and output."""
        cache = filecheck.Cache()
        distinct = {(step.pipeline.commands[-1], output): step for step, output in reversed(list(self.outputs.items()))}
        return [Run(self, step, cache) for step in sorted(distinct.values(), key=lambda step: step.line)]


class Run:
    """One RUN line."""

    def __init__(self, change: Change, step: Step, cache: filecheck.Cache) -> None:
        assert step.check is not None
        self.change = change
        self.step = step
        self.options = step.check
        self.output = change.outputs[step]
        self._cache = cache

    @cached_property
    def old(self) -> list[Directive]:
        return [directive for directive in self._directives(self.change.old) if not directive.checks_nothing]

    @cached_property
    def new(self) -> list[Directive]:
        return self._directives(self.change.new)

    def _directives(self, file: TestFile) -> list[Directive]:
        directives, function = [], ""
        for found in scan("\n".join(file.lines()), self.options.check_prefixes, self.options.comment_prefixes):
            if found.kind is Kind.LABEL:
                function = self.change.generator.labelled_function(found.body)
            directives.append(Directive(found.line, found.prefix, found.kind, found.body, function))
        return directives

    @cached_property
    def successors(self) -> dict[int, int]:
        """For each old check that the new file still has, changed a little or not at all: its index there."""
        kept = self.change.kept
        stays = set(kept.values())
        old = [_likenesses(each, kept.get(each.line)) for each in self.old]
        new = [_likenesses(each, each.line if each.line in stays else None) for each in self.new]
        return dict(pair_up(*(([keys[level] for keys in old], [keys[level] for keys in new]) for level in range(3))))

    def traced(self, ranges: Mapping[int, Span]) -> Trace:
        options = self.options
        checks = self._cache.checks(options.check_file, self.change.new.data, options)
        subject = Input(Source("<stdin>", canonical(self.output, options.strict_whitespace)), options.ignore_case)
        return Trace(checks, subject, options, ranges)

    @cached_property
    def trace(self) -> Trace:
        return self.traced({})

    @cached_property
    def failure(self) -> str:
        """Why the new checks fail on the output, if they do."""
        try:
            if self.output and not self.trace.failures:
                return ""
        except (Refusal, RecursionError):
            pass
        files = {self.options.check_file: self.change.new.data, self.options.input_file: self.output}
        words, env = self.step.pipeline.commands[-1].words[1:], {"FILECHECK_OPTS": self.step.preset}
        outcome = filecheck.run(words, env=env, cache=self._cache, files=files)
        first = outcome.failures[0] if outcome.failures else None
        reason = f"{first.message}\n  {first.text}" if first else decode(outcome.stderr).rstrip()
        place = f"{self.change.old.path}:{self.step.line}"
        return f"{place}: this RUN line would fail with the new checks: {reason}" if outcome.exit_code else ""

    @cached_property
    def output_lines(self) -> list[str]:
        return decode(self.output).split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.trace.subject.text.split("\n")), initial=0))

    def lines_in(self, span: Span) -> range:
        """The indices of the output lines that a match touches."""
        return range(bisect_right(self._line_starts, span[0]) - 1, bisect_right(self._line_starts, span[1]))

    def about(self, directive: Directive, complaint: str) -> str:
        """A message about an old check."""
        text = self.change.old.lines()[directive.line - 1].strip()
        return f"{self.change.old.path}:{directive.line}: {complaint} (RUN line at line {self.step.line})\n  {text}"


def _likenesses(directive: Directive, kept_as: int | None) -> tuple[object, object, object]:
    """Keys to pair checks by: labels and kept lines first, then equal lines, then lines with the same opcode."""
    if kept_as is not None:
        return kept_as, kept_as, kept_as
    if directive.kind is Kind.LABEL:
        return directive.function, directive.function, Kind.LABEL
    text = shape(directive.pattern)
    loosest = Kind.SAME if directive.kind is Kind.SAME else opcode(text)
    return (directive.function, text), (directive.function, loosest), (loosest,)
