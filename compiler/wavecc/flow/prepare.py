"""Readies the control flow of an IR function for selection."""

from collections.abc import Callable

from wavecc.analysis.cfg.uniformity import Uniformity
from wavecc.errors import UnsupportedError
from wavecc.flow import canonical_cfg
from wavecc.flow.simplify_cfg import convert_to_selects, simplify_cfg
from wavecc.flow.switches import lower_switch
from wavecc.ir.module import Function
from wavecc.ir.values import Value


def reshape(function: Function, optimize: bool = True) -> None:
    """Afterwards the graph is reducible, with two-way branches, one exit, and a preheader and a latch to each loop."""
    for block in list(function.blocks):
        if block.terminator.op == "switch":
            lower_switch(block)
        elif block.terminator.op not in ("br", "ret", "unreachable"):
            raise UnsupportedError(f"the terminator '{block.terminator.op}' is not supported")
    if len(function.blocks) > 1:
        simplify_cfg(function)
        canonical_cfg.unify_exits(function)
        while optimize and convert_to_selects(function):
            simplify_cfg(function)
        canonical_cfg.make_reducible(function)
        canonical_cfg.add_preheaders_and_latches(function)


def find_divergence(function: Function, is_source: Callable[[Value], bool]) -> Uniformity:
    """Afterwards a value that leaves a loop passes through a phi wherever lanes may leave in different iterations."""
    nest = canonical_cfg.loop_nest(function)
    closing = canonical_cfg.close_loops(nest)
    uniformity = Uniformity(function, nest, is_source)
    for phi in closing:
        if phi.block not in uniformity.joins and len(set(phi.args)) == 1:
            phi.replace_all_uses(phi.args[0])
            phi.erase()
    return uniformity
