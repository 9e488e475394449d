"""Covers a legal graph with machine instructions, taking the first rule that matches from each root down."""

from wavecc.errors import UnsupportedError
from wavecc.graph import pseudos
from wavecc.graph.graph import Graph, Region
from wavecc.graph.nodes import DIVERGENT, WRITES, Node
from wavecc.lower.modifiers import fold_modifiers

# These name registers or constants, or write their own machine IR. A rule may still take them.
_NEED_NO_INSTRUCTION = frozenset({"const", "undef", "operand", "slice", "concat", "widen", "result", *pseudos.OPS})
_SELECTED = frozenset({"machine", "modified", "scc"})


def choose(g: Graph, node: Node) -> Node:
    """What a node is selected to. The result, or its operands, may still be generic."""
    if node.op in _SELECTED:
        return node
    chosen = g.apply(g.rulebook.select, node)
    if chosen is None and node.op not in _NEED_NO_INSTRUCTION:
        operands = ", ".join(f"i{arg.width}" for arg in node.args)
        raise UnsupportedError(f"{g.target.cpu} has no instruction for {node.op} i{node.width} of {operands}")
    return chosen or node


def select(g: Graph) -> None:
    """Replaces each block's nodes with machine nodes, in the order of the generic nodes that they come from."""
    g.count_uses()
    generic = {region: list(region.nodes) for region in g.regions}
    chosen = _choose_needed(g, generic)
    placed: dict[Node, Node] = {}

    def place(node: Node, region: Region) -> Node:
        if node not in placed:
            if chosen[node] is not node:
                placed[node] = place(chosen[node], region)
                _inherit_facts(placed[node], node)
            else:
                placed[node] = node
                if node.args or node.effect or node.op == "machine" or node.op in pseudos.OPS:
                    node.args = tuple([place(arg, region) for arg in node.args])
                    region.nodes.append(node)
        return placed[node]

    for region, nodes in generic.items():
        region.nodes = []
        for node in nodes:
            if node in chosen:
                place(node, region)


def _inherit_facts(selected: Node, generic: Node) -> None:
    """Later blocks learn about a value from the node that computes it."""
    if selected.op == "machine" and selected.width == generic.width:
        selected.known, selected.sign_bits = generic.known, generic.sign_bits
    if generic.bank != DIVERGENT and selected.bank == DIVERGENT:
        selected.bank = generic.bank


def _choose_needed(g: Graph, generic: dict[Region, list[Node]]) -> dict[Node, Node]:
    home = {node: region for region, nodes in generic.items() for node in nodes}
    pending = [(node, region) for node, region in home.items() if node.effect == WRITES]
    chosen: dict[Node, Node] = {}
    while pending:
        node, region = pending.pop()
        if node in chosen:
            continue
        g.region = region = home.get(node, region)
        tree = chosen[node] = choose(g, node) if node.args or node.effect or node in home else node
        if tree is not node:
            pending.append((tree, region))
            continue
        if node.op == "machine":
            node.args = fold_modifiers(g, node)
        pending += [(arg, region) for arg in node.args]
    return chosen
