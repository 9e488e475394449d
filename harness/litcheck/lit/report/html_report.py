"""Writes a run's results as one self-contained web page."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from pathlib import Path
from typing import NamedTuple

from litcheck.filecheck.diff import Row
from litcheck.lit.errors import LitError
from litcheck.lit.report.page import render_page
from litcheck.lit.results import STANDARD_CODES, Code, Result

SLOWEST_SHOWN = 10
LONGEST_LOG = 20_000


class _Pair(NamedTuple):
    """A line of the side-by-side view: a check and the output beside it. With neither, lines are left out."""

    check: Row | None
    output: Row | None


class _Folder(NamedTuple):
    name: str
    counts: Counter[Code]
    seconds: float


def write_html(results: Sequence[Result], path: Path) -> None:
    counts = Counter(result.code for result in results)
    page = render_page(
        "lit/report/html_report.html",
        results=sorted(results, key=lambda result: result.name),
        counts={code: counts[code] for code in reversed([*STANDARD_CODES, *counts]) if counts[code]},
        folders=list(_folders(results)),
        slowest=sorted(results, key=lambda result: -result.elapsed)[:SLOWEST_SHOWN],
        side_by_side=_side_by_side,
        shortened=_shortened,
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise LitError(f"cannot write {path}: {error.strerror}") from None


def _folders(results: Sequence[Result]) -> Iterator[_Folder]:
    by_folder = defaultdict(list)
    for result in results:
        by_folder[f"{result.suite} :: {os.path.dirname(result.path_in_suite) or '.'}"].append(result)
    for name, members in sorted(by_folder.items()):
        yield _Folder(name, Counter(result.code for result in members), sum(result.elapsed for result in members))


def _side_by_side(rows: Sequence[Row | None]) -> Iterator[_Pair]:
    for differs, group in groupby(rows, key=lambda row: row is not None and row.sign != " "):
        run = list(group)
        if differs:
            checks, outputs = ([row for row in run if row and row.sign == sign] for sign in "-+")
            yield from (_Pair(*pair) for pair in zip_longest(checks, outputs))
        else:
            yield from (_Pair(row if row and row.check_line else None, row) for row in run)


def _shortened(log: str) -> str:
    if len(log) <= LONGEST_LOG:
        return log
    half = LONGEST_LOG // 2
    return f"{log[:half]}\n[{len(log) - LONGEST_LOG:,} characters left out]\n{log[-half:]}"
