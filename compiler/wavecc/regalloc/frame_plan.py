"""Decides what an allocated function must save, and lays out its spill slots."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from wavecc.isa.registers import AGPRS, RegisterFile
from wavecc.mir.model import Frame, Function
from wavecc.mir.operands import FRAME_POINTER, LANES, STACK, Reg, file_of
from wavecc.mir.pseudo import ARGUMENTS, COPY, RETURN
from wavecc.regalloc.limits import idle_agprs


class Needs(NamedTuple):
    """What spill code takes from the SGPRs."""

    scratch: bool = False  # an entry function's set-up of scratch memory
    spare_pairs: int = 0  # the first holds exec; the second a far address and SCC

    def joined(self, other: "Needs") -> "Needs":
        return Needs(self.scratch or other.scratch, max(self.spare_pairs, other.spare_pairs))


def largest_offset(function: Function) -> int:
    """The largest offset from the frame base that a spill instruction holds, or -1 if each needs an address."""
    target = function.target
    if not target.flat_scratch:
        return target.limits.buffer_offsets - 1
    return -1 if function.is_entry and not target.has("scratch-offset-alone") else target.limits.flat_offsets - 1


def count_in(file: RegisterFile, numbers: Iterable[int]) -> int:
    """How many of a file's registers it takes to have all of these that are in it."""
    return max((number - file.first + 1 for number in numbers if number in file), default=0)


def plan_frame(function: Function, vgprs: Sequence[int]) -> tuple[Frame, int, Needs]:
    """The layout, the frame's size in bytes, and what the spill code for it needs."""
    changed, named = _changed_and_named(function)
    counts = {file: count_in(file, named) for file in (LANES, STACK)}
    frame = Frame()
    if not function.is_entry:
        for number in sorted(changed & function.callee_saved | ({FRAME_POINTER} if function.has_calls else set())):
            if number in AGPRS and not function.target.has("gfx90a-insts"):
                continue  # gfx908's convention preserves none
            slots = STACK if file_of(number).is_per_lane else LANES
            frame.saved[number] = slots.first + counts[slots]
            counts[slots] += 1
    whole_wave_bytes = 0 if function.is_entry else 4 * len(function.whole_wave_vgprs)
    if not any(counts.values()) and not whole_wave_bytes:
        return frame, function.stack_bytes, Needs()

    wanted = -(-counts[LANES] // function.target.wave_size)
    if function.spill_sgprs_to_vgprs:
        frame.carriers = [number for number in vgprs if number not in named and number not in changed][:wanted]
    in_memory = len(frame.carriers) < wanted
    frame.slots_offset = -(-function.stack_bytes // 4) * 4
    if not function.has_calls:
        idle = (number for number in idle_agprs(function) if number not in changed | named | function.callee_saved)
        frame.accumulators = list(islice(idle, counts[STACK]))
    frame.whole_wave_offset = frame.slots_offset + 4 * (counts[STACK] - len(frame.accumulators))
    frame.carriers_offset = frame.whole_wave_offset + whole_wave_bytes
    frame.borrowed_offset = frame.carriers_offset + (4 * wanted if in_memory or not function.is_entry else 0)
    size = frame.borrowed_offset + (4 if in_memory else 0)
    if size == frame.slots_offset:
        return frame, function.stack_bytes, Needs()
    is_far = size - 4 > largest_offset(function)
    return frame, size, Needs(function.is_entry, 2 if is_far else 1 if in_memory else 0)


def _changed_and_named(function: Function) -> tuple[set[int], set[int]]:
    """The registers whose first value is lost, results aside, and those that any operand names."""
    changed: set[int] = set()
    named: set[int] = set()
    returned: set[int] = set()
    for instruction in function.instructions():
        written = instruction.writes()
        named.update(written)
        if instruction.opcode is COPY:
            pairs = zip(written, instruction.uses, strict=True)
            changed.update(number for number, use in pairs if not (isinstance(use, Reg) and use.physical == number))
        elif instruction.opcode is RETURN:
            returned.update(instruction.reads())
        elif instruction.opcode is not ARGUMENTS:
            changed.update(written, instruction.clobbers)
    return changed - returned, named
