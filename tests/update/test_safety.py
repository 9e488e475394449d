"""An update never weakens a test and never loses an edit. `cat` stands in for the compiler."""

import errno
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import litcheck

RUN = "; RUN: cat %S/out.ll | FileCheck %s\n"
SOURCE = "define i32 @f(i32 %a) {\n  ret i32 %a\n}\n"
ADD = "define i32 @f(i32 %a) {\n  %b = add i32 %a, 1\n  ret i32 %b\n}\n"
MUL = "define i32 @f(i32 %a) {\n  %b = add i32 %a, 2\n  %c = mul i32 %b, 3\n  ret i32 %c\n}\n"


def update(*words):
    return litcheck.main(["update", "--kind=ir", "--tool=cat", *map(str, words)])


@pytest.fixture
def test(tmp_path):
    """A test with generated checks, whose tool's output has changed since."""
    folder = tmp_path / "a folder"
    folder.mkdir()
    path = folder / "a.ll"
    path.write_text(RUN.replace("%S/out.ll", '"%S/out.ll"').replace("%s", '"%s"') + SOURCE)
    (folder / "out.ll").write_text(ADD)
    assert update(path) == 0
    (folder / "out.ll").write_text(MUL)
    return path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def assert_refused(path, capsys, *phrases):
    before = path.read_bytes()
    assert update(path) == 1
    assert path.read_bytes() == before
    message = capsys.readouterr().err
    assert all(phrase in message for phrase in phrases), message


def test_a_second_run_changes_nothing(test):
    assert update(test) == 0
    first = test.stat()
    assert "= mul i32" in test.read_text()
    assert update(test) == 0
    assert (test.stat().st_ino, test.stat().st_mtime_ns) == (first.st_ino, first.st_mtime_ns)


def test_check_prints_a_diff_and_writes_nothing(test, capsys):
    before = test.read_bytes()
    assert update("--check", test) == 1
    assert "+; CHECK-NEXT:    [[B:%.*]] = mul i32 [[B1]], 3" in capsys.readouterr().out
    assert test.read_bytes() == before
    assert update(test) == update("--check", test) == 0


@pytest.mark.parametrize(
    ("anchor", "handwritten"),
    [
        ("; CHECK-SAME: i32 [[A:%.*]]) {\n", "; CHECK-NOT: sub\n"),
        ("\n;\n", "; CHECK-NOT: sub\n"),
        ("\n;\n", "; CHECK: }\n"),
        ("  ret i32 %a\n}\n", "; CHECK-NOT: @other\n"),
    ],
)
def test_handwritten_checks_stay_in_place_unless_forced(test, anchor, handwritten):
    edit(test, anchor, anchor + handwritten)
    assert update(test) == 0
    assert anchor + handwritten in test.read_text()
    assert update("--check", test) == 0
    assert update("--force", test) == 0
    assert handwritten not in test.read_text()


def test_a_line_loosened_by_hand_stays_while_it_matches(test):
    edit(test, "[[A]], 1\n", "[[A]], {{[13]}}\n")
    test.with_name("out.ll").write_text(ADD.replace("  ret", "  fence seq_cst\n  ret"))
    assert update(test) == 0
    assert "[[A]], {{[13]}}\n; CHECK-NEXT:    fence" in test.read_text()
    test.with_name("out.ll").write_text(ADD.replace(", 1", ", 2"))
    assert update(test) == 0
    assert "[[A]], 2\n" in test.read_text()


def test_a_handwritten_check_that_now_fails_stops_the_update(test, capsys):
    edit(test, "\n;\n", "\n;\n; CHECK: sub\n")
    assert_refused(test, capsys, "would fail", "CHECK: sub")


def test_a_handwritten_file_is_refused(test, capsys):
    test.write_text(RUN + "; CHECK: ret\n" + SOURCE)
    assert_refused(test, capsys, "a.ll:2:", "hand-written", "--force")


def test_a_folder_skips_handwritten_files(test):
    (test.parent / "pyproject.toml").write_text('[tool.litcheck]\nsuffixes = [".ll"]\n')
    other = test.with_name("b.ll")
    other.write_text(text := RUN + "; CHECK: ret\n" + SOURCE)
    assert update(test.parent) == 0
    assert other.read_text() == text
    assert "mul" in test.read_text()


