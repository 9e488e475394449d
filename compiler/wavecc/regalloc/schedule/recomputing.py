"""Rematerialization: a cheap value that would hold a VGPR through a crowded stretch is computed again after it."""

from collections.abc import Sequence
from itertools import pairwise

from wavecc.mir.model import Instruction
from wavecc.mir.operands import Reg, Virtual, is_per_lane
from wavecc.regalloc.schedule.outline import Outline, is_lane_wise

_SHORTEST_GAP = 32  # steps
_MOST_STEPS, _MOST_CYCLES = 4, 8
_MOST_TRIED = 512  # the longest-lived, which keeps the work linear
_SHARED = 4  # readers, from which on keeping an operand for all of them costs less than keeping their results


def recompute(outline: Outline, ceiling: Sequence[int]) -> None:
    """Above the ceiling it takes a few instructions. Below, it takes one, to leave room for loads in flight."""
    crowded = ceiling[1] * 2 // 3
    if max(outline.pressure[1]) <= crowded:
        return
    candidates = []
    for place in range(len(outline.steps)):
        cells = outline.results(place)
        if cells and all(map(is_per_lane, cells)):
            readers = sorted({each for cell in cells for each in outline.readers[cell]})
            longest = max(later - earlier for earlier, later in pairwise([place, *readers]))
            candidates += [(longest, place, readers)] * (longest >= _SHORTEST_GAP)
    recomputer = _Recomputer(outline, ceiling, crowded)
    for _, place, readers in sorted(candidates, reverse=True)[:_MOST_TRIED]:
        recomputer.attempt(place, readers)


class _Recomputer:
    def __init__(self, outline: Outline, ceiling: Sequence[int], crowded: int) -> None:
        self.outline, self.ceiling, self.crowded = outline, ceiling, crowded
        self.originals = list(outline.steps)
        self.kept_until: dict[int, int] = {}  # the operands whose lives have been lengthened

    def attempt(self, place: int, readers: list[int]) -> None:
        outline = self.outline
        if (
            place in readers
            or not self._is_cheap(place)
            or not all(self._may_read_copy(place, each) for each in readers)
        ):
            return
        gaps = [slice(*pair) for pair in pairwise([place, *readers]) if pair[1] - pair[0] >= _SHORTEST_GAP]
        peak = max(max(outline.pressure[1][gap]) for gap in gaps)
        recipe = self._recipe(place, readers[-1], peak > self.ceiling[1]) if peak > self.crowded else []
        cycles = sum(each.opcode.issue for step in recipe for each in self.originals[step])
        if not recipe or cycles > (_MOST_CYCLES if peak > self.ceiling[1] else 1):
            return
        operands = {cell for step in recipe for cell in outline.reads[step] if outline.written_at[cell] not in recipe}
        lives = {cell: slice(self._last_read(cell), readers[-1]) for cell in operands}
        if not all(is_per_lane(cell) or outline.fits(life, (1, 0), self.ceiling) for cell, life in lives.items()):
            return
        for cell, life in lives.items():
            outline.grow(life, (not is_per_lane(cell), is_per_lane(cell)))
            self.kept_until[cell] = max(life.start, life.stop)
        for gap in gaps:
            outline.grow(gap, (0, -len(outline.results(place))))
        self._rewrite(recipe, [each for each in readers if each >= gaps[0].stop])

    def _last_read(self, cell: int) -> int:
        return self.kept_until.get(cell) or self.outline.readers[cell][-1]

    def _is_cheap(self, place: int) -> bool:
        return self.outline.steps[place] is self.originals[place] and self.outline.is_portable(place)

    def _may_read_copy(self, place: int, reader: int) -> bool:
        """A copy is right only in the active lanes. In a loop it would run more often, or on later operands."""
        home, block = self.outline.blocks[place], self.outline.blocks[reader]
        step = self.originals[reader]
        stays_in_lane = all(
            is_lane_wise(each) or (each.space is not None and "permutes" not in each.opcode.traits) for each in step
        )
        return stays_in_lane and reader > place and (block is home or not (home.loop_depth or block.loop_depth))

    def _recipe(self, place: int, last: int, is_dear: bool) -> list[int]:
        """The steps that give the value from scalars, and from VGPRs that are live until `last` anyway.

        Where registers are dear, it makes the scalars again too.
        """
        outline, steps = self.outline, [place]
        for step in steps:
            for cell in outline.reads[step]:
                source = outline.written_at[cell]
                if self._last_read(cell) >= last or len(outline.readers[cell]) >= _SHARED or source in steps:
                    continue
                is_near = len(steps) < _MOST_STEPS and outline.blocks[source] is outline.blocks[place]
                if is_near and self._is_cheap(source) and (is_per_lane(cell) or is_dear):
                    steps.append(source)
                elif is_per_lane(cell):
                    return []
        return sorted(steps)

    def _rewrite(self, recipe: list[int], readers: list[int]) -> None:
        outline = self.outline
        copies: dict[Virtual | None, Virtual | None] = {}
        cells = {cell for step in recipe for each in self.originals[step] for cell in each.written_cells()}

        def renamed(operand: Reg) -> Reg:
            is_copied = operand.virtual in copies and operand.cells[0] in cells
            return operand._replace(virtual=copies[operand.virtual]) if is_copied else operand

        previous = -_SHORTEST_GAP
        for reader in readers:
            if reader - previous >= _SHORTEST_GAP or outline.blocks[reader] is not outline.blocks[previous]:
                steps: list[Instruction] = [each for step in recipe for each in self.originals[step]]
                for virtual in dict.fromkeys(to.virtual for each in steps for to in each.defs if to.virtual):
                    copies[virtual] = outline.function.new_register(virtual.bank, virtual.size, virtual.is_mask).virtual
                outline.added[reader] += [each.mapped(renamed) for each in steps]
            outline.steps[reader] = [each.mapped(renamed) for each in outline.steps[reader]]
            previous = reader
