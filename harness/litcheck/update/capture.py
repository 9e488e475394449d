"""Running a test's steps up to FileCheck, and keeping what FileCheck would have read."""

import os
from collections.abc import Iterator, Sequence

from litcheck.lit.errors import LitError
from litcheck.lit.process.pool import run_parallel
from litcheck.lit.session import Session
from litcheck.lit.shell.interpreter import Shell
from litcheck.lit.shell.syntax import Command, Pipeline, Redirect
from litcheck.lit.suite import Test
from litcheck.update.generator import Reply
from litcheck.update.steps import Step
from litcheck.update.testfile import decode, encode

_CHANGES_THE_SHELL = ("cd", "pushd", "popd", "export", "ulimit", "umask")
_STDERR_LINES = 12


class Capture:
    def __init__(self, session: Session, test: Test, path: str) -> None:
        self._session = session
        self._test = test
        self._path = path

    def inputs(self, steps: Sequence[Step], wanted: Sequence[Step], jobs: int) -> dict[Step, bytes]:
        """What each wanted step's FileCheck reads. Other steps run only if they may prepare for a wanted one."""
        needed = self._needed(steps, wanted)
        if not all(step.is_piped for step in wanted) or any(map(self._may_prepare, needed)):
            printed = self._in_order(needed)
            return {step: printed[step] for step in wanted}
        distinct = list({_feed(step): step for step in reversed(needed)}.values())[::-1]
        printed = self._in_parallel(distinct, jobs) if min(jobs, len(distinct)) > 1 else self._in_order(distinct)
        by_feed = {_feed(step): output for step, output in printed.items()}
        return {step: by_feed[_feed(step)] for step in wanted}

    def restart_tools(self) -> None:
        """The calls of one warm tool share their addresses."""
        self._session.close()

    def failing(self, steps: Sequence[Step], wanted: Sequence[Step]) -> Iterator[Step]:
        """Those of the wanted steps that fail when run whole."""
        with self._session.shell(self._test) as shell:
            for step in self._needed(steps, wanted):
                status = shell.run(step.pipeline if step in wanted else _feed(step)).status
                if status and step in wanted and not step.may_fail:
                    yield step

    def ask(self, commands: Sequence[Command], stdin: str | None) -> Reply:
        """Runs a pipeline of the generator's own, after the test's steps have run."""
        with self._session.shell(self._test) as shell:
            first, *rest = commands
            if stdin is not None:
                path = os.path.join(self._test.output_folder, f"{os.path.basename(self._path)}.tmp.probe")
                with open(path, "wb") as file:
                    file.write(encode(stdin))
                first = first._replace(redirects=(*first.redirects, Redirect(None, "<", path)))
            done = shell.run(Pipeline((first, *rest)), keep_stdout=True)
        return Reply(done.status, decode(done.steps[-1].stdout), decode(done.stderr))

    def _needed(self, steps: Sequence[Step], wanted: Sequence[Step]) -> list[Step]:
        reads_files = not all(step.is_piped for step in wanted)
        return [
            step
            for step in steps[: max(map(steps.index, wanted)) + 1]
            if step in wanted or self._may_prepare(step) or (reads_files and not step.ends_in_filecheck)
        ]

    def _may_prepare(self, step: Step) -> bool:
        """Whether a later step may depend on this one, because it changes the shell or may write a file."""
        commands = _feed(step).commands
        targets = [each.target for command in commands for each in command.redirects if each.operator[-1] == ">"]
        return (
            any(command.words[0] in _CHANGES_THE_SHELL for command in commands)
            or any(self._test.output_folder in word for command in commands for word in command.words)
            or any(target != "/dev/null" for target in targets)
        )

    def _in_order(self, steps: Sequence[Step]) -> dict[Step, bytes]:
        with self._session.shell(self._test) as shell:
            return {step: self._run(shell, step) for step in steps}

    def _in_parallel(self, steps: Sequence[Step], jobs: int) -> dict[Step, bytes]:
        def run(step: Step) -> bytes | LitError:
            try:
                return self._in_order([step])[step]
            except LitError as error:
                return error

        printed = {}
        for step, output in run_parallel(run, steps, jobs, at_exit=self._session.close):
            if not isinstance(output, bytes):
                raise output if isinstance(output, LitError) else LitError(str(output)).at(self._path, step.line)
            printed[step] = output
        return printed

    def _run(self, shell: Shell, step: Step) -> bytes:
        feed = _feed(step)
        done = shell.run(feed, keep_stdout=True)
        if done.status != 0 and not step.may_fail:
            raise LitError(f"exit status {done.status} from: {feed}{excerpt(decode(done.stderr))}").at(
                self._path, step.line
            )
        return done.steps[-1].stdout


def excerpt(stderr: str) -> str:
    return "".join(f"\n  {line}" for line in stderr.splitlines()[:_STDERR_LINES])


def _feed(step: Step) -> Pipeline:
    """The step without its FileCheck: a pipeline that prints what FileCheck would read."""
    *feeders, last = step.pipeline.commands
    if not step.ends_in_filecheck:
        return step.pipeline
    if step.check is None:
        return Pipeline(tuple(feeders) or (Command(("echo",)),))
    if step.check.input_file != "-":
        return Pipeline((Command(("cat", step.check.input_file)),))
    return Pipeline(tuple(feeders) or (Command(("cat",), tuple(r for r in last.redirects if r.operator == "<")),))
