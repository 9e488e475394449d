"""Delays an instruction until the register that its result is copied to is free, so that the copy can vanish.

That register is taken by the argument that came in it, by the last round's value of a loop variable, by another dword
of a tuple, or by the old value of a tied result.
"""

from collections import defaultdict
from collections.abc import Iterator

from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import Reg, Virtual
from wavecc.mir.pseudo import COPY, RETURN, ties
from wavecc.regalloc.copies import bare, parallel_copy
from wavecc.regalloc.dead_code import has_effect

_FARTHEST = 120

Wish = tuple[int, int]  # the first cell should be set only after the last read of the second


def order_for_coalescing(function: Function) -> None:
    arriving = {
        number: cell
        for argument in function.blocks[0].instructions[0].defs
        for number, cell in zip(argument.numbers, argument.cells, strict=False)
    }
    reading = {
        source.cells[0]: result.cells[0]
        for block in function.blocks
        if block.loop_depth
        for copy in block.instructions
        if copy.opcode is COPY
        for result, source in _register_pairs(copy)
    }
    for block in function.blocks:
        returned = _returned(function, block, arriving)
        if wishes := list(_wishes(block, returned or reading)):
            schedule = _Schedule(block)
            # Delaying one instruction can undo the wish of another.
            if [wish for wish in wishes if schedule.grant(wish)]:
                for wish in wishes:
                    schedule.grant(wish)
                block.instructions = schedule.instructions


def _register_pairs(copy: Instruction) -> Iterator[tuple[Reg, Reg]]:
    for result, source in zip(copy.defs, copy.uses, strict=True):
        if isinstance(source, Reg) and source.virtual and result.virtual and source.bank == result.bank:
            yield result, source


def _returned(function: Function, block: Block, arriving: dict[int, int]) -> dict[int, int]:
    """For each cell that the block returns, the argument in its register."""
    instructions = block.instructions
    if instructions[-1].opcode is not RETURN or len(instructions) < 2 or instructions[-2].opcode is not COPY:
        return {}
    values = [use for use in instructions[-1].uses if isinstance(use, Reg) and use.virtual]
    numbers = {cell: number for use in values for cell, number in zip(use.cells, use.numbers, strict=True)}
    occupants = {cell: arriving[number] for cell, number in numbers.items() if number in arriving}
    if block is function.blocks[0]:
        _move_arguments_early(function, block, occupants, set(arriving.values()))
    return occupants


def _move_arguments_early(function: Function, block: Block, occupants: dict[int, int], arguments: set[int]) -> None:
    """An argument that is returned in another register gets a copy of its own, which can be ordered like the rest."""
    final = block.instructions[-2]
    moving = {
        result.cells[0]: source
        for result, source in _register_pairs(final)
        if source.cells[0] in arguments and occupants.get(result.cells[0]) != source.cells[0]
    }
    early: dict[int, tuple[Reg, Reg]] = {}
    while moving:
        awaited = {source.cells[0] for source in moving.values()}
        ready = [cell for cell in moving if occupants.get(cell) not in awaited]
        if not ready:
            break
        early |= {cell: (function.new_register(moving[cell].bank), bare(moving.pop(cell))) for cell in ready}
    if early:
        pairs = zip(final.defs, final.uses, strict=True)
        uses = [early[result.cells[0]][0] if result.cells[0] in early else use for result, use in pairs]
        copies = [parallel_copy([pair]) for pair in early.values()]
        first, *middle, _, last = block.instructions
        block.instructions = [first, *copies, *middle, final.with_operands(final.defs, uses), last]


def _wishes(block: Block, occupants: dict[int, int]) -> Iterator[Wish]:
    for instruction in block.instructions:
        if instruction.opcode is COPY:
            yield from _wishes_of_copy(instruction, occupants)
            continue
        for result, use in ties(instruction):
            if isinstance(old := instruction.uses[use], Reg):
                yield from zip(instruction.defs[result].cells, old.cells, strict=False)


