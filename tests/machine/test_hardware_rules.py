"""Rules of the hardware and the runtime that a run of one wave need not show."""

import re

import pytest

from llvm_tools import needs_llvm
from machine_code import lines, new_function, s, v, with_body
from wavecc.cli.llc import main
from wavecc.errors import CompileError
from wavecc.finish.hazards import avoid_hazards
from wavecc.finish.workarounds import work_around_bugs
from wavecc.ir.reader import read_module
from wavecc.isa.processors import make_target
from wavecc.mir.model import Instruction
from wavecc.mir.operands import OFF, Const
from wavecc.mir.pseudo import USE
from wavecc.options import Options
from wavecc.pipeline import compile_module

KERNEL = "amdgpu_kernel void @f(ptr addrspace(1) %p, ptr addrspace(1) %q)"
TEXTURED = "amdgpu_ps float @f(<8 x i32> inreg %r, <4 x i32> inreg %s, float %x, i32 %i, i1 %c)"
SAMPLE = "%t = call float @llvm.amdgcn.image.sample.1d(i32 1, float {}, <8 x i32> %r, <4 x i32> %s, i1 0, i32 0, i32 0)"
KILL = "call void @llvm.amdgcn.kill(i1 %c)"
MESSAGE = "call void @llvm.amdgcn.s.sendmsg(i32 3, i32 0)"
CALLEE = "declare hidden amdgpu_gfx void @g()"


def compiled(processor, header, *body, more=""):
    triple = "amdgcn--amdpal" if "amdgpu_ps" in header or "amdgpu_gs" in header else "amdgcn-amd-amdhsa"
    ending = "" if body and body[-1].startswith(("ret ", "unreachable")) else "ret void"
    text = "\n".join([f"define {header} {{", *body, ending, "}", more])
    options = Options(make_target(triple, *processor.split()), verify=True)
    return compile_module(read_module(text.encode(), "<test>", triple), options)


def code(*arguments, **more):
    result = compiled(*arguments, **more)
    assert result.failures == {}
    return result.assembly


def in_order(assembly, *patterns):
    return re.search(".*".join(patterns), assembly, re.S) is not None


@pytest.mark.parametrize(
    ("processor", "attributes", "export"),
    [
        ("gfx900", '"amdgpu-color-export"="0"', "exp null"),
        ("gfx1030", '"amdgpu-color-export"="0"', None),
        ("gfx1100", "", "exp mrt0"),
        ("gfx1200", '"amdgpu-color-export"="0" "amdgpu-depth-export"="1"', "export mrtz"),
    ],
)
def test_a_wave_whose_lanes_all_die_exports_what_the_pipeline_awaits(processor, attributes, export):
    assembly = code(processor, f"{TEXTURED} {attributes}", KILL, "ret float %x")
    assert re.findall(r"\t(exp\w* \w+) off, off, off, off done", assembly) == [export] * bool(export)
    assert in_order(assembly, "s_endpgm", r"s_and_b\d\d exec", "return to shader part epilog")


def test_helpers_store_to_their_own_memory_and_to_no_other():
    body = (
        "%a = alloca [90 x float], addrspace(5)",
        "%at = getelementptr float, ptr addrspace(5) %a, i32 %i",
        "store float %x, ptr addrspace(5) %at",
        "store volatile float %x, ptr addrspace(1) null",
        "%y = load volatile float, ptr addrspace(5) %a",
    )
    assembly = code("gfx1100", TEXTURED, *body, SAMPLE.format("%y"), "ret float %t")
    assert in_order(assembly, "s_wqm", "scratch_store", "s_and_saveexec", "global_store", "s_mov_b32 exec", "image_")
    assert not in_order(assembly, "s_and_saveexec", "scratch_store")


def test_results_for_a_later_derivative_are_placed_in_whole_quads():
    assembly = code(
        "gfx900",
        f'{TEXTURED} "amdgpu-ps-wqm-outputs" "InitialPSInputAddr"="3"',
        "%y = bitcast i32 %i to float",
        "ret float %y",
    )
    assert in_order(assembly, "s_wqm", "v_mov_b32_e32 v0, v1", "s_and_")


