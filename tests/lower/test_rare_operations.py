"""Operations that few programs use. Those that the interpreter lacks are run against IR that means the same."""

import pytest

from compiling import compile_text, function, opcodes, options_for, verdicts

DYNAMIC = 'metadata !"round.dynamic", metadata !"fpexcept.strict"'
SIGNATURE = "{} @f(float %x, float %y, <4 x i32> %v, <2 x i32> %w, <2 x float> %p, <2 x half> %h)"
SAME_MEANING = {
    "float @llvm.experimental.constrained.fsub(float %x, float %y, {})": ["fsub float %x, %y"],
    "<2 x half> @llvm.experimental.constrained.fmul(<2 x half> %h, <2 x half> %h, {})": ["fmul <2 x half> %h, %h"],
    "float @llvm.experimental.constrained.fma(float %x, float 3.0, float %y, {})": [
        "call float @llvm.fma(float %x, float 3.0, float %y)"
    ],
    "<2 x i32> @llvm.vector.extract(<4 x i32> %v, i64 2)": [
        "shufflevector <4 x i32> %v, <4 x i32> poison, <2 x i32> <i32 2, i32 3>"
    ],
    "<4 x i32> @llvm.vector.insert(<4 x i32> %v, <2 x i32> %w, i64 2)": [
        "%wide = shufflevector <2 x i32> %w, <2 x i32> %w, <4 x i32> <i32 0, i32 1, i32 2, i32 3>",
        "shufflevector <4 x i32> %v, <4 x i32> %wide, <4 x i32> <i32 0, i32 1, i32 4, i32 5>",
    ],
    "float @llvm.vector.reduce.fmaximum(<2 x float> %p)": [
        "%a = extractelement <2 x float> %p, i32 0",
        "%b = extractelement <2 x float> %p, i32 1",
        "call float @llvm.maximum(float %a, float %b)",
    ],
    "float @llvm.amdgcn.fdiv.fast(float %x, float %y)": ["fdiv afn float %x, %y"],
    "i32 @llvm.objectsize(ptr null, i1 false, i1 true, i1 false)": ["add i32 0, -1"],
}


@pytest.mark.parametrize("cpu", ["fiji", "gfx1100"])
@pytest.mark.parametrize("call", SAME_MEANING)
def test_same_meaning(call, cpu):
    signature, options = SIGNATURE.format(call.partition(" @")[0]), options_for(cpu)
    assembly = compile_text(function(signature, f"call {call.format(DYNAMIC)}"), options).assembly
    assert verdicts(function(signature, *SAME_MEANING[call]), assembly, options)[0].status == "ok"


def test_constrained_arithmetic_is_not_folded_or_fused():
    text = function(
        "float @f(float %x)",
        f"%third = call float @llvm.experimental.constrained.fmul(float 3.0, float 0x3FD5555560000000, {DYNAMIC})",
        f"%sum = call float @llvm.experimental.constrained.fadd(float %third, float %x, {DYNAMIC})",
        f"call float @llvm.experimental.constrained.fadd(float %sum, float -0.0, {DYNAMIC})",
        attributes='strictfp "denormal-fp-math"="preserve-sign"',
    )
    assembly = compile_text(text, options_for("gfx900")).assembly
    assert (assembly.count("v_mul_f32"), assembly.count("v_add_f32")) == (1, 2)


@pytest.mark.parametrize("op", ["sitofp", "uitofp"])
@pytest.mark.parametrize("width", [32, 64, 100])
def test_an_integer_is_rounded_to_bfloat_once(op, width):
    """With no other bit below it, the addend is half a unit of the result."""
    body = f"%low = and i{width} %x, 1", f"%y = add i{width} %low, {0x101 << width - 10}"
    for lines, value in (((), "%x"), (body, "%y")):
        assert opcodes(function(f"bfloat @f(i{width} %x)", *lines, f"{op} i{width} {value} to bfloat"), "gfx900")


def test_a_range_of_booleans():
    text = function("<2 x i1> @f(ptr addrspace(3) %p)", "load <2 x i1>, ptr addrspace(3) %p, !range !{i1 0, i1 1}")
    assert not compile_text(text, options_for("gfx900")).failures


def test_a_range_that_wraps_does_not_bound_an_id():
    text = function("i32 @f()", "%id = call range(i32 5, 2) i32 @llvm.amdgcn.workitem.id.x()", "lshr i32 %id, 3")
    assert "v_bfe_u32" in opcodes(text, "gfx900")


def test_an_arithmetic_fence_keeps_a_product_from_being_fused():
    body = "%p = fmul fast float %x, %y", "%q = call float @llvm.arithmetic.fence(float %p)", "fadd fast float %q, %y"
    assert "v_mul_f32" in compile_text(function("float @f(float %x, float %y)", *body), options_for("gfx900")).assembly


@pytest.mark.parametrize("kind", ["imumnum", "imum"])
@pytest.mark.parametrize(("low", "high"), [("%y", "%z"), ("-2.0", "0.0")])
def test_a_median_keeps_the_order_of_zeros(kind, low, high):
    """v_med3 finds the largest operand by equality, which does not tell the zeros apart."""
    least, most = (f"call nnan float @llvm.{name}{kind}(float {{}}, float {{}})".format for name in ("min", "max"))
    body = [f"%a = {most('%x', low)}", f"%b = {least('%a', high)}"]
    body += [f"%c = {least('%x', low)}", most("%c", "%b")] if low == "%y" else ["fneg float %b"]
    text = function("float @f(float %x, float %y, float %z)", *body)
    assert "med3" not in compile_text(text, options_for("gfx900")).assembly
    assert "med3" in compile_text(text.replace(kind, "num"), options_for("gfx900")).assembly


