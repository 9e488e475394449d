"""Moves negation, absolute value and sub-register reads out of an instruction's operands and into their modifiers."""

from typing import NamedTuple

from wavecc.graph.graph import Graph
from wavecc.graph.machine_nodes import modified
from wavecc.graph.nodes import SCALAR, Node
from wavecc.isa.constants import is_inline
from wavecc.isa.opcode import Opcode, Slot
from wavecc.mir.operands import PLAIN, Mods

_FLOAT_TYPES = ("f16", "f32", "f64")
_SIGN_OPERATIONS: dict[tuple[str, int | None], str] = {("xor", 0x80000000): "fneg", ("and", 0x7FFFFFFF): "fabs"}


class Field(NamedTuple):
    """Bits of a register, extended with zeros or with their sign."""

    register: Node
    offset: int
    size: int
    is_signed: bool = False


def field_of(node: Node) -> Field | None:
    """The bit field that a 32-bit node extracts."""
    if node.width != 32 or len(node.args) < 2 or (number := node.args[1].bits) is None:
        return None
    source = node.args[0]
    if node.op in ("lshr", "ashr"):
        return Field(source, number, 32 - number, node.op == "ashr")
    if node.op == "sbfe" and node.args[2].bits is not None:
        return Field(source, number, node.args[2].bits, True)
    if node.op == "and" and number & number + 1 == 0:
        if source.op in ("lshr", "ashr") and (offset := source.args[1].bits) and offset + number.bit_length() <= 32:
            return Field(source.args[0], offset, number.bit_length())
        return Field(source, 0, number.bit_length())
    return None


def without_sign_operations(node: Node) -> tuple[Node, Mods]:
    if node.op not in ("fneg", "fabs", "xor", "and"):
        return node, PLAIN
    neg = absolute = False
    while True:
        op = _SIGN_OPERATIONS.get((node.op, node.args[-1].bits if node.args and node.width == 32 else None), node.op)
        if op not in ("fneg", "fabs"):
            return node, Mods(neg=neg, abs=absolute)
        neg ^= op == "fneg" and not absolute
        absolute |= op == "fabs"
        node = node.args[0]


def half_of(node: Node, is_high: bool = False) -> tuple[Node, bool]:
    """Where one half of a register comes from: a node, and whether it is that node's high half."""
    while True:
        if node.op == "pack":
            node, is_high = node.args[is_high], False
        elif node.op in ("lshr", "ashr") and node.width == 32 and node.args[1].bits == 16 and not is_high:
            node, is_high = node.args[0], True
        elif node.op == "shl" and node.width == 32 and node.args[1].bits == 16 and is_high:
            node, is_high = node.args[0], False
        elif not is_high and (node.op == "widen" or (node.op == "slice" and node.width == 16)):
            node = node.args[0]
        else:
            return node, is_high


def _packed_source(g: Graph, node: Node, is_float: bool, chooses_halves: bool) -> Node:
    halves = []
    for is_high in (False, True):
        source, is_high = half_of(node, is_high)
        negated = False
        while is_float and source.op == "fneg" and source.width == 16:
            negated = not negated
            source, is_high = half_of(source.args[0], is_high)
        halves.append((source, is_high, negated))
    (source, op_sel, neg), (other, op_sel_hi, neg_hi) = halves
    mods = Mods(neg=neg, neg_hi=neg_hi, op_sel=op_sel, op_sel_hi=op_sel_hi)
    is_allowed = source is other and source.bits is None and (chooses_halves or (op_sel_hi and not op_sel))
    return modified(g, source, mods) if is_allowed and mods != PLAIN else node


