"""The parts of combine.rules that do not fit on a line."""

from wavecc.analysis.domains.float_analysis import MAX_DEPTH
from wavecc.analysis.domains.float_classes import QNAN, classify
from wavecc.graph.graph import Graph
from wavecc.graph.guards import inline
from wavecc.graph.nodes import Node
from wavecc.ir.floats import EQUAL, GREATER, LESS, PREDICATES, UNORDERED
from wavecc.ir.types import float_format
from wavecc.isa.constants import float_bits
from wavecc.lower.floats.conversions import resized
from wavecc.lower.floats.modes import keeps_denormals, mode
from wavecc.lower.floats.nans import is_canonical, never_nan, never_snan
from wavecc.lower.floats.ops import COMPARISONS, ROUNDINGS, SELECTING

_BY_RELATIONS = {relations: name for name, relations in PREDICATES.items()}
_EXACT_ON_HALVES = frozenset({"fneg", "fabs", "clamp", "select", "canonicalize", *SELECTING, *ROUNDINGS})
_ALL_CLASSES, _NAN_CLASSES, _INFINITE_CLASSES = 0x3FF, 0x3, 0x204


def is_negation_free(g: Graph, constant: Node) -> bool:
    """Whether the negated constant is inline if this one is."""
    bits, slot_type = constant.known.ones, f"f{constant.width}"
    return inline(g, bits ^ constant.known.sign, slot_type) or not inline(g, bits, slot_type)


def is_quiet_nan(constant: Node) -> bool:
    return bool(classify(float_format(constant.type), constant.known.ones) & QNAN)


def holds_half(g: Graph, node: Node, depth: int = 0) -> bool:
    """Whether a float is sure to be one that half can hold."""
    if node.bits is not None:
        half = resized(g, node, 16)
        return half.bits is not None and resized(g, half, 32) is node
    if node.op in _EXACT_ON_HALVES and depth < MAX_DEPTH:
        return all(holds_half(g, arg, depth + 1) for arg in node.args if arg.width > 1)
    return node.op == "fpext"


def is_never_nan_in(g: Graph, user: Node, *operands: Node) -> bool:
    return "nnan" in user.flags or never_nan(g, *operands)


def has_median(g: Graph, node: Node, may_be_zero: bool = True) -> bool:
    """Where the two largest operands are zeros, v_med3 may give the wrong one."""
    return g.has(f"v_med3_f{node.width}") and not (may_be_zero and "nsz" not in node.flags and g.context.orders_zeros)


def is_median(g: Graph, node: Node, value: Node, least: int, most: int) -> bool:
    """Whether v_med3 should hold a value between two bounds. In IEEE mode it sends a signalling NaN to the top."""
    bounds = [g.const(bits, node.width) for bits in (least, most)]
    literals = sum(not inline(g, bound.known.ones, f"f{node.width}") for bound in bounds)
    are_in_order = least == most or g.make("fcmp_olt", *bounds).bits == 1
    if not has_median(g, node, not most & node.mask >> 1) or not are_in_order or literals > 1:
        return False
    return "nnan" in node.args[0].flags or not mode(g).ieee or never_snan(g, value)


def median_as_clamp(g: Graph, node: Node) -> Node | None:
    """With a NaN, the median is the least of the others: zero, as a DX10 clamp gives."""
    for index, value in enumerate(node.args):
        others = {other.bits for other in node.args[:index] + node.args[index + 1 :]}
        if others == {0, float_bits(1.0, node.width)} and mode(g).dx10_clamp:
            return g.make("clamp", value)
    return None


def as_extreme(g: Graph, select: Node) -> Node | None:
    """A select between the operands of its own comparison, as a minimum or maximum."""
    test, if_true, if_false = select.args
    if test.op not in COMPARISONS or {if_true, if_false} != set(test.args) or if_true is if_false:
        return None
    relations = PREDICATES[test.op if test.args[0] is if_true else COMPARISONS[test.op]]
    order = relations & (LESS | GREATER)
    if order not in (LESS, GREATER):
        return None
    name, flags = "min" if order == LESS else "max", (select.flags - {"nnan"}) | (test.flags & {"nnan"})
    zeros_agree = "nsz" in flags or any(arg.known.ones & arg.mask >> 1 for arg in test.args)
    # With a NaN operand the select gives this one, and minnum agrees if it is the other that is NaN.
    on_nan, other = (if_true, if_false) if relations & UNORDERED else (if_false, if_true)
    # A select's own nnan speaks only of the operand that it gives.
    skips_other = not mode(g).ieee or never_snan(g, other)
    passes_nans = "nnan" in flags or (is_never_nan_in(g, select, on_nan) and skips_other)
    exists = select.width != 16 or g.has("16-bit-insts")
    if zeros_agree and passes_nans and exists and _extreme_flushes_nothing(g, if_true, if_false):
        return g.make(f"{name}num", if_true, if_false, flags=flags)
    # The legacy instructions are `a < b ? a : b` and its mirror. Which zero the maximum picks is not certain.
    takes_first_on_tie = bool(relations & EQUAL) != bool(relations & UNORDERED)
    if select.width == 32 and g.has("v_min_legacy_f32") and (zeros_agree or (name == "min" and not takes_first_on_tie)):
        return g.make(f"{name}_legacy", other, on_nan)
    return None


def _extreme_flushes_nothing(g: Graph, *operands: Node) -> bool:
    """From GFX9 on, a minimum or maximum obeys the denormal mode."""
    return not g.has("min-max-denormal-modes") or all(
        keeps_denormals(g, each.width) or is_canonical(g, each) for each in operands
    )


def _as_class_test(node: Node) -> tuple[Node, int] | None:
    if node.op == "fclass" and node.args[1].bits is not None:
        return node.args[0], node.args[1].bits & _ALL_CLASSES
    if node.op not in COMPARISONS:
        return None
    value, other = node.args
    relations = PREDICATES[node.op]
    nans = _NAN_CLASSES if relations & UNORDERED else 0
    numbers = _ALL_CLASSES & ~_NAN_CLASSES
    if value is other:
        return value, nans | (numbers if relations & EQUAL else 0)
    if value.op == "fabs" and other.bits == float_bits(float("inf"), value.width):
        finite = numbers & ~_INFINITE_CLASSES if relations & LESS else 0
        return value.args[0], nans | finite | (_INFINITE_CLASSES if relations & EQUAL else 0)
    return None


def merged_tests(g: Graph, node: Node) -> Node | None:
    """One test for a bitwise operation on two tests of the same values, or for the negation of one."""
    first, second = node.args

    def merged(these: int, those: int) -> int:
        return {"and": these & those, "or": these | those, "xor": these ^ those}[node.op]

    if first.op in COMPARISONS and (second.bits == 1 or (second.op in COMPARISONS and first.args == second.args)):
        name = _BY_RELATIONS[merged(PREDICATES[first.op], PREDICATES.get(second.op, 15))]
        if name not in COMPARISONS:
            return g.const(name == "fcmp_true", 1)
        return g.make(name, *first.args, flags=first.flags & second.flags) if first.uses <= 1 else None
    if (test := _as_class_test(first)) and first.uses <= 1:
        other = (test[0], _ALL_CLASSES) if second.bits == 1 else _as_class_test(second)
        if other and other[0] is test[0]:
            return g.make("fclass", test[0], merged(test[1], other[1]))
    return None
