"""Finds which bits of each node matter, and drops the work that only serves the others."""

from collections.abc import Sequence

from wavecc.graph.graph import Graph
from wavecc.graph.nodes import WRITES, Node
from wavecc.ir.values import NO_FLAGS
from wavecc.rewrite.matcher import RuleSet

_WRAP_FLAGS = frozenset({"nuw", "nsw", "disjoint", "inbounds"})


def _operand_masks(g: Graph, node: Node, wanted: int) -> Sequence[int]:
    demanded = g.ops[node.op].demanded
    if demanded is None:
        return [arg.mask for arg in node.args]
    return [mask & arg.mask for mask, arg in zip(demanded(node, wanted), node.args, strict=True)]


def wanted_bits(g: Graph) -> dict[Node, int]:
    """For each live node, the bits that some user reads."""
    g.count_uses()
    wanted = dict.fromkeys(g.nodes(), 0)
    for node in reversed(list(wanted)):
        for arg, mask in zip(node.args, _operand_masks(g, node, wanted[node]), strict=True):
            if arg in wanted:
                wanted[arg] |= mask
    return wanted


def simplify_demanded(g: Graph) -> None:
    """Rules run as nodes are made. This adds what needs the whole graph: true use counts, and bits that none reads."""
    wanted = wanted_bits(g)

    def visit(old: Node, args: tuple[Node, ...]) -> Node:
        mask = wanted[old]
        masks = _operand_masks(g, old, mask)
        args = tuple(_with_bits(g, g.rulebook.bypass, *pair) for pair in zip(args, masks, strict=True))
        if mask == old.mask or old.effect == WRITES:
            return g.copy(old, args)
        # The operands' other bits may have changed, and with them whether the result wraps.
        node = g.build(old.op, old.width, args, old.flags - _WRAP_FLAGS or NO_FLAGS, old.detail)
        return _with_bits(g, g.rulebook.demanded, node, mask)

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
