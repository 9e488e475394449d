"""`lit.util`: the helpers that config files call."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence


class ExecuteCommandTimeoutException(Exception):
    pass


def which(command: str, paths: str | None = None) -> str | None:
    if os.path.isabs(command) and os.path.isfile(command):
        return os.path.normpath(command)
    found = shutil.which(command, os.F_OK, paths)
    return found and os.path.abspath(found)


def checkToolsPath(dir: str, tools: Iterable[str]) -> bool:
    return all(os.path.exists(os.path.join(dir, tool)) for tool in tools)


def whichTools(tools: Sequence[str], paths: str) -> str | None:
    return next((folder for folder in paths.split(os.pathsep) if checkToolsPath(folder, tools)), None)


def pythonize_bool(value: object) -> bool:
    if not isinstance(value, str):
        return bool(value)
    if value.lower() not in ("1", "true", "on", "yes", "", "0", "false", "off", "no"):
        raise ValueError(f'"{value}" is not a valid boolean')
    return value.lower() in ("1", "true", "on", "yes")


def make_word_regex(word: str) -> str:
    return rf"\b{word}\b"


def usable_core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def to_string(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def to_bytes(value: str | bytes) -> bytes:
    return os.fsencode(value)


def mkdir_p(path: str) -> None:
    os.makedirs(path, exist_ok=True)


def abs_path_preserve_drive(path: str) -> str:
    return os.path.realpath(path)


def isMacOSTriple(target_triple: str) -> bool:
    return re.search("darwin|macos", target_triple) is not None


def isAIXTriple(target_triple: str) -> bool:
    return "aix" in target_triple


def usePlatformSdkOnDarwin(config: object, lit_config: object) -> None:
    if isMacOSTriple(getattr(config, "target_triple", "")) and which("xcrun"):
        sdk, _, status = executeCommand(["xcrun", "--show-sdk-path", "--sdk", "macosx"])
        if status == 0:
            vars(config)["environment"]["SDKROOT"] = sdk.strip()


def executeCommand(
    command: Sequence[str],
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
    input: str | bytes | None = None,
    timeout: float = 0,
    redirect_stderr: bool = False,
) -> tuple[str, str, int]:
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env=env,
            input=to_bytes(input or b""),
            timeout=timeout or None,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if redirect_stderr else subprocess.PIPE,
        )
    except subprocess.TimeoutExpired:
        raise ExecuteCommandTimeoutException(f"Reached timeout of {timeout} seconds") from None
    return to_string(done.stdout), to_string(done.stderr or b""), done.returncode


detectCPUs = usable_core_count
