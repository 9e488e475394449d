"""Which instructions each idiom becomes. `opcodes` also runs the code against the IR."""

import pytest

from compiling import compile_text, function, opcodes, options_for, verdicts
from wavecc.lower.rulebook import rulebook

both_selectors = pytest.mark.parametrize("global_isel", [False, True])


def saturating(type, convention="", inreg=""):
    call = f"call {type} @llvm.sadd.sat({type} %a, {type} %b)"
    return function(f"{convention}{type} @f({type} {inreg} %a, {type} {inreg} %b)", call)


def bounded(inner, outer, first, second, source="fadd float %a, 1.0", attributes=""):
    return function(
        "float @f(float %a, i32 %n)",
        f"%x = {source}",
        f"%inner = call float @llvm.{inner}(float %x, float {first})",
        f"call float @llvm.{outer}(float %inner, float {second})",
        attributes=attributes,
    )


def test_every_rule_compiles():
    rulebook().compile_all()
    assert len(rulebook().select.rules) > 200


@both_selectors
def test_a_uniform_saturating_sum_reads_overflow_from_scc(global_isel):
    found = opcodes(saturating("i32", "amdgpu_ps ", "inreg"), "fiji", global_isel)
    assert sorted(found) == ["s_add_i32", "s_ashr_i32", "s_cselect_b32", "s_xor_b32"]


@both_selectors
def test_a_narrow_saturating_sum_is_clamped_by_a_median(global_isel):
    assert opcodes(saturating("i5"), "tahiti", global_isel) == ["v_bfe_i32", "v_bfe_i32", "v_add_i32", "v_med3_i32"]


@pytest.mark.parametrize(
    ("type", "opcode"), [("i32", "v_add_i32"), ("i16", "v_add_i16"), ("<2 x i16>", "v_pk_add_i16")]
)
def test_the_clamp_bit_saturates(type, opcode):
    assert opcodes(saturating(type), "gfx900") == [opcode]


@both_selectors
def test_bounds_on_a_quiet_value_are_a_median(global_isel):
    assert opcodes(bounded("maxnum", "minnum", 2.0, 4.0), "fiji", global_isel) == ["v_add_f32", "v_med3_f32"]


def test_bounds_on_a_value_that_may_signal_stay_apart():
    text = bounded("maxnum", "minnum", 2.0, 4.0, source="fneg float %a")
    assert opcodes(text, "fiji") == ["v_max_f32", "v_min_f32"]


@pytest.mark.parametrize(
    ("source", "is_median"),
    [
        ("sitofp i32 %n to float", True),
        ("call float @llvm.amdgcn.cubeid(float %a, float %a, float %a)", True),
        ("fadd nnan float %a, 1.0", True),
        ("fadd float %a, 1.0", False),
        ("call float @llvm.fabs(float %a)", False),
    ],
)
def test_reversed_bounds_are_a_median_only_without_nans(source, is_median):
    assert ("v_med3_f32" in opcodes(bounded("minnum", "maxnum", 4.0, 2.0, source), "gfx900")) == is_median


@pytest.mark.parametrize("operation", ["fsub float %big, %big", "fmul float %big, 0.0"])
def test_arithmetic_on_infinities_can_make_a_nan(operation):
    text = function(
        "float @f(i1 %c)",
        "%big = select i1 %c, float 0x7FF0000000000000, float 3.0",
        "%other = select i1 %c, float 0.0, float 0x7FF0000000000000",
        f"%x = {operation.replace('0.0', '%other')}",
        "%inner = call float @llvm.minnum(float %x, float 4.0)",
        "call float @llvm.maxnum(float %inner, float 2.0)",
    )
    assert "v_med3_f32" not in opcodes(text, "gfx900")


def test_check_catches_a_median_where_a_nan_changes_the_result():
    text, options = bounded("minnum", "maxnum", 4.0, 2.0), options_for("gfx900")
    right = compile_text(text, options).assembly
    wrong = right.replace("v_min_f32_e32 v0, 4.0, v0", "v_med3_f32 v0, v0, 2.0, 4.0")
    assert wrong != right
    assert [verdicts(text, assembly, options)[0].status for assembly in (right, wrong)] == ["ok", "wrong"]


@pytest.mark.parametrize(("dx10_clamp", "expected"), [("true", ["v_add_f32"]), ("false", ["v_add_f32", "v_med3_f32"])])
def test_the_clamp_modifier_needs_dx10_clamp(dx10_clamp, expected):
    text = bounded("maxnum", "minnum", 0.0, 1.0, attributes=f'"amdgpu-dx10-clamp"="{dx10_clamp}"')
    assert opcodes(text, "gfx900") == expected


@pytest.mark.parametrize(("source", "expected"), [("fadd float %a, 1.0", "v_add_f32"), ("fneg float %a", "v_max_f32")])
def test_canonicalize_is_dropped_only_after_arithmetic(source, expected):
    text = function("float @f(float %a)", f"%x = {source}", "call float @llvm.canonicalize(float %x)")
    assert opcodes(text, "gfx900") == [expected]


@pytest.mark.parametrize(
    ("flags", "denormals", "expected"),
    [
        ("", "ieee", ["v_mul_f32", "v_add_f32"]),
        ("", "preserve-sign", ["v_mad_f32"]),
        ("contract", "ieee", ["v_fma_f32"]),
    ],
)
def test_multiply_add_follows_the_denormal_mode(flags, denormals, expected):
    body = f"%product = fmul {flags} float %a, %b", f"fadd {flags} float %product, %c"
    attributes = f'"denormal-fp-math-f32"="{denormals}"'
    assert (
        opcodes(function("float @f(float %a, float %b, float %c)", *body, attributes=attributes), "gfx900") == expected
    )


