"""What takes several lanes or waves to show. llc's code is right, and each case spoils it in one way."""

import re
import subprocess
from functools import cache

import pytest

from compiling import opcodes, options_for, verdicts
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
WHOLE_QUADS = """define amdgpu_ps float @f(i32 %x, i32 %y) { entry: %odd = trunc i32 %y to i1
    br i1 %odd, label %some, label %all | some: %moved = call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 1055)
    %q = call i32 @llvm.amdgcn.strict.wqm(i32 %moved) | br label %all
    all: %p = phi i32 [0, %entry], [%q, %some] | %r = uitofp i32 %p to float | ret float %r }"""
KILL = """define amdgpu_ps float @f(i32 %x, float %y) { %lives = icmp ugt i32 %x, 9
    call void @llvm.amdgcn.kill(i1 %lives) | ret float %y }"""
BOUNDED = """define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %n) { %at = and i32 %n, 252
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
POSITION = """define amdgpu_ps void @f(float %x) {
    call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %x, float %x, float %x, float %x, i1 true, i1 false)
    ret void }"""
GRAPHICS_FLAG = """define amdgpu_gfx i32 @f(i1 %c, i32 %x, i1 inreg %d) { %e = xor i1 %c, %d
    %r = select i1 %e, i32 %x, i32 5 | ret i32 %r }"""
ACCUMULATOR = """define i32 @f(i32 %x) { call i32 asm sideeffect "; def $0", "={a40}"() | %r = add i32 %x, 3
    ret i32 %r }"""
UNORDERED = """define i32 @f(ptr addrspace(1) %p) { %q = getelementptr i32, ptr addrspace(1) %p, i32 1
    %r = load atomic i32, ptr addrspace(1) %q unordered, align 4 | ret i32 %r }"""
CLAMPED_HALVES = """define <2 x half> @f(float %x, float %y) {
    %h = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %x, float %y)
    %a = call <2 x half> @llvm.maxnum(<2 x half> %h, <2 x half> zeroinitializer)
    %b = call <2 x half> @llvm.minnum(<2 x half> %a, <2 x half> splat (half 1.0)) | ret <2 x half> %b }"""
OUTSIDE = """declare i32 @g(i32, i16 signext)
define i32 @f(i32 %a, i16 %b) { %c = add i32 %a, 3 | %r = call i32 @g(i32 %c, i16 signext %b)
    %sum = xor i32 %r, %a | ret i32 %sum }"""
PRODUCT = """define <4 x float> @f(<4 x half> %a, <4 x half> %b, <4 x float> %c) {
    %r = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %b, <4 x float> %c,
        i32 0, i32 0, i32 0) | %s = fadd <4 x float> %r, %r | ret <4 x float> %s }"""
DIVIDE = "define float @f(float %a, float %b) { %r = fdiv float %a, %b | ret float %r }"
SHIFT_ROW = on_lanes("call i32 @llvm.amdgcn.update.dpp.i32(i32 %y, i32 %x, i32 273, i32 15, i32 15, i1 false)")
IMAGE = "<8 x i32> inreg %i, <4 x i32> inreg %s"
HALF_ADDRESS = f"""define amdgpu_ps float @f({IMAGE}, half %x, half %y, half %z) {{
    %r = call float @llvm.amdgcn.image.sample.3d(i32 1, half %x, half %y, half %z, <8 x i32> %i, <4 x i32> %s,
        i1 false, i32 0, i32 0) | ret float %r }}"""
GRADIENTS = f"""define amdgpu_ps float @f({IMAGE}, half %a, half %b, float %x) {{
    %r = call float @llvm.amdgcn.image.sample.d.1d(i32 1, half %a, half %b, float %x, <8 x i32> %i, <4 x i32> %s,
        i1 false, i32 0, i32 0) | ret float %r }}"""
INEXACT = f"""define amdgpu_ps float @f({IMAGE}, float %a, float %b) {{ %x = fdiv afn float %a, %b
    %r = call float @llvm.amdgcn.image.sample.1d(i32 1, float %x, <8 x i32> %i, <4 x i32> %s, i1 false, i32 0, i32 0)
    ret float %r }}"""
RARE_TEXEL = f"""define amdgpu_ps float @f({IMAGE}, float %x) {{
    %t = call <2 x float> @llvm.amdgcn.image.sample.lz.1d(i32 3, float %x, <8 x i32> %i, <4 x i32> %s,
        i1 0, i32 0, i32 0)
    %u = fmul <2 x float> %t, <float 2.0, float 8.0> | %g = extractelement <2 x float> %u, i32 1
    %is = fcmp oeq float %g, 1234.0 | %r = select i1 %is, float 4.0, float %x | ret float %r }}"""
HALF_TEXELS = f"""define amdgpu_ps float @f({IMAGE}, i32 %x) {{
    %t = call {{<2 x half>, i32}} @llvm.amdgcn.image.load.1d(i32 5, i32 %x, <8 x i32> %i, i32 1, i32 0)
    %data = extractvalue {{<2 x half>, i32}} %t, 0 | %status = extractvalue {{<2 x half>, i32}} %t, 1
    %bits = bitcast <2 x half> %data to i32 | %both = add i32 %bits, %status | %r = uitofp i32 %both to float
    ret float %r }}"""
IMAGE_ATOMIC = f"""define amdgpu_ps float @f({IMAGE}, i32 %x, i32 %v) {{
    %old = call i32 @llvm.amdgcn.image.atomic.umin.1d(i32 %v, i32 %x, <8 x i32> %i, i32 0, i32 0)
    %r = bitcast i32 %old to float | ret float %r }}"""
TRANSFER = """define i32 @f(ptr addrspace(1) %from, ptr addrspace(3) inreg %to) {
    call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 4, i32 16, i32 0)
    %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 4) | %at = getelementptr i32, ptr addrspace(3) %to, i32 %lane
    %r = load i32, ptr addrspace(3) %at | ret i32 %r }"""
BUFFER_POINTER = """define i32 @f(ptr addrspace(7) inreg %p) { %at = getelementptr i32, ptr addrspace(7) %p, i32 3
    %r = load i32, ptr addrspace(7) %at | ret i32 %r }"""
PAST_THE_END = """define i32 @f(ptr addrspace(1) inreg %p) {
    %d = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 12, i32 0)
    %a = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %d, i32 8, i32 0, i32 0)
    %b = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %d, i32 12, i32 0, i32 0)
    %r = add i32 %a, %b | ret i32 %r }"""
MASKED = """define i32 @f(ptr addrspace(1) inreg %p, i1 %on) { %at = select i1 %on, i32 8, i32 -2147483648
    %d = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 4096, i32 0)
    %r = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %d, i32 %at, i32 0, i32 0) | ret i32 %r }"""
TWO_CALLS = """declare void @g()
define i32 @f(i32 %a) { call void @g() | call void @g() | ret i32 %a }"""
REGION = """define i32 @f(ptr addrspace(2) %p, i32 %v) {
    %r = atomicrmw add ptr addrspace(2) %p, i32 %v monotonic | ret i32 %r }"""
APPEND = """define i32 @f(ptr addrspace(3) inreg %p) {
    %r = call i32 @llvm.amdgcn.ds.append(ptr addrspace(3) %p, i1 false) | ret i32 %r }"""
GLOBAL_BARRIER = "define void @f(i32 %n) { call void @llvm.amdgcn.ds.gws.init(i32 %n, i32 5) | ret void }"
MODE = "define void @f(i32 inreg %v) { call void @llvm.amdgcn.s.setreg(i32 6401, i32 %v) | ret void }"
CLOCK = "define i64 @f() { %r = call i64 @llvm.readcyclecounter() | ret i64 %r }"
SPARSE = """define <8 x float> @f(<8 x half> %a, <16 x half> %b, <8 x float> %c, i16 %i) {
    %r = call <8 x float> @llvm.amdgcn.swmmac.f32.16x16x32.f16(<8 x half> %a, <16 x half> %b, <8 x float> %c, i16 %i)
    ret <8 x float> %r }"""
HALF_ATTRIBUTE = """define amdgpu_ps half @f(i32 inreg %m, float %i, float %j) {
    %a = call float @llvm.amdgcn.interp.p1.f16(float %i, i32 1, i32 2, i1 true, i32 %m)
    %r = call half @llvm.amdgcn.interp.p2.f16(float %a, float %j, i32 1, i32 2, i1 true, i32 %m) | ret half %r }"""
SMALL_FLOATS = """define i32 @f(float %a, float %b, i32 %old) {
    %r = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float %a, float %b, i32 %old, i1 true) | ret i32 %r }"""
DEFINED = """define i32 @f(i32 %x) { %d = call i32 asm sideeffect "; def $0", "=v"()
    %r = add i32 %d, %x | ret i32 %r }"""
PACKED = """define <2 x half> @f(<2 x half> %a) { %b = fmul <2 x half> %a, %a
    %r = fadd <2 x half> %a, %b | ret <2 x half> %r }"""
SPLIT_STORE = """define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(1) %in) {
    %v = load <4 x i8>, ptr addrspace(1) %in, align 4 | store volatile <4 x i8> %v, ptr addrspace(1) %out, align 4
    store volatile i32 0, ptr addrspace(1) %out | ret void }"""
LINKED_LDS = """@cells = external addrspace(3) global [64 x i32]
define amdgpu_vs float @f(i32 inreg %i, float inreg %v) { store volatile float %v, ptr addrspace(3) @cells
    %r = load volatile float, ptr addrspace(3) @cells | ret float %r }"""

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
    "whole quads": (WHOLE_QUADS, "gfx900", "SWAP,1", "SWAP,2", "result"),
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
    "packed result": (PACKED, "gfx942", "s_nop 0", "", "a hazard"),
    "result of assembly": (DEFINED, "gfx942", "s_nop 0", "", "a hazard"),
    "m0 for GDS": (REGION, "gfx900", "s_nop 0", "", "a hazard"),
    "16-bit address": (HALF_ADDRESS, "gfx900", "0x5040100", "0x1000504", "result"),
    "16-bit gradients": (GRADIENTS, "gfx1030", "_g16", "", "result"),
    "inexact coordinates": (INEXACT, "gfx900", "v_mul_f32", "v_add_f32", "result"),
    "a rare texel": (RARE_TEXEL, "gfx900", r"\b4\.0", "2.0", "result"),
    "16-bit texels": (HALF_TEXELS, "gfx1100", "dmask:0x5", "dmask:0x3", "result"),
    "unpacked texels' status": (HALF_TEXELS, "fiji", " tfe", "", "result"),
    "image atomic": (IMAGE_ATOMIC, "gfx900", "umin", "smin", ""),
    "transfer's offset": (TRANSFER, "gfx942", r"(?<=off) offset:16", "", ""),
    "transfer's wait": (TRANSFER, "gfx942", r"s_waitcnt vmcnt\(0\)(?=\s+ds_)", "", "the load that fills it"),
    "buffer pointer": (BUFFER_POINTER, "gfx1030", "offset:12", "offset:8", "result"),
    "half in a buffer": (PAST_THE_END, "gfx900", r", 12\b", ", 16", "result"),
    "masked by its offset": (MASKED, "gfx900", "v_bfrev_b32_e32 (v.*), 1", r"v_mov_b32 \1, 0", "result"),
    "kept across two calls": (TWO_CALLS, "gfx900", "v41", "v9", "result"),
    "GDS": (REGION, "gfx900", " gds", "", "result"),
    "counter": (APPEND, "gfx900", "ds_append", "ds_consume", "holds"),
    "global barrier": (GLOBAL_BARRIER, "gfx900", "offset:5", "offset:4", "holds"),
    "mode": (MODE, "gfx900", "MODE, 4, 4", "MODE, 4, 3", "hardware register 1"),
    "clock": (CLOCK, "gfx900", "s_memtime", "s_memrealtime", "result"),
    "sparse factor's index": (SPARSE, "gfx1200", r"(v_swmmac.*)", r"\1 index_key:1", "result"),
    "half attribute": (HALF_ATTRIBUTE, "gfx900", " high", "", "result"),
    "fp8": (SMALL_FLOATS, "gfx942", r" op_sel:\S+", "", "result"),
    "volatile store in bytes": (SPLIT_STORE, "tahiti", "buffer_store_byte.*offset:2", "", "a volatile store"),
    "LDS that a linker places": (LINKED_LDS, "gfx900", "ds_write_b32", "ds_write_b16", "result"),
    "giving way after exports": (POSITION, "gfx1150", "s_nop 0", "", "a hazard"),
    "an i1 on the stack": (GRAPHICS_FLAG, "gfx900", "s32", "s32 offset:4", "result"),
    "gfx908's accumulators": (ACCUMULATOR, "gfx908", "v_add_u32", "v_sub_u32", "result"),
    "unordered load": (UNORDERED, "gfx900", "offset:4", "", "result"),
    "clamped halves": (CLAMPED_HALVES, "gfx1100", " clamp", "", "result"),
    "unnamed target": (EXPORT.replace("i32 32", "i32 10"), "fiji", "target_10", "target_11", "exports to"),
    "transcendental": (DIVIDE, "gfx1100", "s_waitcnt_depctr.*", "", "a hazard"),
}


@cache
def compiled(text, triple, cpu):
    command = [LLVM_BIN / "llc", f"-mtriple={triple}", f"-mcpu={cpu}"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("name", CASES)
def test_one_change_makes_llcs_code_wrong(name):
    ir, cpu, old, new, reason = CASES[name]
    text, triple = ir.replace(" | ", "\n"), PAL if re.search("amdgpu_(ps|vs|gfx)", ir) else HSA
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


@pytest.mark.parametrize(("between", "status"), [("v_mov_b32 v1, v0", "wrong"), ("v_cmp_eq_u32 s[4:5], v0, v0", "ok")])
def test_a_lane_mask_is_no_hazard_once_the_vector_unit_has_overwritten_it(between, status):
    steps = ["v_cmp_eq_u32 s[4:5], v0, v0", "v_cndmask_b32 v0, v0, v0, s[4:5]", between, "s_mov_b64 s[4:5], 0"]
    assembly = "\n\t".join(["f:", *steps, "v_or_b32 v0, s4, v0", "s_setpc_b64 s[30:31]\n"])
    options = options_for("gfx1100", mattr="+wavefrontsize64")
    assert verdicts("define i32 @f(i32 %x) { ret i32 %x }", assembly, options)[0].status == status


READ_TWICE = """define i32 @f(ptr addrspace(1) %flag, ptr addrspace(SPACE) %data) {
    %before = load i32, ptr addrspace(SPACE) %data PROMISE
    %ready = load atomic i32, ptr addrspace(1) %flag acquire, align 4
    %after = load i32, ptr addrspace(SPACE) %data PROMISE
    %sum = add i32 %before, %after
    %r = add i32 %sum, %ready
    ret i32 %r }
