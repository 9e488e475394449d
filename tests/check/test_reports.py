"""From a verdict to a bug report: exit statuses, blame, replays, RUN lines and reduction."""

import json
import re
import shlex
import sys

import pytest

from llvm_tools import LLVM_BIN, needs_llvm
from wavecc.cli import main

FLAGS = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"]
DIFFERENCE = "define i32 @f(i32 %a, i32 %b) {\n  %r = sub i32 %a, %b\n  ret i32 %r\n}\n"
SUM_CODE = "f:\n\tv_add_u32 v2, v0, v1\n\tv_mov_b32 v0, v2\n\ts_setpc_b64 s[30:31]\n"
UNJUDGED = "define i32 @g(i32 %a) {\n  %t = udiv i32 %a, 0\n  ret i32 %t\n}\n"
needs_scripts = pytest.mark.skipif(sys.platform == "win32", reason="the faulty llc is a shell script")


@pytest.fixture
def wavecc(tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, files=None):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())
        return main(words), *capfd.readouterr()

    return run


@pytest.fixture
def faulty_llc(tmp_path):
    """It adds where it should subtract."""
    script = tmp_path / "faulty llc"
    script.write_text(f'#!/bin/sh\n{shlex.quote(str(LLVM_BIN / "llc"))} "$@" | sed s/v_sub_u32/v_add_u32/\n')
    script.chmod(0o755)
    return f"--llc={script}"


@pytest.mark.parametrize(
    ("text", "more", "status"),
    [
        (DIFFERENCE, ["--strict"], 0),
        (DIFFERENCE + UNJUDGED, [], 0),
        (DIFFERENCE + UNJUDGED, ["--strict"], 1),
        (UNJUDGED, [], 1),
        ("", [], 1),
        (DIFFERENCE + "define x86_stdcallcc void @h() {\n  ret void\n}\n", [], 1),
    ],
    ids=["ok", "one skipped", "strict", "all skipped", "empty", "not compiled"],
)
def test_exit_status(wavecc, text, more, status):
    assert wavecc("check", "f.ll", *FLAGS, *more, files={"f.ll": text})[0] == status


def test_a_wrong_verdict_names_the_line_and_a_command_that_replays_it(wavecc):
    _, line, _ = wavecc(
        "check", "my f.ll", *FLAGS, "--asm=f.s", "--seed=3", files={"my f.ll": DIFFERENCE, "f.s": SUM_CODE}
    )
    verdict, replay = line.split("; replay: ")
    assert verdict.endswith("made at line 2, 'v_add_u32 v2, v0, v1'")
    status, output, _ = wavecc(*shlex.split(replay)[1:])
    again, first, *rest = output.splitlines()
    assert (status, again, len(rest)) == (1, verdict, 2)
    assert first.endswith(f"; v2 = {re.search(r'the result is (0x[0-9a-f]+)', verdict)[1]}")


@pytest.mark.parametrize(("arguments", "status"), [([5, 0], 0), ([None, 0], 0), ([5, 1], 1)])
def test_given_arguments_are_the_only_ones_tried(wavecc, arguments, status):
    words = "check", "f.ll", *FLAGS, "--asm=f.s", "--args", json.dumps(arguments)
    assert wavecc(*words, files={"f.ll": DIFFERENCE, "f.s": SUM_CODE})[0] == status


def test_a_given_launch_shape_is_kept(wavecc):
    text = """define amdgpu_kernel void @f(ptr addrspace(1) %out) {
    entry:
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %is_late = icmp ugt i32 %id, 7
      br i1 %is_late, label %late, label %done
    late:
      store i32 1, ptr addrspace(1) %out
      br label %done
    done:
      ret void
    }"""
    assert (
        wavecc("check", "f.ll", *FLAGS, "--workgroup-size=8", files={"f.ll": text})[1] == "partial f: %late never ran\n"
    )
    assert wavecc("check", "f.ll", *FLAGS, "--workgroup-size=9")[1] == "ok f\n"


