"""Where each dword of each virtual register is live, and which value it holds there.

A cell is one dword of a virtual register. SGPRs are live along the wave's edges. VGPRs are live along the edges that
lanes follow, because an instruction leaves the inactive lanes of its result alone.
"""

from collections import Counter, defaultdict
from itertools import count, filterfalse

from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import CELL_BITS, Reg, Undef, Virtual, cells_of, is_per_lane
from wavecc.mir.pseudo import COPY, INLINE_ASM

# Each instruction takes three positions: it reads, then clobbers, then writes.
STEP = 3
CLOBBER, WRITE = 1, 2

Segment = list[int]  # start, end (exclusive) and value; cells that hold the same value may share a register
Affinity = tuple[Virtual, Virtual, int]  # a copy vanishes if the second starts that many dwords after the first


def live_at_edges(function: Function) -> tuple[dict[Block, set[int]], dict[Block, set[int]]]:
    """The cells that are live at the start of each block, and at its end."""
    exposed, written = {}, {}
    for block in function.blocks:
        exposed[block], written[block] = _summarize(block)
    live_in, live_out = exposed, {block: set[int]() for block in function.blocks}
    if len(function.blocks) == 1:
        return live_in, live_out
    cells = set[int]().union(*exposed.values())
    per_lane = set(filter(is_per_lane, cells))
    edges: defaultdict[Block, list[tuple[Block, set[int]]]] = defaultdict(list)  # with the cells that follow them
    per_wave = cells - per_lane
    for block in function.blocks:
        for successors, following in ((block.successors, per_wave), (block.lane_successors, per_lane)):
            for successor in successors:
                edges[successor].append((block, following))
    news = {block: set(live_in[block]) for block in function.blocks}  # what predecessors have yet to learn
    while news:
        for block in reversed(function.blocks):
            learnt = news.pop(block, set())
            for source, following in edges[block] if learnt else ():
                leaving = (learnt & following) - live_out[source]
                live_out[source] |= leaving
                if entering := leaving - written[source] - live_in[source]:
                    live_in[source] |= entering
                    news.setdefault(source, set()).update(entering)
    return live_in, live_out


def _summarize(block: Block) -> tuple[set[int], set[int]]:
    """The cells that a block reads before it writes them, and those that it writes."""
    exposed: set[int] = set()
    written: set[int] = set()
    for instruction in block.instructions:
        exposed.update(filterfalse(written.__contains__, cells_of(instruction.uses)))
        written.update(instruction.written_cells())
    return exposed, written


