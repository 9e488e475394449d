"""Gives each allocated instruction its encoding: the shortest, with the bit that a returning atomic needs."""

from wavecc.isa.caches import caches, policy_modifiers
from wavecc.isa.constants import is_inline
from wavecc.mir.encoding import SHORT_VECTOR, fits_short, is_plain, is_vgpr, literals, reaches_halves
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import Const, Reg


def shrink(function: Function) -> None:
    for instruction in function.instructions():
        if "returns" in instruction.opcode.traits:
            instruction.modifiers = instruction.modifiers | policy_modifiers((caches(function.target).returning,))
        if instruction.opcode.shorter and is_plain(instruction):
            _shorten_multiply_add(function, instruction)
        if instruction.opcode.encoding in SHORT_VECTOR:
            _shorten_vector(function, instruction)
        elif instruction.opcode.with_immediate:
            _shorten_scalar(function, instruction)


def commute(function: Function, instruction: Instruction) -> bool:
    """Swaps the first two sources, if the result has a 32-bit encoding."""
    opcode, uses = instruction.opcode, instruction.uses
    if opcode.commuted is None or not is_vgpr(uses[0]):
        return False
    swapped = Instruction(function.opcodes[opcode.commuted], instruction.defs, [uses[1], uses[0], *uses[2:]])
    if not is_plain(instruction) or not fits_short(swapped, function.target):
        return False
    instruction.opcode, instruction.uses = swapped.opcode, swapped.uses
    return True


def _shorten_vector(function: Function, instruction: Instruction) -> None:
    is_only_form = "short_only" in instruction.opcode.traits
    instruction.is_short = is_only_form or fits_short(instruction, function.target) or commute(function, instruction)


def _shorten_multiply_add(function: Function, instruction: Instruction) -> None:
    accumulating, adding, multiplying = instruction.opcode.shorter
    first, second, addend = instruction.uses
    if not is_vgpr(second):
        first, second = second, first
    if not is_vgpr(second) or not reaches_halves(instruction, function.target):
        return
    has_literal = bool(literals(instruction, function.target))
    if isinstance(addend, Reg) and addend.physical == instruction.defs[0].physical:
        name, uses = accumulating, [first, second, addend]
    elif has_literal and isinstance(addend, Const) and not isinstance(first, Const):
        name, uses = adding, [first, second, addend]
    elif has_literal and isinstance(first, Const) and is_vgpr(addend):
        name, uses = multiplying, [second, first, addend]
    else:
        return
    # The 16-bit forms differ in what they leave in the high half.
    if name:
        shorter = function.opcodes[name]
        if "zeroes_high" in shorter.traits or "zeroes_high" not in instruction.opcode.traits:
            instruction.opcode, instruction.uses = shorter, uses


def _shorten_scalar(function: Function, instruction: Instruction) -> None:
    """Moves a literal that fits in 16 bits into the instruction."""
    *others, last = instruction.uses
    short = function.opcodes[instruction.opcode.with_immediate or ""]
    if not isinstance(last, Const) or is_inline(last.bits, "b32", function.target):
        return
    if (last.bits + (0x8000 if "signed" in short.traits else 0)) & 0xFFFFFFFF > 0xFFFF:
        return
    immediate, is_tied = Const(last.bits & 0xFFFF), "tied" in short.traits
    if all(
        isinstance(other, Reg) and (not is_tied or other.physical == instruction.defs[0].physical) for other in others
    ):
        instruction.opcode, instruction.uses = short, [immediate, *others] if is_tied else [*others, immediate]
