"""Generic nodes: the immutable values that both selectors rewrite.

A node has a width and no other type. Vectors are taken apart when IR is translated, pointers are integers, and a
float operation reads its format from the width.
"""

from functools import cache
from typing import Any, NamedTuple

from wavecc.analysis.domains.known_bits import KnownBits
from wavecc.ir.types import IntType
from wavecc.ir.values import NO_FLAGS, Value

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
    __slots__ = ("bank", "bits", "chain", "detail", "effect", "known", "mask", "sign_bits", "uses", "width")

    args: tuple["Node", ...]
    known: KnownBits

    def __init__(
        self, op: str, width: int, args: tuple["Node", ...] = (), flags: frozenset[str] = NO_FLAGS, detail: Any = None
    ) -> None:
        self.op = op
        self.width = width  # 0 for no value
        self.mask = (1 << width) - 1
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
    def type(self) -> IntType:  # type: ignore[override]
        return IntType(self.width)

    @property
    def is_poison(self) -> bool:
        return self.op == "undef" and self.detail == "poison"

    def __repr__(self) -> str:
        return f"<{self.op}[{self.width}]>" if self.bits is None else f"<{self.bits:#x}[{self.width}]>"


class Facts(NamedTuple):
    """What is known of a value that comes from outside the graph."""

    bank: int
    known: KnownBits | None = None
    sign_bits: int = 1


def round_up(width: int) -> int:
    """The width of the registers that hold this many bits."""
    return -(-width // 32) * 32


@cache
def unknown_bits(width: int) -> KnownBits:
    return KnownBits(width)
