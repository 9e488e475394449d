"""The parts of legalize.rules that do not fit on a line."""

from wavecc.graph.graph import Graph
from wavecc.graph.guards import high, low
from wavecc.graph.nodes import Node
from wavecc.lower.floats.conversions import resized
from wavecc.lower.floats.modes import flushes


def fused(g: Graph, total: Node, product: Node, first: Node, second: Node, addend: Node) -> Node | None:
    """A multiply-add for a sum of a product. Where denormals are flushed anyway, `fmad` changes no result."""
    width = total.width
    flags = total.flags & product.flags
    if g.has(f"v_mad_f{width}") and flushes(g, width):
        return g.make("fmad", first, second, addend, flags=flags)
    is_fast = {16: g.has("16-bit-insts"), 32: g.has("fast-fmaf") or g.has("dl-insts"), 64: True}[width]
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
