"""Each way in which an update could weaken a test. `cat` stands in for the compiler unless LLVM is named."""

import pytest

import litcheck
from litcheck.update.kinds.ir import IrGenerator
from litcheck.update.kinds.mir import MirGenerator
from llvm_tools import needs_llvm
from updating import Case

IR = ("--kind=ir", "--tool=cat")
RUN = "; RUN: cat %S/out | FileCheck %s\n"
TWO_RUNS = "".join(f"; RUN: cat %S/{name} | FileCheck %s --check-prefixes=ALL,{name.upper()}\n" for name in "ab")


def function(name, *lines):
    return f"define i32 @{name}(i32 %x) {{\n" + "".join(f"  {line}\n" for line in (*lines, "ret i32 %x")) + "}\n"


F = function("f", "%a = add i32 %x, 1", "%b = mul i32 %a, 2")


@pytest.fixture
def case(tmp_path):
    case = Case(tmp_path, "a.ll", RUN + function("f"), out=F)
    case.update(*IR)
    return case


@pytest.mark.parametrize("label", ["; CHECK-LABEL: @g(\n", ""])
def test_a_function_with_handwritten_checks_keeps_just_those(case, capfd, label):
    handwritten = f"define i32 @g(i32 %x) {{\n{label}; CHECK-NOT: sdiv\n; CHECK: ret\n  ret i32 %x\n}}\n"
    case.text += handwritten
    case.print(out=F.replace(", 2", ", 3") + function("g", "%q = ashr i32 %x, 1"))
    assert case.update().endswith(handwritten)
    assert "[[A]], 3" in case.text
    case.print(out=F + function("g", "%q = sdiv i32 %x, 2"))
    assert "CHECK-NOT: sdiv" in case.refusal(capfd)


def test_variables_for_globals_outlive_a_function_that_is_not_regenerated(tmp_path):
    call, node = "call void @h() #0, !x !0", "!0 = !{i8 1}\n"
    output = function("f", call) + function("g", call.replace("!0", "!1")) + node + node.replace("0", "1")
    handwritten = function("f").replace("{\n", "{\n; CHECK-LABEL: @f(\n; CHECK: call\n")
    case = Case(tmp_path, "a.ll", RUN + function("f") + function("g"), out=output)
    generated = case.update(*IR)
    case.print(out=output.replace("!x !1", "!y !1"))
    assert case.update("--function=g").replace("--function g ", "") == generated.replace("!x [[META1", "!y [[META1")
    case.text = generated.partition("define")[0] + handwritten + function("g")
    assert "@h() #[[ATTR0:[0-9]+]]" in case.update()


def test_a_flag_in_a_comment_that_cannot_work_there_gets_a_warning(case, capfd):
    case.edit("define i32 @f(i32 %x)", "; UTC_ARGS: --filter add\ndefine i32 @f(i32 %x)")
    assert "; CHECK-NEXT:    ret" in case.update()
    assert 'a.ll:3: --filter "add" has no effect here; it belongs in the NOTE line' in capfd.readouterr().err


def test_an_exclusion_is_tried_on_the_range_that_it_had(case, capfd):
    case.edit("; CHECK-NEXT:    [[B", "; CHECK-NOT: sdiv\n; CHECK-NEXT:    [[B")
    case.print(out=F.replace("  %b", "  fence acquire\n  %q = sdiv i32 %x, 2\n  %b"))
    assert "a.ll:7: this hand-written check fails on the new output where it stood" in case.refusal(capfd)


def test_an_exclusion_for_the_rest_of_the_file_still_reaches_its_end(case):
    case.text += "; CHECK-NOT: declare\n" + function("g")
    case.print(out=F + function("g"))
    case.update()
    case.print(out=F + function("g") + "declare void @h()\n")
    assert not case.passes()


def test_the_list_of_unused_prefixes_does_not_cut_an_exclusion_short(case):
    case.text += "; CHECK-NOT: declare\n"
    case.edit("FileCheck %s", "FileCheck %s --check-prefixes=CHECK,SPARE")
    case.update()
    case.print(out=F + "declare void @h()\n")
    assert not case.passes()


@pytest.mark.parametrize("output", [F.replace("mul", "shl"), F.replace("  %b", "  fence acquire\n  %b")])
def test_a_handwritten_next_inside_a_block_stops_the_update_when_it_fails(case, capfd, output):
    case.edit("; CHECK-NEXT:    [[B:%.*]] = mul i32 [[A]], 2\n", "; CHECK-NEXT: mul\n")
    case.print(out=F.replace("  ret i32 %x", "  ret i32 %b"))
    assert "; CHECK-NEXT: mul\n; CHECK-NEXT:    ret i32 [[B:%.*]]\n" in case.update()
    case.print(out=output)
    assert "CHECK-NEXT: mul" in case.refusal(capfd)