def test_a_rough_quotient_by_a_constant_is_a_product():
    text = function("float @f(float %x)", "fdiv float %x, 25.0, !fpmath !{float 2.5}")
    assert opcodes(text, "gfx900") == ["v_mul_f32"]


def test_rough_quotients_share_the_work_on_their_divisor():
    body = [f"%{name}q = fdiv float %{name}, %d, !fpmath !{{float 2.5}}" for name in "xy"]
    text = function("float @f(float %x, float %y, float %d)", *body, "call float @llvm.maxnum(float %xq, float %yq)")
    assert len(opcodes(text, "gfx900")) == 4 + 2 * 2 + 1


@pytest.mark.parametrize("mode", ["ieee,ieee", "preserve-sign,ieee", "ieee,preserve-sign", "dynamic,dynamic"])
def test_a_rough_quotient_just_above_the_denormals_is_not_flushed(mode):
    body = ["%fraction = and i32 %x, 8388607", "%bits = or i32 %fraction, 8388608", "%y = bitcast i32 %bits to float"]
    body += ["%one = select i1 %c, float 1.0, float -1.0", "fdiv float %y, %one, !fpmath !{float 2.5}"]
    text = function("float @f(i32 %x, i1 %c)", *body, attributes=f'"denormal-fp-math-f32"="{mode}"')
    assert (opcodes(text, "gfx900")[-1] == "v_mul_f32") == (mode == "ieee,ieee")


def test_a_rough_quotient_is_scaled_last_on_gfx6():
    """There the exponent of infinity is -1, which would make a large dividend overflow."""
    text = function("float @f(float %x, float %y)", "fdiv float %x, %y, !fpmath !{float 2.5}")
    assert opcodes(text, "tahiti")[-1] == "v_ldexp_f32"


@pytest.mark.parametrize(("ordering", "loops"), [("monotonic", False), ("acquire", False), ("release", True)])
def test_an_atomic_that_changes_nothing_needs_no_loop_unless_it_releases(ordering, loops):
    text = function("i32 @f(ptr addrspace(1) %p)", f"atomicrmw or ptr addrspace(1) %p, i32 0 {ordering}")
    assert ("global_atomic_cmpswap" in opcodes(text, "gfx900")) == loops


@pytest.mark.parametrize(
    ("type", "call", "cpu"),
    [
        ("float", "@llvm.convert.from.fp16(i16 %h)", "gfx900"),
        ("i16", "@llvm.convert.to.fp16(float %x)", "tahiti"),
        ("<4 x i32>", "@llvm.stepvector()", "gfx900"),
        ("<4 x i32>", "@llvm.vector.reverse(<4 x i32> %v)", "gfx900"),
        ("<2 x i32>", "@llvm.vector.extract(<4 x i32> %v, i64 2)", "gfx900"),
        ("<4 x i32>", "@llvm.vector.insert(<4 x i32> %v, <2 x i32> <i32 1, i32 2>, i64 2)", "gfx900"),
        ("i32", "@llvm.amdgcn.global.atomic.csub(ptr addrspace(1) %p, i32 7)", "gfx1030"),
    ],
)
def test_compiled_and_checked(type, call, cpu):
    text = function(f"{type} @f(i16 %h, float %x, <4 x i32> %v, ptr addrspace(1) %p)", f"call {type} {call}")
    assert opcodes(text + "\ndeclare i32 @llvm.amdgcn.global.atomic.csub(ptr addrspace(1), i32)", cpu)


def test_a_dead_aggregate_can_be_filled():
    body = "%d = call {i32, [2 x i32]} @llvm.amdgcn.dead()", "insertvalue {i32, [2 x i32]} %d, i32 %x, 1, 1"
    assert opcodes(function("{i32, [2 x i32]} @f(i32 %x)", *body), "gfx900") == ["v_mov_b32"]


def test_no_address_is_tried_that_a_buffer_descriptor_could_not_hold():
    body = ["%q = getelementptr i32, ptr addrspace(1) %p, i64 %i", "store i32 0, ptr addrspace(1) %q", "ret void"]
    text = "\n".join(["define amdgpu_kernel void @f(ptr addrspace(1) %p, i64 %i) {", *body, "}"])
    options = options_for("tahiti", triple="amdgcn--")
    assembly = compile_text(text, options).assembly
    assert {verdicts(text, assembly, options, seed=seed)[0].status for seed in range(20)} == {"ok"}


def test_an_image_store_of_more_channels_than_it_has():
    store = "call void @llvm.amdgcn.image.store.1d(<2 x float> %v, i32 13, i32 %x, <8 x i32> %image, i32 0, i32 0)"
    text = f"define amdgpu_cs void @f(<8 x i32> inreg %image, i32 %x, <2 x float> %v) {{\n{store}\nret void\n}}"
    options = options_for("gfx900", triple="amdgcn--amdpal")
    assert verdicts(text, compile_text(text, options).assembly, options)[0].status == "ok"
