import re
import subprocess

import pytest

from llvm_tools import LLVM_BIN, needs_llvm
from random_flow import CPUS, compile_and_check


def holding(bank, sizes, attributes="", convention="amdgpu_kernel", prologue=""):
    """A function in which tuples of these sizes are live at once."""
    types = ["i32" if size == 1 else f"<{size} x i32>" for size in sizes]
    made = [f'%t{i} = call {type} asm sideeffect "; def $0", "={bank}"()' for i, type in enumerate(types)]
    used = [f'call void asm sideeffect "; use $0", "{bank}"({type} %t{i})' for i, type in enumerate(types)]
    return "\n".join([f"define {convention} void @f() {attributes} {{", prologue, *made, *used, "ret void", "}"])


def compiled(text, cpu="fiji", *flags):
    assembly, problems = compile_and_check(text, ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", *flags], effort=0.1)
    assert not problems
    return assembly


def figure(assembly, name):
    return int(re.search(rf"; {name}: (\d+)", assembly)[1])


def lane_writes(assembly):
    return re.findall(r"v_writelane_b32 (v\d+), \w+, (\d+)", assembly)


@pytest.mark.parametrize("cpu", CPUS)
def test_sgprs_fill_the_lanes_of_several_vgprs_and_need_no_scratch(cpu):
    assembly = compiled(holding("s", [16, 8, 4, 2, 1] * 4, '"amdgpu-num-sgpr"="40"'), cpu)
    writes = lane_writes(assembly)
    assert len(writes) > 64
    assert len({register for register, _ in writes}) == -(-len(writes) // (64 if cpu in CPUS[:3] else 32))
    assert figure(assembly, "ScratchSize") == 0
    assert figure(assembly, "TotalNumSgprs") <= 40


def test_lanes_are_reused():
    body = holding("s", [8] * 5).splitlines()[2:-2]
    twice = [*body, *(line.replace("%t", "%again") for line in body)]
    text = "\n".join(['define amdgpu_kernel void @f() "amdgpu-num-sgpr"="32" {', *twice, "ret void }"])
    writes = lane_writes(compiled(text))
    assert len(writes) == 2 * len(set(writes)) > 0


@pytest.mark.parametrize("cpu", CPUS)
def test_sgprs_go_to_memory_when_no_vgpr_is_free(cpu):
    taken = 'call void asm sideeffect "", "~{v[0:7]}"()'
    text = holding("s", [8] * 5, '"amdgpu-num-sgpr"="40" "amdgpu-num-vgpr"="8"', prologue=taken)
    assembly = compiled(text, cpu)
    assert figure(assembly, "ScratchSize") > 0
    assert figure(assembly, "NumVgprs") == 8


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("convention", ["amdgpu_kernel", "ccc"])
def test_slots_beyond_the_reach_of_an_offset(cpu, convention):
    array = "%a = alloca [1500 x i32], addrspace(5)\nstore volatile i32 1, ptr addrspace(5) %a"
    assembly = compiled(holding("v", [4] * 4, '"amdgpu-num-vgpr"="12"', convention, array), cpu)
    assert figure(assembly, "ScratchSize") > 6000


@pytest.mark.parametrize(
    ("attributes", "limit"),
    [
        ('"amdgpu-num-vgpr"="20"', 20),
        ('"amdgpu-waves-per-eu"="8"', 32),
        ("", 64),
        ('"amdgpu-flat-work-group-size"="1,256"', 80),
    ],
)
def test_attributes_limit_vgprs(attributes, limit):
    assembly = compiled(holding("v", [4] * 20, attributes))
    assert figure(assembly, "NumVgprs") == limit
    assert (figure(assembly, "ScratchSize") > 0) == (limit < 80)


@pytest.mark.parametrize(("bank", "attribute"), [("s", "amdgpu-num-sgpr"), ("v", "amdgpu-num-vgpr")])
def test_an_impossible_limit_is_an_error(bank, attribute):
    _, problems = compile_and_check(holding(bank, [16], f'"{attribute}"="12"'), ["-mtriple=amdgcn--", "-mcpu=fiji"])
    assert re.search(rf"ran out of registers.* more {bank.upper()}GPRs at once than the \d+ ", problems[0])


def test_a_limit_that_is_no_number_is_an_error():
    _, problems = compile_and_check(holding("s", [1], '"amdgpu-num-sgpr"="many"'), ["-mtriple=amdgcn--"])
    assert problems == ['the attribute "amdgpu-num-sgpr" needs integers, not "many"']


@needs_llvm
def test_branches_reach_across_a_very_long_block():
    padding = "\\0A".join(["v_mov_b32_e64 v1, 0"] * 1000)
    body = "\n".join([f'call void asm sideeffect "{padding}", "~{{v1}}"()'] * 20)
    text = f"""define amdgpu_ps float @f(i32 inreg %n) {{
        entry: br label %loop
        loop: %i = phi i32 [0, %entry], [%next, %body]
          %more = icmp ult i32 %i, %n
          br i1 %more, label %body, label %done
        body: {body}
          %next = add i32 %i, 1
          br label %loop
        done: ret float 1.0 }}"""
    assembly, _ = compile_and_check(text, ["-mtriple=amdgcn--", "-mcpu=fiji"], effort=0.01)
    command = [LLVM_BIN / "llvm-mc", "-triple=amdgcn--", "-mcpu=fiji", "-filetype=obj"]
    assert assembly.count("v_mov_b32_e64") == 20000
    assert subprocess.run(command, input=assembly.encode(), capture_output=True).stderr == b""
