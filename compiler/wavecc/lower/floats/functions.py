"""Mathematical functions, from the hardware's approximations. Each gets the graph, the flags and its operands."""

import math
from collections.abc import Callable
from functools import partial, wraps

from wavecc.errors import UnsupportedError
from wavecc.graph.graph import Graph
from wavecc.graph.guards import fits_signed
from wavecc.graph.nodes import Node
from wavecc.isa.constants import float_bits
from wavecc.lower.floats.conversions import double_from_bits, resized
from wavecc.lower.floats.modes import flushes

Flags = frozenset[str]
SMALLEST_NORMAL = 2.0**-126
FINITE_CLASSES = 0x1F8
_NEGATIVE_AND_FINITE = 0x18  # without zero


def _refuse_double(value: Node) -> None:
    if value.width == 64:
        raise UnsupportedError("this function of double needs a math library")


def _in_float(function: Callable[..., Node]) -> Callable[..., Node]:
    """Computes half in float, where no half is denormal. The hardware has no such functions of double."""

    @wraps(function)
    def compute(g: Graph, flags: Flags, *args: Node, **options: float) -> Node:
        _refuse_double(args[0])
        if args[0].width == 32:
            return function(g, flags, *args, **options)
        wide = function(g, flags | {"afn", "from_half"}, *(resized(g, arg, 32) for arg in args), **options)
        return resized(g, wide, 16)

    return compute


def _ignores_denormals(g: Graph, flags: Flags) -> bool:
    return "from_half" in flags or flushes(g, 32)


def _split(number: float) -> tuple[float, float]:
    """The nearest float, and what it lacks."""
    bits = float_bits(number, 64)
    leading = double_from_bits((bits + (1 << 28)) >> 29 << 29)
    return leading, number - leading


def exp2(g: Graph, flags: Flags, value: Node) -> Node:
    if value.width == 16 and g.has("16-bit-insts"):
        return g.make("approx_exp2", value)
    return _float_exp2(g, flags, value)


@_in_float
def _float_exp2(g: Graph, flags: Flags, value: Node) -> Node:
    if _ignores_denormals(g, flags):
        return g.make("approx_exp2", value)
    # The instruction has no denormal results, so those are computed 2**64 times too large.
    is_tiny = g.make("fcmp_olt", value, -126.0)
    raised = g.make("approx_exp2", g.make("fadd", value, g.make("select", is_tiny, 64.0, 0.0)))
    return g.make("ldexp", raised, g.make("select", is_tiny, -64, 0))


def log2(g: Graph, flags: Flags, value: Node) -> Node:
    if value.width == 16 and g.has("16-bit-insts"):
        return g.make("approx_log2", value)
    return _float_log2(g, flags, value)


@_in_float
def _float_log2(g: Graph, flags: Flags, value: Node) -> Node:
    if _ignores_denormals(g, flags):
        return g.make("approx_log2", value)
    exponent = g.make("select", g.make("fcmp_olt", value, SMALLEST_NORMAL), 32, 0)
    raised = g.make("approx_log2", g.make("ldexp", value, exponent))
    return g.make("fadd", raised, g.make("fneg", g.make("uitofp", exponent, width=32)))


@_in_float
def exponential(g: Graph, flags: Flags, value: Node, base: float) -> Node:
    if "afn" in flags:
        return exp2(g, flags, g.make("fmul", value, math.log2(base)))
    # The product's rounding error would be magnified, so it is kept, and added to the fraction.
    leading, trailing = _split(math.log2(base))
    product = g.make("fmul", value, leading)
    error = g.make("fma", value, trailing, g.make("fma", value, leading, g.make("fneg", product)))
    whole = g.make("rint", product)
    fraction = g.make("fadd", g.make("fadd", product, g.make("fneg", whole)), error)
    result = g.make("ldexp", g.make("approx_exp2", fraction), g.make("fptosi_sat", whole, width=32))
    result = g.make("select", g.make("fcmp_olt", product, -160.0), 0.0, result)
    return g.make("select", g.make("fcmp_ogt", product, 160.0), math.inf, result)


@_in_float
def logarithm(g: Graph, flags: Flags, value: Node, base: float) -> Node:
    binary = log2(g, flags, value)
    if "afn" in flags:
        return g.make("fmul", binary, 1 / math.log2(base))
    leading, trailing = _split(1 / math.log2(base))
    result = g.make("fma", binary, leading, g.make("fmul", binary, trailing))
    return g.make("select", g.make("fcmp_olt", g.make("fabs", binary), math.inf), result, binary)