def test_demoted_lanes_sample_but_do_not_store():
    body = "call void @llvm.amdgcn.wqm.demote(i1 %c)", SAMPLE.format("%x"), "store float %t, ptr addrspace(1) null"
    assembly = code("gfx1030", TEXTURED, *body, "ret float %t")
    live = re.search(r"s_mov_b32 (s\d+), exec_lo", assembly)[1]
    assert in_order(
        assembly, f"s_andn2_b32 {live}, {live}", "image_sample", rf"saveexec_b32 \w+, {live}", "global_store"
    )


@pytest.mark.parametrize(
    ("processor", "call", "wait"),
    [
        ("gfx900", "s.waitcnt(i32 3953)", "s_waitcnt vmcnt(1)"),
        ("gfx1100", "s.waitcnt(i32 64519)", "s_waitcnt lgkmcnt(0)"),
        ("gfx1200", "s.wait.samplecnt(i16 2)", "s_wait_samplecnt 0x2"),
    ],
)
def test_an_explicit_wait_stays_with_nothing_in_flight(processor, call, wait):
    assert f"\t{wait}\n" in code(processor, KERNEL, f"call void @llvm.amdgcn.{call}")


def test_a_store_waits_for_a_scalar_load_that_it_could_overtake():
    body = "%a = load i32, ptr addrspace(1) %p", "store i8 0, ptr addrspace(1) %q", "%b = mul i32 %a, %a"
    assembly = code("gfx1030", KERNEL, *body, "store i32 %b, ptr addrspace(3) null")
    assert in_order(assembly, r"s_load_dword s", r"lgkmcnt\(0\)", "global_store")


@pytest.mark.parametrize("scope", ["wavefront", "workgroup", "agent"])
def test_no_load_is_scalar_after_an_acquire(scope):
    body = "%a = load i32, ptr addrspace(1) %p", "%b = mul i32 %a, %a", "store i32 %b, ptr addrspace(1) %q"
    assert "global_load" not in code("gfx900", KERNEL, *body)
    assert "global_load" in code("gfx900", KERNEL, f'fence syncscope("{scope}") acquire', *body)


@pytest.mark.parametrize(
    ("processor", "bits"),
    [("fiji", "glc"), ("gfx1030", "glc dlc"), ("gfx942", "sc0 sc1"), ("gfx1200", "scope:SCOPE_SYS")],
)
def test_a_volatile_buffer_load_goes_past_the_caches(processor, bits):
    load = "%x = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 0, i32 0, i32 -2147483648)"
    assert re.search(f"buffer_load.* {bits}\n", code(processor, "void @f(ptr addrspace(8) inreg %r)", load))


@pytest.mark.parametrize(("processor", "wait"), [("gfx900", r"vmcnt\(0\)"), ("gfx1030", "s_waitcnt_vscnt")])
def test_a_message_follows_the_stores_before_it(processor, wait):
    body = "store i32 1, ptr addrspace(1) null", MESSAGE
    assert in_order(code(processor, "amdgpu_gs void @f()", *body), "global_store", wait, "s_sendmsg")


def test_a_scalar_load_that_may_start_again_keeps_its_address():
    body = ("%v = load <4 x i32>, ptr addrspace(4) %p, align 4", 'call void asm sideeffect "", "s"(<4 x i32> %v)')
    pattern = r"s_load_dwordx4 s\[(\d+):(\d+)\], s\[(\d+):"
    for processor, overlaps in (("gfx900 +xnack", False), ("gfx900 -xnack", True)):
        assembly = code(processor, "amdgpu_gs void @f(ptr addrspace(4) inreg %p)", *body)
        first, last, address = map(int, re.search(pattern, assembly).groups())
        assert (first <= address <= last) == overlaps


def test_precise_memory_waits_after_each_access():
    assembly = code(
        "gfx1200 +precise-memory", KERNEL, "store i32 1, ptr addrspace(3) null", "store i32 1, ptr addrspace(1) %p"
    )
    assert re.search(r"ds_store.*\n\ts_wait_dscnt", assembly)
    assert re.search(r"global_store.*\n\ts_wait_storecnt", assembly)


