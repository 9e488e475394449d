"""Replaces the memory operations that no instruction does."""

from wavecc.ir.module import Function
from wavecc.isa.processors import Target
from wavecc.prepare import memcpy
from wavecc.prepare.atomic_loops import expand_atomic
from wavecc.prepare.element_loads import load_only_element


def expand_memory_operations(function: Function, target: Target, optimize: bool) -> None:
    # Last first, so that splitting a block moves each instruction once.
    for instruction in reversed(list(function.instructions())):
        if instruction.op in memcpy.OPERATIONS:
            memcpy.expand_copy(instruction)
        elif instruction.op in ("atomicrmw", "cmpxchg"):
            expand_atomic(instruction, target)
        elif instruction.op == "extractelement" and optimize:
            load_only_element(instruction)
