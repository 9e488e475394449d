"""What a test's commands share, and what each one gives back."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from litcheck.lit.shell.syntax import Glob

if TYPE_CHECKING:
    from litcheck import filecheck


class ShellError(Exception):
    """A command that cannot be run at all. It ends the test with status 127, whatever `not` or `||` say."""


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
    limits: dict[int, int] = field(default_factory=dict)

    def path(self, name: str) -> str:
        return os.path.join(self.cwd, name)

    def read(self, name: str) -> bytes:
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
