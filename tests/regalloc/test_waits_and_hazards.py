"""The counts here are those of the ISA manuals' tables of wait states and counters."""

import pytest

from machine_code import lines, new_function, s, v, with_body
from wavecc.finish.hazards import avoid_hazards
from wavecc.finish.waitcnt import insert_waits
from wavecc.mir import pseudo
from wavecc.mir.operands import EXEC, M0, OFF, VCC, Const, Keyword

FIRST_LANE = ("v_readfirstlane_b32", [s(0)], v(9))
COMPARE = ("v_cmp_eq_u32", [s(VCC, 2)], v(0), v(1))
SCALAR_LOAD = ("s_load_dword", [s(8)], s(0, 2), Const(0))
SET_M0 = ("s_mov_b32", [s(M0)], s(0))
FILLER = ("s_mov_b32", [s(20)], Const(0))
WIDE_STORE = ("buffer_store_dwordx4", [], v(0, 4), OFF, s(0, 4), Const(0))
INTERPOLATE = ("v_interp_p1_f32", [v(0)], v(1), Keyword("attr0.x"), s(M0))
RECIPROCAL = ("v_rcp_f32", [v(0)], v(0))
PRODUCT = ("v_mfma_f32_16x16x16_f16", [v(0, 4)], v(4, 2), v(6, 2), v(0, 4))
SET_EXEC = ("s_mov_b64", [s(EXEC, 2)], s(0, 2))
ADD = ("v_add_f32", [v(2)], v(0), v(1))
DEPCTR = "s_waitcnt_depctr depctr_"
SELECT = ("v_cndmask_b32", [v(0)], v(0), v(1), s(0, 2))


def load(number):
    return "buffer_load_dword", [v(number)], OFF, s(0, 4), Const(0)


def lds_load(number):
    return "ds_read_b32", [v(number)], v(9), s(M0)


def move(to, source):
    return "v_mov_b32", [v(to)], source


def inserted(run, processor, *rows):
    function = new_function(*processor.split())
    with_body(function, *(function.make(*row) for row in rows))
    before = lines(function)
    run(function)
    return [line for line in lines(function) if line not in before]


@pytest.mark.parametrize(
    ("processor", "rows", "expected"),
    [
        ("gfx900", [load(0), load(1), move(2, v(0)), move(3, v(1))], ["vmcnt(1)", "vmcnt(0)"]),
        ("gfx900", [load(0), load(1), move(2, v(1)), move(3, v(0))], ["vmcnt(0)"]),
        ("gfx900", [load(0), move(0, Const(0))], ["vmcnt(0)"]),
        ("gfx900", [load(5), WIDE_STORE, move(6, v(5))], ["vmcnt(1)"]),
        ("gfx1010", [load(5), WIDE_STORE, move(6, v(5))], ["vmcnt(0)"]),
        ("fiji", [*map(load, range(20)), move(30, v(0))], ["vmcnt(14)"]),
        ("gfx900", [lds_load(0), lds_load(1), move(2, v(0))], ["lgkmcnt(1)"]),
        ("gfx900", [lds_load(0), SCALAR_LOAD, move(2, v(0))], ["lgkmcnt(0)"]),
        ("gfx900", [("flat_load_dword", [v(0)], v(2, 2)), load(1), move(2, v(0))], ["vmcnt(0) lgkmcnt(0)"]),
        ("tahiti", [WIDE_STORE, move(1, Const(0))], ["expcnt(0)"]),
        ("fiji", [WIDE_STORE, move(1, Const(0))], []),
        ("fiji", [("exp", [], Keyword("mrt0"), v(0), OFF, OFF, OFF), move(0, Const(0))], ["expcnt(0)"]),
    ],
)
def test_waits(processor, rows, expected):
    assert inserted(insert_waits, processor, *rows) == [f"s_waitcnt {fields}" for fields in expected]


def test_a_load_at_the_end_of_a_loop_is_awaited_at_its_start():
    function = new_function()
    entry, body, done = (function.new_block() for _ in range(3))
    entry.instructions += [pseudo.arguments([]), pseudo.jump(body)]
    body.instructions += [function.make(*move(1, v(0))), function.make(*load(0)), pseudo.branch_scc(body, done)]
    done.instructions.append(pseudo.return_([]))
    insert_waits(function)
    assert lines(function)[0] == "s_waitcnt vmcnt(0)"


