"""Prints one block's graph, for -print-after and -view-dags."""

from collections.abc import Mapping

from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Node
from wavecc.mir.operands import Reg

_BANKS = ("s", "v", "v*")


def operation_text(node: Node) -> str:
    if node.op == "machine":
        return " ".join([node.detail.opcode.name, *(f"{name}:{value}" for name, value in node.detail.modifiers)])
    return " ".join([node.op, *sorted(node.flags)])


def leaf_text(node: Node) -> str:
    if node.op == "operand":
        return str(node.detail.virtual or node.detail.physical) if isinstance(node.detail, Reg) else str(node.detail[0])
    return node.op if node.bits is None else hex(node.bits)


def node_text(node: Node, names: Mapping[Node, str]) -> str:
    result = f"{names[node]}: {_BANKS[node.bank]} i{node.width} = " if node.width else ""
    return f"{result}{operation_text(node)} {', '.join(names.get(arg) or leaf_text(arg) for arg in node.args)}".rstrip()


def print_graph(g: Graph) -> str:
    """A node's bank is `s`, `v`, or `v*` if its lanes may differ."""
    names = {node: f"t{number}" for number, node in enumerate(g.nodes())}
    lines = []
    for region in g.regions:
        lines += [f"bb.{region.block.number}:", *(f"  {node_text(node, names)}" for node in region.nodes)]
    return "\n".join(lines) + "\n"