@pytest.mark.parametrize(("processor", "halts"), [("gfx1102", True), ("gfx1150", False)])
def test_a_trap_that_may_do_nothing_aborts_the_queue_itself(processor, halts):
    assembly = code(processor, KERNEL, "call void @llvm.trap()", "unreachable")
    assert in_order(assembly, "s_trap 2", "MSG_RTN_GET_DOORBELL", "MSG_INTERRUPT", "s_sethalt 5") == halts


def test_exports_give_way_on_gfx115x():
    export = "call void @llvm.amdgcn.exp(i32 0, i32 1, float %x, float %x, float %x, float %x, i1 true, i1 true)"
    assert in_order(code("gfx1150", "amdgpu_ps void @f(float %x)", export), "s_setprio 2", "exp mrt0", "s_setprio 0")


def test_a_relative_address_counts_the_waits_within_it():
    assembly = code("gfx1200", "ptr @f()", "ret ptr @f")
    steps = re.findall(r"\t(s_\w+).*?(?:\+(\d+))?\n", assembly[assembly.index("s_getpc") :])
    lengths = [8 if addend else 4 for _, addend in steps]
    assert "s_wait_alu" in dict(steps[:2])
    assert [int(addend) for _, addend in steps if addend] == [
        sum(lengths[:at]) + 4 for at, step in enumerate(steps) if step[1]
    ]


def test_the_stack_has_a_limit_and_before_version_5_a_reserve():
    frame = "%a = alloca [{} x i8], addrspace(5)\nstore volatile i8 0, ptr addrspace(5) %a"
    assert "exceeds limit (131056)" in compiled("gfx900", KERNEL, frame.format(131057)).failures["f"]
    assert compiled("gfx1200", KERNEL, frame.format(131057)).failures == {}
    flag = 'declare void @g()\n!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !"amdhsa_code_object_version", i32 {}}}'
    for version, size in ((400, 16384), (500, 0)):
        assert f"private_segment_fixed_size {size}\n" in code(
            "gfx900", KERNEL, "call void @g()", more=flag.format(version)
        )


def test_the_target_id_follows_the_functions():
    assert "--gfx942:xnack-" in code("generic-hsa", f'{KERNEL} "target-cpu"="gfx942" "target-features"="-xnack"')
    other = 'define void @g() "target-features"="+xnack" { ret void }'
    with pytest.raises(CompileError, match="does not match"):
        compiled("gfx942", f'{KERNEL} "target-features"="-xnack"', more=other)


def test_the_command_line_has_the_last_word_on_features():
    assembly = code("gfx1010 +cumode,+xnack", f'{KERNEL} "target-features"="-cumode,-xnack"')
    assert in_order(assembly, "gfx1010:xnack\\+", "workgroup_processor_mode 0")
    assert "wavefront_size32 1" in code("gfx1030 -wavefrontsize32", KERNEL)
    both = compiled("gfx1030 +wavefrontsize64", f'{KERNEL} "target-features"="+wavefrontsize32"')
    assert "exactly one of wavefrontsize32 and wavefrontsize64" in both.failures["f"]


def test_a_work_group_whose_bounds_make_no_sense_keeps_its_barriers():
    header = f'{KERNEL} "amdgpu-flat-work-group-size"="256,64"'
    assert "s_barrier" in code("gfx900", header, "call void @llvm.amdgcn.s.barrier()")


def test_tail_calls_can_be_turned_off():
    header, call = 'void @f() "disable-tail-calls"="{}"', "tail call void @g()"
    for value in ("true", "false"):
        assert ("s_swappc" in code("gfx900", header.format(value), call, more="declare void @g()")) == (value == "true")


@pytest.mark.parametrize(
    ("call", "named"),
    [
        ('call void @g() ["deopt"(i32 1)]', "deopt"),
        ('call void @llvm.trap() "trap-func-name"="die"', "trap-func-name"),
        ("call void @twice()", "returns_twice"),
        ("%e = alloca swifterror ptr, addrspace(5)\ncall void @g(ptr addrspace(5) swifterror %e)", "swifterror"),
    ],
)
def test_what_a_call_asks_for_is_not_passed_over(call, named):
    declarations = "declare void @g()\ndeclare void @twice() returns_twice"
    assert named in compiled("gfx900", "void @f()", call, more=declarations).failures["f"]


