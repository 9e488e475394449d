"""Records what is promised about a value's leading bits."""

from collections.abc import Sequence

from wavecc.analysis.domains.known_bits import KnownBits, high_mask
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import SCALAR, Facts, Node
from wavecc.ir.integers import signed


def bounded(g: Graph, register: Node, facts: Facts) -> Node:
    if facts.known in (None, KnownBits(register.width)) and facts.sign_bits == 1:
        return register
    return g.build(
        "bounded", register.width, (register,), detail=(facts.known or KnownBits(register.width), facts.sign_bits)
    )


def within_ranges(g: Graph, node: Node, bounds: Sequence[int]) -> Node:
    """A value that lies in one of the half-open ranges whose ends `bounds` lists."""
    width = node.width
    ends = [signed(width, bound - index % 2 & node.mask) for index, bound in enumerate(bounds)]
    if not 1 < width <= 64 or any(low > high for low, high in zip(ends[::2], ends[1::2], strict=True)):
        return node
    bits, is_signed = max(max(end, ~end) for end in ends).bit_length(), min(ends) < 0
    extend = g.sext if is_signed else g.zext
    register = extend(node, 32 if bits + is_signed <= 32 else 64)
    spare = register.width - bits
    known = None if is_signed else KnownBits(register.width, high_mask(register.width, spare))
    return extend(bounded(g, register, Facts(SCALAR, known, max(spare, 1))), width)