@pytest.mark.parametrize("cpu", ["tahiti", "gfx1010"])
@pytest.mark.parametrize("denormals", ["ieee", "preserve-sign", "dynamic"])
def test_float_division_is_correctly_rounded_in_each_mode(cpu, denormals):
    attributes = f'"denormal-fp-math-f32"="{denormals}"'
    found = opcodes(function("float @f(float %a, float %b)", "fdiv float %a, %b", attributes=attributes), cpu)
    assert found[-1] == "v_div_fixup_f32"
    assert any(name.startswith(("s_setreg", "s_denorm")) for name in found) == (denormals != "ieee")


@pytest.mark.parametrize("op", ["udiv", "srem"])
@pytest.mark.parametrize("width", [8, 20, 21, 32, 45, 64, 128])
def test_division_with_many_inputs(op, width):
    text = function(f"i{width} @f(i{width} %a, i{width} %b)", f"{op} i{width} %a, %b")
    options = options_for("gfx900")
    assert verdicts(text, compile_text(text, options).assembly, options, effort=6)[0].status == "ok"


@pytest.mark.parametrize(
    ("cpu", "expected"), [("fiji", ["v_add_u32_sdwa"]), ("gfx1100", ["v_bfe_u32", "v_add_nc_u32"])]
)
def test_a_byte_operand_uses_sdwa_where_there_is_one(cpu, expected):
    body = "%shifted = lshr i32 %a, 8", "%byte = and i32 %shifted, 255", "add i32 %byte, %b"
    assert opcodes(function("i32 @f(i32 %a, i32 %b)", *body), cpu) == expected


def test_bits_that_nothing_reads_cost_nothing():
    body = "%wide = sext i32 %a to i64", "%sum = add i64 %wide, %b", "trunc i64 %sum to i32"
    assert opcodes(function("i32 @f(i32 %a, i64 %b)", *body), "gfx900") == ["v_add_u32"]


def test_only_globalisel_matches_across_blocks():
    text = """define i32 @f(i32 %a, i32 %b, i32 inreg %c) {
      %shifted = shl i32 %a, 2
      %test = icmp eq i32 %c, 0
      br i1 %test, label %then, label %else
    then:
      %sum = add i32 %shifted, %b
      ret i32 %sum
    else:
      store volatile i32 %b, ptr addrspace(3) null
      ret i32 0
    }"""
    assert ["v_lshl_add_u32" in opcodes(text, "gfx900", global_isel) for global_isel in (False, True)] == [False, True]


def test_a_long_chain_needs_no_recursion():
    ops = ("add", "xor", "mul", "sub")
    body = [f"%v{n + 1} = {ops[n % 4]} i64 %v{n}, %b" for n in range(1500)]
    compiled = compile_text(
        function("i32 @f(i64 %v0, i64 %b)", *body, "trunc i64 %v1500 to i32"), options_for("gfx900")
    )
    assert compiled.assembly.count("v_mul_lo_u32") == 375


def test_a_rule_that_walks_down_a_chain_stops():
    steps = ("%sum{0} = add i32 %b, {0}", "%high{0} = shl i32 %sum{0}, 8", "%v{1} = or i32 %v{0}, %high{0}")
    body = [step.format(n, n + 1) for n in range(300) for step in steps]
    assert opcodes(function("i32 @f(i32 %v0, i32 %b)", *body, "and i32 %v300, 1"), "gfx900") == ["v_and_b32"]


def test_constant_vector_indices_give_a_vector_of_addresses():
    text = function(
        "<2 x ptr addrspace(3)> @f(ptr addrspace(3) %p)",
        "getelementptr i32, ptr addrspace(3) %p, <2 x i32> splat (i32 1)",
    )
    assert opcodes(text, "gfx900") == ["v_add_u32", "v_mov_b32"]


def test_a_denormal_constant_is_ordered():
    assert opcodes(function("i1 @f()", "fcmp ord float 0x3800000000000000, 1.0"), "gfx900") == ["v_mov_b32"]


@pytest.mark.parametrize("name", ["smul.fix", "umul.fix", "smul.fix.sat", "umul.fix.sat"])
def test_fixed_point_products(name):
    assert opcodes(function("i16 @f(i16 %a, i16 %b)", f"call i16 @llvm.{name}(i16 %a, i16 %b, i32 5)"), "gfx900")


def test_the_schedule_does_not_depend_on_where_nodes_lie_in_memory():
    text = function("{i64,i1} @f(i64 %a, i64 %b)", "call {i64,i1} @llvm.smul.with.overflow(i64 %a, i64 %b)")
    assert len({compile_text(text, options_for("gfx900")).assembly for _ in range(12)}) == 1


SPLAT_OF_AN_EARLIER_BLOCK = """define <4 x float> @f(<4 x float> %v, float %x, i32 %n) {
    entry: %y = fadd float %x, 1.0 | %one = insertelement <4 x float> poison, float %y, i32 0
        %all = shufflevector <4 x float> %one, <4 x float> poison, <4 x i32> zeroinitializer
        %wanted = icmp ne i32 %n, 0 | br i1 %wanted, label %divide, label %done
    divide: %q = fdiv afn <4 x float> %v, %all | br label %done
    done: %r = phi <4 x float> [%v, %entry], [%q, %divide] | ret <4 x float> %r }""".replace(" | ", "\n")


@both_selectors
def test_a_splat_is_still_one_value_in_a_later_block(global_isel):
    assert opcodes(SPLAT_OF_AN_EARLIER_BLOCK, "gfx900", global_isel).count("v_rcp_f32") == 1
