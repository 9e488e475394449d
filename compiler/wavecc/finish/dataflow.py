"""Rewrites blocks with a state that flows forward along the wave's edges."""

from collections.abc import Callable
from heapq import heappop, heappush
from typing import TypeVar

from wavecc.mir.model import Block, Function, Instruction

State = TypeVar("State")
Ages = dict[tuple[str, int], int]


def youngest(first: Ages, second: Ages) -> Ages:
    """Joins two records of how long ago something happened to a register."""
    return first | {key: min(age, first.get(key, age)) for key, age in second.items()}


def rewrite_forward(
    function: Function,
    initial: State,
    step: Callable[[Block, State], tuple[list[Instruction], State]],
    join: Callable[[State, State], State],
) -> None:
    """`step` gives a block's new instructions and its state at the end. Neither callback may change a state."""
    entering = {0: initial}
    rewritten: dict[Block, list[Instruction]] = {}
    work, queued = [0], {0}
    while work:
        block = function.blocks[heappop(work)]
        queued.remove(block.number)
        rewritten[block], leaving = step(block, entering[block.number])
        for number in (successor.number for successor in block.successors):
            joined = join(entering[number], leaving) if number in entering else leaving
            if number not in entering or joined != entering[number]:
                entering[number] = joined
                if number not in queued:
                    queued.add(number)
                    heappush(work, number)
    for block, instructions in rewritten.items():
        block.instructions = instructions
