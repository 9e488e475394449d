"""Splits operations on more than 32 bits into operations on registers. Widths here are multiples of 32."""

from functools import partial, reduce

from wavecc.graph.graph import Graph
from wavecc.graph.guards import fits_signed, fits_unsigned, high, invert, is_scalar, low
from wavecc.graph.nodes import SCALAR, Node, round_up


def _chain(g: Graph, op: str, carry_op: str, first: Node, second: Node) -> tuple[Node, Node]:
    carry, registers = g.const(0, 1), []
    for pair in zip(g.split(first), g.split(second), strict=True):
        carry_in, carry = carry, g.make(carry_op, *pair, carry)
        registers.append(g.make(op, *pair, carry_in))
    return g.concat(registers), carry


def add_with_carry(g: Graph, first: Node, second: Node) -> tuple[Node, Node]:
    return _chain(g, "addc", "carry", first, second)


def subtract_with_borrow(g: Graph, first: Node, second: Node) -> tuple[Node, Node]:
    return _chain(g, "subb", "borrow", first, second)


def wide_sum(g: Graph, first: Node, second: Node) -> Node:
    for product, addend in ((first, second), (second, first)):
        if product.op.endswith("mad_wide") and product.args[2].bits == 0 and (product.uses <= 1 or product.bank):
            return g.make(product.op, *product.args[:2], addend)
    return add_with_carry(g, first, second)[0]


