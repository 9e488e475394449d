"""The tables of generic operations agree with each other."""

import pytest

from wavecc.check.stages.floats import INSTRUCTIONS, float_meaning
from wavecc.emulator.wave import Mode
from wavecc.generic.meanings import MEANINGS
from wavecc.generic.opcodes import OPCODES, op_of
from wavecc.isa.processors import make_target
from wavecc.lower.floats import ops as floats
from wavecc.lower.integers import ops as integers
from wavecc.lower.legality import ROWS, action_for

NAME_AN_INSTRUCTION = {"instruction", "float_instruction"}
ARITHMETIC = {*integers.OPS, *floats.OPS} - NAME_AN_INSTRUCTION - {"frozen"}


def test_each_operation_has_a_row_of_the_legality_table():
    assert ARITHMETIC - ROWS.keys() == {"read_indexed", "write_indexed"}  # of any number of registers


def test_each_operation_has_one_meaning():
    plain = {op.removeprefix("pk_") for op in ARITHMETIC} - {"sext"}  # which only moves bits
    ways = {op: (op in MEANINGS, op in INSTRUCTIONS) for op in plain}
    assert [op for op, found in ways.items() if not any(found) and not float_meaning(op, 32, [32], Mode())] == []
    assert [op for op, found in ways.items() if all(found)] == []


def test_no_two_operations_share_an_opcode():
    assert [op_of(opcode) for opcode in OPCODES.values()] == list(OPCODES)


@pytest.mark.parametrize(
    ("op", "width", "unit", "cpu", "action"),
    [
        ("sadd_sat", 32, "", "gfx900", "legal"),
        ("sadd_sat", 32, "", "fiji", "lower"),
        ("sadd_sat", 32, "scalar", "gfx900", "lower"),
        ("umin", 16, "vector", "fiji", "legal"),
        ("umin", 16, "vector", "tahiti", "widen"),
        ("add", 48, "", "gfx900", "widen"),
        ("add", 64, "", "gfx900", "narrow"),
        ("and", 64, "", "gfx900", "legal"),
        ("and", 64, "vector", "gfx900", "split"),
        ("pk_add", 32, "", "fiji", "split"),
    ],
)
def test_the_action_depends_on_type_unit_and_processor(op, width, unit, cpu, action):
    assert action_for(op, width, width, unit, make_target("amdgcn", cpu, "")) == action
