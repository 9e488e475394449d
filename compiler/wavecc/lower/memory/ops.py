"""The generic operations on memory and addresses."""

from wavecc.analysis.domains.known_bits import KnownBits, high_mask
from wavecc.graph.deferred import DEFERRED
from wavecc.graph.graph import Graph, Op
from wavecc.graph.nodes import READS, SCALAR, VECTOR, WRITES, Node
from wavecc.lower.memory.access import load_bank

# No lane's scratch memory is larger than 2^21 bytes, and a frame starts at a multiple of 4.
STACK_ADDRESS = KnownBits(32, high_mask(32, 11) | 3)

OPS = {
    "load": Op(load_bank, READS),
    "store": Op(SCALAR, WRITES, width=0),
    "deferred": DEFERRED,
    # Its operand, of which `detail` has the known bits and the count of sign bits.
    "bounded": Op(
        SCALAR,
        known=lambda node: node.detail[0].both(node.args[0].known),
        sign_bits=lambda node: int(node.detail[1]),
    ),
    # Its operand, whose users are to run on the vector unit.
    "in_vgprs": Op(VECTOR, known=lambda node: node.args[0].known),
    # Each lane's address for a stack register that counts the bytes of a whole wave.
    "frame": Op(SCALAR, known=lambda node: STACK_ADDRESS),
    # `detail` is a `Symbol`.
    "symbol": Op(SCALAR),
}


def literal_symbol(g: Graph, node: Node) -> Node:
    return g.operand(node.detail)