@pytest.mark.parametrize(
    ("processor", "rows", "expected"),
    [
        ("fiji", [FIRST_LANE, load(0)], ["s_nop 4"]),
        ("fiji", [FIRST_LANE, FILLER, FILLER, load(0)], ["s_nop 2"]),
        ("gfx1030", [FIRST_LANE, load(0)], []),
        ("tahiti", [FIRST_LANE, SCALAR_LOAD], ["s_nop 3"]),
        ("fiji", [FIRST_LANE, SCALAR_LOAD], []),
        ("fiji", [FIRST_LANE, ("v_readlane_b32", [s(1)], v(0), s(0))], ["s_nop 3"]),
        ("gfx900", [COMPARE, ("v_div_fmas_f32", [v(0)], v(0), v(1), v(2), s(VCC, 2))], ["s_nop 3"]),
        ("fiji", [WIDE_STORE, move(3, Const(0))], ["s_nop 0"]),
        ("gfx900", [SET_M0, INTERPOLATE], ["s_nop 0"]),
        ("fiji", [SET_M0, INTERPOLATE], []),
        ("gfx900", [SCALAR_LOAD, ("s_load_dword", [s(1)], s(2, 2), Const(0))], ["s_nop 0"]),
        ("gfx900 -xnack", [SCALAR_LOAD, ("s_load_dword", [s(1)], s(2, 2), Const(0))], []),
        ("gfx1010", [load(0), ("s_mov_b32", [s(1)], Const(0))], ["s_waitcnt_depctr depctr_vm_vsrc(0)"]),
        ("gfx1010", [load(0), move(1, Const(0)), ("s_mov_b32", [s(1)], Const(0))], []),
        ("gfx1010", [SCALAR_LOAD, FIRST_LANE], ["s_waitcnt lgkmcnt(0)"]),
        ("gfx942", [RECIPROCAL, move(1, v(0))], ["s_nop 0"]),
        ("gfx90a", [RECIPROCAL, move(1, v(0))], []),
        ("gfx942", [COMPARE, ("v_cndmask_b32", [v(0)], v(0), v(1), s(VCC, 2))], ["s_nop 1"]),
        ("gfx942", [WIDE_STORE, move(3, Const(0))], ["s_nop 1"]),
        ("gfx942", [move(4, v(9)), PRODUCT, PRODUCT], ["s_nop 1"]),
        ("gfx942", [PRODUCT, move(9, v(3))], ["s_nop 6"]),
        ("gfx950", [PRODUCT, move(9, v(3))], ["s_nop 7"]),
        ("gfx90a", [PRODUCT, move(9, v(3))], ["s_nop 7", "s_nop 2"]),
        ("gfx1200", [move(0, s(0)), ("s_mov_b32", [s(1)], s(5)), move(1, s(1))], ["s_wait_alu depctr_sa_sdst(0)"]),
        ("gfx1200", [("s_mov_b32", [s(1)], s(5)), move(1, s(1))], []),
        ("gfx1100 +wavefrontsize64", [SELECT, ("v_cmp_eq_u32", [s(0, 2)], v(0), v(1))], [DEPCTR + "va_sdst(0)"]),
        (
            "gfx1100 +wavefrontsize64",
            [move(0, v(5)), SET_EXEC, move(3, v(5)), move(3, v(5)), move(1, v(5)), *[move(2, v(5))] * 4, ADD],
            [DEPCTR + "va_vdst(0)"],
        ),
        ("gfx1100", [RECIPROCAL, move(1, v(0))], ["s_waitcnt_depctr depctr_va_vdst(0)"]),
        ("gfx1100", [RECIPROCAL, *[move(2, v(3))] * 6, move(1, v(0))], []),
        (
            "gfx1100 +wavefrontsize64",
            [SELECT, ("s_mov_b32", [s(0)], s(5)), FILLER],
            ["s_waitcnt_depctr depctr_sa_sdst(0)"],
        ),
        (
            "gfx1100 +wavefrontsize64",
            [move(0, v(5)), SET_EXEC, move(1, v(5)), ADD],
            ["s_waitcnt_depctr depctr_va_vdst(0)"],
        ),
    ],
)
def test_hazards(processor, rows, expected):
    assert inserted(avoid_hazards, processor, *rows) == expected