!0 = !{}"""
READ_ONCE = """f:
    global_load_dword v4, v[2:3], off
    global_load_dword v5, v[0:1], off glc
    s_waitcnt vmcnt(0)
    buffer_wbinvl1_vol
    v_lshl_add_u32 v0, v4, 1, v5
    s_setpc_b64 s[30:31]
"""


@pytest.mark.parametrize(
    ("space", "promise", "said"),
    [("1", "", "comes before the acquire"), ("4", "", "ok f"), ("1", ", !invariant.load !0", "ok f")],
)
def test_only_memory_that_can_change_must_be_read_again_after_an_acquire(space, promise, said):
    text = READ_TWICE.replace("SPACE", space).replace("PROMISE", promise)
    assert said in str(verdicts(text, READ_ONCE, options_for("gfx900"))[0])


TICKETS_IN_TURNS = """define amdgpu_kernel void @f(ptr addrspace(1) %counter, ptr addrspace(1) %out) {
    entry: %id = call i32 @llvm.amdgcn.workitem.id.x() | %flipped = xor i32 %id, 3 | %turn = and i32 %flipped, 3
        %to = getelementptr i32, ptr addrspace(1) %out, i32 %id | br label %loop
    loop: %i = phi i32 [0, %entry], [%next, %latch] | %mine = icmp eq i32 %i, %turn
        br i1 %mine, label %take, label %latch
    take: %ticket = atomicrmw add ptr addrspace(1) %counter, i32 1 syncscope("agent") monotonic
        store i32 %ticket, ptr addrspace(1) %to | br label %latch
    latch: %next = add i32 %i, 1 | %again = icmp ult i32 %next, 4 | br i1 %again, label %loop, label %done
    done: ret void }""".replace(" | ", "\n")


def test_atomics_of_different_trips_do_not_come_in_the_order_of_lanes():
    assembly, options = compiled(TICKETS_IN_TURNS, HSA, "gfx900"), options_for("gfx900")
    assert verdicts(TICKETS_IN_TURNS, assembly, options)[0].status == "ok"
    spoiled = re.sub(r"v_mbcnt_hi_u32_b32 (v\d+),.*", r"v_mov_b32 \1, 0", assembly)
    assert verdicts(TICKETS_IN_TURNS, spoiled, options)[0].status == "wrong"


BARRIERS_IN_TURNS = """define i32 @f(ptr addrspace(3) inreg %shared, i32 %x) {
    entry: %turn = and i32 %x, 1 | br label %loop
    loop: %i = phi i32 [0, %entry], [%next, %latch] | %seen = phi i32 [0, %entry], [%now, %latch]
        %mine = icmp eq i32 %i, %turn | br i1 %mine, label %meet, label %latch
    meet: %old = atomicrmw add ptr addrspace(3) %shared, i32 1 monotonic
        fence syncscope("workgroup") release | call void @llvm.amdgcn.s.barrier()
        fence syncscope("workgroup") acquire | %count = load i32, ptr addrspace(3) %shared | br label %latch
    latch: %now = phi i32 [%seen, %loop], [%count, %meet]
        %next = add i32 %i, 1 | %again = icmp ult i32 %next, 2 | br i1 %again, label %loop, label %done
    done: ret i32 %now }""".replace(" | ", "\n")


def test_lanes_that_reach_a_barrier_on_different_trips_do_not_meet_there():
    assembly, options = compiled(BARRIERS_IN_TURNS, HSA, "gfx900"), options_for("gfx900", triple=HSA)
    assert verdicts(BARRIERS_IN_TURNS, assembly, options)[0].status == "ok"
    assert verdicts(BARRIERS_IN_TURNS, assembly.replace("s_barrier", ""), options)[0].status == "wrong"


AFTER_A_BARRIER = """define amdgpu_kernel void @f(ptr addrspace(1) %p) {
    %id = call i32 @llvm.amdgcn.workitem.id.x() | %at = getelementptr i32, ptr addrspace(1) %p, i32 %id
    fence syncscope("workgroup") seq_cst | call void @llvm.amdgcn.s.barrier() | fence syncscope("workgroup") seq_cst
    %v = load i32, ptr addrspace(1) %at | %w = add i32 %v, 1 | store i32 %w, ptr addrspace(1) %at
    ret void }""".replace(" | ", "\n")


def test_a_kernel_may_load_before_a_barrier_what_its_work_group_has_not_written():
    found = opcodes(AFTER_A_BARRIER, "gfx1030", triple=HSA)
    assert found.index("global_load_dword") < found.index("s_barrier")


def test_an_ordering_on_lds_asks_nothing_where_a_work_group_is_split():
    text = RECEIVE.replace("addrspace(1) %flag", "addrspace(3) %flag").replace(" | ", "\n")
    text = text.replace("%data) {", '%data) "target-features"="+tgsplit" {')
    assert verdicts(text, compiled(text, HSA, "gfx90a"), options_for("gfx90a", mattr="+tgsplit"))[0].status == "ok"