class Liveness:
    def __init__(self, function: Function) -> None:
        self.target = function.target
        self.virtuals: dict[int, Virtual] = {}
        self.segments: defaultdict[int, list[Segment]] = defaultdict(list)
        self.pinned: dict[Virtual, int] = {}
        self.clobbers: list[tuple[Segment, frozenset[int]]] = []
        self.affinities: dict[Affinity, tuple[int, int]] = {}  # the deepest loop with such a copy, and its dwords
        self.preferences: dict[Virtual, Reg] = {}  # sharing this register gives a shorter encoding
        self.definitions: Counter[int] = Counter()
        self._values = count()
        self._lasting_values: dict[int, int] = {}  # of the cells that are set once
        self._undefined: set[int] = set()
        self._kept_apart: set[int] = set()  # the assembler refuses an overlap even with an undefined source
        self.live_in, live_out = live_at_edges(function)
        for instruction in function.instructions():
            for operand in (*instruction.uses, *instruction.defs):
                if isinstance(operand, Reg) and operand.virtual is not None:
                    self._note(operand.virtual, operand.physical)
        self.definitions.update(cell for each in function.instructions() for cell in each.written_cells())
        position = 0
        for block in function.blocks:
            position = self._scan(block, position, live_out[block])
        for cell in self._undefined - self._kept_apart:
            del self.segments[cell]

    def segments_of(self, virtual: Virtual) -> dict[int, list[Segment]]:
        """By offset, for the dwords that need a register."""
        first, segments = virtual.first_cell, self.segments
        return {at: segments[first + at].copy() for at in range(virtual.size) if first + at in segments}

    def _note(self, virtual: Virtual, physical: int | None) -> None:
        self.virtuals[virtual.number] = virtual
        if physical is not None:
            self.pinned[virtual] = physical

    def _scan(self, block: Block, position: int, live_out: set[int]) -> int:
        current = {cell: self._enter(cell, position) for cell in sorted(self.live_in[block])}
        # A load writes even the dwords that nothing reads, and whatever took their registers would wait for it.
        in_flight: dict[int, list[Segment]] = {}
        for instruction in block.instructions:
            for cell in cells_of(instruction.uses):
                current[cell][1] = position + CLOBBER
                for segment in in_flight.pop(cell >> CELL_BITS, ()) if in_flight else ():
                    segment[1] = max(segment[1], position + CLOBBER)
            if instruction.opcode is COPY:
                self._copy(instruction, position, current, block.loop_depth)
            else:
                self._compute(instruction, position, current)
            for loaded in instruction.defs if instruction.opcode.unit == "vmem" else ():
                if loaded.virtual and loaded.size > 1 and all(self.definitions[cell] == 1 for cell in loaded.cells):
                    in_flight[loaded.virtual.number] = [current[cell] for cell in loaded.cells]
            position += STEP
        for cell in live_out:
            current[cell][1] = position
        return position

    def _enter(self, cell: int, position: int) -> Segment:
        value = self._lasting_values.get(cell)
        segments = self.segments[cell]
        if not segments or segments[-1][1:] != [position, value]:
            segments.append([position, position, next(self._values) if value is None else value])
        return segments[-1]

    def _define(self, cell: int, segment: Segment, current: dict[int, Segment]) -> None:
        current[cell] = segment
        self.segments[cell].append(segment)
        if self.definitions[cell] == 1:
            self._lasting_values[cell] = segment[2]

    def _compute(self, instruction: Instruction, position: int, current: dict[int, Segment]) -> None:
        opcode = instruction.opcode
        is_early = "early_clobber" in opcode.traits or instruction.modifiers.get("early_clobber")
        if is_early:
            self._kept_apart.update(cells_of(instruction.uses))
        for result in instruction.defs:
            starts_early = is_early and (opcode is not INLINE_ASM or result not in instruction.uses)
            for cell in result.cells:
                start = position if starts_early else position + WRITE
                self._define(cell, [start, position + STEP, next(self._values)], current)
        if instruction.clobbers and opcode is INLINE_ASM:
            fixed = {*instruction.reads(), *instruction.writes()}
            self.clobbers.append(([position, position + STEP, -1], instruction.clobbers - fixed))
        if instruction.clobbers:
            self.clobbers.append(([position + CLOBBER, position + WRITE, -1], instruction.clobbers))
        if opcode.shorter and opcode.shorter[0]:
            result, addend = instruction.defs[0], instruction.uses[2]
            if result.virtual and isinstance(addend, Reg) and addend.bank == "v":
                self.preferences[result.virtual] = addend

    def _copy(self, copy: Instruction, position: int, current: dict[int, Segment], depth: int) -> None:
        defined = []
        for result, source in zip(copy.defs, copy.uses, strict=True):
            if result.virtual is None:
                continue
            cell = result.cells[0]
            if isinstance(source, Reg) and source.virtual is not None and source.virtual.file is result.virtual.file:
                value = current[source.cells[0]][2]
                affinity = result.virtual, source.virtual, result.offset - source.offset
                deepest, dwords = self.affinities.get(affinity, (0, 0))
                self.affinities[affinity] = max(deepest, depth), dwords + 1
            else:
                value = next(self._values)
            is_undefined = isinstance(source, Undef)
            if is_undefined and self.definitions[cell] == 1:
                self._undefined.add(cell)
            defined.append((cell, [position + WRITE, position + (WRITE if is_undefined else STEP), value]))
        for cell, segment in defined:
            self._define(cell, segment, current)
