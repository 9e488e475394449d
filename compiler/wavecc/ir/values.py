"""The nodes of a data-flow graph, in the shape that rules and analyses read.

Constants are in `constants`, instructions and blocks in `instructions`, functions and modules in `module`.
"""

from collections.abc import Sequence

from wavecc.ir.types import Type

NO_FLAGS: frozenset[str] = frozenset()
FAST_MATH_FLAGS = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")


class Value:
    """An operation on other values. Leaves, such as constants and arguments, have no `args`."""

    __slots__ = ("args", "flags", "op", "type")

    op: str
    type: Type
    args: Sequence["Value"]
    flags: frozenset[str]
