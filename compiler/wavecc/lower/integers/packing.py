"""Selects the instructions that fill one half of a register, or join two."""

from wavecc.graph.graph import Graph
from wavecc.graph.guards import fits_unsigned, inline
from wavecc.graph.machine_nodes import machine, with_modifiers
from wavecc.graph.nodes import SCALAR, Node
from wavecc.lower.integers.selecting import is_chained
from wavecc.lower.modifiers import field_of, half_of, suits_sdwa, without_sign_operations
from wavecc.lower.select import choose


def _sole_instruction(g: Graph, node: Node) -> Node | None:
    """The vector instruction that computes a register, if nothing else reads the result."""
    inner = node.args[0] if node.op == "widen" else node
    if node.uses > 1 or inner.uses > 1 or inner.effect or inner.bank == SCALAR or inner.op in ("and", "shl", "pack"):
        return None
    if inner.op in ("add", "sub") and is_chained(g, inner):
        return None
    chosen = choose(g, inner)
    return chosen if chosen.op == "machine" and chosen.detail.opcode.encoding.startswith("vop") else None


def _with_destination(g: Graph, node: Node, selector: str, *kept: Node) -> Node | None:
    """The node's instruction in its SDWA form, which writes one half and clears or keeps the other."""
    chosen = _sole_instruction(g, node)
    if chosen is None or not g.context.options.sdwa:
        return None
    opcode, modifiers = chosen.detail.opcode, dict(chosen.detail.modifiers)
    if "sdwa" not in opcode.traits or "tied" in opcode.traits or modifiers.keys() & {"omod", "dst_sel"}:
        return None
    has_sign_operations = any(without_sign_operations(arg)[0] is not arg for arg in chosen.args)
    if not suits_sdwa(g, opcode, list(chosen.args)) or (has_sign_operations and "modifiers" in opcode.traits):
        return None
    unused = "UNUSED_PRESERVE" if kept else "UNUSED_PAD"
    return with_modifiers(g, chosen, *kept, width=32, dst_sel=selector, dst_unused=unused)


def _clears_high_half(g: Graph, node: Node) -> bool:
    if node.op != "widen" or node.args[0].effect:
        return False
    chosen = choose(g, node.args[0])
    return chosen.op == "machine" and "zeroes_high" in chosen.detail.opcode.traits


def with_clear_high_half(g: Graph, node: Node) -> Node | None:
    return node if _clears_high_half(g, node) else _with_destination(g, node, "WORD_0")


def into_high_half(g: Graph, node: Node) -> Node | None:
    return _with_destination(g, node, "WORD_1")


def packed_in_place(g: Graph, bottom: Node, top: Node) -> Node | None:
    """The instruction for `top` writes it beside `bottom`."""
    return _with_destination(g, top, "WORD_1", bottom) if bottom.bank != SCALAR and bottom.uses <= 1 else None


def vector_pack(g: Graph, bottom: Node, top: Node) -> Node:
    is_clear = fits_unsigned(16, bottom) or _clears_high_half(g, bottom)
    if is_clear and top.bits is not None:
        return machine(g, "v_or_b32", top.bits << 16, bottom)
    if is_clear and g.has("v_lshl_or_b32") and not field_of(top):
        return machine(g, "v_lshl_or_b32", top, 16, bottom)
    (low_source, low_is_high), (high_source, high_is_high) = half_of(bottom), half_of(top)
    if low_is_high and not high_is_high:
        return machine(g, "v_alignbit_b32", g.anyext(high_source), low_source, 16)
    if high_is_high and not low_is_high:
        return machine(g, "v_bfi_b32", 0xFFFF, g.anyext(low_source), high_source)
    if bottom.bits is not None and not inline(g, bottom.bits):
        return g.make("or", g.make("shl", top, 16), bottom.bits & 0xFFFF)
    if g.has("v_perm_b32") and (g.has("vop3-literal") or g.fits_bus(low_source, high_source, g.const(0xFFFF))):
        selector = 0x05040100 + 0x0202 * low_is_high + 0x02020000 * high_is_high
        return machine(g, "v_perm_b32", g.anyext(high_source), g.anyext(low_source), selector)
    if is_clear:
        return machine(g, "v_or_b32", g.make("shl", top, 16), bottom)
    return machine(g, "v_alignbit_b32", top, g.make("shl", bottom, 16), 16)
