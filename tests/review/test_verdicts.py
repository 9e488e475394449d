import pytest

from litcheck.review.changes import compare
from litcheck.review.diff import diff
from litcheck.review.totals import Totals


def assembly(triple, body, result="i32", name="f"):
    checks = "".join(f"; CHECK-NEXT:    {line.strip()}\n" for line in body.split("|"))
    run = f"; RUN: llc -mtriple={triple} < %s | FileCheck %s\n"
    return f"{run}define {result} @{name}() {{\n; CHECK-LABEL: {name}:\n; CHECK:  # %bb.0:\n{checks}}}\n"


def ir(body):
    lines = "".join(f"; CHECK{'' if line.startswith(('-', ':')) else '-NEXT: '}{line}\n" for line in body.split("|"))
    return f"; RUN: opt -S < %s | FileCheck %s\n; CHECK-LABEL: @f(\n{lines}"


def words(old, new):
    return {change.name: change.word.value for change in compare("t", old.encode(), new.encode())}


@pytest.mark.parametrize(
    ("triple", "old", "new", "word"),
    [
        # One register that held two values becomes two.
        (
            "x86_64",
            "movl (%rdi), %ecx | movl %ecx, (%rsi) | movl 4(%rdi), %ecx | leal 1(%rcx), %eax | retq",
            "movl (%rdi), %ecx | movl %ecx, (%rsi) | movl 4(%rdi), %r8d | leal 1(%r8), %eax | retq",
            "renamed",
        ),
        ("x86_64", "movl %edi, %eax | retq", "movl %esi, %eax | retq", "changed"),
        (
            "x86_64",
            "movl %edi, %eax | movl %eax, (%rsi) | retq",
            "movl %edi, %ecx | movl %ecx, (%rsi) | retq",
            "changed",
        ),
        ("x86_64", "movl $1, %edi | jmp g # TAILCALL", "movl $1, %esi | jmp g # TAILCALL", "changed"),
        ("x86_64", "movl $1, %eax | retq", "movl $2, %eax | retq", "changed"),
        ("x86_64", "movl $1, %ecx | movl $2, %eax | retq", "movl $2, %eax | movl $1, %ecx | retq", "reordered"),
        ("x86_64", "incl %eax | negl %eax | retq", "negl %eax | incl %eax | retq", "changed"),
        (
            "x86_64",
            "xorl %eax, %eax | testl %edi, %edi | sete %al",
            "testl %edi, %edi | xorl %eax, %eax | sete %al",
            "changed",
        ),
        ("x86_64", "je .LBB0_1 | nop | .LBB0_1: | retq", "je .LBB3_2 | nop | .LBB3_2: | retq", "renamed"),
        (
            "x86_64",
            "je .LBB0_1 | .LBB0_2: | nop | .LBB0_1: | retq",
            "je .LBB0_2 | .LBB0_2: | nop | .LBB0_1: | retq",
            "changed",
        ),
        ("x86_64", "movl .LCPI0_0, %eax | retq", "movl .LCPI1_0, %eax | retq", "renamed"),
        ("x86_64", "movl .LCPI0_0, %eax | retq", "movl .LCPI0_1, %eax | retq", "changed"),
        (
            "x86_64",
            "pshufd {{.*#+}} xmm1 = xmm0[1,1,1,1] | movd %xmm1, %eax | retq",
            "pshufd {{.*#+}} xmm2 = xmm0[1,1,1,1] | movd %xmm2, %eax | retq",
            "renamed",
        ),
        (
            "x86_64",
            "vmovaps %zmm0, %zmm4 {%k1} | vmovd %xmm4, %eax | retq",
            "vmovaps %zmm0, %zmm5 {%k1} | vmovd %xmm5, %eax | retq",
            "changed",
        ),
        ("x86_64", "nop | retq", "nop | # kill: def $eax | .cfi_escape 1 | retq", "changed"),
        ("i686", "popl %edi | popl %esi | retl", "popl %ecx | popl %esi | retl", "changed"),
        ("riscv32", "li a2, 1 | sd a2, 0(a0) | ret", "li a4, 1 | sd a4, 0(a0) | ret", "changed"),
        ("riscv64", "li a2, 1 | sd a2, 0(a0) | ret", "li a4, 1 | sd a4, 0(a0) | ret", "renamed"),
        ("x86_64", "retq", "nop | retq", "longer"),
        ("aarch64", "neg w8, w0 | add w0, w8, w1 | ret", "neg w9, w0 | add w0, w9, w1 | ret", "renamed"),
        ("aarch64", "neg w8, w0 | add w0, w8, w1 | ret", "neg x9, x0 | add w0, w9, w1 | ret", "changed"),
        ("aarch64", "neg w8, w0 | add w0, w8, w1 | ret", "sub w0, w1, w0 | ret", "shorter"),
        ("aarch64", "mov v2.s[1], w0 | str q2, [x1] | ret", "mov v3.s[1], w0 | str q3, [x1] | ret", "changed"),
        (
            "amdgcn",
            "s_load_dwordx2 s[4:5], s[0:1], 0 | v_mov_b32_e32 v1, s5 | ds_write_b32 v0, v1 | s_endpgm",
            "s_load_dwordx2 s[6:7], s[0:1], 0 | v_mov_b32_e32 v2, s7 | ds_write_b32 v0, v2 | s_endpgm",
            "renamed",
        ),
        # The lanes that are off keep what the register held.
        (
            "amdgcn",
            "s_and_saveexec_b64 s[0:1], vcc | v_mov_b32_e32 v1, 0 | s_mov_b64 exec, -1 | ; use v1 | s_endpgm",
            "s_and_saveexec_b64 s[0:1], vcc | v_mov_b32_e32 v2, 0 | s_mov_b64 exec, -1 | ; use v2 | s_endpgm",
            "changed",
        ),
        (
            "amdgcn",
            "s_not_b32 s1, s0 | s_not_b32 s0, s1 | ; return to shader",
            "s_not_b32 s2, s0 | s_not_b32 s0, s2 | ; return to shader",
            "renamed",
        ),
        (
            "amdgcn",
            "s_not_b32 s0, s2 | ; use s0 | ; return to shader",
            "s_not_b32 s1, s2 | ; use s1 | ; return to shader",
            "changed",
        ),
        ("amdgcn", "; def v1 | ; use v1 | s_endpgm", "; def v2 | ; use v1 | s_endpgm", "changed"),
        # Nothing is known of these registers, or of what the wildcard hides.
        ("sparc", "mov 1, %g1 | st %g1, [%o0]", "mov 1, %g2 | st %g2, [%o0]", "changed"),
        ("aarch64", "neg w8, w0 | {{.*}} | str w8, [x1] | ret", "neg w9, w0 | {{.*}} | str w9, [x1] | ret", "changed"),
    ],
)
def test_assembly(triple, old, new, word):
    assert words(assembly(triple, old), assembly(triple, new)) == {"f": word}


