"""What takes several lanes or waves to show. llc's code is right, and each case spoils it in one way."""

import re
import subprocess
from functools import cache

import pytest

from llvm_tools import LLVM_BIN, needs_llvm
from wavecc.check.checker import check_module
from wavecc.ir.reader import read_module
from wavecc.isa.processors import make_target
from wavecc.options import Options

pytestmark = needs_llvm
HSA, PAL = "amdgcn-amd-amdhsa", "amdgcn-amd-amdpal"


def on_lanes(call):
    return f"define i32 @f(i32 %x, i32 %y) {{ %r = {call} | ret i32 %r }}"


EXCHANGE = """@cells = internal addrspace(3) global [128 x i32] poison
define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %k) "amdgpu-flat-work-group-size"="128,128" {
    %id = call i32 @llvm.amdgcn.workitem.id.x() | %v = mul i32 %id, %k
    %own = getelementptr i32, ptr addrspace(3) @cells, i32 %id | store i32 %v, ptr addrspace(3) %own
    fence syncscope("workgroup") release | call void @llvm.amdgcn.s.barrier() | fence syncscope("workgroup") acquire
    %far = xor i32 %id, 100 | %theirs = getelementptr i32, ptr addrspace(3) @cells, i32 %far
    %w = load i32, ptr addrspace(3) %theirs
    %to = getelementptr i32, ptr addrspace(1) %out, i32 %id | store i32 %w, ptr addrspace(1) %to | ret void }"""
SEND = """define void @f(ptr addrspace(1) %flag, ptr addrspace(1) %data, i32 %v) {
    store i32 %v, ptr addrspace(1) %data | store atomic i32 1, ptr addrspace(1) %flag release, align 4 | ret void }"""
RECEIVE = """define i32 @f(ptr addrspace(1) %flag, ptr addrspace(1) %data) {
    %ready = load atomic i32, ptr addrspace(1) %flag acquire, align 4 | %v = load i32, ptr addrspace(1) %data
    %r = add i32 %ready, %v | ret i32 %r }"""
NAND = """define i32 @f(ptr addrspace(1) %p, i32 %v) {
    %r = atomicrmw nand ptr addrspace(1) %p, i32 %v monotonic | ret i32 %r }"""
TICKETS = """define amdgpu_kernel void @f(ptr addrspace(1) %counter, ptr addrspace(1) %out) {
    %id = call i32 @llvm.amdgcn.workitem.id.x()
    %ticket = atomicrmw add ptr addrspace(1) %counter, i32 %id syncscope("agent") monotonic
    %to = getelementptr i32, ptr addrspace(1) %out, i32 %id | store i32 %ticket, ptr addrspace(1) %to | ret void }"""
LEAVING_A_LOOP = """define i64 @f(i32 %n) { entry: br label %loop
    loop: %i = phi i32 [0, %entry], [%next, %loop] | %still = call i64 @llvm.amdgcn.ballot.i64(i1 true)
    %next = add i32 %i, 1 | %low = and i32 %n, 7 | %again = icmp ult i32 %i, %low
    br i1 %again, label %loop, label %done | done: ret i64 %still }"""
WHOLE_WAVE = """define i32 @f(i32 %x) { %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 7)
    %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %all, i32 276, i32 15, i32 15, i1 false)
    %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %moved) | ret i32 %r }"""
KILL = """define amdgpu_ps float @f(i32 %x, float %y) { %lives = icmp ugt i32 %x, 9
    call void @llvm.amdgcn.kill(i1 %lives) | ret float %y }"""
BOUNDED = """define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %at) {
    %d = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 96, i32 0)
    call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 5, ptr addrspace(8) %d, i32 %at, i32 0, i32 0) | ret void }"""
TEXEL = """define amdgpu_ps void @f(<8 x i32> inreg %image, <4 x float> %color, i32 %x, i32 %y) {
    call void @llvm.amdgcn.image.store.2d(<4 x float> %color, i32 15, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)
    ret void }"""
HIGH_BITS = """define amdgpu_vs i32 @f(ptr addrspace(6) inreg %p) "amdgpu-32bit-address-high-bits"="0x1234" {
    %r = load i32, ptr addrspace(6) %p | ret i32 %r }"""
EXPORT = """define amdgpu_vs float @f(float %x) {
    call void @llvm.amdgcn.exp.f32(i32 32, i32 15, float %x, float %x, float %x, float %x, i1 false, i1 false)
    ret float 2.0 }"""
OUTSIDE = """declare i32 @g(i32, i16 signext)
define i32 @f(i32 %a, i16 %b) { %c = add i32 %a, 3 | %r = call i32 @g(i32 %c, i16 signext %b)
    %sum = xor i32 %r, %a | ret i32 %sum }"""
PRODUCT = """define <4 x float> @f(<4 x half> %a, <4 x half> %b, <4 x float> %c) {
    %r = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %b, <4 x float> %c,
        i32 0, i32 0, i32 0) | %s = fadd <4 x float> %r, %r | ret <4 x float> %s }"""
DIVIDE = "define float @f(float %a, float %b) { %r = fdiv float %a, %b | ret float %r }"
SHIFT_ROW = on_lanes("call i32 @llvm.amdgcn.update.dpp.i32(i32 %y, i32 %x, i32 273, i32 15, i32 15, i1 false)")

