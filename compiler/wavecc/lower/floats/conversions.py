"""Conversions that the hardware lacks, from those that it has: between 32-bit integers, float and double."""

import struct

from wavecc.analysis.domains.known_bits import low_mask
from wavecc.errors import UnsupportedError
from wavecc.graph.graph import Graph
from wavecc.graph.guards import fits_signed, fits_unsigned, high, low
from wavecc.graph.nodes import Node, round_up
from wavecc.lower.floats.modes import keeps_denormals

WIDEST_INTEGER = 1024
_KEPT_BITS = 53  # the precision of a double


def double_from_bits(bits: int) -> float:
    return float(struct.unpack("<d", bits.to_bytes(8, "little"))[0])


def resized(g: Graph, value: Node, width: int) -> Node:
    """A float in another format."""
    if value.width == width:
        return value
    return g.make("fpext" if width > value.width else "fptrunc", value, width=width)


def from_bfloat(g: Graph, value: Node) -> Node:
    return g.concat([g.const(0, 16), value])


def to_bfloat(g: Graph, value: Node) -> Node:
    if value.known.trailing_zeros >= 16:
        return g.slice(value, 16, 16)
    rounded = g.make("add", g.make("add", value, g.zext(g.slice(value, 16, 1))), 0x7FFF)
    return g.slice(g.make("select", g.make("fcmp_uno", value, value), 0x7FC00000, rounded), 16, 16)


def to_odd_float(g: Graph, op: str, value: Node) -> Node:
    """Converts to float, rounding an inexact result to its odd neighbour, so that rounding again is harmless."""
    if op.endswith("itofp"):
        value = _to_odd_double(g, op, value)
    if value.width < 64:
        return resized(g, value, 32)
    if not keeps_denormals(g, 32):
        # What rounds up to the smallest normal bfloat would be flushed on its way through float.
        size = g.make("fabs", value)
        rounds_up = g.make("and", g.make("fcmp_oge", size, 2.0**-126 - 2.0**-134), g.make("fcmp_olt", size, 2.0**-126))
        value = g.make("select", rounds_up, g.make("copysign", g.const(2.0**-126, 64), value), value)
    nearest = g.make("fptrunc", value, width=32)
    magnitudes = g.make("fabs", g.make("fpext", nearest, width=64)), g.make("fabs", value)
    toward_zero = g.make("subb", nearest, 0, g.make("fcmp_ogt", *magnitudes))
    return g.make("or", toward_zero, g.zext(g.make("fcmp_one", *magnitudes)))


def _to_odd_double(g: Graph, op: str, value: Node) -> Node:
    """Exact if an integer is short. A longer one keeps its leading bits, with their last set if any later one is."""
    if value.width <= _KEPT_BITS:
        return g.make(op, value, width=64)
    magnitude = g.make("abs", value) if op == "sitofp" else value
    leading_zeros = g.zext(g.make("ctlz", magnitude), 32)
    dropped_count = g.make("usub_sat", value.width - _KEPT_BITS, leading_zeros)
    kept = g.make("shl", g.make("lshr", magnitude, dropped_count), dropped_count)
    sticky = g.make("shl", g.zext(g.make("icmp_ne", kept, magnitude), value.width), dropped_count)
    result = g.make("uitofp", g.make("or", kept, sticky), width=64)
    return g.make("copysign", result, g.split(g.sext(value))[-1]) if op == "sitofp" else result


def odd_multiply_add(g: Graph, first: Node, second: Node, addend: Node) -> Node:
    """The fma of three bfloats, rounded to odd. Their product is exact, so Knuth's two-sum finds the error."""

    def minus(left: Node, right: Node) -> Node:
        return g.make("fadd", left, g.make("fneg", right))

    nearest = g.make("fma", first, second, addend)
    product_share = minus(nearest, addend)
    product_error = g.make("fma", first, second, g.make("fneg", product_share))
    error = g.make("fadd", product_error, minus(addend, minus(nearest, product_share)))
    toward_zero = g.make("add", nearest, g.make("ashr", g.make("xor", nearest, error), nearest.width - 1))
    return g.make("select", g.make("fcmp_one", error, 0.0), g.make("or", toward_zero, 1), nearest)


