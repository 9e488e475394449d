"""The builtins of bash that RUN lines use most. `plain.py` lets through only the forms that are handled here."""

import os
import shutil
from collections.abc import Callable, Mapping

from litcheck.lit.shell import utilities
from litcheck.lit.shell.state import Reply, State, complaint


def find_bash() -> str | None:
    return shutil.which("bash")


def enter(state: State) -> None:
    """Sets what bash does as it starts."""
    state.cwd = os.path.realpath(state.cwd)
    state.env |= {"PWD": state.cwd, "SHLVL": "1"}


def cd(arguments: list[str], state: State) -> Reply:
    """`..` undoes the link that led to a folder, unless the path then leads nowhere."""
    path = state.path(arguments[0])
    parts = path.split("/")
    way = ["/".join(parts[:index]) or "/" for index, part in enumerate(parts) if part == ".."]
    is_logical = all(os.path.isdir(os.path.normpath(step)) for step in [*way, path])
    if not is_logical and not os.path.isdir(path):
        return complaint(f"cd: {arguments[0]}: No such file or directory")
    folder = os.path.normpath(path) if is_logical else os.path.realpath(path)
    if not os.access(folder, os.X_OK):
        return complaint(f"cd: {arguments[0]}: Permission denied")
    state.env |= {"OLDPWD": state.cwd, "PWD": folder}
    state.cwd = folder
    return Reply()


def export(arguments: list[str], state: State) -> Reply:
    state.env.update(word.partition("=")[::2] for word in arguments)
    return Reply()


BUILTINS: Mapping[str, Callable[[list[str], State], Reply]] = {
    ":": lambda arguments, state: Reply(),
    "true": lambda arguments, state: Reply(),
    "false": lambda arguments, state: Reply(1),
    "echo": lambda arguments, state: utilities.echo(arguments, state, bytes),
    "cd": cd,
    "export": export,
}


def is_left_to_bash(argv: list[str]) -> bool:
    """Whether it is a builtin that changes nothing in the shell, so that a bash of its own can run it."""
    if argv[0] == "echo":  # the escapes of bash are not those of GNU's program
        return any(word.startswith("-") and "e" in word for word in argv[1:]) and "\\" in "".join(argv)
    return argv[0] in ("printf", "pwd", "test", "[")
