"""Replaces the memory operations that no instruction does."""

from wavecc.ir.constants import integer, zero
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.ir.types import I32, VOID
from wavecc.isa.processors import Target
from wavecc.prepare import masked, memcpy
from wavecc.prepare.atomic_loops import expand_atomic
from wavecc.prepare.editor import Editor
from wavecc.prepare.element_loads import load_only_element

_MEMORY_VIOLATION = 3 | 8 << 6  # as s_getreg names this bit of the trap status


def expand_memory_operations(function: Function, target: Target, optimize: bool) -> None:
    # Last first, so that splitting a block moves each instruction once.
    for instruction in reversed(list(function.instructions())):
        if instruction.op in memcpy.OPERATIONS:
            memcpy.expand_copy(instruction)
        elif instruction.op in masked.OPERATIONS:
            masked.expand_masked(instruction)
        elif instruction.op in ("atomicrmw", "cmpxchg"):
            expand_atomic(instruction, target)
        elif instruction.op.startswith("amdgcn_ds_gws_") and not target.has("gws-auto-replay"):
            _repeat_until_done(instruction)
        elif instruction.op == "extractelement" and optimize:
            load_only_element(instruction)


def _repeat_until_done(synchronization: Instruction) -> None:
    """One that a context switch cuts short shows as a memory violation."""
    editor, flag = Editor(synchronization), integer(I32, _MEMORY_VIOLATION)
    done, loop = editor.split("gws.done"), editor.new_block("gws.again")
    editor.jump(loop)
    editor.move_to(loop)
    editor.emit("amdgcn_s_setreg", VOID, flag, zero(I32))
    synchronization.unlink()
    loop.insert(synchronization)
    editor.branch(editor.compare("icmp_eq", editor.emit("amdgcn_s_getreg", I32, flag), zero(I32)), done, loop)
