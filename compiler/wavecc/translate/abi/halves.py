"""A half that travels as a float. Where the mode may flush its denormals, the instructions would lose them."""

from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Node
from wavecc.ir.instructions import Local
from wavecc.lower.floats.modes import keeps_denormals
from wavecc.lower.floats.nans import is_canonical

_EXPONENT, _FRACTION = 0x7C00, 0x3FF
_SMALLEST, _SMALLEST_NORMAL = 2.0**-24, 2.0**-14
_FLUSHING = ("fadd", "fsub", "fmul", "fdiv", "fma", "fcmp_", "fpext", "sqrt", "canonicalize", "minnum", "maxnum")


def to_float(g: Graph, half: Node) -> Node:
    converted = g.make("fpext", half, width=32)
    if keeps_denormals(g, 16) or is_canonical(g, half):
        return converted
    magnitude = g.make("fmul", g.make("uitofp", g.zext(g.make("and", half, _FRACTION)), width=32), _SMALLEST)
    is_denormal = g.make("icmp_eq", g.make("and", half, _EXPONENT), 0)
    return g.make("select", is_denormal, g.make("copysign", magnitude, half), converted)


def from_float(g: Graph, register: Node, value: Local) -> Node:
    """`value` is the argument or call that the half is part of."""
    converted = g.make("fptrunc", register, width=16)
    if keeps_denormals(g, 16) or _is_only_computed_with(value):
        return converted
    magnitude = g.make("fabs", register)
    fraction = g.slice(g.make("fptoui", g.make("fmul", magnitude, 1 / _SMALLEST), width=32), 0, 16)
    is_denormal = g.make("fcmp_olt", magnitude, _SMALLEST_NORMAL)
    return g.make("select", is_denormal, g.make("copysign", fraction, register), converted)


def _is_only_computed_with(value: Local) -> bool:
    """By operations that may flush their operands anyway."""
    users = list(value.users)
    for user in users:
        if user.op in ("fneg", "fabs", "extractelement"):
            users += user.users
        elif not user.op.startswith(_FLUSHING):
            return False
    return True
