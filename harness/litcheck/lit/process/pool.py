"""Runs a function over items in workers, and outlives the death of any of them."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import Generic, TypeVar

from litcheck.lit.process.model import WorkerDied
from litcheck.lit.process.system import Workers

__all__ = ["Pool", "WorkerDied", "run_parallel"]

Item = TypeVar("Item")
Value = TypeVar("Value")


def run_parallel(
    function: Callable[[Item], Value], items: Iterable[Item], jobs: int, at_exit: Callable[[], None] = lambda: None
) -> Generator[tuple[Item, Value | WorkerDied], None, None]:
    """Yields each item with its value as it finishes. Closing the generator interrupts the workers."""
    work = list(items)
    workers: Workers[int, Value] = Workers(lambda index: function(work[index]), at_exit)
    with closing(workers.run(range(len(work)), jobs, keep=False)) as finishing:
        for index, value in finishing:
            yield work[index], value


class Pool(Generic[Item, Value]):
    """Workers that last from run to run. `function` also gets the number of the run."""

    def __init__(self, function: Callable[[Item, int], Value], at_exit: Callable[[], None]) -> None:
        self._known: list[Item] = []
        self._indices: dict[Item, int] = {}
        self._runs = 0
        self._workers: Workers[tuple[int, int], Value] = Workers(
            lambda order: function(self._known[order[0]], order[1]), at_exit
        )

    def run(self, items: list[Item], jobs: int) -> Generator[tuple[Item, Value | WorkerDied], None, None]:
        """As `run_parallel`. An item that no earlier run had brings new workers, since a fork cannot be told of it."""
        if new := [item for item in items if item not in self._indices]:
            self.close()
            self._indices |= {item: index for index, item in enumerate(new, len(self._known))}
            self._known += new
        self._runs += 1
        orders = [(self._indices[item], self._runs) for item in items]
        with closing(self._workers.run(orders, jobs, keep=True)) as finishing:
            for (index, _), value in finishing:
                yield self._known[index], value

    def close(self) -> None:
        self._workers.close()