def test_a_check_just_after_a_block_of_assembly_is_handwritten(tmp_path, capfd):
    output = "f:  # @f\n# %bb.0:\n\tretq\n.Lfunc_end0:\n\t.size\tf, 1\n# stack: 0\n"
    case = Case(tmp_path, "a.ll", RUN + function("f"), out=output)
    case.update("--kind=asm", "--tool=cat")
    case.edit("retq\n", "retq\n; CHECK:       # stack: 0\n")
    case.print(out=output.replace("\tretq", "\tnop\n\tretq"))
    assert "nop\n; CHECK-NEXT:    retq\n; CHECK:       # stack: 0\n" in case.update()
    case.print(out=output.replace("stack: 0", "stack: 8"))
    assert "stack: 0" in case.refusal(capfd)


def test_checks_above_a_function_are_its_own_and_force_drops_them_only_if_they_fail(tmp_path):
    output = "".join(f"{name}:  # @{name}\n# %bb.0:\n\tretq\n.Lfunc_end0:\n\t.size\t{name}, 1\n" for name in "fg")
    case = Case(tmp_path, "a.ll", RUN + function("f"), out=output + ".data\n")
    case.update("--kind=asm", "--tool=cat")
    case.text += (handwritten := "; CHECK-LABEL: g:\n; CHECK: ret\n" + function("g"))
    assert case.update().endswith(handwritten)
    assert "; CHECK: ret\n" not in case.update("--force")
    case.text += "; CHECK: .data\n"
    assert case.update("--force").endswith("; CHECK: .data\n")


def test_a_check_that_looks_generated_is_not_dropped_while_its_line_is_there(case, capfd):
    case.edit("ret i32 [[X]]\n", "ret i32 [[X]]\n; CHECK-NEXT:  }\n")
    assert "this check would go, though the output still has its line" in case.refusal(capfd)


def test_a_handwritten_check_keeps_the_value_of_its_variable(tmp_path, capfd):
    case = Case(tmp_path, "a.ll", RUN + function("f"), out=function("f", "%1 = add i32 %x, 1"))
    case.update(*IR)
    case.edit("\n;\n", "\n;\n; CHECK-NOT: use [[TMP1]]\n")
    case.print(out=function("f", "%1 = xor i32 %x, 5", "%2 = add i32 %x, 1"))
    assert "would stand for another value" in case.refusal(capfd, "--reset-variable-names")
    assert "[[TMP1:%.*]] = add" in case.update()


def test_metadata_stays_checked_when_run_lines_differ_in_their_functions(tmp_path):
    call, node = "call void @g(), !prof !0", '\n!0 = !{!"branch_weights", i32 30}\n'
    # Of one length, so that the metadata has the same offset in both.
    a, b = (function("f", call, f"fence {order}") + node for order in ("acquire", "release"))
    case = Case(tmp_path, "a.ll", TWO_RUNS + function("f"), a=a, b=b)
    assert case.update(*IR).count("i32 30}") == 2
    case.print(b=b.replace("30", "31"))
    assert not case.passes()


@pytest.mark.parametrize("lost", ["@v = global i8 1", "attributes #0 = { cold }", "!0 = !{i8 1}"])
def test_checks_of_globals_do_not_vanish_with_a_flag(tmp_path, capfd, lost):
    body = function("f", "call void @g() #0, !x !0")
    case = Case(tmp_path, "a.ll", RUN + function("f"), out=lost + "\n" + body if "@" in lost else body + lost + "\n")
    case.update(*IR, "--check-globals=all")
    case.edit("--check-globals all", "--check-globals none")
    assert "what this check pins would go unchecked" in case.refusal(capfd)


def test_a_function_keeps_its_checks_for_each_run_line(tmp_path, capfd):
    case = Case(tmp_path, "a.ll", TWO_RUNS + function("f") + function("g"), a=F + function("g"), b=F + function("g"))
    case.update(*IR)
    case.print(b=function("g"))
    assert "function 'f' would lose its checks, because the RUN line at line 3" in case.refusal(capfd)


def test_a_function_that_is_printed_in_an_unknown_form_stops_the_update(case, capfd):
    case.text += function("g")
    case.print(out=F + "define i32 @g(i32 %x)\n{\n}\n")
    assert "function 'g' would go unchecked" in case.refusal(capfd)


def test_a_variable_is_not_named_after_another_run_lines_prefix(tmp_path):
    case = Case(tmp_path, "a.ll", TWO_RUNS + function("f"), a=F, b=F.replace(", 2", ", 3"))
    assert "; A-NEXT:    [[B1:%.*]] = mul i32 [[A]], 2" in case.update(*IR)


