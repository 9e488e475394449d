import pytest

from wavecc.errors import UnsupportedError
from wavecc.flow.prepare import find_divergence, reshape
from wavecc.ir.reader import read_module


def divergent(body):
    """The named values that differ between lanes, when %d and %e do and %u and %n do not."""
    (function,) = read_module(f"define i32 @f(i1 %d, i32 %e, i1 %u, i32 %n) {{ {body} }}").definitions
    reshape(function, optimize=False)
    uniformity = find_divergence(function, lambda value: value.op == "argument" and value.name in "de")
    return [each.name for each in function.instructions() if each.name and uniformity.is_divergent(each)]


DIAMOND = """
    br i1 {}, label %a, label %b
    a: br label %join
    b: br label %join
    join: %x = phi i32 [1, %a], [2, %b]
    ret i32 %x"""
LOOP = """
    entry: br label %loop
    loop: %i = phi i32 [0, %entry], [%next, %loop]
    %next = add i32 %i, 1
    %more = icmp ult i32 %next, {}
    br i1 %more, label %loop, label %done
    done: %after = mul i32 %i, 3
    ret i32 %after"""


def test_a_phi_diverges_where_lanes_meet():
    assert divergent(DIAMOND.format("%d")) == ["x"]
    assert divergent(DIAMOND.format("%u")) == []


def test_a_counter_is_uniform_in_its_loop_but_not_after_lanes_leave_apart():
    assert divergent(LOOP.format("%e")) == ["more", "i", "after"]
    assert divergent(LOOP.format("%n")) == []


def test_a_uniform_choice_within_a_divergent_region_stays_uniform():
    assert divergent("""
        entry: br i1 %d, label %region, label %done
        region: br i1 %u, label %a, label %join
        a: br label %join
        join: %inner = phi i32 [1, %a], [2, %region]
        br label %done
        done: %outer = phi i32 [%inner, %join], [0, %entry]
        ret i32 %outer""") == ["outer"]


def test_a_uniform_exit_under_a_divergent_branch_makes_the_loop_divergent():
    assert divergent("""
        entry: br label %loop
        loop: %i = phi i32 [0, %entry], [%next, %latch]
        br i1 %d, label %test, label %latch
        test: br i1 %u, label %done, label %latch
        latch: %next = add i32 %i, 1
        br label %loop
        done: %after = mul i32 %i, 3
        ret i32 %after""") == ["i", "after"]


def test_reading_the_first_lane_is_uniform():
    assert divergent("%x = add i32 %e, 1  %y = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)  ret i32 %y") == ["x"]


def test_an_indirect_branch_is_refused_by_name():
    with pytest.raises(UnsupportedError, match="indirectbr"):
        divergent("indirectbr ptr null, [label %a]  a: ret i32 0")
