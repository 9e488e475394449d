"""Shows that an allocation is right, knowing nothing of how it was made.

It runs the function on symbols. Each register holds a set of cells, the dwords of virtual registers whose present
value it has, and every use must find its own cell in the register that it was given.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import Reg, Undef
from wavecc.mir.pseudo import COPY, ties
from wavecc.mir.verifier import bad_code

_Fact = tuple[int, int]  # a register, and a cell that it holds


class _State:
    """`holds` maps registers to cells. A cell in `anything` is undefined, so any register will do for it."""

    def __init__(self, facts: Iterable[_Fact] = (), anything: Iterable[int] = ()) -> None:
        self.holds: defaultdict[int, set[int]] = defaultdict(set)
        self.places: defaultdict[int, set[int]] = defaultdict(set)
        self.anything = set(anything)
        for register, cell in facts:
            self.add(register, cell)

    def add(self, register: int, cell: int) -> None:
        self.holds[register].add(cell)
        self.places[cell].add(register)

    def overwrite(self, register: int) -> None:
        for cell in self.holds.pop(register, ()):
            self.places[cell].discard(register)

    def redefine(self, cell: int) -> None:
        self.anything.discard(cell)
        for register in self.places.pop(cell, ()):
            self.holds[register].discard(cell)

    def facts(self) -> set[_Fact]:
        return {(register, cell) for register, cells in self.holds.items() for cell in cells}


_Summary = tuple[set[_Fact], set[int]]


def check_allocation(function: Function) -> None:
    for block in function.blocks:
        for instruction in block.instructions:
            if problem := _constraint_problem(function, instruction):
                raise bad_code(function, block, instruction, problem)
    _Run(function, is_per_lane=True).check()
    _Run(function, is_per_lane=False).check()


def _constraint_problem(function: Function, instruction: Instruction) -> str | None:
    if any(result.virtual and function.reserved.intersection(result.numbers) for result in instruction.defs):
        return None if instruction.opcode.encoding == "pseudo" else "a result is in a reserved register"
    for result, use in ties(instruction):
        if instruction.uses[use][:4] != instruction.defs[result][:4]:
            return "tied operands are in different registers"
    tied = {use for _, use in ties(instruction)}
    read = (use.numbers for index, use in enumerate(instruction.uses) if isinstance(use, Reg) and index not in tied)
    if "early_clobber" in instruction.opcode.traits and not set(instruction.writes()).isdisjoint(chain(*read)):
        return "a result overlaps a source"
    return None


class _Run:
    """Checks the registers of each lane, or those of the wave, along the edges that their values follow."""

    def __init__(self, function: Function, is_per_lane: bool) -> None:
        self.function, self.is_per_lane = function, is_per_lane

    def check(self) -> None:
        blocks = self.function.blocks
        entering: dict[Block, _Summary] = {blocks[0]: (set(), set())}
        stale = {blocks[0]}
        while stale:
            for block in blocks:
                if block in stale:
                    stale.remove(block)
                    leaving = self._run(block, _State(*entering[block]))
                    for successor in block.lane_successors if self.is_per_lane else block.successors:
                        joined = _join(entering[successor], leaving) if successor in entering else leaving
                        if joined != entering.get(successor):
                            entering[successor] = joined
                            stale.add(successor)

    def _run(self, block: Block, state: _State) -> _Summary:
        """States only shrink from pass to pass, so a use that fails in an early pass fails in the last too."""
        for instruction in block.instructions:
            for register, cell in self._pairs(instruction.uses):
                if cell not in state.holds[register] and cell not in state.anything:
                    raise bad_code(self.function, block, instruction, "a register does not hold the value that is read")
            if instruction.opcode is COPY:
                self._copy(instruction, state)
                continue
            for register in (*instruction.clobbers, *instruction.writes()):
                state.overwrite(register)
            for register, cell in self._pairs(instruction.defs):
                state.overwrite(register)
                state.redefine(cell)
                state.add(register, cell)
        return state.facts(), state.anything

    def _pairs(self, operands: Iterable[object]) -> list[_Fact]:
        own = (
            each
            for each in operands
            if isinstance(each, Reg) and each.virtual and each.file.is_per_lane == self.is_per_lane
        )
        return [pair for each in own for pair in zip(each.numbers, each.cells, strict=True)]

    def _copy(self, copy: Instruction, state: _State) -> None:
        """First each result becomes another name for its source, wherever that is; then the registers change."""
        moves = []
        for result, source in zip(copy.defs, copy.uses, strict=True):
            for register, cell in self._pairs([result]):
                read = self._pairs([source])
                is_undefined = isinstance(source, Undef) or any(each in state.anything for _, each in read)
                state.redefine(cell)
                if is_undefined:
                    state.anything.add(cell)
                for place in [place for _, each in read for place in state.places[each]]:
                    state.add(place, cell)
                if not isinstance(source, Undef):
                    moves.append((register, cell, read[0][0] if read else None))
        contents = [(register, {cell, *(() if old is None else state.holds[old])}) for register, cell, old in moves]
        for register, cells in contents:
            state.overwrite(register)
            for cell in cells:
                state.add(register, cell)


def _join(first: _Summary, second: _Summary) -> _Summary:
    """A fact holds if, on each side, it does or its cell is undefined."""
    facts = {fact for fact in first[0] if fact in second[0] or fact[1] in second[1]}
    return facts | {fact for fact in second[0] if fact[1] in first[1]}, first[1] & second[1]
