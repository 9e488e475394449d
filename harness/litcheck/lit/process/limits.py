"""Limits on a running test: its time, and how many of its parallelism group run at once."""

import itertools
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote

from litcheck.lit.errors import LitError
from litcheck.lit.process.model import Expired
from litcheck.lit.process.system import alarm, try_to_lock

_RETRY_SECONDS = 0.01


class TimedOut(LitError):
    pass


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raises TimedOut out of the block after `seconds`, if that is not 0 or None. It needs `can_set_alarm()`."""
    if not seconds:
        yield
        return
    try:
        with alarm(seconds):
            yield
    except Expired:
        raise TimedOut(f"Reached timeout of {seconds:g} seconds") from None


@contextmanager
def group_slot(folder: str, group: str, size: int) -> Iterator[None]:
    """Waits for one of `size` file locks, which bind xdist's workers too and which a killed worker gives up."""
    os.makedirs(folder, exist_ok=True)
    for slot in itertools.cycle(range(size)):
        with open(os.path.join(folder, f".group-{quote(group, safe='')}-{slot}.lock"), "ab") as lock:
            if try_to_lock(lock.fileno()):
                yield
                return
        time.sleep(_RETRY_SECONDS / size)
