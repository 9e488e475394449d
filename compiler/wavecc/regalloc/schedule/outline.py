"""A whole function as one row of steps, with the registers that are live at each: what moves between blocks needs."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import Reg, is_per_lane
from wavecc.mir.pseudo import COPY
from wavecc.regalloc.schedule.dependences import inseparable

Step = list[Instruction]  # they stay together
_OWN_LANE = frozenset({"clamp", "omod", "dst_sel", "dst_unused"})  # the modifiers that are not DPP's
_BOUND_TO_PLACE = frozenset({"side_effect", "indexed", "one_lane", "permutes", "hwreg", "mfma", "wmma", "branch"})


def is_lane_wise(instruction: Instruction) -> bool:
    """Whether it is arithmetic in which each lane works on its own values alone."""
    opcode = instruction.opcode
    if opcode is COPY:
        pairs = zip(instruction.defs, instruction.uses, strict=True)
        return all(to.file.is_per_lane or not (isinstance(use, Reg) and use.file.is_per_lane) for to, use in pairs)
    is_arithmetic = opcode.unit in ("salu", "valu") and opcode.traits.isdisjoint(_BOUND_TO_PLACE)
    return is_arithmetic and opcode.reads | opcode.writes <= {"scc"} and _OWN_LANE.issuperset(instruction.modifiers)


class Outline:
    """Steps go by their places. Edits wait until `apply`, so places do not change."""

    def __init__(self, function: Function, live_out: dict[Block, set[int]]) -> None:
        self.function = function
        self.steps: list[Step] = []
        self.spans: dict[Block, range] = {}
        self.pressure: tuple[list[int], list[int]] = [], []  # before each step: dwords of the wave, and of each lane
        self.reads: list[set[int]] = []  # what each step takes from others
        self.written_at: dict[int, int] = {}  # for each cell, or -1 if it is written more than once
        self.added: defaultdict[int, list[Instruction]] = defaultdict(list)  # before each place
        for block in function.blocks:
            self._add(block, set(live_out[block]))
        self.blocks = [block for block, span in self.spans.items() for _ in span]

    def _add(self, block: Block, live: set[int]) -> None:
        steps, first = inseparable(block.instructions), len(self.steps)
        per_lane, rows = sum(map(is_per_lane, live)), []
        for place in reversed(range(first, first + len(steps))):
            reads: set[int] = set()
            for instruction in reversed(steps[place - first]):
                for cell in instruction.written_cells():
                    self.written_at[cell] = -1 if cell in self.written_at else place
                    reads.discard(cell)
                    if cell in live:
                        live.remove(cell)
                        per_lane -= is_per_lane(cell)
                for cell in instruction.read_cells():
                    reads.add(cell)
                    if cell not in live:
                        live.add(cell)
                        per_lane += is_per_lane(cell)
            rows.append((len(live) - per_lane, per_lane, reads))
        self.steps += steps
        self.spans[block] = range(first, len(self.steps))
        for scalars, vectors, reads in reversed(rows):
            self.pressure[0].append(scalars)
            self.pressure[1].append(vectors)
            self.reads.append(reads)

    @cached_property
    def readers(self) -> dict[int, list[int]]:
        readers = defaultdict(list)
        for place, cells in enumerate(self.reads):
            for cell in cells:
                readers[cell].append(place)
        return dict(readers)

    def results(self, place: int) -> list[int]:
        """The cells that it writes and another step reads."""
        return [cell for each in self.steps[place] for cell in each.written_cells() if cell in self.readers]

    def is_steady(self, place: int) -> bool:
        """Whether all its registers are free to be placed, and are written once: its results here."""
        step = self.steps[place]
        operands = [each for one in step for each in (*one.defs, *one.uses) if isinstance(each, Reg)]
        if not step or "scc" in step[0].opcode.reads or any(each.physical is not None for each in operands):
            return False
        results = {to.virtual for each in step for to in each.defs if to.virtual}
        cells = (each.first_cell + offset for each in results for offset in range(each.size))
        is_whole = all(self.written_at.get(cell, place) == place for cell in cells)
        return is_whole and all(self.written_at.get(cell, -1) >= 0 for cell in self.reads[place])

    def is_pure(self, place: int) -> bool:
        step = self.steps[place]
        slots = (slot for each in step for slot in (*each.opcode.defs, *each.opcode.uses))
        needs_mode = self._changes_mode and any("f" in slot.type for slot in slots)
        return all(map(is_lane_wise, step)) and not needs_mode and self.is_steady(place)

    @cached_property
    def _changes_mode(self) -> bool:
        return any("sets_mode" in each.opcode.traits for each in self.function.instructions())

    def is_portable(self, place: int) -> bool:
        """Whether it may run under another exec mask. A lane mask's readers may count on its inactive lanes."""
        masks = (to for each in self.steps[place] for to in each.defs if to.virtual and to.virtual.is_mask)
        return self.is_pure(place) and not any(mask.cells[0] in self.readers for mask in masks)

    def fits(self, span: slice, growth: Sequence[int], ceiling: Sequence[int]) -> bool:
        files = zip(self.pressure, growth, ceiling, strict=True)
        return all(more <= 0 or max(counts[span], default=0) + more <= most for counts, more, most in files)

    def grow(self, span: slice, growth: Sequence[int]) -> None:
        for counts, more in zip(self.pressure, growth, strict=True):
            if more:
                counts[span] = [count + more for count in counts[span]]

    def move(self, place: int, before: int) -> None:
        self.written_at.update((cell, before - 1) for each in self.steps[place] for cell in each.written_cells())
        self.added[before] += self.steps[place]
        self.steps[place] = []

    def apply(self) -> bool:
        """Returns whether anything has changed."""
        for block, span in self.spans.items() if self.added else ():
            block.instructions = [each for at in span for each in (*self.added.get(at, ()), *self.steps[at])]
        return bool(self.added)


def dwords_of(cells: Sequence[int]) -> tuple[int, int]:
    per_lane = sum(map(is_per_lane, cells))
    return len(cells) - per_lane, per_lane
