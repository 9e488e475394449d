"""Runs a test's RUN lines as one script: in bash, or on a Windows that has none, in cmd."""

import contextlib
import marshal
import os
import shlex
from itertools import pairwise
from typing import BinaryIO

from litcheck import filecheck
from litcheck.lit.process.executables import files_of_executable
from litcheck.lit.process.system import IS_WINDOWS
from litcheck.lit.script.directives import RunLine
from litcheck.lit.shell.bash import filecheck as recording
from litcheck.lit.shell.bash.builtins import find_bash
from litcheck.lit.shell.interpreter import Shell
from litcheck.lit.shell.pipeline import READ_FILE, Step
from litcheck.lit.shell.syntax import Command, Pipeline
from litcheck.lit.shell.transcript import Entry
from litcheck.lit.suite import Test


def run_script(shell: Shell, test: Test, lines: list[RunLine], entries: list[Entry], keep_stdout: bool) -> None:
    """Appends an entry for each line that was reached. The last has all of stdout, and what cannot be told apart."""
    bash = find_bash()
    script = os.path.join(test.output_folder, f"{os.path.basename(test.source_path)}.script")
    progress = os.path.join(shell.tools.bench.sandbox.folder, recording.PROGRESS_FILE)
    command: tuple[str, ...]
    if IS_WINDOWS and not bash:
        command, text = ("cmd", "/c", f"{script}.bat"), _batch_file(lines, progress)
    else:
        command, text = (bash or "/bin/sh", script), _preamble(shell, test, bool(bash)) + _blocks(lines, progress)
    with open(command[-1], "wb") as file:
        file.write(os.fsencode(text))
    with open(progress, "wb") as file:
        file.write(b"0\n")
    try:
        shell.run(Pipeline((Command(command),)), keep_stdout)
    finally:
        with open(progress, "rb") as reader:
            reached = int(reader.readline() or 0)
            entries += _entries(lines[: reached + 1], shell.steps[-1], reader)


def _preamble(shell: Shell, test: Test, is_bash: bool) -> str:
    commands = ["set -o pipefail"] * bool(test.config.pipefail)
    # macOS removes these from the environment of its own shell.
    commands += [f"export {name}={shlex.quote(text)}" for name, text in shell.state.env.items() if name[:5] == "DYLD_"]
    if is_bash and shell.tools.in_process("FileCheck", shell.state):
        folder = shell.tools.bench.folder_of(recording.__name__, {"FileCheck": f"{recording.__name__}:main"})
        commands.append(f"hash -p {_word(files_of_executable(os.path.join(folder, 'FileCheck'))[-1])} FileCheck")
    return "".join(f"{command}\n" for command in commands)


def _blocks(lines: list[RunLine], progress: str) -> str:
    """As under lit, the commands are traced, and a line is a group that only its last status can fail."""
    blocks = []
    for index, line in enumerate(lines):
        start = f"echo {index} >| {_word(progress)} && echo {shlex.quote(_heading(line))} >&2"
        command = f" && {{ {_with_files_read(line.text)}; }}" if line.text else ""
        blocks.append(f"{{ {{ set +x; }} 2>/dev/null && {start} && {{ set -x; }} 2>/dev/null{command}; }}")
    return " &&\n".join(blocks) + "\n"


def _batch_file(lines: list[RunLine], progress: str) -> str:
    step = '@>"{}" echo {}\r\n{}\r\n@if %ERRORLEVEL% NEQ 0 exit %ERRORLEVEL%\r\n'
    return "".join(step.format(progress, index, line.text) for index, line in enumerate(lines))


def _with_files_read(text: str) -> str:
    names = map(shlex.quote, READ_FILE.findall(text))
    return READ_FILE.sub(lambda match: f"$(cat {shlex.quote(match[1])})", text) + "".join(
        f" && test -e {name}" for name in names
    )


def _word(path: str) -> str:
    return shlex.quote(path.replace(os.sep, "/"))


def _heading(line: RunLine) -> str:
    return f"# {line.title}"


def _entries(lines: list[RunLine], script: Step, failed_calls: BinaryIO) -> list[Entry]:
    entries, stderr = [], script.stderr.removeprefix(os.fsencode(f"{_heading(lines[0])}\n"))
    for line, following in pairwise(lines):
        own, found, rest = stderr.partition(os.fsencode(f"{_heading(following)}\n"))
        entries.append(Entry(line, steps=[Step(script.command, stderr=own)] if found else []))
        stderr = rest if found else stderr
    last = Step(script.command, script.status, script.stdout, stderr)
    steps = [last]
    with contextlib.suppress(EOFError, ValueError):
        while script.status:
            argv, stdin, cwd, env = marshal.load(failed_calls)
            outcome = filecheck.run(argv, stdin, cwd=cwd, env=env)
            last.stderr = last.stderr.replace(outcome.stderr, b"")
            steps.append(Step(Command(("FileCheck", *argv)), outcome.exit_code, b"", outcome.stderr, outcome.failures))
    return [*entries, Entry(lines[-1], script.status, steps)]
