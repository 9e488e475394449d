"""A wave's memory operations: which are still in flight, and which registers they hold."""

import math
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from wavecc.emulator.instruction import Instruction
from wavecc.isa.processors import Target

# Before GFX12, kinds of operations share a counter.
_SHARED = {"loadcnt": "vmcnt", "samplecnt": "vmcnt", "storecnt": "vmcnt", "dscnt": "lgkmcnt", "kmcnt": "lgkmcnt"}
_MOST_EXPORTS = 7  # one more does not issue until the counter has room


def counter_of(kind: str, target: Target) -> str:
    """The counter for a kind of operation, which goes by the name of GFX12's counter."""
    if target.has("split-counters"):
        return kind
    return "vscnt" if kind == "storecnt" and target.has("vscnt") else _SHARED.get(kind, kind)


@dataclass(eq=False, slots=True)
class Operation:
    """An access, a cache operation or a barrier. Times count the wave's instructions."""

    instruction: Instruction
    issued: int
    lanes: Sequence[int] = ()
    addresses: Sequence[int] = ()  # one for each of the lanes
    size: int = 0
    results: Collection[int] = ()
    sources: Collection[int] = ()  # that it reads some time after it is issued
    done: float = math.inf  # when a wait showed that it had finished


class Waits:
    def __init__(self) -> None:
        self.history: list[Operation] = []
        self.pending: dict[int, Operation] = {}  # the registers that are being loaded
        self.locked: dict[int, Operation] = {}  # those that are still to be read
        self._transfers: list[Operation] = []  # into LDS
        self._ordered: dict[str, deque[Operation]] = defaultdict(deque)
        # Scalar loads return in any order, so only a count of zero says that one is done.
        self._unordered: dict[str, list[Operation]] = defaultdict(list)

    def issue(self, operation: Operation, kind: str = "") -> None:
        self.history.append(operation)
        if "to_lds" in operation.instruction.opcode.traits:
            self._transfers.append(operation)
        if kind:
            counter = counter_of(kind, operation.instruction.target)
            (self._unordered if kind == "kmcnt" else self._ordered)[counter].append(operation)
        if operation.sources and kind != "expcnt":
            self._ordered["expcnt"].append(operation)
        if operation.sources:
            self.wait("expcnt", _MOST_EXPORTS, operation.issued)
        self.pending.update(dict.fromkeys(operation.results, operation))
        self.locked.update(dict.fromkeys(operation.sources, operation))

    def is_filling(self, addresses: Sequence[int], size: int) -> bool:
        """Whether a load into LDS may still change any of these places."""
        self._transfers = [each for each in self._transfers if each.done == math.inf]
        slots = ((slot, each.size) for each in self._transfers for slot in each.addresses)
        return any(slot - size < address < slot + length for slot, length in slots for address in addresses)

    def wait(self, counter: str, count: int, time: int) -> None:
        queue = self._ordered[counter]
        finished = [queue.popleft() for _ in range(len(queue) - count)]
        for operation in finished if count else finished + self._unordered.pop(counter, []):
            _release(self.locked, operation.sources, operation)
            if counter != "expcnt" or operation.instruction.opcode.unit == "export":
                operation.done = time
                _release(self.pending, operation.results, operation)

    def wait_as_callee(self, time: int) -> None:
        """Every function starts by waiting for all but the stores that have a counter of their own."""
        for counter in {*self._ordered, *self._unordered} - {"vscnt", "storecnt"}:
            self.wait(counter, 0, time)


def _release(held: dict[int, Operation], registers: Collection[int], operation: Operation) -> None:
    for register in registers:
        if held.get(register) is operation:
            del held[register]
