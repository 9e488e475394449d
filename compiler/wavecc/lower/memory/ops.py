"""The generic operations on memory and addresses."""

from wavecc.analysis.domains.known_bits import KnownBits, high_mask
from wavecc.lower.emit import Emitter
from wavecc.lower.graph import Graph
from wavecc.lower.memory.access import load_bank
from wavecc.lower.memory.deferred import DEFERRED
from wavecc.lower.nodes import PURE, READS, SCALAR, VECTOR, WRITES, Node, Op
from wavecc.mir import pseudo
from wavecc.mir.operands import Operand, Symbol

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
    # `detail` is the relocation.
    "symbol": Op(SCALAR),
    "pc_relative": Op(SCALAR),
}


def literal_symbol(g: Graph, node: Node) -> Node:
    return g.operand(Symbol(node.detail))


def relative_address(g: Graph, node: Node) -> Node:
    """Each literal's offset makes up for its distance from the address that s_getpc_b64 gives."""

    def emit(emitter: Emitter, _: Node) -> list[Operand]:
        result = emitter.function.new_register("s", 2)
        emitter.add(pseudo.pc_relative(result, Symbol(f"{node.detail}@lo+4"), Symbol(f"{node.detail}@hi+12")))
        return [result]

    return g.pseudo(emit, width=64, effect=PURE)
