"""Limits on a running test: its time, and how many of its parallelism group run at once."""

import fcntl
import itertools
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote

from litcheck.lit.errors import LitError

_RETRY_SECONDS = 0.01


class Expired(BaseException):
    """Raised wherever the test is when its time is up; no `except Exception` on the way may swallow it."""


class TimedOut(LitError):
    pass


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raises TimedOut out of the block after `seconds`, if that is not 0 or None. It needs the main thread."""
    if not seconds:
        yield
        return

    def expire(*_: object) -> None:
        raise Expired

    outer_handler = signal.signal(signal.SIGALRM, expire)
    outer_timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *outer_timer)
    except Expired:
        raise TimedOut(f"Reached timeout of {seconds:g} seconds") from None
    finally:
        signal.signal(signal.SIGALRM, outer_handler)


@contextmanager
def group_slot(folder: str, group: str, size: int) -> Iterator[None]:
    """Waits for one of `size` file locks, which bind xdist's workers too and which a killed worker gives up."""
    os.makedirs(folder, exist_ok=True)
    for slot in itertools.cycle(range(size)):
        with open(os.path.join(folder, f".group-{quote(group, safe='')}-{slot}.lock"), "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(_RETRY_SECONDS / size)
                continue
            yield
            return
