"""`slice` and `concat`: all that is left of truncation, extension, bitcasts and vector shuffling.

Every operation of an awkward width is legalized by wrapping a legal one in these two, and they then cancel.
Once legal, they move only whole registers, but for `slice(x[32], 0)`, which names a register's low bits.
"""

from itertools import groupby

from wavecc.analysis.domains.known_bits import KnownBits, low_mask
from wavecc.graph.graph import Graph, Op
from wavecc.graph.nodes import SCALAR, Node


def offset_of(slice: Node) -> int:
    return slice.args[1].known.ones


def _simplify_slice(g: Graph, width: int, args: tuple[Node, ...]) -> Node | None:
    whole, start = args[0], args[1].known.ones
    if width == whole.width:
        return whole
    match whole.op:
        case "const":
            return g.const(whole.known.ones >> start, width)
        case "undef":
            return g.undef(width)
        case "slice" if not (g.is_legal and whole.width == 32):
            return g.slice(whole.args[0], offset_of(whole) + start, width)
        case "sext" | "widen" if start + width <= whole.args[0].width and (whole.op == "sext" or width == 16):
            return g.slice(whole.args[0], start, width)
        case "concat":
            pieces = []
            for part in whole.args:
                low, high = max(start, 0), min(start + width, part.width)
                if low < high:
                    pieces.append(g.slice(part, low, high - low))
                start -= part.width
            return g.concat(pieces)
    return None


def _joined(g: Graph, low: Node, high: Node) -> Node | None:
    """One node for two neighbouring parts."""
    if low.op != high.op or (low.width % 32 and g.is_legal):
        return None
    if low.op == "const":
        return g.const(low.known.ones | high.known.ones << low.width, low.width + high.width)
    if low.op == "undef":
        return g.undef(low.width + high.width)
    adjacent = low.op == "slice" and low.args[0] is high.args[0] and offset_of(low) + low.width == offset_of(high)
    if adjacent and not (high.width % 32 and g.is_legal):
        return g.slice(low.args[0], offset_of(low), low.width + high.width)
    return None


def _simplify_concat(g: Graph, width: int, args: tuple[Node, ...]) -> Node | None:
    parts: list[Node] = []
    for arg in args:
        for part in arg.args if arg.op == "concat" else (arg,):
            if parts and (joined := _joined(g, parts[-1], part)):
                parts[-1] = joined
            else:
                parts.append(part)
    if len(parts) == 1:
        return parts[0]
    return None if tuple(parts) == args else g.concat(parts)


def _known_slice(node: Node) -> KnownBits:
    _, zeros, ones = node.args[0].known
    start, mask = offset_of(node), node.mask
    return KnownBits(node.width, zeros >> start & mask, ones >> start & mask)


def _known_concat(node: Node) -> KnownBits:
    zeros = ones = 0
    for part in reversed(node.args):
        zeros, ones = zeros << part.width | part.known.zeros, ones << part.width | part.known.ones
    return KnownBits(node.width, zeros, ones)


def _slice_sign_bits(node: Node) -> int:
    whole = node.args[0]
    return min(node.width, whole.sign_bits - (whole.width - offset_of(node) - node.width))


def is_sign_fill(node: Node, of: Node) -> bool:
    """Whether every bit of `node` is the sign bit of `of`."""
    if node.op != "ashr" or node.args[1].bits != of.width - 1:
        return False
    return node.args[0] is of or (of.op == "ashr" and node.args[0] is of.args[0])


def _concat_sign_bits(node: Node) -> int:
    count, top = 0, node.args[-1]
    for part in reversed(node.args):
        if part is not top or top.sign_bits < top.width:
            return count + part.sign_bits if part is top or is_sign_fill(top, part) else count
        count += part.width
    return count


def _concat_demanded(node: Node, wanted: int) -> list[int]:
    masks = []
    for part in node.args:
        masks.append(wanted & part.mask)
        wanted >>= part.width
    return masks


