"""The inputs of one launch. What is left open is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from wavecc.check.interpreter.values import Datum
from wavecc.check.interpreter.world import Cell, Group


@dataclass(frozen=True)
class Scenario:
    group: Group | None = None
    indices: Sequence[int] = ()  # of the work-items that run; the others count as having ended before the start
    arguments: Sequence[Datum] = ()  # those that all work-items share, and None for each other
    memory: Mapping[int, Cell] = field(default_factory=dict)
    own_arguments: Mapping[int, Sequence[Datum]] = field(default_factory=dict)  # by the work-item's index
    floats: Sequence[range] = ()  # the places in `memory` that hold them
    lds_fill: Sequence[Cell] = ()
    number: int = 0  # decides the mood of what is drawn