def test_a_conflict_names_the_function_and_lines_and_its_advice_works(test, capsys):
    test.with_name("other.ll").write_text(ADD)
    edit(test, "define i32 @f(i32 %a)", '; RUN: cat "%S/other.ll" | FileCheck "%s" \ndefine i32 @f(i32 %a)')
    advice = ["--check-prefixes=CHECK,CHECK-L2", "--check-prefixes=CHECK,CHECK-L3"]
    assert_refused(test, capsys, "function 'f'", "lines 2, 3", f"line 2: {advice[0]}", f"line 3: {advice[1]}")
    edit(test, '"%s"\n', f'"%s" {advice[0]}\n')
    edit(test, '"%s" \n', f'"%s" {advice[1]}\n')
    assert update(test) == 0
    assert "; CHECK-L2-NEXT:    [[C:%.*]] = mul" in test.read_text()


def test_a_function_that_vanishes_keeps_its_checks(test, capsys):
    test.with_name("out.ll").write_text(ADD.replace("@f", "@g"))
    assert_refused(test, capsys, "function 'f' would lose its checks")


def test_a_failing_tool_leaves_the_file(test, capsys):
    test.with_name("out.ll").unlink()
    assert_refused(test, capsys, "a.ll:2:", "exit", "out.ll")


def test_a_full_disk_leaves_the_file_and_no_litter(test, capsys, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    assert_refused(test, capsys, "No space left")
    assert not [entry for entry in test.parent.iterdir() if entry.name.startswith(".")]


def test_an_edit_made_during_the_update_survives(test, capsys):
    edit(test, "; RUN: cat", '; RUN: echo \'; edited\' >> "%s" && echo > "%t"\n; RUN: cat')
    assert update(test) == 1
    assert "edited during the update" in capsys.readouterr().err
    assert test.read_text().endswith("; edited\n")


def test_run_lines_without_filecheck_are_left_alone(test):
    edit(test, "; RUN: cat", '; RUN: no-such-tool "%s"\n; RUN: cat')
    assert update(test) == 0
    assert '; RUN: no-such-tool "%s"\n' in test.read_text()


def test_checks_of_other_tools_are_left_alone(test):
    edit(test, "; RUN: cat", '; RUN: echo oops | FileCheck "%s" --check-prefix=ERR\n; RUN: cat')
    edit(test, "  ret i32 %a", "; ERR: oops\n  ret i32 %a")
    assert update("--force", test) == 0
    assert "; ERR: oops\n" in test.read_text()


def test_a_function_added_below_the_unused_prefixes_survives(test):
    edit(test, 'FileCheck "%s"', 'FileCheck "%s" --check-prefixes=CHECK,SPARE')
    assert update(test) == 0
    test.write_text(test.read_text() + SOURCE.replace("@f", "@g"))
    test.with_name("out.ll").write_text(MUL + ADD.replace("@f", "@g"))
    assert update(test) == 0
    assert "define i32 @g(i32 %a) {\n; CHECK-LABEL" in test.read_text()
    assert test.read_text().endswith("; SPARE: {{.*}}\n")


@pytest.mark.parametrize(
    "saved_as",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data + b"; caf\xe9 \x0c \xe2\x80\xa8 end\n",
    ],
    ids=["crlf", "bom", "odd bytes"],
)
def test_the_way_a_file_is_saved_survives(test, saved_as):
    twin = test.with_name("twin.ll")
    twin.write_bytes(saved_as(test.read_bytes()))
    assert update(test, twin) == 0
    assert twin.read_bytes() == saved_as(test.read_bytes())


def test_permissions_and_symlinks_survive(test):
    test.chmod(0o750)
    link = test.with_name("link.ll")
    link.symlink_to(test.name)
    assert update(link) == 0
    assert link.is_symlink()
    assert stat.S_IMODE(test.stat().st_mode) == 0o750
    assert "mul" in test.read_text()


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ("--version 6", "--version 9", "a.ll:1: bad UTC_ARGS"),
        ("--version 6", "--frobnicate", "--frobnicate"),
        ("update_test_checks", "update_cc_test_checks", "update_cc_test_checks.py"),
        ("| FileCheck", "| FileCheck --check-prefx=A", "--check-prefx"),
        ("| FileCheck", "| 'FileCheck", "a.ll:2:"),
        ("| FileCheck", "", "no RUN line"),
    ],
)
def test_bad_input_is_named(test, capsys, old, new, phrase):
    edit(test, old, new)
    assert_refused(test, capsys, phrase)


