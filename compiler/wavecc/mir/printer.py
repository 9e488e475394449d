"""Machine IR as text, at any stage."""

from wavecc.isa.registers import register_name
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import FIRST_LANE, FIRST_STACK, PLAIN, Const, Operand, Reg, Undef, mods_of


def print_function(function: Function) -> str:
    lines = [f"function {function.name}:"]
    for block in function.blocks:
        lines.append(f"bb.{block.number}: ; %{block.name}" if block.name else f"bb.{block.number}:")
        lines += (f"  {print_instruction(instruction)}" for instruction in block.instructions)
    return "\n".join(lines) + "\n"


def print_instruction(instruction: Instruction) -> str:
    results = ", ".join(map(print_operand, instruction.defs))
    operands = ", ".join([*map(print_operand, instruction.uses), *(f"bb.{each.number}" for each in instruction.blocks)])
    modifiers = [name if value is True else f"{name}:{value}" for name, value in instruction.modifiers.items() if value]
    words = [results and f"{results} =", instruction.opcode.name, operands, *modifiers]
    words += ["::", print_instruction(instruction.partner)] if instruction.partner else []
    return " ".join(filter(None, words))


def print_operand(operand: Operand) -> str:
    if isinstance(operand, Reg):
        text = _register(operand)
    elif isinstance(operand, Const):
        text = str(operand.bits) if abs(operand.bits) <= 64 else hex(operand.bits)
    else:
        text = "undef" if isinstance(operand, Undef) else operand.text
    mods = mods_of(operand)._asdict().items()
    changed = [name if value is True else f"{name}:{value}" for name, value in mods if value != getattr(PLAIN, name)]
    return f"{text}{{{' '.join(changed)}}}" if changed else text


def _register(operand: Reg) -> str:
    virtual, offset, size, number, _ = operand
    if number is None:
        place = ""
    elif number < FIRST_LANE:
        place = register_name(number, size)
    else:
        place = f"lane{number - FIRST_LANE}" if number < FIRST_STACK else f"stack{number - FIRST_STACK}"
    if virtual is None:
        return place
    part = "" if size == virtual.size else f"[{offset}]" if size == 1 else f"[{offset}:{offset + size - 1}]"
    return f"{virtual}{part}@{place}" if place else f"{virtual}{part}"
