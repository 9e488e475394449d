"""Workers are forked processes, so they inherit the function and all that it refers to."""

import contextlib
import gc
import os
import pickle
import select
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import BinaryIO, Generic, NamedTuple, TypeVar

from litcheck.lit.process.model import WorkerDied

assert sys.platform != "win32"

Order = TypeVar("Order")
Value = TypeVar("Value")

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # most of what a test makes is gone by then


def worker_identity() -> int:
    return os.getpid()


class _Worker(NamedTuple):
    pid: int
    orders: BinaryIO
    answers: BinaryIO
    lifeline: BinaryIO  # closing it interrupts the worker

    def send(self, order: object) -> None:
        """None dismisses the worker."""
        with contextlib.suppress(BrokenPipeError):  # its answer pipe reports the death
            self.orders.write(pickle.dumps(order))

    def hang_up(self) -> None:
        self.lifeline.close()
        self.orders.close()

    def wait(self) -> int:
        self.answers.close()
        status = os.waitpid(self.pid, 0)[1]
        self.hang_up()
        return os.waitstatus_to_exitcode(status)


class Workers(Generic[Order, Value]):
    def __init__(self, function: Callable[[Order], Value], at_exit: Callable[[], None]) -> None:
        self._function = function
        self._at_exit = at_exit
        self._idle: list[_Worker] = []
        self._busy: dict[int, tuple[_Worker, Order]] = {}
        self._leaving: list[_Worker] = []

    def run(
        self, orders: Iterable[Order], jobs: int, keep: bool
    ) -> Generator[tuple[Order, Value | WorkerDied], None, None]:
        """Yields each order with its value. Closing the generator interrupts the workers that are busy.

        With `keep`, the others wait for the next run.
        """
        waiting = deque(orders)
        poller = select.poll()

        def hand_out() -> None:
            while waiting and len(self._busy) < jobs:
                worker = self._idle.pop() if self._idle else self._fork()
                self._busy[worker.answers.fileno()] = worker, waiting[0]
                poller.register(worker.answers, select.POLLIN)
                worker.send(waiting.popleft())
            if not keep:
                self._dismiss_idle()

        try:
            hand_out()
            while self._busy:
                for descriptor, _ in poller.poll():
                    poller.unregister(descriptor)
                    finished = self._collect(descriptor)
                    hand_out()
                    yield finished
        finally:
            while self._busy:
                self._leaving.append(self._busy.popitem()[1][0])
                self._leaving[-1].hang_up()
            self._wait_for_leavers()

    def close(self) -> None:
        self._dismiss_idle()
        self._wait_for_leavers()

    def _collect(self, descriptor: int) -> tuple[Order, Value | WorkerDied]:
        worker, order = self._busy[descriptor]
        try:
            value = pickle.load(worker.answers)
            self._idle.append(worker)
        except (EOFError, pickle.UnpicklingError):
            status = worker.wait()
            how = f"was killed ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
            value = WorkerDied(f"the worker process {how}")
        del self._busy[descriptor]
        return order, value

    def _dismiss_idle(self) -> None:
        while self._idle:
            self._leaving.append(self._idle.pop())
            self._leaving[-1].send(None)

    def _wait_for_leavers(self) -> None:
        while self._leaving:
            self._leaving.pop().wait()

    def _fork(self) -> _Worker:
        order_reader, order_writer = os.pipe()
        answer_reader, answer_writer = os.pipe()
        lifeline_reader, lifeline_writer = os.pipe()
        worker = _Worker(
            0, os.fdopen(order_writer, "wb", 0), os.fdopen(answer_reader, "rb"), os.fdopen(lifeline_writer, "wb", 0)
        )
        sys.stdout.flush()
        sys.stderr.flush()
        if pid := os.fork():
            for descriptor in (order_reader, answer_writer, lifeline_reader):
                os.close(descriptor)
            return worker._replace(pid=pid)
        status = 1
        gc.freeze()  # or each collection would copy the pages of all the tests and configs
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        try:
            for each in [worker, *self._leaving, *(sibling for sibling, _ in self._busy.values())]:
                each.answers.close()
                each.hang_up()
            try:
                _interrupt_on_hang_up(lifeline_reader)
                self._serve(os.fdopen(order_reader, "rb"), os.fdopen(answer_writer, "wb"))
                status = 0
            finally:
                signal.signal(signal.SIGTERM, lambda *_: None)  # the cleaning up is not to be cut short
                self._at_exit()
                sys.stdout.flush()
        except Exception as error:
            if not isinstance(error, BrokenPipeError | EOFError):
                sys.excepthook(*sys.exc_info())
        finally:
            os._exit(status)

    def _serve(self, orders: BinaryIO, answers: BinaryIO) -> None:
        while (order := pickle.load(orders)) is not None:
            answers.write(pickle.dumps(self._function(order)))
            answers.flush()


def _interrupt_on_hang_up(lifeline: int) -> None:
    """Raises KeyboardInterrupt in this thread when the parent closes the pipe, as it also does by dying."""

    def watch(thread: int) -> None:
        os.read(lifeline, 1)
        signal.pthread_kill(thread, signal.SIGTERM)

    # Ctrl-C is the parent's to act on. Unlike SIG_IGN, a handler is not inherited by the tools that tests run.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=watch, args=[threading.get_ident()], daemon=True).start()
