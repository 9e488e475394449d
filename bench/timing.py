"""Times one command beside its peer."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

LONG_ENOUGH_SECONDS = 1.5
MOST_REPEATS = 7


@dataclass(frozen=True)
class Case:
    name: str
    ours: list[str]
    peer: list[str] | None
    cwd: Path | None = None
    exit_code: int = 0


@dataclass(frozen=True, order=True)
class Measurement:
    seconds: float
    peak_megabytes: float


def measure_once(argv: list[str], case: Case) -> Measurement:
    quiet = subprocess.DEVNULL
    start = time.perf_counter()
    process = subprocess.Popen(argv, cwd=case.cwd, stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != case.exit_code:
        raise SystemExit(f"{case.name}: {argv[0]} exited with {process.returncode}, not {case.exit_code}")
    return Measurement(seconds, usage.ru_maxrss / 1024)


def measure(argv: list[str], case: Case) -> Measurement:
    """The fastest of several runs; a long command runs once."""
    runs: list[Measurement] = []
    while len(runs) < MOST_REPEATS and sum(run.seconds for run in runs) < LONG_ENOUGH_SECONDS:
        runs.append(measure_once(argv, case))
    return min(runs)
