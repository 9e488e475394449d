"""Delays scalar loads of constant memory until their first use, which is cheaper than spilling what they load."""

from collections import defaultdict
from functools import reduce

from wavecc.abi.spaces import READ_ONLY
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import Reg, Virtual
from wavecc.regalloc.liveness import Liveness


def sink_loads(function: Function, liveness: Liveness) -> None:
    nest = function.loops()
    # A place is a block and a key: (index, 1) for an instruction that stays, less for the loads before it.
    users: defaultdict[Virtual | None, list[tuple[Block, tuple[int, int]]]] = defaultdict(list)
    placed: defaultdict[Block, list[tuple[tuple[int, int], Instruction]]] = defaultdict(list)
    for home in reversed(nest.order):
        for index, instruction in reversed(list(enumerate(home.instructions))):
            block, key = home, (index, 1)
            if _is_movable(instruction, liveness) and (uses := users[instruction.defs[0].virtual]):
                block = reduce(nest.dominators.common, (user for user, _ in uses))
                while nest.loop_of.get(block) is not nest.loop_of.get(home):
                    block = nest.dominators.idom[block]
                last = (len(block.instructions) - 1, 1)
                key = min([last, *(key for user, key in uses if user is block)])[0], -len(placed[block])
            placed[block].append((key, instruction))
            for use in instruction.uses:
                if isinstance(use, Reg):
                    users[use.virtual].append((block, key))
    for block, instructions in placed.items():
        block.instructions = [instruction for _, instruction in sorted(instructions, key=lambda pair: pair[0])]


def _is_movable(load: Instruction, liveness: Liveness) -> bool:
    if load.opcode.encoding != "smem" or not load.defs or load.is_volatile:
        return False
    registers = [each for each in (*load.defs, *load.uses) if isinstance(each, Reg)]
    is_steady = all(each.physical is None and liveness.definitions[each.cells[0]] == 1 for each in registers)
    return is_steady and ("buffer" in load.opcode.traits or load.space in READ_ONLY)
