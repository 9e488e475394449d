"""Runs one test and gives its verdict."""

from __future__ import annotations

import os
import shlex
import time
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from litcheck.lit.compat.formats import unsupported_format
from litcheck.lit.errors import LitError
from litcheck.lit.process.limits import TimedOut, group_slot
from litcheck.lit.report.failures import failure_of
from litcheck.lit.results import Code, Result
from litcheck.lit.script.directives import RunLine, Script, expects_failure, parse_script, unsupported_reason
from litcheck.lit.script.substitutions import expand
from litcheck.lit.shell.lines import run_lines
from litcheck.lit.shell.transcript import Entry, format_transcript
from litcheck.lit.suite import Test

if TYPE_CHECKING:
    from litcheck.lit.options import Options
    from litcheck.lit.session import Session


def result_of(test: Test, code: Code, output: str = "") -> Result:
    return Result(test.name, test.suite.config.name, test.path_in_suite, test.source_path, code, output=output)


def run_test(session: Session, test: Test) -> Result:
    start = time.perf_counter()
    try:
        result = _judge(session, test)
    except LitError as error:
        result = result_of(test, Code.UNRESOLVED, str(error))
    result.elapsed = time.perf_counter() - start
    return result


def _judge(session: Session, test: Test) -> Result:
    config, options = test.config, session.options
    if config.unsupported:
        return result_of(test, Code.UNSUPPORTED, "Test is unsupported")
    if name := unsupported_format(config.test_format):
        raise LitError(f"{test.source_path}: litcheck runs only ShTest suites, not the test format {name}")
    data = _read(test.source_path)
    script = parse_script(data, test.source_path)
    if not script.run_lines:
        raise LitError(f"{test.source_path}: Test has no 'RUN:' line")
    if reason := unsupported_reason(script, config.available_features) or _outside_limit(script, test):
        return result_of(test, Code.UNSUPPORTED, reason)
    should_fail = _should_fail(script, test, options)
    if should_fail and options.exclude_xfail:
        return result_of(test, Code.EXCLUDED, "excluding XFAIL tests")
    if not options.execute:
        return result_of(test, Code.PASS)
    with _parallelism_slot(session, test):
        result = _run_with_retries(session, test, script)
    if result.failure and options.can_regenerate(data):
        result.failure.regenerate = _command("update", test, options)
    if should_fail and result.code is Code.FAIL:
        result.code = Code.XFAIL
    elif should_fail and result.code is Code.PASS:
        result.code = Code.XPASS
        result.output = f"{test.source_path}: this test is expected to fail, but it passed\n{result.output}"
    return result


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        raise LitError(f"{path}: {error.strerror}") from None


def _outside_limit(script: Script, test: Test) -> str | None:
    """With `limit_to_features`, only tests that need one of those features run."""
    limit = set(test.config.limit_to_features)
    if limit and not unsupported_reason(script, set(test.config.available_features) - limit):
        return f"Test does not require any of the features specified in limit_to_features: {', '.join(sorted(limit))}"
    return None


def _should_fail(script: Script, test: Test, options: Options) -> bool:
    names = {test.name, test.path_in_suite}
    if not names.isdisjoint(options.xfail_not):
        return False
    return not names.isdisjoint(options.xfail) or expects_failure(script, test.config.available_features)


def _parallelism_slot(session: Session, test: Test) -> AbstractContextManager[None]:
    group = test.config.parallelism_group
    if callable(group):
        try:
            group = group(test)
        except Exception as error:
            raise LitError(f"{test.source_path}: config.parallelism_group raised {error!r}") from None
    if group is None:
        return nullcontext()
    if group not in session.lit_config.parallelism_groups:
        raise LitError(f"{test.source_path}: the parallelism group '{group}' is not in lit_config.parallelism_groups")
    size = session.lit_config.parallelism_groups[group]
    return group_slot(os.path.join(test.suite.output_root, "Output"), group, size) if size else nullcontext()


def _run_with_retries(session: Session, test: Test, script: Script) -> Result:
    lines = expand(script, test)
    retries = script.retries
    if retries is None:
        retries = getattr(test.config, "test_retry_attempts", session.lit_config.maxRetriesPerTest) or 0
    result = _attempt(session, test, lines)
    for _ in range(retries):
        if result.code is not Code.FAIL:
            break
        result = _attempt(session, test, lines)
        if result.code is Code.PASS:
            result.code = Code.FLAKYPASS
    return result


def _attempt(session: Session, test: Test, lines: list[RunLine]) -> Result:
    entries: list[Entry] = []
    result = result_of(test, Code.PASS)
    try:
        with session.shell(test) as shell:
            run_lines(shell, test, lines, entries, getattr(test.config.test_format, "execute_external", False))
    except TimedOut as error:
        result.code, result.output = Code.TIMEOUT, f"Timeout: {error}\n"
    if not entries:
        return result
    result.programs, result.cold_starts = sorted(shell.tools.programs), shell.tools.cold_starts
    last = entries[-1]
    if last.status or result.code is Code.TIMEOUT:
        result.code = Code.FAIL if result.code is Code.PASS else result.code
        repeat = _command("run -v", test, session.options)
        result.failure = failure_of(last, result.output, repeat, shell.state.cwd)
    if result.failure or session.options.log_passes:
        result.output = format_transcript(entries, result.output)
    return result


def _command(subcommand: str, test: Test, options: Options) -> str:
    """The command line that applies a subcommand to this test alone, with this run's settings."""
    words = ["litcheck", *subcommand.split()]
    if options.toolchain:
        words.append(f"--toolchain={options.toolchain}")
    words += [f"-D{name}={value}" for name, value in options.params.items()]
    words += [f"--path={folder}" for folder in options.path]
    words += [f"--warm={','.join(options.warm)}"] if options.warm else []
    if options.timeout and subcommand != "update":
        words.append(f"--timeout={options.timeout:g}")
    return shlex.join([*words, os.path.join(test.suite.config_folder, test.path_in_suite)])
