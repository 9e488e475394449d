"""A failed test as people read it: the RUN line, the checks against the output, and what to type next."""

import os
import re
import shlex
import subprocess
from collections.abc import Sequence

from litcheck.lit.process.system import IS_WINDOWS
from litcheck.lit.results import FailedCheck, Failure, Result
from litcheck.lit.shell.transcript import Entry, format_entry, format_steps

_MOST_LINES = 25
_COLOR = re.compile(r"\x1b\[[\d;]*m")


def command_line(words: Sequence[str]) -> str:
    """As one would type it on this system."""
    return subprocess.list2cmdline(words) if IS_WINDOWS else shlex.join(words)


def failure_of(entry: Entry, remark: str, repeat: str, cwd: str) -> Failure:
    failure = Failure(
        entry.line.line, entry.line.text, entry.status, repeat, log=remark + format_entry(entry, _MOST_LINES)
    )
    if checks := [check for step in entry.steps if step.status for check in step.checks]:
        from litcheck.filecheck.diff import MOST_FAILURES, diff_rows, explain

        failure.tool_errors = remark + format_steps(
            [s for s in entry.steps if (s.status or s.stderr) and not s.checks], _MOST_LINES
        )
        for index, check in enumerate(checks):
            path = os.path.join(cwd, check.check_file)
            place = os.path.normpath(path) if os.path.exists(path) else check.check_file
            rows = diff_rows(check) if index < MOST_FAILURES else []
            failure.checks.append(FailedCheck(place, check.line, check.input_line, check.text, check.message, rows))
        failure.explanation = explain(checks, color=True, rows=[check.rows for check in failure.checks])
    return failure


def describe(result: Result, color: bool = False) -> str:
    """The whole story of a failure, without the RUN lines that passed."""
    failure = result.failure
    if failure is None:
        return result.output.rstrip()
    details = f"  {failure.command}\n{failure.tool_errors}" if failure.checks else failure.log
    title = f":{failure.line}: this RUN line failed" if failure.line else ": this command of the test format failed"
    return f"{result.source_path}{title}\n{details}\n{advice(failure, color)}"


def advice(failure: Failure, color: bool = False) -> str:
    """Each failed block of checks as a diff, then the commands that repeat the test and regenerate its checks."""
    lines = [failure.explanation if color else _COLOR.sub("", failure.explanation)] if failure.checks else []
    lines.append(f"To repeat:     {failure.repeat}")
    if failure.regenerate:
        lines.append(f"To regenerate: {failure.regenerate}")
    return "\n".join(lines)


def headline(result: Result) -> str:
    """The cause of a failure in one line."""
    failure = result.failure
    if failure is None or not failure.status + len(failure.checks):
        return (failure.log if failure else result.output).strip().partition("\n")[0]
    if failure.checks:
        return f"line {failure.checks[0].line}: {failure.checks[0].message}"
    command = f"the RUN line at line {failure.line}" if failure.line else "a command of the test format"
    return f"{command} exited with status {failure.status}"
