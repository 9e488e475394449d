"""The steps on a graph that both selectors take, each in its own order and on its own unit."""

from collections.abc import Callable, Iterable

from wavecc.graph.demanded_bits import simplify_demanded
from wavecc.graph.graph import Graph
from wavecc.graph.printer import print_graph
from wavecc.lower.memory.merging import merge_accesses

Stage = tuple[str, Callable[[Graph], None]]


def plan_memory(g: Graph) -> None:
    g.count_uses()
    merge_accesses(g)


def combine(g: Graph) -> None:
    """Rules run as nodes are made. This adds what needs the whole graph: true use counts, and bits that none reads."""
    if g.context.options.optimize:
        simplify_demanded(g)


def legalize(g: Graph) -> None:
    g.rules = g.rulebook.legalize
    g.rebuild()


def assign_banks(g: Graph) -> None:
    """Legalizes for the unit that each node's operands put it on."""
    g.rules = g.rulebook.banks
    g.rebuild()


def run_stages(g: Graph, stages: Iterable[Stage]) -> None:
    observe = g.context.options.observe
    for name, stage in stages:
        stage(g)
        if observe:
            observe(name, g.context.machine.name, lambda: print_graph(g))