def _sdwa_source(g: Graph, node: Node, is_float: bool) -> tuple[Node, str, bool] | None:
    """The register, selector and sign extension that give an operand. One with float modifiers has no extension."""
    field = field_of(node.args[0] if node.op == "slice" and node.width == 16 else node)
    if field is None or field.size not in (8, 16) or field.offset % field.size:
        return None
    is_extended = field.is_signed and field.size < node.width
    if is_extended and is_float:
        return None
    if field.register.bank == SCALAR and not g.has("sdwa-scalar"):
        return None
    selector = f"{'BYTE' if field.size == 8 else 'WORD'}_{field.offset // field.size}"
    return field.register, selector, is_extended


def suits_sdwa(g: Graph, opcode: Opcode, sources: list[Node]) -> bool:
    """Whether the SDWA form can read these sources with no copy."""
    bus = {source for source in sources if source.bank == SCALAR or source.width == 1}
    if not g.has("sdwa-scalar"):
        return all(source.width == 1 for source in bus)
    pairs = zip(sources, opcode.uses, strict=False)
    has_literal = any(each.bits is not None and not is_inline(each.bits, slot.type, g.target) for each, slot in pairs)
    return not has_literal and sum(source.bits is None for source in bus) <= g.target.constant_bus_limit()


def _signed_source(opcode: Opcode, slot: Slot, source: Node) -> tuple[Node, Mods]:
    if slot.type != f"f{source.width}" and not ("modifiers" in opcode.traits and source.width == 32):
        return source, PLAIN
    value, mods = without_sign_operations(source)
    if mods.abs and opcode.encoding == "vop3p" and "mix" not in opcode.traits:  # the encoding has no bit for abs
        return (value, Mods(neg=mods.neg, neg_hi=True)) if "neg_hi_is_abs" in opcode.traits else (source, PLAIN)
    return value, mods


def fold_modifiers(g: Graph, node: Node) -> tuple[Node, ...]:
    """The operands of a machine node, with what their modifiers can do taken out of them."""
    opcode: Opcode = node.detail.opcode
    is_spelled_out = any(name in ("src0_sel", "neg_lo") for name, _ in node.detail.modifiers)
    if not opcode.encoding.startswith("vop") or "short_only" in opcode.traits or is_spelled_out:
        return node.args
    sources = list(node.args[: len(opcode.uses)])
    mods = [PLAIN] * len(sources)
    fields = {}
    may_use_sdwa = "sdwa" in opcode.traits and g.context.options.sdwa
    if "omod" in dict(node.detail.modifiers) and not g.has("sdwa-omod"):
        may_use_sdwa = False
    for index, slot in enumerate(opcode.uses):
        if slot.kind != "src" or sources[index].op == "modified":
            continue
        if slot.type.startswith("v2"):
            if opcode.encoding == "vop3p":
                sources[index] = _packed_source(g, sources[index], slot.type == "v2f16", "op_sel" in opcode.traits)
            continue
        sources[index], mods[index] = _signed_source(opcode, slot, sources[index])
        is_float = slot.type in _FLOAT_TYPES or "modifiers" in opcode.traits
        if slot.type in ("f16", "b16") and "op_sel" in opcode.traits:
            register, is_high = half_of(sources[index])
            if is_high:
                sources[index], mods[index] = register, mods[index]._replace(op_sel=True)
        elif may_use_sdwa and (field := _sdwa_source(g, sources[index], is_float)):
            fields[index] = field

    if fields and not ("modifiers" in opcode.traits and any(each != PLAIN for each in mods)):
        registers = [fields[index][0] if index in fields else source for index, source in enumerate(sources)]
        # A constant that SDWA forces into a register can be shared, so that is worth a field that has no other use.
        if suits_sdwa(g, opcode, registers) or all(sources[index].uses <= 1 for index in fields):
            sources = registers
            for index, (_, selector, is_signed) in fields.items():
                mods[index] = mods[index]._replace(sel=selector, sext=is_signed)
    wrapped = [
        source if each == PLAIN else modified(g, source, each) for source, each in zip(sources, mods, strict=True)
    ]
    return (*wrapped, *node.args[len(sources) :])
