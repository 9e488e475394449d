"""Says which Python tools to keep warm, when starting them took most of a run."""

import os
import subprocess
import time
from collections import Counter
from collections.abc import Iterable, Sequence

from litcheck.lit.process.executables import python_of
from litcheck.lit.process.warm.python import SERVER

MIN_CALLS = 8
MIN_SECONDS = 1.0
_PATIENCE_SECONDS = 20


def warm_hint(starts: Iterable[Sequence[str]], total: float, flag: str, verbose: bool = False) -> str | None:
    """`total` is the sum of all tests' times."""
    if total < MIN_SECONDS:
        return None
    calls = Counter(program for program, _ in starts)
    starting = {script: count * _start_seconds(script) for script, count in calls.most_common(4) if count >= MIN_CALLS}
    if sum(starting.values()) < total / 2:
        return None
    names = ",".join(os.path.basename(script) for script, seconds in starting.items() if seconds)
    return f"Most of this run went to starting Python tools. {flag}={names} would start each of them once."


def _start_seconds(script: str) -> float:
    """The time that the script's imports take, measured without running the script."""
    python = python_of(script)
    if python is None:
        return 0
    start = time.perf_counter()
    try:
        subprocess.run(
            [*python, SERVER, script], stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return 0
    return time.perf_counter() - start
