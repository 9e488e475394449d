import pytest

from machine_code import new_function, s, v, with_body
from wavecc.mir import pseudo
from wavecc.mir.operands import EXEC, FIRST_LANE, M0, Const, Mods, physical
from wavecc.mir.verifier import VerifierError, verify

LITERAL = Const(1000)
BAD = [
    ("gfx900", "v_writelane_b32", [v(0)], [s(M0), Const(0), v(0)], "m0 and exec cannot be spilled"),
    ("gfx900", "v_writelane_b32", [v(0)], [s(EXEC + 1), Const(0), v(0)], "m0 and exec cannot be spilled"),
    ("gfx900", "v_readlane_b32", [s(M0)], [v(0), Const(0)], "m0 and exec cannot be spilled"),
    ("gfx900", "v_readlane_b32", [s(EXEC)], [v(0), Const(0)], "m0 and exec cannot be spilled"),
    ("tahiti", "s_buffer_load_dword", [s(M0)], [s(0, 4), Const(0)], "scalar load cannot write m0 or exec"),
    ("tahiti", "s_load_dwordx2", [s(EXEC, 2)], [s(0, 2), Const(0)], "scalar load cannot write m0 or exec"),
    ("gfx900", "s_load_dwordx4", [s(2, 4)], [s(0, 2), Const(0)], "not aligned"),
    ("gfx900", "s_add_u32", [s(0)], [s(0), v(0)], "does not fit its class"),
    ("gfx900", "s_add_u32", [s(0)], [LITERAL, Const(1001)], "more than one literal"),
    ("gfx900", "s_cselect_b32", [s(0)], [s(0)], "too few operands"),
    ("gfx900", "v_add_f64", [v(0, 2)], [v(0), v(2, 2)], "does not fit its class"),
    ("gfx900", "v_add_f32", [v(0)], [s(0), s(1)], "constant bus"),
    ("gfx1010", "v_fma_f32", [v(0)], [s(0), s(1), LITERAL], "constant bus"),
    ("gfx1010", "v_lshlrev_b64", [v(0, 2)], [s(0), s(2, 2)], "constant bus"),
    ("gfx900", "v_fma_f32", [v(0)], [v(0), v(1), LITERAL], "a literal needs the 32-bit encoding"),
    ("gfx900", "v_cmp_eq_u32", [s(0, 2)], [LITERAL, v(0)], "a literal needs the 32-bit encoding"),
    ("fiji", "v_or_b32", [v(0)], [s(0), v(1)._replace(mods=Mods(sel="BYTE_1"))], "no SDWA encoding"),
    ("fiji", "ds_read_b32", [v(0)], [v(0)], "m0 is read"),
]


@pytest.mark.parametrize(("cpu", "name", "defs", "uses", "message"), BAD)
def test_rejects(cpu, name, defs, uses, message):
    function = new_function(cpu)
    with pytest.raises(VerifierError, match=message):
        verify(with_body(function, function.make(name, defs, *uses)))


@pytest.mark.parametrize(
    ("cpu", "name", "uses"),
    [
        ("gfx1010", "v_add_f32", [s(0), s(1)]),
        ("gfx900", "v_add_f32", [s(0), s(0)]),
        ("gfx900", "v_add_f32", [LITERAL, v(0)]),
        ("gfx1010", "v_fma_f32", [v(0), LITERAL, LITERAL]),
    ],
)
def test_accepts_what_differs_only_in_the_rule(cpu, name, uses):
    function = new_function(cpu)
    assert verify(with_body(function, function.make(name, [v(0)], *uses))) is None


def test_rejects_a_spill_of_m0_before_it_is_expanded():
    with pytest.raises(VerifierError, match="m0 and exec cannot be spilled"):
        verify(with_body(new_function(), pseudo.copy(physical(FIRST_LANE), s(M0))))


def test_rejects_reading_what_nothing_sets():
    function = new_function()
    select = function.make("s_cselect_b32", [function.new_register("s")], Const(0), Const(1))
    with pytest.raises(VerifierError, match="SCC is read"):
        verify(with_body(function, select))
    function = new_function()
    with pytest.raises(VerifierError, match="never set"):
        verify(with_body(function, pseudo.copy(function.new_register("v"), function.new_register("v"))))