def test_lds_that_was_laid_out_before_keeps_its_place():
    placed = "@v = addrspace(3) global i32 poison, !absolute_symbol !0\n!0 = !{i32 40, i32 41}"
    assembly = code("gfx900", f'{KERNEL} "amdgpu-lds-size"="64"', "store i32 1, ptr addrspace(3) @v", more=placed)
    assert in_order(assembly, "offset:40", "group_segment_fixed_size 64")


@pytest.mark.parametrize(
    "clause",
    [
        *("naked", "sspreq", '"amdgpu-dynamic-vgpr-block-size"="16"', '"split-stack"', "prologue i32 1"),
        *("alignstack(64)", '"stackrealign"', '"amdgpu-sgpr-hazard-boundary-cull"', '"amdgpu-cluster-dims"="2,2,2"'),
    ],
)
def test_what_a_function_asks_for_is_not_passed_over(clause):
    assert re.search(r"[\w-]+", clause)[0] in compiled("gfx900", f"void @f() {clause}", "unreachable").failures["f"]


def test_a_cluster_of_one_work_group_asks_for_nothing():
    assert "s_endpgm" in code("gfx942", f'{KERNEL} "amdgpu-cluster-dims"="1,1,1"')


@pytest.mark.parametrize(("source", "waits"), [(v(2), 1), (s(8), 2)])
def test_waits_for_overwritten_lane_masks_join_unless_an_sgpr_is_read_between(source, waits):
    function = new_function("gfx1100", "+wavefrontsize64")
    selects = [("v_cndmask_b32", [v(3)], v(0), v(1), s(first, 2)) for first in (0, 2)]
    tests = [("v_cmp_eq_u32", [s(0, 2)], v(0), v(1)), ("v_cmp_eq_u32", [s(2, 2)], source, v(1))]
    avoid_hazards(with_body(function, *(function.make(*each) for each in (*selects, *tests, selects[0]))))
    assert sum("depctr_va_sdst(0)" in line for line in lines(function)) == waits


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("@v = thread_local addrspace(1) global i32 0", "thread_local"),
        ('!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"amdhsa_code_object_version", i32 300}', "version 3"),
    ],
)
def test_what_a_module_asks_for_is_not_passed_over(line, named):
    with pytest.raises(CompileError, match=named):
        compiled("gfx900", KERNEL, more=line)


def test_a_result_that_may_overlap_no_source_keeps_clear_of_an_undefined_one():
    text = code(
        "gfx900", KERNEL, "%v = load <4 x i32>, ptr addrspace(4) poison", "store <4 x i32> %v, ptr addrspace(1) %p"
    )
    first, last, address = map(int, re.search(r"s_load_dwordx4 s\[(\d+):(\d+)\], s\[(\d+):", text).groups())
    assert not first <= address <= last


def test_an_acquiring_load_whose_value_is_unused_still_orders_what_follows():
    body = "%flag = load atomic i32, ptr addrspace(1) %q acquire, align 4", "%v = load i32, ptr addrspace(1) %p"
    text = code("gfx900", KERNEL, *body, "store i32 %v, ptr addrspace(1) %q")
    assert in_order(text, "global_load_dword", "buffer_wbinvl1", "global_load_dword")


def test_an_access_to_gds_waits_for_m0():
    text = code("gfx900", KERNEL, "%old = atomicrmw add ptr addrspace(2) null, i32 1 monotonic")
    assert not re.search(r" m0, .*\n\s*ds_add", text)
    assert in_order(text, " m0, ", "ds_add")


