"""Running a test's steps up to FileCheck, and keeping what FileCheck would have read."""

from collections.abc import Sequence

from litcheck.lit.errors import LitError
from litcheck.lit.process.pool import run_parallel
from litcheck.lit.session import Session
from litcheck.lit.shell.interpreter import Shell
from litcheck.lit.shell.syntax import Command, Pipeline
from litcheck.lit.suite import Test
from litcheck.update.steps import Step
from litcheck.update.testfile import decode

_CHANGES_THE_SHELL = ("cd", "pushd", "popd", "export", "ulimit", "umask")
_STDERR_LINES = 12


class Capture:
    def __init__(self, session: Session, test: Test, path: str) -> None:
        self._session = session
        self._test = test
        self._path = path

    def inputs(self, steps: Sequence[Step], wanted: Sequence[Step], jobs: int) -> dict[Step, bytes]:
        """What each wanted step's FileCheck reads. Other steps run only if they may prepare for a wanted one."""
        reads_files = not all(step.is_piped for step in wanted)
        before_last = steps[: max(map(steps.index, wanted)) + 1]
        needed = [s for s in before_last if s in wanted or self._may_prepare(s) or (reads_files and not s.check)]
        if reads_files or any(map(self._may_prepare, needed)):
            return self._in_order(needed)
        distinct = list({_feed(step): step for step in reversed(needed)}.values())[::-1]
        printed = self._in_parallel(distinct, jobs) if min(jobs, len(distinct)) > 1 else self._in_order(distinct)
        by_feed = {_feed(step): output for step, output in printed.items()}
        return {step: by_feed[_feed(step)] for step in wanted}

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
            complaint = "".join(f"\n  {line}" for line in decode(done.stderr).splitlines()[:_STDERR_LINES])
            raise LitError(f"exit status {done.status} from: {feed}{complaint}").at(self._path, step.line)
        return done.steps[-1].stdout


def _feed(step: Step) -> Pipeline:
    """The step without its FileCheck: a pipeline that prints what FileCheck would read."""
    *feeders, last = step.pipeline.commands
    if step.check is None:
        return step.pipeline
    if step.check.input_file != "-":
        return Pipeline((Command(("cat", step.check.input_file)),))
    return Pipeline(tuple(feeders) or (Command(("cat",), tuple(r for r in last.redirects if r.operator == "<")),))