@_in_float
def _positive_power(g: Graph, flags: Flags, base: Node, exponent: Node) -> Node:
    """The legacy product makes 0 * inf zero, so that x**0 and 1**y are 1. `afn` allows denormals to be lost."""
    if "afn" in flags:
        return g.make("approx_exp2", g.make("fmul_legacy", exponent, g.make("approx_log2", base)))
    return exp2(g, flags, g.make("fmul_legacy", exponent, log2(g, flags, base)))


def power(g: Graph, flags: Flags, base: Node, exponent: Node) -> Node:
    """A negative base gives a negative result for an odd exponent, and NaN for a fraction. `afn` leaves that out."""
    if "afn" in flags or base.known.is_nonnegative:
        return _positive_power(g, flags, base, exponent)
    magnitude = _positive_power(g, flags, g.make("fabs", base), exponent)
    half = g.make("fmul", exponent, 0.5)
    is_fraction, is_uneven = (g.make("fcmp_une", g.make("llvm_trunc", each), each) for each in (exponent, half))
    is_odd = g.make("and", is_uneven, g.make("xor", is_fraction, 1))
    result = g.make("select", is_odd, g.make("copysign", magnitude, base), magnitude)
    is_invalid = g.make("and", is_fraction, g.make("fclass", base, _NEGATIVE_AND_FINITE))
    return result if "nnan" in flags else g.make("select", is_invalid, math.nan, result)


def integer_power(g: Graph, flags: Flags, base: Node, exponent: Node) -> Node:
    if exponent.bits is None:
        magnitude = _positive_power(g, flags, g.make("fabs", base), g.make("sitofp", exponent, width=base.width))
        return g.make("select", g.slice(exponent, 0, 1), g.make("copysign", magnitude, base), magnitude)
    result, square, count = g.const(1.0, base.width), base, abs(exponent.known.smin)
    for bit in range(count.bit_length()):
        result = g.make("fmul", result, square, flags=flags) if count >> bit & 1 else result
        square = g.make("fmul", square, square, flags=flags)
    return g.make("fdiv", 1.0, result, flags=flags) if exponent.known.is_negative else result


def _trigonometric(op: str, g: Graph, flags: Flags, angle: Node) -> Node:
    _refuse_double(angle)
    value = angle if g.has("16-bit-insts") else resized(g, angle, 32)
    turns = g.make("fmul", value, 0.5 / math.pi)
    return resized(g, g.make(op, g.make("fract", turns) if g.has("trig-reduced-range") else turns), angle.width)


def round_half_away(g: Graph, flags: Flags, value: Node) -> Node:
    """Adding just under a half carries into the integer part exactly when the fraction is at least a half."""
    almost_half = g.const(float_bits(0.5, value.width) - 1, value.width)
    return g.make("llvm_trunc", g.make("fadd", value, g.make("copysign", almost_half, value)))


def _nan_extreme(op: str, g: Graph, flags: Flags, first: Node, second: Node) -> Node:
    extreme = g.make(op, first, second, flags=flags)
    return extreme if "nnan" in flags else g.make("select", g.make("fcmp_ord", first, second), extreme, math.nan)


def scale(g: Graph, flags: Flags, value: Node, exponent: Node) -> Node:
    if not fits_signed(32, exponent):
        exponent = g.make("smin", g.make("smax", exponent, -1 << 31), (1 << 31) - 1)
    return g.make("ldexp", value, g.sext(exponent, 32), flags=flags)


def fraction(g: Graph, flags: Flags, value: Node) -> Node:
    mantissa = g.make("frexp_mant", value)
    if not g.has("fract-bug"):
        return mantissa
    return g.make("select", g.make("fclass", value, FINITE_CLASSES), mantissa, value)  # GFX6 makes NaN of infinity


def rough_remainder(g: Graph, flags: Flags, dividend: Node, divisor: Node) -> Node:
    """With the afn flag. Any other frem has become a loop by now."""
    quotient = g.make("llvm_trunc", g.make("fdiv", dividend, divisor, flags=flags))
    return g.make("fma", g.make("fneg", quotient), divisor, dividend)


EXPANSIONS: dict[str, Callable[..., Node]] = {
    "exp2": exp2,
    "exp": partial(exponential, base=math.e),
    "exp10": partial(exponential, base=10),
    "log2": log2,
    "log": partial(logarithm, base=math.e),
    "log10": partial(logarithm, base=10),
    "pow": power,
    "powi": integer_power,
    "sin": partial(_trigonometric, "sin_turns"),
    "cos": partial(_trigonometric, "cos_turns"),
    "round": round_half_away,
    "minimum": partial(_nan_extreme, "minnum"),
    "maximum": partial(_nan_extreme, "maxnum"),
    "ldexp": scale,
    "frem": rough_remainder,
}
