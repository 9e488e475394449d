"""Parallel copies, run on a model of the few instructions that they turn into."""

import random

import pytest

from machine_code import new_function
from wavecc.mir.model import Instruction
from wavecc.mir.operands import M0, V0, Const, physical
from wavecc.mir.pseudo import COPY
from wavecc.regalloc.moves import sequence

SGPRS, VGPRS, FREE = list(range(6)), list(range(V0, V0 + 5)), V0 + 9


def run(instructions, registers):
    def read(operand):
        if isinstance(operand, Const):
            return [operand.part(at).bits for at in range(operand.size)]
        return [registers[number] for number in operand.numbers]

    for instruction in instructions:
        values = [value for use in instruction.uses for value in read(use)]
        is_xor = "xor" in instruction.opcode.name
        registers.update(zip(instruction.writes(), [values[0] ^ values[1]] if is_xor else values, strict=True))
    return registers


def random_copy(rng):
    moves = {}
    for bank in (SGPRS, VGPRS):
        shuffled = rng.sample(bank, len(bank))
        for target, source in zip(bank, shuffled, strict=True):
            other = rng.choice([Const(rng.choice((0, 7, 0xFFFFFFFF))), physical(rng.choice(SGPRS))])
            moves[target] = physical(source) if rng.random() < 0.8 else other
    return {target: value for target, value in moves.items() if rng.random() < 0.9}


@pytest.mark.parametrize(("cpu", "modifiers"), [("tahiti", {}), ("tahiti", {"free": FREE}), ("gfx900", {})])
def test_every_value_arrives_and_scc_survives(cpu, modifiers):
    function, rng = new_function(cpu), random.Random(0)
    for _ in range(300):
        moves = random_copy(rng)
        before = {number: rng.getrandbits(32) for number in (*SGPRS, *VGPRS)}
        copy = Instruction(COPY, [physical(target) for target in moves], list(moves.values()), modifiers)
        instructions = list(sequence(function, copy))
        after = run(instructions, dict(before))
        arrived = {
            to: value.bits if isinstance(value, Const) else before[value.physical] for to, value in moves.items()
        }
        assert {number: value for number, value in after.items() if number not in (M0, FREE)} == before | arrived
        assert not any("scc" in each.opcode.writes for each in instructions)


def test_an_aligned_pair_moves_at_once():
    copy = Instruction(
        COPY, [physical(number) for number in range(4)], [physical(6), physical(7), Const(-1), Const(-1)]
    )
    assert [each.opcode.name for each in sequence(new_function(), copy)] == ["s_mov_b64", "s_mov_b64"]
