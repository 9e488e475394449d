"""What becomes of each loaded value, which decides how it is best loaded."""

from collections import defaultdict

from wavecc.graph.bitfields import offset_of
from wavecc.graph.demanded_bits import wanted_bits
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Node

_DEEPEST = 4


class Usage:
    def __init__(self, g: Graph) -> None:
        self.wanted = wanted_bits(g)
        self._users: dict[Node, list[Node]] = defaultdict(list)
        self._signed_ends: set[tuple[Node, int]] = set()
        for node in g.nodes():
            for arg in node.args:
                self._users[arg].append(node)
            if node.op in ("sext", "sitofp"):
                part = node.args[0]
                is_slice = part.op == "slice"
                self._signed_ends.add((part.args[0], offset_of(part) + part.width) if is_slice else (part, part.width))

    def is_sign_extended(self, load: Node, end: int) -> bool:
        """Whether a part of the value that ends at this bit is."""
        return (load, end) in self._signed_ends

    def is_packed(self, value: Node, depth: int = _DEEPEST) -> bool:
        """Whether a narrow value is joined with others or stored, so that it need not have a register of its own."""
        for user in self._users[value]:
            is_joined = user.op == "concat" and sum(part.op not in ("const", "undef") for part in user.args) > 1
            if not is_joined and user.op not in ("store", "or"):
                is_placed = user.op == "concat" or (user.op == "shl" and user.args[1].bits is not None)
                if not (is_placed and depth > 1 and self.is_packed(user, depth - 1)):
                    return False
        return True
