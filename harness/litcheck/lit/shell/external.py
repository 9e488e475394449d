"""Runs a test's RUN lines as one bash script, for suites whose format is `ShTest(True)`."""

import os
import re
import shlex
import shutil

from litcheck.lit.errors import LitError
from litcheck.lit.script.directives import RunLine
from litcheck.lit.shell.builtins import BUILTINS
from litcheck.lit.shell.interpreter import Shell
from litcheck.lit.shell.syntax import Command, Pipeline, parse_shell
from litcheck.lit.shell.transcript import Entry
from litcheck.lit.suite import Test

_PLAIN_TEXT = re.compile(r"""(?:2>&1|[-+=.,:/%@|<>\w \t]|'[^']*'|"[^"\\$`]*")*+""")
_BASH_WORDS = """
    . alias bg break builtin case command continue coproc declare dirs disown do done elif else enable esac eval
    exec exit fg fi for function getopts hash if jobs kill let local mapfile printf pwd read readonly return select
    set shift shopt source test then time trap type typeset unalias unset until wait while
"""
# Commands that bash, or the system's program of that name, treats differently from the internal shell.
_NOT_PLAIN = frozenset([*_BASH_WORDS.split(), *BUILTINS, "cat", "diff", "env", "not"])


def needs_bash(lines: list[RunLine]) -> bool:
    """False if every line is a pipeline of ordinary programs, which means the same in the faster internal shell."""
    return not all(_is_plain(line.text) for line in lines)


def _is_plain(text: str) -> bool:
    try:
        tree = parse_shell(text) if _PLAIN_TEXT.fullmatch(text) else None
    except LitError:
        return False
    if not isinstance(tree, Pipeline):
        return False
    return all(command.words[0] not in _NOT_PLAIN and "=" not in command.words[0] for command in tree.commands)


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
