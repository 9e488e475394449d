"""Known answers, worked out from the ISA manuals, for what compiled code seldom shows."""

import re

import pytest

from isa_samples import CPUS, spellings
from wavecc.emulator.machine import Machine
from wavecc.emulator.memory import Memory
from wavecc.emulator.program import Program
from wavecc.emulator.wave import Fault, Mode, Wave
from wavecc.errors import UnsupportedError
from wavecc.isa.processors import make_target
from wavecc.isa.registers import FIRST_VGPR, parse_register
from wavecc.isa.table import opcodes


def run(code, cpu="gfx900", mode=None, **registers):
    target = make_target("amdgcn--", cpu)
    wave = Wave(target, Memory(), mode or Mode())
    for name, value in registers.items():
        first, size = parse_register(name)
        if first >= FIRST_VGPR:
            wave.vector(first)[:] = value
        else:
            wave.set_scalar(first, size, value)
    Machine(Program(code.replace(" ; ", "\n")), target).run([wave], 1000)
    return wave


def value_of(wave, name, lane=0):
    first, size = parse_register(name)
    return int(wave.vector(first, size)[lane]) % (1 << 64) if first >= FIRST_VGPR else wave.scalar(first, size)


ANSWERS = """
    gfx900  | s_add_i32 s0, 0x7fffffff, 1 | | s0=0x80000000 scc=1
    gfx900  | s_add_u32 s0, 0x7fffffff, 1 | | scc=0
    gfx900  | s_subb_u32 s0, 5, 5 | scc=1 | s0=0xffffffff scc=1
    gfx900  | s_addk_i32 s0, 0xffff | s0=3 | s0=2
    gfx900  | s_cmpk_lt_u32 s0, 0xffff | s0=3 | scc=1
    gfx900  | s_cmpk_lt_i32 s0, 0xffff | s0=3 | scc=0
    gfx900  | s_bfe_i32 s0, 0xf0, s1 | s1=0x40004 | s0=0xffffffff
    gfx900  | s_flbit_i32 s0, 0xffff0000 | | s0=16
    gfx900  | s_ff0_i32_b32 s0, 7 | | s0=3
    gfx900  | s_absdiff_i32 s0, -2, 5 | | s0=7
    gfx900  | s_wqm_b32 s0, 0x120 | | s0=0xff0
    gfx900  | s_quadmask_b32 s0, 0x120 | | s0=6
    gfx900  | s_bitreplicate_b64_b32 s[0:1], 5 | | s[0:1]=0x33
    gfx900  | s_lshl2_add_u32 s0, 0x40000001, 1 | | s0=5 scc=1
    gfx900  | s_andn2_saveexec_b64 s[0:1], 6 | exec=3 | s[0:1]=3 exec=4
    gfx900  | s_movrels_b32 s0, s4 | m0=2 s6=9 | s0=9
    gfx900  | s_movreld_b32 s4, 1.0 | m0=2 | s6=0x3f800000
    gfx900  | v_perm_b32 v0, v1, v2, v3 | v1=0x80112233 v2=0x44556677 v3=0x0b0c0400 | v0=0xff003377
    gfx900  | v_qsad_pk_u16_u8 v[0:1], v[2:3], v4, v[6:7] | v2=0x04030201 v3=5 v4=0x04030201 v6=7 v7=0 | v0=0x40007
    gfx950  | v_permlane32_swap_b32 v0, v1 | v0=1 v1=2 | v0=1 v1=1
    gfx942  | v_cvt_f32_fp8 v0, v1 | v1=0x7f | v0=0x43700000
    gfx950  | v_cvt_f32_fp8 v0, v1 | v1=0x7e | v0=0x43e00000
    gfx950  | v_cvt_f32_bf8 v0, v1 | v1=0xfc | v0=0xff800000
    gfx950  | v_cvt_pk_fp8_f32 v0, v1, v2 op_sel:[0,0,1] | v0=5 v1=0x3f880000 v2=0xbf980000 | v0=0xba380005
    gfx950  | v_cvt_pk_bf8_f32 v0, v1, v2 | v0=0 v1=0x47700000 v2=0x80000000 | v0=0x807c
    gfx942  | v_cvt_pk_fp8_f32 v0, v1, v2 | v0=0 v1=0x43800000 v2=0x80000000 | v0=0x80
    gfx1200 | v_cvt_sr_fp8_f32 v0, v1, v2 byte_sel:1 | v0=0 v1=0x3f880000 v2=0x80000000 | v0=0x3900
    gfx1200 | v_dot4_f32_fp8_bf8 v0, v1, v2, v3 neg_hi:[0,0,1] | v1=0x38 v2=0x40 v3=0xbf800000 | v0=0x40400000
    gfx900  | v_sub_u16 v0, 1, v1 clamp | v1=2 | v0=0
    gfx900  | v_add_u16 v0, 1, v1 | v0=0x55550000 v1=2 | v0=3
    gfx1010 | v_add_nc_u16 v0, 1, v1 | v0=0x55550000 v1=2 | v0=0x55550003
    gfx900  | v_mad_u16 v0, v1, v1, 1 op_sel:[1,0,0,1] | v0=7 v1=0x30002 | v0=0x70007
    gfx900  | v_mov_b32_sdwa v0, sext(v1) dst_sel:WORD_1 src0_sel:BYTE_1 | v0=1 v1=0x8000 | v0=0xff800001
    gfx900  | v_mov_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:DWORD | v1=0x80 | v0=0xffff8000
    gfx900  | v_pk_add_f16 v0, v1, 1.0 op_sel_hi:[1,0] neg_hi:[0,1] | v1=0x42004200 | v0=0x40004400
    gfx900  | v_mad_mixhi_f16 v0, v1, 2.0, v1 op_sel:[1,0,0] op_sel_hi:[1,0,1] | v0=1 v1=0x42003c00 | v0=0x47000001
    gfx900  | v_mad_u64_u32 v[0:1], vcc, 2, 1, -1 | exec=1 | v[0:1]=1 vcc=1
    gfx900  | v_med3_f32 v0, v1, 2.0, 4.0 | v1=0x7fc00000 | v0=0x40000000
    gfx900  | v_med3_f32 v0, v1, 2.0, 4.0 | v1=0x7f800001 | v0=0x40800000
    gfx900  | v_min_f32 v0, 0, v1 | v1=0x80000000 | v0=0x80000000
    gfx900  | v_mad_f32 v0, v1, 1.0, 0 | v1=5 | v0=0
    gfx900  | v_fma_f32 v0, v1, v1, v2 | v1=0x3f800800 v2=0x00000001 | v0=0x3f801001
    gfx900  | v_cvt_i32_f32 v0, 0x4f000000 | | v0=0x7fffffff
    gfx900  | v_cvt_pkrtz_f16_f32 v0, v1, v2 | v1=0x3f801fff v2=0x7f000000 | v0=0x7bff3c00
    gfx900  | v_add_f64 v[0:1], 0x40080000, 1.0 | | v[0:1]=0x4010000000000000
    gfx900  | v_cmpx_lt_u32 vcc, 3, v1 | exec=5 v1=4 | vcc=5 exec=5
    gfx1010 | v_cmpx_gt_u32 3, v1 | v1=4 | exec_lo=0
    gfx900  | s_set_gpr_idx_on 2, gpr_idx(DST) ; v_mov_b32 v0, 7 ; s_set_gpr_idx_off ; v_mov_b32 v0, 1 | | v2=7 v0=1
    gfx1010 | v_movreld_b32 v0, 7 | m0=3 | v3=7
    gfx900  | v_swap_b32 v0, v1 | v0=1 v1=2 | v0=2 v1=1
    gfx1100 | v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0 | v0=1 v1=2 | v0=2 v1=1
    gfx1100 | v_dual_add_nc_u32 v0, 2, v2 :: v_dual_cndmask_b32 v1, 3, v3 | v2=4 vcc_lo=0 | v0=6 v1=3
    gfx1100 | v_and_b16 v0.h, v1.l, v1.h | v0=5 v1=0x60003 | v0=0x20005
    gfx906  | v_dot4_i32_i8 v0, v1, v2, 1 | v1=0x02ff v2=0x0305 | v0=2
    gfx906  | v_dot2_f32_f16 v0, v1, v1, 1.0 | v1=0x40003c00 | v0=0x40c00000
    gfx1100 | v_dot4_i32_iu8 v0, v1, v1, 0 neg_lo:[1,0,0] | v1=0xff | v0=0xffffff01
    gfx900  | v_mbcnt_lo_u32_b32 v1, -1, 0 ; ds_bpermute_b32 v0, v2, v1 ; s_waitcnt lgkmcnt(0) | v2=20 | v0=5
    gfx900  | ds_write_b32 v1, v2 ; ds_cmpst_b32 v1, v2, v3 ; ds_read_b32 v0, v1 | v1=8 v2=5 v3=6 exec=1 | v0=6
    gfx1100 | ds_store_b32 v1, v2 ; ds_cmpstore_b32 v1, v3, v2 ; ds_load_b32 v0, v1 | v1=8 v2=5 v3=6 exec=1 | v0=6
    gfx900  | ds_write_b32 v1, v2 ; ds_read_b32 v0, v1 offset:1 | v1=8 v2=5 | v0=5
"""