def test_a_missing_file_is_named(tmp_path, capsys):
    assert update(tmp_path / "absent.ll") != 0
    assert "absent.ll" in capsys.readouterr().err


def test_a_kill_leaves_the_file(test):
    edit(test, "; RUN: cat", "; RUN: sh -c 'kill -9 $PPID' > %t\n; RUN: cat")
    before = test.read_bytes()
    script = Path(__file__).parents[2] / "update_checks.py"
    assert subprocess.run([sys.executable, script, test], check=False).returncode == -signal.SIGKILL
    assert test.read_bytes() == before


def test_a_tool_that_writes_a_file_is_run_before_filecheck_reads_it(test):
    edit(test, '"%S/out.ll" | FileCheck "%s"', "%S/out.ll > %t\n; RUN: FileCheck %s --input-file %t")
    assert update(test) == 0
    assert "mul" in test.read_text()


def test_totals_come_last_in_a_log_of_both_streams(test):
    command = [sys.executable, "-m", "litcheck", "update", "--kind=ir", "--tool=cat", "--diff", test.name]
    env = {**os.environ, "PYTHONUNBUFFERED": ""}
    log = subprocess.check_output(command, cwd=test.parent, env=env, stderr=subprocess.STDOUT, text=True)
    assert log.splitlines()[-3:-1] == ["updated: a.ll", "1 updated"]


def test_pytest_updates_only_failing_tests_with_generated_checks(test):
    (test.parent / "pyproject.toml").write_text('[tool.litcheck]\nsuffixes = [".ll"]\nexcludes = ["out.ll"]\n')
    untouched = {
        test.with_name("passing.ll"): test.read_text().partition("; CHECK-NEXT")[0] + "  ret i32 %a\n}\n",
        test.with_name("handwritten.ll"): RUN + "; CHECK: sub\n" + SOURCE,
    }
    for path, text in untouched.items():
        path.write_text(text)
    command = [sys.executable, "-m", "pytest", ".", "--update-checks"]
    done = subprocess.run(command, cwd=test.parent, capture_output=True, text=True, check=False)
    assert "1 failed, 2 passed" in done.stdout
    assert [line for line in done.stdout.splitlines() if line.startswith("updated")] == ["updated: a.ll"]
    assert "mul" in test.read_text()
    assert {path: path.read_text() for path in untouched} == untouched


def test_pytest_keeps_the_checks_of_a_known_failure(test):
    config = '[tool.litcheck]\nname = "s"\nsuffixes = [".ll"]\nexcludes = ["out.ll"]\n'
    (test.parent / "pyproject.toml").write_text(config)
    (test.parent / "known.txt").write_text("# litcheck baseline, version 1\ns :: a.ll\n")
    before = test.read_bytes()
    command = [sys.executable, "-m", "pytest", ".", "--update-checks", "--lit-baseline=known.txt"]
    done = subprocess.run(command, cwd=test.parent, capture_output=True, text=True, check=False)
    assert "1 xfailed" in done.stdout
    assert test.read_bytes() == before


def test_a_handwritten_same_stays(test):
    edit(test, "[[A]], 1\n", "[[A]], 1\n; CHECK-SAME: {{$}}\n")
    assert update(test) == 0
    assert "; CHECK-SAME: {{$}}\n" in test.read_text()


def test_a_function_that_vanishes_keeps_its_checks_at_the_end_of_the_file(test, capsys):
    assert update("--include-generated-funcs", test) == 0
    test.with_name("out.ll").write_text(ADD.replace("@f", "@g"))
    assert_refused(test, capsys, "a.ll:3: function 'f' would lose its checks")


@pytest.mark.parametrize("first", ["define i32 @g() { ret i32 0 }\n", "define i32 @g() {\n  ret i32 0 }\n"])
def test_a_brace_that_shares_its_line_hides_no_function(test, first):
    edit(test, "define i32 @f(i32 %a)", first + "define i32 @f(i32 %a)")
    test.with_name("out.ll").write_text("define i32 @g() {\n  ret i32 0\n}\n" + MUL)
    assert update(test) == update("--check", test) == 0
    assert test.read_text().count("CHECK-LABEL") == 2
    assert "; CHECK-NEXT:    ret i32 0\n" in test.read_text()
    assert "mul" in test.read_text()