@pytest.mark.parametrize(("derivative", "is_masked"), [("", True), (SAMPLE.format("%x"), False)])
def test_a_call_that_no_derivative_follows_is_made_without_helpers(derivative, is_masked):
    body = "call void @llvm.amdgcn.wqm.demote(i1 %c)", "call amdgpu_gfx void @g()", derivative
    assembly = code("gfx1030", TEXTURED, *body, f"ret float {'%x' if is_masked else '%t'}", more=CALLEE)
    live = re.search(r"s_mov_b32 (s\d+), exec_lo", assembly)[1]
    assert in_order(assembly, rf"saveexec_b32 \w+, {live}\b", "s_swappc") == is_masked


@pytest.mark.parametrize("has_derivative", [False, True])
def test_a_soft_request_for_quads_keeps_the_helpers_that_are_there(has_derivative):
    body = (
        SAMPLE.format("%x") if has_derivative else "%t = fadd float %x, 1.0",
        "%bits = bitcast float %t to i32",
        "%beside = call i32 @llvm.amdgcn.ds.swizzle(i32 %bits, i32 32945)",
        "%kept = call i32 @llvm.amdgcn.softwqm(i32 %beside)",
        "%y = bitcast i32 %kept to float",
    )
    assembly = code("gfx1030", TEXTURED, *body, "ret float %y")
    assert ("s_wqm" in assembly) == in_order(assembly, "ds_swizzle", "s_and_b32 exec") == has_derivative


def test_whole_quads_are_given_to_any_shader_that_asks_and_refused_to_a_callee():
    body = "%y = fadd float %x, %x", "%z = call float @llvm.amdgcn.wqm(float %y)", "ret float %z"
    assert in_order(code("gfx1030", "amdgpu_gs float @f(float %x)", *body), "s_wqm", "v_add_f32", "s_and_b32 exec")
    assert "llvm.amdgcn.wqm" in compiled("gfx1030", "float @f(float %x)", *body).failures["f"]


def test_a_parameter_load_under_a_branch_has_the_other_lanes_of_its_register():
    body = (
        "br i1 %c, label %then, label %end\nthen:",
        "%p = call float @llvm.amdgcn.lds.param.load(i32 0, i32 0, i32 0)",
        "br label %end\nend:",
        "%y = phi float [%p, %then], [%x, %0]",
    )
    assembly = code("gfx1100", TEXTURED, *body, "ret float %y")
    loaded = re.search(r"lds_param_load (v\d+)", assembly)[1]
    assert not re.search(rf"\b{loaded}\b", assembly.partition("lds_param_load")[0])
    assert loaded != "v0"


@pytest.mark.parametrize("processor", ["gfx906", "gfx942", "gfx1100", "gfx1200"])
def test_only_the_first_dot_products_choose_halves(processor):
    swapped = "%swapped = shufflevector <2 x half> %a, <2 x half> poison, <2 x i32> <i32 1, i32 0>"
    dot = "%y = call float @llvm.amdgcn.fdot2(<2 x half> %swapped, <2 x half> splat (half 2.0), float %x, i1 true)"
    assembly = code(processor, "float @f(<2 x half> %a, float %x)", swapped, dot, "ret float %y")
    assert bool(re.search("v_dot2.*op_sel", assembly)) == (processor == "gfx906")


def test_a_release_waits_for_the_invalidation_of_an_acquire():
    fences = 'fence syncscope("agent") acquire', 'fence syncscope("workgroup") release'
    assembly = code("gfx1200", KERNEL, *fences, "call void @llvm.amdgcn.s.barrier()")
    assert in_order(assembly, "global_inv", "s_wait_loadcnt", "s_barrier_signal")


def test_a_message_follows_the_loads_before_it():
    body = "%x = load atomic float, ptr addrspace(1) %p monotonic, align 4", MESSAGE, "ret float %x"
    assembly = code("gfx1030", "amdgpu_gs float @f(ptr addrspace(1) %p)", *body)
    assert in_order(assembly, "global_load", r"vmcnt\(0\)", "s_sendmsg")


def test_a_wave_does_not_end_right_after_the_wait_for_gds():
    assembly = code("gfx1100", KERNEL, "call void @llvm.amdgcn.ds.gws.barrier(i32 1, i32 0)")
    assert re.search(r"lgkmcnt\(0\)\n\ts_nop 0\n\ts_endpgm", assembly)


