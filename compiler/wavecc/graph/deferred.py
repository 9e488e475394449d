"""Generic nodes that already know their instruction, but whose operands are still legalized and simplified."""

from typing import NamedTuple

from wavecc.analysis.domains.known_bits import KnownBits, low_mask
from wavecc.errors import UnsupportedError
from wavecc.graph.graph import Graph, Op, Source
from wavecc.graph.machine_nodes import machine
from wavecc.graph.nodes import PURE, READS, SCALAR, VECTOR, WRITES, Node
from wavecc.ir.values import NO_FLAGS
from wavecc.mir.model import Modifier

_FLAGS = {PURE: frozenset({"invariant"}), READS: NO_FLAGS, WRITES: frozenset({"volatile"})}


class Deferred(NamedTuple):
    name: str
    keywords: tuple[str | None, ...]  # for each operand, its spelling, or None if it is the node's next argument
    modifiers: tuple[tuple[str, Modifier], ...]
    bank: int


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
    detail = Deferred(name, keywords, tuple(modifiers.items()), bank)
    return g.build("deferred", width, tuple(args), _FLAGS[effect], detail)


def default_bank(g: Graph, name: str) -> int:
    return VECTOR if any(slot.kind == "v" for slot in g.opcodes[name].defs) else SCALAR


def sources(node: Node) -> list[Node | str]:
    args = iter(node.args)
    return [keyword or next(args) for keyword in node.detail.keywords]


def select_instruction(g: Graph, node: Node) -> Node:
    return machine(g, node.detail.name, *sources(node), width=node.width, **dict(node.detail.modifiers))


# How many bits the narrow accesses move, by the end of their names.
_ZERO_EXTENDING = {"ubyte": 8, "ushort": 16, "u8": 8, "u16": 16}
_SIGN_EXTENDING = {"sbyte": 8, "sshort": 16, "i8": 8, "i16": 16}
_TRUNCATING = {"byte": 8, "short": 16, "b8": 8, "b16": 16}


def _suffix(node: Node) -> str:
    name: str = node.detail.name
    return name.rpartition("_")[2] if "_load_" in name or "_store_" in name or name.startswith("ds_") else ""


def loaded_bits(node: Node) -> int:
    """How many bits a narrow load reads; 0 for anything else."""
    suffix = _suffix(node) if node.op == "deferred" else ""
    return _ZERO_EXTENDING.get(suffix) or _SIGN_EXTENDING.get(suffix, 0)


def stored_bits(node: Node) -> int:
    return _TRUNCATING.get(_suffix(node), 0)


def data_position(node: Node) -> int:
    """Which argument a store writes."""
    return 0 if node.detail.name.startswith("buffer") or node.detail.keywords[0] else 1


def _known(node: Node) -> KnownBits:
    bits = _ZERO_EXTENDING.get(_suffix(node), node.width)
    return KnownBits(node.width, node.mask & ~low_mask(bits))


def _demanded(node: Node, wanted: int) -> list[int]:
    masks = [-1] * len(node.args)
    if bits := stored_bits(node):
        masks[data_position(node)] = low_mask(bits)
    elif node.detail.name.endswith(("_d16", "_d16_hi")) and node.width:
        masks[-1] = 0xFFFF if node.detail.name.endswith("_hi") else 0xFFFF0000
    return masks


DEFERRED = Op(
    lambda g, node: int(node.detail.bank),
    READS,
    known=_known,
    sign_bits=lambda node: node.width + 1 - _SIGN_EXTENDING.get(_suffix(node), node.width),
    demanded=_demanded,
)