def _wishes_of_copy(copy: Instruction, occupants: dict[int, int]) -> Iterator[Wish]:
    pairs = list(_register_pairs(copy))
    # A tuple that takes some dwords from another, at least as wide, would best lie on top of it.
    beneath: dict[Virtual | None, int] = {}
    for result, source in pairs:
        assert source.virtual and result.virtual
        if 0 <= source.offset - result.offset <= source.virtual.size - result.virtual.size and result.virtual.size > 1:
            beneath.setdefault(result.virtual, source.cells[0] - result.offset)
    for result, source in pairs:
        occupant = occupants.get(result.cells[0])
        if occupant is None and result.virtual in beneath:
            occupant = beneath[result.virtual] + result.offset
        if occupant is not None and occupant != source.cells[0]:
            yield source.cells[0], occupant


class _Schedule:
    def __init__(self, block: Block) -> None:
        self.instructions = list(block.instructions)
        self._index = {instruction: index for index, instruction in enumerate(self.instructions)}
        self._writer = {cell: each for each in self.instructions for cell in each.written_cells()}
        self._readers: defaultdict[int, list[Instruction]] = defaultdict(list)
        for instruction in self.instructions:
            for cell in instruction.read_cells():
                self._readers[cell].append(instruction)

    def grant(self, wish: Wish) -> bool:
        writer, readers = self._writer.get(wish[0]), self._readers.get(wish[1])
        if writer is None or readers is None:
            return False
        start, end = self._index[writer], max(self._index[reader] for reader in readers)
        if not 0 < end - start <= _FARTHEST or end >= len(self.instructions) - 1:
            return False
        # The copy that sets a fixed operand stays next to its instruction.
        end += self.instructions[end].opcode is COPY and self.instructions[end + 1].has_fixed_operand()
        split = self._split(start, end, wish[1]) if end < len(self.instructions) - 1 else None
        if split is None:
            return False
        self.instructions[start : end + 1] = split
        self._index.update((instruction, index) for index, instruction in enumerate(split, start))
        return True

    def _split(self, start: int, end: int, occupant: int) -> list[Instruction] | None:
        """The range with its first instruction, and all that depends on it, moved to the end."""
        staying, delayed = list[Instruction](), list[Instruction]()
        read, written = set[int](), set[int]()
        owns_scc = False  # whether a delayed instruction was the last to set it
        for instruction in self.instructions[start : end + 1]:
            opcode, its_reads = instruction.opcode, instruction.read_cells()
            its_writes = set(instruction.written_cells())
            is_delayed = not delayed or not (written.isdisjoint(its_reads | its_writes) and read.isdisjoint(its_writes))
            is_delayed |= owns_scc and "scc" in opcode.reads
            if is_delayed:
                if has_effect(instruction) or instruction.has_fixed_operand() or (delayed and occupant in its_reads):
                    return None
                if "scc" in opcode.reads and not owns_scc:
                    return None
                read, written = read | its_reads, written | its_writes
            elif has_effect(instruction) and not _passes(delayed, instruction):
                return None
            (delayed if is_delayed else staying).append(instruction)
            owns_scc = is_delayed if "scc" in opcode.writes else owns_scc
        changes_scc = any("scc" in each.opcode.writes for each in delayed)
        return None if changes_scc and not owns_scc and self._is_scc_live(end + 1) else staying + delayed

    def _is_scc_live(self, start: int) -> bool:
        for index in range(start, len(self.instructions)):
            opcode = self.instructions[index].opcode
            if "scc" in opcode.reads or "scc" in opcode.writes:
                return "scc" in opcode.reads
        return False


def _passes(delayed: list[Instruction], effect: Instruction) -> bool:
    """Whether instructions may move past one with an effect: only arithmetic may, and only past a store."""
    is_store = "store" in effect.opcode.traits and effect.opcode.encoding != "pseudo"
    return is_store and not any("load" in each.opcode.traits for each in delayed)
