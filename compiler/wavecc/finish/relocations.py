"""Addresses relative to the program counter."""

from collections.abc import Iterator

from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import Symbol
from wavecc.mir.pseudo import PC_RELATIVE

_INSTRUCTION = _LITERAL = 4  # bytes


def expand_relative_addresses(function: Function) -> None:
    for block in function.blocks:
        if any(each.opcode is PC_RELATIVE for each in block.instructions):
            block.instructions = [each for old in block.instructions for each in _expanded(function, old)]


def _expanded(function: Function, instruction: Instruction) -> Iterator[Instruction]:
    if instruction.opcode is not PC_RELATIVE:
        yield instruction
        return
    pair = instruction.defs[0]
    low, high = pair.part(0), pair.part(1)
    yield function.make("s_getpc_b64", [pair])
    if function.target.has("getpc-zero-extends"):
        yield function.make("s_sext_i32_i16", [high], high)
    yield function.make("s_add_u32", [low], low, instruction.uses[0])
    yield function.make("s_addc_u32", [high], high, instruction.uses[1])


def set_addends(function: Function) -> None:
    """A relocation counts from its own literal, so its addend makes up the distance from s_getpc_b64's result.

    Only waits and branches, which take four bytes each, can have come between.
    """
    distance = 0
    for instruction in function.instructions():
        distance = 0 if instruction.opcode.generic == "s_getpc_b64" else distance + _INSTRUCTION
        last = instruction.uses[-1] if instruction.uses else None
        if isinstance(last, Symbol) and last.is_relative:
            instruction.uses[-1] = last._replace(addend=distance)
            distance += _LITERAL
