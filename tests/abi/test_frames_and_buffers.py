"""Dynamic allocas, tail calls, variable arguments, masks and buffer pointers, in both selectors."""

import re

import pytest

from compiling import compile_text, options_for, read, verdicts
from wavecc.check.checker import Checker
from wavecc.check.runner import run_function

CONFIGURATIONS = [("fiji", False), ("gfx900", True), ("gfx942", False), ("gfx1200", True)]
everywhere = pytest.mark.parametrize(("cpu", "global_isel"), CONFIGURATIONS)
SUM = """
define i32 @sum(<34 x i32> %v) noinline {
  %slot = alloca [4 x i32], addrspace(5)
  store volatile <4 x i32> splat (i32 -1), ptr addrspace(5) %slot
  %last = extractelement <34 x i32> %v, i32 33
  ret i32 %last
}
"""


def assembly_of(text, options):
    compiled = compile_text(text, options)
    assert compiled.failures == {}
    return compiled.assembly


def run(text, cpu, global_isel, *arguments):
    """Runs @k on four lanes, and gives its first buffer."""
    options = options_for(cpu, global_isel, triple="amdgcn-amd-amdhsa")
    harness = Checker(assembly_of(text, options), options).harness(read(text).functions["k"])
    return run_function(harness, [{"type": "i32", "data": list(each)} for each in arguments], (4, 1, 1)).buffers[0]


def kernel(*lines):
    """The last line's value goes to the lane's place in %out."""
    *first, last = lines
    return "\n".join([
        "define amdgpu_kernel void @k(ptr addrspace(1) %out) {\n%lane = call i32 @llvm.amdgcn.workitem.id.x()",
        "%at = getelementptr i32, ptr addrspace(1) %out, i32 %lane\n%x = load i32, ptr addrspace(1) %at",
        *first, f"%result = {last}\nstore i32 %result, ptr addrspace(1) %at\nret void\n}}\n",
    ])  # fmt: skip


@everywhere
def test_dynamic_allocas_survive_each_other_and_a_call(cpu, global_isel):
    body = """%a = alloca i32, i32 %x, addrspace(5)
        %top = call ptr addrspace(5) @llvm.stacksave()
        %b = alloca i32, i32 %x, align 64, addrspace(5)
        %end = add i32 %x, -1
        %last = getelementptr i32, ptr addrspace(5) %a, i32 %end
        store volatile i32 %x, ptr addrspace(5) %last
        store volatile i32 100, ptr addrspace(5) %b
        %v = insertelement <34 x i32> zeroinitializer, i32 1000, i32 33
        %called = call i32 @sum(<34 x i32> %v)
        %from_b = load volatile i32, ptr addrspace(5) %b
        call void @llvm.stackrestore(ptr addrspace(5) %top)
        %again = call i32 @sum(<34 x i32> %v)
        %from_a = load volatile i32, ptr addrspace(5) %last
        %address = ptrtoint ptr addrspace(5) %b to i32
        %low = and i32 %address, 63
        %s = add i32 %from_a, %from_b
        %t = add i32 %s, %called
        %u = add i32 %t, %low"""
    callee = f"define i32 @f(i32 %x) {{\n{body}\nret i32 %u\n}}\n"
    for text in (kernel(body, "add i32 %u, 0"), callee + kernel("call i32 @f(i32 %x)")):
        assert run(SUM + text, cpu, global_isel, [1, 17, 5, 33]) == [1101, 1117, 1105, 1133]


def test_a_dynamic_alloca_asks_for_an_open_stack():
    text = kernel("%a = alloca i32, i32 %x, addrspace(5)", "load volatile i32, ptr addrspace(5) %a")
    assert ".amdhsa_uses_dynamic_stack 1" in assembly_of(text, options_for("gfx942", triple="amdgcn-amd-amdhsa"))


@everywhere
def test_a_tail_call_is_a_jump(cpu, global_isel):
    text = """
        define i32 @minus(i32 %a, i32 %b) noinline { %r = sub i32 %a, %b
          ret i32 %r }
        define i32 @swapped(i32 %a, i32 %b) { %r = musttail call i32 @minus(i32 %b, i32 %a)
          ret i32 %r }
    """
    assert "s_swappc" not in assembly_of(text, options_for(cpu, global_isel))
    assert run(text + kernel("call i32 @swapped(i32 %x, i32 9)"), cpu, global_isel, [1, 2, 3, 4]) == [8, 7, 6, 5]


