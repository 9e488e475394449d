"""Which tests run, and in what order: recorded times, filters and shards."""

import heapq
import json
import os
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from litcheck.lit.errors import LitError
from litcheck.lit.history import History
from litcheck.lit.suite import Test


def ordered(tests: Sequence[Test], order: str, history: History) -> list[Test]:
    """The order "smart" puts earlier failures first, then tests without a record, larger first, then the slowest."""

    def urgency(test: Test) -> tuple[int, float]:
        seconds = history.seconds(test)
        if seconds is None:
            return 1, -_size(test)
        return 0 if seconds < 0 else 2, -abs(seconds)

    if order == "random" or len(tests) == 1:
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
