"""Dominator trees of any graph. For post-dominators, pass the exit and the predecessors."""

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

Node = TypeVar("Node", bound=Hashable)


def depth_first(entry: Node, successors: Callable[[Node], Iterable[Node]]) -> tuple[dict[Node, Node], list[Node]]:
    """The reachable nodes in preorder, each with its parent in the search tree, and the same nodes in postorder."""
    parents = {entry: entry}
    postorder = []
    stack = [(entry, iter(successors(entry)))]
    while stack:
        node, pending = stack[-1]
        for successor in pending:
            if successor not in parents:
                parents[successor] = node
                stack.append((successor, iter(successors(successor))))
                break
        else:
            postorder.append(stack.pop()[0])
    return parents, postorder


class Dominators(Generic[Node]):
    """Built by the semi-NCA algorithm, without recursion. Nodes that `entry` does not reach are left out."""

    def __init__(self, entry: Node, successors: Callable[[Node], Iterable[Node]]) -> None:
        parents, postorder = depth_first(entry, successors)
        self.entry = entry
        #: The reachable nodes in reverse postorder.
        self.order = postorder[::-1]
        #: The immediate dominator of every reachable node but the entry.
        self.idom = _immediate_dominators(parents, successors)
        #: The nodes that each node immediately dominates, in reverse postorder.
        self.children: dict[Node, list[Node]] = {node: [] for node in self.order}
        for node in self.order[1:]:
            self.children[self.idom[node]].append(node)
        entered, left = depth_first(entry, self.children.__getitem__)
        #: The reachable nodes in preorder of the dominator tree.
        self.preorder = list(entered)
        self._entered = {node: index for index, node in enumerate(entered)}
        self._left = {node: index for index, node in enumerate(left)}

    def reaches(self, node: Node) -> bool:
        return node in self._entered

    def dominates(self, a: Node, b: Node) -> bool:
        """Whether every path from the entry to `b` passes `a`. A node dominates itself and all unreachable nodes."""
        if b not in self._entered:
            return True
        return a in self._entered and self._entered[a] <= self._entered[b] and self._left[a] >= self._left[b]

    def common(self, a: Node, b: Node) -> Node:
        """The nearest node that dominates both."""
        while not self.dominates(a, b):
            a = self.idom[a]
        return a


def _immediate_dominators(parents: dict[Node, Node], successors: Callable[[Node], Iterable[Node]]) -> dict[Node, Node]:
    nodes = list(parents)
    number = {node: index for index, node in enumerate(nodes)}
    predecessors: list[list[int]] = [[] for _ in nodes]
    for index, node in enumerate(nodes):
        for successor in successors(node):
            predecessors[number[successor]].append(index)
    idom = [number[parent] for parent in parents.values()]
    semi = _semidominators(idom, predecessors)
    for index in range(1, len(nodes)):
        while idom[index] > semi[index]:
            idom[index] = idom[idom[index]]
    return {nodes[index]: nodes[idom[index]] for index in range(1, len(nodes))}


def _semidominators(parents: list[int], predecessors: list[list[int]]) -> list[int]:
    """Nodes are preorder numbers. `lowest[n]` is the least semidominator from `n` up to just below `ancestor[n]`."""
    ancestor = parents.copy()
    semi = list(range(len(parents)))
    lowest = semi.copy()
    for node in range(len(parents) - 1, 0, -1):
        for source in predecessors[node]:
            path = [source]
            while ancestor[path[-1]] > node:
                path.append(ancestor[path[-1]])
            for above, below in zip(path[:0:-1], path[-2::-1], strict=True):
                lowest[below] = min(lowest[below], lowest[above])
                ancestor[below] = ancestor[above]
            semi[node] = min(semi[node], lowest[source])
        lowest[node] = semi[node]
    return semi
