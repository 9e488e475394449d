"""Runs a test's RUN lines as one bash script, for suites whose format is `ShTest(True)`."""

import os
import shlex
import shutil

from litcheck.lit.script import RunLine
from litcheck.lit.shell.interpreter import Shell
from litcheck.lit.shell.syntax import Command, Pipeline
from litcheck.lit.suite import Test
from litcheck.lit.transcript import Entry


def run_in_bash(shell: Shell, test: Test, lines: list[RunLine], entries: list[Entry]) -> None:
    """Appends one entry, for the last line that was reached, with the output of the whole script."""
    script = os.path.join(test.output_folder, f"{os.path.basename(test.source_path)}.script")
    progress = f"{script}.line"
    blocks = [_block(index, line, progress) for index, line in enumerate(lines)]
    with open(script, "wb") as file:
        file.write(os.fsencode(("set -o pipefail\n" if test.config.pipefail else "") + " &&\n".join(blocks) + "\n"))
    with open(progress, "w") as file:
        file.write("0")
    entry = Entry(lines[0])
    entries.append(entry)
    try:
        entry.status = shell.run(Pipeline((Command((shutil.which("bash") or "/bin/sh", script)),))).status
    finally:
        entry.steps = shell.steps
        if os.path.exists(progress):
            with open(progress) as file:
                entry.line = lines[int(file.read() or 0)]


def _block(index: int, line: RunLine, progress: str) -> str:
    title = shlex.quote(f"RUN: at line {line.line}: {line.text}")
    return f"{{ echo {index} >| {shlex.quote(progress)}; echo {title} >&2\n{line.text}\n}}"
