"""Division and remainder, which the hardware lacks.

A constant divisor becomes a multiplication. Otherwise a floating-point reciprocal gives an estimate that is never
too large, and integer arithmetic corrects it.
"""

from typing import NamedTuple

from wavecc.errors import UnsupportedError
from wavecc.graph.graph import Graph
from wavecc.graph.guards import high, is_power_of_two, is_scalar, log2
from wavecc.graph.nodes import Node, round_up
from wavecc.ir.integers import signed
from wavecc.isa.timing import timings
from wavecc.lower.floats.conversions import truncated

WIDEST_DIVISION = 512
# A float quotient has a relative error below 2**-22, which cannot cross an integer for dividends this small.
EXACT_IN_FLOAT_BITS = 20


class _Estimator(NamedTuple):
    """A float format in which a wide division estimates its quotient, a step at a time."""

    width: int
    timing: str  # the class of its arithmetic
    refinements: int  # of the hardware's reciprocal
    bias: float  # keeps the estimate below the quotient
    bits_per_step: int


# Conversions, the reciprocal and the product err by less than 2**-47 together. With this bias the estimate is too
# small by less than 2**-45, so each step leaves a quotient 44 bits shorter.
_DOUBLE = _Estimator(64, "double", 2, 1 - 2.0**-46, 44)
# Here they err by at most 8 * 2**-24: two for each conversion and for the reciprocal, and one for each product.
_SINGLE = _Estimator(32, "valu", 0, 1 - 10 * 2.0**-24, 19)


def divide(g: Graph, node: Node) -> Node:
    if node.width > WIDEST_DIVISION:
        raise UnsupportedError(f"division of more than {WIDEST_DIVISION} bits")
    wants_remainder = node.op.endswith("rem")
    if node.op[0] == "u":
        bits = [arg.known.umax.bit_length() for arg in node.args]
        width = round_up(max(*bits, 1))
        dividend, divisor = (g.zext(arg, width) for arg in node.args)
        return g.zext(_unsigned(g, dividend, divisor, bits[0])[wants_remainder], node.width)
    bits = [arg.width - arg.sign_bits + 1 for arg in node.args]
    # One more bit holds the smallest number divided by -1, unless that overflows the IR's type too.
    width = round_up(min(max(bits[0] + 1, bits[1]), node.width))
    dividend, divisor = (g.sext(arg, width) for arg in node.args)
    return g.sext(_signed(g, dividend, divisor, bits[0])[wants_remainder], node.width)


def _with_remainder(g: Graph, dividend: Node, divisor: Node, quotient: Node) -> tuple[Node, Node]:
    return quotient, g.make("sub", dividend, g.make("mul", quotient, divisor))


def _signed(g: Graph, dividend: Node, divisor: Node, bits: int) -> tuple[Node, Node]:
    width = dividend.width
    if divisor.bits:
        number = signed(width, divisor.bits)
        quotient = _signed_by_constant(g, dividend, abs(number))
        return _with_remainder(g, dividend, divisor, g.make("sub", 0, quotient) if number < 0 else quotient)
    if bits <= EXACT_IN_FLOAT_BITS and width == 32:
        return _with_remainder(g, dividend, divisor, _small_signed_quotient(g, dividend, divisor))
    quotient, remainder = _unsigned(g, g.make("abs", dividend), g.make("abs", divisor), bits)
    dividend_sign = g.make("ashr", dividend, width - 1)
    quotient_sign = g.make("ashr", g.make("xor", dividend, divisor), width - 1)
    return _negated_if(g, quotient, quotient_sign), _negated_if(g, remainder, dividend_sign)


def _negated_if(g: Graph, value: Node, fill: Node) -> Node:
    return g.make("sub", g.make("xor", value, fill), fill)


def _unsigned(g: Graph, dividend: Node, divisor: Node, bits: int) -> tuple[Node, Node]:
    """Quotient and remainder, of a dividend of at most `bits` bits."""
    if divisor.bits:
        return _with_remainder(g, dividend, divisor, _unsigned_by_constant(g, dividend, divisor.bits, bits))
    if dividend.width > 32:
        return _in_steps(g, dividend, divisor, bits)
    reciprocal = g.make("rcp", g.make("uitofp", divisor, width=32))
    if bits <= EXACT_IN_FLOAT_BITS:
        # Half a unit keeps an exact quotient from being rounded to just below itself.
        raised = g.make("fadd", g.make("uitofp", dividend, width=32), 0.5)
        return _with_remainder(g, dividend, divisor, g.make("fptoui", g.make("fmul", raised, reciprocal), width=32))
    # A fixed-point reciprocal from below, and one Newton step, leave the quotient at most two short.
    inverse = _beside(g, g.make("fptoui", g.make("fmul", reciprocal, 2.0**32 - 512), width=32), dividend, divisor)
    error = g.make("mul", g.make("sub", 0, divisor), inverse)
    inverse = g.make("add", inverse, g.make("umulh", inverse, error))
    results = _with_remainder(g, dividend, divisor, g.make("umulh", dividend, inverse))
    return _corrected(g, *_corrected(g, *results, divisor), divisor)


def _beside(g: Graph, estimate: Node, *operands: Node) -> Node:
    """Brings an estimate back to the scalar unit if the operands are there: its products are several times faster."""
    if not is_scalar(*operands) or not g.has("s_mul_hi_u32"):
        return estimate
    return g.concat([each if is_scalar(each) else g.make("in_sgprs", each) for each in g.split(estimate)])


