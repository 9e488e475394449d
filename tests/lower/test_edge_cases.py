"""Programs on which a plausible rewrite is wrong. `opcodes` runs the code against the IR."""

import re

import pytest

from compiling import compile_text, function, opcodes, options_for, read, verdicts
from wavecc.abi.inputs import used_inputs
from wavecc.check.checker import Checker
from wavecc.check.runner import run_function

FLUSH = '"denormal-fp-math"="preserve-sign"'


@pytest.fixture(params=[("tahiti", False), ("gfx900", True), ("gfx1100", False)], ids=str)
def run(request):
    return lambda *lines, **more: opcodes(function(*lines, **more), *request.param)


@pytest.mark.parametrize(("first", "second"), [("lshr", "shl"), ("shl", "lshr")])
def test_a_sum_of_masked_shifts_is_no_rotation(run, first, second):
    assert "v_alignbit_b32" not in run(
        "i32 @f(i32 %x, i32 %n)",
        "%amount = and i32 %n, 31",
        "%rest = sub i32 32, %n",
        "%other = and i32 %rest, 31",
        f"%a = {first} i32 %x, %amount",
        f"%b = {second} i32 %x, %other",
        "add i32 %a, %b",
    )


@pytest.mark.parametrize(("mask", "is_field"), [(31, False), (-1, True)])
def test_shifting_up_and_down_by_a_masked_amount_may_keep_every_bit(run, mask, is_field):
    found = run(
        "i32 @f(i32 %x, i32 %n)",
        "%size = lshr i32 %n, 27",
        "%rest = sub i32 32, %size",
        f"%amount = and i32 %rest, {mask}",
        "%up = shl i32 %x, %amount",
        "lshr i32 %up, %amount",
    )
    assert ("v_bfe_u32" in found) == is_field


def test_a_frozen_count_may_have_any_bits(run):
    assert "v_and_b32" in run(
        "i32 @f(i32 %x)", "%count = call i32 @llvm.ctlz(i32 %x, i1 true)", "%y = freeze i32 %count", "and i32 %y, 63"
    )


def test_a_frozen_nnan_result_may_be_nan(run):
    assert "v_cmp_o_f32" in run(
        "float @f(float %x, float %y)",
        "%sum = fadd nnan float %x, %y",
        "%frozen = freeze float %sum",
        "%is_number = fcmp ord float %frozen, %frozen",
        "select i1 %is_number, float %frozen, float 0.0",
    )


def test_a_frozen_load_may_be_outside_its_range(run):
    body = "%x = load i32, ptr addrspace(3) %p, !range !{i32 0, i32 4}", "%y = freeze i32 %x", "urem i32 %y, 8"
    assert "v_and_b32" in run("i32 @f(ptr addrspace(3) %p)", *body)


def test_freezing_hides_nothing_where_nothing_was_promised(run):
    assert run("i32 @f(i32 %x)", "%y = lshr i32 %x, 24", "%z = freeze i32 %y", "and i32 %z, 255") == ["v_lshrrev_b32"]


@pytest.mark.parametrize("name", ["fma", "fmuladd"])
def test_a_bfloat_multiply_add_is_not_rounded_twice(run, name):
    """The product lies halfway between two values, so the smallest addend decides."""
    for factors in ("bfloat 0xR3F88, bfloat 0xR3F88", "bfloat %a, bfloat %b"):
        assert run("bfloat @f(bfloat %a, bfloat %b, bfloat %c)", f"call bfloat @llvm.{name}({factors}, bfloat %c)")


def test_a_product_that_was_trusted_to_quiet_a_nan_stays(run):
    assert run(
        "float @f(float %x, float %y, ptr addrspace(3) %p)",
        "store float 1.0, ptr addrspace(3) %p",
        "%one = load float, ptr addrspace(3) %p",
        "%product = fmul float %x, %one",
        "call float @llvm.minimumnum(float %product, float %y)",
    )


def test_zeros_of_opposite_signs_are_not_bounds_of_a_median(run):
    assert "v_med3_f32" not in run(
        "float @f(float %x)",
        "%y = call nnan float @llvm.maximum(float %x, float 0.0)",
        "call nnan float @llvm.minimum(float %y, float -0.0)",
    )


