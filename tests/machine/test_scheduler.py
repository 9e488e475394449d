"""The machine scheduler: what it moves, what it leaves, and the registers that it takes."""

import re
from itertools import product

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


@SELECTORS
def test_arithmetic_stays_before_the_barrier_that_it_precedes(global_isel):
    body = [*load(0), "%y = mul i32 %x0, %x0", "call void @llvm.amdgcn.s.barrier()"]
    assembly = compiled(kernel([*body, "store i32 %y, ptr addrspace(1) %to"]), global_isel)
    assert assembly.index("v_mul_lo_u32") < assembly.index("s_barrier")


@SELECTORS
def test_a_fence_is_waited_for_only_at_the_next_access(global_isel):
    body = [*copy(0), 'fence syncscope("agent") release', "%y = mul i32 %x0, %x0", "store i32 %y, ptr addrspace(1) %to"]
    between = compiled(kernel(body), global_isel).split("global_store")[1]
    assert between.index("v_mul_lo_u32") < between.index("vmcnt(0)")


@SELECTORS
def test_a_scalar_load_passes_a_branch_too(global_isel):
    last = ["%n = load i32, ptr addrspace(4) %table", "store i32 %n, ptr addrspace(1) %to"]
    first = ["%table = addrspacecast ptr addrspace(1) %in to ptr addrspace(4)"]
    assembly = compiled(kernel(branch_round(first, copy(0), last)), global_isel)
    assert "s_load_dword " in assembly.split("saveexec")[0]


@SELECTORS
@pytest.mark.parametrize("pointer", ["%in", "%from"], ids=["scalar", "vector"])
@pytest.mark.parametrize(("kind", "ordering"), [("volatile", ""), ("atomic", "acquire")])
def test_an_ordered_load_of_constant_memory_keeps_its_place(global_isel, pointer, kind, ordering):
    first = [f"%table = addrspacecast ptr addrspace(1) {pointer} to ptr addrspace(4)"]
    last = [f"%n = load {kind} i32, ptr addrspace(4) %table {ordering}, align 4", "store i32 %n, ptr addrspace(1) %to"]
    assembly = compiled(kernel(branch_round(first, copy(0), last)), global_isel)
    assert "_load_dword " not in assembly.split("saveexec")[0]


@SELECTORS
def test_a_load_is_skipped_when_no_lane_needs_it(global_isel):
    last = ["%x = phi i32 [ %x0, %then ], [ 0, %0 ]", "store i32 %x, ptr addrspace(1) %to"]
    assert "s_cbranch_execz" in compiled(kernel(branch_round([], load(0), last)), global_isel)


def summing_loop(rounds, loads, read):
    """Sums elements `read` of so many vectors of four in each round."""
    lines = ["br label %loop", "loop:", "%i = phi i32 [ 0, %0 ], [ %next, %loop ]"]
    lines += [f"%s{e}.0 = phi i32 [ 0, %0 ], [ %s{e}.{loads}, %loop ]" for e in read]
    lines += ["%row = getelementptr <4 x i32>, ptr addrspace(1) %from, i32 %i"]
    for n in range(loads):
        lines += [f"%p{n} = getelementptr <4 x i32>, ptr addrspace(1) %row, i32 {8 * n}"]
        lines += [f"%v{n} = load <4 x i32>, ptr addrspace(1) %p{n}"]
    for e, n in product(read, range(loads)):
        lines += [f"%e{e}.{n} = extractelement <4 x i32> %v{n}, i32 {e}"]
        lines += [f"%s{e}.{n + 1} = mul i32 %s{e}.{n}, %e{e}.{n}"]
    lines += ["%next = add i32 %i, 1", f"%more = icmp ult i32 %next, {rounds}", "br i1 %more, label %loop, label %end"]
    return kernel([*lines, "end:", *(f"store volatile i32 %s{e}.{loads}, ptr addrspace(1) %to" for e in read)])


@SELECTORS
def test_a_loop_with_several_sums_keeps_every_wave(global_isel):
    assembly = compiled(summing_loop(2, 12, range(4)), global_isel)
    assert max(map(int, re.findall(r"\bv\[?(?:\d+:)?(\d+)", assembly))) < 24


@SELECTORS
def test_nothing_waits_for_a_dword_that_is_loaded_in_vain(global_isel):
    loads = compiled(summing_loop(2, 3, (0, 3)), global_isel).split("global_load_dwordx4")
    assert len(loads) == 4
    assert not any("s_waitcnt" in between for between in loads[1:-1])


@SELECTORS
def test_a_value_stays_in_a_register_that_the_callee_is_known_to_leave_alone(global_isel):
    def vgprs(linkage):
        callee = f"define {linkage} i32 @twice(i32 %x) noinline {{\n%y = shl i32 %x, 1\nret i32 %y\n}}\n"
        text = callee + kernel(["%y = call i32 @twice(i32 %id)", "store i32 %y, ptr addrspace(1) %to"])
        options = options_for("gfx900", global_isel)
        assembly = compile_text(text, options).assembly
        assert {verdict.status for verdict in verdicts(text, assembly, options)} == {"ok"}
        return max(map(int, re.findall(r"\bv\[?(?:\d+:)?(\d+)", assembly)))

    assert vgprs("internal") < 8
    assert min(vgprs("weak"), vgprs("linkonce_odr")) >= 40  # the linker may pick other code


def test_a_copy_of_an_external_function_gives_way_to_the_original():
    callee = "define available_externally i32 @twice(i32 %x) noinline {\n%y = shl i32 %x, 1\nret i32 %y\n}\n"
    text = callee + kernel(["%y = call i32 @twice(i32 %id)", "store i32 %y, ptr addrspace(1) %to"])
    assembly = compile_text(text, options_for("gfx900")).assembly
    assert ".weak\ttwice" in assembly
    assert "v40" in assembly
