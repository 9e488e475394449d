"""The example kernels give their known answers on the emulator."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from llvm_tools import LLVM_BIN, needs_llvm

EXAMPLES = Path(__file__).parents[2] / "examples"


def script(*options):
    return subprocess.run([sys.executable, EXAMPLES / "run.py", *options], capture_output=True, text=True, check=False)


def executed(*options):
    done = script(*options)
    assert done.returncode == 0, done.stdout + done.stderr
    return {name: [int(count) for count in counts] for name, *counts in map(str.split, done.stdout.splitlines()[1:])}


@pytest.mark.parametrize("options", ["--cpu=tahiti", "--cpu=fiji --global-isel", "--cpu=gfx1010 --global-isel"])
def test_every_kernel_gives_its_answer(options):
    assert executed(*options.split()).keys() == {source.stem for source in EXAMPLES.glob("*.cl")}


@pytest.mark.parametrize("options", ["--cpu=gfx942", "--cpu=gfx1100", "--cpu=gfx1201 --global-isel"])
def test_matrix_instructions_give_their_answer_too(options):
    assert executed(*options.split()).keys() == {source.stem for source in EXAMPLES.rglob("*.cl")}


@needs_llvm
def test_llcs_code_gives_the_same_answers():
    counts = executed("--cpu=gfx942", f"--llc={LLVM_BIN / 'llc'}")
    assert all(ours > 0 and theirs > 0 for ours, theirs in counts.values())


@pytest.mark.skipif(not shutil.which("false"), reason="`false` stands in for an llc that crashes")
def test_a_kernel_on_which_llc_fails_does_not_hide_the_others():
    done = script("--llc=false")
    of_llc = {name: theirs for name, _, theirs in map(str.split, done.stdout.splitlines()[1:])}
    assert of_llc == {source.stem: "FAILED" for source in EXAMPLES.glob("*.cl")}
    assert done.returncode == 1 and "Traceback" not in done.stderr


def test_a_missing_llc_is_named():
    done = script("--llc=no-such-llc")
    assert done.returncode == 2 and "cannot find no-such-llc" in done.stderr
