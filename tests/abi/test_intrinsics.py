"""The intrinsics that the interpreter does not model: each gives llc's instruction, in a form that assembles."""

# ruff: noqa: E501

import re
import subprocess

import pytest

from llvm_tools import LLVM_BIN, needs_llvm
from wavecc.ir.reader import read_module
from wavecc.isa.processors import make_target
from wavecc.options import Options
from wavecc.pipeline import compile_module

TRIPLE = "amdgcn--amdpal"
ARGUMENTS = "<8 x i32> inreg %image, <4 x i32> inreg %buffer, i32 inreg %s, i32 %x, i32 %y, float %f, <4 x float> %v"
ARGUMENTS += ", half %h"
SAMPLER = "<8 x i32> %image, <4 x i32> %buffer"
CALLS = {
    "v_rsq": "float rsq.clamp(float %f)",
    "v_readlane": "i32 readlane(i32 %x, i32 %s)",
    "ds_swizzle": "i32 ds.swizzle(i32 %x, i32 32795)",
    "ds_bpermute": "i32 ds.bpermute(i32 %x, i32 %y)",
    "s_wqm": "i1 wqm.vote(i1 %bit)",
    "s_sleep": "void s.sleep(i32 3)",
    "s_sendmsg": "void s.sendmsg(i32 1, i32 %s)",
    "buffer_load_format": "<3 x float> struct.buffer.load.format(<4 x i32> %buffer, i32 %x, i32 %y, i32 %s, i32 1)",
    "buffer_store_format": "void raw.buffer.store.format(<4 x float> %v, <4 x i32> %buffer, i32 12, i32 0, i32 2)",
    "buffer_atomic": "i32 raw.buffer.atomic.smin(i32 %x, <4 x i32> %buffer, i32 %y, i32 %s, i32 2)",
    "image_store": "void image.store.1darray(<4 x float> %v, i32 15, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 1)",
    "image_gather4": f"<4 x float> image.gather4.lz.2d(i32 2, float %f, float %f, {SAMPLER}, i1 1, i32 0, i32 0)",
    "image_get_lod": f"<2 x float> image.getlod.1d(i32 3, float %f, {SAMPLER}, i1 0, i32 0, i32 0)",
    "image_get_resinfo": "<4 x float> image.getresinfo.cube(i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)",
    "v_div_scale": "{float,i1} div.scale(float %f, float %f, i1 true)",
    "v_div_fmas": "float div.fmas(float %f, float %f, float %f, i1 %bit)",
    "s_incperflevel": "void s.incperflevel(i32 2)",
    "v_cmp": "i64 icmp(i32 %x, i32 %y, i32 33)",
    "tbuffer_load": "<3 x half> raw.tbuffer.load(<4 x i32> %buffer, i32 %x, i32 %s, i32 0, i32 0)",
    "tbuffer_store": "void struct.tbuffer.store(<4 x float> %v, <4 x i32> %buffer, i32 %x, i32 8, i32 0, i32 77, i32 1)",
    "buffer_load_": "{i64,i32} raw.buffer.load(<4 x i32> %buffer, i32 %x, i32 0, i32 0)",
    "image_atomic": "i64 image.atomic.cmpswap.2d(i64 1, i64 2, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 2)",
    "image_load": "<4 x half> image.load.1d(i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)",
    "image_sample": f"{{float,i32}} image.sample.lz.1d(i32 4, float %f, {SAMPLER}, i1 0, i32 3, i32 0)",
    "ds_gws": "void ds.gws.barrier(i32 %x, i32 %s)",
    "ds_append": "i32 ds.append(ptr addrspace(3) null, i1 0)",
    "s_getreg_b32 .*MODE": "i32 s.getreg(i32 6273)",
    "s_setreg": "void s.setreg(i32 6275, i32 %s)",
    "s_quadmask": "i32 s.quadmask(i32 %s)",
    "v_mqsad": "i64 mqsad.pk.u16.u8(i64 1, i32 %x, i64 2)",
}
HALVES = "half %h, half %h"
# The processor, then as above.
NEWER_CALLS = {
    "gfx900 image_sample": f"float image.sample.d.2d(i32 1, {HALVES}, {HALVES}, {HALVES}, {SAMPLER}, i1 0, i32 0, i32 0)",
    "gfx1030 image_sample": f"float image.sample.d.1d(i32 1, {HALVES}, float %f, {SAMPLER}, i1 0, i32 0, i32 0)",
    "gfx1030 image_sample_b": f"float image.sample.b.1d(i32 1, {HALVES}, {SAMPLER}, i1 0, i32 0, i32 0)",
    "gfx1100 image_msaa": "<4 x float> image.msaa.load.2dmsaa(i32 2, i32 %x, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)",
    "gfx1030 buffer_atomic": "float raw.buffer.atomic.fmin(float %f, <4 x i32> %buffer, i32 %y, i32 0, i32 0)",
    "gfx942 buffer_atomic": "double raw.buffer.atomic.fadd(double 1.0, <4 x i32> %buffer, i32 %y, i32 0, i32 0)",
    "gfx900 buffer_load": "void raw.buffer.load.lds(<4 x i32> %buffer, ptr addrspace(3) null, i32 2, i32 %x, i32 %s, i32 8, i32 1)",
    "gfx900 (?:v_interp|s_setreg.*3$)": "half interp.p2.f16(float %f, float %f, i32 1, i32 2, i1 1, i32 %s)",
    "gfx900 ds_ordered": "i32 ds.ordered.swap(ptr addrspace(2) null, i32 %x, i32 0, i32 0, i1 0, i32 5, i1 1, i1 1)",
    "gfx1100 v_dot4": "i32 sudot4(i1 0, i32 %x, i1 1, i32 %y, i32 %x, i1 1)",
    "gfx1100 v_dot8": "i32 sdot8(i32 %x, i32 %y, i32 %x, i1 0)",
    "gfx942 v_cvt": "float cvt.f32.fp8(i32 %x, i32 0)",
    "gfx942 v_cvt_pk": "i32 cvt.pk.bf8.f32(float %f, float %f, i32 %x, i1 1)",
    "gfx942 v_cvt_sr": "i32 cvt.sr.fp8.f32(float %f, i32 %x, i32 %y, i32 1)",
    "gfx1200 v_cvt_sr": "i32 cvt.sr.fp8.f32(float %f, i32 %x, i32 %y, i32 2)",
    "gfx950 v_cvt": "i32 cvt.scalef32.pk.fp4.f32(i32 %x, float %f, float %f, float %f, i32 2)",
    "gfx950 v_bitop3": "i32 bitop3(i32 %x, i32 %y, i32 %x, i32 150)",
    "gfx950 ds_read": "<4 x half> ds.read.tr16.b64(ptr addrspace(3) null)",
    "gfx942 v_smfmac": "<4 x float> smfmac.f32.16x16x32.f16(<4 x half> zeroinitializer, <8 x half> zeroinitializer, <4 x float> %v, i32 %x, i32 1, i32 2)",
    "gfx1200 v_swmmac": "<4 x i32> swmmac.i32.16x16x32.iu4(i1 1, i32 %x, i1 0, i32 %y, <4 x i32> %buffer, i16 1, i1 1)",
    "gfx1200 s_bfe": "i32 wave.id()",
}  # fmt: skip
CASES = [(cpu, *case) for case in CALLS.items() for cpu in ("fiji", "gfx1100")]
CASES += [(*key.split(), call) for key, call in NEWER_CALLS.items()]


