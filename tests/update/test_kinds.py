"""The kinds for clang, analyses, llvm-mca and llvm-mc, version 6, and kinds that a project adds."""

import os
import subprocess
import sys
from textwrap import dedent

import pytest

from llvm_tools import LLVM_BIN, needs_llvm
from updating import Case

pytestmark = pytest.mark.usefixtures("llvm")
needs_clang = pytest.mark.skipif(not (LLVM_BIN and (LLVM_BIN / "clang").exists()), reason="needs the package clang-22")
CC1 = "// RUN: %clang_cc1 -triple x86_64-linux -O1 -emit-llvm %s -o -"


def cc_case(tmp_path, name, text):
    case = Case(tmp_path, name, text)
    (tmp_path / "pyproject.toml").unlink()
    (tmp_path / "lit.cfg.py").write_text(
        "import lit.formats\nconfig.name = 's'\nconfig.suffixes = ['.c', '.cpp']\n"
        "config.test_format = lit.formats.ShTest()\nconfig.substitutions.append(('%clang_cc1', 'clang -cc1'))\n"
    )
    return case


@needs_clang
def test_cc_puts_checks_above_each_function_for_each_language(tmp_path):
    runs = f"{CC1} | FileCheck %s\n{CC1} -x c++ | FileCheck %s --check-prefix=CXX\n"
    case = cc_case(tmp_path, "a.c", runs + "int test_one(void);\n\nint test_one(void) { return 1; }\n")
    assert case.update("--version=1").endswith(
        dedent("""\
        int test_one(void);

        // CHECK-LABEL: @test_one(
        // CHECK-NEXT:  entry:
        // CHECK-NEXT:    ret i32 1
        //
        // CXX-LABEL: @_Z8test_onev(
        // CXX-NEXT:  entry:
        // CXX-NEXT:    ret i32 1
        //
        int test_one(void) { return 1; }
        """)
    )


@needs_clang
def test_cc_needs_no_config_and_finds_clangs_headers(tmp_path):
    case = Case(
        tmp_path, "a.c", f"{CC1} | opt -S | FileCheck %s\n#include <stddef.h>\nsize_t f(void) {{ return 2; }}\n"
    )
    assert case.run_update("--no-config") == 0
    assert "update_cc_test_checks" in case.text
    assert "// CHECK-NEXT:    ret i64 2\n//\nsize_t f" in case.text


@needs_clang
def test_cc_checks_methods_and_leaves_other_functions_and_raw_strings_alone(tmp_path):
    source = 'namespace n {\nstruct S { int get(); };\nint S::get() { return 3; }\n}\nauto s = R"(a \n//\n)";\n'
    other = "// CHECK-LABEL: @_Z5otherv(\n// CHECK: ret\nvoid other() {}\n"
    case = cc_case(tmp_path, "a.cpp", f"{CC1} | FileCheck %s\n{source}void other() {{}}\n")
    assert "ret i32 3\n//\nint S::get()" in case.update("--functions", "^get$", "--")
    assert "_Z5otherv" not in case.text
    case.edit("void other() {}\n", other)
    case.edit("return 3", "return 4")
    assert case.update().endswith(f'R"(a \n//\n)";\n{other}')


@needs_clang
def test_cc_checks_hold_for_the_lines_that_the_code_ends_up_on(tmp_path):
    text = cc_case(tmp_path, "a.c", f"{CC1} | FileCheck %s\nint f(void) {{ return __LINE__; }}\n").update()
    assert f"ret i32 {len(text.splitlines())}\n" in text


