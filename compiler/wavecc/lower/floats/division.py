"""Division and square root: correctly rounded, unless the flags allow less."""

from wavecc.analysis.domains.float_classes import NORMAL, classify
from wavecc.analysis.domains.known_bits import low_mask
from wavecc.graph.graph import Graph
from wavecc.graph.guards import high
from wavecc.graph.machine_nodes import copied_to_vgprs, machine
from wavecc.graph.nodes import Node
from wavecc.ir import floats
from wavecc.ir.types import float_format
from wavecc.isa.constants import float_bits
from wavecc.lower.floats.conversions import resized
from wavecc.lower.floats.functions import SMALLEST_NORMAL, fraction
from wavecc.lower.floats.modes import flushes, keeps_denormals

_ZERO_OR_POSITIVE_INFINITY = 0x260


def by_constant(g: Graph, node: Node) -> Node | None:
    """A product, if the divisor's reciprocal is exact or the flags let it be rounded."""
    dividend, divisor = node.args
    format, bits = float_format(node.type), divisor.known.ones
    inverse = floats.divide(format, float_bits(1.0, node.width), bits)
    if not all(classify(format, each) & NORMAL for each in (bits, inverse)):
        return None
    is_power_of_two = not bits & low_mask(format.fraction_bits)
    if is_power_of_two or not node.flags.isdisjoint(("arcp", "ulp2.5")):
        return g.make("fmul", dividend, g.const(inverse, node.width), flags=node.flags)
    return None


def _signed_one(node: Node) -> bool:
    return node.bits is not None and node.bits & node.mask >> 1 == float_bits(1.0, node.width)


def _times_reciprocal(g: Graph, dividend: Node, divisor: Node, flags: frozenset[str]) -> Node:
    if _signed_one(dividend):
        return g.make("rcp", g.make("fneg", divisor) if dividend.known.is_negative else divisor)
    return g.make("fmul", dividend, g.make("rcp", divisor), flags=flags)


def rough_quotient(g: Graph, node: Node) -> Node | None:
    """None where the correctly rounded sequence is needed. That stays one node until it is selected."""
    (dividend, divisor), flags = node.args, node.flags
    if node.width == 64:
        return _divide_doubles_roughly(g, dividend, divisor) if "afn" in flags else None
    is_reciprocal = _signed_one(dividend) or "arcp" in flags
    if "afn" in flags or ("ulp1" in flags and is_reciprocal and flushes(g, 32)):
        return _times_reciprocal(g, dividend, divisor, flags)
    if "ulp2.5" in flags and flushes(g, 32):
        return divide_without_denormals(g, dividend, divisor)
    if "ulp2.5" in flags or ("ulp1" in flags and _signed_one(dividend)):
        return _divide_by_mantissa(g, dividend, divisor, flags)
    return None


def _divide_by_mantissa(g: Graph, dividend: Node, divisor: Node, flags: frozenset[str]) -> Node:
    """The reciprocal instruction has no denormals, so it gets the mantissa alone."""
    mantissa, exponent = fraction(g, flags, divisor), g.make("sub", 0, g.make("frexp_exp", divisor))
    if not _signed_one(dividend):
        # A mantissa is below 1, so the scaled dividend overflows only if the quotient does. Where it is rounded as a
        # denormal, the three errors sum to 2.5 ulp. It must not be flushed, nor doubled by GFX6's exponent of infinity.
        if keeps_denormals(g, 32) and not g.has("fract-bug"):
            return _times_reciprocal(g, g.make("ldexp", dividend, exponent), mantissa, flags)
        exponent = g.make("sub", g.make("frexp_exp", dividend), g.make("frexp_exp", divisor))
        dividend = fraction(g, flags, dividend)
    return g.make("ldexp", _times_reciprocal(g, dividend, mantissa, flags), exponent)


def divide_without_denormals(g: Graph, dividend: Node, divisor: Node) -> Node:
    """Within 2.5 ulp. A huge divisor is scaled down, or its reciprocal would be flushed."""
    scale = g.make("select", g.make("fcmp_ogt", g.make("fabs", divisor), 2.0**96), 2.0**-32, 1.0)
    return g.make("fmul", scale, g.make("fmul", dividend, g.make("rcp", g.make("fmul", divisor, scale))))


