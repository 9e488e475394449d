"""The parts of combine.rules and legalize.rules that do not fit on a line."""

from wavecc.analysis.float_analysis import MAX_DEPTH
from wavecc.analysis.float_classes import QNAN, classify
from wavecc.ir.floats import EQUAL, GREATER, LESS, PREDICATES, UNORDERED
from wavecc.ir.types import float_format
from wavecc.isa.constants import float_bits
from wavecc.lower.floats.conversions import resized
from wavecc.lower.floats.modes import flushes, keeps_denormals, mode
from wavecc.lower.floats.nans import is_canonical, never_nan, never_snan
from wavecc.lower.floats.ops import COMPARISONS, ROUNDINGS, SELECTING
from wavecc.lower.graph import Graph
from wavecc.lower.guards import fits_signed, high, inline, low
from wavecc.lower.nodes import Node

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


def has_median(g: Graph, width: int) -> bool:
    return g.has(f"v_med3_f{width}")


def is_median(g: Graph, node: Node, value: Node, least: int, most: int) -> bool:
    """Whether v_med3 should hold a value between two bounds. In IEEE mode it sends a signalling NaN to the top."""
    bounds = [g.const(bits, node.width) for bits in (least, most)]
    literals = sum(not inline(g, bound.known.ones, f"f{node.width}") for bound in bounds)
    if not has_median(g, node.width) or g.make("fcmp_olt", *bounds).bits != 1 or literals > 1:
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
    name, flags = "min" if order == LESS else "max", select.flags | test.flags & {"nnan"}
    zeros_agree = "nsz" in flags or any(arg.known.ones & arg.mask >> 1 for arg in test.args)
    # With a NaN operand the select gives this one, and minnum agrees if it is the other that is NaN.
    on_nan, other = (if_true, if_false) if relations & UNORDERED else (if_false, if_true)
    passes_nans = "nnan" in flags or (never_nan(g, on_nan) and never_snan(g, other))
    exists = select.width != 16 or g.has("16-bit-insts")
    if zeros_agree and passes_nans and exists and _extreme_flushes_nothing(g, if_true, if_false):
        return g.make(f"{name}num", if_true, if_false, flags=flags)
    # The legacy instructions are `a < b ? a : b` and `a >= b ? a : b`.
    takes_first_on_tie = bool(relations & EQUAL) != bool(relations & UNORDERED)
    if select.width == 32 and g.has("v_min_legacy_f32") and (zeros_agree or takes_first_on_tie == (name == "max")):
        return g.make(f"{name}_legacy", other, on_nan)
    return None


def _extreme_flushes_nothing(g: Graph, *operands: Node) -> bool:
    """From GFX9 on, a minimum or maximum obeys the denormal mode."""
    return g.target.generation < 9 or all(keeps_denormals(g, each.width) or is_canonical(g, each) for each in operands)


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


def fused(g: Graph, total: Node, product: Node, first: Node, second: Node, addend: Node) -> Node | None:
    """A multiply-add for a sum of a product. Where denormals are flushed anyway, `fmad` changes no result."""
    width = total.width
    flags = total.flags & product.flags
    if g.has(f"v_mad_f{width}") and flushes(g, width):
        return g.make("fmad", first, second, addend, flags=flags)
    is_fast = width == 64 or (g.has("16-bit-insts") if width == 16 else g.has("fast-fmaf") or g.has("dl-insts"))
    return g.make("fma", first, second, addend, flags=flags) if is_fast and "contract" in flags else None


def in_float(g: Graph, node: Node) -> Node:
    """An operation on halves, for a processor without them. Float has enough bits to round twice, but for fma."""
    width = 64 if node.op == "fma" else 32
    args = tuple(resized(g, arg, width) if arg.width == 16 else arg for arg in node.args)
    result = g.build(node.op, width if node.width == 16 else node.width, args, node.flags - {"contract"}, node.detail)
    return resized(g, result, 16) if node.width == 16 else result


def half_class_test(g: Graph, value: Node, classes: Node) -> Node:
    """The same bits at the top of a float, with the exponent widened so that it stays zero, all ones or between."""
    bits = g.make("shl", g.anyext(value), 16)
    exponent = g.make("and", bits, 0x7C000000)
    is_special = g.make("icmp_eq", exponent, 0x7C000000)
    moved = g.make("and", g.make("ashr", bits, 3), 0x8FFFE000)
    return g.make("fclass", g.make("select", is_special, g.make("or", moved, 0x70000000), moved), classes)


def half_exponent(g: Graph, exponent: Node) -> Node:
    """v_ldexp_f16 reads 16 bits."""
    return exponent if fits_signed(16, exponent) else g.make("smin", g.make("smax", exponent, -0x8000), 0x7FFF)


def with_sign_of(g: Graph, value: Node, sign: Node) -> Node:
    if value.width == 64:
        return g.concat([low(g, value), with_sign_of(g, high(g, value), sign)])
    source = g.anyext(high(g, sign) if sign.width == 64 else sign)
    if min(sign.width, 32) != value.width:
        source = g.make("shl" if sign.width == 16 else "lshr", source, 16)
    return g.make("bfi", value.mask >> 1, g.anyext(value), source)


def rounded_double(g: Graph, op: str, value: Node) -> Node:
    """For GFX6, which cannot round a double."""
    if op == "rint":
        # Adding 2**52 leaves no room for a fraction.
        magnitude = g.make("fabs", value)
        nearest = g.make("fadd", g.make("fadd", magnitude, 2.0**52), g.make("fneg", g.const(2.0**52, 64)))
        return g.make("select", g.make("fcmp_olt", magnitude, 2.0**52), g.make("copysign", nearest, value), value)
    # Keep the sign, and from 1.0 up, the exponent and as many bits as it puts before the point.
    kept = g.make("add", g.make("ubfe", high(g, value), 20, 11), 11 - 1023)
    kept = g.make("select", g.make("icmp_slt", kept, 11), 0, g.make("smin", kept, 63))
    whole = g.make("and", value, g.make("ashr", g.const(1 << 63, 64), kept))
    if op == "llvm_trunc":
        return whole
    test, step = ("fcmp_olt", 1.0) if op == "ceil" else ("fcmp_ogt", -1.0)
    return g.make("fadd", whole, g.make("select", g.make(test, whole, value), step, -0.0, width=64))
