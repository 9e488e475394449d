"""Values that were made with helper lanes on, or off, must not leak across the switch."""

from machine_code import new_function, with_body
from wavecc.flow.lane_masks import LaneMasks
from wavecc.mir.operands import Const
from wavecc.regalloc.liveness import Liveness
from wavecc.regalloc.spill import Spiller


def test_a_comparison_is_no_longer_clean_once_exec_narrows():
    function = new_function()
    before, after, live = function.new_mask(), function.new_mask(), function.new_mask()
    compare = [function.make("v_cmp_eq_u32", [mask], Const(0), Const(0)) for mask in (before, after)]
    with_body(function, compare[0], function.make("s_and_b64", [function.exec], function.exec, live), compare[1])
    masks = LaneMasks(function)
    assert [masks.is_clean(mask, function.blocks[0]) for mask in (before, after)] == [False, True]


def reloads(changes_exec):
    function = new_function()
    value = function.new_register("v")
    uses = [function.make("v_not_b32", [function.new_register("v")], value) for _ in range(2)]
    between = [function.make("s_mov_b64", [function.exec], Const(-1, 2))] * changes_exec
    with_body(function, function.make("v_not_b32", [value], Const(0)), uses[0], *between, uses[1])
    Spiller(function, Liveness(function), [value.virtual], shares=True).rewrite()
    return sum(getattr(use, "bank", "") == "stack" for each in function.instructions() for use in each.uses)


def test_a_reload_does_not_serve_a_use_in_other_lanes():
    assert (reloads(changes_exec=False), reloads(changes_exec=True)) == (1, 2)