def assignments(text):
    return {name: int(value, 0) for name, _, value in (word.partition("=") for word in text.split())}


@pytest.mark.parametrize("row", ANSWERS.strip().splitlines(), ids=lambda row: row.split("|")[1].strip())
def test_known_answer(row):
    cpu, code, before, after = (field.strip() for field in row.split("|"))
    wave, expected = run(code, cpu, **assignments(before)), assignments(after)
    assert {name: value_of(wave, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("code", "operand", "mode", "expected"),
    [
        ("v_max_f32 v0, 1.0, v1", 0x7F800001, Mode(ieee=False), 0x3F800000),
        ("v_max_f32 v0, 1.0, v1", 0x7F800001, Mode(ieee=True), 0x7FC00000),
        ("v_add_f32 v0, 1.0, v1 clamp", 0x7FC00000, Mode(dx10_clamp=True), 0),
        ("v_add_f32 v0, 1.0, v1 clamp", 0x7FC00000, Mode(dx10_clamp=False), 0x7FC00000),
        ("v_mul_f32 v0, 1.0, v1", 0x80000005, Mode(denormals=0b1100), 0x80000000),
        ("v_mul_f32 v0, 1.0, v1", 0x80000005, Mode(denormals=0b0011), 0x80000005),
        ("v_add_f32 v0, 1.0, v1 mul:2", 0x3F800000, Mode(denormals=0, ieee=False), 0x40800000),
        ("v_add_f32 v0, 1.0, v1 mul:2", 0x3F800000, Mode(denormals=0, ieee=True), 0x40000000),
    ],
)
def test_modes(code, operand, mode, expected):
    assert value_of(run(code, mode=mode, v1=operand), "v0") == expected


def test_vector_instructions_leave_inactive_lanes_alone():
    wave = run("v_mov_b32 v0, 7 ; v_cmp_eq_u32 vcc, v0, v0", exec=0b10, v0=1)
    assert ([value_of(wave, "v0", lane) for lane in range(3)], value_of(wave, "vcc")) == ([1, 7, 1], 0b10)


@pytest.mark.parametrize(
    ("cpu", "code", "is_right"),
    [
        ("gfx900", "LOAD v0 ; LOAD v1 ; s_waitcnt vmcnt(1) ; v_not_b32 v2, v0", True),
        ("gfx900", "LOAD v0 ; LOAD v1 ; s_waitcnt vmcnt(1) ; v_not_b32 v2, v1", False),
        ("gfx900", "LOAD v0 ; v_mov_b32 v0, 1", False),
        ("gfx900", "LOAD v0 ; LOAD v0", True),
        ("tahiti", "STORE v0 ; " + "STORE v1 ; " * 6 + "v_mov_b32 v0, 1", False),
        ("tahiti", "STORE v0 ; " + "STORE v1 ; " * 7 + "v_mov_b32 v0, 1", True),
        ("gfx900", "LOAD v0 ; ds_read_b32 v0, v8", False),
        ("gfx900", "LOAD v0 ; global_store_dword v[8:9], v8, off ; s_waitcnt vmcnt(1) ; v_not_b32 v2, v0", True),
        ("gfx1010", "LOAD v0 ; global_store_dword v[8:9], v8, off ; s_waitcnt vmcnt(1) ; v_not_b32 v2, v0", False),
        (
            "gfx900",
            "s_load_dword s0, s[8:9], 0 ; s_load_dword s1, s[8:9], 0 ; s_waitcnt lgkmcnt(1) ; s_not_b32 s2, s0",
            False,
        ),
    ],
)
def test_waits(cpu, code, is_right):
    code = re.sub(r"LOAD (v\d)", r"global_load_dword \1, v[8:9], off", code)
    code = re.sub(r"STORE (v\d)", r"buffer_store_dword \1, off, s[0:3], 0", code)
    if is_right:
        assert run(code, cpu).state == "fell through"
    else:
        with pytest.raises(Fault, match="before the wait"):
            run(code, cpu)


NOT_MODELLED = re.compile(
    r"ds_ordered_count|ds_.*_gs_reg_rtn|lds_direct_load|s_get_waveid.*|v_interp_p1lv.*|v_mqsad_u32.*"
)


@pytest.mark.parametrize("cpu", CPUS)
def test_every_row_of_the_table_runs_or_is_refused(cpu):
    target, refused = make_target("amdgcn--", cpu), set()
    for opcode in opcodes(target).values():
        if opcode.encoding != "sopp" and not opcode.traits & {"branch", "call"}:
            try:
                assert run(next(spellings(opcode, target)), cpu, exec=1, m0=0).state == "fell through"
            except UnsupportedError:
                refused.add(opcode.generic)
    assert {name for name in refused if not NOT_MODELLED.fullmatch(name)} == set()
