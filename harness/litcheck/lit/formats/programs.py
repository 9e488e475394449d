"""Runs one program for a format whose tests are programs."""

import os
import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from litcheck.lit.formats.protocol import Host
from litcheck.lit.process.limits import TimedOut
from litcheck.lit.results import Code
from litcheck.lit.shell.pipeline import Step
from litcheck.lit.shell.syntax import parse_shell
from litcheck.lit.suite import Test


class Ending(NamedTuple):
    code: Code
    output: str
    errors: str
    cause: str
    programs: Sequence[str]


def run_program(
    host: Host, test: Test, argv: Sequence[str], variables: Mapping[str, str], merges_streams: bool = True
) -> Ending:
    """As under lit, it starts in the runner's own folder."""
    try:
        with host.shell(test) as shell:
            shell.state.cwd = os.getcwd()
            shell.state.env.update(variables)
            status = shell.run(parse_shell(shlex.join(argv) + " 2>&1" * merges_streams), keep_stdout=True).status
        code, cause = Code.FAIL if status else Code.PASS, f"exit: {status}"
    except TimedOut as error:
        code, cause = Code.TIMEOUT, str(error)
    output, errors = (text.replace("\r\n", "\n") for text in printed_by(shell.steps))
    return Ending(code, output, errors, cause, sorted(shell.tools.programs))


def printed_by(steps: Sequence[Step]) -> tuple[str, str]:
    """The text of stdout and of stderr."""
    out, err = b"".join(step.stdout for step in steps), b"".join(step.stderr for step in steps)
    return out.decode(errors="replace"), err.decode(errors="replace")