# Each: the IR, the processor, a pattern in llc's code, its replacement, and words of the verdict's reason.
CASES = {
    "first lane": (
        on_lanes("call i32 @llvm.amdgcn.readfirstlane(i32 %x)"),
        "gfx900",
        r"v_mov.*|v_read.*",
        "",
        "result",
    ),
    "another lane": (on_lanes("call i32 @llvm.amdgcn.readlane(i32 %x, i32 5)"), "gfx900", ", 5", ", 6", "result"),
    "row shift": (SHIFT_ROW, "gfx1030", "row_shr", "row_shl", "result"),
    "swizzle": (on_lanes("call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 1055)"), "fiji", "SWAP,1", "SWAP,2", "result"),
    "gather": (on_lanes("call i32 @llvm.amdgcn.ds.bpermute(i32 %x, i32 %y)"), "gfx1100", "bperm", "perm", "result"),
    "reduction": (on_lanes("call i32 @llvm.amdgcn.wave.reduce.umin(i32 %x, i32 1)"), "gfx900", "min", "max", "result"),
    "lanes that leave a loop": (LEAVING_A_LOOP, "gfx900", "exec_lo", "-1", "result"),
    "inactive lanes": (WHOLE_WAVE, "gfx900", ", 7,", ", 8,", "result"),
    "kill": (KILL, "gfx900", r"s_and_b64 exec.*", "", "killed, but still on"),
    "barrier": (EXCHANGE, "gfx900", "s_barrier", "", ""),
    "split barrier": (EXCHANGE, "gfx1200", "s_barrier_signal -1", "", "barriers"),
    "LDS store at a barrier": (EXCHANGE, "gfx1100", r"s_waitcnt lgkmcnt\(0\)(?=\s+s_barrier)", "", "in flight"),
    "cache after a barrier": (EXCHANGE, "gfx1100", "buffer_gl0_inv", "", "no invalidation"),
    "release": (SEND, "gfx1030", "s_waitcnt_vscnt.*", "", "in flight at the atomic store"),
    "write-back": (SEND, "gfx942", "buffer_wbl2 sc0 sc1", "buffer_wbl2 sc1", "not written back"),
    "scope of a store": (SEND, "gfx1200", r"(global_store.*)SCOPE_SYS", r"\1SCOPE_DEV", "may stay in a cache"),
    "cached flag": (RECEIVE, "gfx900", " glc", "", "may stay in a cache"),
    "invalidation": (RECEIVE, "gfx900", "buffer_wbinvl1_vol", "", "stale cache"),
    "second cache": (RECEIVE, "gfx1030", "buffer_gl1_inv", "", "stale cache"),
    "early invalidation": (RECEIVE, "gfx90a", r"s_waitcnt vmcnt\(0\)(?=\s+buffer_inv)", "", "no invalidation"),
    "no retry": (NAND, "gfx900", "s_cbranch_execnz.*", "", ""),
    "shared counter": (TICKETS, "gfx900", "v_writelane_b32.*", "", "holds"),
    "buffer's size": (BOUNDED, "gfx1100", "0x60", "0x10", "holds"),
    "beyond a buffer": (BOUNDED, "gfx1100", "0x60", "-1", "not by the IR"),
    "image store": (TEXEL, "gfx900", "dmask:0xf", "dmask:0xe", "holds"),
    "high address bits": (HIGH_BITS, "gfx900", "0x1234", "0", "result"),
    "export's source": (EXPORT, "gfx900", r"s_waitcnt expcnt\(0\)", "", "overwritten before the wait"),
    "argument": (OUTSIDE, "gfx900", ", 3,", ", 4,", "argument 0 of @g"),
    "extension": (OUTSIDE, "gfx900", "v_bfe_i32", "v_bfe_u32", "not extended"),
    "caller-saved": (
        OUTSIDE,
        "gfx900",
        "v40",
        "v9",
        "result",
    ),
    "factors": (PRODUCT, "gfx942", r"(v_mfma\S+ \S+) (\S+) (\S+)", r"\1 \3 \2", "result"),
    "product's latency": (PRODUCT, "gfx942", "s_nop 6", "s_nop 5", "a hazard"),
    "forwarding": (DIVIDE, "gfx942", "s_nop.*", "", "a hazard"),
    "transcendental": (DIVIDE, "gfx1100", "s_waitcnt_depctr.*", "", "a hazard"),
}


@cache
def compiled(text, triple, cpu):
    command = [LLVM_BIN / "llc", f"-mtriple={triple}", f"-mcpu={cpu}"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("name", CASES)
def test_one_change_makes_llcs_code_wrong(name):
    ir, cpu, old, new, reason = CASES[name]
    text, triple = ir.replace(" | ", "\n"), PAL if re.search("amdgpu_[pv]s", ir) else HSA
    right = compiled(text, triple, cpu)
    spoiled, count = re.subn(old, new, right)
    assert count, right

    def verdict(assembly, effort):
        options = Options(make_target(triple, cpu))
        return next(check_module(read_module(text, "<test>", triple), assembly, options, effort=effort))

    assert str(verdict(right, 0.2)) == "ok f"
    found = verdict(spoiled, 1)
    assert found.status == "wrong"
    assert reason in found.reason
