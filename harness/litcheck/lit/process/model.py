"""What the code for each system takes and gives."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

# Marks the processes that a test started, and names the folder that ends with them.
SCRATCH_VARIABLE = "LITCHECK_SCRATCH"


class Launch(NamedTuple):
    """All that a process is started with."""

    program: str
    argv: Sequence[str]
    env: Mapping[str, str]
    cwd: str
    streams: Sequence[int]
    umask: int = -1  # inherited
    limits: Sequence[tuple[str, int | None]] = ()  # by their names in `resource`; None is no limit


class Process(Protocol):
    def poll(self) -> int | None: ...

    def wait(self) -> int:
        """The exit status, which is negative after a crash."""

    def kill(self) -> None: ...


class Expired(BaseException):
    """Raised wherever the test is when its time is up; no `except Exception` on the way may swallow it."""


class WorkerDied(Exception):
    """Stands in for the value of an item whose worker ended without giving one."""
