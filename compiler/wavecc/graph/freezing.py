"""`freeze`. Poison is computed like any other value, so it only has to hide what was deduced from broken promises."""

from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Node

_PROMISES = frozenset({"nnan", "ninf", "nsw", "nuw", "disjoint", "inbounds", "nonzero"})
MOST_VISITED = 32


def frozen(g: Graph, node: Node) -> Node:
    if node.op == "concat":
        return g.concat([frozen(g, part) for part in node.args])
    if node.op == "undef":
        return g.const(0, node.width)
    # All that can be known of one bit is its value, and then it is a constant.
    return opaque(g, node) if node.width > 1 and _may_rest_on_promise(node) else node


def opaque(g: Graph, node: Node) -> Node:
    """The same bits, of which nothing is known and which no rule looks through."""
    return g.slice(g.make("frozen", g.anyext(node)), 0, node.width)


def _may_rest_on_promise(root: Node) -> bool:
    pending = [root]
    for node in pending:
        if len(pending) > MOST_VISITED or _makes_promise(node):
            return True
        if node.op not in ("frozen", "load") and not node.effect:
            pending += [arg for arg in node.args if arg.bits is None and arg not in pending]
    return False


def _makes_promise(node: Node) -> bool:
    if node.op in ("shl", "lshr", "ashr"):
        return node.width not in (32, 64) and node.args[1].known.umax >= node.width
    if node.op == "operand":  # nothing says how another block came to know this
        return node.sign_bits > 1 or bool(node.known.zeros | node.known.ones)
    return node.op == "bounded" or not _PROMISES.isdisjoint(node.flags)
