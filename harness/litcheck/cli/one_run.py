"""One run of tests for the command line: choosing them, showing them, the reports and the exit code."""

import os
import sys
import time
from argparse import Namespace
from collections.abc import Collection
from contextlib import closing, suppress

from litcheck.lit import selection
from litcheck.lit.errors import LitError, NoSuchTest
from litcheck.lit.history import History, timing
from litcheck.lit.process.limits import TimedOut, time_limit
from litcheck.lit.report import display, files
from litcheck.lit.report.annotations import annotations
from litcheck.lit.report.baseline import Baseline
from litcheck.lit.report.gate import Gate, gap_in_run
from litcheck.lit.report.warm_hint import warm_hint
from litcheck.lit.results import Code, Result
from litcheck.lit.session import Session
from litcheck.lit.suite import Test

INTERRUPTED = 130


def print_error(error: object) -> None:
    print(f"litcheck: error: {error}", file=sys.stderr)


def discover(flags: Namespace, session: Session) -> list[Test]:
    lit_config = session.lit_config
    tests: dict[object, Test] = {}
    for path in flags.paths:
        try:
            found = session.discovery.tests_named(path)
        except NoSuchTest:
            lit_config.error(f"input '{path}' does not exist")
            continue
        if not found:
            lit_config.warning(f"input '{path}' {_why_empty(session, path)}")
        tests |= {(test.suite, test.path_in_suite): test for test in found}
    if not tests:
        raise LitError("did not discover any tests for provided path(s)")
    return list(tests.values())


def _why_empty(session: Session, path: str) -> str:
    if session.discovery.place_of(os.path.abspath(path)) is None:
        return "is in no suite: no lit.cfg.py, lit.site.cfg.py or [tool.litcheck] is above it"
    return "contained no tests"


