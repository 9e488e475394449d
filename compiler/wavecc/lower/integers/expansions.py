"""Integer operations that the hardware lacks, in terms of those that it has."""

from functools import partial, reduce

from wavecc.analysis.domains.known_bits import low_mask
from wavecc.graph.graph import Graph
from wavecc.graph.guards import fits_signed, inline, invert
from wavecc.graph.nodes import SCALAR, Node, round_up
from wavecc.ir.integers import signed


def padded(g: Graph, node: Node) -> Node:
    """A comparison, minimum or maximum on operands that are extended to whole registers."""
    registers = [arg.args[0] for arg in node.args if arg.op == "slice"]
    is_signed = node.op.removeprefix("icmp_")[0] == "s"
    # Sign extension keeps unsigned order too, so use it where it is free.
    is_free = registers and fits_signed(node.args[0].width, *registers)
    return g.make(node.op, *map(g.sext if is_signed or is_free else g.zext, node.args))


def signed_limit(g: Graph, node: Node) -> Node:
    """The smallest number if `node` is negative, and the largest if not."""
    return g.make("xor", g.make("ashr", node, node.width - 1), node.mask >> 1)


def signed_overflow(g: Graph, op: str, first: Node, second: Node) -> Node:
    """The result has moved the wrong way from the first operand, or lacks the sign that the operands' signs force."""
    result = g.make(op, first, second)
    if first.width <= 64 and result.bank != SCALAR:
        should_fall = g.make("icmp_slt" if op == "add" else "icmp_sgt", second, 0)
        return g.make("xor", g.make("icmp_slt", result, first), should_fall)
    x, y, result = (g.split(node)[-1] for node in (first, second, result))
    changed = g.make("xor", result, x)
    return g.make("icmp_slt", g.make("and", changed, g.make("xor", y, result if op == "add" else x)), 0)


def saturate_wide(g: Graph, op: str, first: Node, second: Node) -> Node:
    result = g.make(op, first, second)
    # After an overflow, the result has the opposite sign of the limit.
    fill = g.make("ashr", g.split(result)[-1], 31)
    limit = g.concat([*[fill] * (result.width // 32 - 1), g.make("xor", fill, 1 << 31)])
    return g.make("select", signed_overflow(g, op, first, second), limit, result)


def saturate_narrow(g: Graph, node: Node) -> Node:
    """With a spare bit, the exact result only needs clamping."""
    op, spare = node.op[1:4], -node.width % 32
    has_clamp_bit = node.bank != SCALAR and g.has("v_add_i32") and node.width < 32
    if node.width > 32 or (has_clamp_bit and not all(_is_extended(arg) for arg in node.args)):
        # At the top of a wider number, it saturates when that does.
        return g.make("ashr", g.make(node.op, *(g.make("shl", g.anyext(arg), spare) for arg in node.args)), spare)
    exact = g.make(op, *map(g.sext, node.args))
    return g.make("smin", g.make("smax", exact, ~(node.mask >> 1)), node.mask >> 1)


def _is_extended(node: Node) -> bool:
    return node.bits is not None or (node.op == "slice" and fits_signed(node.width, node.args[0]))


def saturate_by_clamping(g: Graph, op: str, first: Node, second: Node) -> Node:
    """Clamps one operand to the range in which the result cannot overflow."""
    if op == "add" and second.bank == SCALAR:
        first, second = second, first  # the bounds come from `first`, so the scalar unit can compute them
    below, above = (g.make(extreme, first, 0 if op == "add" else -1) for extreme in ("smin", "smax"))
    if op == "add":
        bounds = g.make("sub", 1 << 31, below), g.make("sub", low_mask(31), above)
    else:
        bounds = g.make("sub", above, low_mask(31)), g.make("sub", below, 1 << 31)
    return g.make(op, first, g.make("instruction", second, *bounds, detail=("v_med3_i32", False)))


def product_overflows(g: Graph, first: Node, second: Node, is_signed: bool) -> Node:
    extend, width = g.sext if is_signed else g.zext, round_up(2 * first.width)
    exact = g.make("mul", extend(first, width), extend(second, width))
    return g.make("icmp_ne", exact, extend(g.slice(exact, 0, first.width), width))


def count_zeros(g: Graph, node: Node) -> Node:
    """Each register's count is -1 if it is zero, so the least unsigned count is that of the first set bit."""
    value, is_leading = node.args[0], node.op == "ctlz"
    if is_leading:
        registers = g.split(g.make("shl", g.anyext(value), -node.width % 32))[::-1]
    else:
        registers = g.split(g.anyext(value))
    op = "first_high_bit" if is_leading else "first_low_bit"
    counts = [g.make("or", g.make(op, register), 32 * index) for index, register in enumerate(registers)]
    if "nonzero" not in node.flags and not value.known.ones:
        counts.append(g.const(node.width))
    return g.zext(reduce(partial(g.make, "umin"), counts), node.width)


def funnel_shift(g: Graph, node: Node) -> Node:
    first, second, amount = node.args
    width = node.width
    amount = g.zext(g.make("urem", amount, width), 32) if width > 1 else g.const(0)
    if width <= 16:
        both = g.anyext(g.concat([second, first]))
        return g.make("lshr", both, amount) if node.op == "fshr" else g.make("lshr", g.make("shl", both, amount), width)
    rest = g.make("sub", width - 1, amount)
    if node.op == "fshl":
        return g.make("or", g.make("shl", first, amount), g.make("lshr", g.make("lshr", second, 1), rest))
    return g.make("or", g.make("shl", g.make("shl", first, 1), rest), g.make("lshr", second, amount))


def with_cheaper_constant(g: Graph, node: Node, wanted: int) -> Node | None:
    """The node with a constant that has the same wanted bits, and is all ones or needs no literal."""
    value, constant = node.args[0], node.args[1].known.ones
    kept = constant & wanted
    if node.op == "xor" and kept == wanted:
        return invert(g, value)
    if inline(g, constant):
        return None
    candidates = kept, (kept | ~wanted) & node.mask, signed(wanted.bit_length(), kept) & node.mask
    return next((g.make(node.op, value, each) for each in candidates if inline(g, each)), None)


def one_half(g: Graph, node: Node, is_high: bool) -> Node:
    half = g.make(node.op, *(g.slice(arg, 32 * is_high, 32) if arg.width > 1 else arg for arg in node.args))
    return g.concat([g.undef(32), half] if is_high else [half, g.undef(32)])
