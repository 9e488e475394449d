"""Machine instructions as nodes, which is what selection rules make."""

from typing import NamedTuple

from wavecc.errors import UnsupportedError
from wavecc.graph.graph import Graph, Source
from wavecc.graph.nodes import PURE, READS, SCALAR, VECTOR, WRITES, Node, unknown_bits
from wavecc.isa.constants import slot_width
from wavecc.isa.opcode import Opcode, Slot
from wavecc.mir.model import Modifier
from wavecc.mir.operands import Keyword, Mods


class Machine(NamedTuple):
    opcode: Opcode
    modifiers: tuple[tuple[str, Modifier], ...]


def _width_of(slot: Slot) -> int:
    return 1 if slot.kind == "mask" else 32 if slot.type == "any" else slot_width(slot.type)


def _effect_of(opcode: Opcode, modifiers: dict[str, Modifier]) -> int:
    if "store" in opcode.traits or "side_effect" in opcode.traits or modifiers.get("is_volatile"):
        return WRITES
    return READS if "load" in opcode.traits else PURE


def machine(g: Graph, name: str, *sources: Source | str, width: int | None = None, **modifiers: Modifier) -> Node:
    """An instruction by its generic name. Its operands may be generic nodes, which are selected in their turn.

    After the opcode's own operands come the old value of a tied result, then what it reads implicitly, by name
    (m0, scc, vcc). A string is a keyword such as `off`. `width` is that of the first result, where the table leaves
    it open. A modifier with the name of one of `Instruction`'s fields, such as `space`, sets that field.
    """
    if name not in g.opcodes:
        raise UnsupportedError(f"{g.target.cpu} has no instruction {name}")
    opcode = g.opcodes[name]
    args = []
    for index, source in enumerate(sources):
        if isinstance(source, str):
            source = g.operand(Keyword(source))
        elif not isinstance(source, Node):
            source = g.const(source, _width_of(opcode.uses[index]) if index < len(opcode.uses) else 32)
        args.append(source)
    if width is None:
        width = _width_of(opcode.defs[0]) if opcode.defs else 0
    detail = Machine(opcode, tuple([item for item in modifiers.items() if item[1] or item[0] == "space"]))
    effect = _effect_of(opcode, modifiers)
    return _numbered(g, "machine", width, tuple(args), detail, effect, name)


def with_modifiers(g: Graph, node: Node, *more_args: Node, width: int | None = None, **modifiers: Modifier) -> Node:
    """A machine node again, with more modifiers."""
    merged = dict(node.detail.modifiers) | modifiers
    return machine(g, node.detail.opcode.generic, *node.args, *more_args, width=width or node.width, **merged)


def modified(g: Graph, node: Node, mods: Mods) -> Node:
    """An operand that is read through source modifiers."""
    return _numbered(g, "modified", node.width, (node,), mods, PURE, mods)


def scc(g: Graph, node: Node) -> Node:
    """The condition code that a scalar instruction sets, as the last operand of one that reads it."""
    return _numbered(g, "scc", 1, (node,), None, PURE, None)


def copied_to_vgprs(g: Graph, node: Node) -> Node:
    """The value in VGPRs of its own, which takes no modifiers."""
    return g.pseudo("copy_to_vgprs", node, width=node.width)


def _numbered(g: Graph, op: str, width: int, args: tuple[Node, ...], detail: object, effect: int, name: object) -> Node:
    key = (op, name, width, args, detail.modifiers if isinstance(detail, Machine) else None)
    node = None if effect else g.region.numbered.get(key)
    if node is None:
        node = g.region.numbered[key] = Node(op, width, args, detail=detail)
        node.effect = effect
        node.known = unknown_bits(width)
        node.bank = (
            VECTOR if isinstance(detail, Machine) and "v" in [slot.kind for slot in detail.opcode.defs] else SCALAR
        )
        for arg in args:
            if arg.bank > node.bank:
                node.bank = arg.bank
    return node
