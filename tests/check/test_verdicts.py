"""The check can fail. Each case has code that is right, and one change that makes it wrong."""

import pytest

from wavecc.check.checker import check_module
from wavecc.ir.reader import read_module
from wavecc.isa.processors import make_target
from wavecc.options import Options

RETURN = "s_setpc_b64 s[30:31]"


def verdict(ir, code, cpu="gfx900", **more):
    assembly = "f:\n" + code.replace(" | ", "\n") + "\n.Lfunc_end0:\n"
    options = Options(make_target("amdgcn-amd-amdpal", cpu))
    module = read_module(ir.replace(" | ", "\n"), "<test>", options.target.triple)
    return next(check_module(module, assembly, options, **more))


ADD = "define i32 @f(i32 %a, i32 %b) { %r = add i32 %a, %b | ret i32 %r }"
LOAD = "define i32 @f(ptr addrspace(1) %p) { %r = load i32, ptr addrspace(1) %p | ret i32 %r }"
STORE = "define void @f(ptr addrspace(1) %p, i16 %a) { store i16 %a, ptr addrspace(1) %p | ret void }"
LOAD_CODE = f"global_load_dword v0, v[0:1], off | s_waitcnt vmcnt(0) | {RETURN}"
MIN_THEN_MAX = """define float @f(float %x) {
    %low = call float @llvm.minnum(float %x, float 4.0) | %r = call float @llvm.maxnum(float %low, float 2.0)
    ret float %r }"""
MIN_THEN_MAX_CODE = f"v_max_f32 v0, v0, v0 | v_min_f32 v0, 4.0, v0 | v_max_f32 v0, 2.0, v0 | {RETURN}"
SAMPLE = """define amdgpu_ps float @f(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %x) {
    %u = fadd float %x, 1.0
    %r = call float @llvm.amdgcn.image.sample.1d(i32 1, float %u, <8 x i32> %image, <4 x i32> %sampler,
        i1 false, i32 0, i32 0)
    ret float %r }"""