def test_a_scheduling_hint_does_not_wait_for_a_load_into_lds():
    load = "call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %p, ptr addrspace(3) null, i32 4, i32 0, i32 0)"
    assert "vmcnt" not in code("gfx942", KERNEL, load, "call void @llvm.amdgcn.sched.barrier(i32 0)")
    assert "vmcnt" in code("gfx942", KERNEL, load, 'fence syncscope("workgroup") release')


def without_hazards(function, *instructions):
    work_around_bugs(with_body(function, *instructions))
    avoid_hazards(function)
    return lines(function)


def test_what_prints_nothing_is_no_wait_state():
    f = new_function("gfx900")
    use, read = Instruction(USE, [], [s(0)]), f.make("v_readlane_b32", [s(1)], v(0), s(0))
    assert "s_nop 3" in without_hazards(f, f.make("v_readfirstlane_b32", [s(0)], v(1)), use, read)


@pytest.mark.parametrize(("processor", "waits"), [("gfx1010", True), ("gfx1030", True), ("gfx1100", False)])
def test_the_denormal_mode_stays_until_an_atomic_has_read_it(processor, waits):
    f = new_function(processor)
    atomic = f.make("global_atomic_fmin", [], v(0, 2), v(2), OFF)
    assert ("s_nop 2" in without_hazards(f, atomic, f.make("s_denorm_mode", [], Const(0)))) == waits


def test_a_direct_load_waits_until_a_store_has_read_its_register():
    f = new_function("gfx1100", convention="amdgpu_cs")
    store = f.make("global_store_dword", [], v(0, 2), v(2), OFF)
    assert "vm_vsrc(0)" in without_hazards(f, store, f.make("lds_direct_load", [v(2)]))[1]


@pytest.fixture
def llc(tmp_path, capsys):
    (tmp_path / "a kernel.ll").write_text(f"define {KERNEL} {{ ret void }}")

    def run(*options):
        status = main(["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", str(tmp_path / "a kernel.ll"), *options])
        return status, capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    "option", ["-relocation-model=rwpi", "-misched=best", "-tail-dup-size=x", "-mattr=-fp64", "-mattr=-wait-states"]
)
def test_an_option_with_a_meaning_that_is_not_kept_is_refused(llc, option):
    status, message = llc(option)
    assert status == 1
    assert option.partition("=")[2].lstrip("-") in message


@pytest.mark.parametrize(
    ("text", "option", "expected"),
    [
        ('target triple = "amdgcn-amd-amdhsa"', "-march=amdgcn", '.amdgcn_target "amdgcn-amd-amdhsa--gfx900"'),
        ('target triple = "r600--"', "-march=amdgcn", ".amd_amdgpu_isa"),
        ('target triple = "amdgcn-amd-amdhsa"', "-amdhsa-code-object-version=4", ".amdhsa_code_object_version 4"),
    ],
)
def test_options_that_leave_the_module_its_say(tmp_path, text, option, expected):
    (tmp_path / "m.ll").write_text(text)
    assert main([option, "-mcpu=gfx900", str(tmp_path / "m.ll")]) == 0
    assert expected in (tmp_path / "m.s").read_text()


def test_a_data_layout_with_other_pointers_is_refused(tmp_path, capsys):
    (tmp_path / "m.ll").write_text('target datalayout = "A5"')
    assert main(["-mtriple=amdgcn", str(tmp_path / "m.ll")]) == 1
    assert 'data layout "A5' in capsys.readouterr().err


def test_asking_for_debug_information_gets_an_answer(llc):
    assert "emits no debug information" in llc("-g")[1]


@needs_llvm
def test_a_code_object_needs_the_assembler(llc, tmp_path, monkeypatch):
    assert llc("-filetype=obj", "-mattr=+xnack") == (0, "")
    assert (tmp_path / "a kernel.o").read_bytes().startswith(b"\x7fELF")
    monkeypatch.setenv("PATH", str(tmp_path))
    status, message = llc("-filetype=obj")
    assert status == 1
    assert "llvm-mc" in message
