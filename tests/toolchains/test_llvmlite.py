import subprocess
import sys

import pytest

import litcheck
from llvm_tools import LLVM_BIN, needs_llvm

pytest.importorskip("llvmlite")

SOURCE = """\
define float @mad(float %a, float %b, float %c) {
  %slot = alloca float, addrspace(5)
  store volatile float %a, ptr addrspace(5) %slot
  %product = fmul float %a, %b
  %sum = fadd float %product, %c
  %zero = fadd float %sum, 0.0
  ret float %zero
}

define float @"own (mode)"(float %a, float %b) unnamed_addr #0 {
  %quotient = fdiv float %a, %b
  ret float %quotient
}

attributes #0 = { "denormal-fp-math-f32"="ieee,ieee" "target-features"="+xnack" }
"""


def llc(*flags, source=SOURCE, cwd=None):
    """In a process of its own, as the runner calls it."""
    program = "import sys; from litcheck.toolchains.llvmlite import llc; sys.exit(llc(sys.argv[1:]))"
    command = [sys.executable, "-c", program, *flags]
    return subprocess.run(command, input=source, cwd=cwd, capture_output=True, text=True, check=False)


@needs_llvm
@pytest.mark.parametrize(
    "flags",
    [
        "-mtriple=amdgcn-- -mcpu=tahiti -verify-machineinstrs",
        "-mtriple amdgcn-amd-amdhsa -mcpu gfx900 -global-isel -O0 -o -",
        "-mtriple=amdgcn -mcpu=fiji -denormal-fp-math-f32=preserve-sign -enable-no-signed-zeros-fp-math",
        "-mtriple=amdgcn -mcpu=gfx1030 -mattr=+wavefrontsize64 -stress-regalloc 20 -amdgpu-spill-sgpr-to-vgpr=0",
    ],
)
def test_it_prints_what_llc_prints(flags):
    real = subprocess.run([LLVM_BIN / "llc", *flags.split()], input=SOURCE, capture_output=True, text=True, check=True)
    assert llc(*flags.split()).stdout == real.stdout


@pytest.mark.parametrize(
    ("flag", "source", "phrase"),
    [
        ("-no-such-flag", SOURCE, "does not support -no-such-flag"),
        ("-fp-contract=fast", SOURCE, "does not support -fp-contract=fast"),
        ("-stress-regalloc=many", SOURCE, "'many'"),
        ("-mtriple=nonesuch", SOURCE, "nonesuch"),
        ("absent.ll", "", "absent.ll"),
        ("-O2", "\n\ndefine oops", ":3:"),
    ],
)
def test_bad_input_is_named(flag, source, phrase):
    done = llc("-mtriple=amdgcn", flag, source=source)
    assert (done.returncode, done.stdout) == (1, "")
    assert phrase in done.stderr
    assert "Traceback" not in done.stderr


def test_a_named_input_is_compiled_to_a_file(tmp_path):
    (tmp_path / "a.ll").write_text(SOURCE)
    assert llc("-mtriple=amdgcn", "a.ll", cwd=tmp_path).stdout == ""
    assert "mad:" in (tmp_path / "a.s").read_text()


def test_flags_of_one_run_line_do_not_reach_the_next(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.litcheck]\nsuffixes = [".ll"]\n')
    (tmp_path / "a.ll").write_text(
        "; RUN: llc -mtriple=amdgcn -stop-after=finalize-isel < %s | FileCheck %s --check-prefix=MIR\n"
        "; RUN: llc -mtriple=amdgcn < %s | FileCheck %s\n; MIR: V_MUL_F32\n; CHECK: v_mul_f32\n" + SOURCE
    )
    assert litcheck.main(["run", "--toolchain=llvmlite", str(tmp_path)]) == 0
