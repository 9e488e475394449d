"""Each command, end to end, with nothing but Python. These also run on Windows."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import litcheck

PARENT = """
    import os, subprocess, sys, time
    if len(sys.argv) == 1:
        subprocess.Popen([sys.executable, __file__, "child"], env={"SYSTEMROOT": os.environ.get("SYSTEMROOT", "")})
    with open(sys.argv[-1] if sys.argv[1:] else "parent", "w") as file:
        print(os.getpid(), file=file)
    time.sleep(600)
"""
ADD = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}\n"
ENDING = ".exe" * (sys.platform == "win32")


def test_a_timeout_kills_children_and_grandchildren(project):
    project.suite({"a.test": "RUN: %python Inputs/tree.py", "b.test": "RUN: echo", "Inputs/tree.py": PARENT})
    assert project.run("--timeout=8", "-j2").codes == {"a.test": "TIMEOUT", "b.test": "PASS"}
    project.assert_ends(project.pid_in("parent"))
    project.assert_ends(project.pid_in("child"))


def test_reaching_the_most_failures_stops_the_running_tests(project):
    wait = (
        "import os, time\nwhile not (os.path.exists('child') and os.path.getsize('child')): time.sleep(0.05)\nexit(1)"
    )
    files = {"Inputs/tree.py": PARENT, "Inputs/wait.py": wait}
    project.suite({"a.test": "RUN: %python Inputs/tree.py", "b.test": "RUN: %python Inputs/wait.py", **files})
    assert project.run("--max-failures=1", "-j2").codes == {"b.test": "FAIL"}
    project.assert_ends(project.pid_in("child"))


def test_linked_programs_run_from_a_folder_with_a_space(project):
    project.suite({"a.test": b"RUN: echo a | FileCheck %s\r\nCHECK: a\r\n"})
    assert litcheck.main(["link", "my bin"]) == litcheck.main(["link", "my bin"]) == 0

    def run(name, *arguments, data=b""):
        return subprocess.run([Path("my bin", name + ENDING).resolve(), *arguments], input=data, capture_output=True)

    assert run("FileCheck", "a.test", data=b"\x1aa\r\n").returncode == 0
    assert (
        b"a.test:2:8: error: CHECK: expected string not found in input\n"
        in run("FileCheck", "a.test", data=b"b").stderr
    )
    assert run("not", sys.executable, "-c", "exit(2)").returncode == 0
    assert run("count", "2", data=b"a\r\nb\n").returncode == 0
    assert b"PASS: demo :: a.test" in run("lit", ".").stdout


def test_pytest_runs_a_suite_beside_python_tests_in_two_processes(project):
    files = {"sub/a.test": "RUN: echo é | FileCheck %s\nCHECK: é", "sub/b.test": "RUN: echo é | FileCheck %s\nCHECK: →"}
    project.suite({**files, "test_python.py": "def test_python(): pass"})
    done = project.pytest("-n2", "--lit-timeout=60", ".", plugins=["xdist.plugin"], errors="replace")
    assert "1 failed, 2 passed" in done.output
    assert "expected string not found in input" in done.output


def test_a_failure_is_shown_whatever_the_encoding_of_the_output(project):
    project.suite({"a.test": "RUN: echo → | FileCheck %s\nCHECK: ←"})
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    output = project.start("litcheck", "run", "--html=a.html", ".", env=environment, errors="replace").communicate()[0]
    assert "Failed: 1" in output
    assert "←" in Path("a.html").read_text(encoding="utf-8")


def test_a_tool_that_cannot_be_warm_still_runs(project):
    project.suite({"a.test": "RUN: %python -c pass\n" * 3 + "RUN: litcheck --version"})
    done = project.run("-v", "--warm=all")
    assert done.codes == {"a.test": "PASS"}
    assert ("started cold: Windows cannot fork" in done.output) == (sys.platform == "win32")


def test_update_keeps_line_ends_and_audit_reads_the_result(project, capfd):
    pytest.importorskip("llvmlite")
    text = f"; RUN: opt -passes=instsimplify -S < %s | FileCheck %s\n{ADD}"
    files = {"unix.test": text.encode(), "sub/windows.test": text.replace("\n", "\r\n").encode()}
    project.suite(files, "config.litcheck_toolchain = 'wavecc'")
    assert litcheck.main(["update", "-j2", "--kind=ir", "."]) == 0, capfd.readouterr()
    unix, windows = (Path(name).read_bytes() for name in files)
    assert b"; CHECK-NEXT:    ret i32 [[X]]\n" in unix
    assert windows == unix.replace(b"\n", b"\r\n")
    assert project.run("-j2").codes == dict.fromkeys(files, "PASS")
    assert litcheck.main(["audit", "."]) == 0
    project.write({"sub/typo.test": "; RUN: echo a | FileCheck %s\n; CHECK: a\n; CHECK-NXT: b\n"})
    assert litcheck.main(["audit", "sub"]) == 1
    assert "CHECK-NXT" in capfd.readouterr().out


def test_wavecc_compiles_and_checks(project):
    pytest.importorskip("llvmlite")
    project.write({"a.ll": ADD.replace(", 0", ", 7")})
    target = "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"
    command = [sys.executable, "-c", "import sys, wavecc.cli; sys.exit(wavecc.cli.console())"]
    subprocess.run([*command, "llc", *target, "a.ll", "-o", "a.s"], check=True)
    assert b"v_add_u32_e32 v0, 7, v0\n" in Path("a.s").read_bytes()
    assert subprocess.check_output([*command, "check", *target, "a.ll"]).startswith(b"ok f")
