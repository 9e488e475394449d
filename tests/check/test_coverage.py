"""`ok` is earned: inputs are steered to what chance would not reach, and what stays unreached is named."""

import pytest

from compiling import compile_text, options_for, verdicts

OPTIONS = options_for("gfx900")


def guarded(arguments, *condition, convention=""):
    body = "\n".join(condition)
    return f"""define {convention} void @f(ptr addrspace(1) %out, {arguments}) {{
    entry:
      {body}
      br i1 %c, label %rare, label %done
    rare:
      store i32 4242, ptr addrspace(1) %out
      br label %done
    done:
      ret void
    }}"""


def check(text, code_of=None):
    return verdicts(text, compile_text(code_of or text, OPTIONS).assembly, OPTIONS)[0]


@pytest.mark.parametrize(
    "text",
    [
        guarded("i32 %a", "%m = mul i32 %a, 7919", "%s = xor i32 %m, 99", "%c = icmp eq i32 %s, 123456789"),
        guarded("i32 %a, i32 %b", "%s = sub i32 %a, %b", "%x = icmp eq i32 %s, 70001", "%y = icmp eq i32 %b, 555555",
                "%c = and i1 %x, %y"),
        guarded("float %x", "%y = fmul float %x, 4.0", "%z = fadd float %y, 3.0", "%c = fcmp oeq float %z, 1027.0"),
        guarded("ptr addrspace(1) %p", "%v = load i64, ptr addrspace(1) %p", "%h = lshr i64 %v, 20",
                "%c = icmp eq i64 %h, 987654321"),
        guarded("i32 %unused", "%g = call i32 @llvm.amdgcn.workgroup.id.x()", "%t = mul i32 %g, 3",
                "%c = icmp eq i32 %t, 300003", convention="amdgpu_kernel"),
    ],
    ids=["product", "two arguments", "float", "memory", "group id"],
)  # fmt: skip
def test_a_fault_behind_an_unlikely_condition_is_found(text):
    assert str(check(text)) == "ok f"
    assert check(text, code_of=text.replace("4242", "4243")).status == "wrong"


def test_a_block_that_never_ran_is_named():
    text = guarded("i32 %a", "%square = mul i32 %a, %a", "%c = icmp eq i32 %square, 2")
    assert str(check(text)) == "partial f: %rare never ran"


def test_a_store_that_is_never_compared_is_named():
    text = """define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %a) {
    entry:
      store i32 %a, ptr addrspace(1) %p
      br label %second
    second:
      %amount = or i32 %a, 32
      %lost = shl i32 %a, %amount
      store i32 %lost, ptr addrspace(1) %q
      ret void
    }"""
    assert str(check(text)) == "partial f: the store in %second never had a known value"


def test_blocks_that_no_defined_execution_reaches_are_not_asked_for():
    text = guarded("i32 %a").replace("br i1 %c", "br i1 false")
    assert str(check(text)) == "ok f"


def test_the_least_number_meets_minus_one():
    text = """define i32 @f(i16 %a, i16 %b) {
      %x = sext i16 %a to i32
      %y = sext i16 %b to i32
      %r = sdiv i32 %x, %y
      ret i32 %r
    }"""
    narrowed = text.replace("ret i32 %r", "%t = trunc i32 %r to i16\n%s = sext i16 %t to i32\nret i32 %s")
    assert "%a = 0x8000, %b = 0xffff" in check(text, code_of=narrowed).reason


def test_a_volatile_store_must_happen_although_it_is_overwritten():
    text = """define void @f(ptr addrspace(1) %p, i32 %a) {
      store volatile i32 %a, ptr addrspace(1) %p
      store volatile i32 1, ptr addrspace(1) %p
      ret void
    }"""
    assert check(text).status == "ok"
    assert "volatile store" in check(text, code_of=text.replace("i32 %a, ptr", "i32 1, ptr")).reason


@pytest.mark.parametrize("space", [0, 1, 3, 5])
def test_a_volatile_store_must_put_its_value_at_its_own_address(space):
    text = f"""define void @f(ptr addrspace({space}) %p, i32 %a, i32 %b) {{
      %q = getelementptr i32, ptr addrspace({space}) %p, i32 1
      store volatile i32 %a, ptr addrspace({space}) %p
      store volatile i32 %b, ptr addrspace({space}) %p
      store volatile i32 %a, ptr addrspace({space}) %q
      ret void
    }}"""
    assert check(text).status == "ok"
    assert "volatile store" in check(text, code_of=text.replace("i32 %a, ptr", "i32 %b, ptr", 1)).reason


@pytest.mark.parametrize("space", [0, 1, 3, 4, 5])
@pytest.mark.parametrize(("old", "new"), [("volatile ", ""), ("i32 8", "i32 12")], ids=["left out", "elsewhere"])
def test_a_volatile_load_must_happen_although_nothing_uses_it(space, old, new):
    text = f"""define void @f(ptr addrspace({space}) %p) {{
      %at = getelementptr i8, ptr addrspace({space}) %p, i32 8
      %unused = load volatile i32, ptr addrspace({space}) %at
      ret void
    }}"""
    assert check(text).status == "ok"
    assert "volatile load" in check(text, code_of=text.replace(old, new)).reason


