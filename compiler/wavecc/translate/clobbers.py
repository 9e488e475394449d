"""Finds the global loads that no earlier write of the same launch can reach. The scalar cache may serve those."""

from wavecc.abi.spaces import LOCAL, PRIVATE, space_of
from wavecc.analysis.cfg.dominators import depth_first
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.module import Function
from wavecc.ir.values import Value
from wavecc.lower.memory.access import are_distinct, underlying_object
from wavecc.translate.memory_model import acquires_beyond_workgroup

# The objects that may have been written. None stands for any.
Written = frozenset[Value | None]
ANYTHING: Written = frozenset({None})
MOST_OBJECTS = 16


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
                    read = underlying_object(instruction.args[0])
                    verdicts[instruction] = all(are_distinct(read, other) for other in written)
                written = _joined(written, _written_by(instruction))
            for successor in block.successors:
                if (joined := _joined(before[successor], written)) != before[successor]:
                    before[successor] = joined
                    pending.add(successor)
    return {load for load, is_unwritten in verdicts.items() if is_unwritten}


def _joined(first: Written, second: Written) -> Written:
    both = first | second
    return ANYTHING if None in both or len(both) > MOST_OBJECTS else both


def _written_by(instruction: Instruction) -> Written:
    op = instruction.op
    if op == "call" or acquires_beyond_workgroup(instruction) or "_store" in op or "_atomic_" in op:
        return ANYTHING
    if op in ("store", "atomicrmw", "cmpxchg"):
        pointer = instruction.args[op == "store"]
        if space_of(pointer) not in (LOCAL, PRIVATE):
            return frozenset({underlying_object(pointer)})
    return frozenset()