def _small_signed_quotient(g: Graph, dividend: Node, divisor: Node) -> Node:
    numerator, denominator = (g.make("sitofp", each, width=32) for each in (dividend, divisor))
    # Scaling by a little more than the error moves an exact quotient away from zero, and no other past an integer.
    estimate = g.make("fmul", numerator, g.make("rcp", denominator))
    return g.make("fptosi", g.make("fmul", estimate, 1 + 2.0**-21), width=32)


def _corrected(g: Graph, quotient: Node, remainder: Node, divisor: Node) -> tuple[Node, Node]:
    is_short, less = g.make("icmp_uge", remainder, divisor), g.make("sub", remainder, divisor)
    if remainder.width == 32:
        return g.make("addc", quotient, 0, is_short), g.make("umin", remainder, less)
    return g.make("add", quotient, g.zext(is_short, quotient.width)), g.make("select", is_short, less, remainder)


def _to_float(g: Graph, value: Node, width: int) -> Node:
    registers = g.split(value)[::-1]
    while len(registers) > 1 and registers[0].bits == 0:
        del registers[0]
    result = g.make("uitofp", registers[0], width=width)
    for register in registers[1:]:
        result = g.make("fma", result, 2.0**32, g.make("uitofp", register, width=width))
    return result


def _reciprocal_from_below(g: Graph, divisor: Node, estimator: _Estimator) -> Node:
    denominator = _to_float(g, divisor, estimator.width)
    reciprocal = g.make("rcp", denominator)
    for _ in range(estimator.refinements):
        error = g.make("fma", g.make("fneg", denominator), reciprocal, 1.0)
        reciprocal = g.make("fma", reciprocal, error, reciprocal)
    return g.make("fmul", reciprocal, estimator.bias)


def _cycles(g: Graph, estimator: _Estimator, bits: int) -> int:
    """Along the longest path. A step has about five float operations, two products and three sums."""
    latency = {name: cycles for name, (cycles, _) in timings(g.target).items()}
    steps = -(-bits // estimator.bits_per_step)
    floats = 4 + 2 * estimator.refinements + 5 * steps
    return floats * latency[estimator.timing] + steps * (2 * latency["multiply"] + 3 * latency["valu"])


def _in_steps(g: Graph, dividend: Node, divisor: Node, bits: int) -> tuple[Node, Node]:
    able = (_DOUBLE, _SINGLE) if dividend.width == 64 else (_DOUBLE,)
    estimator = min(able, key=lambda each: _cycles(g, each, bits))
    reciprocal = _reciprocal_from_below(g, divisor, estimator)
    quotient, remainder = g.const(0, dividend.width), dividend
    for quotient_bits in range(bits, 0, -estimator.bits_per_step):
        estimate = g.make("fmul", _to_float(g, remainder, estimator.width), reciprocal)
        step = _beside(g, truncated(g, estimate, quotient_bits, most_registers=3), dividend, divisor)
        step = g.zext(step, dividend.width)
        remainder = _with_remainder(g, remainder, divisor, step)[1]
        quotient = g.make("add", quotient, step)
    return _corrected(g, quotient, remainder, divisor)


def _high_product(g: Graph, value: Node, factor: int, is_signed: bool) -> Node:
    """The factor is read as a number of the value's width."""
    width, constant = value.width, g.const(factor, value.width)
    if width == 32:
        return g.make("smulh" if is_signed else "umulh", value, constant)
    extend = g.sext if is_signed else g.zext
    return high(g, g.make("mul", extend(value, 2 * width), extend(constant, 2 * width)))


def _magic(divisor: int, bits: int, least_shift: int) -> tuple[int, int]:
    """The least shift, and its factor, for which `n * factor >> shift` is `n // divisor` for every n below 2**bits."""
    shift = least_shift
    while (-(1 << shift) % divisor) << bits > 1 << shift:
        shift += 1
    return -(-(1 << shift) // divisor), shift


def _unsigned_by_constant(g: Graph, dividend: Node, divisor: int, bits: int) -> Node:
    width = dividend.width
    if is_power_of_two(divisor):
        return g.make("lshr", dividend, log2(divisor))
    if divisor.bit_length() >= bits:  # the quotient is 0 or 1
        return g.zext(g.make("icmp_uge", dividend, divisor), width)
    factor, shift = _magic(divisor, bits, width)
    if not factor >> width:
        return g.make("lshr", _high_product(g, dividend, factor, False), shift - width)
    if twos := log2(divisor & -divisor):
        return _unsigned_by_constant(g, g.make("lshr", dividend, twos), divisor >> twos, bits - twos)
    # The factor has one bit too many, which stands for adding the dividend; halving first avoids the carry.
    product = _high_product(g, dividend, factor, False)
    halved = g.make("add", g.make("lshr", g.make("sub", dividend, product), 1), product)
    return g.make("lshr", halved, shift - width - 1)


def _signed_by_constant(g: Graph, dividend: Node, divisor: int) -> Node:
    width = dividend.width
    if divisor == 1:
        return dividend
    if is_power_of_two(divisor):
        bias = g.make("lshr", g.make("ashr", dividend, width - 1), width - log2(divisor))
        return g.make("ashr", g.make("add", dividend, bias), log2(divisor))
    factor, shift = _magic(divisor, width - 1, width)
    product = _high_product(g, dividend, factor, True)
    if factor >> (width - 1):
        product = g.make("add", product, dividend)
    return g.make("add", g.make("ashr", product, shift - width), g.make("lshr", dividend, width - 1))
