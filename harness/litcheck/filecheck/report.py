"""Turns each search result into messages for stderr and marks for the input dump."""

from __future__ import annotations

from litcheck.filecheck import dump
from litcheck.filecheck.directives import Kind
from litcheck.filecheck.dump import Mark, Style
from litcheck.filecheck.failure import Error
from litcheck.filecheck.fuzzy import nearest_miss
from litcheck.filecheck.messages import describe, diagnostic, escaped
from litcheck.filecheck.options import Options
from litcheck.filecheck.patterns import Pattern, TemplatePattern, description
from litcheck.filecheck.source import Problems, Source
from litcheck.filecheck.variables import Values

_Note = tuple[int, int, str]


class Report:
    def __init__(self, subject: Source, options: Options, values: Values) -> None:
        self.subject = subject
        self.values = values
        self.color = bool(options.color)
        self.verbose = options.verbose
        self.very_verbose = options.very_verbose
        # Successes go to the dump if there may be one, and only otherwise to stderr.
        self.prints_remarks = options.dump_input == "never"
        # A diff replaces the notes, each of which quotes a whole line of the input.
        self.prints_notes = options.verbose or not options.diff
        self.messages: list[str] = []
        self.marks: list[Mark] = []
        self._errors: list[Error] = []

    def take_errors(self) -> list[Error]:
        errors, self._errors = self._errors, []
        return errors

    def found(self, pattern: Pattern, bounds: list[int], repetition: int = 1) -> None:
        if pattern.kind is Kind.END and not self.very_verbose:
            return
        first, last = bounds[0], bounds[-1]
        is_error = pattern.kind is Kind.NOT
        notes = self._substitutions(pattern, first) + _captures(pattern, bounds)
        self._mark(pattern, dump.EXCLUDED if is_error else dump.MATCH, first, last, notes)
        if is_error or self.prints_remarks:
            self._headline(pattern, _verdict(pattern, "found", repetition), first if is_error else None)
            self._print_notes([(first, last, "found here"), *notes])

    def not_found(self, pattern: Pattern, start: int, end: int, repetition: int = 1) -> None:
        is_error = pattern.kind is not Kind.NOT
        notes = self._substitutions(pattern, start)
        self._mark(pattern, dump.MISSING if is_error else dump.ABSENT, start, end, notes)
        if is_error or self.prints_remarks:
            self._headline(pattern, _verdict(pattern, "not found", repetition), start if is_error else None)
            self._print_notes([(start, start, "scanning from here"), *notes])
        self._suggest(pattern, start, end)

    def unusable(self, pattern: Pattern, start: int, end: int, error: Problems) -> None:
        """A substitution in the pattern has no value."""
        reasons = [problem.message for problem in error.problems]
        notes = self._substitutions(pattern, start)
        self._mark(pattern, dump.INVALID, start, end, [(start, start, reason) for reason in reasons] + notes)
        self._errors.append(Error(pattern, reasons[0], start))
        self.messages.append(describe(error, pattern.source, self.color))
        self._print_notes(notes)
        self._suggest(pattern, start, end)

    def wrong_line(self, pattern: Pattern, previous: int, first: int, last: int, line_breaks: int) -> None:
        notes = [(first, first, "'next' match was here"), (previous, previous, "previous match ended here")]
        if pattern.kind is Kind.SAME:
            fault = "is not on the same line as the previous match"
        elif line_breaks == 0:
            fault = "is on the same line as previous match"
        else:
            fault = "is not on the line after the previous match"
            skipped = self._next_line(previous)
            notes.append((skipped, skipped, "non-matching line after previous match is here"))
        self._headline(pattern, f"{pattern.directive.prefix}-{pattern.kind.name}: {fault}", previous)
        self._print_notes(notes)
        if self.verbose:
            self._restyle_latest(dump.WRONG_LINE)
        else:
            self._mark(pattern, dump.WRONG_LINE, first, last, [])

    def discarded(self, first: int, last: int) -> None:
        """The latest match overlaps the earlier one that lies from `first` to `last`."""
        self._restyle_latest(dump.DISCARDED)
        if self.prints_remarks:
            self._print_notes([(first, last, "match discarded, overlaps earlier DAG match here")])

    def _next_line(self, position: int) -> int:
        text = self.subject.text
        while text[position] not in "\r\n":
            position += 1
        return position + (2 if text.startswith(("\r\n", "\n\r"), position) else 1)

    def _suggest(self, pattern: Pattern, start: int, end: int) -> None:
        if pattern.kind is Kind.NOT or not self.prints_notes:
            return
        position = nearest_miss(pattern.example(), self.subject.text, start, end)
        if position is not None:
            self._mark(pattern, dump.NEAR_MISS, position, position, [])
            self._print_notes([(position, position, "possible intended match here")])

    def _headline(self, pattern: Pattern, message: str, failed_at: int | None) -> None:
        severity = "remark" if failed_at is None else "error"
        self.messages.append(diagnostic(pattern.source, pattern.position, severity, message, self.color))
        if failed_at is not None:
            self._errors.append(Error(pattern, message, failed_at))

    def _print_notes(self, notes: list[_Note]) -> None:
        for first, last, note in notes if self.prints_notes else ():
            self.messages.append(diagnostic(self.subject, first, "note", note, self.color, last))

    def _mark(self, pattern: Pattern, style: Style, first: int, last: int, notes: list[_Note]) -> None:
        self.marks.append(Mark(pattern, style, first, last, ""))
        self.marks += [Mark(pattern, style, *note) for note in notes]

    def _restyle_latest(self, style: Style) -> None:
        latest = self.marks[-1].pattern
        for mark in reversed(self.marks):
            if mark.pattern is not latest:
                break
            mark.style = style

    def _substitutions(self, pattern: Pattern, position: int) -> list[_Note]:
        notes = []
        for _, substitution in pattern.template.substitutions if isinstance(pattern, TemplatePattern) else ():
            try:
                value = _quoted(substitution.value(self.values))
            except Problems:
                continue
            notes.append((position, position, f'with "{escaped(substitution.text)}" equal to {value}'))
        return notes


def _quoted(value: str) -> str:
    if value.isascii() and value.isprintable() and '"' not in value:
        return f'"{value}"'
    return f'"{escaped(value)}" (escaped value)'


def _captures(pattern: Pattern, bounds: list[int]) -> list[_Note]:
    if not isinstance(pattern, TemplatePattern):
        return []
    ordered = sorted(
        (bounds[first], number_format is not None, name, bounds[last])
        for name, (first, last, number_format) in pattern.template.captures.items()
    )
    return [(first, last, f'captured var "{name}"') for first, _, name, last in ordered]


def _verdict(pattern: Pattern, result: str, repetition: int) -> str:
    role = "excluded" if pattern.kind is Kind.NOT else "expected"
    count = pattern.directive.count
    progress = f" ({repetition} out of {count})" if count > 1 else ""
    return f"{description(pattern)}: {role} string {result} in input{progress}"
