"""llc's code must pass: that is what shows the emulator, the interpreter and the conventions to be right."""

import re
import subprocess
from pathlib import Path

import pytest

from llvm_tools import LLVM_BIN, needs_llvm
from operation_programs import module_text
from wavecc.check.checker import check_module
from wavecc.ir.reader import read_module
from wavecc.isa.processors import make_target
from wavecc.options import Options

pytestmark = needs_llvm
INPUTS = Path(__file__).with_name("inputs")
HSA = "amdgcn-amd-amdhsa"
FLUSHING = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'


def not_ok(text, cpu, triple=HSA, mattr="", global_isel=False, effort=0.25, flags=()):
    flags = [*flags, f"-mtriple={triple}", f"-mcpu={cpu}", f"-mattr={mattr}", f"-global-isel={global_isel:d}"]
    assembly = subprocess.run([LLVM_BIN / "llc", *flags], input=text, capture_output=True, text=True, check=True).stdout
    options = Options(make_target(triple, cpu, mattr), global_isel)
    verdicts = list(check_module(read_module(text, "<test>", triple), assembly, options, effort=effort))
    assert verdicts
    return [str(verdict) for verdict in verdicts if verdict.status != "ok"]


@pytest.mark.parametrize(
    ("cpu", "uniform", "attributes"),
    [
        ("hawaii", False, ""),
        ("fiji", False, FLUSHING),
        ("gfx900", True, ""),
        ("gfx1030", False, ""),
        ("gfx1100", False, ""),
    ],
)
def test_each_operation(cpu, uniform, attributes):
    assert not_ok(module_text(uniform, attributes), cpu) == []


@pytest.mark.parametrize(
    ("cpu", "triple", "mattr", "global_isel"),
    [
        ("tahiti", "amdgcn--", "", False),
        ("fiji", HSA, "", True),
        ("gfx900", HSA, "+enable-flat-scratch", False),
        ("gfx900", "amdgcn-amd-amdpal", "", False),
        ("gfx1010", HSA, "+wavefrontsize64", False),
        ("gfx1100", "amdgcn--", "-real-true16", True),
        ("gfx1100", HSA, "", False),
    ],
)
def test_memory_and_calls(cpu, triple, mattr, global_isel):
    assert not_ok((INPUTS / "memory.ll").read_text(), cpu, triple, mattr, global_isel) == []


def test_a_function_that_finds_its_lds_through_llcs_table():
    kernel = """define amdgpu_kernel void @{0}(ptr %out) {{
      store volatile i32 1, ptr addrspace(3) @own.{0}
      store i32 5, ptr addrspace(3) @shared
      %r = call i32 @f()
      store i32 %r, ptr %out
      ret void
    }}
    @own.{0} = internal addrspace(3) global i32 poison, align 16
    """
    text = """@shared = internal addrspace(3) global i32 poison
    define i32 @f() noinline {
      %r = atomicrmw add ptr addrspace(3) @shared, i32 2 syncscope("wavefront") monotonic
      ret i32 %r
    }
    """
    found = not_ok(
        text + kernel.format("a") + kernel.format("b"), "gfx900", flags=["-amdgpu-lower-module-lds-strategy=table"]
    )
    assert found == ["skipped f: only a kernel can say where its LDS is"]


GRAPHICS_CALL = """
declare amdgpu_gfx void @outside()
define amdgpu_gfx void @frame_pointer_across_a_call() {
  call amdgpu_gfx void @outside()
  ret void
}
"""
RIGHT_BUT_UNUSUAL = """
define amdgpu_kernel void @index_past_the_registers(ptr addrspace(1) %out, <16 x float> %v, i32 %i) {
  %far = or i32 %i, 64
  %w = insertelement <16 x float> %v, float 5.0, i32 %far
  store <16 x float> %w, ptr addrspace(1) %out
  store i32 1, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @given_a_private_pointer(ptr addrspace(5) %p) {
  store i32 1, ptr addrspace(5) %p
  ret void
}
"""


def test_right_but_unusual_code():
    assert not any(
        each.startswith("wrong")
        for each in not_ok(RIGHT_BUT_UNUSUAL, "fiji") + not_ok(GRAPHICS_CALL, "fiji", "amdgcn-amd-amdpal")
    )