def from_integer(g: Graph, node: Node) -> Node:
    op, (value,), width = node.op, node.args, node.width
    is_signed = op == "sitofp"
    if value.width == 1:
        return g.make("select", value, -1.0 if is_signed else 1.0, 0.0, width=width)
    if value.width > WIDEST_INTEGER:
        raise UnsupportedError(f"conversion of more than {WIDEST_INTEGER} bits")
    fits = fits_signed if is_signed else fits_unsigned
    extend = g.sext if is_signed else g.zext
    if width == 16:
        if g.has("16-bit-insts") and fits(16, value):
            return g.make(op, extend(value, 16), width=16)
        # Float is exact up to where half overflows.
        return g.make("fptrunc", g.make(op, value, width=32), width=16)
    if fits(32, value):
        return g.make(op, extend(value, 32), width=width)
    value = extend(value)
    if value.width == 64 and width == 64:
        halves = g.make(op, high(g, value), width=64), g.make("uitofp", low(g, value), width=64)
        return g.make("fma", halves[0], 2.0**32, halves[1])
    if is_signed:
        return g.make("copysign", g.make("uitofp", g.make("abs", value), width=width), g.split(value)[-1])
    return _from_wide_unsigned(g, value, width)


def _from_wide_unsigned(g: Graph, value: Node, width: int) -> Node:
    """Converts the leading `width` bits, with their last set if any bit below is, and scales the result."""
    dropped = value.width - width
    shift = g.zext(g.make("ctlz", g.slice(value, width, dropped)), 32)
    normalized = g.make("shl", value, shift)
    rest = g.slice(normalized, 0, dropped)
    sticky = g.make("umin", rest, 1) if dropped == 32 else g.make("icmp_ne", rest, 0)
    leading = g.make("or", g.slice(normalized, dropped, width), g.zext(sticky, width))
    return g.make("ldexp", g.make("uitofp", leading, width=width), g.make("sub", dropped, shift))


def truncated(g: Graph, value: Node, bits: int, most_registers: int = WIDEST_INTEGER) -> Node:
    """The integer part of a nonnegative float below 2**bits, or its leading registers with zeros after them."""
    count = round_up(bits) // 32
    registers = [g.const(0)] * count
    for index in reversed(range(max(count - most_registers, 0), count)):
        scale = 2.0 ** (32 * index)
        registers[index] = g.make("fptoui", g.make("fmul", value, 1 / scale) if index else value, width=32)
        value = g.make("fma", g.make("uitofp", registers[index], width=value.width), -scale, value)
    return g.concat(registers)


def to_integer(g: Graph, node: Node) -> Node:
    op, (value,), width = node.op, node.args, node.width
    extend = g.sext if op == "fptosi" else g.zext
    if value.width == 16:
        if width <= 16 and g.has("16-bit-insts"):
            return g.make(op, value, width=16)
        return extend(g.make(op, resized(g, value, 32), width=32), width)
    if width <= 32:
        return g.make(op, value, width=32)
    bits = min(width, 128 if value.width == 32 else WIDEST_INTEGER)
    if op == "fptoui":
        return g.zext(truncated(g, resized(g, value, 64), bits), width)
    magnitude = g.zext(truncated(g, resized(g, g.make("fabs", value), 64), bits), round_up(width))
    fill = g.sext(g.make("ashr", g.split(value)[-1], 31), magnitude.width)
    return g.make("sub", g.make("xor", magnitude, fill), fill)


def to_saturated_integer(g: Graph, node: Node) -> Node:
    """The instructions saturate at 32 bits, and turn NaN into zero."""
    (value,), width, is_signed = node.args, node.width, node.op == "fptosi_sat"
    most = low_mask(width - is_signed)
    least = ~most if is_signed else 0
    if value.width == 16:
        return g.make(node.op, resized(g, value, 32), width=width)
    if width < 32:
        whole = g.make(node.op, value, width=32)
        return g.make("smin", g.make("smax", whole, least), most) if is_signed else g.make("umin", whole, most)
    if width >= WIDEST_INTEGER:
        raise UnsupportedError(f"saturating conversion to {width} bits")
    value = resized(g, value, 64)
    result = g.make(node.op.removesuffix("_sat"), value, width=width)
    result = g.make("select", g.make("fcmp_oge", value, float(most + 1)), most, result)
    result = g.make("select", g.make("fcmp_ole", value, float(least)), least, result)
    return g.make("select", g.make("fcmp_uno", value, value), 0, result)
