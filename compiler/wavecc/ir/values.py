"""The nodes of a data-flow graph, in the shape that rules and analyses read."""

from collections.abc import Sequence

from wavecc.ir.types import Type


class Value:
    """An operation on other values. Leaves, such as constants and arguments, have no `args`."""

    __slots__ = ("args", "flags", "op", "type")

    op: str
    type: Type
    args: Sequence["Value"]
    flags: frozenset[str]
