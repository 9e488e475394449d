"""Work on other cores. A fork shares what is loaded already, and importing `multiprocessing` costs more than it."""

import os
import pickle
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NoReturn, TypeVar

from wavecc.errors import CompileError

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    """One where a fork is missing or unsafe: on other systems, and beside threads."""
    if sys.platform == "linux":
        with suppress(OSError):
            return len(os.sched_getaffinity(0)) if len(os.listdir("/proc/self/task")) == 1 else 1
    return 1


def side_by_side(own: Callable[[], T], others: Sequence[Callable[[], R]]) -> tuple[T, list[R]]:
    """Runs `own` here, and each other in a child, which passes back only its result or its exception."""
    children: list[tuple[int, int]] = []
    try:
        for work in others:
            reading, writing = os.pipe()
            if (child := os.fork()) == 0:
                os.close(reading)
                _serve(work, writing)
            os.close(writing)
            children.append((child, reading))
        return own(), [_result(reading) for _, reading in children]
    finally:
        for child, reading in children:
            os.close(reading)
            with suppress(ProcessLookupError, ChildProcessError):  # a caller that ignores SIGCHLD has no zombies
                os.kill(child, 9)  # it has finished, unless there was an error
                os.waitpid(child, 0)


def _serve(work: Callable[[], object], pipe: int) -> NoReturn:
    try:
        try:
            outcome: tuple[object, Exception | None] = work(), None
        except Exception as error:
            outcome = None, error
        with open(pipe, "wb") as file:
            file.write(pickle.dumps(outcome))
    finally:
        os._exit(0)


def _result(pipe: int) -> R:  # type: ignore[type-var]
    try:
        with open(pipe, "rb", closefd=False) as file:
            result: R
            result, error = pickle.load(file)
    except (EOFError, pickle.UnpicklingError):
        raise CompileError("a worker process died; -j1 does without them") from None
    if error:
        raise error
    return result


def spread(work: Callable[[T], R], items: Sequence[T], costs: Sequence[int], jobs: int, least_cost: int) -> list[R]:
    """`work` on each item, in up to `jobs` processes that each have about `least_cost` to do, or more."""
    count = min(jobs, len(items), 1 + (sum(costs) - max(costs, default=0)) // least_cost)
    if count <= 1:
        return [*map(work, items)]
    shares: list[list[int]] = [[] for _ in range(count)]
    loads = [0] * count
    for index in sorted(range(len(items)), key=costs.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(index)
        loads[lightest] += costs[index]

    def do(share: list[int]) -> list[tuple[int, R]]:
        return [(index, work(items[index])) for index in share]

    own, others = side_by_side(partial(do, shares[0]), [partial(do, share) for share in shares[1:]])
    results = dict(pair for share in (own, *others) for pair in share)
    return [results[index] for index in range(len(items))]
