"""Finds the global loads that no earlier write of the same launch can reach. The scalar cache may serve those."""

import re

from wavecc.abi.spaces import LOCAL, PRIVATE, space_of
from wavecc.analysis.cfg.dominators import depth_first
from wavecc.analysis.effects import call_attribute, may_write
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.module import Function
from wavecc.lower.memory.access import origin_of
from wavecc.mir.aliasing import UNKNOWN, are_distinct
from wavecc.translate.memory_model import acquires

# The origins that may have been written.
Written = frozenset[str]
ANYTHING: Written = frozenset({UNKNOWN})
MOST_OBJECTS = 16
# These have an effect only so that they keep their place.
_ONLY_ORDER = ("lifetime_", "amdgcn_s_barrier", "amdgcn_wave_barrier", "amdgcn_sched_", "amdgcn_iglp", "amdgcn_s_wait")


def unwritten_loads(entry: Function) -> set[Instruction]:
    order = depth_first(entry.blocks[0], lambda block: block.successors)[1][::-1]
    before: dict[Block, Written] = dict.fromkeys(order, frozenset())
    verdicts: dict[Instruction, bool] = {}
    pending = set(order)
    while pending:
        for block in order:
            if block not in pending:
                continue
            pending.remove(block)
            written = before[block]
            for instruction in block:
                if instruction.op == "load":
                    read = origin_of(instruction.args[0])
                    verdicts[instruction] = all(are_distinct(read, other) for other in written)
                written = _joined(written, _written_by(instruction))
            for successor in block.successors:
                if (joined := _joined(before[successor], written)) != before[successor]:
                    before[successor] = joined
                    pending.add(successor)
    return {load for load, is_unwritten in verdicts.items() if is_unwritten}


def _joined(first: Written, second: Written) -> Written:
    both = first | second
    return ANYTHING if UNKNOWN in both or len(both) > MOST_OBJECTS else both


def _written_by(instruction: Instruction) -> Written:
    """After an acquire, what other waves wrote is visible too."""
    op = instruction.op
    if acquires(instruction):
        return ANYTHING
    if op in ("store", "atomicrmw", "cmpxchg"):
        pointer = instruction.args[op == "store"]
        return frozenset({origin_of(pointer)} if space_of(pointer) not in (LOCAL, PRIVATE) else ())
    if op in ("load", "fence") or op.startswith(_ONLY_ORDER) or not may_write(instruction):
        return frozenset()
    effects = call_attribute(instruction, "memory") if instruction.side_args else None
    return ANYTHING if effects is None or "write" in re.sub(r"inaccessiblemem: \w+", "", effects) else frozenset()
