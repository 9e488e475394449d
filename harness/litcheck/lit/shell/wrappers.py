"""`env` and `not`, which wrap another command and need no process of their own."""

import os
import signal
from typing import NamedTuple

from litcheck.lit.shell.state import ShellError


class Call(NamedTuple):
    """A command without its wrappers. No arguments are left of an `env` that only prints."""

    argv: list[str]
    env: dict[str, str]
    wrappers: list[str]  # "env", "!", "not" or "not --crash", the outermost first


def unwrap(argv: list[str], env: dict[str, str]) -> Call:
    wrappers = []
    while argv and argv[0] in ("env", "not", "!"):
        if argv[0] == "env":
            wrappers.append("env")
            argv, env = _apply_env(argv[1:], dict(env))
            continue
        crash = argv[1:2] == ["--crash"]
        wrappers.append("not --crash" if crash else argv[0])
        argv = argv[1 + crash :]
        if not argv:
            raise ShellError("Error: 'not' requires a subcommand")
        if crash:
            env = {"LLVM_DISABLE_CRASH_REPORT": "1", "LLVM_DISABLE_SYMBOLIZATION": "1", **env}
    return Call(argv, env, wrappers)


def _apply_env(arguments: list[str], env: dict[str, str]) -> tuple[list[str], dict[str, str]]:
    words = iter(arguments)
    for word in words:
        if word == "-u":
            env.pop(next(words, ""), None)
        elif word == "-i":
            env.clear()
        elif "=" in word:
            name, _, env_value = word.partition("=")
            env[name] = env_value
        else:
            return [word, *words], env
    return [], env


def wrapped_status(status: int, wrappers: list[str]) -> int:
    """A negative status is a crash, which is no ordinary failure: `not` does not accept it."""
    crashed = status < 0 and "not --crash" not in wrappers
    for wrapper in reversed(wrappers):
        if wrapper == "!":
            status = int(status == 0)
        elif wrapper == "not":
            status = int(status == 0 or crashed)
        elif wrapper == "not --crash":
            status = 0 if status < 0 else 1
    return status


def crash_message(status: int) -> bytes:
    return os.fsencode(f"error: {signal.strsignal(-status)}\n") if status < 0 else b""