def wide_product(g: Graph, first: Node, second: Node) -> Node:
    if first.width == 64:
        if fits_signed(32, first, second) and not fits_unsigned(32, first, second):
            return g.make("smad_wide", low(g, first), low(g, second), 0)
        product = g.make("umad_wide", low(g, first), low(g, second), 0)
        crossed = g.make("mul", low(g, first), high(g, second)), g.make("mul", high(g, first), low(g, second))
        return g.concat([low(g, product), g.make("add", g.make("add", high(g, product), crossed[0]), crossed[1])])
    total = g.const(0, first.width)
    for row, digit in enumerate(g.split(second)):
        if digit.bits != 0:
            partial_product = _times_register(g, g.split(first)[: first.width // 32 - row], digit)
            total = g.make("add", total, g.concat([*[g.const(0)] * row, *partial_product]))
    return total


def _times_register(g: Graph, registers: list[Node], factor: Node) -> list[Node]:
    carried, results = g.const(0), []
    for register in registers:
        product = g.make("umad_wide", register, factor, g.zext(carried, 64))
        results.append(low(g, product))
        carried = high(g, product)
    return results


def is_whole_pair(g: Graph, node: Node) -> bool:
    """Whether the scalar unit does better with a 64-bit operation than with its halves, which might simplify."""
    if node.width != 64 or node.bank != SCALAR:
        return False
    return all(arg.op != "concat" and (arg.bits is None or _is_small(arg, node.op)) for arg in node.args)


def _is_small(constant: Node, op: str) -> bool:
    """Whether a 64-bit constant is inline, and its high half gives the operation work to do."""
    return -16 <= constant.known.smin <= 64 and (op == "select" or (op == "xor" and constant.known.is_negative))


def in_halves(g: Graph, node: Node) -> Node:
    unit = 64 if node.width > 64 else 32
    columns = [g.split(arg, unit) if arg.width > 1 else [arg] * node.width for arg in node.args]
    return g.concat([g.make(node.op, *args) for args in zip(*columns, strict=False)])


def by_elements(g: Graph, node: Node) -> Node:
    """A packed operation as one on each half."""
    op = node.op.removeprefix("pk_")
    columns = [g.split(arg, 16) for arg in node.args]
    if op in ("shl", "lshr", "ashr"):
        columns[1] = [g.make("and", g.zext(amount), 15) for amount in columns[1]]
    return g.concat([g.make(op, *args, flags=node.flags) for args in zip(*columns, strict=True)])


def sign_extend(g: Graph, node: Node, width: int) -> Node:
    registers = g.split(g.anyext(node))
    if node.width % 32:
        registers[-1] = g.make("sbfe", registers[-1], 0, node.width % 32)
    fill = [g.make("ashr", registers[-1], 31)] * (round_up(width) // 32 - len(registers))
    return g.slice(g.concat(registers + fill), 0, width)


def wide_shift(g: Graph, node: Node) -> Node:
    op, (value, amount), width = node.op, node.args, node.width
    if amount.bits is None:
        return _shift_by_steps(g, op, value, amount)
    if op == "shl":
        return g.slice(g.concat([g.const(0, width), value]), width - amount.bits, width)
    return g.slice((g.sext if op == "ashr" else g.zext)(value, 2 * width), amount.bits, width)


def shift_by_halves(g: Graph, op: str, value: Node, amount: Node) -> Node | None:
    """None for a 64-bit shift that is best left whole."""
    bottom, top = low(g, value), high(g, value)
    if amount.known.ones & 32:
        if op == "shl":
            return g.concat([g.const(0), g.make(op, bottom, amount)])
        return (g.sext if op == "ashr" else g.zext)(g.make(op, top, amount), 64)
    if not amount.known.zeros & 32:
        return None
    most = amount.known.umax % 32
    if op == "shl" and fits_unsigned(32 - most, value):
        return g.zext(g.make(op, bottom, amount), 64)
    if op == "shl" and bottom.bits == 0:
        return g.concat([bottom, g.make(op, top, amount)])
    if op == "lshr" and top.bits == 0:
        return g.zext(g.make(op, bottom, amount), 64)
    if op == "ashr" and fits_signed(32, value):
        return g.sext(g.make(op, bottom, amount), 64)
    if op == "shl" and amount.bits and top.bits == 0 and not is_scalar(value):
        return g.concat([g.make("shl", bottom, amount), g.make("lshr", bottom, 32 - amount.bits)])
    return None


def _shift_by_steps(g: Graph, op: str, value: Node, amount: Node) -> Node:
    """Shifts each 64 bits by the amount's low six bits, then moves whole pairs by each higher bit."""
    extend = g.sext if op == "ashr" else g.zext
    pairs = g.split(extend(value, -(-value.width // 64) * 64), 64)
    fill = g.make("ashr", pairs[-1], 63) if op == "ashr" else g.const(0, 64)
    if op != "shl":
        pairs.reverse()
    inward, outward = ("shl", "lshr") if op == "shl" else ("lshr", "shl")
    shifted = [g.make(op, pairs[0], amount)]
    for before, pair in zip(pairs, pairs[1:], strict=False):  # noqa: RUF007
        spilled = g.make(outward, g.make(outward, before, 1), invert(g, amount))
        shifted.append(g.make("or", g.make(inward, pair, amount), spilled))
    for bit in range((len(pairs) - 1).bit_length()):
        is_last = 2 << bit >= len(pairs)
        moves = g.make("icmp_uge", amount, 64 << bit) if is_last else g.slice(amount, 6 + bit, 1)
        moved = [fill] * (1 << bit) + shifted
        shifted = [g.make("select", moves, *choices) for choices in zip(moved, shifted, strict=False)]
    return g.slice(g.concat(shifted if op == "shl" else shifted[::-1]), 0, value.width)


def shorter_comparison(g: Graph, node: Node) -> Node | None:
    """The comparison without the registers that cannot decide it, if there are any."""
    op, (first, second) = node.op, node.args
    unsigned = op.replace("_s", "_u")
    firsts, seconds = g.split(first), g.split(second)
    rest = g.concat(firsts[:-1]), g.concat(seconds[:-1])
    if firsts[-1] is seconds[-1]:
        return g.make(unsigned, *rest)
    if fits_signed(first.width - 32, first, second):
        return g.make(op, *rest)
    # The lower registers cannot matter: x < (C, 0) and x > (C, -1) are decided by the top ones.
    ignored = {"lt": 0, "ge": 0, "gt": rest[1].mask, "le": rest[1].mask}.get(op[-2:])
    if rest[0] is rest[1] or (ignored is not None and rest[1].bits == ignored):
        return g.make(op, firsts[-1], seconds[-1])
    return None


def wide_comparison(g: Graph, node: Node) -> Node:
    op, (first, second) = node.op, node.args
    if op in ("icmp_eq", "icmp_ne"):
        unit = 64 if first.width % 64 == 0 and first.width > 64 else 32
        tests = (g.make(op, *pair) for pair in zip(g.split(first, unit), g.split(second, unit), strict=True))
        return reduce(partial(g.make, "and" if op == "icmp_eq" else "or"), tests)
    firsts, seconds = g.split(first), g.split(second)
    if op[-2:] in ("gt", "le"):
        firsts, seconds = seconds, firsts
    if op.startswith("icmp_s"):
        firsts[-1], seconds[-1] = (g.make("xor", top, 1 << 31) for top in (firsts[-1], seconds[-1]))
    is_less = subtract_with_borrow(g, g.concat(firsts), g.concat(seconds))[1]
    return is_less if op[-1] == "t" else invert(g, is_less)


def count_ones(g: Graph, node: Node) -> Node:
    return g.zext(reduce(partial(g.make, "add"), (g.make("ctpop", each) for each in g.split(node))), node.width)


def reversed_registers(g: Graph, node: Node) -> Node:
    return g.concat([g.make(node.op, register) for register in reversed(g.split(node.args[0]))])
