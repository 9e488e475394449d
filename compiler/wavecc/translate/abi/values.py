"""Cuts values into the parts that registers carry, and puts them together again."""

from collections.abc import Sequence

from wavecc.abi.convention import Part, members
from wavecc.analysis.domains.known_bits import KnownBits, low_mask
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Facts, Node
from wavecc.ir.attributes import Attributes
from wavecc.ir.instructions import Local
from wavecc.ir.types import BFLOAT, Type
from wavecc.translate.abi import halves
from wavecc.translate.translator import Elements, Translator


def to_registers(
    t: Translator, elements: Elements, type: Type, parts: Sequence[Part], attributes: Attributes
) -> list[Node]:
    g, wholes, start = t.g, [], 0
    for member in members(type, t.layout):
        end = start + len(t.element_widths(member.type))
        wholes.append(g.concat(elements[start:end]))
        start = end
    return [_to_register(g, g.slice(wholes[part.member], part.start, part.width), part, attributes) for part in parts]


def _to_register(g: Graph, bits: Node, part: Part, attributes: Attributes) -> Node:
    if part.widened is BFLOAT:
        return g.concat([g.const(0, 16), bits])
    if part.widened:
        return halves.to_float(g, bits)
    return g.zext(bits) if "zeroext" in attributes else g.sext(bits) if "signext" in attributes else g.anyext(bits)


def from_registers(t: Translator, registers: Sequence[Node], value: Local, parts: Sequence[Part]) -> Elements:
    in_order = sorted(zip(registers, parts, strict=True), key=lambda pair: (pair[1].member, pair[1].start))
    pieces = [_from_register(t.g, register, part, value) for register, part in in_order]
    return t.split(t.g.concat(pieces), value.type) if pieces else []


def _from_register(g: Graph, register: Node, part: Part, value: Local) -> Node:
    if part.widened is BFLOAT:
        return g.slice(register, 16, 16)
    return halves.from_float(g, register, value) if part.widened else g.slice(register, 0, part.width)


def facts_of(part: Part, attributes: Attributes, bank: int) -> Facts:
    """What the attributes promise about a part's register."""
    if part.width == 1 and part.register is None:  # llc may store only a byte
        return Facts(bank)
    if "zeroext" in attributes and not part.is_float:
        return Facts(bank, KnownBits(32, low_mask(32) & ~low_mask(part.width)))
    return Facts(bank, sign_bits=33 - part.width if "signext" in attributes and not part.is_float else 1)
