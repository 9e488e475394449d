"""What a test's commands share, and what each one gives back."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from litcheck.lit.shell.syntax import Glob

if TYPE_CHECKING:
    from litcheck import filecheck

Stdin = Callable[[], bytes]

NULL_DEVICE = "/dev/null"  # as RUN lines spell it on every system
_STANDARD_STREAMS = {
    name: number
    for number, stream in enumerate(("stdin", "stdout", "stderr"))
    for name in (f"/dev/{stream}", f"/dev/fd/{number}", f"/proc/self/fd/{number}")
}
_MOST_LINKS = 8


class ShellError(Exception):
    """A command that cannot be run at all. It ends the test with status 127, whatever `not` or `||` say."""


class CannotStart(ShellError):
    """Its program is missing, or the system refuses it."""


class Reply(NamedTuple):
    """The end of a command that ran in process."""

    status: int = 0
    stdout: bytes = b""
    stderr: bytes = b""
    checks: Sequence[filecheck.Failure] = ()


def complaint(message: str, status: int = 1) -> Reply:
    return Reply(status, stderr=os.fsencode(f"{message}\n"))


@dataclass(slots=True)
class State:
    cwd: str
    env: dict[str, str]
    folder_stack: list[str] = field(default_factory=list)
    umask: int = -1  # inherited
    limits: dict[str, int | None] = field(default_factory=dict)

    def path(self, name: str) -> str:
        return os.path.join(self.cwd, name)

    def standard_stream(self, name: str) -> int | None:
        """The number of the stream, if the name stands for one of whichever process opens it."""
        path = name if name.startswith("/") else self.path(name)
        for _ in range(_MOST_LINKS):
            plain = re.sub("^/+", "/", os.path.normpath(path).replace(os.sep, "/"))
            if plain in _STANDARD_STREAMS or not os.path.islink(path):
                return _STANDARD_STREAMS.get(plain)
            path = os.path.join(os.path.dirname(path), os.readlink(path))
        return None

    def read(self, name: str, stdin: Stdin = bytes) -> bytes:
        if name == NULL_DEVICE:
            return b""
        if (number := self.standard_stream(name)) is not None:
            return b"" if number else stdin()
        with open(self.path(name), "rb") as file:
            return file.read()

    def expand_globs(self, words: Iterable[str]) -> list[str]:
        expanded: list[str] = []
        for word in words:
            if isinstance(word, Glob):
                expanded += sorted(glob.glob(os.path.join(glob.escape(self.cwd), word.pattern))) or [str(word)]
            else:
                expanded.append(word)
        return expanded
