"""The times of earlier runs, kept in each suite's exec root."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from litcheck.lit.results import Result
    from litcheck.lit.suite import Test

TIMES_FILE = ".lit_test_times.txt"  # lit's format: "SECONDS PATH" a line, negative if the test failed

Timing = tuple[str, str, float]  # the folder of the file, and what its line holds


def timing(test: Test, result: Result) -> Timing:
    return test.suite.output_root, test.path_in_suite, -result.elapsed if result.code.is_failure else result.elapsed


class History:
    def __init__(self) -> None:
        self._times: dict[str, dict[str, float]] = {}

    def seconds(self, test: Test) -> float | None:
        return self._of(test.suite.output_root).get(test.path_in_suite)

    def failed(self, test: Test) -> bool:
        return (self.seconds(test) or 0) < 0

    def record(self, timings: Iterable[Timing]) -> None:
        changes: dict[str, dict[str, float]] = {}
        for folder, path, seconds in timings:
            changes.setdefault(folder, {})[path] = seconds
        for folder, times in changes.items():
            # A later line overrides an earlier one, so a run of one test need not read a large suite's file.
            appends = len(times) == 1 and folder not in self._times
            if not appends:
                times = self._times[folder] = self._of(folder) | times
            lines = "".join(f"{seconds:e} {path}\n" for path, seconds in times.items())
            with (
                contextlib.suppress(OSError),
                open(os.path.join(folder, TIMES_FILE), "ab" if appends else "wb") as file,
            ):
                file.write(os.fsencode(lines))

    def _of(self, folder: str) -> dict[str, float]:
        if folder not in self._times:
            times = self._times[folder] = {}
            # The file only orders the tests, so one that is missing or damaged is no error.
            with contextlib.suppress(OSError, ValueError), open(os.path.join(folder, TIMES_FILE), "rb") as file:
                for line in file:
                    seconds, _, path = os.fsdecode(line.rstrip(b"\r\n")).partition(" ")
                    times[path] = float(seconds)
        return self._times[folder]
