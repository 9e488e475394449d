"""Runs a test's RUN lines, in the shell that is chosen for all of them before the first one starts."""

from litcheck.lit.errors import LitError
from litcheck.lit.process.system import IS_WINDOWS
from litcheck.lit.script.directives import RunLine
from litcheck.lit.shell.interpreter import Shell
from litcheck.lit.shell.syntax import parse_shell
from litcheck.lit.shell.transcript import Entry
from litcheck.lit.suite import Test


def run_lines(
    shell: Shell, test: Test, lines: list[RunLine], entries: list[Entry], external: bool, keep_stdout: bool = False
) -> None:
    """Appends an entry for each line that starts. With `external`, the lines mean what they do in bash."""
    if not lines:
        return
    trees = None
    if external:
        from litcheck.lit.shell.bash import builtins, pipeline, plain, script

        shell.pipeline_run = pipeline.BashPipelineRun
        trees = None if IS_WINDOWS else plain.parse_if_plain((line.text for line in lines), shell.state.env)
        if trees is None:
            script.run_script(shell, test, lines, entries, keep_stdout)
            return
        builtins.enter(shell.state)
    try:
        if trees is None:
            trees = []
            for line in lines:
                trees.append(parse_shell(line.text))
        for line, tree in zip(lines, trees, strict=True):
            entry = Entry(line)
            entries.append(entry)
            try:
                entry.status = shell.run(tree, keep_stdout).status
            finally:
                entry.steps = shell.steps
            if entry.status:
                return
    except LitError as error:
        raise LitError(f"{error}\n  {line.text}").at(test.source_path, line.line) from None
