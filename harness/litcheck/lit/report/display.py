"""What `litcheck run` prints, in lit's layout."""

from __future__ import annotations

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from litcheck.lit.report.failures import advice, describe
from litcheck.lit.results import STANDARD_CODES, Code, Result, format_metric
from litcheck.lit.script.directives import parse_script, read_test
from litcheck.lit.script.features import names_in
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
        made, allowed = result.attempts
        say(
            f"{result.code.name}: {result.name} ({finished} of {total}{f', {made} of {allowed} attempts' * (made > 1)})"
        )
        color = failed and _wants_color()
        if failed and self.logs_shown == "brief":
            say(f"{describe(result, color)}\n{_STARS}")
        elif self.logs_shown == "all" or (failed and self.logs_shown == "failed"):
            title = f"{_STARS} TEST '{result.name}' FAILED {_STARS}\n" if failed else ""
            ending = f"{advice(result.failure, color)}\n" if result.failure and failed else ""
            say(f"{title}{result.output}\n{ending}{_STARS}")
        _show_measurements(result)
        sys.stdout.flush()


def _show_measurements(result: Result) -> None:
    if result.metrics:
        rows = (f"{name}: {format_metric(value)} " for name, value in sorted(result.metrics.items()))
        say("\n".join([f"{_STARS[:10]} TEST '{result.name}' RESULTS {_STARS[:10]}", *rows, _STARS[:10]]))
    for micro in sorted(result.micro_results, key=lambda micro: micro.name):
        rows = (f"    {name}:  {format_metric(value)} " for name, value in sorted(micro.metrics.items()))
        say("\n".join([f"*** MICRO-TEST: {micro.name[len(result.name) + 1 :]}", *rows]))


def _wants_color() -> bool:
    return not os.environ.get("NO_COLOR") and bool(os.environ.get("FORCE_COLOR") or sys.stdout.isatty())


def show_summary(
    results: Sequence[Result], listed: Collection[Code], seconds: float, terse: bool, by_path: bool
) -> None:
    def title(result: Result) -> str:
        # A file's path would not tell its several tests apart.
        is_whole_file = os.path.basename(result.source_path) == os.path.basename(result.path_in_suite)
        same_drive = Path(result.source_path).drive == Path.cwd().drive
        return os.path.relpath(result.source_path) if by_path and is_whole_file and same_drive else result.name

    counts = Counter(result.code for result in results)
    present = [code for code in dict.fromkeys([*STANDARD_CODES, *counts]) if counts[code]]
    for code in present:
        if code.is_failure or code in listed:
            names = "".join(
                f"  {name}\n" for name in sorted(title(result) for result in results if result.code == code)
            )
            say(f"{_STARS}\n{code.label} Tests ({counts[code]}):\n{names}")
    if not terse:
        say(f"\nTesting Time: {seconds:.2f}s")
    say(f"\nTotal Discovered Tests: {len(results)}")
    codes = [code for code in present if code.is_failure or not terse]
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


def show_used_features(tests: Sequence[Test]) -> None:
    paths = (test.source_path for test in tests if test.is_script)
    scripts = (parse_script(read_test(path), path) for path in paths)
    expressions = (line for script in scripts for line in (*script.requires, *script.unsupported, *script.xfail))
    say(" ".join(sorted({name for expression in expressions for name in names_in(expression)})))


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
