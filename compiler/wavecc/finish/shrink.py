"""Gives each allocated instruction its shortest encoding."""

from wavecc.isa.constants import is_inline
from wavecc.mir.encoding import SHORT_VECTOR, fits_short, is_plain, is_vgpr, literals
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import Const, Reg

# For a multiply-add: the forms that add to their result, add a literal, and multiply by a literal.
_TWO_ADDRESS = {
    f"v_{name}_{type}": (f"v_{accumulating}_{type}", f"v_{name}ak_{type}", f"v_{name}mk_{type}")
    for name, accumulating in (("mad", "mac"), ("fma", "fmac"))
    for type in ("f32", "f16")
}
_WITH_IMMEDIATE = {"s_mul_i32": "s_mulk_i32", "s_add_i32": "s_addk_i32"}


def shrink(function: Function) -> None:
    for instruction in function.instructions():
        encoding = instruction.opcode.encoding
        if instruction.opcode.generic in _TWO_ADDRESS and is_plain(instruction):
            _shorten_multiply_add(function, instruction)
        if instruction.opcode.encoding in SHORT_VECTOR:
            _shorten_vector(function, instruction)
        elif encoding in ("sop1", "sop2", "sopc"):
            _shorten_scalar(function, instruction)


def commute(function: Function, instruction: Instruction) -> bool:
    """Swaps the first two sources, if the result has a 32-bit encoding."""
    opcode, uses = instruction.opcode, instruction.uses
    if opcode.commuted is None or not is_vgpr(uses[0]):
        return False
    swapped = Instruction(function.opcodes[opcode.commuted], instruction.defs, [uses[1], uses[0], *uses[2:]])
    if not is_plain(instruction) or not fits_short(swapped):
        return False
    instruction.opcode, instruction.uses = swapped.opcode, swapped.uses
    return True


def _shorten_vector(function: Function, instruction: Instruction) -> None:
    is_only_form = "short_only" in instruction.opcode.traits
    instruction.is_short = is_only_form or fits_short(instruction) or commute(function, instruction)


def _shorten_multiply_add(function: Function, instruction: Instruction) -> None:
    accumulating, adding, multiplying = _TWO_ADDRESS[instruction.opcode.generic]
    first, second, addend = instruction.uses
    if not is_vgpr(second):
        first, second = second, first
    if not is_vgpr(second):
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
    if name in function.opcodes:
        shorter = function.opcodes[name]
        if "zeroes_high" in shorter.traits or "zeroes_high" not in instruction.opcode.traits:
            instruction.opcode, instruction.uses = shorter, uses


def _shorten_scalar(function: Function, instruction: Instruction) -> None:
    """Moves a literal that fits in 16 bits into the instruction."""
    name, uses = instruction.opcode.generic, instruction.uses
    last = uses[-1] if uses else None
    if not isinstance(last, Const) or is_inline(last.bits, "b32", function.target):
        return
    is_unsigned = name.startswith("s_cmp_") and name.endswith("_u32")
    if (last.bits + (0 if is_unsigned else 0x8000)) & 0xFFFFFFFF > 0xFFFF:
        return
    immediate, first = Const(last.bits & 0xFFFF), uses[0]
    if name == "s_mov_b32":
        name, uses = "s_movk_i32", [immediate]
    elif name.startswith("s_cmp_") and name.endswith("32") and isinstance(first, Reg):
        name, uses = name.replace("cmp", "cmpk"), [first, immediate]
    elif name in _WITH_IMMEDIATE and isinstance(first, Reg) and first.physical == instruction.defs[0].physical:
        name, uses = _WITH_IMMEDIATE[name], [immediate, first]
    instruction.opcode, instruction.uses = function.opcodes[name], uses
