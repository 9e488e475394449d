"""Reading and printing modules."""

import gc
import random
import re
import subprocess
import weakref
from pathlib import Path

import pytest

from llvm_tools import LLVM_BIN, needs_llvm
from wavecc.errors import CompileError
from wavecc.ir.constants import Const
from wavecc.ir.llvm_parser import MAX_NESTING, canonical_text
from wavecc.ir.opcodes import intrinsic_op
from wavecc.ir.printer import print_module
from wavecc.ir.reader import read_module
from wavecc.ir.types import I32

EVERY_CONSTRUCT = Path(__file__).parent / "inputs" / "every-construct.ll"


def after_module_id(text):
    return text.partition("\n")[2]


def assert_canonical(text):
    """LLVM accepts the text and would print it the same way."""
    assert after_module_id(canonical_text(text, "printed")) == after_module_id(text)


def test_every_construct_passes_through():
    source = EVERY_CONSTRUCT.read_text()
    assert after_module_id(print_module(read_module(source))) == after_module_id(canonical_text(source, "input"))


@needs_llvm
@pytest.mark.parametrize("seed", range(5))
def test_random_modules_print_as_opt_prints_them(seed, tmp_path):
    path = tmp_path / "stress.ll"
    subprocess.run([LLVM_BIN / "llvm-stress", f"-seed={seed}", "-size=300", "-o", path], check=True)
    expected = subprocess.run([LLVM_BIN / "opt", "-S", path], capture_output=True, text=True, check=True).stdout
    assert print_module(read_module(path.read_bytes(), str(path))) == expected


def test_decimal_floats_print_as_llvm_prints_them():
    rng = random.Random(0)
    numbers = [f"{rng.randrange(10 ** rng.randint(1, 7))}.0e{rng.randint(-12, 12)}" for _ in range(2000)]
    body = "".join(f"  store double {number}, ptr null\n" for number in [*numbers, "4.9e-324", "1.0e308", "-0.0"])
    assert_canonical(print_module(read_module(f"define void @f() {{\n{body}  ret void\n}}")))


def test_metadata_is_renumbered_when_only_its_order_changes():
    module = read_module("""
        define void @f(ptr %p) {
          %unused = load i8, ptr %p, !note !0
          store i8 1, ptr %p, !note !1
          store i8 2, ptr %p, !note !0
          ret void
        }
        !0 = !{i8 0}
        !1 = !{i8 1}""")
    module.functions["f"].blocks[0].first.erase()
    assert_canonical(print_module(module))


def test_a_type_may_share_its_name_with_a_value():
    module = read_module("""
        %x = type { i32 }
        @list = global %x zeroinitializer
        define void @f(i32 %x) {
          %next = va_arg ptr getelementptr (%x, ptr @list, i32 1), %x
          ret void
        }""")
    assert not module.functions["f"].arguments[0].uses
    assert_canonical(print_module(module))


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_endings_do_not_hide_the_triple(newline):
    source = '; (\ntarget triple = "amdgcn"\n@g = global i8 0\n'
    assert canonical_text(source.replace("\n", newline), "input") == canonical_text(source, "input")


def test_integers_of_many_thousand_digits():
    assert_canonical(print_module(read_module(f"define i20000 @f() {{\n  ret i20000 {'7' * 5000}\n}}")))


def test_erasing_renumbers_values_blocks_attributes_and_metadata():
    module = read_module("""
        %gone = type { i8 }
        @address = constant ptr blockaddress(@f, %3)
        declare i32 @g()
        define i32 @f(ptr %p) {
          %1 = call i32 @g() cold, !note !0
          %2 = getelementptr %gone, ptr %p, i32 1
          br label %3
        3:
          %4 = call i32 @g() nounwind, !note !1
          ret i32 %4
        }
        !0 = !{!"first", !2}
        !1 = !{!"second", !2}
        !2 = !{!"shared"}
    """)
    for instruction in module.functions["f"].blocks[0].instructions[:2]:
        instruction.erase()
    text = print_module(module)
    assert_canonical(text)
    assert "%2 = call i32 @g() #0, !note !0" in text and "blockaddress(@f, %1)" in text
    assert not any(word in text for word in ("%gone", "cold", "first"))


@pytest.mark.parametrize(("replacement", "expected"), [(Const(I32, 7), "i32 7"), (None, "i32 poison")])
def test_debug_records_follow_their_value(replacement, expected):
    module = read_module(EVERY_CONSTRUCT.read_text())
    add, ret = module.functions["described"].instructions()
    assert add.users == [ret]
    if replacement:
        add.replace_all_uses(replacement)
    else:
        ret.set_arg(0, add.args[0])
    add.erase()
    assert f"#dbg_value({expected}, " in print_module(module)


