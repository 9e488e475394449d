"""Puts copies around fixed and tied results, so that the constraint lasts for one instruction only."""

from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import FLAT_SCRATCH, Operand, Reg, Virtual
from wavecc.mir.pseudo import ARGUMENTS, COPY, ties
from wavecc.regalloc.copies import bare, parallel_copy


def isolate_results(function: Function) -> None:
    used = {cell for each in function.instructions() for cell in each.read_cells()}
    for block in function.blocks:
        isolated = []
        for instruction in block.instructions:
            tied = ties(instruction)
            if tied or any(result.virtual and result.physical is not None for result in instruction.defs):
                isolated += _isolated(function, instruction, dict(tied), used)
            else:
                isolated.append(instruction)
        block.instructions = isolated


def set_up_scratch_first(function: Function, descriptor: Reg | None) -> set[Virtual]:
    """Leaves the arguments where they arrive until scratch memory works, as copying them may mean spilling them.

    Returns the registers of the set-up itself, which must not be spilled.
    """
    instructions = function.blocks[0].instructions
    needed = {FLAT_SCRATCH, FLAT_SCRATCH + 1, *(descriptor.numbers if descriptor else ())}
    ends = (
        index
        for index, each in enumerate(instructions)
        if "FLAT_SCR" in str(each.uses[:1]) or any(not to.virtual and to.physical in needed for to in each.defs)
    )
    end, copy = max(ends, default=0) + 1, instructions[1]
    if end < 2 or not instructions[0].defs or copy.opcode is not COPY:
        return set()
    arriving = {
        result.virtual: use.virtual for result, use in zip(copy.defs, copy.uses, strict=True) if isinstance(use, Reg)
    }
    set_up = [
        each.mapped(lambda operand: operand._replace(virtual=arriving.get(operand.virtual, operand.virtual)))
        for each in instructions[2:end]
    ]
    instructions[1:end] = [*set_up, copy]
    return {result.virtual for each in set_up for result in each.defs if result.virtual}


def _isolated(function: Function, instruction: Instruction, tied: dict[int, int], used: set[int]) -> list[Instruction]:
    before: list[tuple[Reg, Operand]] = []
    after: list[tuple[Reg, Operand]] = []
    defs, uses = [], list(instruction.uses)
    for index, result in enumerate(instruction.defs):
        if result.virtual is None or (result.physical is None and index not in tied):
            defs.append(result)
            continue
        if instruction.opcode is ARGUMENTS and used.isdisjoint(result.cells):
            continue
        own = function.new_register(result.bank, result.size, result.virtual.is_mask)
        defs.append(own._replace(physical=result.physical))
        after += [(bare(result).part(at), own.part(at)) for at, cell in enumerate(result.cells) if cell in used]
        if index in tied:
            old = uses[tied[index]]
            before.append((own, bare(old) if isinstance(old, Reg) else old))
            uses[tied[index]] = defs[-1]
    steps = [parallel_copy(before), instruction.with_operands(defs, uses), parallel_copy(after)]
    return steps[0 if before else 1 : 3 if after else 2]
