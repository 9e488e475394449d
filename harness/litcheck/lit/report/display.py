"""What `litcheck run` prints, in lit's layout."""

from __future__ import annotations

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from litcheck.lit.report.failures import advice, describe
from litcheck.lit.results import Code, Result
from litcheck.lit.suite import Suite, Test

if TYPE_CHECKING:
    from collections.abc import Callable

_STARS = "*" * 20
_RULE = "-" * 74
_SLOWEST = 20


def say(text: str) -> None:
    """Prints what a test or a file name may hold, even if the terminal's encoding cannot."""
    encoding = sys.stdout.encoding or "utf-8"
    sys.stdout.write(f"{text}\n".encode(encoding, "backslashreplace").decode(encoding))


@dataclass(frozen=True)
class Display:
    results_shown: str  # "off", "failed" or "all"
    logs_shown: str  # the same; or "brief", a failure's cause without the whole log
    progress_bar: bool

    @contextmanager
    def progress(self, total: int) -> Iterator[Callable[[Result, int], None]]:
        """Gives the function to call with each result and the number finished."""
        if not (self.progress_bar and sys.stdout.isatty()):
            yield lambda result, finished: self._show(result, finished, total)
            return
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        # No refresh thread, because workers are forked while the bar is up.
        columns = "Testing", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        with Progress(*columns, console=Console(soft_wrap=True), transient=True, auto_refresh=False) as bar:
            task = bar.add_task("", total=total)
            drawn = 0.0

            def update(result: Result, finished: int) -> None:
                nonlocal drawn
                self._show(result, finished, total)
                due = bar.get_time() - drawn > 0.1
                bar.update(task, completed=finished, refresh=due)
                drawn = bar.get_time() if due else drawn

            yield update

    def _show(self, result: Result, finished: int, total: int) -> None:
        failed = result.code.is_failure
        if self.results_shown == "off" or (self.results_shown == "failed" and not failed):
            return
        say(f"{result.code.name}: {result.name} ({finished} of {total})")
        color = failed and _wants_color()
        if failed and self.logs_shown == "brief":
            say(f"{describe(result, color)}\n{_STARS}")
        elif self.logs_shown == "all" or (failed and self.logs_shown == "failed"):
            title = f"{_STARS} TEST '{result.name}' FAILED {_STARS}\n" if failed else ""
            ending = f"{advice(result.failure, color)}\n" if result.failure and failed else ""
            say(f"{title}{result.output}\n{ending}{_STARS}")
        sys.stdout.flush()


def _wants_color() -> bool:
    return not os.environ.get("NO_COLOR") and bool(os.environ.get("FORCE_COLOR") or sys.stdout.isatty())


def show_summary(results: Sequence[Result], listed: Collection[Code], seconds: float, terse: bool) -> None:
    counts = Counter(result.code for result in results)
    for code in Code:
        if counts[code] and (code.is_failure or code in listed):
            names = "".join(f"  {name}\n" for name in sorted(result.name for result in results if result.code is code))
            say(f"{_STARS}\n{code.label} Tests ({counts[code]}):\n{names}")
    if not terse:
        say(f"\nTesting Time: {seconds:.2f}s")
    say(f"\nTotal Discovered Tests: {len(results)}")
    codes = [code for code in Code if counts[code] and (code.is_failure or not terse)]
    label_width = max((len(code.label) for code in codes), default=0)
    count_width = max((len(str(counts[code])) for code in codes), default=0)
    for code in codes:
        say(f"  {code.label:<{label_width}}: {counts[code]:>{count_width}} ({counts[code] / len(results):.2%})")


def show_times(results: Sequence[Result]) -> None:
    timed = sorted((result for result in results if result.code.was_executed), key=lambda result: -result.elapsed)
    if not timed:
        return
    say(f"Slowest Tests:\n{_RULE}")
    for result in timed[:_SLOWEST]:
        say(f"{result.elapsed:.2f}s: {result.name}")
    say(f"\nTests Times:\n{_RULE}")
    step = timed[0].elapsed / 10 or 1
    counts = Counter(min(int(result.elapsed / step), 9) for result in timed)
    for index in reversed(range(10)):
        bar = "*" * (40 * counts[index] // len(timed))
        say(f"[{index * step:.3f}s,{(index + 1) * step:.3f}s) :: [{bar:<40}] :: [{counts[index]}/{len(timed)}]")
    say(_RULE)


def show_tests(tests: Sequence[Test]) -> None:
    say("\n  ".join(["-- Available Tests --", *sorted(test.name for test in tests)]))


def show_suites(tests: Sequence[Test]) -> None:
    counts: dict[Suite, int] = defaultdict(int)
    for test in tests:
        counts[test.suite] += 1
    say("-- Test Suites --")
    for suite in sorted(counts, key=lambda suite: suite.config.name):
        substitutions = sorted(f"{pattern} => {value}" for pattern, value in suite.config.substitutions)
        say(f"  {suite.config.name} - {counts[suite]} tests")
        say(f"    Source Root: {suite.source_root}\n    Exec Root  : {suite.exec_root}")
        say(f"    Available Features: {' '.join(sorted(map(str, suite.config.available_features)))}")
        say("    Available Substitutions: " + ("\n" + " " * 29).join(substitutions))