def test_arithmetic_is_not_canonical_where_only_operands_are_flushed(run):
    body = "%product = fmul float %x, %y", "call float @llvm.canonicalize(float %product)"
    assert len(run("float @f(float %x, float %y)", *body, attributes='"denormal-fp-math"="ieee,preserve-sign"')) == 2


def test_a_select_does_not_flush_a_denormal(run):
    body = "%is_less = fcmp nnan olt float %x, 1.0", "select i1 %is_less, float %x, float 1.0"
    assert run("float @f(float %x)", *body, attributes=FLUSH)


@pytest.mark.parametrize("type", ["{}", "[0 x i32]"])
def test_a_select_of_nothing(run, type):
    body = f"%chosen = select i1 %c, {type} %a, {type} %b", "add i32 %x, 1"
    assert len(run(f"i32 @f(i32 %x, i1 %c, {type} %a, {type} %b)", *body)) == 1


@pytest.mark.parametrize("op", ["udiv", "urem", "sdiv", "srem"])
@pytest.mark.parametrize("width", [32, 48, 64, 128])
def test_each_kind_of_constant_divisor(op, width):
    """7 needs a factor that is a bit wider than the type, and 14 avoids that by shifting first."""
    for divisor in (3, 7, 14, 16, 25, -1, -7, -16, 2 ** (width - 1) - 1, -(2 ** (width - 1))):
        assert opcodes(function(f"i{width} @f(i{width} %x)", f"{op} i{width} %x, {divisor}"), "gfx900")


def test_bfloat_is_refused_where_only_float_flushes():
    text = function("bfloat @f(bfloat %x)", "fadd bfloat %x, %x", attributes='"denormal-fp-math-f32"="preserve-sign"')
    assert "cannot keep denormals" in compile_text(text, options_for("gfx900")).failures["f"]
    assert opcodes(text.replace("-f32", ""), "gfx900")


def test_a_ballot_leaves_out_the_helper_lanes():
    text = function(
        "amdgpu_ps i64 @f(i32 %x)",
        "%test = icmp eq i32 %x, 0",
        "%number = zext i1 %test to i32",
        "%shared = call i32 @llvm.amdgcn.wqm(i32 %number)",
        "store volatile i32 %shared, ptr addrspace(3) null",
        "call i64 @llvm.amdgcn.ballot(i1 %test)",
    )
    assert re.search(r"s_and_b64 s\S+ \S+ exec", compile_text(text, options_for("gfx900")).assembly)


def test_a_select_cannot_sign_extend_its_operand():
    """The assembler gives v_cndmask_b32 the modifiers of a float."""
    body = "%byte = ashr i32 %x, 24", "select i1 %c, i32 %byte, i32 %y"
    assert "v_cndmask_b32" in opcodes(function("i32 @f(i32 %x, i32 %y, i1 %c)", *body), "gfx900")


def test_bounds_are_not_merged_past_a_signalling_nan(run):
    body = "%y = call float @llvm.minnum(float %x, float 2.0)", "call float @llvm.minimumnum(float %y, float 4.0)"
    assert run("float @f(float %x)", *body)


@pytest.mark.parametrize(
    "body",
    [
        ["fneg half %x"],
        ["load half, ptr addrspace(3) %p"],
        ["store half %x, ptr addrspace(3) %p", "bitcast i16 1 to half"],
    ],
)
def test_a_denormal_half_survives_travelling_as_a_float(body):
    assert opcodes(function("half @f(half %x, ptr addrspace(3) %p)", *body, attributes=FLUSH), "tahiti")


def test_a_half_that_arithmetic_would_flush_anyway_is_converted_plainly():
    text = function("half @f(half %x)", "%y = fneg half %x", "fadd half %y, 1.0", attributes=FLUSH)
    assert not any("cndmask" in name for name in opcodes(text, "tahiti"))