@pytest.mark.parametrize(("header", "name"), [('define void @"a b"() {', '"a b"'), ("define void\n@g() {", "g")])
def test_a_function_gets_checks_however_its_header_is_written(test, header, name):
    edit(test, "define i32 @f(i32 %a)", header + "\n  ret void\n}\ndefine i32 @f(i32 %a)")
    test.with_name("out.ll").write_text(f"define void @{name}() {{\n  ret void\n}}\n" + MUL)
    assert update(test) == update("--check", test) == 0
    assert f"{header}\n; CHECK-LABEL: define void @{name}() {{\n; CHECK-NEXT:    ret void\n" in test.read_text()


def test_a_misspelled_function_does_not_freeze_the_file(test, capsys):
    before = test.read_bytes()
    assert update("--function=ff", test) == 1
    assert "--function ff names no function" in capsys.readouterr().err
    assert test.read_bytes() == before


def test_a_folder_keeps_the_checks_of_an_expected_failure(test):
    (test.parent / "pyproject.toml").write_text('[tool.litcheck]\nsuffixes = [".ll"]\n')
    edit(test, "; RUN:", "; XFAIL: *\n; RUN:")
    before = test.read_bytes()
    assert update(test.parent) == update("--check", test.parent) == 0
    assert test.read_bytes() == before
    assert update(test) == 0
    assert "mul" in test.read_text()


def test_a_regex_for_globals_may_have_flags(test):
    test.with_name("out.ll").write_text("@one = global i8 1\n@two = global i8 2\n" + ADD)
    assert update(test, "--check-globals=all", "--global-value-regex", "(?i)ONE") == 0
    assert "; CHECK: @one = global i8 1\n;.\n" in test.read_text()


@pytest.mark.parametrize("command", [["update"], ["update", "--check", "-u"], ["audit"], ["run", "-j1"]])
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"text\r# RUN: echo a | FileCheck %s\r", "LF or CRLF"),
        ("# RUN: echo a | FileCheck %s\n".encode("utf-16"), "UTF-16"),
    ],
    ids=["cr", "utf-16"],
)
def test_a_file_without_readable_lines_is_refused_with_the_cause(tmp_path, capfd, command, data, cause):
    (tmp_path / "pyproject.toml").write_text('[tool.litcheck]\nsuffixes = [".t"]\n')
    (path := tmp_path / "a.t").write_bytes(data)
    assert litcheck.main([*command, str(path)]) != 0
    assert cause in "".join(capfd.readouterr())
    assert path.read_bytes() == data


def test_a_tool_binary_is_never_ignored(test, capsys):
    edit(test, '"%S/out.ll" | FileCheck "%s"', "%S/out.ll > %t\n; RUN: FileCheck %s --input-file %t")
    assert update("--tool-binary=tac", test) == 1
    assert "a.ll:3: --tool-binary" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "template"), [("a.t", "at {}"), ("a.mlir", "%a = op {} %b"), ("a.mlir", "op %b {} %b")]
)
def test_a_loosened_line_of_whole_output_stays_while_it_matches(tmp_path, name, template):
    (path := tmp_path / name).write_text("// RUN: cat %S/out | FileCheck %s\n")
    (output := tmp_path / "out").write_text(template.format("0x12") + "\n")
    assert litcheck.main(["update", str(path)]) == 0
    edit(path, "0x12", "0x{{[[:xdigit:]]+}}")
    output.write_text(template.format("0x3f") + "\nmore\n")
    assert litcheck.main(["update", str(path)]) == litcheck.main(["update", "--check", str(path)]) == 0
    assert "0x{{[[:xdigit:]]+}}" in path.read_text()
    assert "more" in path.read_text()
    output.write_text(template.format("null") + "\n")
    assert litcheck.main(["update", str(path)]) == 0
    assert "null" in path.read_text()


def test_checks_that_would_match_their_own_echo_are_refused(tmp_path, capsys):
    (path := tmp_path / "a.t").write_text(text := "# RUN: cat %s %S/out | FileCheck %s\n")
    (tmp_path / "out").write_text("result\n")
    assert litcheck.main(["update", str(path)]) == 1
    assert "would match themselves" in capsys.readouterr().err
    assert path.read_text() == text
