"""What every stage knows about the function that it lowers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from wavecc.ir import module as ir
from wavecc.ir.values import Value
from wavecc.lower.nodes import Node
from wavecc.mir import model as mir
from wavecc.options import Options

if TYPE_CHECKING:
    from wavecc.lower.abi.function import Abi


@dataclass(eq=False)
class Context:
    source: ir.Function
    machine: mir.Function
    options: Options
    is_divergent: Callable[[Value], bool]  # of a value, or of a branch
    constants: dict[tuple[int | str | None, int], Node] = field(default_factory=dict)  # shared by all its graphs
    abi: "Abi" = field(init=False)