@pytest.mark.parametrize(
    ("result", "word"), [("void", "renamed"), ("i32", "renamed"), ("i64", "changed"), ("{ i8 }", "changed")]
)
def test_the_type_says_which_registers_are_returned(result, word):
    old, new = (f"v_mov_b32_e32 {v}, 1 | ds_write_b32 v0, {v} | s_setpc_b64 s[30:31]" for v in ("v1", "v2"))
    assert words(assembly("amdgcn", old, result), assembly("amdgcn", new, result)) == {"f": word}


@pytest.mark.parametrize(
    ("old", "new", "word"),
    [
        ("[[T:%.*]] = sub [[A:%.*]], [[B:%.*]]|ret [[T]]", "[[R:%.*]] = sub [[A:%.*]], [[B:%.*]]|ret [[R]]", "renamed"),
        ("[[T:%.*]] = sub [[A:%.*]], [[B:%.*]]", "[[T:%.*]] = sub [[B:%.*]], [[A:%.*]]", "changed"),
        ("br label [[TMP3:%.*]]|: 3:|ret void", "br label [[TMP4:%.*]]|: 4:|ret void", "renamed"),
        ("br [[A:%.*]], [[B:%.*]]|: a:|ret 0|: b:|ret 1", "br [[B:%.*]], [[A:%.*]]|: a:|ret 0|: b:|ret 1", "changed"),
        ("br label %[[BB1:.*]]|: [[BB1]]:|ret void", "br label %[[BB2:.*]]|: [[BB2]]:|ret void", "renamed"),
        ("[[A:%.*]] = load 1|[[B:%.*]] = load 2|f [[A]]", "[[A:%.*]] = load 2|[[B:%.*]] = load 1|f [[B]]", "reordered"),
        ("[[A:%.*]] = load 1|[[B:%.*]] = load 2|f [[A]]", "[[A:%.*]] = load 2|[[B:%.*]] = load 1|f [[A]]", "changed"),
        ("%0 = load 1|ret %0", "%1 = load 1|ret %1", "renamed"),
        ("ret %a", "ret %b", "changed"),
        ("add|-NOT: call|ret", "add|ret", "changed"),
        ("add|ret", "add|: ret", "changed"),
        ("-COUNT-2: add", "-COUNT-3: add", "longer"),
        ("[[A:%.*]] = load 1|ret [[A]]", "[[A:%.*]] = load 1|ret {{.*}}", "changed"),
    ],
)
def test_ir(old, new, word):
    assert words(ir(old), ir(new)) == {"f": word}