def test_warnings_are_printed_when_nothing_changes(case, capfd):
    case.text += function("gone")
    case.print(out=F + function("f.cold"))
    assert case.run_update() == 0
    messages = capfd.readouterr().err
    assert "1 up to date" in messages
    assert "function 'gone' gets no checks" in messages
    assert "f.cold; --include-generated-funcs" in messages


def test_checks_that_fail_are_not_called_up_to_date(tmp_path, capfd):
    case = Case(tmp_path, "a.ll", RUN + function("f") + function("g"), out=F + function("g"))
    case.update(*IR)
    case.print(out=function("g") + F)
    assert "in another order" in case.refusal(capfd)


@pytest.mark.parametrize("verbosity", ["", "-vv"])
def test_new_checks_are_tried_with_the_suites_filecheck_options(tmp_path, capfd, monkeypatch, verbosity):
    monkeypatch.setenv("FILECHECK_OPTS", f"--enable-var-scope {verbosity}")
    call = "call void @h() #0"
    case = Case(tmp_path, "a.ll", RUN + function("f") + function("g"), out=function("f", call) + function("g", call))
    assert "undefined variable: ATTR0" in case.refusal(capfd, *IR)
    case.print(out=function("f", call) + function("g"))
    case.update(*IR)


def test_force_never_empties_a_test(case, capfd):
    case.print(out="an analysis\n")
    assert "nothing to check" in case.refusal(capfd, "--force")
    case.print(out=function("other"))
    assert "without any checks" in case.refusal(capfd, "--force")


def test_check_fails_on_a_generated_test_that_it_cannot_regenerate(case, capfd):
    case.edit("update_test_checks", "update_other_checks")
    folder = str(case.path.parent)
    assert litcheck.main(["update", folder]) == 0
    assert "WARNING" in capfd.readouterr().err
    assert litcheck.main(["update", "--check", folder]) == litcheck.main(["update", "--check", "-u", folder]) == 1


def test_a_flag_is_never_recorded_and_then_ignored(tmp_path, capfd):
    case = Case(tmp_path, "a.t", RUN, out="text\n")
    assert "--function f does not apply to text checks" in case.refusal(capfd, "--function=f")
    assert litcheck.main(["update", "--sort", str(tmp_path)]) == 0
    assert "--sort does not apply" in capfd.readouterr().err
    assert "--sort" not in case.text


def test_a_test_may_opt_out(tmp_path, capfd):
    case = Case(tmp_path, "a.t", "; NOTE: Do not autogenerate\n" + RUN, out="text\n")
    assert "asks not to be generated" in case.refusal(capfd)


DATA = "x \n\t  y\r\n;\n; no line end"


@pytest.mark.parametrize("flags", [IR, ["--kind=text"]])
def test_split_file_parts_keep_their_bytes(tmp_path, flags):
    runs = "; RUN: split-file %s %t\n; RUN: grep -v '^;' %t/a.ll | cat | FileCheck %s --check-prefixes=CHECK,SPARE\n"
    case = Case(tmp_path, "a.ll", "")
    code = function("f").replace("  ret i32 %x", "\tret i32 %x, !x !0") + "!0 = !{}\n"
    case.path.write_bytes(f"{runs};--- first\n{DATA}\n;--- a.ll\n{code};--- last\n{DATA}".encode())
    assert "CHECK-NEXT" in case.update(*flags)
    data = case.path.read_bytes().decode()
    assert f";--- first\n{DATA}\n;--- a.ll\n" in data
    assert data.endswith(f";--- last\n{DATA}")
    assert "\n\tret i32 %x" in data


def test_each_part_is_checked_by_the_run_line_that_reads_it(tmp_path):
    runs = "".join(f"; RUN: grep -v '^;' %t/{n} | cat | FileCheck %s --check-prefix={n.upper()}\n" for n in "ab")
    case = Case(tmp_path, "a.ll", f"; RUN: split-file %s %t\n{runs};--- a\n{F};--- b\n{function('f')}")
    first, _, second = case.update(*IR).partition(";--- b")
    assert ("; A-LABEL" in first, "; B-LABEL" in first, "; A-LABEL" in second) == (True, False, False)


def test_a_string_that_spans_lines_keeps_its_bytes(case):
    string = '@s = constant [30 x i8] c"a \n     b\n;\ndefine void @no() {\n"\n'
    case.edit("define i32 @f(i32 %x)", string + "define i32 @f(i32 %x)")
    case.print(out=F.replace(", 2", ", 3"))
    assert string in case.update()


