"""The machine scheduler: what it moves, what it leaves, and the registers that it takes."""

import re

import pytest

from compiling import compile_text, options_for, verdicts

SELECTORS = pytest.mark.parametrize("global_isel", [False, True], ids=["dag", "gisel"])
POINTERS = "ptr addrspace(1) {0} %in, ptr addrspace(1) {0} %out"


def kernel(lines, qualifier=""):
    start = [
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        "%from = getelementptr i32, ptr addrspace(1) %in, i32 %id",
        "%to = getelementptr i32, ptr addrspace(1) %out, i32 %id",
    ]
    return "\n".join([f"define amdgpu_kernel void @k({POINTERS.format(qualifier)}) {{", *start, *lines, "ret void }"])


def load(number):
    return [
        f"%p{number} = getelementptr i32, ptr addrspace(1) %from, i32 {number * 1024}",
        f"%x{number} = load i32, ptr addrspace(1) %p{number}",
    ]


def copy(number):
    return [
        *load(number),
        f"%q{number} = getelementptr i32, ptr addrspace(1) %to, i32 {number * 1024}",
        f"store i32 %x{number}, ptr addrspace(1) %q{number}",
    ]


def compiled(text, global_isel, cpu="gfx900"):
    options = options_for(cpu, global_isel)
    assembly = compile_text(text, options).assembly
    assert [verdict.status for verdict in verdicts(text, assembly, options)] == ["ok"]
    return assembly


def accesses(assembly):
    return " ".join(re.findall(r"^\t(?:global|s)_(load|store|barrier)(?:_dword v|$)", assembly, re.M))


@SELECTORS
def test_loads_pass_only_the_stores_that_cannot_overlap_them(global_isel):
    body = copy(0) + copy(1)
    assert accesses(compiled(kernel(body, "noalias"), global_isel)) == "load load store store"
    assert accesses(compiled(kernel(body), global_isel)) == "load store load store"


@SELECTORS
def test_no_load_passes_a_barrier_after_a_store_that_it_might_see(global_isel):
    body = [*copy(0), "call void @llvm.amdgcn.s.barrier()", *copy(1)]
    assert accesses(compiled(kernel(body), global_isel)) == "load store barrier load store"
    assert accesses(compiled(kernel(body, "noalias"), global_isel)) == "load load store barrier store"


@SELECTORS
def test_a_store_on_another_path_keeps_a_load_behind_the_barrier(global_isel):
    barrier = "call void @llvm.amdgcn.s.barrier()"
    body = [
        "%group = call i32 @llvm.amdgcn.workgroup.id.x()",
        "%c = icmp eq i32 %group, 0",
        "br i1 %c, label %a, label %b",
    ]
    body += ["a:", barrier, *copy(0), "ret void", "b:", "store i32 1, ptr addrspace(1) %to", barrier]
    assert "barrier load" in accesses(compiled(kernel(body), global_isel))


def branch_round(first, inside, last):
    test = ["%c = icmp eq i32 %id, 1", "br i1 %c, label %then, label %end", "then:"]
    return [*first, *test, *inside, "br label %end", "end:", *last]


@SELECTORS
def test_a_load_passes_a_branch_that_all_its_lanes_come_through(global_isel):
    body = branch_round([], copy(0), copy(1))
    before, after = compiled(kernel(body, "noalias"), global_isel).split("saveexec")
    assert (accesses(before), accesses(after)) == ("load", "load store store")
    assert accesses(compiled(kernel(body), global_isel).split("saveexec")[0]) == ""


@SELECTORS
def test_cheap_values_are_computed_again_to_keep_every_wave(global_isel):
    stores = [f"store volatile i32 %v{number}, ptr addrspace(1) %to" for number in range(40)]
    body = [f"%v{number} = xor i32 %id, {number + 1}" for number in range(40)]
    assembly = compiled(kernel(branch_round([*body, *stores], stores, stores)), global_isel)
    assert max(map(int, re.findall(r"\bv(\d+)", assembly))) < 24


@SELECTORS
def test_a_long_sum_overlaps_its_loads_and_keeps_every_wave(global_isel):
    body = [line for number in range(60) for line in load(number)] + ["%s0 = add i32 %x0, 1"]
    body += [f"%s{number} = mul i32 %s{number - 1}, %x{number}" for number in range(1, 60)]
    assembly = compiled(kernel([*body, "store i32 %s59, ptr addrspace(1) %to"]), global_isel)
    assert max(map(int, re.findall(r"\bv(\d+)", assembly))) < 24  # ten waves share 256
    assert max(map(int, re.findall(r"vmcnt\((\d+)\)", assembly))) >= 8


@SELECTORS
@pytest.mark.parametrize("order", ['fence syncscope("wavefront") seq_cst', "call void @llvm.amdgcn.wave.barrier()"])
def test_nothing_passes_an_ordering_that_needs_no_instruction(global_isel, order):
    body = [*copy(0), order, *(line.replace("%from", "%to") for line in copy(1))]
    assert accesses(compiled(kernel(body, "noalias"), global_isel)) == "load store load store"
