"""What the two kinds of server have in common."""

import os
import stat
from collections.abc import Iterable
from typing import Protocol

from litcheck.lit.process.model import Launch, Process


class CannotWarm(Exception):
    """Its text is the reason, as a clause: "it starts a thread before main"."""


class CannotLoad(CannotWarm):
    """Importing a Python tool failed."""


class Server(Protocol):
    memory: int  # in bytes

    def start(self, launch: Launch) -> Process: ...

    def sources(self) -> Iterable[str]:
        """The files that the server has loaded."""

    def is_current(self, run: int) -> bool:
        """Whether it is alive and those files are unchanged."""

    def stop(self) -> None: ...


def kind_of(stream: int) -> int:
    """Whether it is a pipe, a file or a device."""
    return stat.S_IFMT(os.fstat(stream).st_mode)


class Stamps:
    """Notices a change to any of some files, and the arrival of one that is missing."""

    def __init__(self) -> None:
        self.files: dict[str, object] = {}
        self._missing: dict[str, tuple[object, list[str]]] = {}  # by folder, whose own stamp spares most looks

    def add_as_it_was(self, path: str, stamp: object) -> None:
        self.files.setdefault(path, stamp)

    def add(self, path: str) -> None:
        if os.path.isfile(path):
            self.files.setdefault(path, _stamp(path))
        elif not os.path.exists(path):
            while not os.path.isdir(folder := os.path.dirname(path) or os.curdir):
                path = folder
            self._missing.setdefault(folder, (_stamp(folder), []))[1].append(path)

    def are_current(self) -> bool:
        for folder, (stamp, paths) in self._missing.items():
            if (now := _stamp(folder)) != stamp:
                if any(map(os.path.exists, paths)):
                    return False
                self._missing[folder] = now, paths
        return all(_stamp(path) == stamp for path, stamp in self.files.items())


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
