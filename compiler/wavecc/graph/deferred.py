"""Generic nodes that already know their instruction, but whose operands are still legalized and simplified."""

from typing import NamedTuple

from wavecc.analysis.domains.known_bits import KnownBits, low_mask
from wavecc.errors import UnsupportedError
from wavecc.graph.graph import Graph, Op, Source
from wavecc.graph.machine_nodes import machine
from wavecc.graph.nodes import PURE, READS, SCALAR, VECTOR, WRITES, Node
from wavecc.ir.values import NO_FLAGS
from wavecc.isa.opcode import Opcode
from wavecc.mir.model import Modifier

_FLAGS = {PURE: frozenset({"invariant"}), READS: NO_FLAGS, WRITES: frozenset({"volatile"})}


class Deferred(NamedTuple):
    opcode: Opcode
    keywords: tuple[str | None, ...]  # for each operand, its spelling, or None if it is the node's next argument
    modifiers: tuple[tuple[str, Modifier], ...]
    bank: int

    @property
    def name(self) -> str:
        return self.opcode.generic


def instruction(
    g: Graph, name: str, *sources: Source | str, width: int = 0, effect: int = PURE, bank: int | None = None,
    **modifiers: Modifier,
) -> Node:  # fmt: skip
    """Takes what `machine` takes. Every operand is 1 or a multiple of 32 bits wide."""
    if name not in g.opcodes:
        raise UnsupportedError(f"{g.target.cpu} has no instruction {name}")
    bank = default_bank(g, name) if bank is None else bank
    keywords = tuple(source if isinstance(source, str) else None for source in sources)
    args = [each if isinstance(each, Node) else g.const(each) for each in sources if not isinstance(each, str)]
    detail = Deferred(g.opcodes[name], keywords, tuple(modifiers.items()), bank)
    return g.build("deferred", width, tuple(args), _FLAGS[effect], detail)


def default_bank(g: Graph, name: str) -> int:
    return VECTOR if any(slot.kind == "v" for slot in g.opcodes[name].defs) else SCALAR


def sources(node: Node) -> list[Node | str]:
    args = iter(node.args)
    return [keyword or next(args) for keyword in node.detail.keywords]


def select_instruction(g: Graph, node: Node) -> Node:
    return machine(g, node.detail.name, *sources(node), width=node.width, **dict(node.detail.modifiers))


def loaded_bits(node: Node) -> int:
    """How many bits a narrow load reads; 0 for anything else, and where a fault status follows the data."""
    return int(node.detail.opcode.bits) if node.op == "deferred" and 0 < node.width <= 32 else 0


def stored_bits(node: Node) -> int:
    opcode: Opcode = node.detail.opcode
    return 0 if opcode.data is None else opcode.bits


def data_position(node: Node) -> int:
    """Which argument a store writes."""
    return int(node.detail.keywords[: node.detail.opcode.data].count(None))


def _extended_bits(node: Node, is_signed: bool) -> int:
    bits = loaded_bits(node)
    return bits if bits and ("signed" in node.detail.opcode.traits) == is_signed else node.width


def _known(node: Node) -> KnownBits:
    return KnownBits(node.width, node.mask & ~low_mask(_extended_bits(node, is_signed=False)))


def _demanded(node: Node, wanted: int) -> list[int]:
    masks, traits = [-1] * len(node.args), node.detail.opcode.traits
    if bits := stored_bits(node):
        masks[data_position(node)] = low_mask(bits)
    elif node.width and not traits.isdisjoint(("low_half", "high_half")):
        masks[-1] = 0xFFFF if "high_half" in traits else 0xFFFF0000
    return masks


DEFERRED = Op(
    lambda g, node: int(node.detail.bank),
    READS,
    known=_known,
    sign_bits=lambda node: node.width + 1 - _extended_bits(node, is_signed=True),
    demanded=_demanded,
)
