"""The parts of select.rules that do not fit on a line."""

from wavecc.graph.graph import Graph
from wavecc.graph.guards import unclobbered
from wavecc.graph.machine_nodes import machine
from wavecc.graph.nodes import DIVERGENT, Node


def select_ballot(g: Graph, condition: Node) -> Node:
    """A vector comparison leaves zeros in the inactive lanes, until exec changes. Any other mask may not.

    Only a pixel shader changes exec within a block, when it leaves whole-quad mode.
    """
    size = g.target.wave_size
    is_comparison = condition.op.startswith(("icmp_", "fcmp_")) and condition.bank == DIVERGENT
    if is_comparison and unclobbered(g, condition) and g.context.machine.convention != "amdgpu_ps":
        return g.pseudo("read_mask", condition, width=size)
    active = g.operand(g.context.machine.exec, size)
    if condition.bits:
        return machine(g, f"s_mov_b{size}", active)
    return machine(g, f"s_and_b{size}", g.pseudo("copy_to_sgprs", condition, width=size), active)
