"""The commands that are part of the shell. `env` and `not --crash` cannot call them, and they cannot be piped."""

import codecs
import getopt
import os
import re
import shutil
import stat
from collections.abc import Callable, Mapping

from litcheck.lit.process.system import IS_WINDOWS
from litcheck.lit.shell.state import Reply, ShellError, State, complaint

_ESCAPE = re.compile(rb"\\(?:[\\'\"abfnrtv]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2}|u(?![dD][89a-fA-F])[0-9a-fA-F]{4})")
_LIMITS = {"-v": ("RLIMIT_AS", 1024), "-s": ("RLIMIT_STACK", 1024)}
_LIMITS |= {"-n": ("RLIMIT_NOFILE", 1), "-f": ("RLIMIT_FSIZE", 1)}


def _only_argument(name: str, arguments: list[str]) -> str:
    if len(arguments) != 1:
        raise ShellError(f"'{name}' supports only one argument")
    return arguments[0]


def _flags_and_operands(name: str, arguments: list[str], letters: str, words: list[str]) -> tuple[set[str], list[str]]:
    try:
        flags, operands = getopt.gnu_getopt(arguments, letters, words)
    except getopt.GetoptError as error:
        raise ShellError(f"Unsupported: '{name}':  {error}") from None
    if not operands:
        raise ShellError(f"Error: '{name}' is missing an operand")
    return {flag for flag, _ in flags}, operands


def _change_folder(name: str, state: State) -> None:
    state.cwd = name if os.path.isabs(name) else os.path.realpath(state.path(name))


def cd(arguments: list[str], state: State) -> Reply:
    _change_folder(_only_argument("cd", arguments), state)
    return Reply()


def pushd(arguments: list[str], state: State) -> Reply:
    state.folder_stack.append(state.cwd)
    _change_folder(_only_argument("pushd", arguments), state)
    return Reply()


def popd(arguments: list[str], state: State) -> Reply:
    if arguments:
        raise ShellError("'popd' does not support arguments")
    if not state.folder_stack:
        raise ShellError("popd: directory stack empty")
    state.cwd = state.folder_stack.pop()
    return Reply()


def export(arguments: list[str], state: State) -> Reply:
    name, equals, value = _only_argument("export", arguments).partition("=")
    if equals:
        state.env[name] = value
    return Reply()


def _refuse_on_windows(name: str) -> None:
    if IS_WINDOWS:
        raise ShellError(f"'{name}' not supported on this system")


def umask(arguments: list[str], state: State) -> Reply:
    _refuse_on_windows("umask")
    mask = _only_argument("umask", arguments)
    if not re.fullmatch("[0-7]{1,4}", mask):
        raise ShellError(f"Error: 'umask': '{mask}' is not an octal mask")
    state.umask = int(mask, 8)
    return Reply()


def ulimit(arguments: list[str], state: State) -> Reply:
    _refuse_on_windows("ulimit")
    if len(arguments) != 2:
        raise ShellError("'ulimit' requires two arguments")
    flag, amount = arguments
    if flag not in _LIMITS:
        raise ShellError(f"'ulimit' does not support option: {flag}")
    if amount != "unlimited" and not amount.isdecimal():
        raise ShellError(f"Error: 'ulimit': '{amount}' is not a number")
    kind, unit = _LIMITS[flag]
    state.limits[kind] = None if amount == "unlimited" else int(amount) * unit
    return Reply()


def echo(arguments: list[str], _: State) -> Reply:
    start = 0
    while start < len(arguments) and arguments[start] in ("-e", "-n"):
        start += 1
    text = os.fsencode(" ".join(arguments[start:]))
    if "-e" in arguments[:start]:
        text = _ESCAPE.sub(lambda escape: codecs.decode(escape[0], "unicode_escape").encode(), text)
    return Reply(stdout=text if "-n" in arguments[:start] else text + b"\n")


def mkdir(arguments: list[str], state: State) -> Reply:
    flags, names = _flags_and_operands("mkdir", arguments, "p", [])
    errors = []
    for name in names:
        try:
            if flags:
                os.makedirs(state.path(name), exist_ok=True)
            elif not os.path.isdir(state.path(name)):
                os.mkdir(state.path(name))
        except OSError as error:
            errors.append(f"Error: 'mkdir' command failed, {error}")
    return complaint("\n".join(errors)) if errors else Reply()


def rm(arguments: list[str], state: State) -> Reply:
    flags, names = _flags_and_operands("rm", arguments, "frR", ["recursive"])
    errors = []
    for path in (name and state.path(name) for name in names):
        try:
            if IS_WINDOWS and "-f" in flags:
                _make_writable(path)
            if os.path.islink(path) or not os.path.isdir(path):
                os.remove(path)
            elif flags - {"-f"}:
                shutil.rmtree(path)
            else:
                errors.append(f"Error: {path} is a directory")
        except OSError as error:
            if "-f" not in flags or os.path.lexists(path):
                errors.append(f"Error: 'rm' command failed, {error}")
    return complaint("\n".join(errors)) if errors else Reply()


def _make_writable(path: str) -> None:
    """Windows removes no file that is read-only."""
    for file in [path, *(os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)]:
        if not os.path.islink(file):
            os.chmod(file, stat.S_IWRITE)


BUILTINS: Mapping[str, Callable[[list[str], State], Reply]] = {
    ":": lambda arguments, state: Reply(),
    **{builtin.__name__: builtin for builtin in (cd, pushd, popd, export, umask, ulimit, echo, mkdir, rm)},
}
