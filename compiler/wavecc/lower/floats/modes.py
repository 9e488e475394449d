"""What rules ask about the floating-point mode."""

from wavecc.abi.launch import Mode
from wavecc.entry.float_mode import KEEPS_OPERANDS, KEEPS_RESULTS
from wavecc.graph.graph import Graph
from wavecc.ir.denormals import denormal_mode
from wavecc.ir.types import DOUBLE, FLOAT


def mode(g: Graph) -> Mode:
    return g.context.machine.launch.mode


def _kept(g: Graph, width: int) -> int:
    return mode(g).bits >> (4 if width == 32 else 6) & (KEEPS_OPERANDS | KEEPS_RESULTS)


def flushes(g: Graph, width: int) -> bool:
    """Whether denormal operands and results are both sure to become zeros."""
    return not _kept(g, width)


def flushes_only_operands(g: Graph, width: int) -> bool:
    return _kept(g, width) == KEEPS_RESULTS


def keeps_denormals(g: Graph, width: int) -> bool:
    """Whether the function is sure to run with denormals, whoever calls it."""
    return denormal_mode(g.context.source.attributes, FLOAT if width == 32 else DOUBLE) == ("ieee", "ieee")


def can_mix(g: Graph) -> bool:
    """Whether the multiply-add that `fused` picks for float can read halves too."""
    return g.has("mad-mix-insts" if g.has("v_mad_f32") and flushes(g, 32) else "fma-mix-insts")
