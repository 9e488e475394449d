"""A sample of what bench/fuzz_flow.py runs."""

import pytest

from random_addresses import random_kernel
from random_flow import CPUS, NEW_CPUS, compile_and_check, random_program
from wavecc.finish import branch_relaxation


@pytest.mark.parametrize("seed", range(30))
def test_random_program(seed):
    assert compile_and_check(*random_program(seed), effort=0.1)[1] == []


@pytest.mark.parametrize("seed", range(40, 50))
def test_random_program_on_a_newer_processor(seed):
    assert compile_and_check(*random_program(seed, [NEW_CPUS[seed % len(NEW_CPUS)]]), effort=0.1)[1] == []


@pytest.mark.parametrize("seed", range(6))
def test_random_addresses(seed):
    assert compile_and_check(*random_kernel(seed, CPUS + NEW_CPUS), effort=0.1)[1] == []


@pytest.mark.parametrize("seed", [31, 33, 34])
def test_branches_by_way_of_relays(seed, monkeypatch):
    direct, _ = compile_and_check(*random_program(seed), effort=0.1)
    monkeypatch.setattr(branch_relaxation, "_REACH", 10)
    monkeypatch.setattr(branch_relaxation, "_SPACING", 5)
    relayed, problems = compile_and_check(*random_program(seed), effort=0.1)
    assert problems == []
    assert relayed.count("s_branch") > direct.count("s_branch")


def test_a_branch_that_selection_decides_does_not_move_a_block_out_of_its_loop():
    """%odd is read in the loop, so no phi keeps each lane's bit. That holds only while %last is part of the loop."""
    text = """define i32 @f(i32 %a, i32 %b) {
        entry: br label %loop
        loop: %rest = phi i32 [%a, %entry], [%next, %latch]
          %odd = trunc i32 %rest to i1
          %next = lshr i32 %rest, 3
          %more = icmp ugt i32 %next, %b
          br i1 %more, label %latch, label %last
        last: %result = select i1 %odd, i32 %a, i32 7
          %low = and i32 %a, 3
          %never = icmp ugt i32 %low, 3
          br i1 %never, label %latch, label %done
        latch: br label %loop
        done: ret i32 %result }"""
    assert compile_and_check(text, ["-mtriple=amdgcn--", "-mcpu=gfx900"])[1] == []
