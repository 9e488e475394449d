"""What the emulator cannot see: cache policies, and what the driver is told."""

import re
import subprocess
from itertools import product

import pytest

from launch_facts import differences, launch_facts
from llvm_tools import LLVM_BIN, needs_llvm
from memory_sequences import is_as_strong, memory_sequences
from wavecc.ir.reader import read_module
from wavecc.isa.processors import make_target
from wavecc.options import Options
from wavecc.pipeline import compile_module

pytestmark = needs_llvm


def both(text, cpu, mattr="", triple="amdgcn-amd-amdhsa"):
    ours = compile_module(read_module(text.encode(), "<test>", triple), Options(make_target(triple, cpu, mattr)))
    assert ours.failures == {}
    command = [LLVM_BIN / "llc", f"-mtriple={triple}", f"-mcpu={cpu}", f"-mattr={mattr}"]
    return ours.assembly, subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def accesses():
    yield "%x = load volatile i32, ptr addrspace(1) %p"
    yield "%x = load i32, ptr addrspace(1) %p, !nontemporal !{i32 1}"
    yield "%x = load volatile i32, ptr addrspace(1) %p, !nontemporal !{i32 1}"
    yield "store volatile i32 1, ptr addrspace(1) %p\n%x = add i32 0, 1"
    yield "store i32 1, ptr addrspace(1) %p, !nontemporal !{i32 1}\n%x = add i32 0, 1"
    for scope in ('syncscope("workgroup")', 'syncscope("agent")', ""):
        yield f"%x = load atomic i32, ptr addrspace(1) %p {scope} seq_cst, align 4"
        yield f"store atomic i32 1, ptr addrspace(1) %p {scope} release, align 4\n%x = add i32 0, 1"
        yield f"%x = atomicrmw add ptr addrspace(1) %p, i32 %v {scope} acq_rel"
        yield f"fence {scope} acq_rel\n%x = add i32 0, 1"


@pytest.mark.parametrize(
    "processor", ["hawaii", "gfx90a", "gfx90a +tgsplit", "gfx942", "gfx942 +tgsplit", "gfx1030", "gfx1100", "gfx1200"]
)
def test_memory_model_is_at_least_as_strong(processor):
    text = "".join(
        f"define void @f{index}(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %v) {{\n"
        f"store i32 %v, ptr addrspace(1) %q\n{access}\nstore i32 %x, ptr addrspace(1) null\nret void\n}}\n"
        for index, access in enumerate(accesses())
    )
    ours, theirs = map(memory_sequences, both(text, *processor.split()))
    assert len(theirs) == len(list(accesses()))
    assert {name: (ours[name], steps) for name, steps in theirs.items() if not is_as_strong(ours[name], steps)} == {}


OPENCL = """
@shared = external addrspace(3) global [0 x i32]
@llvm.global_dtors = appending addrspace(1) global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 7, ptr @end, ptr null}]
define void @end() { ret void }
define spir_kernel void @plain(i8 %a, <3 x double> %b) "amdgpu-no-hostcall-ptr" "amdgpu-max-num-workgroups"="3,1,2" {
  store volatile i32 0, ptr addrspace(3) @shared
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(4) %i, ptr addrspace(4) %s, ptr addrspace(1) noalias readonly %p,
    ptr addrspace(3) align 8 %l) "uniform-work-group-size"="true" "amdgpu-no-default-queue" !kernel_arg_type !0
    !kernel_arg_base_type !0 !kernel_arg_access_qual !1 !kernel_arg_type_qual !2 !work_group_size_hint !3
    !vec_type_hint !4 {
  ret void
}
!0 = !{!"image3d_t", !"sampler_t", !"uint*", !"float*"}
!1 = !{!"write_only", !"none", !"none", !"none"}
!2 = !{!"", !"", !"const restrict", !"volatile"}
!3 = !{i32 8, i32 4, i32 2}
!4 = !{<4 x i16> poison, i32 0}
!opencl.ocl.version = !{!5}
!5 = !{i32 2, i32 0}
!llvm.printf.fmts = !{!6}
!6 = !{!"1:1:4:%d; #\\5Cn"}
!llvm.module.flags = !{!7}
!7 = !{i32 1, !"amdhsa_code_object_version", i32 VERSION}
"""


@pytest.mark.parametrize(("cpu", "version"), list(product(["fiji", "gfx942", "gfx1200"], ["400", "600"])))
def test_descriptors_and_metadata_agree(cpu, version):
    ours, theirs = both(OPENCL.replace("VERSION", version), cpu)
    assert {"image", "sampler", "hidden_printf_buffer", "fini", "ushort4"} <= set(launch_facts(ours).values())
    assert differences(ours, theirs) == {}
    assert '.fini_array.7,"aw",@fini_array' in ours


@pytest.mark.parametrize("triple", ["amdgcn--amdpal", "amdgcn--mesa3d"])
@pytest.mark.parametrize("attributes", ["", '"amdgpu-no-workgroup-id-z" "amdgpu-no-cluster-id-z"'])
def test_a_compute_shader_asks_for_the_ids_of_its_work_group(triple, attributes):
    text = f"""define amdgpu_cs i32 @main() {attributes} {{
        %y = call i32 @llvm.amdgcn.workgroup.id.y()
        ret i32 %y }}"""
    ours, theirs = (
        re.search(r"(?:RSRC2\)':|47180\n\t.long)\s+(\w+)", each)[1] for each in both(text, "gfx1200", "", triple)
    )
    assert ours == theirs


def test_the_arguments_of_a_kernel_end_with_a_dword():
    for assembly in both('define amdgpu_kernel void @f() "amdgpu-implicitarg-num-bytes"="6" { ret void }', "gfx900"):
        assert launch_facts(assembly)["f", "kernarg_size"] == "8"


def test_a_comdat_is_a_group_of_sections():
    text = """$f = comdat any
        $"a b" = comdat nodeduplicate
        define void @f() comdat { ret void }
        @zero = addrspace(1) global i32 0, comdat($f)
        @one = addrspace(1) global i32 1, section "own", comdat($f)
        @two = addrspace(1) constant i32 2, comdat($"a b")"""
    ours, theirs = ({*re.findall(r'\.section\t"?([\w.]+)"?(,"\w*G.*)', each)} for each in both(text, "gfx900"))
    assert ours == theirs
    assert len(ours) == 4


@pytest.mark.parametrize("stage", ["cs", "ps"])
def test_pal_3_names_its_settings(stage):
    import msgpack

    blob = "".join(f"\\{byte:02X}" for byte in msgpack.packb({"amdpal.pipelines": [{}], "amdpal.version": [3, 0]}))
    text = f"""define amdgpu_{stage} float @main(float %x) {{ ret float %x }}
        !amdgpu.pal.metadata.msgpack = !{{!0}}
        !0 = !{{!"{blob}"}}"""
    ours, theirs = both(text, "gfx1100", triple="amdgcn--amdpal")
    assert ".wgp_mode" in ours
    assert differences(ours, theirs) == {}
