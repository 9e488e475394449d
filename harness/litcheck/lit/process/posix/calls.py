"""Pipes, alarms, locks, programs and exit statuses."""

import fcntl
import os
import select
import signal
import sys
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from litcheck.lit.process.model import Expired

assert sys.platform != "win32"

BINARY = 0  # the flag of `os.open` that keeps line ends as they are
pipe = os.pipe


def readable(pipes: Collection[int], seconds: float) -> list[int]:
    """Those of the pipes that have data or have ended. It waits until there is one, for so long at most."""
    poller = select.poll()
    for descriptor in pipes:
        poller.register(descriptor, select.POLLIN)
    return [descriptor for descriptor, _ in poller.poll(seconds * 1000)]


def can_set_alarm() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """Raises Expired in the block once it has run so long."""

    def expire(*_: object) -> None:
        raise Expired

    outer_handler = signal.signal(signal.SIGALRM, expire)
    try:
        outer_timer = signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *outer_timer)
    finally:
        signal.signal(signal.SIGALRM, outer_handler)


def try_to_lock(descriptor: int) -> bool:
    """The lock lasts until the file is closed."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def find_program(name: str, folders: Iterable[str]) -> str | None:
    """The first that can be run; or else one that cannot, so that starting it says why."""
    files = []
    for folder in folders:
        if os.path.isfile(path := os.path.join(folder, name)):
            if os.access(path, os.X_OK):
                return path
            files.append(path)
    return files[0] if files else None


def signed_status(status: int) -> int:
    """The status that `subprocess` gave, made negative if it tells of a crash."""
    return status


def crash_name(status: int) -> str:
    return signal.strsignal(-status) or f"signal {-status}"
