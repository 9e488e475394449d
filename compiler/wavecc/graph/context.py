"""What every stage knows about the function that it lowers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from wavecc.entry.function import Abi
from wavecc.graph.nodes import Facts, Node
from wavecc.ir import module as ir
from wavecc.ir.values import Value
from wavecc.mir import model as mir
from wavecc.mir.operands import Reg
from wavecc.options import Options

_ORDERING_ZEROS = ("minimum", "maximum", "minimumnum", "maximumnum")


@dataclass(eq=False)
class Context:
    source: ir.Function
    machine: mir.Function
    options: Options
    abi: Abi
    is_divergent: Callable[[Value], bool]  # of a value, or of a branch
    constants: dict[tuple[int | str | None, int], Node] = field(default_factory=dict)  # shared by all its graphs
    live_ins: dict[tuple[Reg, Facts], Node] = field(default_factory=dict)

    @cached_property
    def orders_zeros(self) -> bool:
        """Whether some `minnum` or `maxnum` node may stand for an operation that puts -0 below +0."""
        return any(each.op.removeprefix("vector_reduce_f") in _ORDERING_ZEROS for each in self.source.instructions())