# Each: the IR, right code, the text to replace, its replacement, and words of the verdict's reason.
CASES = {
    "swapped opcode": (ADD, f"v_add_u32 v0, v0, v1 | {RETURN}", "add", "sub", "the result is"),
    "undefined register": (ADD, f"v_mov_b32 v2, 0 | v_add3_u32 v0, v0, v1, v2 | {RETURN}", "v2, 0", "v3, 0", "result"),
    "uniform for divergent": (
        ADD,
        f"v_readfirstlane_b32 s4, v1 | v_add_u32 v0, v1, v0 | {RETURN}",
        "v0, v1, v0",
        "v0, s4, v0",
        "the result is",
    ),
    "saved VGPR": (ADD, f"v_mov_b32 v39, 0 | v_add_u32 v0, v0, v1 | {RETURN}", "v39", "v40", "v40 is not preserved"),
    "saved SGPR": (ADD, f"s_mov_b32 s40, 0 | v_add_u32 v0, v0, v1 | {RETURN}", "s40", "s34", "s34 is not preserved"),
    "exec": (ADD, f"v_add_u32 v0, v0, v1 | s_mov_b64 vcc, -1 | {RETURN}", "vcc", "exec", "exec_lo is not preserved"),
    "inactive lanes": (
        ADD,
        f"v_mov_b32 v5, s4 | v_add_u32 v0, v0, v1 | {RETURN}",
        "v_mov_b32 v5, s4",
        "v_writelane_b32 v5, s4, 0 | v_writelane_b32 v5, s4, 1",
        "inactive lanes of v5",
    ),
    "mode": (
        ADD,
        f"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3 | v_add_u32 v0, v0, v1 | {RETURN}",
        "), 3",
        "), 0",
        "mode is not preserved",
    ),
    "no return": (ADD, f"v_add_u32 v0, v0, v1 | {RETURN}", RETURN, "s_nop 0", "fell through"),
    "trap": (ADD, f"v_add_u32 v0, v0, v1 | s_nop 2 | {RETURN}", "s_nop", "s_trap", "reached s_trap"),
    "endless loop": (
        ADD,
        f"v_add_u32 v0, v0, v1 | L: | s_cbranch_execz L | {RETURN}",
        "cz",
        "cnz",
        "still running",
    ),
    "no wait at the return": (LOAD, LOAD_CODE, "vmcnt", "lgkmcnt", "still being loaded"),
    "use before the wait": (LOAD, LOAD_CODE, "s_waitcnt", "v_mov_b32 v3, v0 | s_waitcnt", "before the wait"),
    "wrong address": (LOAD, LOAD_CODE, "off", "off offset:4", "the result is"),
    "32-bit constant address": (
        "@g = addrspace(6) constant i32 11 | define i32 @f() { %r = load i32, ptr addrspace(6) @g | ret i32 %r }",
        f"v_mov_b32 v0, g@abs32@lo | v_mov_b32 v1, 0 | {LOAD_CODE} | .data | g: | .long 11",
        ".long 11",
        ".long 12",
        "the result is 0xc",
    ),
    "store of stated poison": (
        "define void @f(ptr addrspace(1) %p, i16 %a) { %b = add i16 %a, poison | store i16 %b, ptr addrspace(1) %p"
        " | ret void }",
        f"s_nop 0 | {RETURN}",
        "s_nop 0",
        "global_store_dword v[0:1], v2, off",
        "not by the IR",
    ),
    "wide store": (STORE, f"global_store_short v[0:1], v2, off | {RETURN}", "short", "dword", "not by the IR"),
    "narrow store": (STORE, f"global_store_short v[0:1], v2, off | {RETURN}", "short", "byte", "holds"),
    "assumed extension": (
        "define i32 @f(i16 %a) { %r = zext i16 %a to i32 | ret i32 %r }",
        f"v_and_b32 v0, 0xffff, v0 | {RETURN}",
        "0xffff",
        "-1",
        "the result is",
    ),
    "promised extension": (
        "define signext i8 @f(i8 %a) { ret i8 %a }",
        f"v_bfe_i32 v0, v0, 0, 8 | {RETURN}",
        "i32",
        "u32",
        "not extended",
    ),
    "med3 where a NaN matters": (
        MIN_THEN_MAX,
        MIN_THEN_MAX_CODE,
        "v_min_f32 v0, 4.0, v0 | v_max_f32 v0, 2.0, v0",
        "v_med3_f32 v0, v0, 2.0, 4.0",
        "the result is 0x40000000",
    ),
    "dropped canonicalize": (
        "define float @f(float %x) { %r = call float @llvm.canonicalize(float %x) | ret float %r }",
        f"v_max_f32 v0, v0, v0 | {RETURN}",
        "v_max_f32 v0, v0, v0",
        "s_nop 0",
        "a quiet NaN",
    ),
    "fused without contract": (
        "define float @f(float %a, float %b) { %p = fmul float %a, %b | %r = fadd float %p, %b | ret float %r }",
        f"v_mul_f32 v0, v0, v1 | v_add_f32 v0, v0, v1 | {RETURN}",
        "v_mul_f32 v0, v0, v1 | v_add_f32 v0, v0, v1",
        "v_fma_f32 v0, v0, v1, v1",
        "the result is",
    ),
    "flushed denormal": (
        "define float @f(float %a) { %r = call float @llvm.fmuladd(float %a, float 1.0, float -0.0) | ret float %r }",
        f"v_fma_f32 v0, v0, 1.0, neg(0) | {RETURN}",
        "fma",
        "mad",
        "the result is",
    ),
    "past the tolerance": (
        "define float @f(float %a) { %r = call float @llvm.amdgcn.rcp(float %a) | ret float %r }",
        f"v_rcp_f32 v0, v0 | v_mul_f32 v0, 0x3f800001, v0 | {RETURN}",
        "0x3f800001",
        "0x3f800008",
        "the result is",
    ),
    "rare branch": (
        """define amdgpu_ps i32 @f(i32 inreg %a) { switch i32 %a, label %other [i32 12345, label %rare]
        rare: ret i32 7 | other: ret i32 1 }""",
        "s_cmp_eq_u32 s0, 12345 | s_cselect_b32 s0, 7, 1",
        "7, 1",
        "8, 1",
        "%a = 0x3039",
    ),
    "whole-quad mode": (
        SAMPLE,
        "s_mov_b64 s[12:13], exec | s_wqm_b64 exec, exec | v_add_f32 v0, 1.0, v0 | s_mov_b64 exec, s[12:13] | "
        "image_sample v0, v0, s[0:7], s[8:11] dmask:0x1 | s_waitcnt vmcnt(0)",
        "s_wqm_b64",
        "s_mov_b64",
        "whole-quad mode",
    ),
    "pinned value": (
        """define void @f() { %a = call i32 asm sideeffect "; def $0", "=s"()
        call void asm sideeffect "; use $0", "s"(i32 %a) | ret void }""",
        f";;#ASMSTART | ; def s4 | ;;#ASMEND | s_mov_b32 s5, s4 | ;;#ASMSTART | ; use s5 | ;;#ASMEND | {RETURN}",
        "s5, s4",
        "s5, s6",
        "the operand of '; use s5'",
    ),
    "beside a sink": (
        """define void @f(ptr addrspace(1) %p, i32 %a) { store i32 %a, ptr addrspace(1) %p
        store volatile i32 0, ptr addrspace(1) poison | ret void }""",
        f"global_store_dword v[0:1], v2, off | v_mov_b32 v3, 0 | global_store_dword v[0:1], v3, off | {RETURN}",
        "v2, off",
        "v4, off",
        "holds",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_one_change_makes_right_code_wrong(name):
    ir, code, old, new, reason = CASES[name]
    assert str(verdict(ir, code)) == "ok f"
    found = verdict(ir, code.replace(old, new))
    assert found.status == "wrong"
    assert reason in found.reason


KERNEL = """@cell = addrspace(3) global i32 poison
define amdgpu_kernel void @f(ptr addrspace(1) %out) { %slot = alloca i32, addrspace(5)
    store volatile i32 1, ptr addrspace(5) %slot | store volatile i32 1, ptr addrspace(3) @cell
    store i32 1, ptr addrspace(1) %out | ret void }"""
KERNEL_CODE = """s_load_b64 s[2:3], s[0:1], 0 | v_mov_b32 v0, 0 | v_mov_b32 v1, 1 | s_waitcnt lgkmcnt(0)
    scratch_store_b32 v0, v1, off | ds_store_b32 v0, v1 | global_store_b32 v0, v1, s[2:3] | s_endpgm
    .amdhsa_kernel f | .amdhsa_user_sgpr_kernarg_segment_ptr 1 | .amdhsa_next_free_vgpr 2 | .amdhsa_next_free_sgpr 4
    .amdhsa_private_segment_fixed_size 4 | .amdhsa_group_segment_fixed_size 4 | .end_amdhsa_kernel"""


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ("kernarg_segment_ptr 1", "global["),
        ("next_free_vgpr 2", "v1 is written"),
        ("next_free_sgpr 4", "s3 is written"),
        ("private_segment_fixed_size 4", "private[0x3]"),
        ("group_segment_fixed_size 4", "local[0x3]"),
    ],
)
def test_a_descriptor_must_ask_for_what_the_kernel_uses(setting, reason):
    assert verdict(KERNEL, KERNEL_CODE, "gfx1100").status == "ok"
    found = verdict(KERNEL, KERNEL_CODE.replace(setting, f"{setting[:-1]}{int(setting[-1]) - 1}"), "gfx1100")
    assert found.status == "wrong"
    assert reason in found.reason