@pytest.mark.parametrize("type", ["{i8, i32}", "{i32, i8}", "[2 x <3 x i32>]", "[2 x {i16, i64}]"])
def test_a_volatile_load_need_not_read_padding(type):
    text = f"define void @f(ptr addrspace(1) %p) {{ %unused = load volatile {type}, ptr addrspace(1) %p  ret void }}"
    assert check(text).status == "ok"
    assert "volatile load" in check(text, code_of=text.replace(type, "i32")).reason


def test_a_volatile_store_to_an_alloca_must_reach_private_memory():
    text = """define void @f(i32 %a) {
      %slot = alloca i32, addrspace(5)
      store volatile i32 %a, ptr addrspace(5) %slot
      ret void
    }"""
    right = compile_text(text, OPTIONS).assembly
    empty_buffer = right.replace("\tbuffer_store", "\ts_mov_b32 s6, 0\n\tbuffer_store").replace("s[0:3]", "s[4:7]")
    assert verdicts(text, right, OPTIONS)[0].status == "ok"
    assert "volatile store" in verdicts(text, empty_buffer, OPTIONS)[0].reason


def test_a_store_through_poison_is_not_ok_for_agreeing_now_and_then():
    text = """define void @f(i32 %a, i32 %b) {
      %sum = add i32 %a, %b
      store volatile i32 %sum, ptr addrspace(1) poison
      ret void
    }"""
    assert check(text).status == "ok"
    found = check(text, code_of=text.replace("= add", "= sub"))
    assert str(found) == "partial f: the store in %0 had a value that the code did not store through its poison pointer"


def test_an_overflow_flag_is_tried_both_ways():
    text = """define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %a) {
      %scaled = mul i32 %a, 7919
      %pair = call {i32, i1} @llvm.sadd.with.overflow(i32 %scaled, i32 1)
      %flag = extractvalue {i32, i1} %pair, 1
      %word = zext i1 %flag to i32
      store i32 %word, ptr addrspace(1) %out
      ret void
    }"""
    assert check(text).status == "ok"
    assert check(text, code_of=text.replace("i32 %word, ptr", "i32 0, ptr")).status == "wrong"


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("op", ["sadd", "ssub"])
def test_two_arguments_are_steered_to_overflow(op, seed):
    text = f"""define amdgpu_kernel void @f(ptr addrspace(1) %out, i64 %a, i64 %b) {{
      %pair = call {{i64, i1}} @llvm.{op}.with.overflow(i64 %a, i64 %b)
      %flag = extractvalue {{i64, i1}} %pair, 1
      %word = zext i1 %flag to i32
      store i32 %word, ptr addrspace(1) %out
      ret void
    }}"""
    never = compile_text(text.replace("i32 %word, ptr", "i32 0, ptr"), OPTIONS).assembly
    assert verdicts(text, never, OPTIONS, seed=seed)[0].status == "wrong"


@pytest.mark.parametrize(
    ("op", "source", "between", "result"),
    [
        ("uitofp", "i64", "double", "float"),
        ("sitofp", "i128", "double", "float"),
        ("sitofp", "i32", "float", "bfloat"),
        ("fptrunc", "double", "float", "half"),
        ("fptrunc", "double", "float", "bfloat"),
        ("fptrunc", "<2 x double>", "<2 x float>", "<2 x half>"),
    ],
)
def test_a_conversion_that_rounds_twice_is_wrong(op, source, between, result):
    text = f"""define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
      %x = load {source}, ptr addrspace(1) %in
      %r = {op} {source} %x to {result}
      store {result} %r, ptr addrspace(1) %out
      ret void
    }}"""
    twice = f"""%once = {op} {source} %x to {between}
      %kept = call {between} asm "", "=v,0"({between} %once)
      %r = fptrunc {between} %kept"""
    assert check(text).status == "ok"
    assert check(text, code_of=text.replace(f"%r = {op} {source} %x", twice)).status == "wrong"


def test_afn_lets_a_double_become_a_half_by_way_of_a_float():
    text = "define half @f(double %x) { %r = fptrunc afn double %x to half  ret half %r }"
    assert check(text).status == check(text, code_of=text.replace("afn", "")).status == "ok"
    assert check(text.replace("afn", ""), code_of=text).status == "wrong"


@pytest.mark.parametrize("effects", ["", "sideeffect"])
def test_a_value_from_inline_assembly_is_followed(effects):
    text = f"""define i32 @f() {{
      %v = call i32 asm {effects} "; def $0", "=v"()
      %w = call i32 asm "v_sub_u32 $0, 100, $1", "=v,v"(i32 %v)
      %r = add i32 %w, 1
      ret i32 %r
    }}"""
    assert str(check(text)) == "ok f"
    assert check(text, code_of=text.replace("%w, 1", "%w, 2")).status == "wrong"