def test_a_triple_brings_its_layout_before_alignments_are_chosen():
    source = "define i64 @f(ptr %p) {\n  %v = load i64, ptr %p\n  ret i64 %v\n}"
    alignments = [next(read_module(source, triple=t).functions["f"].instructions()).align for t in ("", "amdgcn")]
    assert alignments == [4, 8]


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: b"; caf\xe9 \0 \n" + data,
        lambda data: data.replace(b"\n  ", b"\n\t").rstrip(),
    ],
    ids=["crlf", "bom", "latin-1 and nul", "tabs and no final newline"],
)
def test_files_as_users_save_them(change):
    clean = EVERY_CONSTRUCT.read_bytes()
    assert print_module(read_module(change(clean))) == print_module(read_module(clean))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("  ret i8 0", r"bad\.ll:3:\d+: error: value doesn't match function result type"),
        ("  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a", r"bad\.ll:4: error: .*does not dominate"),
        ("  alloca " + "[1 x " * 10**5, r"bad\.ll:3: error: brackets nest more than"),
    ],
    ids=["parser", "verifier", "nesting"],
)
def test_bad_input_is_named_with_its_line(body, message):
    with pytest.raises(CompileError, match=message):
        read_module(f"; comment\ndefine i32 @f() {{\n{body}\n}}", "bad.ll", triple="amdgcn")


def test_nesting_up_to_the_limit_passes_through():
    type, value = "i8", "1"
    for _ in range(MAX_NESTING - 2):
        type, value = f"{{ {type} }}", f"{{ {type} {value} }}"
    assert_canonical(print_module(read_module(f"define {type} @f() {{\n  ret {type} {value}\n}}")))


def test_a_long_chain_of_named_types_is_refused():
    chain = "".join(f"%t{index + 1} = type {{ %t{index} }}\n" for index in range(2000))
    with pytest.raises(CompileError, match=r"deep\.ll.*nests? more than"):
        read_module(f"%t0 = type {{ i8 }}\n{chain}@g = external global %t2000", "deep.ll")


def test_interned_constants_do_not_keep_a_module_alive():
    module = weakref.ref(read_module(EVERY_CONSTRUCT.read_text()))
    gc.collect()
    assert module() is None


@pytest.mark.parametrize(
    ("name", "op"),
    [
        ("llvm.sadd.sat.v2i16", "sadd_sat"),
        ("llvm.trunc.nxv4bf16", "llvm_trunc"),
        ("llvm.memcpy.p0.p1.i64", "memcpy"),
        ("llvm.amdgcn.image.sample.2d.v4f32.f32", "amdgcn_image_sample_2d"),
        ("llvm.amdgcn.interp.p1", "amdgcn_interp_p1"),
        ("llvm.amdgcn.mul.i24.i32", "amdgcn_mul_i24"),
        ("llvm.convert.to.fp16.f32", "convert_to_fp16"),
    ],
)
def test_an_intrinsic_is_named_without_its_types(name, op):
    assert intrinsic_op(name) == op


def test_a_broken_module_with_debug_info_is_reported():
    """Left to itself, LLVM's parser aborts the process."""
    source = EVERY_CONSTRUCT.read_text().replace("%1 = add i32 %x, 0", "%1 = add i32 %1, 0")
    with pytest.raises(CompileError, match="Only PHI nodes may reference their own value"):
        read_module(source)


@pytest.mark.parametrize("fault", [("(line: 1, scope: !8)", "(line: 1, scope: !7)"), ('", i32 3}', '", i32 1}')])
def test_invalid_or_outdated_debug_info_is_dropped_as_opt_drops_it(fault):
    source = EVERY_CONSTRUCT.read_text().replace(*fault)
    text = print_module(read_module(source))
    assert "!dbg" not in text and "@described" in text


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (0, 2, 1)])
def test_erasing_keeps_debug_records_in_order(order):
    steps = "".join(f"#dbg_value(i32 {n}, !9, !DIExpression(), !10)\n%s{n} = add i32 %x, 1\n" for n in range(3))
    module = read_module(EVERY_CONSTRUCT.read_text().replace("%1 = add i32 %x, 0", steps + "%1 = add i32 %x, 0"))
    instructions = list(module.functions["described"].instructions())
    for index in order:
        instructions[index].erase()
    assert re.findall(r"#dbg_value\(i32 (\d)", print_module(module)) == ["0", "1", "2"]


def test_a_nul_in_the_name_of_an_attribute_is_refused():
    with pytest.raises(CompileError, match="has a NUL"):
        read_module(b'declare void @f() "k\\00x"="a"')
