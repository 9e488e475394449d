"""The flags that LLVM's builds and its CI pass, and standard streams that fail."""

import base64
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import litcheck

MIXED = {"d/good.test": "RUN: echo", "d/bad.test": "RUN: not echo é", "off.test": "REQUIRES: x\nRUN: echo"}


def test_reports_for_result_db_and_trace_viewers(project):
    project.suite(MIXED)
    project.run("--resultdb-output=db.json", "--time-trace-output=trace.json")
    rows = {row["testId"]: row for row in json.loads(Path("db.json").read_text())["tests"]}
    assert {name: (row["status"], row["expected"]) for name, row in rows.items()} == {
        "demo :: d/good.test": ("PASS", True),
        "demo :: d/bad.test": ("FAIL", False),
        "demo :: off.test": ("SKIP", True),
    }
    [artifact] = rows["demo :: d/bad.test"]["artifacts"].values()
    assert "not echo é" in base64.b64decode(artifact["contents"]).decode()
    first, second = sorted(json.loads(Path("trace.json").read_text())["traceEvents"], key=lambda event: event["ts"])
    assert {first["name"], second["name"]} == {"demo :: d/good.test", "demo :: d/bad.test"}
    assert first["ts"] == 0 < second["ts"]
    assert first["pid"] == second["pid"] > 0


def test_unique_report_names_never_overwrite(project):
    project.suite(MIXED)
    for _ in range(2):
        litcheck.main(["run", "--xunit-xml-output=results.xml", "--use-unique-output-file-name", "."])
    assert ["<failure>" in path.read_text() for path in Path().glob("results*.xml")] == [True, True]
    assert not Path("results.xml").exists()


def test_relative_paths_in_the_summary(project):
    project.suite(MIXED)
    assert f"Failed Tests (1):\n  {Path('d/bad.test')}\n" in project.run("-r").output


def test_used_features_are_listed(project):
    project.suite({"a.test": "REQUIRES: b && !a\nXFAIL: *, target={{x.*}}", "b.test": "UNSUPPORTED: a || (c)"})
    assert project.run("--show-used-features").output == "a b c target={{x.*}}\n"


@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize(
    ("flags", "config"), [(["--per-test-coverage"], ""), ([], "lit_config.per_test_coverage = True")]
)
def test_each_run_line_gets_its_own_profile(project, flags, config, external):
    show = """RUN: %python -c "import os; print(os.environ['LLVM_PROFILE_FILE'])" >> %t\n"""
    test = f"{show * 2}RUN: FileCheck %s < %t\nCHECK: a b0.profraw\nCHECK-NEXT: a b1.profraw"
    project.suite({"a b.test": test}, f"config.test_format = lit.formats.ShTest({external})\n{config}")
    assert project.run(*flags).codes == {"a b.test": "PASS"}


def test_no_execute_shows_the_expanded_lines(project):
    project.suite({"a.test": "DEFINE: %{n} = 7\nRUN: echo %{n} > %S/made"})
    done = project.run("--no-execute", "-a")
    assert f"# RUN: at line 2\necho 7 > {project.root}/made\n" in done.output
    assert not Path("made").exists()


@pytest.mark.parametrize(
    "line", ["diff %t %S/Inputs/want", "diff -u %S/Inputs/want %t", "diff --strip-trailing-cr %t %S/Inputs/want"]
)
def test_update_tests_accepts_the_output_that_diff_rejected(project, line):
    project.suite({"a.test": f"RUN: echo new > %t\nRUN: {line}", "Inputs/want": "old\n"})
    assert project.run().status == 1
    assert Path("Inputs/want").read_text() == "old\n"
    done = project.run("--update-tests")
    assert done.status == 1
    assert "--update-tests: copied" in done.output
    assert project.run().status == 0


def test_update_tests_replaces_one_part_of_a_split_file(project):
    head = b"RUN: split-file %s %t\r\nRUN: diff %t/want %S/Inputs/got\r\n#--- want\r\n"
    tail = b"#--- given\r\nkept \xff\r\n"
    project.suite({"a.test": head + b"old\r\n" + tail, "Inputs/got": "new\nlines\n"})
    project.run("--update-tests")
    assert Path("a.test").read_bytes() == head + b"new\nlines\n" + tail
    project.write({"Inputs/got": "#--- other\n"})
    assert "holds a separator" in project.run("--update-tests").output
    assert Path("a.test").read_bytes() == head + b"new\nlines\n" + tail


@pytest.mark.parametrize(
    "test",
    [
        "XFAIL: *\nRUN: echo new > %t\nRUN: diff %t %S/Inputs/want",
        "RUN: diff %S/Inputs/other %S/Inputs/want",
        "RUN: echo old > %t\nRUN: not diff %t %S/Inputs/want\nRUN: echo",
        "RUN: echo new > %t\nRUN: diff %t %S/Inputs/want || echo; not echo",
    ],
)
def test_update_tests_changes_nothing_in_doubt(project, test):
    project.suite({"a.test": test, "Inputs/want": "old\n", "Inputs/other": "other\n"})
    done = project.run("--update-tests")
    assert "copied" not in done.output
    assert (Path("Inputs/want").read_text(), Path("Inputs/other").read_text()) == ("old\n", "other\n")


def test_update_tests_regenerates_checks_and_asks_the_config_s_updaters(project):
    config = """
        config.substitutions.append(("%word", lit_config.params["word"]))
        lit_config.test_updaters.append(lambda ran, test, commands: f"{ran.command.args} of {test.getFullName()}")
    """
    project.suite({"a.test": "# RUN: echo %word | FileCheck %s\n", "b.test": "RUN: count 1"}, config)
    assert litcheck.main(["update", "-Dword=old", "--kind=text", "a.test"]) == 0
    assert "['count', '1'] of demo :: b.test" in project.run("-Dword=new", "--update-tests").output
    assert project.run("-Dword=new").codes == {"a.test": "PASS", "b.test": "FAIL"}


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("redirect", [">/dev/full", ">&-"])
@pytest.mark.parametrize("command", ["-m litcheck run .", "-m litcheck audit .", "-m litcheck --version", "bin/lit ."])
def test_a_full_or_closed_stdout_gives_a_message(project, command, redirect):
    project.suite({"a.test": "RUN: echo a | FileCheck %s\nCHECK: a\nCHECK-NXET: b"})
    litcheck.main(["link", "bin"])
    done = subprocess.run(f"{shlex.quote(sys.executable)} {command} {redirect}", shell=True, capture_output=True)
    assert done.returncode == 2
    assert done.stderr.decode().startswith("litcheck: error: cannot write the output: ")
    assert done.stderr.count(b"\n") == 1


def test_a_run_line_keeps_its_bytes_in_an_ascii_locale(project):
    project.suite({"a.test": "RUN: echo café | FileCheck %s\nCHECK: café"})
    environment = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "Passed: 1" in project.start("litcheck", "run", ".", env=environment).communicate()[0]
