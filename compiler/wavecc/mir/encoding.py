"""What an instruction's operands mean for its encoding."""

from wavecc.isa.constants import is_inline
from wavecc.isa.processors import Target
from wavecc.mir.model import Instruction
from wavecc.mir.operands import PLAIN, V0, VCC, Const, Operand, Reg, Symbol, mods_of

SHORT_VECTOR = ("vop1", "vop2", "vopc")
_HALVES = 128  # the VGPRs whose halves a 32-bit encoding can name


def is_vgpr(operand: Operand) -> bool:
    return isinstance(operand, Reg) and operand.bank == "v"


def as_written(instruction: Instruction, operand: Operand) -> Operand:
    """An indexed move names the first register of the tuple that it reaches into."""
    if "indexed" in instruction.opcode.traits and isinstance(operand, Reg):
        return operand.part(0, instruction.opcode.defs[0].size)
    if "pair_aligned" in instruction.opcode.traits and is_vgpr(operand) and isinstance(operand, Reg):
        return operand.part(0)
    return operand


def is_sdwa(instruction: Instruction) -> bool:
    if instruction.opcode.encoding not in SHORT_VECTOR:
        return False
    is_named = "dst_sel" in instruction.modifiers or "src0_sel" in instruction.modifiers
    return is_named or any(mods.sel or mods.sext for mods in map(mods_of, instruction.uses))


def is_dpp(instruction: Instruction) -> bool:
    return "dpp" in instruction.modifiers


def writes_part(instruction: Instruction) -> bool:
    """Whether a modifier places its result in part of a register. VOP3P has src0's op_sel_hi in that bit."""
    opcode = instruction.opcode
    if "partial" in opcode.traits:
        return True
    if opcode.encoding == "vop3p" and "op_sel" in opcode.traits:
        return mods_of(instruction.uses[0]).op_sel_hi or len(instruction.uses) > len(opcode.uses)
    return instruction.modifiers.get("dst_sel", "DWORD") != "DWORD" or bool(instruction.modifiers.get("op_sel_dst"))


def is_plain(instruction: Instruction) -> bool:
    """Whether it has no modifier, on itself or on a source."""
    return not any(instruction.modifiers.values()) and all(mods_of(use) == PLAIN for use in instruction.uses)


def literals(instruction: Instruction, target: Target) -> set[int | str]:
    """The different values that an ALU instruction needs an extra dword for."""
    found: set[int | str] = set()
    is_vector = instruction.opcode.unit == "valu"
    for slot, use in zip(instruction.opcode.uses, instruction.uses, strict=False):
        if isinstance(use, Symbol):
            found.add(use.text)
        elif isinstance(use, Const) and (
            is_vector if slot.kind == "imm" else not is_inline(use.bits, slot.type, target)
        ):
            found.add(use.bits & (1 << 32 * max(slot.size, 1)) - 1)
    return found


def scalar_reads(instruction: Instruction, target: Target) -> int:
    """How many values a vector instruction takes over the constant bus."""
    registers = {
        (use.virtual, use.offset) if use.physical is None else use.physical
        for use in instruction.uses
        if isinstance(use, Reg) and use.bank == "s"
    }
    return len(registers) + len(literals(instruction, target))


def reaches_halves(instruction: Instruction, target: Target) -> bool:
    """Whether a 32-bit encoding can name each of its 16-bit operands."""
    if not target.has("true16"):
        return True
    opcode = instruction.opcode
    operands = [*zip(opcode.defs, instruction.defs, strict=False), *zip(opcode.uses, instruction.uses, strict=False)]
    halves = (given for slot, given in operands if slot.type in ("b16", "f16") and isinstance(given, Reg))
    return all(half.numbers[0] < V0 + _HALVES for half in halves)


def fits_short(instruction: Instruction, target: Target) -> bool:
    """Whether an allocated vector instruction has a 32-bit encoding with its operands in this order."""
    opcode = instruction.opcode
    if opcode.encoding not in SHORT_VECTOR or not is_plain(instruction):
        return False
    if len(opcode.uses) > 1 and not is_vgpr(instruction.uses[1]):
        return False
    return masks_are_vcc(instruction) and reaches_halves(instruction, target)


def masks_are_vcc(instruction: Instruction) -> bool:
    opcode = instruction.opcode
    operands = [*zip(opcode.defs, instruction.defs, strict=False), *zip(opcode.uses, instruction.uses, strict=False)]
    return all(isinstance(given, Reg) and given.physical == VCC for slot, given in operands if slot.kind == "mask")