def divide_halves(g: Graph, dividend: Node, divisor: Node, flags: frozenset[str]) -> Node:
    has_halves = g.has("16-bit-insts")
    if has_halves and (_signed_one(dividend) or flags & {"afn", "arcp"}):
        return _times_reciprocal(g, dividend, divisor, flags)
    numerator, denominator = resized(g, dividend, 32), resized(g, divisor, 32)
    reciprocal = g.make("rcp", denominator)
    quotient = _times_reciprocal(g, numerator, denominator, flags)
    if "afn" in flags:
        return resized(g, quotient, 16)
    # One correction makes the float quotient good enough to round again.
    quotient = g.make("fma", g.make("fma", g.make("fneg", denominator), quotient, numerator), reciprocal, quotient)
    if has_halves:
        return g.make("float_instruction", resized(g, quotient, 16), divisor, dividend, detail="v_div_fixup_f16")
    return resized(g, g.make("float_instruction", quotient, denominator, numerator, detail="v_div_fixup_f32"), 16)


def _divide_doubles_roughly(g: Graph, dividend: Node, divisor: Node) -> Node:
    reciprocal, negated = g.make("rcp", divisor), g.make("fneg", divisor)
    for _ in range(2):
        reciprocal = g.make("fma", g.make("fma", negated, reciprocal, 1.0), reciprocal, reciprocal)
    quotient = g.make("fmul", dividend, reciprocal)
    return g.make("fma", g.make("fma", negated, quotient, dividend), reciprocal, quotient)


def exact_quotient(g: Graph, dividend: Node, divisor: Node) -> Node:
    """Scales both operands out of harm's way, refines a reciprocal, and lets two instructions undo the scaling."""
    suffix = f"f{dividend.width}"
    # One of the last two sources must be the first, so they cannot take modifiers or be copied apart.
    top, bottom = copied_to_vgprs(g, dividend), copied_to_vgprs(g, divisor)
    denominator = machine(g, f"v_div_scale_{suffix}", bottom, bottom, top)
    numerator = machine(g, f"v_div_scale_{suffix}", top, bottom, top)
    is_scaled = g.result(numerator, 1, 1)
    if dividend.width == 64 and g.has("div-scale-condition-bug"):
        # GFX6 reports this wrongly for double.
        unchanged = [g.make("icmp_eq", high(g, a), high(g, b)) for a, b in ((numerator, top), (denominator, bottom))]
        is_scaled = g.make("xor", *unchanged)
    estimate = machine(g, f"v_rcp_{suffix}", denominator)
    switches_mode = dividend.width == 32 and not keeps_denormals(g, 32)
    refined = g.pseudo("refine_quotient", numerator, denominator, estimate, width=top.width, detail=switches_mode)
    quotient = machine(g, f"v_div_fmas_{suffix}", *(g.result(refined, i, top.width) for i in range(3)), is_scaled)
    return machine(g, f"v_div_fixup_{suffix}", quotient, bottom, top)


def square_root(g: Graph, node: Node) -> Node:
    (value,), flags = node.args, node.flags
    if node.width == 64:
        return _double_square_root(g, value)
    if node.width == 16 or "afn" in flags or ("ulp1" in flags and flushes(g, 32)):
        return g.make("approx_sqrt", value, flags=flags)
    # Scaling up keeps the operand, and the residuals below, out of the denormal range.
    least, exponent = (SMALLEST_NORMAL, 32) if "ulp1" in flags else (2.0**-64, 64)
    is_small = g.make("fcmp_olt", value, least)
    scaled = g.make("ldexp", value, g.make("select", is_small, exponent, 0))
    root = estimate = g.make("approx_sqrt", scaled)
    if "ulp1" not in flags:
        # The sign of x - r * (r ± ulp) tells on which side of the halfway point the true root is.
        for step, test in ((-1, "fcmp_ole"), (1, "fcmp_ogt")):
            neighbour = g.make("add", estimate, step)
            residual = g.make("fma", g.make("fneg", neighbour), estimate, scaled)
            root = g.make("select", g.make(test, residual, 0.0), neighbour, root)
    return g.make("ldexp", root, g.make("select", is_small, -exponent // 2, 0))


def _double_square_root(g: Graph, value: Node) -> Node:
    """Goldschmidt's iteration on the root and half its reciprocal, then two corrections of the root."""
    is_small = g.make("fcmp_olt", value, 2.0**-767)
    scaled = g.make("ldexp", value, g.make("select", is_small, 256, 0))
    inverse = g.make("rsq", scaled)
    root, half_inverse = g.make("fmul", scaled, inverse), g.make("fmul", inverse, 0.5)
    error = g.make("fma", g.make("fneg", half_inverse), root, 0.5)
    root, half_inverse = (g.make("fma", each, error, each) for each in (root, half_inverse))
    for _ in range(2):
        root = g.make("fma", g.make("fma", g.make("fneg", root), root, scaled), half_inverse, root)
    root = g.make("ldexp", root, g.make("select", is_small, -128, 0))
    return g.make("select", g.make("fclass", scaled, _ZERO_OR_POSITIVE_INFINITY), scaled, root)
