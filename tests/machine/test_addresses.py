"""Address arithmetic: what accesses share, what loops leave out, and what must stay apart."""

import re

import pytest

from compiling import compile_text, verdicts
from wavecc.isa.processors import make_target
from wavecc.options import Options

pytestmark = pytest.mark.parametrize("global_isel", [False, True], ids=["dag", "gisel"])


def compiled(body, global_isel, cpu="gfx1030", attributes=""):
    text = f"""target triple = "amdgcn-amd-amdhsa"
        define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(3) %lds, i32 %n)
        {attributes} {{
        entry:
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          {body}
          ret void
        }}"""
    options = Options(make_target("amdgcn-amd-amdhsa", cpu, ""), global_isel=global_isel, verify=True)
    assembly = compile_text(text, options).assembly
    assert {verdict.status for verdict in verdicts(text, assembly, options)} <= {"ok", "partial"}
    return assembly


def element(name, index, pointer="%in"):
    return f"""%{name}.wide = sext i32 {index} to i64
        %{name} = getelementptr inbounds i32, ptr addrspace(1) {pointer}, i64 %{name}.wide
        """


def neighbours(flags):
    return f"""%row = mul i32 %id, %n
        %left = add {flags} i32 %n, -1
        %i = add {flags} i32 %row, %left
        %j = add {flags} i32 %row, %n
        {element("p", "%i")} {element("q", "%j")}
        %x = load i32, ptr addrspace(1) %p
        %y = load i32, ptr addrspace(1) %q
        %sum = add i32 %x, %y
        store i32 %sum, ptr addrspace(1) %out"""


def test_neighbours_share_one_multiply_add_unless_their_indices_may_wrap(global_isel):
    assembly = compiled(neighbours("nsw"), global_isel)
    assert (assembly.count("v_mad_i64_i32"), assembly.count("global_load_dwordx2")) == (1, 1)
    assert compiled(neighbours(""), global_isel).count("v_mad_i64_i32") == 2


def test_blocks_share_the_base_of_their_lds_addresses(global_isel):
    steps = [
        f"""%c{k} = icmp ult i32 %id, {k}
        br i1 %c{k}, label %then{k}, label %next{k}
        then{k}:
          %d{k} = sub i32 {k}, %id
          %p{k} = getelementptr [17 x i32], ptr addrspace(3) %lds, i32 %d{k}, i32 %id
          store i32 %id, ptr addrspace(3) %p{k}
          br label %next{k}
        next{k}:"""
        for k in (3, 5, 7)
    ]
    stores = re.findall(r"ds_write_b32 (v\d+), v\d+ offset:(\d+)", compiled("\n".join(steps), global_isel))
    assert stores == [(stores[0][0], str(68 * k)) for k in (3, 5, 7)]


def column_sum(flags):
    return f"""br label %loop
        loop:
          %k = phi i32 [0, %entry], [%next, %loop]
          %sum = phi i32 [0, %entry], [%more, %loop]
          %row = mul {flags} i32 %k, %n
          %i = add nsw i32 %row, %id
          {element("p", "%i")}
          %x = load i32, ptr addrspace(1) %p
          %more = add i32 %sum, %x
          %next = add nsw i32 %k, 1
          %again = icmp slt i32 %next, 3
          br i1 %again, label %loop, label %done
        done:
          store i32 %more, ptr addrspace(1) %out"""


def loop_of(assembly):
    return re.search(r"^(\.LBB\w+):((?:.*\n)*?).*branch.* \1\n", assembly, re.M)[2]


def test_a_loop_steps_a_pointer_unless_its_index_may_wrap(global_isel):
    assert not re.search("mul|mad|lshl", loop_of(compiled(column_sum("nsw"), global_isel)))
    assert "s_mul_i32" in loop_of(compiled(column_sum(""), global_isel))


def test_a_pointer_steps_by_one_instruction_on_cdna3(global_isel):
    loop = loop_of(compiled(column_sum("nsw"), global_isel, "gfx942"))
    assert "v_lshl_add_u64" in loop and "v_addc" not in loop


def global_id(size_offset):
    return f"""%hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
        %at = getelementptr i8, ptr addrspace(4) %hidden, i64 {size_offset}
        %short = load i16, ptr addrspace(4) %at, align 2
        %size = zext i16 %short to i32
        %group = call i32 @llvm.amdgcn.workgroup.id.x()
        %start = mul i32 %group, %size
        %i = add i32 %start, %id
        %wide = zext i32 %i to i64
        %p = getelementptr i32, ptr addrspace(1) %out, i64 %wide
        %q = getelementptr i32, ptr addrspace(1) %p, i64 100000
        store i32 1, ptr addrspace(1) %p
        store i32 2, ptr addrspace(1) %q"""


def test_a_global_id_splits_into_a_scalar_base_and_an_offset(global_isel):
    assert len(re.findall(r"global_store_dword v\d+, v\d+, s\[", compiled(global_id(12), global_isel))) == 2
    # The size of another axis says nothing about this one.
    assert len(re.findall(r"global_store_dword v\[.*off", compiled(global_id(14), global_isel))) == 2


def test_a_loop_does_not_repeat_the_reciprocal_of_its_divisor(global_isel):
    body = column_sum("nsw").replace("add i32 %sum, %x", "udiv i32 %x, %n")
    assembly = compiled(body, global_isel)
    assert "v_rcp" in assembly and "v_rcp" not in loop_of(assembly)


def test_a_branch_on_an_invariant_condition_stays_in_its_loop(global_isel):
    body = """%c = icmp ult i32 %id, 3
        br label %loop
        loop:
          %k = phi i32 [0, %entry], [%next, %latch]
          br i1 %c, label %then, label %latch
        then:
          store volatile i32 %k, ptr addrspace(1) %out
          br label %latch
        latch:
          store volatile i32 %k, ptr addrspace(1) %in
          %next = add i32 %k, 1
          %again = icmp slt i32 %next, 3
          br i1 %again, label %loop, label %done
        done:"""
    assert "saveexec" in loop_of(compiled(body, global_isel))


def test_float_arithmetic_stays_under_the_mode_that_is_set_for_it(global_isel):
    division = """%float = bitcast i32 %n to float
        %quotient = fdiv float 3.0, %float
        %bits = bitcast float %quotient to i32
        %more = add i32 %x, %bits"""
    body = column_sum("nsw").replace("%more = add i32 %sum, %x", division)
    assembly = compiled(body, global_isel, attributes='"denormal-fp-math-f32"="preserve-sign"')
    before, *_ = assembly.split("s_denorm_mode")
    assert "s_denorm_mode" in loop_of(assembly) and "v_fma" not in before
