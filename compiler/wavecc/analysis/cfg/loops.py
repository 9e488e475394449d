"""The loops of a reducible graph, and an order of its nodes in which loops and dominated regions are unbroken."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic

from wavecc.analysis.cfg.dominators import Dominators, Node, depth_first


class Loop(Generic[Node]):
    def __init__(self, header: Node) -> None:
        self.header = header
        self.parent: Loop[Node] | None = None
        self.depth = 1
        self.span = range(0)  # of its nodes in the order, those of inner loops included


class LoopNest(Generic[Node]):
    def __init__(self, entry: Node, successors: Callable[[Node], Sequence[Node]]) -> None:
        # Searching the last successor first puts the first one first in the order.
        self.dominators = Dominators(entry, lambda node: successors(node)[::-1])
        self.predecessors: dict[Node, list[Node]] = {node: [] for node in self.dominators.order}
        for node in self.dominators.order:
            for successor in successors(node):
                self.predecessors[successor].append(node)
        #: The innermost loop of each node that is in one.
        self.loop_of: dict[Node, Loop[Node]] = {}
        #: Inner loops come before those around them.
        self.loops = [loop for node in reversed(self.dominators.order) if (loop := self._find_loop(node))]
        for loop in reversed(self.loops):
            loop.depth = loop.parent.depth + 1 if loop.parent else 1
        #: Only the edges that return to a header go backwards.
        self.order = self._compact_order()
        self.index = {node: index for index, node in enumerate(self.order)}
        self._measure_spans()

    def around(self, node: Node) -> Iterator[Loop[Node]]:
        """The loops that hold a node, from the inside out."""
        loop = self.loop_of.get(node)
        while loop is not None:
            yield loop
            loop = loop.parent

    def depth(self, node: Node) -> int:
        return self.loop_of[node].depth if node in self.loop_of else 0

    def nodes(self, loop: Loop[Node]) -> list[Node]:
        return self.order[loop.span.start : loop.span.stop]

    def contains(self, loop: Loop[Node], node: Node) -> bool:
        return self.index[node] in loop.span

    def loop_left_for(self, node: Node) -> Loop[Node] | None:
        """The outermost loop that holds the node's immediate dominator, but not the node."""
        dominator = self.dominators.idom[node]
        own = self.loop_of.get(node)
        own = own.parent if own and own.header is node else own
        left = None
        for loop in self.around(dominator):
            if loop is own:
                break
            left = loop
        return left

    def _find_loop(self, header: Node) -> Loop[Node] | None:
        work = [node for node in self.predecessors[header] if self.dominators.dominates(header, node)]
        if not work:
            return None
        loop = self.loop_of[header] = Loop(header)
        while work:
            node = work.pop()
            if node not in self.loop_of:
                self.loop_of[node] = loop
                work += self.predecessors[node]
            elif (outermost := [*self.around(node)][-1]) is not loop:
                outermost.parent = loop
                work += self.predecessors[outermost.header]
        return loop

    def _compact_order(self) -> list[Node]:
        """A walk of the dominator tree in which what follows a loop hangs from its header, after its body."""
        inside: dict[Node, list[Node]] = {node: [] for node in self.dominators.order}
        after: dict[Node, list[Node]] = {node: [] for node in self.dominators.order}
        for node in self.dominators.order[1:]:
            left = self.loop_left_for(node)
            (after[left.header] if left else inside[self.dominators.idom[node]]).append(node)
        return list(depth_first(self.dominators.entry, lambda node: inside[node] + after[node])[0])

    def _measure_spans(self) -> None:
        ends = {self.loop_of[node]: index + 1 for index, node in enumerate(self.order) if node in self.loop_of}
        for loop in self.loops:
            loop.span = range(self.index[loop.header], ends[loop])
            if loop.parent:
                ends[loop.parent] = max(ends[loop.parent], ends[loop])