RUN_LINES = """; RUN: llc -mtriple=amdgcn -mcpu gfx900 \\\r
; RUN:   -enable-misched=0 < %s | FileCheck %s\r
; RUN: llc -mtriple=amdgcn -mcpu=gfx1030 %s -o %t.s && FileCheck %s < %t.s\r
; RUN: llc -mtriple=amdgcn -mcpu=gfx1100 -stop-after=finalize-isel < %s\r
; RUN: not llc -mtriple=amdgcn -mcpu=none < %s\r
; RUN: llc -mtriple=r600 < %s\r
"""


@needs_llvm
@needs_scripts
def test_run_lines_give_the_flags_and_a_baseline_excuses_known_faults(wavecc, faulty_llc):
    words = "check", "--run-lines", "tests", faulty_llc
    status, output, _ = wavecc(*words, files={"tests/a b.ll": RUN_LINES + DIFFERENCE, "tests/other.ll": "; RUN: true"})
    wrong, right = output.splitlines()
    assert status == 1
    assert wrong.startswith("wrong f (tests/a b.ll -mtriple=amdgcn -mcpu=gfx900 -enable-misched=0): with")
    assert right == "ok f (tests/a b.ll -mtriple=amdgcn -mcpu=gfx1030)"
    assert wavecc(*shlex.split(wrong.split("; replay: ")[1])[1:])[1].startswith("wrong f: with")
    assert wavecc(*words, "--baseline=known", "--write-baseline")[0] == 0
    assert wavecc(*words, "--baseline=known")[0] == 0
    assert wavecc(*words, "--baseline=known", files={"tests/new.ll": RUN_LINES + DIFFERENCE})[0] == 1
    assert "@f is no longer wrong" in wavecc(*words, f"--llc={LLVM_BIN / 'llc'}", "--baseline=known")[2]


@needs_llvm
@pytest.mark.parametrize(("flags", "status"), [("-mcpu=gfx1250", 0), ("-mcpu=gfx900 -no-such-flag", 1)])
def test_a_run_line_fails_the_run_if_llc_fails_but_not_if_its_processor_is_unknown(wavecc, flags, status):
    lines = "".join(f"; RUN: llc -mtriple=amdgcn {each} < %s\n" for each in ("-mcpu=gfx900", flags))
    found = wavecc("check", "--run-lines", "f.ll", f"--llc={LLVM_BIN / 'llc'}", files={"f.ll": lines + DIFFERENCE})
    assert found[0] == status
    assert flags in found[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["check", "--run-lines", "f.ll"], "no RUN line"),
        (["check", "--run-lines", "f.ll", "-mcpu=gfx900"], "-mcpu has no place"),
        (["check", "f.ll", *FLAGS, "--baseline=known"], "needs -run-lines"),
        (["check", "f.ll", *FLAGS, "--llc=no-such-llc"], "no-such-llc"),
        (["reduce", "f.ll", *FLAGS], "nothing to reduce"),
    ],
)
def test_misuse_is_named(wavecc, words, message):
    status, _, errors = wavecc(*words, files={"f.ll": DIFFERENCE})
    assert status == 1
    assert message in errors


@needs_llvm
@needs_scripts
def test_reduce_keeps_only_what_is_wrong(wavecc, faulty_llc):
    text = DIFFERENCE.replace("ret i32 %r", "%s = xor i32 %r, 77\n  ret i32 %s") + UNJUDGED
    tool = f"--llvm-reduce={LLVM_BIN / 'llvm-reduce'}"
    status, output, _ = wavecc("reduce", "f.ll", *FLAGS, faulty_llc, tool, files={"f.ll": text})
    verdict, reduced = output.split("\n", 1)
    assert (status, verdict[:10]) == (0, "; wrong f:")
    assert [word in reduced for word in ("sub i32", "xor", "@g")] == [True, False, False]
