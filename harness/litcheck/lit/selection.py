"""Which tests run, and in what order: recorded times, filters and shards."""

import contextlib
import heapq
import json
import os
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from litcheck.lit.errors import LitError
from litcheck.lit.results import Result
from litcheck.lit.suite import Suite, Test

TIMES_FILE = ".lit_test_times.txt"  # lit's format: "SECONDS PATH" a line, negative if the test failed


class History:
    """The times of earlier runs, kept in each suite's exec root."""

    def __init__(self) -> None:
        self._times: dict[Suite, dict[str, float]] = {}

    def seconds(self, test: Test) -> float | None:
        return self._of(test.suite).get(test.path_in_suite)

    def failed(self, test: Test) -> bool:
        return (self.seconds(test) or 0) < 0

    def record(self, finished: Iterable[tuple[Test, Result]]) -> None:
        changed = set()
        for test, result in finished:
            self._of(test.suite)[test.path_in_suite] = -result.elapsed if result.code.is_failure else result.elapsed
            changed.add(test.suite)
        for suite in changed:
            lines = "".join(f"{seconds:e} {path}\n" for path, seconds in self._times[suite].items())
            with contextlib.suppress(OSError), open(os.path.join(suite.output_root, TIMES_FILE), "wb") as file:
                file.write(os.fsencode(lines))

    def _of(self, suite: Suite) -> dict[str, float]:
        if suite not in self._times:
            times = self._times[suite] = {}
            # The file only orders the tests, so one that is missing or damaged is no error.
            with (
                contextlib.suppress(OSError, ValueError),
                open(os.path.join(suite.output_root, TIMES_FILE), "rb") as file,
            ):
                for line in file:
                    seconds, _, path = os.fsdecode(line.rstrip(b"\r\n")).partition(" ")
                    times[path] = float(seconds)
        return self._times[suite]


def ordered(tests: Sequence[Test], order: str, history: History) -> list[Test]:
    """The order "smart" puts earlier failures first, then tests without a record, larger first, then the slowest."""

    def urgency(test: Test) -> tuple[int, float]:
        seconds = history.seconds(test)
        if seconds is None:
            return 1, -_size(test)
        return 0 if seconds < 0 else 2, -abs(seconds)

    if order == "random":
        return random.sample(tests, len(tests))
    by_name = sorted(tests, key=lambda test: test.name)
    return sorted(by_name, key=urgency) if order == "smart" else by_name


def _size(test: Test) -> int:
    try:
        return os.path.getsize(test.source_path)
    except OSError:
        return 0


def read_times(reports: Iterable[str]) -> dict[str, float]:
    """The seconds of each test in reports that `-o` wrote."""
    times: dict[str, float] = defaultdict(float)
    for path in reports:
        try:
            with open(path, "rb") as file:
                for test in json.load(file)["tests"]:
                    times[test["name"]] = max(times[test["name"]], test["elapsed"] or 0.0)
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise LitError(f"{path}: not a report written by -o: {error}") from None
    return dict(times)


def shard(tests: Sequence[Test], count: int, number: int, times: Mapping[str, float]) -> list[Test]:
    """Shard `number` of `count`. It depends only on names and `times`, so that all machines agree on it.

    The longest test goes to the lightest shard. Without times, that deals the tests out in turn.
    """
    usual = sum(times.values()) / len(times) if times else 1.0
    weights = {test: max(times.get(test.name, usual), 1e-6) for test in tests}
    loads = [(0.0, index) for index in range(1, count + 1)]
    chosen = []
    for test in sorted(tests, key=lambda test: (-weights[test], test.name)):
        load, index = loads[0]
        heapq.heapreplace(loads, (load + weights[test], index))
        if index == number:
            chosen.append(test)
    return chosen
