"""Rewrites the IR that needs new control flow or new values in registers, before anything is selected."""

from wavecc.entry.lds import mark_shared_lds
from wavecc.ir.module import Function
from wavecc.isa.processors import Target
from wavecc.options import Options
from wavecc.prepare import memcpy
from wavecc.prepare.address_sinking import sink_offsets
from wavecc.prepare.allocas import promote_allocas
from wavecc.prepare.atomic_loops import expand_atomic
from wavecc.prepare.element_loads import load_only_element
from wavecc.prepare.kills import expand_kills
from wavecc.prepare.waterfall import add_waterfalls


def prepare_memory(function: Function, target: Target, options: Options) -> None:
    mark_shared_lds(function.module)
    # Last first, so that splitting a block moves each instruction once.
    for instruction in reversed(list(function.instructions())):
        if instruction.op in memcpy.OPERATIONS:
            memcpy.expand_copy(instruction)
        elif instruction.op in ("atomicrmw", "cmpxchg"):
            expand_atomic(instruction, target)
        elif instruction.op == "extractelement" and options.optimize:
            load_only_element(instruction)
    expand_kills(function)
    if options.optimize and options.promote_allocas and "promote-alloca" not in target.disabled:
        promote_allocas(function, target)
    add_waterfalls(function, target)
    if options.optimize and len(function.blocks) > 1:
        sink_offsets(function, target)
