"""GlobalISel's passes. Rules see through block boundaries, and instructions stay in the order of the IR."""

from wavecc.emit.emitter import Emitter
from wavecc.emit.pseudos import emit_region
from wavecc.graph.context import Context
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import SCALAR, VECTOR, Node
from wavecc.isa.registers import VGPRS
from wavecc.lower.floats.ops import ARITHMETIC, SELECTING
from wavecc.lower.legality import verify_legality
from wavecc.lower.memory.merging import merge_accesses
from wavecc.lower.rulebook import rulebook
from wavecc.lower.select import select
from wavecc.mir.operands import Reg, Virtual
from wavecc.translate.blocks import BlockTranslator

_MOVES = frozenset({"slice", "concat", "widen", "pack", "select", "fneg", "fabs"})


def translate_function(context: Context) -> Graph:
    translator, g = BlockTranslator(context), Graph(context, rulebook())
    for block in translator.order:
        translator.translate_block(g, block)
        translator.end_block()
    g.count_uses()
    return g


def legalize(g: Graph) -> None:
    """Leaves what at least one of the two units can do."""
    merge_accesses(g)  # those that no earlier pass has lowered
    g.rebuild_for(g.phase if g.is_legal else g.rulebook.legalizing)
    verify_legality(g)


def select_banks(g: Graph) -> None:
    """Puts each value on a unit, and legalizes again for what that unit can do."""
    _move_float_phis(g)
    g.rebuild_for(g.rulebook.assigning_banks)
    verify_legality(g)


def select_instructions(g: Graph) -> None:
    select(g)
    emitter = Emitter(g.context)
    for region in g.regions:
        emit_region(emitter, region)


def _move_float_phis(g: Graph) -> None:
    """A uniform phi stays in SGPRs unless float arithmetic, which only the vector unit does, flows into it."""
    followers: dict[Node | Virtual | None, list[Node | Virtual | None]] = {}
    leaves = []
    for node in g.nodes():
        for arg in node.args:
            if arg.op == "operand" and isinstance(arg.detail, Reg):
                leaves.append(arg)
                followers.setdefault(arg.detail.virtual, []).append(arg)
            if arg.width > 1 and (node.op in _MOVES or node.op == "phi_input"):
                followers.setdefault(arg, []).append(node if node.width else node.detail.defs[0].virtual)
    reached: dict[Node | Virtual | None, None] = dict.fromkeys(
        node for node in g.nodes() if node.op in ARITHMETIC or node.op in SELECTING
    )
    pending = list(reached)
    for value in pending:
        if isinstance(value, Virtual):
            value.bank, value.file = VGPRS.prefix, VGPRS
        fresh = dict.fromkeys(each for each in followers.get(value, ()) if each not in reached)
        reached |= fresh
        pending += fresh
    for leaf in leaves:
        if leaf in reached and leaf.bank == SCALAR:
            leaf.bank = VECTOR
