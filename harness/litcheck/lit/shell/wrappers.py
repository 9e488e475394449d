"""`env` and `not`, which wrap another command and need no process of their own."""

import os
from typing import NamedTuple

from litcheck.lit.process.system import IS_WINDOWS, crash_name
from litcheck.lit.shell.state import ShellError

CRASH = "not --crash"
_COULD_NOT_RUN = () if IS_WINDOWS else (126, 127)  # LLVM's `not` takes these for a failure to start the program
_ABORTED = (3,) if IS_WINDOWS else ()


class Call(NamedTuple):
    """A command without its wrappers. No arguments are left of an `env` that only prints."""

    argv: list[str]
    env: dict[str, str]
    wrappers: list[str]  # "env", "!", "not" or CRASH, the outermost first


def unwrap(argv: list[str], env: dict[str, str]) -> Call:
    call = Call(argv, env, [])
    while call.argv and call.argv[0] in ("env", "not", "!"):
        call = unwrap_one(call)
    return call


def unwrap_one(call: Call) -> Call:
    argv, env, wrappers = call
    if argv[0] == "env":
        return Call(*_apply_env(argv[1:], dict(env)), [*wrappers, "env"])
    crash = argv[0] == "not" and argv[1:2] == ["--crash"]
    if not argv[1 + crash :]:
        raise ShellError(f"Error: '{argv[0]}' requires a subcommand")
    if crash:
        env = {"LLVM_DISABLE_CRASH_REPORT": "1", "LLVM_DISABLE_SYMBOLIZATION": "1", **env}
    return Call(argv[1 + crash :], env, [*wrappers, CRASH if crash else argv[0]])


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


def status_in_lit(status: int, wrappers: list[str]) -> int:
    """lit negates by itself unless a crash is expected. A crash is no ordinary failure: `not` does not accept it."""
    if CRASH in wrappers:
        return status_through_programs(status, wrappers)
    negations = [wrapper for wrapper in wrappers if wrapper != "env"]
    if len(negations) % 2:
        return int(status == 0 or (status < 0 and "not" in negations))
    return int(status != 0) if negations else status


def status_through_programs(status: int, wrappers: list[str]) -> int:
    """As if each `not` were LLVM's program."""
    for wrapper in reversed(wrappers):
        crashed = status < 0 or status in _COULD_NOT_RUN
        if wrapper == CRASH:
            status = int(not crashed and status not in _ABORTED)
        elif wrapper != "env":
            status = int(crashed or status == 0)
    return status


def crash_message(status: int) -> bytes:
    return os.fsencode(f"error: {crash_name(status)}\n") if status < 0 else b""
