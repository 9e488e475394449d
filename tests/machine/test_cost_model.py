"""Modelled cycles, and the sequences that the cost model chooses."""

import random

import pytest

from compiling import compile_text, function, opcodes, options_for, read
from wavecc.check.checker import Checker
from wavecc.check.runner import run_function


def harness(text, cpu, assembly=None):
    options = options_for(cpu)
    return Checker(assembly or compile_text(text, options).assembly, options).harness(read(text).definitions[0])


def cycles(*lines, cpu="gfx1030"):
    """Of these lines, put before the return of an empty function."""
    text = "define void @f(ptr addrspace(1) %p) { ret void }"
    empty = compile_text(text, options_for(cpu)).assembly
    filled = empty.replace("\ts_setpc", "".join(f"\t{line}\n" for line in lines) + "\ts_setpc")
    buffer = [{"type": "i32", "data": [1, 2]}]
    before, after = (run_function(harness(text, cpu, each), buffer, is_timed=True).cycles for each in (empty, filled))
    return after - before


def test_an_instruction_waits_for_its_operands_and_for_its_unit():
    assert cycles("v_mov_b32 v2, 0", "v_mov_b32 v3, 0") == 2
    assert cycles("v_mov_b32 v2, 0", "v_mov_b32 v3, v2") == 6
    assert cycles("v_mul_lo_u32 v2, v0, v0", "v_mov_b32 v3, 0") == 5
    assert cycles("v_mul_lo_u32 v2, v0, v0", "s_mov_b32 s4, 0") == 2


def test_loads_overlap_until_a_wait():
    first, second = (f"global_load_dword v{number}, v[0:1], off" for number in (2, 3))
    wait = "s_waitcnt vmcnt(0)"
    assert cycles(first, second, wait) == 322
    assert cycles(first, wait, second, wait) == 642


def test_a_loop_counts_as_often_as_it_runs():
    def loop(rounds):
        return cycles(
            f"s_mov_b32 s4, {rounds}", ".L:", "s_add_i32 s4, s4, -1", "s_cmp_lg_u32 s4, 0", "s_cbranch_scc1 .L"
        )

    assert loop(21) - loop(11) == 10 * (loop(2) - loop(1)) > 0


DIVISION = function("i64 @f(i64 %x, i64 %y)", "udiv i64 %x, %y")


@pytest.mark.parametrize(("cpu", "uses_doubles"), [("gfx942", True), ("gfx1100", False)])
def test_wide_division_uses_doubles_only_where_they_are_fast(cpu, uses_doubles):
    assert ("v_rcp_f64" in opcodes(DIVISION, cpu)) == uses_doubles


def test_wide_division_in_floats_is_exact_beside_each_multiple():
    generator, divide = random.Random(0), harness(DIVISION, "gfx1100")
    for bits in range(1, 65):
        divisor = generator.getrandbits(bits) | 1 << bits - 1
        multiple = (2**64 - 1) // divisor * divisor
        for dividend in (multiple, multiple - 1):
            assert run_function(divide, [dividend, divisor]).result % 2**64 == dividend // divisor
