"""Suites whose format is `ShTest(True)`."""

from pathlib import Path

import pytest

from litcheck.lit.shell.bash.plain import parse_if_plain

BASH = "config.test_format = lit.formats.ShTest(True)"


@pytest.mark.parametrize(
    "text",
    [
        "clang -### a.c 2>&1 | FileCheck a.c --implicit-check-not={{.}} -DA='$b'",
        r"""rm -rf a/* && mkdir -p a ; cd a || echo "\$ a$" \; 1> b""",
        "export A=1 B=2",
        "tool >& log",
        "",
    ],
)
def test_common_lines_need_no_bash(text):
    assert parse_if_plain([text], {})


@pytest.mark.parametrize(
    "text",
    [
        *["a $B", 'a "$B"', "a `b`", "(a)", "a &", "a ;", "A=1 a", "! a | b", "a |& b", "a # b", "a ~", "a b=~/c"],
        *["a {b,c}", "a {1..3}", "a [bc]", "a 3> b", "a >&3", "a &>> b", "a <<< b", "a > /dev/stderr", "a > b*", "a\\"],
        *["cd", "cd -", "cd a | b", "export A", "export CDPATH=a", "umask 1", "exit", "if a; then b; fi", "a {fd}>b"],
    ],
)
def test_what_only_bash_understands_is_left_to_it(text):
    assert parse_if_plain(["true", text], {}) is None


def test_settings_that_change_bash_are_left_to_it():
    assert parse_if_plain(["a"], {"BASH_ENV": "b"}) is None
    assert parse_if_plain(["a *"], {"LANG": "de_DE.UTF-8"}) is None
    assert parse_if_plain(["a"], {"LANG": "de_DE.UTF-8"})


@pytest.mark.parametrize("last", ["no-such-tool", "sort < missing", "echo $((1 / 0))"])
def test_no_command_runs_twice(project, last):
    project.suite({"a.test": f"RUN: sh -c 'echo ran >> log'\nRUN: {last}"}, BASH)
    assert project.run().codes == {"a.test": "FAIL"}
    assert Path("log").read_text() == "ran\n"


def test_a_server_can_be_started_on_one_line_and_stopped_on_another(project):
    project.suite({"a.test": "RUN: sh -c 'sleep 600 & echo $! > pid'\nRUN: xargs kill < pid"}, BASH)
    assert project.run("--timeout=60").codes == {"a.test": "PASS"}


def test_a_writer_whose_reader_left_dies_as_in_bash(project):
    project.suite({"a.test": "RUN: seq 1000000 | head -n 1"}, BASH)
    assert project.run().codes == {"a.test": "FAIL"}


def test_a_script_fails_as_readably_as_any_other_test(project):
    lines = "RUN: word=two; echo first >&2\nRUN: (echo one; echo $word) | FileCheck %s\nRUN: echo third\n"
    project.suite({"a.test": f"{lines}CHECK: one\nCHECK-NEXT: three\n"}, BASH)
    output = project.run().output
    assert "a.test:2: this RUN line failed\n  (echo one; echo $word) | FileCheck" in output
    assert "    5        - three\n          2  + two\n" in output
    assert "first" not in output
    log = project.run("-v").output
    assert log.index("at line 1") < log.index("| first") < log.index("at line 2")
    assert "third" not in log.partition("<<<<<<")[0]


def test_a_script_can_read_a_file_into_its_line(project):
    project.suite({"a.test": "RUN: echo a > %t\nRUN: test %{readfile:%t} = a", "b.test": "RUN: : %{readfile:%t}"}, BASH)
    assert project.run().codes == {"a.test": "PASS", "b.test": "FAIL"}