def test_a_variable_keeps_its_identity_across_functions():
    def text(first, second, used):
        calls = f"call @a() #[[{first}:[0-9]+]]|call @b() #[[{second}:[0-9]+]]"
        return ir(f"{calls}|-LABEL: @g(|call @a() #[[{used}]]|: attributes #[[{first}]] = {{ cold }}")

    old = text("ATTR0", "ATTR1", "ATTR0")
    assert words(old, text("ATTR1", "ATTR0", "ATTR1")) == {"f": "renamed", "g": "renamed", "<globals>": "renamed"}
    assert words(old, text("ATTR1", "ATTR0", "ATTR0"))["g"] == "changed"


def runs(*prefixes):
    return "".join(f"; RUN: llc -mcpu=c{n} | FileCheck %s --check-prefixes={each}\n" for n, each in enumerate(prefixes))


def block(prefix, body="nop", name="f"):
    return f"; {prefix}-LABEL: {name}:\n; {prefix}-NEXT: {body}\n"


BOTH = runs("ALL,A", "ALL,B")


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (BOTH + block("ALL"), {}),
        (runs("X", "X") + block("X"), {}),
        ("".join(reversed(BOTH.splitlines(keepends=True))) + block("B") + block("A"), {}),
        ("\ufeff" + (BOTH + block("A", "  nop\t") + block("B")).replace("\n", "\r\n").rstrip(), {}),
        (BOTH + block("A"), {"f": "lost"}),
        (BOTH + block("A") + "; B: {{.*}}\n", {"f": "lost"}),
        (BOTH + block("A") + "; B-LABEL: f:\n", {"f": "lost"}),
        (BOTH + block("A") + block("B").replace("; B", "; COM: B"), {"f": "lost"}),
        (BOTH + block("A") + block("UNUSED"), {"f": "lost"}),
        (runs("ALL,A") + block("A") + block("B"), {"f": "lost"}),
        ("", {"f": "lost"}),
        (BOTH + block("ALL") + block("ALL", name="g"), {"g": "added"}),
        (runs("ALL", "ALL", "ALL") + block("ALL"), {"f": "added"}),
        (BOTH.replace("c1", "c1 -verify") + block("ALL"), {"<RUN lines>": "changed"}),
        (BOTH + "; XFAIL: *\n" + block("ALL"), {"<RUN lines>": "changed"}),
        (BOTH.replace("| File", "| not File") + block("ALL"), {"<RUN lines>": "changed"}),
    ],
)
def test_run_lines_are_followed_and_not_prefixes(new, expected):
    assert words(BOTH + block("A") + block("B"), new) == expected


def test_a_dropped_flag_of_filecheck_is_named():
    [change] = compare(
        "t", (runs("A --implicit-check-not=spill") + block("A")).encode(), (runs("A") + block("A")).encode()
    )
    assert change.findings[0].remark == "no --implicit-check-not=spill"


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("define {{[^@]+}}@foo", "foo"),
        ('define void @"a b"(', '"a b"'),
        ("{{^}}foo.bar:", "foo.bar"),
        ("name: foo", "foo"),
        ("'foo'", "foo"),
        ("func.func @foo(", "foo"),
        ("first case", "first case"),
    ],
)
def test_names(label, name):
    old, new = (f"; RUN: x | FileCheck %s\n; CHECK-LABEL: {label}\n; CHECK: a {n}\n" for n in "12")
    assert words(old, new) == {name: "changed"}


def test_totals_count_each_run_line():
    changes = compare("t", (BOTH + block("ALL")).encode(), (BOTH + block("ALL", "add\n; A-NEXT: add")).encode())
    totals = Totals.of(changes)
    assert totals.opcodes == {"nop": -2, "add": 3}
    assert str(totals) == "1 function in 1 file: 1 longer; net +1 instruction"


def test_a_diff_shows_the_one_change_among_renamed_registers():
    old = "ldr w8, [x0] | ldr w9, [x1] | mul w10, w8, w8 | sub w0, w10, w9 | str w8, [x2] | ret"
    new = "ldr w9, [x0] | ldr w8, [x1] | mul w11, w9, w9 | sub w0, w11, w8 | str w8, [x2] | ret"
    [change] = compare("t", assembly("aarch64", old).encode(), assembly("aarch64", new).encode())
    rows = [row for row in diff(change.findings[0].comparison) if row.sign != " "]
    assert rows == [("-", "str w8, [x2]", ""), ("+", "str w8, [x2]", "reads another value")]
