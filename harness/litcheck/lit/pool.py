"""Runs a function over items in forked workers, and outlives the death of any of them."""

import os
import pickle
import select
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import BinaryIO, NoReturn, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")


class WorkerDied(Exception):
    """Stands in for the value of an item whose worker ended without giving one."""


@dataclass
class _Worker:
    pid: int
    orders: int
    answers: BinaryIO
    index: int = 0

    def assign(self, index: int) -> None:
        self.index = index
        try:
            os.write(self.orders, index.to_bytes(8))
        except BrokenPipeError:
            return  # its closed answer pipe reports the death

    def stop(self) -> int:
        os.close(self.orders)
        self.answers.close()
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


def run_parallel(
    function: Callable[[Item], Value], items: Iterable[Item], jobs: int, at_exit: Callable[[], None] = lambda: None
) -> Generator[tuple[Item, Value | WorkerDied], None, None]:
    """Yields each item with its value as it finishes. Closing the generator interrupts the workers."""
    work = list(items)
    waiting = deque(range(len(work)))
    busy: dict[int, _Worker] = {}
    finished: list[_Worker] = []
    poller = select.poll()
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                worker = _fork(function, work, at_exit, [*busy.values(), *finished])
                busy[worker.answers.fileno()] = worker
                poller.register(worker.answers, select.POLLIN)
                worker.assign(waiting.popleft())
            for descriptor, _ in poller.poll():
                worker = busy[descriptor]
                item = work[worker.index]
                try:
                    value = pickle.load(worker.answers)
                except (EOFError, pickle.UnpicklingError):
                    poller.unregister(descriptor)
                    yield item, WorkerDied(_cause_of_death(busy.pop(descriptor).stop()))
                    continue
                if waiting:
                    worker.assign(waiting.popleft())
                else:
                    poller.unregister(descriptor)
                    finished.append(busy.pop(descriptor))
                    worker.assign(len(work))
                yield item, value
    finally:
        for worker in busy.values():
            os.kill(worker.pid, signal.SIGTERM)
        for worker in [*busy.values(), *finished]:
            worker.stop()


def _cause_of_death(status: int) -> str:
    how = f"was killed ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
    return f"the worker process {how}"


def _fork(
    function: Callable[[Item], Value], work: Sequence[Item], at_exit: Callable[[], None], siblings: list[_Worker]
) -> _Worker:
    order_reader, order_writer = os.pipe()
    answer_reader, answer_writer = os.pipe()
    sys.stdout.flush()
    sys.stderr.flush()
    if pid := os.fork():
        os.close(order_reader)
        os.close(answer_writer)
        return _Worker(pid, order_writer, os.fdopen(answer_reader, "rb"))
    status = 1
    try:
        for descriptor in (order_writer, answer_reader, *(sibling.orders for sibling in siblings)):
            os.close(descriptor)
        _serve(function, work, order_reader, os.fdopen(answer_writer, "wb"))
        status = 0
    except (KeyboardInterrupt, BrokenPipeError):
        pass
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        _leave(at_exit, status)


def _serve(function: Callable[[Item], Value], work: Sequence[Item], orders: int, answers: BinaryIO) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN if signal.getsignal(signal.SIGINT) == signal.SIG_IGN else _ignore)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    while (order := os.read(orders, 8)) and (index := int.from_bytes(order)) < len(work):
        answers.write(pickle.dumps(function(work[index])))
        answers.flush()


def _ignore(*_: object) -> None:
    """Ctrl-C is the parent's to act on. Unlike SIG_IGN, a handler is not inherited by the tools that tests run."""


def _leave(at_exit: Callable[[], None], status: int) -> NoReturn:
    try:
        signal.signal(signal.SIGTERM, _ignore)
        at_exit()
        sys.stdout.flush()
    finally:
        os._exit(status)
