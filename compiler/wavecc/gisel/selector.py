"""Translates the whole function, then runs each pass over all of it.

Rules see through block boundaries, and instructions stay in the order of the IR.
"""

from wavecc.emit.emitter import Emitter
from wavecc.emit.pseudos import emit_region
from wavecc.graph.context import Context
from wavecc.graph.graph import Graph
from wavecc.lower.rulebook import rulebook
from wavecc.lower.select import select
from wavecc.lower.stages import assign_banks, combine, legalize, plan_memory, run_stages
from wavecc.translate.blocks import BlockTranslator

STAGES = (
    ("irtranslator", Graph.count_uses),
    ("loadstore-opt", plan_memory),
    ("legalizer", legalize),
    ("postlegalizer-combiner", combine),
    ("regbankselect", assign_banks),
    ("regbank-combiner", combine),
    ("instruction-select", select),
)


def select_function(context: Context) -> None:
    translator = BlockTranslator(context)
    g = Graph(context, rulebook())
    for block in translator.order:
        translator.translate_block(g, block)
        translator.end_block()
    run_stages(g, STAGES)
    emitter = Emitter(context)
    for region in g.regions:
        emit_region(emitter, region)
