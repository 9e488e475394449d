"""Runs a function over items in forked workers, and outlives the death of any of them."""

import contextlib
import os
import pickle
import select
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import BinaryIO, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")


class WorkerDied(Exception):
    """Stands in for the value of an item whose worker ended without giving one."""


@dataclass
class _Worker:
    pid: int
    orders: BinaryIO
    answers: BinaryIO
    index: int = 0

    def assign(self, index: int) -> None:
        """An index past the end of the work dismisses the worker."""
        self.index = index
        with contextlib.suppress(BrokenPipeError):  # its answer pipe reports the death
            self.orders.write(index.to_bytes(8))

    def wait(self) -> int:
        self.answers.close()
        status = os.waitpid(self.pid, 0)[1]
        self.orders.close()
        return os.waitstatus_to_exitcode(status)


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
                    yield item, WorkerDied(_cause_of_death(busy.pop(descriptor).wait()))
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
            worker.orders.close()
        for worker in [*busy.values(), *finished]:
            worker.wait()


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
        return _Worker(pid, os.fdopen(order_writer, "wb", buffering=0), os.fdopen(answer_reader, "rb"))
    status = 1
    try:
        for descriptor in (order_writer, answer_reader, *(sibling.orders.fileno() for sibling in siblings)):
            os.close(descriptor)
        try:
            _interrupt_on_hang_up(order_reader)
            _serve(function, work, order_reader, os.fdopen(answer_writer, "wb"))
            status = 0
        finally:
            at_exit()
            sys.stdout.flush()
    except Exception as error:
        if not isinstance(error, BrokenPipeError):
            sys.excepthook(*sys.exc_info())
    finally:
        os._exit(status)


def _serve(function: Callable[[Item], Value], work: Sequence[Item], orders: int, answers: BinaryIO) -> None:
    while (order := os.read(orders, 8)) and (index := int.from_bytes(order)) < len(work):
        answers.write(pickle.dumps(function(work[index])))
        answers.flush()


def _interrupt_on_hang_up(orders: int) -> None:
    """Raises KeyboardInterrupt in this thread when the parent closes the pipe, as it also does by dying."""

    def watch(thread: int) -> None:
        poller = select.poll()
        poller.register(orders, select.POLLHUP)
        poller.poll()
        signal.pthread_kill(thread, signal.SIGTERM)

    # Ctrl-C is the parent's to act on. Unlike SIG_IGN, a handler is not inherited by the tools that tests run.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=watch, args=[threading.get_ident()], daemon=True).start()