def test_lds_needs_m0_before_gfx9():
    ir = "define i32 @f(ptr addrspace(3) %p) { %r = load i32, ptr addrspace(3) %p | ret i32 %r }"
    code = f"ds_read_b32 v0, v0 | s_waitcnt lgkmcnt(0) | {RETURN}"
    assert [verdict(ir, code, cpu).status for cpu in ("fiji", "gfx900")] == ["wrong", "ok"]
    assert verdict(ir, f"s_mov_b32 m0, -1 | {code}", "fiji").status == "ok"


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("contract", "v_fma_f32 v0, v0, v1, v1"),
        ("fast", "v_add_f32 v0, 1.0, v0 | v_mul_f32 v0, v0, v1"),
    ],
)
def test_flags_allow_other_roundings(flags, code):
    ir = "define float @f(float %a, float %b) { %p = fmul X float %a, %b | %r = fadd X float %p, %b | ret float %r }"
    assert verdict(ir.replace("X", flags), f"{code} | {RETURN}").status == "ok"
    assert verdict(ir.replace("X", ""), f"{code} | {RETURN}").status == "wrong"


@pytest.mark.parametrize(("mode", "status"), [("positive-zero", "ok"), ("preserve-sign", "wrong"), ("ieee", "wrong")])
def test_the_denormal_mode_decides_which_zero_is_allowed(mode, status):
    ir = f"""define i32 @f() "denormal-fp-math"="{mode}" {{
        %p = fmul float 0xB800000000000000, 1.0 | %r = bitcast float %p to i32 | ret i32 %r }}"""
    assert verdict(ir, f"v_mov_b32 v0, 0 | {RETURN}").status == status


