"""Hoists out of loops what selection has left in them: constants, copies to VGPRs, the reciprocal of a divisor."""

from collections.abc import Sequence
from operator import add

from wavecc.regalloc.schedule.outline import Outline, dwords_of


def hoist_invariants(outline: Outline, ceiling: Sequence[int]) -> None:
    """Only while registers last, and innermost loops first."""
    blocks = outline.function.blocks
    latches = {header: block for block in blocks for header in block.lane_successors if header.number <= block.number}
    preheaders = {header: block for block in blocks for header in block.lane_successors if header.number > block.number}
    for header, latch in sorted(latches.items(), key=lambda pair: -pair[0].loop_depth):
        before, end = outline.spans[preheaders[header]][-1], outline.spans[latch].stop
        span, taken = slice(before, end), [0, 0]
        room = [most - max(counts[span]) for most, counts in zip(ceiling, outline.pressure, strict=True)]
        for place in range(outline.spans[header].start, end):
            if outline.blocks[place].loop_depth != header.loop_depth:
                continue
            is_invariant = all(0 <= outline.written_at.get(cell, -1) < before for cell in outline.reads[place])
            if is_invariant and outline.is_portable(place):
                grown = list(map(add, taken, dwords_of(outline.results(place))))
                if all(more <= max(most, 0) for more, most in zip(grown, room, strict=True)):
                    taken = grown
                    outline.move(place, before)
        outline.grow(span, taken)
