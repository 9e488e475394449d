"""Starts a kernel's global loads in an earlier block, or before a barrier, so that their latencies overlap."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from wavecc.abi.spaces import CONSTANT, FLAT, GLOBAL, may_overlap
from wavecc.mir.aliasing import ORDERED, UNKNOWN, UNWRITTEN, are_distinct
from wavecc.mir.model import Block, Instruction
from wavecc.mir.pseudo import ARGUMENTS, WAIT
from wavecc.regalloc.dead_code import has_effect
from wavecc.regalloc.schedule.outline import Outline, dwords_of

_FARTHEST, _MOST_MOVED = 400, 10  # steps


def _is_fence(each: Instruction) -> bool:
    controls_cache = each.opcode.unit == "vmem" and not each.uses
    return each.opcode is WAIT or controls_cache or each.opcode.generic.startswith("s_barrier")


def _is_far_load(each: Instruction) -> bool:
    is_load = each.opcode.unit in ("vmem", "smem") and bool(each.defs)
    return is_load and each.space in (GLOBAL, CONSTANT) and not has_effect(each)


def _has_lanes(block: Block) -> bool:
    """Whether it is skipped when no lane runs it. A scalar load would not heed the empty mask."""
    is_loading = any(each.opcode.unit == "smem" for each in block.instructions)
    return is_loading or not block.number or len(block.lane_successors) > 1


def _written(each: Instruction) -> str | None:
    """The origin in global memory that it may change, or that it may learn another wave has changed."""
    opcode = each.opcode
    if opcode.unit == "lds" or _is_fence(each) or not may_overlap(GLOBAL, FLAT if each.space is None else each.space):
        return None
    is_ordered = each.is_volatile or each.origin == ORDERED or not opcode.traits.isdisjoint(("atomic", "side_effect"))
    if is_ordered:
        return None if opcode is ARGUMENTS else UNKNOWN
    return each.origin if "store" in opcode.traits else None


class EarlyLoads:
    """A load moves only to where exactly the same lanes pass, as often, so it reads nothing that it would not have."""

    def __init__(self, outline: Outline, ceiling: Sequence[int]) -> None:
        self.outline, self.ceiling = outline, ceiling
        self.fences: list[int] = []
        self.exec_changes: list[int] = []
        self.writes: dict[int, str] = {}
        self.loads: list[int] = []
        for place, step in enumerate(outline.steps):
            for each in step:
                if each.opcode.unit == "valu" and not each.opcode.writes and "side_effect" not in each.opcode.traits:
                    continue
                self.fences += [place] * _is_fence(each)
                self.exec_changes += [place] * each.changes_exec()
                if (origin := _written(each)) is not None:
                    self.writes[place] = origin if place not in self.writes else UNKNOWN
                elif _is_far_load(each) and len(step) == 1:
                    self.loads.append(place)
        self.write_places = list(self.writes)
        self.sources: dict[Block, list[int]] = {}
        for block in outline.function.blocks:
            for successor in block.lane_successors:
                self.sources.setdefault(successor, []).append(block.number)
        # A fence shows this wave only what another wrote before a fence of its own.
        last = self.fences[-1] if self.fences else 0
        while last < len(outline.blocks) and outline.blocks[last].loop_depth:
            last += 1
        self.published = {origin for place, origin in self.writes.items() if place < last}

    def run(self) -> None:
        for place in self.loads:
            if self.outline.is_steady(place):
                any(self._move(place, before) for before in reversed(list(self._stations(place))))

    def _stations(self, place: int) -> Iterator[int]:
        """The ends of the earlier regions that it may move to, the nearest first."""
        outline, load = self.outline, self.outline.steps[place][0]
        origin = UNWRITTEN if load.space == CONSTANT else load.origin
        limit = max(place - _FARTHEST, 0)
        for write in self.write_places[bisect_left(self.write_places, limit) : bisect_left(self.write_places, place)]:
            if self.writes[write] == UNKNOWN or not are_distinct(origin, self.writes[write]):
                limit = write
        fences = self.fences[bisect_left(self.fences, limit) : bisect_left(self.fences, place)]
        if fences and not all(are_distinct(origin, other) for other in self.published):
            limit, fences = fences[-1], []
        home = outline.blocks[place]
        is_scalar = load.opcode.unit == "smem"
        for block in (home, *(each for each in self._twins(home, limit) if not is_scalar or _has_lanes(each))):
            span = outline.spans[block]
            first = bisect_left(self.exec_changes, span.start)
            end = min([place if block is home else span[-1], *self.exec_changes[first : first + 1]])
            if block is home and end < place:
                return
            ends = [end] * (block is not home) + [each for each in reversed(fences) if span.start <= each < end]
            yield from (each for each in ends if each > limit and each - 1 not in fences)

    def _twins(self, block: Block, limit: int) -> Iterator[Block]:
        """The earlier blocks from which every lane comes to this one, and no lane comes from elsewhere."""
        function = self.outline.function
        sources = list(self.sources.get(block, ()))
        for earlier in map(function.blocks.__getitem__, reversed(range(block.number))):
            targets = [each.number for each in earlier.lane_successors]
            if self.outline.spans[earlier].stop <= limit or max(sources, default=0) >= block.number:
                return
            if not targets:
                continue
            is_latch = min(targets) <= earlier.number
            if max(targets) > block.number or (is_latch and "mustprogress" not in function.attributes):
                return
            if min(sources) >= earlier.number and earlier.loop_depth == block.loop_depth and not is_latch:
                yield earlier
            sources += self.sources.get(earlier, ())

    def _move(self, load: int, before: int) -> bool:
        outline, needed = self.outline, [load]
        for place in needed:
            for source in {outline.written_at[cell] for cell in outline.reads[place]}.difference(needed):
                if source >= before:
                    is_movable = outline.blocks[source] is outline.blocks[load] and outline.is_pure(source)
                    if len(needed) == _MOST_MOVED or not is_movable or source + 1 in outline.added:
                        return False
                    needed.append(source)
        results = (cell for place in needed for cell in outline.results(place))
        growth = dwords_of([cell for cell in results if not set(needed).issuperset(outline.readers[cell])])
        if not outline.fits(slice(before, load), growth, self.ceiling):
            return False
        outline.grow(slice(before, load), growth)
        for place in sorted(needed):
            outline.move(place, before)
        return True