OPS = {
    "slice": Op(
        SCALAR,
        simplify=_simplify_slice,
        known=_known_slice,
        sign_bits=_slice_sign_bits,
        demanded=lambda node, wanted: (wanted << offset_of(node), -1),
    ),
    "concat": Op(
        SCALAR, simplify=_simplify_concat, known=_known_concat, sign_bits=_concat_sign_bits, demanded=_concat_demanded
    ),
    # The register that holds a 16-bit result. Its high half is unknown.
    "widen": Op(
        SCALAR,
        width=32,
        known=lambda node: KnownBits(32, *node.args[0].known[1:]),
        demanded=lambda node, wanted: (wanted & 0xFFFF,),
    ),
    # The low halves of two registers.
    "pack": Op(
        SCALAR,
        known=lambda node: KnownBits(32, *(_packed(node.args[0].known[i], node.args[1].known[i]) for i in (1, 2))),
        demanded=lambda node, wanted: (wanted & 0xFFFF, wanted >> 16),
    ),
}


def _packed(low: int, high: int) -> int:
    return low & 0xFFFF | (high & 0xFFFF) << 16


def is_legal_slice(whole: Node, start: int, width: int) -> bool:
    return whole.width != 16 and width > 1 and ((start | width) % 32 == 0 or (start == 0 and whole.width == 32))


def is_legal_concat(parts: tuple[Node, ...]) -> bool:
    """Whole registers, and perhaps a narrow part on top."""
    return all(part.width % 32 == 0 for part in parts[:-1])


def lower_slice(g: Graph, whole: Node, start: int, width: int) -> Node:
    if whole.width == 16:
        whole = g.make("widen", whole)
    if width > 32:
        return g.concat([g.slice(whole, start + at, min(32, width - at)) for at in range(0, width, 32)])
    shift = start % 32
    register = g.slice(whole, start - shift, 32)
    if width == 1:
        return g.make("icmp_ne", g.make("and", register, 1 << shift), 0)
    if shift + width > 32:
        return g.make("fshr", g.slice(whole, start - shift + 32, 32), register, shift)
    return g.make("lshr", register, shift)


def lower_concat(g: Graph, parts: tuple[Node, ...]) -> Node:
    fields: list[tuple[int, Node]] = []
    position = 0
    for part in parts:
        start = 0
        while start < part.width:
            width = min(part.width - start, 32 - position % 32)
            fields.append((position, g.slice(part, start, width)))
            start, position = start + width, position + width
    registers = [
        _register_of(g, [(at % 32, field) for at, field in group])
        for _, group in groupby(fields, key=lambda field: field[0] // 32)
    ]
    return g.slice(g.concat(registers), 0, position)


def _register_of(g: Graph, fields: list[tuple[int, Node]]) -> Node:
    """A register with each field at its position. The other bits are unspecified."""
    fields = [(at, field) for at, field in fields if field.op != "undef"]
    if not fields:
        return g.undef(32)
    if len(fields) > 1 and (upper := [(at - 16, field) for at, field in fields if at >= 16]):
        lower = fields[: -len(upper)]
        if lower and lower[-1][0] + lower[-1][1].width <= 16:
            return g.make("pack", _register_of(g, lower), _register_of(g, upper))
    register = g.const(0)
    for index, (at, field) in enumerate(fields):
        bits = _in_register(g, field)
        if index < len(fields) - 1:
            bits = g.make("and", bits, low_mask(field.width))
        register = g.make("or", register, g.make("shl", bits, at))
    return register


def _in_register(g: Graph, field: Node) -> Node:
    if field.bits is not None:
        return g.const(field.known.smin if field.width > 1 else field.bits)
    if field.width == 1:
        return g.make("select", field, 1, 0)
    if field.width == 32:
        return field
    return field.args[0] if field.op == "slice" else g.make("widen", field)
