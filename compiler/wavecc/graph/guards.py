"""The functions that every back-end rule can call."""

from wavecc.analysis.domains.known_bits import low_mask
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import SCALAR, Node
from wavecc.ir.integers import signed

__all__ = ["low_mask", "signed"]


def has(g: Graph, name: str) -> bool:
    return g.has(name)


def const(g: Graph, number: int | float, width: int = 32) -> Node:
    return g.const(number, width)


def one_use(*nodes: Node) -> bool:
    return all(node.uses <= 1 for node in nodes)


def is_scalar(*nodes: Node) -> bool:
    return all(node.bank == SCALAR for node in nodes)


def is_const(*nodes: Node) -> bool:
    return all(node.bits is not None for node in nodes)


def inline(g: Graph, bits: int, slot_type: str = "b32") -> bool:
    return g.is_inline(bits, slot_type)


def fits_unsigned(bits: int, *nodes: Node) -> bool:
    return all(node.known.umax >> bits == 0 for node in nodes)


def fits_signed(bits: int, *nodes: Node) -> bool:
    return all(node.width - node.sign_bits < bits for node in nodes)


def nonnegative(*nodes: Node) -> bool:
    return all(node.known.is_nonnegative for node in nodes)


def is_power_of_two(number: int) -> bool:
    return number > 0 and not number & (number - 1)


def is_low_mask(number: int) -> bool:
    return number > 0 and is_power_of_two(number + 1)


def log2(number: int) -> int:
    return number.bit_length() - 1


def low(g: Graph, node: Node) -> Node:
    """The low half of a node."""
    return g.slice(node, 0, node.width // 2)


def high(g: Graph, node: Node) -> Node:
    return g.slice(node, node.width // 2, node.width // 2)


def invert(g: Graph, node: Node) -> Node:
    return g.make("xor", node, -1)


def unclobbered(g: Graph, read: Node) -> bool:
    """Whether a read can be repeated here: it is of this block, and nothing has been written since."""
    chain = g.region.last_write if read.effect else None
    return g.made(read.op, read.width, read.args, read.flags, read.detail, chain) is read
