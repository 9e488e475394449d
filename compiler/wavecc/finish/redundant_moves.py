"""Removes moves into registers that already hold the value."""

from collections import defaultdict

from wavecc.finish.dataflow import rewrite_forward
from wavecc.mir.encoding import is_plain
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import EXEC, M0, V0, Const, Reg, file_of

# What each register is known to equal: another register's number, or a constant dword.
Known = dict[int, int | Const]


def remove_redundant_moves(function: Function) -> None:
    rewrite_forward(function, Known(), _step, _join)


def _join(first: Known, second: Known) -> Known:
    return {register: value for register, value in first.items() if second.get(register) == value}


def _step(block: Block, entering: Known) -> tuple[list[Instruction], Known]:
    known, kept = dict(entering), []
    copied_to: defaultdict[int | Const, list[int]] = defaultdict(list)
    for register, value in known.items():
        copied_to[value].append(register)
    for instruction in block.instructions:
        moves = _moves(instruction)
        if moves and all(_are_equal(known, register, value) for register, value in moves.items()):
            continue
        kept.append(instruction)
        if known:
            changed = [*instruction.writes(), *instruction.clobbers]
            if instruction.changes_exec():
                # A vector move set only the lanes that were active.
                changed += [EXEC, EXEC + 1, *(register for register in known if register >= V0)]
            for register in changed + ([M0] if "m0" in instruction.opcode.writes else []):
                known.pop(register, None)
                for copy in copied_to.pop(register, ()):
                    known.pop(copy, None)
        for register, value in moves.items():
            known[register] = value
            copied_to[value].append(register)
    return kept, known


def _are_equal(known: Known, register: int, value: int | Const) -> bool:
    return known.get(register) == value or (
        isinstance(value, int) and known.get(value) == register and file_of(register) is file_of(value)
    )


def _moves(instruction: Instruction) -> Known:
    if "move" not in instruction.opcode.traits or not is_plain(instruction):
        return {}
    registers, source = instruction.writes(), instruction.uses[0]
    if isinstance(source, Const):
        return {register: source.part(offset) for offset, register in enumerate(registers)}
    return dict(zip(registers, source.numbers, strict=True)) if isinstance(source, Reg) else {}
