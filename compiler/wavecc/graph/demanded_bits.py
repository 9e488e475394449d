"""Finds which bits of each node matter, and drops the work that only serves the others."""

from operator import and_

from wavecc.graph.graph import Graph
from wavecc.graph.nodes import WRITES, Node
from wavecc.ir.values import NO_FLAGS
from wavecc.rewrite.matcher import RuleSet

_WRAP_FLAGS = frozenset({"nuw", "nsw", "disjoint", "inbounds"})


def _demands(g: Graph) -> tuple[dict[Node, int], dict[Node, list[int]]]:
    """For each live node, the bits that some user reads; and if it may read only some bits of an operand, which."""
    g.count_uses()
    wanted = dict.fromkeys(g.nodes(), 0)
    read = {}
    for node in reversed(list(wanted)):
        masks = [arg.mask for arg in node.args]
        if (demanded := g.ops[node.op].demanded) and (
            some := [*map(and_, demanded(node, wanted[node]), masks)]
        ) != masks:
            masks = read[node] = some
        for arg, mask in zip(node.args, masks, strict=True):
            if arg in wanted:
                wanted[arg] |= mask
    return wanted, read


def wanted_bits(g: Graph) -> dict[Node, int]:
    return _demands(g)[0]


def simplify_demanded(g: Graph) -> None:
    """Rules run as nodes are made. This adds what needs the whole graph: true use counts, and bits that none reads."""
    wanted, read = _demands(g)

    def visit(old: Node, args: tuple[Node, ...]) -> Node:
        if old in read:
            args = tuple([_with_bits(g, g.rulebook.bypass, *pair) for pair in zip(args, read[old], strict=True)])
        if wanted[old] == old.mask or old.effect == WRITES:
            return g.copy(old, args)
        # The operands' other bits may have changed, and with them whether the result wraps.
        node = g.build(old.op, old.width, args, old.flags - _WRAP_FLAGS or NO_FLAGS, old.detail)
        return _with_bits(g, g.rulebook.demanded, node, wanted[old])

    g.rebuild(visit)


def _with_bits(g: Graph, rules: RuleSet, node: Node, mask: int) -> Node:
    """A node that agrees with `node` on the bits of `mask`."""
    while mask != node.mask and node.args:
        if mask & ~(node.known.zeros | node.known.ones) == 0:
            return g.const(node.known.ones & mask, node.width)
        g.wanted = mask
        simpler = g.apply(rules, node)
        if simpler is None or simpler is node:
            break
        node = simpler
    return node
