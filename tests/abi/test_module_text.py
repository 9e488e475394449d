"""The text around the instructions: it assembles, and tells a driver what llc's does."""

import re
import subprocess

import msgpack
import pytest

from llvm_tools import LLVM_BIN, needs_llvm
from wavecc.ir.reader import read_module
from wavecc.isa.processors import make_target
from wavecc.options import Options
from wavecc.pipeline import compile_module

HSA, PAL, MESA, BARE = TRIPLES = ("amdgcn-amd-amdhsa", "amdgcn--amdpal", "amdgcn-mesa-mesa3d", "amdgcn--")
DATA = r"""
@mixed = addrspace(1) global { i8, <3 x i8>, double, i72 } { i8 1, <3 x i8> <i8 2, i8 3, i8 4>, double 0.5, i72 -2 }
@bits = addrspace(1) global <8 x i1> <i1 1, i1 0, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0>
@nested = weak addrspace(1) global [2 x { i32, i8 }] [{ i32, i8 } { i32 7, i8 8 }, { i32, i8 } zeroinitializer]
@"odd name" = addrspace(1) global [3 x i8] c"a\22;"
@pointer = addrspace(1) global ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @mixed, i64 8)
@zeros = hidden addrspace(1) global [100 x i32] zeroinitializer
@alias = alias i32, ptr addrspace(1) @zeros
"""
KERNEL = """
@tile = internal addrspace(3) global [300 x i32] poison
declare hidden void @elsewhere()
define amdgpu_kernel void @"no; #kernel"(i8 %y, <3 x i32> %"a: b", ptr addrspace(3) %true, ptr addrspace(1) %out) {
  %slot = alloca i32, addrspace(5)
  store volatile i8 %y, ptr addrspace(5) %slot
  store volatile i8 %y, ptr addrspace(3) @tile
  call void @elsewhere()
  ret void
}
"""


def ours(text, triple, cpu):
    compiled = compile_module(read_module(text, triple=triple), Options(make_target(triple, cpu), verify=True))
    assert not compiled.failures
    return compiled.assembly


