"""Decides the path of the wave through a function whose lanes may part.

Blocks run in an order in which only the edges back to a loop's header go backwards. Lanes whose next block is not the
wave's next block wait at it, and the wave never passes a block at which lanes may be waiting. So a uniform branch stays
a branch, and nothing is restructured or duplicated.
"""

from enum import Enum, auto

from wavecc.mir.model import Block, Function
from wavecc.mir.pseudo import BRANCH_DIVERGENT, RETURN


class Gather(Enum):
    """How a block finds the lanes that wait at it."""

    ALL = auto()  # they are all the lanes that ran its anchor
    SIDE = auto()  # they are those that took this side of its only predecessor's branch
    SUM = auto()  # each edge into it adds its lanes to a mask


class Plan:
    def __init__(self, function: Function) -> None:
        self.nest = function.loops()
        # A shader falls from its return into its epilog.
        self.order = sorted(self.nest.order, key=lambda block: block.instructions[-1].opcode is RETURN)
        self.index = {block: index for index, block in enumerate(self.order)}
        self._farthest = [max((self.index[each] for each in block.successors), default=0) for block in self.order]
        #: The blocks at which lanes may be waiting when the wave reaches each block.
        self._waiting: dict[Block, set[Block]] = {block: set() for block in self.order}
        while self._spread():
            pass
        self.gathers = {block: self._gather(block) for block in self.order if block in self._waiting[block]}

    def anchor(self, block: Block) -> Block:
        """The last block that runs exactly once before all ways to this one."""
        left = self.nest.loop_left_for(block)
        return self.nest.dominators.idom[left.header if left else block]

    def skip_target(self, block: Block) -> Block | None:
        """Where the wave goes if no lane runs this block; None if some lane is sure to."""
        others = self._waiting[block] - {block}
        if block not in self._waiting[block] or not others or self._gather(block) is Gather.ALL:
            return None
        return min(others, key=self.index.__getitem__)

    def next_block(self, block: Block, targets: list[Block]) -> Block:
        """Where the wave goes when the lanes of `block` go to `targets`."""
        return min([*targets, *(self._waiting[block] - {block})], key=self.index.__getitem__)

    def _spread(self) -> bool:
        """Carries the waiting sets along the wave's edges. Returns whether a loop's header learnt something."""
        repeat = False
        for block in self.order:
            others = self._waiting[block] - {block}
            if skipped_to := self.skip_target(block):
                self._waiting[skipped_to] |= others
            targets = list(block.successors)
            is_divergent = block.instructions[-1].opcode is BRANCH_DIVERGENT
            for group in [targets] if is_divergent else [[target] for target in targets]:
                following = self.next_block(block, group)
                waiting = others if group == [following] else others | set(group)
                repeat |= self.index[following] <= self.index[block] and not waiting <= self._waiting[following]
                self._waiting[following] |= waiting
        return repeat

    def _gather(self, block: Block) -> Gather:
        anchor = self.anchor(block)
        if max(self._farthest[self.index[anchor] : self.index[block]]) <= self.index[block]:
            return Gather.ALL
        is_side = self.nest.predecessors[block] == [anchor] and anchor.instructions[-1].opcode is BRANCH_DIVERGENT
        return Gather.SIDE if is_side else Gather.SUM
