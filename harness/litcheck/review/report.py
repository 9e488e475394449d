"""A review as lines for a terminal, as a comment in Markdown, or as a web page."""

import re
from collections.abc import Iterator, Sequence

from litcheck.review.changes import RUN_LINES, Change, Finding
from litcheck.review.diff import Row, diff
from litcheck.review.totals import Totals, largest_changes
from litcheck.review.words import Word

MOST_RUNS = 4
MOST_FINDINGS = 4
MOST_OPCODES = 3
MOST_OPCODES_IN_TOTALS = 12
LONGEST_COMMENT = 60_000  # GitHub takes 65,536 characters.
MOST_ROWS_IN_COMMENT = 60

_UNPRINTABLE = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def worst_first(changes: Sequence[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: (change.word.rank, -abs(change.findings[0].growth), change.path))


def _plain(text: str) -> str:
    """Nothing from a test may move the cursor, start a line or fail to encode."""
    return _UNPRINTABLE.sub("\ufffd", text)


def _opcodes(opcodes: dict[str, int], most: int) -> str:
    return _some([f"{change:+} {opcode}" for opcode, change in largest_changes(opcodes)], most, ", ")


def _some(items: Sequence[str], most: int, separator: str) -> str:
    return separator.join(items[:most]) + (f" and {len(items) - most} more" if items[most:] else "")


def _describe(change: Change, finding: Finding) -> str:
    before, after = finding.comparison.sizes
    facts = [finding.word.value] if finding.word is not change.word else []
    if before != after:
        facts.append(f"{before} -> {after}")
    if finding.remark:
        facts.append(f"({finding.remark})")
    elif finding.comparison.opcodes and finding.word not in (Word.LOST, Word.ADDED):
        facts.append(f"({_opcodes(finding.comparison.opcodes, MOST_OPCODES)})")
    return " ".join([_some(finding.runs, MOST_RUNS, ",") + ":" * bool(facts), *facts])


def _details(change: Change) -> str:
    if change.name == RUN_LINES:
        return _some(list(dict.fromkeys(finding.remark for finding in change.findings)), MOST_FINDINGS, "; ")
    return _some([_describe(change, finding) for finding in change.findings], MOST_FINDINGS, "; ")


def _diffs(change: Change) -> Iterator[tuple[str, list[Row]]]:
    """Each distinct real change, under the RUN lines that have it."""
    runs: dict[tuple[Row, ...], list[str]] = {}
    for finding in change.findings:
        if finding.word not in (Word.RENAMED, Word.ADDED):
            runs.setdefault(tuple(diff(finding.comparison)), []).extend(finding.runs)
    return ((", ".join(names), list(rows)) for rows, names in runs.items())


def _diff_lines(change: Change) -> Iterator[str]:
    for runs, rows in _diffs(change):
        yield _plain(f"@@ {runs}")
        for sign, text, note in rows:
            yield "  ..." if sign == "." else _plain(f"{sign} {text}" + (f"    <- {note}" if note else ""))


def as_text(changes: Sequence[Change], with_diff: bool) -> Iterator[str]:
    for change in changes:
        yield _plain(f"{change.word.value} {change.path} @{change.name}  {_details(change)}")
        yield from (f"    {line}" for line in (_diff_lines(change) if with_diff else ()))
    totals = Totals.of(changes)
    yield str(totals)
    if opcodes := _opcodes(totals.opcodes, MOST_OPCODES_IN_TOTALS):
        yield _plain(f"by opcode: {opcodes}")


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(ticks) + 1 for ticks in re.findall("`+", text))])


def _code(text: str) -> str:
    fence = _fence(text, 1)
    return f"{fence} {_plain(text)} {fence}" if "`" in text else f"`{_plain(text)}`"


def as_markdown(changes: Sequence[Change], with_diff: bool) -> Iterator[str]:
    """All that comes from a test stands in code spans or fences, where no markup, link or mention is read."""
    totals = Totals.of(changes)
    yield f"**Checks:** {totals}\n"
    if opcodes := _opcodes(totals.opcodes, MOST_OPCODES_IN_TOTALS):
        yield f"By opcode: {_code(opcodes[:2000])}\n"
    room = LONGEST_COMMENT
    for index, change in enumerate(changes):
        item = f"- **{change.word.value}** {_code(change.path)} {_code('@' + change.name)}: {_code(_details(change))}"
        if lines := list(_diff_lines(change)) if with_diff else []:
            lines[MOST_ROWS_IN_COMMENT:] = ["  ..."] * (len(lines) > MOST_ROWS_IN_COMMENT)
            fence = _fence("".join(lines), 3)
            item = "\n  ".join([item, f"{fence}diff", *lines, fence])
        room -= len(item) + 1
        if room < 0:
            yield f"\nLeft out for want of room: {Totals.of(changes[index:])}"
            return
        yield item


def as_html(changes: Sequence[Change], revision: str) -> str:
    from litcheck.lit.report.page import render_page

    totals = Totals.of(changes)
    return render_page(
        "review/report.html",
        changes=changes,
        revision=revision,
        totals=totals,
        words=[word for word in Word if totals.words[word]],
        opcodes=largest_changes(totals.opcodes)[:MOST_OPCODES_IN_TOTALS],
        details=_details,
        diffs=_diffs,
        plain=_plain,
    )
