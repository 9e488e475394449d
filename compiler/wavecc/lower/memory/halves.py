"""The d16 instructions, which load or store one half of a register."""

from wavecc.graph.deferred import data_position, loaded_bits, sources, stored_bits
from wavecc.graph.graph import Graph
from wavecc.graph.guards import unclobbered
from wavecc.graph.machine_nodes import machine
from wavecc.graph.nodes import WRITES, Node


def load_into_half(g: Graph, load: Node, other_half: Node, is_high: bool) -> Node | None:
    """A narrow load again, keeping the other half of a register. With SRAM ECC it would be cleared instead."""
    if not loaded_bits(load) or load.uses > 1 or load.effect == WRITES or not unclobbered(g, load):
        return None
    name = load.detail.opcode.halves[is_high]
    if not name or (g.has("sramecc-support") and "sramecc" not in g.target.disabled):
        return None
    detail = load.detail._replace(opcode=g.opcodes[name], keywords=(*load.detail.keywords, None))
    return g.build("deferred", 32, (*load.args, other_half), load.flags, detail)


def store_high_half(g: Graph, store: Node) -> Node | None:
    name = store.detail.opcode.halves[1]
    if not stored_bits(store) or not name:
        return None
    value = store.args[data_position(store)]
    if value.op not in ("lshr", "ashr") or value.args[1].bits != 16 or value.width != 32:
        return None
    operands = sources(store)
    operands[store.detail.opcode.data] = value.args[0]
    return machine(g, name, *operands, **dict(store.detail.modifiers))


def is_far_load(node: Node) -> bool:
    """A load into the other half of its register would wait for it, where two loads and a pack overlap."""
    return loaded_bits(node) > 0 and node.detail.opcode.unit == "vmem"
