"""Finds the loads, and the stores, of one block that share a base and can be moved next to each other."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from wavecc.graph.nodes import PURE, READS, VECTOR, WRITES, Node
from wavecc.lower.memory.access import Access, can_be_scalar, may_alias, size_of
from wavecc.lower.memory.usage import Usage

# These keep the work linear in the size of a block.
MOST_OPEN_GROUPS = 16
MOST_CROSSED = 64


@dataclass(eq=False)
class Group:
    """A load may move up to the first member, and a store down to the last."""

    members: list[Node] = field(default_factory=list)
    crossed: set[Node] = field(default_factory=set)  # for loads: the stores that may end up after the first member


class Grouping:
    def __init__(self, nodes: Sequence[Node], usage: Usage, merges: bool) -> None:
        self._usage = usage
        self.groups: list[Group] = []
        self.forwarded: dict[Node, Node] = {}  # for a load, the store that wrote all of it
        self._fixed: dict[Hashable, Group] = {}
        self._loads: dict[Hashable, Group] = {}
        self._stores: dict[Hashable, Group] = {}
        for node in nodes:
            if node.op in ("load", "store") and not node.detail.is_atomic:
                self._add(node, stands_alone=node.detail.is_volatile or not merges)
                continue
            if node.op in ("load", "store"):
                self.groups.append(Group([node]))
            if node.effect == WRITES:
                self._loads.clear()
            if node.effect in (READS, WRITES):
                self._stores.clear()

    def _add(self, node: Node, stands_alone: bool) -> None:
        key = self._key(node)
        if node.op == "load" and not stands_alone and (source := self._source(node)):
            self.forwarded[node] = source
            return
        for other, group in list(self._stores.items()):
            stays_open = other == key and not stands_alone
            if not stays_open and any(may_alias(member, node) for member in group.members):
                del self._stores[other]
        open_groups = self._stores if node.op == "store" else self._fixed if node.effect == PURE else self._loads
        joined = self._join({} if stands_alone else open_groups, key, node)
        if node.op == "store":
            for group in self._loads.values():
                group.crossed.update(joined.members)

    def _join(self, open_groups: dict[Hashable, Group], key: Hashable, node: Node) -> Group:
        group = open_groups.pop(key, None)
        is_full = group and open_groups is not self._fixed and len(group.members) + len(group.crossed) >= MOST_CROSSED
        if group is None or is_full or any(may_alias(store, node) for store in group.crossed):
            group = Group()
            self.groups.append(group)
        group.members.append(node)
        open_groups[key] = group
        if len(open_groups) > MOST_OPEN_GROUPS and open_groups is not self._fixed:
            del open_groups[next(iter(open_groups))]
        return group

    def _source(self, load: Node) -> Node | None:
        """The last store that a load overlaps, if it holds the whole value."""
        for group in self._stores.values():
            for store in reversed(group.members):
                if may_alias(store, load):
                    inside = 0 <= load.detail.offset - store.detail.offset <= size_of(store) - size_of(load)
                    same_place = store.args[0] is load.args[0] and store.detail.space == load.detail.space
                    return store if inside and same_place and store.args[1].bank <= max(load.bank, VECTOR) else None
        return None

    def _key(self, node: Node) -> Hashable:
        access: Access = node.detail
        kind: Hashable = "scalar"
        if node.op == "store" or not can_be_scalar(node):
            # A value that lies across two registers of a wide access would cost more to shift than is saved.
            kind = access.offset % 4 if size_of(node) >= 4 else 0
            if node.op == "load" and size_of(node) < 4 and not self._usage.is_packed(node):
                kind = node  # by itself it is extended for free
        return node.op, node.args[0], access.space, access.policy, kind
