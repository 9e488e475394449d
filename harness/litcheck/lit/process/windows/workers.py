"""Workers are threads: Windows cannot fork, and configs hold objects that cannot be sent to another process."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from litcheck.lit.process.model import WorkerDied
from litcheck.lit.process.windows import calls

assert sys.platform == "win32"

Order = TypeVar("Order")
Value = TypeVar("Value")

_CTRL_C_SECONDS = 0.1  # a longer wait would not notice it
worker_identity = threading.get_ident


class Workers(Generic[Order, Value]):
    """No worker outlasts a run, since here none holds a warm tool."""

    def __init__(self, function: Callable[[Order], Value], at_exit: Callable[[], None]) -> None:
        self._function = function
        self._at_exit = at_exit
        self._busy: set[int] = set()
        self._lock = threading.Lock()

    def run(
        self, orders: Iterable[Order], jobs: int, keep: bool
    ) -> Generator[tuple[Order, Value | WorkerDied], None, None]:
        waiting = deque(orders)
        unanswered = len(waiting)
        answers: SimpleQueue[tuple[Order, Value | WorkerDied]] = SimpleQueue()
        threads = []
        try:
            for _ in range(min(jobs, unanswered)):
                threads.append(threading.Thread(target=self._serve, args=[waiting, answers], daemon=True))
                threads[-1].start()
            while unanswered:
                with suppress(Empty):
                    yield answers.get(timeout=_CTRL_C_SECONDS)
                    unanswered -= 1
        finally:
            with self._lock:
                waiting.clear()
                while self._busy:
                    calls.interrupt(self._busy.pop(), KeyboardInterrupt)
            for thread in threads:
                thread.join()

    def close(self) -> None:
        pass

    def _serve(self, waiting: deque[Order], answers: SimpleQueue[tuple[Order, Value | WorkerDied]]) -> None:
        with suppress(KeyboardInterrupt):
            while True:
                with self._lock:
                    if not waiting:
                        break
                    order = waiting.popleft()
                    self._busy.add(worker_identity())
                try:
                    value: Value | WorkerDied = self._function(order)
                except (Exception, SystemExit) as error:
                    sys.excepthook(*sys.exc_info())
                    value = WorkerDied(f"the worker raised {error!r}")
                with self._lock:
                    self._busy.discard(worker_identity())
                answers.put((order, value))
        self._at_exit()
