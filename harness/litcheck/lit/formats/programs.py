"""Runs one program for a format whose tests are programs."""

import os
import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from litcheck.lit.formats.protocol import Host
from litcheck.lit.process.limits import TimedOut
from litcheck.lit.results import Code
from litcheck.lit.shell.syntax import parse_shell
from litcheck.lit.suite import Test


class Ending(NamedTuple):
    code: Code
    output: str  # stdout and stderr, as they came
    cause: str
    programs: Sequence[str]


def run_program(host: Host, test: Test, argv: Sequence[str], variables: Mapping[str, str]) -> Ending:
    """As under lit, it starts in the runner's own folder."""
    try:
        with host.shell(test) as shell:
            shell.state.cwd = os.getcwd()
            shell.state.env.update(variables)
            status = shell.run(parse_shell(f"{shlex.join(argv)} 2>&1"), keep_stdout=True).status
        code, cause = Code.FAIL if status else Code.PASS, f"exit: {status}"
    except TimedOut as error:
        code, cause = Code.TIMEOUT, str(error)
    output = b"".join(step.stdout + step.stderr for step in shell.steps)
    return Ending(code, output.decode(errors="replace").replace("\r\n", "\n"), cause, sorted(shell.tools.programs))