def test_a_kernel_passes_the_apertures_for_a_move_that_is_expanded_later():
    text = """define amdgpu_kernel void @f(ptr %to, ptr addrspace(3) %from) {
      call void @move(ptr %to, ptr addrspace(3) %from)
      ret void
    }
    define void @move(ptr %to, ptr addrspace(3) %from) {
      call void @llvm.memmove(ptr %to, ptr addrspace(3) %from, i32 300, i1 false)
      ret void
    }"""
    assert "implicitarg_ptr" in used_inputs(read(text).functions["f"], options_for("fiji").target)


def test_an_unknown_feature_in_an_attribute_is_ignored(run):
    assert run("i32 @f(i32 %x)", "xor i32 %x, -1", attributes='"target-features"="+fp32-denormals"') == ["v_not_b32"]


def test_nnan_on_a_select_says_nothing_of_the_operand_that_it_drops(run):
    body = "%test = fcmp ule double %x, %y", "select nnan nsz i1 %test, double %x, double %y"
    assert "v_min_f64" not in run("double @f(double %x, double %y)", *body)


def _run(text, cpu, *arguments):
    options = options_for(cpu)
    checker = Checker(compile_text(text, options).assembly, options)
    return run_function(checker.harness(read(text).definitions[0]), arguments).result


@pytest.mark.parametrize("type", ["float", "half"])
def test_pow_has_the_special_cases_and_signs_of_c(type):
    text = function(f"{type} @f({type} %x, {type} %y)", f"call {type} @llvm.pow({type} %x, {type} %y)")
    cases = {(-2.0, 3.0): -8.0, (-2.0, 2.0): 4.0, (-2.0, -1.0): -0.5, (-1.0, 2048.0): 1.0, (-4.0, 0.0): 1.0}
    assert {pair: _run(text, "gfx900", *pair) for pair in cases} == cases
    assert str(_run(text, "gfx900", -2.0, 0.5)).lower() == "nan"
    assert str(_run(text, "gfx900", -0.0, 3.0)) == "-0.0"
    for cpu in ("tahiti", "gfx1100"):
        assert len(opcodes(text, cpu)) > len(opcodes(text.replace("call", "call afn"), cpu))


@pytest.mark.parametrize(
    ("operation", "x", "y"),
    [
        ("fmul bfloat %x, %y", 2.0**-126, 255 / 256),
        ("fmul bfloat %x, %y", -(2.0**-100) * 151 / 128, 2.0**-27 * 217 / 128),
        ("call bfloat @llvm.fma(bfloat %x, bfloat %y, bfloat 0.0)", 2.0**-126, 255 / 256),
        ("call bfloat @llvm.ldexp(bfloat %y, i32 -126)", 1.0, 255 / 256),
    ],
)
def test_a_bfloat_that_rounds_up_to_a_normal_is_not_flushed(operation, x, y):
    text = function("bfloat @f(bfloat %x, bfloat %y)", operation, attributes='"denormal-fp-math"="preserve-sign"')
    assert _run(text, "gfx900", x, y) == pytest.approx(2.0**-126 if x > 0 else -(2.0**-126), rel=1e-3, abs=0)
    assert opcodes(text, "gfx1100")


def test_a_canonical_bfloat_is_flushed_where_float_is_not():
    modes = '"denormal-fp-math"="preserve-sign" "denormal-fp-math-f32"="ieee"'
    text = function("bfloat @f(bfloat %x)", "call bfloat @llvm.canonicalize(bfloat %x)", attributes=modes)
    assert _run(text, "gfx900", 2.0**-130) == 0
    assert opcodes(text, "gfx900")


def test_a_cast_to_a_space_above_the_defined_ones_keeps_the_address():
    assert opcodes(function("ptr addrspace(99) @f(ptr %p)", "addrspacecast ptr %p to ptr addrspace(99)"), "fiji") == []


def test_a_negative_integer_power_may_overflow_before_its_reciprocal():
    text, options = function("float @f(float %x)", "call float @llvm.powi(float %x, i32 -2)"), options_for("gfx1100")
    assert [verdict.status for verdict in verdicts(text, compile_text(text, options).assembly, options, effort=4)] == [
        "ok"
    ]
