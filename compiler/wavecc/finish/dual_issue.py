"""Pairs independent vector instructions into GFX11's dual-issue form."""

from collections.abc import Iterator

from wavecc.mir.encoding import is_vgpr, literals
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import Reg
from wavecc.regalloc.pairing import changes_vector_state

_WINDOW = 16
# The two halves read each of their three sources from different banks: that many banks, for each source.
_BANKS = (4, 4, 2)


def pair_instructions(function: Function) -> None:
    if function.can_dual_issue:
        for block in function.blocks:
            _pair_block(function, block.instructions)


def _pair_block(function: Function, instructions: list[Instruction]) -> None:
    index = 0
    while index < len(instructions):
        if not (_can_be_half(instructions[index]) and _pair_with_later(function, instructions, index)):
            index += 1


def _can_be_half(instruction: Instruction) -> bool:
    return instruction.is_short and "vopd" in instruction.opcode.traits and instruction.partner is None


def _pair_with_later(function: Function, instructions: list[Instruction], index: int) -> bool:
    """Finds a partner that can move up to the instruction, or to which the instruction can move down."""
    first = instructions[index]
    reads, writes = set(first.reads()), set(first.writes())
    read_between: set[int] = set()
    written_between: set[int] = set()
    for position in range(index + 1, min(index + _WINDOW, len(instructions))):
        second = instructions[position]
        its_reads, its_writes = set(second.reads()), set(second.writes())
        if _can_be_half(second) and writes.isdisjoint(its_reads):
            can_rise = written_between.isdisjoint(its_reads | its_writes) and read_between.isdisjoint(its_writes)
            can_sink = written_between.isdisjoint(reads | writes) and read_between.isdisjoint(writes)
            if (can_rise or can_sink) and (pair := _paired(function, first, second)):
                instructions[index if can_rise else position] = pair
                del instructions[position if can_rise else index]
                return True
        # Rising past an access would put a wait before it, and sinking would only delay.
        if second.opcode.unit in ("pseudo", "vmem", "lds") or changes_vector_state(second):
            return False
        read_between |= its_reads
        written_between |= its_writes
    return False


def _paired(function: Function, first: Instruction, second: Instruction) -> Instruction | None:
    if (first.writes()[0] ^ second.writes()[0]) % 2 == 0:
        return None
    constants = literals(first, function.target) | literals(second, function.target)
    scalars = {use.physical for use in (*first.uses, *second.uses) if isinstance(use, Reg) and not is_vgpr(use)}
    if len(constants) > 1 or len(constants) + len(scalars) > 2:
        return None
    if "second_half" in first.opcode.traits:
        first, second = second, first
    if "second_half" in first.opcode.traits:
        return None
    for x in _orders(function, first):
        for y in _orders(function, second):
            if _source_banks(x).isdisjoint(_source_banks(y)):
                x.partner = y
                return x
    return None


def _orders(function: Function, half: Instruction) -> Iterator[Instruction]:
    yield half
    if half.opcode.commuted and is_vgpr(half.uses[0]):
        swapped = function.opcodes[half.opcode.commuted]
        if "vopd" in swapped.traits:
            yield Instruction(swapped, half.defs, [half.uses[1], half.uses[0], *half.uses[2:]], is_short=True)


def _source_banks(half: Instruction) -> set[tuple[int, int]]:
    sources = list(enumerate(half.uses))
    # v_fmamk's addend sits in the field of the second source.
    sources += [(1, half.uses[2])] if len(half.opcode.uses) > 1 and half.opcode.uses[1].kind == "imm" else []
    return {(index, use.numbers[0] % _BANKS[index]) for index, use in sources if isinstance(use, Reg) and is_vgpr(use)}
