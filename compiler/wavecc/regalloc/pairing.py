"""Brings together instructions that could be issued as a pair, before reused registers keep them apart."""

from collections import Counter
from itertools import pairwise

from wavecc.mir.encoding import is_plain, is_vgpr
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import Reg, Undef, Virtual
from wavecc.mir.pseudo import COPY

_WINDOW = 12

# For a virtual register: an offset in it, and the dword whose register should have the other parity.
Parities = dict[Virtual, tuple[int, Reg]]


def gather_pairs(function: Function) -> Parities:
    definitions = Counter(cell for each in function.instructions() for cell in each.written_cells())
    parities: Parities = {}
    for block in function.blocks:
        done: list[Instruction] = []
        single: dict[Instruction, Reg] = {}  # the candidates that have no partner yet, with their results
        for instruction, following in pairwise(block.instructions):
            result = _lone_result(instruction)
            is_movable = result is not None and all(definitions[cell] == 1 for cell in instruction.written_cells())
            # The copy that sets a fixed operand stays next to its instruction.
            is_movable &= instruction.opcode is not COPY or not following.has_fixed_operand()
            index = _partner_above(done, single, instruction) if is_movable else None
            if result is None or index is None:
                done.append(instruction)
                single |= {instruction: result} if result else {}
                continue
            other = single.pop(done[index])
            done.insert(index + 1, instruction)
            for first, second in ((result, other), (other, result)):
                assert first.virtual is not None
                parities[first.virtual] = first.offset, second
        block.instructions = [*done, block.instructions[-1]]
    return parities


def changes_vector_state(instruction: Instruction) -> bool:
    """Whether vector arithmetic may work differently after it: in other lanes, or in another mode."""
    opcode = instruction.opcode
    has_effect = "side_effect" in opcode.traits and opcode.encoding != "exp"
    return has_effect or instruction.changes_exec()


def _lone_result(instruction: Instruction) -> Reg | None:
    """The result of an instruction that can be half of a pair, or of the odd one among a copy's moves."""
    if not all(result.virtual for result in instruction.defs):
        return None
    if instruction.opcode is COPY:
        pairs = zip(instruction.defs, instruction.uses, strict=True)
        moved = [to for to, use in pairs if is_vgpr(to) and not is_vgpr(use) and not isinstance(use, Undef)]
        return moved[-1] if len(moved) % 2 else None
    if "vopd" not in instruction.opcode.traits or not is_plain(instruction):
        return None
    return instruction.defs[0] if any(map(is_vgpr, instruction.uses[:2])) else None


def _partner_above(done: list[Instruction], single: dict[Instruction, Reg], instruction: Instruction) -> int | None:
    """The nearest candidate that the instruction can move up to."""
    if instruction.has_fixed_operand():
        return None
    reads = instruction.read_cells()
    for index in range(len(done) - 1, max(len(done) - _WINDOW, 0), -1):
        above = done[index]
        if above.opcode.unit in ("vmem", "lds"):  # it might bring a wait before the access
            return None
        if changes_vector_state(above) or above.has_fixed_operand() or not reads.isdisjoint(above.written_cells()):
            return None
        if above in single and "second_half" not in above.opcode.traits & instruction.opcode.traits:
            return index
    return None
