"""Removes the instructions, and the dwords of copies, whose results nothing needs."""

from collections import defaultdict

from wavecc.mir.aliasing import ORDERED
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import NULL, Operand, Reg
from wavecc.mir.pseudo import COPY

_EFFECTS = frozenset({"side_effect", "store", "branch"})


def has_effect(instruction: Instruction) -> bool:
    opcode = instruction.opcode
    if not _EFFECTS.isdisjoint(opcode.traits) or instruction.is_volatile or "exec" in opcode.writes:
        return True
    if instruction.origin == ORDERED:  # an atomic load orders later accesses even if nothing reads its value
        return True
    return any(result.virtual is None and result.physical != NULL for result in instruction.defs)


def remove_dead_code(function: Function) -> None:
    needed, needed_cells = _needed(function)
    for block in function.blocks:
        kept = []
        for instruction in block.instructions:
            if instruction.opcode is COPY:
                pairs = zip(instruction.defs, instruction.uses, strict=True)
                live = [pair for pair in pairs if pair[0].virtual is None or pair[0].cells[0] in needed_cells]
                if live:
                    kept.append(Instruction(COPY, [result for result, _ in live], [value for _, value in live]))
            elif instruction in needed:
                kept.append(instruction)
        block.instructions = kept


def _needed(function: Function) -> tuple[set[Instruction], set[int]]:
    inputs: defaultdict[int, list[Instruction | Operand]] = defaultdict(list)  # what each cell is made from
    scc_sources: dict[Instruction, Instruction] = {}
    work: list[Instruction | Operand] = []
    scc_writer = None
    for instruction in function.instructions():
        opcode = instruction.opcode
        if opcode is COPY:
            for result, value in zip(instruction.defs, instruction.uses, strict=True):
                (inputs[result.cells[0]] if result.virtual else work).append(value)
            continue
        for cell in instruction.written_cells():
            inputs[cell].append(instruction)
        if scc_writer and "scc" in opcode.reads:
            scc_sources[instruction] = scc_writer
        if "scc" in opcode.writes:
            scc_writer = instruction
        if has_effect(instruction):
            work.append(instruction)

    needed: set[Instruction] = set()
    cells: set[int] = set()
    while work:
        item = work.pop()
        if isinstance(item, Reg):
            for cell in item.cells:
                if cell not in cells:
                    cells.add(cell)
                    work += inputs[cell]
        elif isinstance(item, Instruction) and item not in needed:
            needed.add(item)
            work += item.uses
            if item in scc_sources:
                work.append(scc_sources[item])
    return needed, cells