def tool(name, *arguments, text):
    done = subprocess.run([LLVM_BIN / name, *arguments], input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def theirs(text, triple, cpu):
    return tool("llc", f"-mtriple={triple}", f"-mcpu={cpu}", text=text)


def assembled(assembly, triple, cpu, path):
    flags = [f"-triple={triple}", f"-mcpu={cpu}", "-mattr=-real-true16", "-filetype=obj"]
    tool("llvm-mc", *flags, "-o", path, text=assembly)
    return path


@needs_llvm
def test_named_sections_keep_one_set_of_flags(tmp_path):
    text = """
    @fixed = addrspace(1) constant i32 1, section "both"
    @changing = addrspace(1) global i32 1, section "both"
    @blank = addrspace(1) global i32 0, section ".bss"
    @table = addrspace(1) global i32 1, section ".rodata"
    define amdgpu_kernel void @f() section "code" { ret void }
    """
    path = assembled(ours(text, HSA, "gfx900"), HSA, "gfx900", tmp_path / "sections.o")
    symbols = tool("llvm-objdump", "-t", path, text="")
    sections = {name: section for section, name in re.findall(r"(\S+)\t.* (\w+)$", symbols, re.M)}
    assert sections == {"fixed": "both", "changing": "both", "blank": ".bss", "table": ".rodata", "f": "code"}


@needs_llvm
@pytest.mark.parametrize("convention", ["amdgpu_kernel", ""])
def test_a_clobbered_register_that_the_processor_lacks_is_ignored(convention, tmp_path):
    text = f'define {convention} void @f() {{ call void asm sideeffect "", "~{{s105}}"() ret void }}'
    assert assembled(ours(text, HSA, "fiji"), HSA, "fiji", tmp_path / "clobber.o").exists()


@needs_llvm
@pytest.mark.parametrize("triple", TRIPLES)
@pytest.mark.parametrize("cpu", ["tahiti", "tonga", "gfx1010", "gfx1100"])
def test_awkward_names_and_data_assemble(triple, cpu, tmp_path):
    symbols = tool("llvm-nm", assembled(ours(DATA + KERNEL, triple, cpu), triple, cpu, tmp_path / "a.o"), text="")
    assert " T no; #kernel\n" in symbols
    assert " D odd name\n" in symbols


@needs_llvm
def test_data_and_relocations_equal_llcs(tmp_path):
    def dump(make):
        path = assembled(make(DATA, HSA, "gfx900"), HSA, "gfx900", tmp_path / "a.o")
        return tool("llvm-objdump", "-s", "-j", ".data", path, text="") + tool("llvm-objdump", "-r", path, text="")

    dumps = [dump(ours), dump(theirs)]
    assert "mixed+0x8" in dumps[0]
    assert dumps[0] == dumps[1]


@needs_llvm
def test_argument_names_stay_text_in_the_metadata(tmp_path):
    notes = tool(
        "llvm-readelf", "--notes", assembled(ours(KERNEL, HSA, "fiji"), HSA, "fiji", tmp_path / "a.o"), text=""
    )
    names = [name.removeprefix("!str ").strip("'") for name in re.findall(r"\.name: +(.*)", notes)]
    assert names == ["y", "a: b", "true", "out", "no; #kernel"]


@needs_llvm
def test_kernel_argument_layout_equals_llcs():
    def layout(assembly):
        places = re.findall(r"\.offset: +(\d+)\n(?:.*align.*\n)? +\.size: +(\d+)", assembly)[:4]
        return places, re.findall(r"\.(?:kernarg_segment_\w+|group_segment_fixed_size): +\d+", assembly)

    assert layout(ours(KERNEL, HSA, "gfx900")) == layout(theirs(KERNEL, HSA, "gfx900"))


@needs_llvm
@pytest.mark.parametrize("cpu", ["tahiti", "gfx900", "gfx1010", "gfx1100"])
@pytest.mark.parametrize("triple", [BARE, MESA])
@pytest.mark.parametrize("declined", ["", "queue-ptr workgroup-id-y workitem-id-z", "workgroup-id-y cluster-id-y"])
def test_without_a_descriptor_a_kernel_starts_like_llcs(cpu, triple, declined):
    attributes = " ".join(f'"amdgpu-no-{name}"' for name in declined.split())
    text = f"define amdgpu_kernel void @k(i32 %x) {attributes} {{ ret void }}"
    inputs = [re.findall(r"; COMPUTE_PGM_RSRC2:.*", make(text, triple, cpu)) for make in (ours, theirs)]
    assert len(inputs[0]) == 7
    assert inputs[0] == inputs[1]


@needs_llvm
@pytest.mark.parametrize("triple", [BARE, PAL])
@pytest.mark.parametrize("used", [0, 7, 11, 16])
@pytest.mark.parametrize("attributes", ["", '"InitialPSInputAddr"="6"'])
def test_pixel_shader_settings_and_inputs_equal_llcs(triple, used, attributes):
    arguments = ", ".join(f"float %v{number}" for number in range(17))
    text = f"define amdgpu_ps float @p({arguments}) {attributes} {{ ret float %v{used} }}"
    settings = [re.findall(r"\.long.*|'0x.*|v_mov.*", make(text, triple, "gfx1010")) for make in (ours, theirs)]
    assert settings[0]
    assert settings[0] == settings[1]


def test_an_hsa_kernel_asks_only_for_what_it_reads():
    text = """define amdgpu_kernel void @k(ptr addrspace(1) %out) {
      %id = call i32 @llvm.amdgcn.workgroup.id.z()
      store i32 %id, ptr addrspace(1) %out
      ret void
    }"""
    asked = re.findall(r"\.amdhsa_(?:user|system)_[sv]gpr_(\w+) [1-9]", ours(text, HSA, "gfx1101"))
    assert asked == ["count", "kernarg_segment_ptr", "workgroup_id_x", "workgroup_id_z"]


def test_a_kernel_reserves_the_stack_and_registers_of_its_callees():
    text = """
    define internal void @leaf() {
      %array = alloca [100 x i32], addrspace(5)
      store volatile i32 0, ptr addrspace(5) %array
      call void asm sideeffect "", "~{v70}"()
      ret void
    }
    define amdgpu_kernel void @k() {
      call void @leaf()
      ret void
    }"""
    descriptor = dict(re.findall(r"\.amdhsa_(\w+) (\d+)", ours(text, HSA, "gfx900")))
    assert descriptor["private_segment_fixed_size"] == "400"
    assert descriptor["next_free_vgpr"] == "71"
    assert descriptor["uses_dynamic_stack"] == "0"


@needs_llvm
@pytest.mark.parametrize("is_packed", [True, False])
def test_a_front_ends_pal_metadata_is_kept_as_llc_keeps_it(is_packed):
    pipeline = {".api": "Vulkan", ".hash": [1 << 63, 2], ".registers": {0x2C0B: 0x40, 0x7777: 3}}
    blob = "".join(f"\\{byte:02X}" for byte in msgpack.packb({"amdpal.pipelines": [pipeline]}))
    node = f'!{{!"{blob}"}}' if is_packed else "!{i32 11275, i32 64, i32 30583, i32 3}"
    text = f"""define amdgpu_ps float @p(i32 inreg %a, float %x) {{ ret float %x }}
    !amdgpu.pal.metadata{".msgpack" * is_packed} = !{{!0}}
    !0 = {node}"""
    endings = [make(text, PAL, "gfx900").partition(".amd_amdgpu_isa")[2] for make in (ours, theirs)]
    assert "0x7777" in endings[0]
    assert endings[0] == endings[1]


@pytest.mark.parametrize(("cpu", "may_share"), [("tonga", True), ("stoney", False)])
def test_with_16_lds_banks_interpolation_keeps_its_source(cpu, may_share):
    text = """define amdgpu_ps float @p(i32 inreg %primitive, float %i) {
      %partial = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 0, i32 %primitive)
      ret float %partial
    }"""
    result, source = re.search(r"v_interp_p1_f32\w* (\w+), (\w+)", ours(text, BARE, cpu)).groups()
    assert (result == source) == may_share
