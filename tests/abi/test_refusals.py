"""What the interface to the world cannot do is an error that names it, and other functions still compile."""

import pytest

from wavecc.ir.reader import read_module
from wavecc.isa.processors import make_target
from wavecc.options import Options
from wavecc.pipeline import compile_module

GLOBALS = """
@huge = internal addrspace(3) global [20000 x i32] poison
@preset = internal addrspace(3) global i32 1
define void @fine() { ret void }
"""


@pytest.mark.parametrize(
    ("cpu", "header", "line", "message"),
    [
        ("gfx1100", "amdgpu_ps void", "call float @llvm.amdgcn.interp.mov(i32 2, i32 0, i32 0, i32 0)", "interp.mov"),
        ("tahiti", "void", "call i32 @llvm.amdgcn.ds.bpermute(i32 %x, i32 %x)", "not supported on subtarget gfx600"),
        ("tahiti", "void", "store i32 %x, ptr %p", "cannot reach address space 0"),
        ("gfx900", "void", "store i32 %x, ptr addrspace(2) null", "cannot reach address space 2"),
        ("gfx900", "void", "store i32 %x, ptr addrspace(4) null", "a store to constant memory"),
        ("gfx900", "void", 'call void asm "", "s"(i32 %x)', "differs between lanes"),
        ("gfx900", "void", "call void (...) %p(ptr byval(i8) %p)", "variable arguments"),
        ("gfx900", "void", "atomicrmw add ptr %p, i32 1 monotonic, align 2", "alignment 2"),
        ("gfx900", "void", 'fence syncscope("galaxy") acquire', "galaxy"),
        ("gfx900", "void", 'call void asm "", "a"(i32 %x)', "has no AGPRs"),
        ("gfx900", "void", 'call void asm "", "n"(i32 %x)', "must be a constant"),
        ("gfx900", "void", "call void @llvm.amdgcn.kill(i1 false)", "outside a shader"),
        ("gfx900", "amdgpu_cs void", "call i32 @llvm.amdgcn.workgroup.id.x()", "workgroup_id_x is not passed"),
        ("gfx900", "amdgpu_kernel void", "store i32 %x, ptr addrspace(3) @huge", "local memory (80000) exceeds limit"),
        ("gfx900", "amdgpu_kernel void", "store i32 %x, ptr addrspace(3) @preset", "@preset: unsupported initializer"),
        ("gfx900", "preserve_mostcc void", "fence acquire", "calling convention preserve_mostcc"),
    ],
)
def test_refusal(cpu, header, line, message):
    text = f"{GLOBALS} define {header} @f(i32 %x, ptr %p) {{\n {line}\n ret void\n}}"
    compiled = compile_module(read_module(text, triple="amdgcn--"), Options(make_target("amdgcn--", cpu)))
    assert message in compiled.failures["f"]
    assert "\nfine:" in compiled.assembly
    assert "\nf:" not in compiled.assembly


def test_a_feature_that_changes_the_convention_is_not_passed_over():
    text = 'define void @f() "target-features"="+dynamic-vgpr" { ret void }'
    compiled = compile_module(read_module(text, triple="amdgcn--"), Options(make_target("amdgcn--", "gfx1200")))
    assert "dynamic-vgpr" in compiled.failures["f"]


@pytest.mark.parametrize(
    ("cpu", "feature", "call"),
    [
        ("gfx942", "extended-image-insts", "float @llvm.amdgcn.image.sample.lz.1d(i32 1, float 0.0, "
         "<8 x i32> zeroinitializer, <4 x i32> zeroinitializer, i1 0, i32 0, i32 0)"),
        ("gfx900", "dot1-insts", "i32 @llvm.amdgcn.sdot4(i32 %x, i32 %x, i32 %x, i1 0)"),
        ("gfx900", "dpp8", "i32 @llvm.amdgcn.mov.dpp8(i32 %x, i32 1)"),
    ],
)  # fmt: skip
def test_an_attribute_gives_a_processor_no_instructions(cpu, feature, call):
    text = f"""define {call.split()[0]} @f(i32 %x) #0 {{ %r = call {call}  ret {call.split()[0]} %r }}
    define i32 @fine(i32 %x) #0 {{ ret i32 %x }}
    attributes #0 = {{ "target-features"="+{feature}" }}"""
    compiled = compile_module(read_module(text, triple="amdgcn--"), Options(make_target("amdgcn--", cpu)))
    assert list(compiled.failures) == ["f"]
    assert cpu in compiled.failures["f"]
