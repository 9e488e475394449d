"""Which values and branches may differ between the active lanes of a wave."""

from collections.abc import Callable
from heapq import heappop, heappush

from wavecc.analysis.cfg.loops import Loop, LoopNest
from wavecc.ir.instructions import Block, Instruction, Local
from wavecc.ir.module import Function
from wavecc.ir.values import Value

# These give every lane the same result, whatever their operands.
_ALWAYS_UNIFORM = frozenset(f"amdgcn_{name}" for name in ("readfirstlane", "readlane", "ballot", "icmp", "fcmp"))


class Uniformity:
    """Each loop must have one latch, and each value that leaves a loop must pass through a phi."""

    def __init__(self, function: Function, nest: LoopNest[Block], is_source: Callable[[Value], bool]) -> None:
        self._nest = nest
        self._divergent: set[Value] = set()
        #: The blocks that lanes may reach by different edges, or in different iterations of a loop.
        self.joins: set[Block] = set()
        self._work: list[Local] = [each for each in (*function.arguments, *function.instructions()) if is_source(each)]
        self._branches: list[int] = []  # a heap of the negated places of those not yet followed
        meetings: dict[Block, Block] = {}
        self._spread()
        # The last branch goes first, so that earlier ones can skip to where its lanes meet.
        while self._branches:
            _Paths(nest, nest.order[-heappop(self._branches)], self._join, meetings).follow()
            self._spread()

    def _spread(self) -> None:
        while self._work:
            value = self._work.pop()
            if value in self._divergent or value.op in _ALWAYS_UNIFORM:
                continue
            self._divergent.add(value)
            self._work += (user for user, _ in value.uses)
            if isinstance(value, Instruction) and value.op == "br" and value.block is not None:
                heappush(self._branches, -self._nest.index[value.block])

    def is_divergent(self, value: Value) -> bool:
        """For a branch: whether lanes may part there."""
        return value in self._divergent

    def _join(self, block: Block) -> None:
        if block not in self.joins:
            self.joins.add(block)
            self._work += block.phis


class _Paths:
    """Follows the lanes that part at one branch until they are together again.

    Each block on the way is labelled with the last place where its lanes were told apart; two labels make a join.
    """

    def __init__(
        self, nest: LoopNest[Block], branch: Block, join: Callable[[Block], None], meetings: dict[Block, Block]
    ) -> None:
        self._meetings = meetings  # where the lanes that part at other branches are together again
        self._nest, self._branch, self._join = nest, branch, join
        self._labels: dict[Block, Block] = {}
        self._frontier: list[int] = []
        self._loop: Loop[Block] | None = nest.loop_of.get(branch)  # the innermost that no lane has left yet

    def follow(self) -> None:
        for target in self._branch.successors:
            self._reach(self._branch, target, target)
        while len(self._frontier) > 1:
            block = self._nest.order[heappop(self._frontier)]
            meeting = self._meetings.get(block)
            can_skip = meeting is not None and self._nest.index[meeting] <= self._frontier[0]
            for target in [meeting] if meeting and can_skip else block.successors:
                self._reach(block, target, self._labels[block])
        if self._frontier:
            self._meetings[self._branch] = self._nest.order[self._frontier[0]]

    def _reach(self, source: Block, target: Block, label: Block) -> None:
        nest = self._nest
        if nest.index[target] <= nest.index[source]:
            return
        if target not in self._labels:
            self._labels[target] = label
            heappush(self._frontier, nest.index[target])
        elif self._labels[target] is not label:
            self._labels[target] = target
            self._join(target)
        if self._loop and not nest.contains(self._loop, target):
            self._leave_loops(target)

    def _leave_loops(self, target: Block) -> None:
        """Some lanes leave while others go round again, and those may take any exit later."""
        nest = self._nest
        exits = [target]
        while (loop := self._loop) and not all(nest.contains(loop, block) for block in exits):
            leaving = (each for block in nest.nodes(loop) for each in block.successors)
            exits = [each for each in leaving if not nest.contains(loop, each)]
            for block in exits:
                if block not in self._labels:
                    heappush(self._frontier, nest.index[block])
                self._labels[block] = block
                self._join(block)
            self._loop = loop.parent