def test_version_6_names_a_tbaa_tag_after_its_type(tmp_path):
    types = {"INT": "int", "CHARPTR": "p1 omnipotent char", "ANYPTR": "any pointer", "LONG_LONG": "long long"}
    loads = "".join(f"  load i8, ptr null, !tbaa !{2 * n}\n" for n in range(4))
    nodes = (
        f'!{2 * n} = !{{!9, !{2 * n + 1}, i64 0}}\n!{2 * n + 1} = !{{!"{name}"}}\n'
        for n, name in enumerate(types.values())
    )
    stub = "define void @f() {\n}\n"
    output = stub.replace("}", loads + "}") + "".join(nodes)
    case = Case(tmp_path, "a.ll", "; RUN: cat %S/out | FileCheck %s\n" + stub, out=output)
    text = case.update("--kind=ir", "--tool=cat")
    assert all(f"; CHECK: [[{stem}_TBAA{2 * n}]] = " in text for n, stem in enumerate(types))
    case.edit("--version 6", "--version 5")
    assert "!tbaa [[TBAA2:![0-9]+]]" in case.update()


@needs_llvm
def test_analyze_checks_what_an_analysis_prints_for_each_function(tmp_path):
    run = "; RUN: opt -passes='print<cost-model>' -disable-output < %s 2>&1 | FileCheck %s\n"
    case = Case(tmp_path, "a.ll", run + "define void @f() {\n  ret void\n}\ndefine i8 @g() {\n  ret i8 0\n}\n")
    assert "update_analyze_test_checks" in case.update()
    assert "define i8 @g() {\n; CHECK-LABEL: 'g'\n; CHECK-NEXT:  Cost Model: " in case.text


def test_analyze_hides_addresses_and_checks_each_analysis(tmp_path):
    heading = "Printing analysis '{}' for function 'f':\n"
    output = heading.format("A") + "  Group (0xab):\n\n  {{0,+,1}}  x (0xab):\n" + heading.format("B") + "second\n"
    case = Case(tmp_path, "a.ll", "; RUN: cat %S/out | FileCheck %s\ndefine void @f() {\n}\n", out=output)
    assert dedent(r"""
        ; CHECK-NEXT:    Group ([[GRP1:0x[0-9a-f]+]]):
        ; CHECK-EMPTY:
        ; CHECK-NEXT:    {{\{\{}}0,+,1}} x ([[GRP1]]):
        ; CHECK:       second
        """) in case.update("--kind=analyze", "--tool=cat")


def test_mca_shares_paragraphs_and_lines_between_run_lines(tmp_path, capfd):
    runs = "".join(f"# RUN: cat %S/{n} | FileCheck %s --check-prefixes=ALL,{n.upper()}\n" for n in "ab")
    a, b = "Iterations: 1\nCycles: 5\nWidth: 4\n\nSame\n", "Iterations: 1\nCycles: 9\nWidth: 4\n\nOnly b\n\nSame\n"
    case = Case(tmp_path, "a.s", runs + "\tnop\n", a=a, b=b)
    assert case.update("--kind=mca", "--tool=cat").endswith(
        dedent("""
          nop

        # ALL:      Iterations: 1

        # A-NEXT:   Cycles: 5
        # B-NEXT:   Cycles: 9

        # ALL-NEXT: Width: 4

        # B:        Only b

        # ALL:      Same
        """)
    )
    case.edit("ALL,A", "ALL")
    assert "would go unchecked" in case.refusal(capfd)


@needs_llvm
def test_mca_is_found_from_the_run_line(tmp_path):
    text = Case(tmp_path, "a.s", "# RUN: llvm-mca -mtriple=x86_64 -mcpu=btver2 < %s | FileCheck %s\nnop\n").update()
    assert text.startswith("# NOTE: Assertions have been autogenerated by utils/update_mca_test_checks.py\n")
    assert "# CHECK-NEXT: Instructions: " in text


@needs_llvm
def test_mc_checks_each_instruction_and_each_error(tmp_path):
    case = Case(
        tmp_path,
        "a.s",
        """\
        // RUN: llvm-mc -triple=aarch64 -mattr=+lse %s | FileCheck %s --check-prefixes=ALL,NEW
        // RUN: not llvm-mc -triple=aarch64 %s 2>/dev/null | FileCheck %s --check-prefixes=ALL
        // RUN: not llvm-mc -triple=aarch64 %s 2>&1 >/dev/null | FileCheck %s --check-prefix=ERR

        swp w0, w1, [x2]

        nop

        swp w0, w1, [x2]
        """,
    )
    assert case.update("--unique", "--sort").endswith(
        dedent("""\
        ERR

        nop
        // ALL: nop

        swp w0, w1, [x2]
        // NEW: swp\tw0, w1, [x2]
        // ERR: :[[@LINE-2]]:1: error: instruction requires: lse
        """)
    )


