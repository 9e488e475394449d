"""Vector elements at a variable index: by relative register addressing where it can be used, and else by selects."""

from collections.abc import Sequence

from wavecc.graph.graph import Graph
from wavecc.graph.machine_nodes import machine
from wavecc.graph.nodes import DIVERGENT, SCALAR, Node

# Up to this many choices, comparing the index with each is no longer than testing its bits.
LONGEST_SELECT_CHAIN = 3
FEWEST_INDEXED_CHOICES = 5
MOST_INDEXED_BITS = 1024


def _is_worth_indexing(choices: Sequence[Node], index: Node) -> bool:
    width = choices[0].width
    is_tuple = width % 32 == 0 and width * len(choices) <= MOST_INDEXED_BITS
    return is_tuple and len(choices) >= FEWEST_INDEXED_CHOICES and index.bank != DIVERGENT


def _register_numbers(g: Graph, choices: Sequence[Node], index: Node) -> list[Node]:
    """An index that is out of range only gives poison, so it must not reach other registers."""
    size = choices[0].width // 32
    first = g.make("mul", g.make("umin", index, len(choices) - 1), size)
    return [g.make("add", first, offset) for offset in range(size)]


def element_at(g: Graph, choices: Sequence[Node], index: Node) -> Node:
    """Any of the choices if the index is out of range."""
    whole = g.concat(choices) if _is_worth_indexing(choices, index) else None
    if whole and can_index(g, whole, index):
        return g.concat([g.make("read_indexed", whole, each) for each in _register_numbers(g, choices, index)])
    return selected_element(g, choices, index)


def with_element_at(g: Graph, choices: Sequence[Node], value: Node, index: Node) -> Sequence[Node]:
    whole = g.concat(choices) if _is_worth_indexing(choices, index) else None
    if whole and can_index(g, whole, value, index):
        for register, number in zip(g.split(value), _register_numbers(g, choices, index), strict=True):
            whole = g.make("write_indexed", whole, register, number)
        return g.split(whole, value.width)
    return with_selected_element(g, choices, value, index)


def can_index(g: Graph, *operands: Node) -> bool:
    """GFX9 has no relative addressing of VGPRs in one instruction."""
    return operands[-1].bank != DIVERGENT and (g.has("movrel") or all(each.bank == SCALAR for each in operands))


def selected_element(g: Graph, choices: Sequence[Node], index: Node) -> Node:
    if len(choices) <= LONGEST_SELECT_CHAIN:
        chosen = choices[0]
        for number, choice in enumerate(choices[1:], 1):
            chosen = g.make("select", g.make("icmp_eq", index, number), choice, chosen)
        return chosen
    for bit in range((len(choices) - 1).bit_length()):
        is_odd = g.make("icmp_uge", index, 1 << bit) if len(choices) == 2 else g.slice(index, bit, 1)
        pairs = [choices[at : at + 2] for at in range(0, len(choices), 2)]
        choices = [g.make("select", is_odd, pair[-1], pair[0]) for pair in pairs]
    return choices[0]


def with_selected_element(g: Graph, choices: Sequence[Node], value: Node, index: Node) -> list[Node]:
    return [g.make("select", g.make("icmp_eq", index, number), value, old) for number, old in enumerate(choices)]


def relative_move(g: Graph, node: Node) -> Node:
    unit = "s" if node.bank == SCALAR else "v"
    if node.op == "read_indexed":
        return machine(g, f"{unit}_movrels_b32", *node.args)
    whole, value, index = node.args
    return machine(g, f"{unit}_movreld_b32", value, whole, index, width=node.width)
