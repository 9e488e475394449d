"""Dead code elimination: removes instructions that have no uses and no effects."""

from collections.abc import Iterable

from wavecc.analysis.effects import is_removable
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.simplify.library import is_library_allocation, library_callee


def run(function: Function) -> None:
    erase_dead(function.instructions())


def _is_dead(instruction: Instruction) -> bool:
    if instruction.uses or instruction.block is None:
        return False
    if is_removable(instruction):
        return True
    if instruction.op != "call" or library_callee(instruction) is None:
        return False
    from wavecc.simplify.fold.libm import is_harmless_call  # the back end has no library, and need not load this

    return is_harmless_call(instruction) or is_library_allocation(instruction)


def erase_dead(candidates: Iterable[Instruction]) -> list[Instruction]:
    """Erases the candidates that are dead and all that dies with them. Returns what it erased."""
    erased = []
    pending = list(candidates)
    while pending:
        instruction = pending.pop()
        if _is_dead(instruction):
            pending += (arg for arg in (*instruction.args, *instruction.side_args) if isinstance(arg, Instruction))
            instruction.erase()
            erased.append(instruction)
    return erased