def program(call):
    type, name = re.match(r"(<.*?>|\S+) (.*)", call).groups()
    lines = [f"call {type} @llvm.amdgcn.{name}"]
    if type != "void":
        lines = [f"%result = {lines[0]}", f"store {type} %result, ptr addrspace(3) null, align 16"]
    return "\n".join(
        [f"define amdgpu_cs void @f({ARGUMENTS}) {{", "%bit = trunc i32 %x to i1", *lines, "ret void", "}"]
    )


def encoded(assembly, cpu, prefix):
    """The instructions with this prefix as the assembler prints them, without their registers."""
    command = [LLVM_BIN / "llvm-mc", f"-triple={TRIPLE}", f"-mcpu={cpu}", "-mattr=-real-true16,+wavefrontsize64"]
    printed = subprocess.run(command, input=assembly, capture_output=True, text=True, check=True).stdout
    lines = re.findall(rf"^\t({prefix}.*)", printed, re.M)
    return [re.sub(r"\[[v\d, ]+\]|\b[sva](\d+|\[[\d:]+\])|\bvcc\b|_e32|_e64", "", line).split() for line in lines]


@needs_llvm
@pytest.mark.parametrize(("cpu", "prefix", "call"), CASES, ids=[" ".join(case[:2]) for case in CASES])
def test_same_instruction_as_llc(cpu, prefix, call):
    text, features = program(call), "-real-true16,+wavefrontsize64"
    compiled = compile_module(
        read_module(text, triple=TRIPLE), Options(make_target(TRIPLE, cpu, features), verify=True)
    )
    assert not compiled.failures
    command = [LLVM_BIN / "llc", f"-mtriple={TRIPLE}", f"-mcpu={cpu}", f"-mattr={features}"]
    theirs = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    assert encoded(theirs, cpu, prefix)
    assert encoded(compiled.assembly, cpu, prefix) == encoded(theirs, cpu, prefix)


@pytest.mark.parametrize(
    ("triple", "cpu", "expected"),
    [
        ("amdgcn-amd-amdhsa", "fiji", ["s_load_dwordx2 s[0:1]", "s_trap 2", "s_endpgm"]),
        ("amdgcn-amd-amdhsa", "gfx900", ["s_trap 2", "s_endpgm"]),
        ("amdgcn--", "gfx900", ["s_endpgm"]),
    ],
)
def test_trap(triple, cpu, expected):
    text = "define amdgpu_kernel void @f() {\n call void @llvm.trap()\n unreachable\n}"
    assembly = compile_module(read_module(text, triple=triple), Options(make_target(triple, cpu), verify=True)).assembly
    assert re.findall(r"^\t(s_(?!waitcnt)[^,\n]*)", assembly, re.M) == expected
