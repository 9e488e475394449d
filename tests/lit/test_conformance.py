"""Our own suite of lit's features. litcheck and lit 22 must both give each test the verdict written above it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from llvm_tools import LLVM_BIN, needs_llvm

ARCHIVES = Path(__file__).parent / "conformance"
SHARED_WITH_LIT = ["shell", "builtins", "scripts", "configs", "formats"]
ON_WINDOWS = sys.platform == "win32"
OURS = [*SHARED_WITH_LIT, "beyond-lit", *["windows"] * ON_WINDOWS]
# What is not portable: Unix programs that have no stand-in, scripts, and tests of rules that Windows does not share.
NEEDS_POSIX = re.compile(
    r"\b(sh|bash|ln|cp|sed|chmod|umask|ulimit|yes)\b|test .* -a |\$\(\(|my-opt|clang|piped|Inputs/wrapped"
    r"|^source/(quoting|leading-backslash|glob-gives-absolute-paths)\.test"
)
PATHS = ["source", "build"]


def unpack(project, archives):
    """Each `=== VERDICT path` line starts a file. FILE marks one that is not to be run as a test."""
    expected = {}
    for archive in ["suite", *archives]:
        pieces = re.split(r"^=== (\w+) (.*)\n", (ARCHIVES / f"{archive}.txt").read_text(), flags=re.MULTILINE)[1:]
        for verdict, path, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            if ON_WINDOWS and verdict != "FILE" and archive != "windows" and NEEDS_POSIX.search(f"{path}\n{text}"):
                continue
            assert not (project.root / path).exists(), path
            project.write({path: text.encode()})
            if verdict != "FILE":
                expected[path.rpartition("/")[2]] = verdict
                assert sum(1 for _ in project.root.rglob(path.rpartition("/")[2])) == 1, path
    return expected


def by_file_name(codes):
    return {re.split("/| :: ", name)[-1]: code for name, code in codes.items()}


def test_litcheck_run_gives_the_verdicts(project):
    expected = unpack(project, OURS)
    done = project.run("-Dgiven=yes", "-j2", paths=PATHS)
    assert done.codes, done.output
    assert by_file_name(done.codes) == expected
    assert len(done.codes) == len(expected)
    assert "Traceback" not in done.output


def test_pytest_gives_the_verdicts(project):
    expected = unpack(project, OURS)
    done = project.pytest("--lit-param=given=yes", "--junitxml=report.xml", *PATHS)
    outcomes = {"PASS": None, "FLAKYPASS": None, "UNSUPPORTED": "pytest.skip", "XFAIL": "pytest.xfail"}
    outcomes["TOLERATED"] = None  # a format's own code
    found = {
        ".".join(case.get("name").split(".")[-2:]).replace(
            "python.test_not_for_import", "test_not_for_import.py"
        ): case[0].get("type", case[0].tag) if len(case) else None
        for case in ElementTree.parse("report.xml").iter("testcase")
    }
    assert found == {name: outcomes.get(verdict, "failure") for name, verdict in expected.items()}
    assert "Traceback" not in done.output


@needs_llvm
def test_lit_22_gives_the_verdicts(project):
    if not (LLVM_BIN / "lit").exists():
        pytest.skip("this LLVM has no lit")
    expected = unpack(project, SHARED_WITH_LIT)
    environment = {**os.environ, "PATH": f"{LLVM_BIN}{os.pathsep}{os.environ['PATH']}"}
    command = [LLVM_BIN / "lit", "-j2", "-Dgiven=yes", "-o", "report.json", *PATHS]
    subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=600)
    tests = json.loads(Path("report.json").read_text())["tests"]
    assert by_file_name({test["name"]: test["code"] for test in tests}) == expected