def test_another_run_line_may_not_break(tmp_path, capfd):
    runs = RUN + "; RUN: grep -n ^define %s | FileCheck %s --check-prefix=LINE\n; LINE: {{^}}4:\n"
    case = Case(tmp_path, "a.ll", runs + function("f"), out=F)
    assert "a.ll:2: this RUN line passes now, and would fail" in case.refusal(capfd, *IR)


def test_output_that_never_settles_is_refused(tmp_path, capfd):
    case = Case(tmp_path, "a.t", "# RUN: grep -n -o '^#' %s | FileCheck %s\n")
    assert "changes with every update" in case.refusal(capfd)


def test_output_that_holds_an_address_must_be_the_same_twice(tmp_path, capfd):
    run = "; RUN: sh %S/tool | FileCheck %s\n"
    case = Case(tmp_path, "a.t", run, tool="echo >> count; echo scope 0x5636b5e8a$(wc -l < count)d0")
    assert "no checks can match it" in case.refusal(capfd)
    case.print(tool="echo scope 0x5636b5e8a8d0")
    assert "0x5636b5e8a8d0" in case.update()


MIR_OUTPUT = "\n---\nname: {}\nbody: |\n  bb.0:\n    S_NOP 0\n  \n  bb.1:\n    S_ENDPGM 0\n...\n"


@pytest.mark.parametrize("separator", ["---\n", "--- # a comment\n", "---\t\n", ""])
@pytest.mark.parametrize("name", ["f", "'a b'", "f$1"])
def test_a_mir_function_gets_checks_however_it_is_introduced(tmp_path, separator, name):
    source = f"#{RUN[1:]}{separator}name: {name}\nbody: |\n  bb.0:\n    S_NOP 0\n"
    case = Case(tmp_path, "a.mir", source, out=MIR_OUTPUT.format(name))
    assert f"; CHECK-LABEL: name: {name}\n" in case.update("--kind=mir", "--tool=cat")


@needs_llvm
@pytest.mark.usefixtures("llvm")
@pytest.mark.parametrize("flags", [[], ["--filter=NOP"]])
@pytest.mark.parametrize("body", [" bb.0:\n  S_NOP 0\n bb.1:\n  S_NOP 1\n", "      bb.0:\n        S_NOP 0\n"])
def test_mir_stays_yaml_however_it_is_indented(tmp_path, flags, body):
    run = "# RUN: llc -mtriple=amdgcn -run-pass=none %s -o - | FileCheck %s\n"
    assert "S_NOP 0" in Case(tmp_path, "a.mir", f"{run}---\nname: f\nbody: |\n{body}...\n").update(*flags)


@needs_llvm
@pytest.mark.usefixtures("llvm")
def test_run_lines_of_several_kinds_all_get_checks_and_keep_them_fresh(tmp_path):
    runs = {
        "ASM": "llc -mtriple=x86_64 < %s",
        "MIR": "llc -mtriple=x86_64 -stop-after=finalize-isel < %s",
        "IR": "llvm-as < %s | llvm-dis",
        "TEXT": "echo done",
    }
    header = "".join(f"; RUN: {run} | FileCheck %s --check-prefix={prefix}\n" for prefix, run in runs.items())
    case = Case(tmp_path, "a.ll", header + "define i32 @f() {\n  ret i32 77\n}\n")
    assert case.update().count("77") == 4
    case.edit("\n  ret i32 77", "\n  ret i32 78")
    case.text += "define void @g() {\n  ret void\n}\n"
    assert (case.update().count("78"), case.text.count("-LABEL")) == (4, 6)
    assert "; TEXT:      done" in case.text


def test_the_guard_stops_a_kind_that_edits_code(case, capfd, monkeypatch):
    monkeypatch.setattr(IrGenerator, "tidied", lambda _, text: text.replace("i32 %x", "i64 %x"))
    assert "would change lines that are not checks" in case.refusal(capfd, "--force")


def test_the_guard_stops_a_kind_that_takes_every_check_for_its_own(case, capfd, monkeypatch):
    case.edit("\n;\n", "\n;\n; CHECK-NOT: sdiv\n")
    monkeypatch.setattr(IrGenerator, "writes", lambda *_: True)
    assert "this hand-written check would be lost" in case.refusal(capfd)


def test_the_guard_stops_a_kind_that_breaks_yaml(tmp_path, capfd, monkeypatch):
    source = f"#{RUN[1:]}---\nname: f\nbody: |\n  bb.0:\n  bb.1:\n"
    case = Case(tmp_path, "a.mir", source, out=MIR_OUTPUT.format("f"))
    checks = MirGenerator._checks
    monkeypatch.setattr(MirGenerator, "_checks", lambda *words: ("  " + line for line in checks(*words)))
    assert "invalid YAML" in case.refusal(capfd, "--kind=mir", "--tool=cat")
