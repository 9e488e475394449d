"""Draws a block's graph in Graphviz's language. Chains are dashed."""

from wavecc.dag.schedule import chains
from wavecc.graph.graph import Graph
from wavecc.graph.printer import node_text


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def draw(g: Graph) -> str:
    nodes = g.region.nodes
    names = {node: f"t{number}" for number, node in enumerate(nodes)}
    after = chains(nodes)
    lines = [f"digraph {_quoted(f'{g.context.machine.name} bb.{g.region.block.number}')} {{", "  node [shape=box];"]
    for node, name in names.items():
        lines.append(f"  {name} [label={_quoted(node_text(node, names))}];")
        lines += [f"  {names[arg]} -> {name};" for arg in node.args if arg in names]
        lines += [f"  {names[earlier]} -> {name} [style=dashed];" for earlier in after.get(node, ())]
    return "\n".join([*lines, "}\n"])
