"""Cuts values into the parts that registers carry, and puts them together again."""

from collections.abc import Sequence

from wavecc.abi.convention import Part, members
from wavecc.analysis.domains.known_bits import KnownBits, low_mask
from wavecc.ir.attributes import Attributes
from wavecc.ir.instructions import Local
from wavecc.ir.types import BFLOAT, Type
from wavecc.lower.abi import halves
from wavecc.lower.emit import Emitter
from wavecc.lower.graph import Graph
from wavecc.lower.nodes import Facts, Node
from wavecc.lower.translate import Lanes, Translator
from wavecc.mir import pseudo
from wavecc.mir.operands import V0, Operand, Reg, Undef


def to_registers(t: Translator, lanes: Lanes, type: Type, parts: Sequence[Part], attributes: Attributes) -> list[Node]:
    g, wholes, start = t.g, [], 0
    for member in members(type, t.layout):
        end = start + len(t.lane_widths(member.type))
        wholes.append(g.concat(lanes[start:end]))
        start = end
    return [_to_register(g, g.slice(wholes[part.member], part.start, part.width), part, attributes) for part in parts]


def _to_register(g: Graph, bits: Node, part: Part, attributes: Attributes) -> Node:
    if part.widened is BFLOAT:
        return g.concat([g.const(0, 16), bits])
    if part.widened:
        return halves.to_float(g, bits)
    return g.zext(bits) if "zeroext" in attributes else g.sext(bits) if "signext" in attributes else g.anyext(bits)


def from_registers(t: Translator, registers: Sequence[Node], value: Local, parts: Sequence[Part]) -> Lanes:
    pieces = [_from_register(t.g, register, part, value) for register, part in zip(registers, parts, strict=True)]
    return t.split(t.g.concat(pieces), value.type) if pieces else []


def _from_register(g: Graph, register: Node, part: Part, value: Local) -> Node:
    if part.widened is BFLOAT:
        return g.slice(register, 16, 16)
    return halves.from_float(g, register, value) if part.widened else g.slice(register, 0, part.width)


def facts_of(part: Part, attributes: Attributes, bank: int) -> Facts:
    """What the attributes promise about a part's register."""
    if "zeroext" in attributes and not part.is_float:
        return Facts(bank, KnownBits(32, low_mask(32) & ~low_mask(part.width)))
    return Facts(bank, sign_bits=33 - part.width if "signext" in attributes and not part.is_float else 1)


def fixed(emitter: Emitter, node: Node, number: int) -> Operand:
    """A node's value as an operand that must be in a given register."""
    bank = "v" if number >= V0 else "s"
    operand = emitter.register(node, emitter.bank(node)) if node.op == "concat" else emitter.operand(node)
    if isinstance(operand, Undef):
        return operand
    if not isinstance(operand, Reg) or operand.virtual is None:
        value, operand = operand, emitter.function.new_register(bank, operand.size)
        emitter.add(pseudo.copy(operand, value))
    return operand.fixed(number)