def test_a_tail_call_that_needs_the_stack_is_a_call_unless_it_must_jump():
    text = SUM + "define i32 @f(<34 x i32> %v) { %r = tail call i32 @sum(<34 x i32> %v)\nret i32 %r }"
    assert "s_swappc" in assembly_of(text, options_for("gfx900"))
    assert "musttail" in compile_text(text.replace("tail", "musttail"), options_for("gfx900")).failures["f"]


@everywhere
def test_variable_arguments(cpu, global_isel):
    text = """
        define i32 @third(i32 %first, ...) {
          %list = alloca ptr, addrspace(5)
          call void @llvm.va_start(ptr addrspace(5) %list)
          %byte = va_arg ptr addrspace(5) %list, i8
          %wide = va_arg ptr addrspace(5) %list, i64
          %last = va_arg ptr addrspace(5) %list, i32
          call void @llvm.va_end(ptr addrspace(5) %list)
          %r = add i32 %first, %last
          ret i32 %r
        }
    """ + kernel("call i32 (i32, ...) @third(i32 10, i8 1, i64 2, i32 %x)")
    assert run(text, cpu, global_isel, [1, 2, 3, 4]) == [11, 12, 13, 14]


@everywhere
def test_masked_accesses_touch_only_their_elements(cpu, global_isel):
    text = kernel(
        "%bits = trunc i32 %x to i2\n%mask = bitcast i2 %bits to <2 x i1>",
        "%own = getelementptr <2 x i32>, ptr addrspace(1) %out, i32 %lane, i32 4",
        "%v = call <2 x i32> @llvm.masked.load(ptr addrspace(1) align 4 %own, <2 x i1> %mask, <2 x i32> splat (i32 0))",
        "call void @llvm.masked.store(<2 x i32> splat (i32 7), ptr addrspace(1) align 4 %own, <2 x i1> %mask)",
        "call i32 @llvm.vector.reduce.add(<2 x i32> %v)",
    )
    assert run(text, cpu, global_isel, [0, 1, 2, 3, *[10, 20] * 4]) == [0, 10, 20, 30, 10, 20, 7, 20, 10, 7, 7, 7]


@everywhere
def test_buffer_pointers(cpu, global_isel):
    text = kernel(
        "%r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 0, i64 32, i32 822243328)",
        "%p = addrspacecast ptr addrspace(8) %r to ptr addrspace(7)\nbr label %loop\nloop:",
        "%q = phi ptr addrspace(7) [%p, %0], [%next, %loop]\n%n = phi i32 [0, %0], [%m, %loop]",
        "%next = getelementptr i32, ptr addrspace(7) %q, i32 1\n%m = add i32 %n, 1",
        "%more = icmp ult i32 %m, 4\nbr i1 %more, label %loop, label %done\ndone:",
        "%own = getelementptr i32, ptr addrspace(7) %next, i32 %lane",
        "%old = atomicrmw add ptr addrspace(7) %own, i32 %x seq_cst",
        "%pair = load {i8, i16}, ptr addrspace(7) %own, align 1\n%byte = extractvalue {i8, i16} %pair, 0",
        "store i8 %byte, ptr addrspace(7) %own\n%wide = zext i8 %byte to i32",
        "%beyond = getelementptr i8, ptr addrspace(7) %own, i32 16\nstore i32 9, ptr addrspace(7) %beyond",
        "add i32 %old, %wide",
    )
    assert run(text, cpu, global_isel, [1, 2, 3, 4, 10, 20, 30, 40, 0]) == [21, 42, 63, 84, 11, 22, 33, 44, 0]
    assert "v_readfirstlane" not in assembly_of(text, options_for(cpu, global_isel))


@everywhere
def test_a_descriptor_that_a_branch_makes_differ_gets_a_loop(cpu, global_isel):
    text = """
        define i32 @f(<4 x i32> inreg %a, <4 x i32> inreg %b, i1 %c, ptr addrspace(3) %p) {
          br i1 %c, label %then, label %join
        then:
          store i32 0, ptr addrspace(3) %p
          br label %join
        join:
          %d = phi <4 x i32> [%a, %0], [%b, %then]
          %r = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %d, i32 0, i32 0, i32 0)
          ret i32 %r
        }
    """
    assert assembly_of(text, options_for(cpu, global_isel)).count("v_readfirstlane") == 4


def test_callbr_goes_on_unless_its_assembly_names_a_label():
    text = 'define i32 @f() {\ncallbr void asm "", "!i"() to label %a [label %b]\na: ret i32 1\nb: ret i32 2\n}'
    assert re.search(r"v_mov_b32_e32 v0, 1\n", assembly_of(text, options_for("gfx900")))
    assert "label" in compile_text(text.replace('""', '"s_branch ${0:l}"'), options_for("gfx900")).failures["f"]


