"""Runs the work-items of one work-group together. Lanes that part are together again as soon as they can be."""

from collections.abc import Hashable
from typing import NamedTuple

from wavecc.check.interpreter.execution import Execution, Meeting
from wavecc.check.interpreter.values import Datum, Killed, UndefinedBehaviour
from wavecc.check.interpreter.world import Item, World


class _Waiting(NamedTuple):
    item: Item
    execution: Execution
    meeting: Meeting


class GroupRun:
    def __init__(self, world: World) -> None:
        self.finished: list[Item] = []
        self.failed: dict[Item, UndefinedBehaviour] = {}
        self.is_spoiled = False  # whether others may have seen something of a work-item that failed
        self._world = world
        self._waiting: list[_Waiting] = []
        self._last_uses: dict[int, Hashable] = {}  # of those that have ended, which no barrier orders

    def start(self, item: Item, execution: Execution) -> None:
        """Runs a work-item until it meets others or ends. Lanes must be started in order."""
        self._advance(item, execution, None)

    def finish(self) -> None:
        failures = len(self.failed)
        while self._waiting:
            self._waiting.sort(key=lambda each: each.item.index)
            if across := [each for each in self._waiting if each.meeting.meaning]:
                self._cross_lanes(across)
            else:
                self._pass_barrier()
        self.is_spoiled = len(self.failed) > failures

    def _cross_lanes(self, candidates: list[_Waiting]) -> None:
        size = self._world.wave_size

        def order(each: _Waiting) -> tuple[int, tuple[int, ...]]:
            return each.item.index // size, each.meeting.time

        first = min(map(order, candidates))
        together = {each.item: each for each in candidates if order(each) == first}
        self._waiting = [each for each in self._waiting if each.item not in together]
        meaning = next(iter(together.values())).meeting.meaning
        assert meaning
        try:
            result_of = meaning(size, {item.lane: each.meeting.values for item, each in together.items()})
        except UndefinedBehaviour as obstacle:
            self.failed.update(dict.fromkeys(together, obstacle))
            return
        for (item, execution, _), result in [(each, result_of(item.lane)) for item, each in together.items()]:
            self._advance(item, execution, result)

    def _pass_barrier(self) -> None:
        resumed, self._waiting = self._waiting, []
        self._world.uses = dict(self._last_uses)
        for item, _, meeting in resumed:
            item.pass_barrier(meeting.instruction)
        times: dict[int, tuple[int, ...]] = {}  # a wave's lanes must also arrive on the same trip of each loop
        for item, execution, meeting in resumed:
            time = times.setdefault(item.index // self._world.wave_size, meeting.time)
            if meeting.instruction is resumed[0].meeting.instruction and meeting.time == time:
                self._advance(item, execution, None)
            else:
                self.failed[item] = UndefinedBehaviour("waits at another barrier than the rest of its work-group")

    def _advance(self, item: Item, execution: Execution, sent: Datum) -> None:
        try:
            try:
                meeting = execution.send(sent)
            except (StopIteration, Killed) as end:
                item.is_killed, item.result = isinstance(end, Killed), getattr(end, "value", None)
                self._last_uses.update(item.commit())
                self.finished.append(item)
            else:
                (item.publish if meeting.meaning else item.commit)()
                self._waiting.append(_Waiting(item, execution, meeting))
        except UndefinedBehaviour as obstacle:
            self.failed[item] = obstacle.with_traceback(None)
