"""Runs parsed RUN lines, keeping the folder and the environment from one to the next."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from litcheck.lit.errors import LitError
from litcheck.lit.shell.pipeline import PipelineRun, Step
from litcheck.lit.shell.state import ShellError, State
from litcheck.lit.shell.syntax import Chain, Pipeline, links

if TYPE_CHECKING:
    from litcheck.lit.shell.tools import Tools

NOT_RUN = 127  # the status of a command that could not be started


class Outcome(NamedTuple):
    status: int
    steps: list[Step]

    @property
    def stdout(self) -> bytes:
        return b"".join(step.stdout for step in self.steps)

    @property
    def stderr(self) -> bytes:
        return b"".join(step.stderr for step in self.steps)


class Shell:
    def __init__(self, state: State, tools: Tools, pipefail: bool) -> None:
        self.state = state
        self.tools = tools
        self.steps: list[Step] = []  # those of the latest line, even if it was interrupted
        self.pipeline_run = PipelineRun  # which says whose rules apply
        self._pipefail = pipefail

    def run(self, tree: Pipeline | Chain, keep_stdout: bool = False) -> Outcome:
        """Without `keep_stdout`, only the start and the end of a long output are kept."""
        self.steps = []
        status = 0
        try:
            for operator, pipeline in links(tree):
                if operator == ";" or (operator == "&&") == (status == 0):
                    statuses = self.pipeline_run(self.state, self.tools, self.steps).run(pipeline, keep_stdout)
                    status = next(filter(None, reversed(statuses if self._pipefail else statuses[-1:])), 0)
        except (ShellError, ChildProcessError) as error:
            status = self.steps[-1].status = NOT_RUN
            self.steps[-1].stderr += f"{error}\n".encode(errors="surrogateescape")
        except OSError as error:
            raise LitError(str(error)) from None
        return Outcome(status, self.steps)