def test_lds_is_read_only_after_a_transfer_to_it_has_finished():
    text = kernel(
        "call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %at, ptr addrspace(3) null, i32 4, i32 0, i32 0)",
        "load i32, ptr addrspace(3) null",
    )
    assert re.search(r"(?s)global_load_lds_dword.*vmcnt\(0\).*ds_read", assembly_of(text, options_for("gfx942")))


def test_a_geometry_shader_sends_its_message_when_every_lane_is_killed():
    text = """define amdgpu_gs void @f() {
        call void @llvm.amdgcn.kill(i1 false)
        call void @llvm.amdgcn.s.sendmsg(i32 3, i32 0)
        ret void }"""
    assert "s_sendmsg" in assembly_of(text, options_for("gfx900")).partition("s_endpgm")[0]


def test_interpolation_after_a_branch_runs_in_every_lane():
    text = """define amdgpu_ps float @f(i32 inreg %m0, float %i) {
        %c = fcmp olt float %i, 0.5
        br i1 %c, label %then, label %join
      then:
        %p = call float @llvm.amdgcn.lds.param.load(i32 1, i32 0, i32 %m0)
        %v = call float @llvm.amdgcn.interp.inreg.p10(float %p, float %i, float %p)
        br label %join
      join:
        %r = phi float [%v, %then], [0.0, %0]
        ret float %r }"""
    assembly = assembly_of(text, options_for("gfx1100"))
    for name in ("lds_param_load", "v_interp_p10_f32"):
        assert re.findall(r"s_mov_b32 exec_lo, (\S+)", assembly.partition(name)[0])[-1] == "-1"


def test_a_buffer_pointer_arrives_as_its_descriptor_and_then_its_offset():
    text = "define i32 @f(ptr addrspace(7) %p) {\n%r = ptrtoint ptr addrspace(7) %p to i32\nret i32 %r\n}"
    assert "v_mov_b32_e32 v0, v4" in assembly_of(text, options_for("gfx900"))


def test_a_single_image_coordinate_is_in_an_even_register_on_gfx90a():
    text = """define amdgpu_ps float @f(<8 x i32> inreg %image, i32 %other, i32 %x) "InitialPSInputAddr"="3" {
        %r = call float @llvm.amdgcn.image.load.1d(i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0)
        ret float %r }"""
    assert re.search(r"image_load v\d+, v\d*[02468],", assembly_of(text, options_for("gfx90a")))


def test_dpp_keeps_two_wait_states_from_a_load():
    text = kernel(
        "%v = load i32, ptr addrspace(3) null", "call i32 @llvm.amdgcn.mov.dpp(i32 %v, i32 1, i32 15, i32 15, i1 1)"
    )
    between = assembly_of(text, options_for("gfx942")).partition("ds_read")[2].partition("v_mov_b32_dpp")[0]
    assert between.count("\n") >= 3


@everywhere
def test_an_index_into_a_promoted_array_wraps_as_its_address_does(cpu, global_isel):
    text = kernel(
        "%a = alloca [4 x i32], addrspace(5)\nstore <4 x i32> <i32 5, i32 6, i32 7, i32 8>, ptr addrspace(5) %a",
        "%p = getelementptr i32, ptr addrspace(5) %a, i32 %x",
        "load i32, ptr addrspace(5) %p",
    )
    assert run(text, cpu, global_isel, [1 << 31, 1, (1 << 30) + 2, (3 << 30) + 1]) == [5, 6, 7, 6]


@pytest.mark.parametrize("global_isel", [False, True])
def test_amdgpu_gfx_passes_an_i1_on_the_stack(global_isel):
    text = """define amdgpu_gfx i32 @pick(i1 zeroext %c, i32 %x) noinline { %r = select i1 %c, i32 %x, i32 5
      ret i32 %r }
    define amdgpu_gfx i32 @f(i32 %x) { %c = icmp ult i32 %x, 9
      %r = call amdgpu_gfx i32 @pick(i1 zeroext %c, i32 %x)
      ret i32 %r }"""
    options = options_for("gfx900", global_isel)
    assembly = compile_text(text, options).assembly
    assert "buffer_load" in assembly.partition("s_setpc")[0]
    assert [verdict.status for verdict in verdicts(text, assembly, options)] == ["ok", "ok"]
