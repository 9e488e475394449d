"""The annotated input dump. Its cost follows the lines that are shown, however many are left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from litcheck.filecheck.checkfile import CheckFile
from litcheck.filecheck.directives import Kind
from litcheck.filecheck.messages import BLACK, BOLD, CYAN, GREEN, MAGENTA, ON_CYAN, RED, RESET, paint
from litcheck.filecheck.options import Options
from litcheck.filecheck.patterns import Pattern
from litcheck.filecheck.source import Source

_ELLIPSIS_ROWS = 3
_WHOLE_LINE = 1 << 62


class Style:
    def __init__(self, lead: str, color: str, note: str = "", is_error: bool = False) -> None:
        self.lead = lead
        self.color = color
        self.note = note
        self.is_error = is_error


MATCH = Style("^", GREEN)
ABSENT = Style("X", GREEN)
DISCARDED = Style("!", CYAN, "discard: overlaps earlier match")
EXCLUDED = Style("!", RED, "error: no match expected", is_error=True)
WRONG_LINE = Style("!", RED, "error: match on wrong line", is_error=True)
MISSING = Style("X", RED, "error: no match found", is_error=True)
INVALID = Style("X", RED, "error: match failed for invalid pattern", is_error=True)
NEAR_MISS = Style("?", MAGENTA, "possible intended match", is_error=True)


class Mark:
    """What a pattern did to the input from `first` to `last`."""

    def __init__(self, pattern: Pattern, style: Style, first: int, last: int, note: str) -> None:
        self.pattern = pattern
        self.style = style
        self.first = first
        self.last = last
        self.note = note


class _Annotation:
    """A mark in lines and columns."""

    def __init__(self, mark: Mark, order: int, label: str, subject: Source) -> None:
        self.order = order
        self.label = label
        self.style = mark.style
        self.note = mark.note or mark.style.note
        self.first_line, self.first_column = subject.line_of(mark.first), subject.column_of(mark.first)
        self.last_line, self.end_column = subject.line_of(mark.last), subject.column_of(mark.last)
        is_empty = (self.first_line, self.first_column) == (self.last_line, self.end_column)
        self.lead = " " if mark.note and is_empty else mark.style.lead
        if self.last_line == self.first_line:
            self.end_column = max(self.end_column, self.first_column + 1)
        elif self.end_column == 1:
            self.last_line, self.end_column = self.last_line - 1, _WHOLE_LINE

    def columns(self, line: int) -> range:
        first = self.first_column if line == self.first_line else 1
        return range(first, self.end_column if line == self.last_line else _WHOLE_LINE)

    def drawn(self, line: int, line_width: int) -> str:
        columns = self.columns(line)
        lead, note = (self.lead, self.note) if line == self.first_line else ("~", "")
        marks = (" " * (columns.start - 1) + lead).ljust(min(columns.stop - 1, line_width), "~")
        return f"{marks.ljust(line_width)} {note}" if note else marks


def _labels(marks: list[Mark], checks: CheckFile) -> Iterator[str]:
    totals = Counter(mark.pattern for mark in marks)
    seen: Counter[Pattern] = Counter()
    for mark in marks:
        pattern = mark.pattern
        plain = "count" if pattern.directive.count > 1 else "check"
        name = {Kind.PLAIN: plain, Kind.END: "eof"}.get(pattern.kind, pattern.kind.name.lower())
        if pattern.source is checks.source:
            place = str(pattern.source.line_of(pattern.position))
        else:
            place = f"imp{checks.implicit_nots.index(pattern) + 1}"
        yield f"{name}:{place}'{seen[pattern]}" if totals[pattern] > 1 else f"{name}:{place}"
        seen[pattern] += 1


class _Dump:
    def __init__(self, subject: Source, annotations: list[_Annotation], options: Options) -> None:
        self.subject = subject
        self.options = options
        self.color = bool(options.color)
        self.annotations = annotations
        text = subject.text
        lines = subject.line_of(len(text)) - (text.endswith("\n") or not text)
        self.width = max([len(str(lines)), *(len(each.label) for each in annotations)]) + 3
        self.last_line = max([lines, *(each.last_line for each in annotations)])
        self.waiting = sorted(annotations, key=lambda each: each.first_line, reverse=True)
        self.active: list[_Annotation] = []

    def wanted(self) -> list[tuple[int, int]]:
        """The first and last line of each stretch that the filter selects."""
        choice = self.options.dump_filter
        if choice == "all":
            return [(1, self.last_line)]
        return sorted(
            (each.first_line, each.last_line if choice == "annotation-full" else each.first_line)
            for each in self.annotations
            if choice != "error" or each.style.is_error
        )

    def rows(self) -> Iterator[str]:
        context = self.options.dump_context
        line = 1
        for first, last in self.wanted():
            first, stop = max(first - context, line), min(last + context, self.last_line) + 1
            yield from self.elided(line, first)
            yield from self.shown(first, stop)
            line = max(line, stop)
        yield from self.elided(line, self.last_line + 1)

    def elided(self, first: int, stop: int) -> list[str]:
        """An ellipsis, unless the lines themselves take no more room."""
        if stop - first <= _ELLIPSIS_ROWS:
            rows = list(self.shown(first, stop))
            if sum(row.count("\n") for row in rows) <= _ELLIPSIS_ROWS:
                return rows
        return [paint(".".rjust(self.width), BLACK, self.color) + "\n"] * _ELLIPSIS_ROWS

    def shown(self, first: int, stop: int) -> Iterator[str]:
        if first >= stop:
            return
        text = self.subject.text
        start = self.subject.line_start(first)
        for line in range(first, stop):
            end = text.find("\n", start) + 1 or len(text)
            annotations = self.annotations_on(line)
            content = self.highlighted(text[start:end].replace("\n", " "), line, annotations)
            yield paint(f"{line:>{self.width}}: ", BLACK, self.color) + content + "\n"
            for each in annotations:
                row = f"{each.label:<{self.width}}  {each.drawn(line, end - start)}\n"
                yield paint(row, each.style.color, self.color)
            start = end

    def annotations_on(self, line: int) -> list[_Annotation]:
        """Lines must be asked for in order."""
        while self.waiting and self.waiting[-1].first_line <= line:
            self.active.append(self.waiting.pop())
        self.active = sorted((each for each in self.active if each.last_line >= line), key=lambda each: each.order)
        return self.active

    def highlighted(self, content: str, line: int, annotations: list[_Annotation]) -> str:
        """With -v and colour, the text that nothing matched stands out."""
        if not self.color:
            return content
        if not self.options.verbose:
            return BOLD + content + RESET
        matches = [each.columns(line) for each in annotations if each.style is MATCH]
        pieces, was_matched = [BOLD, ON_CYAN], False
        for column, character in enumerate(content, 1):
            is_matched = any(column in columns for columns in matches)
            if is_matched != was_matched:
                pieces.append(RESET if is_matched else ON_CYAN)
            pieces.append(character)
            was_matched = is_matched
        return "".join(pieces) + RESET


def dump_input(subject: Source, checks: CheckFile, marks: list[Mark], options: Options, check_name: str) -> str:
    labelled = enumerate(zip(marks, _labels(marks, checks), strict=True))
    annotations = [_Annotation(mark, order, label, subject) for order, (mark, label) in labelled]
    rows = paint("", BOLD, bool(options.color)) + "".join(_Dump(subject, annotations, options).rows())
    return (
        f"\nInput file: {subject.name}\nCheck file: {check_name}\n\n"
        "-dump-input=help explains the following input dump.\n\n"
        f"Input was:\n<<<<<<\n{rows}>>>>>>\n"
    )
