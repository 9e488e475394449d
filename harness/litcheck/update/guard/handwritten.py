"""A hand-written check keeps its meaning, not only its text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from litcheck.filecheck.directives import Kind
from litcheck.update.checks import VARIABLE
from litcheck.update.draft import Entry, Fate
from litcheck.update.guard.change import Change, Directive, Run
from litcheck.update.guard.trace import Span

_ADJACENT = (Kind.NEXT, Kind.SAME, Kind.EMPTY)
_FAILS = "this hand-written check fails on the new output where it stood"


def changes_of_meaning(run: Run) -> Iterator[str]:
    kept = run.change.kept
    if run.change.generator.keep_handwritten:
        for directive in run.old:
            if directive.kind is Kind.NOT and directive.line not in kept:
                yield run.about(directive, "this hand-written check would be lost")
    if any(directive.line in kept for directive in run.old):
        yield from _moved(run)
        yield from _rebound(run)
        yield from _broken_exclusions(run)


def advice(change: Change) -> str:
    """What to add to a failure that a hand-written check may have caused."""
    lines = [str(entry.number) for entry in change.entries if entry.fate is Fate.HANDWRITTEN]
    shown = ", ".join(lines[:5]) + ", ..." * (len(lines) > 5)
    return f"\n  hand-written checks are kept (line {shown}); correct them, or --force replaces them" * bool(lines)


def _previous_matches(directives: Sequence[Directive]) -> list[int]:
    """For each check, the index of the last one before it that matches something, or -1."""
    indices = [-1]
    for index, directive in enumerate(directives):
        indices.append(indices[-1] if directive.kind is Kind.NOT else index)
    return indices


def _moved(run: Run) -> Iterator[str]:
    """It stays between the same checks, and if it is tied to the line before, it follows the same one."""
    old_previous, new_previous = _previous_matches(run.old), _previous_matches(run.new)
    for index, directive in enumerate(run.old):
        if directive.line not in run.change.kept or directive.kind is Kind.NOT:
            continue
        successor, follows = run.successors.get(index), run.successors.get(old_previous[index])
        if successor is None:
            yield run.about(directive, "this hand-written check would move past others")
        elif directive.kind in _ADJACENT and follows not in (None, new_previous[successor]):
            yield run.about(directive, _FAILS)


def _definitions_used(directives: Sequence[Directive]) -> list[list[int | None]]:
    """For each check, the indices of the checks that defined the variables that it uses."""
    defined: dict[str, int] = {}
    used: list[list[int | None]] = []
    for index, directive in enumerate(directives):
        used.append([])
        for match in VARIABLE.finditer(directive.pattern):
            if match[2]:
                defined[match[1]] = index
            else:
                used[-1].append(defined.get(match[1]))
    return used


def _rebound(run: Run) -> Iterator[str]:
    old_uses, new_uses = _definitions_used(run.old), _definitions_used(run.new)
    for index, directive in enumerate(run.old):
        if directive.line in run.change.kept and index in run.successors:
            uses = zip(old_uses[index], new_uses[run.successors[index]], strict=True)
            if any(old is not None and run.successors.get(old) != new for old, new in uses):
                yield run.about(directive, "a variable in this hand-written check would stand for another value")


def _exclusions(run: Run) -> Iterator[tuple[Directive, int, int]]:
    """Each kept -NOT, with the indices of the nearest new checks around it that stood around it before."""
    pending: list[Directive] = []
    left = -1
    for index, directive in enumerate(run.old):
        if directive.kind is Kind.NOT:
            pending += [directive] * (directive.line in run.change.kept)
        elif (right := run.successors.get(index)) is not None and run.new[right].kind is not Kind.NOT:
            yield from ((exclusion, left, right) for exclusion in pending)
            pending, left = [], right
    yield from ((exclusion, left, len(run.new)) for exclusion in pending)


def _between(run: Run, left: int, right: int) -> Span:
    spans = run.trace.spans
    start = spans[run.new[left].line][1] if left >= 0 else 0
    return start, spans[run.new[right].line][0] if right < len(run.new) else len(run.trace.subject.text)


def _broken_exclusions(run: Run) -> Iterator[str]:
    """New checks around a -NOT narrow its range, so it is tried on the range that it had."""
    kept = run.change.kept
    exclusions = {kept[each.line]: (each, _between(run, left, right)) for each, left, right in _exclusions(run)}
    ranges = {line: span for line, (_, span) in exclusions.items() if span != run.trace.ranges.get(line)}
    for failure in run.traced(ranges).failures if ranges else ():
        if failure.line in exclusions:  # Others may follow from it, for want of a variable.
            yield run.about(exclusions[failure.line][0], _FAILS)


def copies_of_exclusions(change: Change) -> dict[int, list[Entry]]:
    """Where new checks cut a -NOT's range in pieces, copies for those with unchecked lines, by the line to follow."""
    copies: dict[int, dict[str, None]] = defaultdict(dict)
    if change.alters_checks and any("-NOT" in entry.text for entry in change.entries if entry.number):
        for run in (run for run in change.runs if not run.failure):
            for exclusion, left, right in _exclusions(run):
                for previous in _uncovered_gaps(run, exclusion, left, right):
                    line, text = _copy(run, exclusion, previous)
                    copies[line][text] = None
    return {line: [Entry(text, Fate.ADDED) for text in texts] for line, texts in copies.items()}


def _uncovered_gaps(run: Run, exclusion: Directive, left: int, right: int) -> Iterator[int]:
    """The indices of the new checks after which a copy is needed. One in a function's block stays in that function."""
    previous, is_covered = left, False
    is_local = _is_in_block(run, exclusion)
    for index in range(left + 1, right + 1):
        if index < len(run.new) and run.new[index].kind is Kind.NOT:
            is_covered |= run.new[index].pattern == exclusion.pattern
            continue
        start, end = _between(run, previous, index)
        skips_lines = run.trace.subject.text[start:end].partition("\n")[2].rpartition("\n")[0].strip()
        is_elsewhere = is_local and previous >= 0 and run.new[previous].function != exclusion.function
        if skips_lines and not is_covered and not is_elsewhere:
            yield previous
        previous, is_covered = index, False


def _is_in_block(run: Run, exclusion: Directive) -> bool:
    entry = run.change.entries[run.change.kept[exclusion.line] - 1]
    return bool(exclusion.function) and entry.function == exclusion.function


def _copy(run: Run, exclusion: Directive, previous: int) -> tuple[int, str]:
    """It takes the narrower prefix, so that it binds no other RUN line."""
    beside = run.new[max(previous, 0)]
    users = run.change.generator.prefixes.users
    prefix = min(exclusion.prefix, beside.prefix, key=lambda prefix: len(users.get(prefix, ())))
    lead = re.match(r"\W*", run.change.new.lines()[beside.line - 1])
    rest = run.change.old.lines()[exclusion.line - 1].partition(f"{exclusion.prefix}-NOT")[2]
    line = beside.line if previous >= 0 else beside.line - 1
    if beside.checks_nothing:
        while line < len(run.change.entries) and run.change.entries[line].text.endswith(beside.pattern):
            line += 1
    comment = lead[0] if lead and lead[0].strip() else f"{run.change.generator.source.comment} "
    return line, f"{comment}{prefix}-NOT{rest}"