class Run:
    def __init__(self, flags: Namespace, session: Session) -> None:
        self._flags = flags
        self._session = session
        self._history = History()
        self._baseline = Baseline(flags.baseline, flags.write_baseline) if flags.baseline else None
        self._gate: Gate | None = None
        self.finished: dict[Test, Result] = {}  # as they ran, before the gate
        self._interrupted = False

    def exit_code(self, discovered: list[Test], failing: Collection[Test] = ()) -> int:
        """The `failing` tests run first."""
        flags = self._flags
        if flags.show_suites or flags.show_tests or flags.show_used_features:
            if flags.show_suites:
                display.show_suites(discovered)
            if flags.show_tests:
                display.show_tests(discovered)
            if flags.show_used_features:
                display.show_used_features(discovered)
            self._require_no_errors()
            return 0
        if self._baseline:
            self._gate = Gate(self._baseline.entries, discovered, flags.write_baseline)
        chosen = sorted(self._select(discovered), key=lambda test: test not in failing)
        selected = chosen[: flags.max_tests]
        start = time.perf_counter()
        self._execute(selected, len(discovered))
        seconds = time.perf_counter() - start
        if not flags.skip_test_time_recording and not flags.no_execute:
            self._history.record(timing(test, result) for test, result in self.finished.items())
        results = {test: test.result(Code.EXCLUDED) for test in discovered if test not in self.finished}
        results |= {test: test.result(Code.SKIPPED) for test in selected if test not in self.finished}
        results |= {test: self.gated(test, result) for test, result in self.finished.items()}
        counted = [member for test in discovered for member in results[test].counted()]
        self._report(counted, seconds)
        return self._verdict(counted, len(chosen))

    def _select(self, tests: list[Test]) -> list[Test]:
        flags = self._flags
        chosen = [test for test in tests if not flags.filter or flags.filter.search(test.name)]
        chosen = [test for test in chosen if not flags.filter_out or not flags.filter_out.search(test.name)]
        chosen = [test for test in chosen if not flags.filter_failed or self._history.failed(test)]
        if not chosen and not flags.allow_empty_runs and not flags.watch:
            raise LitError(
                f"filter did not match any tests (of {len(tests)} discovered).  "
                "Use '--allow-empty-runs' to suppress this error."
            )
        if flags.num_shards:
            chosen = selection.shard(chosen, flags.num_shards, flags.run_shard, selection.read_times(flags.shard_times))
        return selection.ordered(chosen, flags.order, self._history)

    def _execute(self, tests: list[Test], discovered: int) -> None:
        flags = self._flags
        jobs = min(flags.jobs, len(tests))
        display.say(
            f"-- Testing: {len(tests)}{f' of {discovered}' * (len(tests) != discovered)} tests, {jobs} workers --"
        )
        brief = flags.test_output is None and not flags.quiet
        only_failures = (flags.succinct or flags.quiet) and flags.test_output != "all"
        view = display.Display(
            results_shown=flags.print_result_after or ("failed" if only_failures else "all"),
            logs_shown="brief" if brief else flags.test_output or "off",
            progress_bar=flags.progress_bar and not flags.quiet,
        )
        failures = 0
        try:
            with (
                view.progress(len(tests)) as show,
                closing(self._session.run_all(tests, jobs, keep=flags.watch)) as finishing,
                suppress(TimedOut),
                time_limit(flags.max_time),
            ):
                for test, result in finishing:
                    self.finished[test] = result
                    gated = self.gated(test, result)
                    show(gated, len(self.finished))
                    failures += gated.code.is_failure
                    if failures == flags.max_failures:
                        self._session.lit_config.warning("reached maximum number of test failures, skipping the rest")
                        break
        except KeyboardInterrupt:
            self._interrupted = True
            display.say("  interrupted by user, skipping remaining tests")

    def gated(self, test: Test, result: Result) -> Result:
        return self._gate.judged(test, result) if self._gate else result

    def _report(self, results: list[Result], seconds: float) -> None:
        flags = self._flags
        if flags.time_tests:
            display.show_times(results)
        terse = flags.quiet if flags.terse_summary is None else flags.terse_summary
        display.show_summary(results, flags.listed, seconds, terse, flags.relative_paths)
        for line in annotations(results):
            display.say(line)
        total = sum(result.elapsed for result in results)
        starts = (script for result in results for script in result.cold_starts)
        verbose = flags.test_output in ("failed", "all")
        if not flags.quiet and not self._interrupted and (hint := warm_hint(starts, total, "--warm", verbose)):
            display.say(f"\n{hint}")
        self._write_reports(results, seconds)

    def _write_reports(self, results: list[Result], seconds: float) -> None:
        flags = self._flags
        reported = [result for result in results if result.code.is_failure or not flags.report_failures_only]
        if flags.num_shards:  # the other shards report their own tests
            reported = [result for result in reported if result.code is not Code.EXCLUDED]
        writers = (
            (flags.output, files.write_json),
            (flags.xunit_xml_output, files.write_junit),
            (flags.resultdb_output, files.write_result_db),
            (flags.time_trace_output, files.write_time_trace),
        )
        try:
            for path, write in writers:
                if path:
                    write(reported, files.unused_name(path) if flags.use_unique_output_file_name else path, seconds)
            if flags.html:
                from litcheck.lit.report.html_report import write_html

                write_html(results, flags.html)
        except OSError as error:
            raise LitError(f"cannot write {error.filename}: {error.strerror}") from None

    def _require_no_errors(self) -> None:
        if errors := self._session.lit_config.numErrors:
            raise LitError(f"{errors} error(s) in the configs or the paths")

    def _verdict(self, results: list[Result], chosen: int) -> int:
        if self._interrupted:
            return INTERRUPTED
        self._require_no_errors()
        if self._baseline and self._gate:
            codes = {self._gate.entry_of(test): result.code for test, result in self.finished.items()}
            if gap := gap_in_run(chosen, [] if self._flags.no_execute else codes.values()):
                print_error(gap)
                return 1
            if self._flags.write_baseline:
                display.say(f"\n{self._baseline.write(self._gate.suites, codes)}")
        return int(any(result.code.is_failure for result in results) and not self._flags.ignore_fail)
