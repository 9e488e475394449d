"""Builds a graph for one block, takes it all the way to machine IR, and goes on to the next block."""

from collections.abc import Iterator

from wavecc.dag.boundary import DagTranslator
from wavecc.emit.emitter import Emitter
from wavecc.emit.pseudos import emit_region
from wavecc.graph.context import Context
from wavecc.graph.graph import Graph
from wavecc.lower.rulebook import rulebook


def block_graphs(context: Context) -> Iterator[Graph]:
    """Each graph is emitted when the caller, which selects and schedules it, asks for the next."""
    translator, emitter = DagTranslator(context), Emitter(context)
    for block in translator.order:
        g = Graph(context, rulebook())
        translator.translate_block(g, block)
        translator.end_block()
        yield g
        emit_region(emitter, g.region)
        translator.record_live_outs(emitter)
