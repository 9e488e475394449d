"""Generic nodes: the immutable values that both selectors rewrite.

A node has a width and no other type. Vectors are taken apart when IR is translated, pointers are integers, and a
float operation reads its format from the width.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from wavecc.analysis.domains.known_bits import KnownBits
from wavecc.ir.types import IntType
from wavecc.ir.values import NO_FLAGS, Value

if TYPE_CHECKING:
    from wavecc.lower.graph import Graph

# Banks. A node's is at least that of each operand. For an i1, VECTOR means that the vector unit computes the mask.
SCALAR = 0
VECTOR = 1  # in VGPRs, but the same in every lane
DIVERGENT = 2
UNIFORM = -1  # as an operation's bank: its result is SCALAR whatever its operands are

# Effects.
PURE = 0
READS = 1  # stays between the same two writes, and is dropped if unused
WRITES = 2  # stays in order, used or not


class Node(Value):
    __slots__ = ("bank", "bits", "chain", "detail", "effect", "known", "sign_bits", "uses", "width")

    args: tuple["Node", ...]
    type: IntType
    known: KnownBits

    def __init__(
        self, op: str, width: int, args: tuple["Node", ...] = (), flags: frozenset[str] = NO_FLAGS, detail: Any = None
    ) -> None:
        self.op = op
        self.width = width  # 0 for no value
        self.type = IntType(width)
        self.args = args
        self.flags = flags
        self.detail = detail  # anything else that the operation needs; hashable
        self.bits: int | None = None  # of a constant
        self.bank = SCALAR
        self.sign_bits = 1
        self.effect = PURE
        self.chain: Node | None = None  # for a read or write, the write before it in its block
        self.uses = 0  # exact after `Graph.count_uses`, and an estimate while a pass rebuilds the graph

    @property
    def mask(self) -> int:
        return (1 << self.width) - 1

    @property
    def is_poison(self) -> bool:
        return self.op == "undef" and self.detail == "poison"

    def __repr__(self) -> str:
        return f"<{self.op}[{self.width}]>" if self.bits is None else f"<{self.bits:#x}[{self.width}]>"


class Op(NamedTuple):
    """What the graph must know about a generic operation. Each package lists its own in `ops.OPS`."""

    # The least bank of its result: SCALAR if the scalar unit can do it, DIVERGENT if lanes always differ.
    bank: int | Callable[["Graph", Node], int] = VECTOR
    # The flag "volatile" turns READS into WRITES, and "invariant" into PURE.
    effect: int = PURE
    # Where they are not given, the result and the operands all have one width.
    width: int | None = None
    operand_widths: tuple[int | None, ...] = ()
    commuted: str | None = None
    # From the first operand's width and each operand's bits. An undefined operand counts as zero.
    fold: Callable[..., int | None] | None = None
    # Runs before the node is made, for what rules cannot say or would say too slowly.
    simplify: Callable[["Graph", int, tuple[Node, ...]], Node | None] | None = None
    known: Callable[[Node], KnownBits] | None = None
    sign_bits: Callable[[Node], int] | None = None
    # Which bits of each operand decide the given bits of the result.
    demanded: Callable[[Node, int], Sequence[int]] | None = None


class Facts(NamedTuple):
    """What is known of a value that comes from outside the graph."""

    bank: int
    known: KnownBits | None = None
    sign_bits: int = 1


def round_up(width: int) -> int:
    """The width of the registers that hold this many bits."""
    return -(-width // 32) * 32
