"""`lit.util`: the helpers that config files and projects' formats call."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any


class ExecuteCommandTimeoutException(Exception):
    def __init__(self, msg: str, out: str, err: str, exitCode: int) -> None:
        super().__init__(msg)
        self.msg, self.out, self.err, self.exitCode = msg, out, err, exitCode


def which(command: str, paths: str | None = None) -> str | None:
    """Unlike a shell, this also finds files that are not executable, and paths below the folders."""
    endings = [*os.environ.get("PATHEXT", ".EXE").split(";"), ""] if sys.platform == "win32" else [""]
    for folder in ((os.environ.get("PATH") if paths is None else os.fspath(paths)) or os.defpath).split(os.pathsep):
        for ending in endings:
            path = os.path.join(folder, f"{command}{ending}")
            if os.path.exists(path) and not os.path.isdir(path):
                return os.path.normcase(os.path.abspath(path))
    return None


def checkToolsPath(dir: str, tools: Iterable[str]) -> bool:
    return all(os.path.exists(os.path.join(dir, tool)) for tool in tools)


def whichTools(tools: Sequence[str], paths: str) -> str | None:
    return next((folder for folder in paths.split(os.pathsep) if checkToolsPath(folder, tools)), None)


def listdir_files(
    dirname: str,
    suffixes: Iterable[str] | None = None,
    exclude_filenames: Collection[str] | None = None,
    prefixes: Iterable[str] | None = None,
) -> Iterator[str]:
    starts, ends = ("" if affixes is None else tuple(affixes) for affixes in (prefixes, suffixes))
    for name in sorted(set(os.listdir(dirname)).difference(exclude_filenames or ())):
        is_chosen = name.startswith(starts) and name.endswith(ends) and not name.startswith(".")
        if is_chosen and not os.path.isdir(os.path.join(dirname, name)):
            yield name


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


def is_string(value: object) -> bool:
    return isinstance(value, str)


def to_string(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def to_bytes(value: str | bytes) -> bytes:
    return os.fsencode(value)


def mkdir_p(path: str) -> None:
    os.makedirs(path, exist_ok=True)


def abs_path_preserve_drive(path: Any) -> Any:
    """Resolves links, except on Windows, where that would undo a drive letter that keeps paths short."""
    return type(path)(os.path.abspath(path) if sys.platform == "win32" else os.path.realpath(path))


def isMacOSTriple(target_triple: str) -> bool:
    return re.search("darwin|macos", target_triple) is not None


def isAIXTriple(target_triple: str) -> bool:
    return "aix" in target_triple


def addAIXVersion(target_triple: str) -> str:
    """`oslevel -s` prints 7200-05-06-2320 for version 7.2.5.6."""
    release, level, pack = map(int, executeCommand(["oslevel", "-s"])[0].split("-")[:3])
    return target_triple.replace("aix", f"aix{release / 1000:.1f}.{level}.{pack}")


def usePlatformSdkOnDarwin(config: Any, lit_config: Any) -> None:
    if folder := _about_the_sdk(config, "--show-sdk-path"):
        lit_config.note(f"using SDKROOT: {folder!r}")
        config.environment["SDKROOT"] = folder


def findPlatformSdkVersionOnMacOS(config: Any, lit_config: Any) -> str | None:
    return _about_the_sdk(config, "--show-sdk-version")


def _about_the_sdk(config: Any, question: str) -> str | None:
    if not isMacOSTriple(getattr(config, "target_triple", "")) or not shutil.which("xcrun"):
        return None
    answer, _, status = executeCommand(["xcrun", question, "--sdk", "macosx"])
    return None if status else answer.strip() or None


def executeCommand(
    command: str | Sequence[str],
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
    input: str | bytes | None = None,
    timeout: float = 0,
    redirect_stderr: bool = False,
) -> tuple[str, str, int]:
    pipe = subprocess.PIPE
    errors = subprocess.STDOUT if redirect_stderr else pipe
    with subprocess.Popen(command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=errors) as process:
        try:
            out, err = process.communicate(to_bytes(input or b""), timeout or None)
        except BaseException as error:
            killProcessAndChildren(process.pid)
            if not isinstance(error, subprocess.TimeoutExpired):
                raise
            so_far = to_string(error.stdout or b""), to_string(error.stderr or b"")
            message = f"Reached timeout of {timeout} seconds"
            raise ExecuteCommandTimeoutException(message, *so_far, process.wait()) from None
    return to_string(out), to_string(err or b""), process.returncode


def killProcessAndChildrenIsSupported() -> tuple[bool, str]:
    return True, ""


def killProcessAndChildren(pid: int) -> None:
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


# Names from earlier releases of lit.
detectCPUs = usable_core_count
to_unicode = to_string
mkdir = os.mkdir