@needs_llvm
def test_mc_reports_the_errors_of_a_pair_of_instructions(tmp_path):
    run = "// RUN: not llvm-mc -triple=aarch64 -mattr=+sve -filetype=null %s 2>&1 | FileCheck %s\n"
    text = Case(tmp_path, "a.s", run + "movprfx z0, z1\nnop\n").update()
    assert "\nnop\n// CHECK: :[[@LINE-1]]:1: error: instruction is unpredictable" in text


@needs_llvm
def test_mc_tells_disassembled_lines_apart_even_when_they_repeat(tmp_path):
    lines = ["0x90", "0xc3 0x90", "0x06", "0xcc", "0x90 "]
    case = Case(
        tmp_path, "a.txt", "# RUN: llvm-mc -triple=x86_64 -disassemble < %s | FileCheck %s\n" + "\n".join(lines)
    )
    assert case.update().splitlines()[2:] == [
        *("0x90", "# CHECK: nop", "0xc3 0x90", "# CHECK: retq", "# CHECK: nop", "0x06"),
        *("0xcc", "# CHECK: int3", "0x90", "# CHECK: nop"),
    ]


def test_assembly_hides_the_numbers_of_instructions(tmp_path):
    output = "f:  # @f\n# %bb.0:\n" + "\tnop # <MCInst #2900 NOOP>\n" * 2 + ".Lfunc_end0:\n\t.size\tf, 2\n"
    case = Case(tmp_path, "a.ll", "; RUN: cat %S/out | FileCheck %s\ndefine void @f() {\n}\n", out=output)
    assert "#[[#MCINST1:]] NOOP>\n; CHECK-NEXT:    nop # <MCInst #[[#MCINST1]]" in case.update(
        "--kind=asm", "--tool=cat"
    )


@needs_llvm
@pytest.mark.parametrize("triple", ["x86_64", "aarch64", "riscv64", "x86_64-apple-darwin"])
def test_assembly_is_checked_for_private_functions_and_quoted_names(tmp_path, triple):
    body = "() {\n  ret void\n}\n"
    functions = f'define private void @hidden{body}define void @"a b"{body}define void @"\\01raw"{body}'
    case = Case(tmp_path, "a.ll", f"; RUN: llc -mtriple={triple} < %s | FileCheck %s\n{functions}")
    assert case.update().count("CHECK-LABEL") == 3


def test_a_project_adds_a_kind_by_entry_point(tmp_path):
    (tmp_path / "first_word.py").write_text(
        dedent("""\
        from litcheck.update.generator import Claim
        from litcheck.update.kinds.text import TextGenerator

        class FirstWord(TextGenerator):
            name = "first-word"

            @classmethod
            def claim(cls, step, path):
                return Claim.NONE if step.feeder_among(["echo"]) is None else Claim.DIRECT

            def patterns(self, lines):
                return (line.partition(" ")[0] for line in lines)
        """)
    )
    (metadata := tmp_path / "first_word-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: first-word\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[litcheck.kinds]\nfirst-word = first_word:FirstWord\n")
    case = Case(tmp_path, "a.t", "# RUN: echo one two | FileCheck %s\n")
    for flags in ([], ["--check"]):
        command = [sys.executable, "-m", "litcheck", "update", *flags, case.path]
        subprocess.run(command, env={**os.environ, "PYTHONPATH": str(tmp_path)}, check=True)
    assert case.text.endswith("--kind first-word UTC_ARGS: --version 6\n# CHECK:      one\n")


def test_an_unknown_kind_is_named(tmp_path, capfd):
    assert Case(tmp_path, "a.t", "").run_update("--kind=nope") == 2
    assert "there is no kind 'nope'; there are analyze, asm, cc" in capfd.readouterr().err
