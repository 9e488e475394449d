"""`ShTest`: each file holds its own commands, in RUN lines."""

import os
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from litcheck.lit.errors import LitError
from litcheck.lit.formats.expectations import UNSUPPORTED_FOLDER, as_expected, left_out, should_fail
from litcheck.lit.formats.protocol import Host, OneTestAFile
from litcheck.lit.options import Options
from litcheck.lit.process.limits import TimedOut
from litcheck.lit.report.failures import command_line, failure_of
from litcheck.lit.results import Code, Result
from litcheck.lit.script.directives import RunLine, Script, parse_script, read_test
from litcheck.lit.script.substitutions import expand
from litcheck.lit.shell.interpreter import Shell
from litcheck.lit.shell.lines import run_lines
from litcheck.lit.shell.transcript import Entry, format_transcript
from litcheck.lit.suite import Test, below


class ShellScripts(OneTestAFile):
    def run(self, test: Test) -> Result:
        options, settings = self.host.options, test.config.test_format
        if test.config.unsupported:
            return test.result(Code.UNSUPPORTED, UNSUPPORTED_FOLDER)
        data = read_test(test.source_path)
        script = parse_script(data, test.source_path)
        if not script.run_lines and not getattr(settings, "preamble_commands", None):
            raise LitError(f"{test.source_path}: Test has no 'RUN:' line")
        if result := left_out(test, options, script):
            return result
        if not options.execute:
            return test.result(Code.PASS, _listing(script, test) if options.log_passes else "")
        expected = should_fail(test, options, script)
        job = Job(test, expand(script, test), getattr(settings, "execute_external", False))
        result = run_job(self.host, job, script.retries, expected)
        if result.failure and options.can_regenerate(data):
            result.failure.regenerate = _command("update", test, options)
        return as_expected(result, expected)


class Job(NamedTuple):
    test: Test
    lines: list[RunLine]  # expanded
    in_bash: bool
    cwd: str | None = None  # None is the test's own folder
    keep_stdout: bool = False


class Attempt(NamedTuple):
    entries: list[Entry]
    timeout: str | None
    shell: Shell

    @property
    def status(self) -> int:
        return self.entries[-1].status if self.entries else 0


def attempt(host: Host, job: Job) -> Attempt:
    entries: list[Entry] = []
    try:
        with host.shell(job.test) as shell:
            shell.state.cwd = job.cwd or shell.state.cwd
            run_lines(shell, job.test, job.lines, entries, job.in_bash, job.keep_stdout)
    except TimedOut as error:
        return Attempt(entries, str(error), shell)
    return Attempt(entries, None, shell)


def allowed_retries(host: Host, test: Test) -> int:
    retries = getattr(test.config, "test_retry_attempts", None)
    return (host.lit_config.maxRetriesPerTest or 0) if retries is None else retries


def run_job(host: Host, job: Job, retries: int | None, should_fail: bool) -> Result:
    """The result, after any retries and before XFAIL is applied."""
    test, options = job.test, host.options
    if host.lit_config.per_test_coverage:
        job = job._replace(lines=_with_own_profiles(job.lines, test))
    made, allowed = 1, 1 + (allowed_retries(host, test) if retries is None else retries)
    last = attempt(host, job)
    while last.status and not last.timeout and made < allowed:
        made, last = made + 1, attempt(host, job)
    passed = Code.FLAKYPASS if made > 1 else Code.PASS
    result = test.result(Code.TIMEOUT if last.timeout else Code.FAIL if last.status else passed)
    result.attempts = made, allowed
    result.programs, result.cold_starts = sorted(last.shell.tools.programs), last.shell.tools.cold_starts
    result.output = remark = f"Timeout: {last.timeout}\n" if last.timeout else ""
    if result.code is Code.FAIL and options.update_tests and not should_fail:
        remark = f"--update-tests: {host.repair(test, last.entries, last.shell.state.cwd)}\n"
    if last.entries and result.code.is_failure:
        result.failure = failure_of(last.entries[-1], remark, _command("run -v", test, options), last.shell.state.cwd)
    if last.entries and (result.failure or options.log_passes):
        result.output = format_transcript(last.entries, remark)
    return result


def format_lines(lines: Sequence[RunLine]) -> str:
    return "".join(f"# {line.title}\n{line.text}\n" for line in lines)


def _listing(script: Script, test: Test) -> str:
    try:
        return format_lines(expand(script, test))
    except LitError as error:  # asking for the log must not change the verdict
        return str(error)


def _with_own_profiles(lines: list[RunLine], test: Test) -> list[RunLine]:
    stem = os.path.splitext(os.path.basename(test.path_in_suite))[0]
    exports = (f"export {shlex.quote(f'LLVM_PROFILE_FILE={stem}{index}.profraw')}" for index in range(len(lines)))
    return [
        line._replace(text=f"{export}; {line.text}") if line.text else line
        for export, line in zip(exports, lines, strict=True)
    ]


def _command(subcommand: str, test: Test, options: Options) -> str:
    """The command line that applies a subcommand to this test alone, with this run's settings."""
    words = ["litcheck", *subcommand.split()]
    if options.toolchain:
        words.append(f"--toolchain={options.toolchain}")
    words += [f"-D{name}={value}" for name, value in options.params.items()]
    words += [f"--path={folder}" for folder in options.path]
    words += [f"--build={options.build}"] if options.build else []
    words += [f"--warm={','.join(options.warm)}"] if options.warm else []
    if options.config_prefix != "lit" and subcommand != "update":
        words.append(f"--config-prefix={options.config_prefix}")
    if options.timeout and subcommand != "update":
        words.append(f"--timeout={options.timeout:g}")
    return command_line([*words, below(test.suite.config_folder, test.address)])
