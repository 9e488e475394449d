"""Recognizes work on the bytes of registers that one instruction can do: shuffles and dot products."""

from wavecc.graph.graph import Graph
from wavecc.graph.machine_nodes import machine
from wavecc.graph.nodes import Node
from wavecc.lower.modifiers import Field, field_of

# One byte of a register, or None for a zero.
Byte = tuple[Node, int] | None
DEEPEST_SHUFFLE = 5
_ZERO_SELECTOR = 0x0C


class _Tracer:
    """Follows bytes back through the operations that only move them, and counts those."""

    def __init__(self) -> None:
        self.absorbed: set[Node] = set()

    def bytes_of(self, node: Node, depth: int) -> list[Byte]:
        traced = self._through(node, depth + 1) if depth == 0 or (depth < DEEPEST_SHUFFLE and node.uses <= 1) else None
        if traced is None:
            traced = [(node, index) for index in range(4)]
        else:
            self.absorbed.add(node)
        return [None if node.known.umax >> 8 * index & 0xFF == 0 else byte for index, byte in enumerate(traced)]

    def _through(self, node: Node, depth: int) -> list[Byte] | None:
        op, constant = node.op, node.args[-1].bits if node.args else None
        if op in ("shl", "lshr", "fshr") and constant is not None and constant % 8 == 0:
            sources = [self.bytes_of(arg, depth) for arg in node.args[:-1]]
            count, zeros = constant // 8, [None] * 4
            if op == "shl":
                return [*zeros, *sources[0]][4 - count : 8 - count]
            return [*sources[-1], *(sources[0] if op == "fshr" else zeros)][count : count + 4]
        if op == "and" and constant is not None and all(byte in (0, 0xFF) for byte in constant.to_bytes(4)):
            return self.bytes_of(node.args[0], depth)  # the known zeros do the rest
        if op == "bswap":
            return self.bytes_of(node.args[0], depth)[::-1]
        if op == "pack":
            return [byte for arg in node.args for byte in self.bytes_of(arg, depth)[:2]]
        if op == "or":
            pairs = list(zip(*(self.bytes_of(arg, depth) for arg in node.args), strict=True))
            if not any(all(pair) for pair in pairs):
                return [first or second for first, second in pairs]
        return None


def shuffled_bytes(g: Graph, node: Node) -> Node | None:
    """v_perm_b32, if the node's bytes come from two registers and it saves instructions."""
    if not g.has("v_perm_b32") or node.width != 32:
        return None
    tracer = _Tracer()
    traced = tracer.bytes_of(node, 0)
    sources = list(dict.fromkeys(byte[0] for byte in traced if byte))
    if node in sources or not 0 < len(sources) <= 2 or any(source.bits is not None for source in sources):
        return None
    if traced == [(sources[0], index) for index in range(4)]:
        return sources[0]
    swaps = any(each.op == "bswap" for each in tracer.absorbed)
    if len(tracer.absorbed) < (2 if g.has("vop3-literal") else 3) and not swaps:
        return None
    selectors = [4 * sources.index(byte[0]) + byte[1] if byte else _ZERO_SELECTOR for byte in traced]
    return machine(g, "v_perm_b32", sources[-1], sources[0], int.from_bytes(selectors, "little"))


def _addends(node: Node) -> list[Node]:
    addends: list[Node] = []
    pending = list(node.args)
    while pending and len(addends) + len(pending) <= 9:
        addend = pending.pop()
        if addend.op == "add" and addend.uses <= 1:
            pending += addend.args
        else:
            addends.append(addend)
    return addends + pending


def _factors(node: Node) -> tuple[Field, Field] | None:
    """The fields that a product multiplies, if they are the same element of two registers."""
    if node.op not in ("umul24", "smul24", "mul") or node.uses > 1:
        return None
    first, second = map(field_of, node.args)
    return (first, second) if first and second and first[1:] == second[1:] else None


def dot_product(g: Graph, node: Node) -> Node | None:
    if not g.has("dot7-insts"):
        return None
    groups: dict[tuple[frozenset[Node], int, bool], dict[int, Node]] = {}
    addends = _addends(node)
    for addend in addends:
        if factors := _factors(addend):
            _, offset, size, is_signed = factors[0]
            groups.setdefault((frozenset(each.register for each in factors), size, is_signed), {})[offset] = addend
    for (_, size, is_signed), products in groups.items():
        kind = "i" if is_signed else "u"
        name = f"v_dot{32 // size}_{kind}32_{kind}{size}"
        others = [addend for addend in addends if addend not in products.values()]
        is_whole = sorted(products) == list(range(0, 32, size)) and len(others) + len(products) == len(addends)
        if is_whole and len(others) <= 1 and g.has(name):
            first, second = (field.register for field in _factors(products[0]) or ())
            return machine(g, name, first, second, *(others or [g.const(0)]))
    return None
