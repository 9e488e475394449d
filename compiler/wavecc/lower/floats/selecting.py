"""The parts of select.rules that do not fit on a line."""

from wavecc.graph.graph import Graph
from wavecc.graph.guards import fits_signed, high, inline, low
from wavecc.graph.machine_nodes import machine, modified, with_modifiers
from wavecc.graph.nodes import SCALAR, Node
from wavecc.lower.floats.modes import flushes, mode
from wavecc.lower.floats.nans import is_canonical
from wavecc.lower.floats.ops import ARITHMETIC, SELECTING
from wavecc.lower.modifiers import field_of, half_of, without_sign_operations
from wavecc.lower.select import choose
from wavecc.mir.operands import PLAIN

# The hardware names an unordered comparison as the negation of an ordered one.
_COMPARISONS = {"oeq": "eq", "olt": "lt", "ole": "le", "ogt": "gt", "oge": "ge", "one": "lg", "ord": "o"}
_COMPARISONS |= {"une": "neq", "uge": "nlt", "ugt": "nle", "ule": "ngt", "ult": "nge", "ueq": "nlg", "uno": "u"}


def float_op(g: Graph, name: str, *sources: Node, clamp: bool = False) -> Node:
    return machine(g, f"v_{name}_f{sources[0].width}", *sources, clamp=clamp)


def float_comparison(g: Graph, node: Node) -> Node:
    return float_op(g, f"cmp_{_COMPARISONS[node.op.removeprefix('fcmp_')]}", *node.args)


def convert(g: Graph, node: Node, result_kind: str, source_kind: str) -> Node:
    return machine(g, f"v_cvt_{result_kind}{node.width}_{source_kind}{node.args[0].width}", *node.args)


def half_exponent(g: Graph, exponent: Node) -> Node:
    """v_ldexp_f16 reads 16 bits."""
    return exponent if fits_signed(16, exponent) else g.make("smin", g.make("smax", exponent, -0x8000), 0x7FFF)


def from_byte(g: Graph, value: Node) -> Node | None:
    field = field_of(value)
    if field and field.size == 8 and field.offset % 8 == 0 and not field.is_signed:
        return machine(g, f"v_cvt_f32_ubyte{field.offset // 8}", field.register)
    return None


def on_sign_bit(g: Graph, op: str, value: Node) -> Node:
    if value.width == 64:
        return g.concat([low(g, value), on_sign_bit(g, op, high(g, value))])
    return g.make(op, g.anyext(value), value.mask >> 1 if op == "and" else value.known.sign)


def on_both_sign_bits(g: Graph, bottom: Node, top: Node) -> Node | None:
    """One bitwise operation on a register, for the same sign operation on its two halves."""
    (first, mods), (second, other_mods) = without_sign_operations(bottom), without_sign_operations(top)
    if mods == PLAIN or mods != other_mods:
        return None
    both = g.make("pack", g.anyext(first), g.anyext(second))
    if not mods.neg:
        return g.make("and", both, 0x7FFF7FFF)
    return g.make("or" if mods.abs else "xor", both, 0x80008000)


def signed_extension(g: Graph, node: Node) -> Node | None:
    """Sign operations on an extension go back inside it, where they are modifiers."""
    inner, mods = without_sign_operations(node)
    if inner.op != "fpext":
        return None
    source = g.make("fabs", inner.args[0]) if mods.abs else inner.args[0]
    return machine(g, f"v_cvt_f{node.width}_f{source.width}", g.make("fneg", source) if mods.neg else source)


def _float_instruction(g: Graph, node: Node, trait: str, uses: int = 1) -> Node | None:
    """The instruction that computes a float that nothing else reads, if it has this trait."""
    if node.uses > uses or (node.op not in ARITHMETIC and node.op not in SELECTING):
        return None
    chosen = choose(g, node)
    return chosen if chosen.op == "machine" and trait in chosen.detail.opcode.traits else None


def with_clamp(g: Graph, clamp: Node, value: Node) -> Node | None:
    if clamp.op.startswith("pk_") != value.op.startswith("pk_"):  # a float has the width of two halves
        return None
    chosen = _float_instruction(g, value, "clamp")
    return chosen and with_modifiers(g, chosen, clamp=True)


def with_output_scale(g: Graph, product: Node, value: Node, scale: str, uses: int = 1) -> Node | None:
    """The modifier is ignored in IEEE mode or with denormals, and it loses the sign of zero."""
    if mode(g).ieee or not flushes(g, product.width) or "nsz" not in product.flags:
        return None
    chosen = _float_instruction(g, value, "omod", uses)
    return with_modifiers(g, chosen, omod=scale) if chosen and not chosen.detail.modifiers else None


def multiply_add(g: Graph, name: str, first: Node, second: Node, addend: Node) -> Node:
    """Before GFX10, only the forms with a constant of their own can read a literal."""
    suffix = f"f{first.width}"

    def is_literal(node: Node) -> bool:
        return node.bits is not None and not inline(g, node.bits, suffix)

    def in_vgpr(node: Node) -> bool:
        return node.bank != SCALAR and node.op not in ("fneg", "fabs")

    if name == "mad" and not g.has("vop3-literal"):
        if is_literal(second) and in_vgpr(first) and in_vgpr(addend):
            return machine(g, f"v_madmk_{suffix}", first, second, addend)
        is_inline = second.bits is not None and not is_literal(second)
        if is_literal(addend) and in_vgpr(first) and (in_vgpr(second) or is_inline):
            return machine(g, f"v_madak_{suffix}", second, first, addend)
    return machine(g, f"v_{name}_{suffix}", first, second, addend)


def _mixed_source(g: Graph, source: Node) -> Node:
    value, mods = without_sign_operations(source)
    if value.op == "fpext" and value.args[0].width == 16:
        register, is_high = half_of(value.args[0])
        return modified(g, register, mods._replace(op_sel=is_high, op_sel_hi=True))
    if value.bits:
        value = machine(g, "s_mov_b32", value)  # an inline constant would be read as a half
    return modified(g, value, mods._replace(op_sel_hi=False))


def mixed_into_high_half(g: Graph, bottom: Node, half: Node) -> Node | None:
    is_product = half.op in ("fptrunc", "clamp") and half.args[0].op in ("fma", "fmad", "fptrunc")
    chosen = choose(g, half) if is_product else half
    if chosen.op != "machine" or not (name := chosen.detail.opcode.halves[1]):
        return None
    return machine(g, name, *chosen.args, bottom, width=32, **dict(chosen.detail.modifiers))


def are_canonical_halves(g: Graph, *registers: Node) -> bool:
    """v_pack_b32_f16 is arithmetic, so it would change any other value."""
    return any(each.op == "widen" for each in registers) and all(is_canonical(g, low(g, each)) for each in registers)


def mixed(g: Graph, node: Node, form: str, always: bool = False) -> Node | None:
    """A float multiply-add that reads halves without converting them first."""
    name = f"v_{'fma' if node.op == 'fma' else 'mad'}_{form}"
    if not g.has(name) or not (always or any(without_sign_operations(arg)[0].op == "fpext" for arg in node.args)):
        return None
    return machine(g, name, *(_mixed_source(g, arg) for arg in node.args))