def test_a_quotient_through_a_correctly_rounded_reciprocal_can_be_wrong():
    text = """define i32 @f(i24 %a, i24 %b) {
      %q = udiv i24 %a, %b
      %r = zext i24 %q to i32
      ret i32 %r
    }"""
    assert [each[:8] for each in not_ok(text, "gfx900", effort=1)] == ["wrong f:"]


@pytest.mark.parametrize("triple", [HSA, "amdgcn-mesa-mesa3d"])
def test_the_trap_for_lds_that_no_kernel_allocates_is_not_wrong(triple):
    text = """@cell = internal addrspace(3) global i16 poison
    define void @f(i16 %v) {
      store volatile i16 %v, ptr addrspace(3) @cell
      ret void
    }"""
    assert not_ok(text, "gfx900", triple) == [
        "skipped f: it traps, since only a kernel can allocate the LDS that it uses"
    ]


def test_a_kernel_need_not_allocate_what_a_callee_without_a_body_might_use():
    text = "declare void @g()\ndefine amdgpu_kernel void @f() {\ncall void @g()\nret void\n}"
    assembly = subprocess.run(
        [LLVM_BIN / "llc", f"-mtriple={HSA}", "-mcpu=gfx900"], input=text, capture_output=True, text=True, check=True
    ).stdout
    stated = re.sub(r"(?<=next_free_[sv]gpr ).*", "36", assembly)
    options = Options(make_target(HSA, "gfx900"))
    assert [str(each) for each in check_module(read_module(text, "<test>", HSA), stated, options)] == ["ok f"]


@pytest.mark.parametrize("cpu", ["hawaii", "fiji", "gfx900", "gfx1010", "gfx1100"])
def test_flat_pointers_and_the_dispatch_packet(cpu):
    assert not_ok((INPUTS / "hsa.ll").read_text(), cpu) == []


@pytest.mark.parametrize(
    ("cpu", "triple"),
    [("tahiti", "amdgcn--"), ("fiji", "amdgcn-mesa-mesa3d"), ("gfx900", "amdgcn-amd-amdpal"), ("gfx1010", "amdgcn--")],
)
def test_shaders(cpu, triple):
    assert not_ok((INPUTS / "shaders.ll").read_text(), cpu, triple, effort=1) == []


UNUSUAL = {
    "a variable without a name": """
        @0 = external addrspace(1) global i16
        define i16 @f(i16 %x) {
          %old = load i16, ptr addrspace(1) @0
          store i16 %x, ptr addrspace(1) @0
          ret i16 %old
        }""",
    "a name with escapes": r"""
        define i32 @"\01tw\69ce"(i32 %x) {
          %r = shl i32 %x, 1
          ret i32 %r
        }""",
    "an atomic on four halves": """
        define amdgpu_cs void @f(<8 x i32> inreg %image, i32 %x, <4 x half> %v) "target-cpu"="gfx1200" {
          call <4 x half> @llvm.amdgcn.image.atomic.pk.add.f16.1d(<4 x half> %v, i32 %x, <8 x i32> %image, i32 0, i32 0)
          ret void
        }""",
    "a matrix product in a callable function": """
        define <4 x float> @f(float %a, float %b, <4 x float> %c) "target-cpu"="gfx90a" {
          %r = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %b, <4 x float> %c, i32 0, i32 0, i32 0)
          ret <4 x float> %r
        }""",
    "a primitive that differs between lanes": """
        define amdgpu_ps float @f(i32 %primitive, float %i) {
          %r = call float @llvm.amdgcn.interp.p1(float %i, i32 2, i32 1, i32 %primitive)
          ret float %r
        }""",
}


@pytest.mark.parametrize("name", UNUSUAL)
def test_unusual_functions(name):
    cpu = re.findall(r'"target-cpu"="(\w+)"', f'"target-cpu"="gfx900" {UNUSUAL[name]}')[-1]
    assert not_ok(UNUSUAL[name], cpu, "amdgcn--amdpal", effort=1) == []


def test_a_comment_cannot_define_exec():
    text = 'define i64 @f() {\n %m = call i64 asm sideeffect "; sets $0", "={exec}"()\n ret i64 %m\n}'
    assert not_ok(text, "gfx900") == ["skipped f: inline assembly writes exec"]
