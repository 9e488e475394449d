"""Instructions that only move elements around: casts, selects, vectors and aggregates."""

from collections.abc import Sequence

from wavecc.graph.freezing import frozen
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Node
from wavecc.ir import constants
from wavecc.ir.constants import Const
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import Type, element_type
from wavecc.ir.values import Value
from wavecc.lower.integers.indexing import element_at, with_element_at
from wavecc.translate.translator import Elements, Handler, Translator


def _resize(t: Translator, inst: Instruction) -> Elements:
    extend = t.g.sext if inst.op == "sext" else t.g.zext
    width = t.element_widths(inst.type)[0]
    return [t.g.poison(width) if element.is_poison else extend(element, width) for element in t.elements(inst.args[0])]


def _select(t: Translator, inst: Instruction) -> Elements:
    g = t.g
    condition, if_true, if_false = map(t.elements, inst.args)
    if not if_true:
        return []
    if len(condition) == 1 and len(if_true) > 1 and 1 < if_true[0].width == if_true[-1].width < 32:
        # Narrow elements that share a register are chosen together.
        return t.split(g.make("select", condition[0], g.concat(if_true), g.concat(if_false)), inst.type)
    return t.each_element(inst.args, lambda *args: g.make("select", *args, flags=inst.flags))


def _member_range(t: Translator, type: Type, indices: Sequence[int]) -> slice:
    start = 0
    for index in indices:
        start += sum(len(t.element_widths(element_type(type, before))) for before in range(index))
        type = element_type(type, index)
    return slice(start, start + len(t.element_widths(type)))


def _replaced(t: Translator, inst: Instruction, place: slice) -> Elements:
    """The first operand with the second in a place."""
    elements = list(t.elements(inst.args[0]))
    elements[place] = t.elements(inst.args[1])
    return elements


def _shuffle(t: Translator, inst: Instruction) -> Elements:
    elements = [*t.elements(inst.args[0]), *t.elements(inst.args[1])]
    mask = constants.elements(inst.args[2]) or ()
    return [elements[index.bits] if isinstance(index, Const) else t.g.poison(elements[0].width) for index in mask]


def _subvector_range(t: Translator, part: Type, start: Value) -> slice:
    assert isinstance(start, Const)
    return slice(start.bits, start.bits + len(t.element_widths(part)))


def _shares_registers(elements: Elements) -> bool:
    return (elements[0].width in (2, 4, 8, 16) and len(elements) > 1) or (elements[0].width == 1 and len(elements) > 8)


def _extract_element(t: Translator, inst: Instruction) -> Elements:
    g = t.g
    elements, index = t.elements(inst.args[0]), g.zext(t.node(inst.args[1]), 32)
    width = elements[0].width
    if index.bits is not None:
        return [elements[index.bits] if index.bits < len(elements) else g.undef(width)]
    if not _shares_registers(elements):
        return [element_at(g, elements, index)]
    whole = g.anyext(g.concat(elements))
    unit = 64 if whole.width % 64 == 0 else 32
    word = element_at(g, g.split(whole, unit), g.make("udiv", index, unit // width))
    return [g.slice(g.make("lshr", word, g.make("mul", index, width)), 0, width)]


def _insert_element(t: Translator, inst: Instruction) -> Elements:
    g = t.g
    elements, value, index = t.elements(inst.args[0]), t.node(inst.args[1]), g.zext(t.node(inst.args[2]), 32)
    if index.bits is not None:
        return [value if number == index.bits else element for number, element in enumerate(elements)]
    if not _shares_registers(elements):
        return with_element_at(g, elements, value, index)
    words = g.split(g.anyext(g.concat(elements)))
    word_index, shift = g.make("udiv", index, 32 // value.width), g.make("mul", index, value.width)
    field, moved = g.make("shl", value.mask, shift), g.make("shl", g.anyext(value), shift)
    if len(words) == 1:
        return t.split(_merge_bits(g, field, moved, words[0]), inst.type)
    changed = _merge_bits(g, field, moved, element_at(g, words, word_index))
    return t.split(g.concat(with_element_at(g, words, changed, word_index)), inst.type)


def _merge_bits(g: Graph, field: Node, inside: Node, outside: Node) -> Node:
    return g.make("or", g.make("and", field, inside), g.make("and", g.make("xor", field, -1), outside))


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("trunc", "zext", "sext", "ptrtoint", "ptrtoaddr", "inttoptr"), _resize),
    "bitcast": lambda t, inst: t.split(t.node(inst.args[0]), inst.type),
    "vector_reverse": lambda t, inst: t.elements(inst.args[0])[::-1],
    "select": _select,
    "freeze": lambda t, inst: [frozen(t.g, element) for element in t.elements(inst.args[0])],
    "extractvalue": lambda t, inst: t.elements(inst.args[0])[_member_range(t, inst.args[0].type, inst.indices)],
    "insertvalue": lambda t, inst: _replaced(t, inst, _member_range(t, inst.type, inst.indices)),
    "vector_extract": lambda t, inst: t.elements(inst.args[0])[_subvector_range(t, inst.type, inst.args[1])],
    "vector_insert": lambda t, inst: _replaced(t, inst, _subvector_range(t, inst.args[1].type, inst.args[2])),
    "shufflevector": _shuffle,
    "extractelement": _extract_element,
    "insertelement": _insert_element,
}
