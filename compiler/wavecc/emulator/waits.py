"""The counters of outstanding memory operations, and the registers that are not ready yet."""

from collections.abc import Collection


class Waits:
    def __init__(self) -> None:
        # For each counter, the registers of its outstanding operations, oldest first.
        self._ordered: dict[str, list[Collection[int]]] = {"vmcnt": [], "lgkmcnt": []}
        # Scalar loads return in any order, so only a count of zero says that one is done.
        self._unordered: set[int] = set()
        self.pending: dict[int, str] = {}

    def issue(self, counter: str, registers: Collection[int] = ()) -> None:
        self._ordered[counter].append(registers)
        self.pending.update(dict.fromkeys(registers, counter))

    def issue_scalar_load(self, registers: Collection[int]) -> None:
        self._unordered.update(registers)
        self.pending.update(dict.fromkeys(registers, "lgkmcnt"))

    def wait(self, counter: str, count: int) -> None:
        queue = self._ordered[counter]
        del queue[: max(len(queue) - count, 0)]
        if counter == "lgkmcnt" and count == 0:
            self._unordered.clear()
        if self.pending:
            self.pending = dict.fromkeys(self._unordered, "lgkmcnt")
            for name, operations in self._ordered.items():
                self.pending.update((register, name) for registers in operations for register in registers)