def test_nnan_allows_med3():
    code = f"v_med3_f32 v0, v0, 2.0, 4.0 | {RETURN}"
    assert verdict(MIN_THEN_MAX.replace("call", "call nnan"), code).status == "ok"


def test_poison_allows_any_result():
    code = f"v_add_i32 v0, v0, v1 clamp | {RETURN}"
    assert [verdict(ir, code).status for ir in (ADD.replace("add", "add nsw"), ADD)] == ["ok", "wrong"]


@pytest.mark.parametrize(
    ("ir", "code", "reason"),
    [
        ("define i32 @f() { ret i32 poison }", RETURN, "poison or unknown"),
        ("define void @f() { unreachable }", RETURN, "reaches unreachable"),
        ("define void @f() { br label %l | l: br label %l }", RETURN, "step budget"),
        ("define ptr @f() { %t = call ptr @llvm.returnaddress(i32 0) | ret ptr %t }", RETURN, "returnaddress"),
        ("@g = global [9999999 x i32] zeroinitializer | define ptr @f() { ret ptr @g }", RETURN, "@g has more than"),
        ('define void @f() "target-cpu"="gfx9999" { ret void }', RETURN, "gfx9999"),
        (ADD, "v_wave_hello v0", "v_wave_hello"),
        (ADD, "v_add_u32 v0, v0", "too few operands"),
        (ADD, "v_add_u32 v0, v0, v1 row_shr:1", "row_shr"),
        (ADD, "v_add_u32 v0, v0, v[255:256]", "v[255:256]"),
        (ADD, "v_add_f64 v[0:1], v255, v255", "v255"),
        (ADD, "global_load_dword s0, s1, v2", "global_load_dword"),
    ],
)
def test_what_cannot_be_checked_is_skipped_with_its_reason(ir, code, reason):
    found = verdict(ir, code)
    assert found.status == "skipped"
    assert reason in found.reason


def test_a_store_through_poison_that_is_left_out_is_partial():
    assert verdict("define void @f() { store volatile i32 1, ptr poison | ret void }", RETURN).status == "partial"


def test_a_call_to_a_function_that_the_assembly_lacks_is_skipped():
    ir = "define void @f() { call void @g() | ret void } | define void @g() { ret void }"
    code = "s_mov_b32 s4, g@abs32@lo | s_mov_b32 s5, g@abs32@hi | s_setpc_b64 s[4:5]"
    assert str(verdict(ir, code)) == "skipped f: it calls @g, which the assembly does not have"
    assert verdict(ir, f"{code} | g: | {RETURN}").status == "ok"


def test_a_seed_gives_the_same_inputs_each_time():
    code = f"v_sub_u32 v0, v0, v1 | {RETURN}"
    first, again, other = (verdict(ADD, code, seed=seed).reason for seed in (1, 1, 2))
    assert first == again != other
