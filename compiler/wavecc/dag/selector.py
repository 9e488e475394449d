"""Builds a graph for one block, takes it all the way to machine IR, and goes on to the next block."""

from wavecc.dag.boundary import DagTranslator
from wavecc.dag.graphviz import draw
from wavecc.dag.schedule import schedule
from wavecc.emit.emitter import Emitter
from wavecc.emit.pseudos import emit_region
from wavecc.graph.context import Context
from wavecc.graph.graph import Graph
from wavecc.lower.rulebook import rulebook
from wavecc.lower.select import select
from wavecc.lower.stages import assign_banks, combine, plan_memory, run_stages

# A node's bank follows from its operands as it is made, so one pass legalizes widths and operations for it.
STAGES = (
    ("dag-build", Graph.count_uses),
    ("dag-memory", plan_memory),
    ("dag-legalize", assign_banks),
    ("dag-combine", combine),
    ("dag-select", select),
    ("dag-schedule", schedule),
)


def select_function(context: Context) -> None:
    translator = DagTranslator(context)
    emitter = Emitter(context)
    for block in translator.order:
        g = Graph(context, rulebook())
        translator.translate_block(g, block)
        translator.end_block()
        run_stages(g, STAGES)
        if context.options.observe:
            context.options.observe("dag-dot", context.machine.name, lambda: draw(g))  # noqa: B023
        emit_region(emitter, g.region)
        translator.record_live_outs(emitter)
