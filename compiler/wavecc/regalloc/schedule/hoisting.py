"""List scheduling under a budget of registers.

The region's own order is always possible, so a profile of its pressure tells what running a unit early would cost at
every place on the way: it is allowed only if all of them stay within the budget.
"""

from collections.abc import Sequence
from heapq import heappop, heappush

from wavecc.regalloc.schedule.dependences import Region, Unit
from wavecc.regalloc.schedule.pressure import SCALAR, VECTOR, profile

# A unit moves up past at most this many, and this many are tried for each place. Both keep the work linear.
_WINDOW, _MOST_TRIED = 500, 10
_FILLER_REACH = 2


def hide_latency(region: Region, budget: Sequence[int]) -> list[Unit]:
    return _Hoister(region, budget).run() if len(region.units) > 2 else region.units


class _Hoister:
    """Units go by their places in the region's order."""

    def __init__(self, region: Region, budget: Sequence[int]) -> None:
        self.units, self.budget = region.units, budget
        self.pressure = profile(region, SCALAR), profile(region, VECTOR)
        place = {unit: index for index, unit in enumerate(self.units)}
        # For each value that dies here, the places of those yet to read it.
        dying = {value for unit in self.units for value in unit.reads if not value.outlives}
        self.readers = {value: sorted(map(place.__getitem__, value.readers)) for value in dying}
        self.followers: list[list[tuple[int, int]]] = [[] for _ in self.units]
        for index, unit in enumerate(self.units):
            for other, latency in unit.earlier.items():
                self.followers[place[other]].append((index, latency))
        self.waiting = [len(unit.earlier) for unit in self.units]
        self.ready_at = [0] * len(self.units)
        self.done: dict[int, None] = {}
        self.first = self.clock = 0  # `first` is the first place that is not done
        self.priority = self._priorities()
        self.awaited = self._awaited()
        self.unloaded = sum(len(unit.writes) for unit in self.units if unit.is_vector_access)
        self.stalled = [(0, index) for index, count in enumerate(self.waiting[:_WINDOW]) if not count]
        self.ready: list[tuple[tuple[int, ...], int]] = []

    def _priorities(self) -> list[tuple[int, ...]]:
        """First the way to the most memory latency, one access at a time, so that accesses come in runs."""
        memory, height = [0] * len(self.units), [0] * len(self.units)
        access = list(range(len(self.units)))
        for index, unit in reversed(list(enumerate(self.units))):
            for follower, latency in self.followers[index]:
                behind = memory[follower] + latency * unit.reaches_memory
                if (behind, -access[follower]) > (memory[index], -access[index]):
                    memory[index], access[index] = behind, access[follower]
                height[index] = max(height[index], height[follower] + latency)
            height[index] = max(height[index], unit.latency)
            if unit.reaches_memory:
                memory[index], access[index] = max(memory[index], unit.latency), index
        return [
            (-memory[index], access[index] if memory[index] else 0, -height[index]) for index in range(len(self.units))
        ]

    def _awaited(self) -> list[int]:
        """For each unit, the access that holds up the one it prepares, or -1. Itself if it prepares none."""
        last = [-1] * len(self.units)
        for index, unit in enumerate(self.units):
            for follower, _ in self.followers[index]:
                last[follower] = max(last[follower], index if unit.is_vector_access else last[index])
        pairs = enumerate(self.priority)
        return [last[access] if memory else index for index, (memory, access, _) in pairs]

    def run(self) -> list[Unit]:
        while len(self.done) < len(self.units):
            self._issue(self._choose())
        return [self.units[index] for index in self.done]

    def _choose(self) -> int:
        while True:
            while self.stalled and self.stalled[0][0] <= self.clock:
                index = heappop(self.stalled)[1]
                heappush(self.ready, (self.priority[index], index))
            if (chosen := self._best_ready()) is not None:
                return chosen
            if not self.stalled or self.ready_at[self.first] <= self.stalled[0][0]:
                return self.first
            self.clock = self.stalled[0][0]

    def _best_ready(self) -> int | None:
        """Once one does not fit, those after it may not take the registers that it waits for."""
        refused: list[tuple[tuple[int, ...], int]] = []
        chosen = None
        while self.ready and chosen is None and len(refused) < _MOST_TRIED:
            entry = heappop(self.ready)
            if entry[1] in self.done:
                continue
            if entry[1] == self.first or self._fits(entry[1], may_grow=not refused):
                chosen = entry[1]
            else:
                refused.append(entry)
        for entry in refused:
            heappush(self.ready, entry)
        return chosen

    def _growth(self, index: int) -> list[int]:
        growth, unit = [0, 0], self.units[index]
        for value in unit.writes:
            growth[value.is_per_lane] += value.outlives or bool(value.readers)
        return growth

    def _fits(self, index: int, may_grow: bool) -> bool:
        growth = self._growth(index)
        for value in self.units[index].reads:
            growth[value.is_per_lane] -= len(self.readers.get(value, ())) == 1
        if growth[VECTOR] > 0 and not may_grow:
            return False
        awaited = self.awaited[index]
        if growth[VECTOR] > 0 and awaited >= 0 and awaited not in self.done and not self.units[index].is_vector_access:
            # It only fills a stall, so it leaves room for the loads to come.
            growth[VECTOR] += min(self.unloaded, self.budget[VECTOR] // 2, (index - self.first) // _FILLER_REACH)
        files = zip(growth, self.pressure, self.budget, strict=True)
        return all(more <= 0 or max(counts[self.first : index + 1]) + more <= most for more, counts, most in files)

    def _change(self, is_per_lane: bool, start: int, last: int, change: int) -> None:
        counts = self.pressure[is_per_lane]
        if change:
            counts[start : last + 1] = [count + change for count in counts[start : last + 1]]

    def _issue(self, index: int) -> None:
        unit, growth = self.units[index], self._growth(index)
        for value in unit.reads:
            if readers := self.readers.get(value):
                readers.remove(index)
                if not readers:
                    growth[value.is_per_lane] -= 1
                elif readers[-1] < index:
                    self._change(value.is_per_lane, readers[-1] + 1, index, -1)
        for is_per_lane in (SCALAR, VECTOR) if index > self.first else ():
            self._change(is_per_lane, self.first, index, growth[is_per_lane])
        self.done[index] = None
        self.unloaded -= len(unit.writes) * unit.is_vector_access
        start = max(self.clock, self.ready_at[index])
        self.clock = start + (len(unit.instructions) if unit.latency else 0)
        for follower, latency in self.followers[index]:
            self.ready_at[follower] = max(self.ready_at[follower], start + latency)
            self.waiting[follower] -= 1
            if not self.waiting[follower] and follower < self.first + _WINDOW:
                heappush(self.stalled, (self.ready_at[follower], follower))
        while self.first in self.done:
            if (entering := self.first + _WINDOW) < len(self.units) and not self.waiting[entering]:
                heappush(self.stalled, (self.ready_at[entering], entering))
            self.first += 1
