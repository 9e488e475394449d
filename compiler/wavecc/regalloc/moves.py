"""Turns a parallel copy between physical registers into instructions."""

from collections import Counter
from collections.abc import Iterator

from wavecc.errors import UnsupportedError
from wavecc.isa.constants import is_inline, literal_text
from wavecc.isa.registers import AGPRS, SGPRS, VGPRS
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import M0, V0, Const, Operand, Reg, Undef, file_of, physical

Moves = dict[int, Operand]  # by the register that is set

# By the files of the result and the source. A constant moves like an SGPR.
_MOVES = {
    (SGPRS, SGPRS): "s_mov_b32",
    (SGPRS, VGPRS): "v_readfirstlane_b32",
    (VGPRS, SGPRS): "v_mov_b32",
    (VGPRS, VGPRS): "v_mov_b32",
    (VGPRS, AGPRS): "v_accvgpr_read_b32",
    (AGPRS, VGPRS): "v_accvgpr_write_b32",
    (AGPRS, AGPRS): "v_accvgpr_mov_b32",
}


def sequence(function: Function, copy: Instruction) -> Iterator[Instruction]:
    """None of the instructions changes SCC, unless the copy itself names m0 and has a cycle of SGPRs."""
    moves: Moves = {}
    for result, value in zip(copy.defs, copy.uses, strict=True):
        assert result.physical is not None
        if not isinstance(value, Undef) and _number(value) != result.physical:
            moves[result.physical] = value
    m0_is_free = M0 not in copy.writes() and M0 not in copy.reads()
    free_vgpr = int(copy.modifiers["free"]) if copy.modifiers else None
    while moves:
        readers = Counter(_number(value) for value in moves.values())
        ready = [target for target in moves if not readers[target]]
        if ready:
            yield from _independent(function, {target: moves.pop(target) for target in ready})
        else:
            yield from _break_cycle(function, moves, M0 if m0_is_free else None, free_vgpr)


def _number(operand: Operand) -> int | None:
    return operand.physical if isinstance(operand, Reg) else None


def _independent(function: Function, moves: Moves) -> Iterator[Instruction]:
    done = set()
    for target, value in sorted(moves.items(), key=lambda pair: pair[0]):
        if target in done:
            continue
        if target + 1 in moves and (wide := _wide_move(function, target, value, moves[target + 1])):
            done.add(target + 1)
            yield wide
        else:
            yield move(function, target, value)


def move(function: Function, target: int, value: Operand) -> Instruction:
    name = _MOVES[file_of(target), value.file if isinstance(value, Reg) else SGPRS]
    if name not in function.opcodes:
        raise UnsupportedError(f"a copy between AGPRs on {function.target.cpu}")
    return function.make(name, [physical(target)], value)


def _wide_move(function: Function, target: int, low: Operand, high: Operand) -> Instruction | None:
    """One instruction that sets an aligned pair."""
    name = "s_mov_b64" if target < V0 else "v_mov_b64" if target in VGPRS else ""
    if name not in function.opcodes or target % 2 or target == M0:
        return None
    if isinstance(low, Const) and isinstance(high, Const):
        bits = low.bits & 0xFFFFFFFF | (high.bits & 0xFFFFFFFF) << 32
        fits = is_inline(bits, "b64", function.target) or literal_text(bits, "b64")
        return function.make(name, [physical(target, 2)], Const(bits, 2)) if fits else None
    source = _number(low)
    if source is None or file_of(source) not in (SGPRS, file_of(target)) or source % 2 or _number(high) != source + 1:
        return None
    return function.make(name, [physical(target, 2)], physical(source, 2))


def _break_cycle(
    function: Function, moves: Moves, free_sgpr: int | None, free_vgpr: int | None
) -> Iterator[Instruction]:
    """Only cycles remain: sets one value aside, or swaps it into place."""
    target = min(moves)
    source = _number(moves[target])
    assert source is not None
    if target in AGPRS or source in AGPRS:
        raise UnsupportedError("a cycle of copies through AGPRs")
    can_swap = target >= V0 and "v_swap_b32" in function.opcodes
    spare = None if can_swap else free_vgpr if target >= V0 else free_sgpr
    if spare is None:
        yield from _swap(function, physical(target), physical(source), can_swap)
        del moves[target]
    else:
        yield move(function, spare, physical(target))
    reader = next(each for each, value in moves.items() if _number(value) == target)
    moves[reader] = physical(source if spare is None else spare)
    if spare is None and reader == source:
        del moves[reader]


def _swap(function: Function, first: Reg, second: Reg, can_swap: bool) -> list[Instruction]:
    if can_swap:
        return [function.make("v_swap_b32", [first, second], second, first)]
    name = "v_xor_b32" if first.bank == "v" else "s_xor_b32"
    return [function.make(name, [result], first, second) for result in (first, second, first)]
