"""What the hardware's operations can return: whether a value is never NaN, never signalling, or canonical."""

from wavecc.analysis.domains import float_classes as fc
from wavecc.analysis.domains.float_analysis import MAX_DEPTH, FloatAnalysis
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Node
from wavecc.ir.types import float_format
from wavecc.ir.values import Value
from wavecc.lower.floats.modes import flushes_only_operands, keeps_denormals, mode
from wavecc.lower.floats.ops import ARITHMETIC, SELECTING

_NUMBER = fc.ANY & ~fc.NAN
_ALWAYS_FINITE = ("v_cubeid_f32",)


class _HardwareFloats(FloatAnalysis):
    quiets = True

    def __init__(self, g: Graph) -> None:
        self.mode = mode(g)
        self.assumes_no_nans = g.context.source.attributes.get("no-nans-fp-math") == "true"

    def classes(self, value: Value, depth: int = 0) -> int:
        if value.op in SELECTING and not self.mode.ieee and depth < MAX_DEPTH:
            # Outside IEEE mode these return an operand as it is.
            found = super().classes(value, depth)
            passed = (self.classes(arg, depth + 1) & fc.SNAN for arg in value.args if found & fc.NAN)
            return found | (fc.SNAN if any(passed) else 0)
        found = super().classes(value, depth)
        return found & _NUMBER if self.assumes_no_nans and value.op != "const" else found

    def other(self, value: Value, depth: int) -> int:
        assert isinstance(value, Node)
        match value.op:
            case "clamp":
                can_be_nan = not self.mode.dx10_clamp and self.classes(value.args[0], depth) & fc.NAN
                return fc.ZERO | fc.POS_SUBNORMAL | fc.POS_NORMAL | (fc.QNAN if can_be_nan else 0)
            case "fmad":
                return self.result(value, self.arithmetic("fma", value, depth) or fc.ANY)
            case "fmed3" | "rcp" | "frexp_mant":
                can_be_nan = any(self.classes(arg, depth) & fc.NAN for arg in value.args)
                return _NUMBER | (fc.QNAN if can_be_nan else 0)
            case "float_instruction" if value.detail in _ALWAYS_FINITE:
                return fc.FINITE
        if _is_computed(value):
            return fc.ANY & ~fc.SNAN
        has_clear_exponent_bit = value.known.zeros & float_format(value.type).exponent_mask
        return fc.FINITE if has_clear_exponent_bit else fc.ANY


def _is_computed(node: Node) -> bool:
    """Whether a float is the result of arithmetic, or one half of the result of packed arithmetic."""
    is_half = node.op == "slice" and node.width == 16 and node.args[1].bits in (0, 16)
    if is_half:
        node = node.args[0]
        node = node.args[0] if node.op == "lshr" and node.args[1].bits == 16 else node
    return node.op in ARITHMETIC and node.op.startswith("pk_") == is_half


def never_nan(g: Graph, *nodes: Node) -> bool:
    return all(map(_HardwareFloats(g).never_nan, nodes))


def never_snan(g: Graph, *nodes: Node) -> bool:
    return all(map(_HardwareFloats(g).never_snan, nodes))


def is_canonical(g: Graph, node: Node, depth: int = 0) -> bool:
    """Whether `canonicalize` would change nothing: no signalling NaN, and no denormal that the mode flushes."""
    if _is_computed(node):
        return not flushes_only_operands(g, node.width)
    if node.op in SELECTING and mode(g).ieee and g.has("min-max-denormal-modes"):
        return True  # before GFX9, a minimum or maximum ignores the denormal mode
    passed = {"fneg": node.args, "fabs": node.args, "copysign": node.args[:1], "select": node.args[1:]}
    operands = node.args if node.op in SELECTING else passed.get(node.op)
    if operands and depth < MAX_DEPTH and all(is_canonical(g, arg, depth + 1) for arg in operands):
        return True
    unwanted = fc.SNAN if keeps_denormals(g, node.width) else fc.SNAN | fc.SUBNORMAL
    return not _HardwareFloats(g).classes(node) & unwanted


def quieted(g: Graph, node: Node) -> Node:
    """An operand for a minimum or maximum that must pass over every NaN. In IEEE mode they stop at signalling ones."""
    return g.make("canonicalize", node) if mode(g).ieee and not never_snan(g, node) else node
