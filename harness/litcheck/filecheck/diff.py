"""A failed block of checks as a diff of expected against actual lines.

Everything before the failed check matched, so the comparison starts there. Each later check is replaced by the input
line that it matches, if there is one, and then the two lists of lines are compared as text.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from litcheck.filecheck.directives import Kind
from litcheck.filecheck.failure import Failure
from litcheck.filecheck.fuzzy import nearest_miss
from litcheck.filecheck.messages import BOLD, paint
from litcheck.filecheck.patterns import Pattern, TemplatePattern, description
from litcheck.filecheck.source import Problems, readable

MOST_CHECKS = 400
MOST_INPUT_LINES = 800
MOST_ROWS = 60
MOST_FAILURES = 10
WIDEST_ROW = 300

_ADJACENT = (Kind.NEXT, Kind.EMPTY)
_COLORS = {"-": "\x1b[31m", "+": "\x1b[32m"}


class Row(NamedTuple):
    """`sign` is "-" for a check that nothing matches, "+" for input that should not be there, and " " otherwise."""

    sign: str
    check_line: int | None
    input_line: int | None
    text: str


class _Expected(NamedTuple):
    pattern: Pattern
    matched_text: str | None


class _Comparison:
    def __init__(self, failure: Failure) -> None:
        self.failure = failure
        self.failed = failure.error.pattern
        self.subject = failure.scene.subject
        self.values = failure.scene.values.copy()
        source = self.subject.source
        # The line where the search began belongs to the previous match, if there was one.
        self.first_line = failure.input_line + (failure.error.position > 0)
        stop = failure.input_lines.stop
        self.start = source.line_start(self.first_line)
        self.end = max(source.line_start(min(stop, self.first_line + MOST_INPUT_LINES)), self.start)
        self.is_cut_short = stop > self.first_line + MOST_INPUT_LINES
        self.actual = [line.strip() for line in self.subject.text[self.start : self.end].split("\n")]
        if not self.actual[-1]:
            self.actual.pop()

    def input_row(self, sign: str, line: int, check_line: int | None = None) -> Row:
        source = self.subject.source
        return Row(sign, check_line, line, source.line_around(source.line_start(line)).strip())

    def plain_rows(self, first: int, stop: int) -> list[Row]:
        source = self.subject.source
        return [self.input_row(" ", n) for n in range(max(first, 1), stop) if source.line_start(n) < len(source.text)]

    def rows(self, context: int) -> list[Row]:
        line, top = self.failure.input_line, self.failure.input_lines.start
        if self.failed.kind is Kind.NOT and "found in input" in self.failure.message:
            culprit = [_check_row(self.failed), self.input_row("+", line)]
            after = self.plain_rows(line + 1, line + 1 + context)
            return self.plain_rows(max(line - context, top), line) + culprit + after
        rows = self.plain_rows(max(self.first_line - context, top), self.first_line) + list(self.aligned())
        miss = self.near_miss_line()
        return [row._replace(sign="+") if row.input_line == miss and not row.check_line else row for row in rows]

    def near_miss_line(self) -> int:
        """For a check that may match on any line, the line that comes closest, or 0."""
        if self.failed.kind in (*_ADJACENT, Kind.SAME, Kind.NOT):
            return 0
        position = nearest_miss(self.failed.example(), self.subject.text, max(self.start - 1, 0), self.end)
        return 0 if position is None else self.subject.source.line_of(position)

    def expected(self) -> Iterator[_Expected]:
        later = [each for each in self.failure.scene.patterns if each.directive.line > self.failed.directive.line]
        is_misplaced = self.failed.kind in _ADJACENT and "not on the line after" in self.failure.message
        cursor = self.start
        for pattern in [self.failed, *later[:MOST_CHECKS]]:
            if pattern is self.failed and not is_misplaced:
                yield _Expected(pattern, None)
            elif pattern.kind in (Kind.SAME, Kind.DAG):
                self.search(pattern, max(cursor - 1, self.start))  # Only for the variables that it defines.
            elif pattern.kind is not Kind.NOT:
                found = self.search(pattern, cursor)
                found = self.search(pattern, self.start) if found is None else found
                if found is None and self.is_cut_short and (pattern.kind not in _ADJACENT or cursor == self.end):
                    return  # It may well match past the lines that are compared.
                if found is not None:
                    cursor = self.subject.text.find("\n", found, self.end) + 1 or self.end
                yield _Expected(pattern, None if found is None else self.subject.source.line_around(found).strip())

    def search(self, pattern: Pattern, start: int) -> int | None:
        """Where the pattern matches. A variable whose definition did not match stands for any text."""
        start -= pattern.kind is Kind.EMPTY and start > 0
        try:
            bounds = pattern.search(self.subject, start, self.end, self.values)
        except Problems:
            assert isinstance(pattern, TemplatePattern)
            bounds = pattern.template.with_wildcards(self.values).search(self.subject, start, self.end, self.values)
        return bounds[0] if bounds else None

    def aligned(self) -> Iterator[Row]:
        expected = list(self.expected())
        matcher = SequenceMatcher(None, [each.matched_text for each in expected], self.actual, autojunk=False)
        for tag, first, stop, actual_first, actual_stop in matcher.get_opcodes():
            lines = range(self.first_line + actual_first, self.first_line + actual_stop)
            patterns = [each.pattern for each in expected[first:stop]]
            if tag == "equal":
                for pattern, line in zip(patterns, lines, strict=True):
                    yield self.input_row(" ", line, pattern.directive.line)
                continue
            yield from map(_check_row, patterns)
            # Input is in the way only where the checks on both sides of it demand adjacent lines.
            is_gap = stop == len(expected) or expected[stop].pattern.kind not in _ADJACENT
            unmatched = [each.pattern for each in expected[first:stop] if each.matched_text is None]
            in_the_way = sum(pattern.kind in _ADJACENT for pattern in unmatched) if is_gap else len(lines)
            for index, line in enumerate(lines):
                yield self.input_row("+" if index < in_the_way else " ", line)


def _check_row(pattern: Pattern) -> Row:
    text = pattern.text if pattern.kind in (Kind.NEXT, Kind.PLAIN) else f"{description(pattern)}: {pattern.text}"
    return Row("-", pattern.directive.line or None, None, text)


def diff_rows(failure: Failure, context: int = 3) -> list[Row | None]:
    """The rows that differ and those near them. None stands for rows left out."""
    rows = _Comparison(failure).rows(context)
    changed = [index for index, row in enumerate(rows) if row.sign != " "]
    near = sorted({other for index in changed for other in range(index - context, index + context + 1)})
    kept = [index for index in near if 0 <= index < len(rows)]
    result: list[Row | None] = []
    for previous, index in zip([None, *kept], kept[:MOST_ROWS], strict=False):
        if previous is not None and index > previous + 1:
            result.append(None)
        result.append(rows[index]._replace(text=readable(rows[index].text[:WIDEST_ROW])))
    return [*result, None] if len(kept) > MOST_ROWS else result


def render_diff(
    failure: Failure, *, color: bool = False, context: int = 3, rows: Sequence[Row | None] | None = None
) -> str:
    """The rows under a heading, each with its line in the check file and in the input."""
    where = f" in {failure.label}" if failure.label else ""
    lines = [paint(f"check input  - expected, + actual{where}", BOLD, color)]
    for row in rows or diff_rows(failure, context):
        if row is None:
            lines.append(f"{'...':>11}")
        else:
            text = f"{row.check_line or '':>5} {row.input_line or '':>5}  {row.sign} {row.text}".rstrip()
            lines.append(paint(text, _COLORS[row.sign], color) if row.sign in _COLORS else text)
    return "".join(f"{line}\n" for line in lines)


def explain(failures: Sequence[Failure], color: bool = False, rows: Sequence[Sequence[Row | None]] = ()) -> str:
    """Each failure's place, message, check and diff. `rows` has the `diff_rows` of each, if the caller has them."""
    parts = [
        f"{readable(each.error.pattern.source.name)}:{each.line}: {each.message}\n"
        f"{each.text}\n{render_diff(each, color=color, rows=rows[index] if rows else None)}"
        for index, each in enumerate(failures[:MOST_FAILURES])
    ]
    if len(failures) > MOST_FAILURES:
        parts.append(f"... and {len(failures) - MOST_FAILURES} more failed checks\n")
    return "\n".join(parts)
