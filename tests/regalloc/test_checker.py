"""The symbolic checker, on allocations made by hand."""

import pytest

from machine_code import new_function, with_body
from wavecc.mir import pseudo
from wavecc.mir.operands import V0, Const
from wavecc.mir.verifier import VerifierError
from wavecc.regalloc.checker import check_allocation

STALE = "does not hold the value"


def placed(function, *numbers):
    return [function.new_register("v" if number >= V0 else "s").fixed(number) for number in numbers]


def sum_after_a_constant(place):
    function = new_function()
    first, second, total = placed(function, V0, place, V0)
    body = [pseudo.copy(second, Const(1)), function.make("v_add_u32", [total], first, second)]
    return with_body(function, *body, arguments=[first], results=[total])


def test_finds_two_values_in_one_register():
    check_allocation(sum_after_a_constant(V0 + 1))
    with pytest.raises(VerifierError, match=STALE):
        check_allocation(sum_after_a_constant(V0))


def test_finds_a_value_that_a_call_destroys():
    def across_call(clobbers):
        function = new_function()
        (value,) = placed(function, 4)
        return with_body(
            function, pseudo.inline_asm("", [], [], frozenset(clobbers)), arguments=[value], results=[value]
        )

    check_allocation(across_call({5}))
    with pytest.raises(VerifierError, match=STALE):
        check_allocation(across_call({4}))


def loop(temporary_place):
    """A copy and its source share a register while a loop reads both and then sets a temporary."""
    function = new_function()
    value, alias, temporary = placed(function, 0, 0, temporary_place)
    entry, body, done = (function.new_block() for _ in range(3))
    entry.instructions += [pseudo.arguments([value]), pseudo.copy(alias, value), pseudo.jump(body)]
    body.instructions += [function.make("s_add_u32", [temporary], value, alias), pseudo.branch_scc(body, done)]
    done.instructions.append(pseudo.return_([]))
    return function


def test_finds_a_value_lost_on_the_way_round_a_loop():
    check_allocation(loop(1))
    with pytest.raises(VerifierError, match=STALE):
        check_allocation(loop(0))
