"""Our own test files on every generation, from llc and from both selectors.

The checker places arguments by wavecc's conventions, so that llc's code passes shows the conventions to be the same.
"""

import re
import subprocess
from pathlib import Path

import pytest

from llvm_tools import LLVM_BIN, needs_llvm
from wavecc.check.checker import check_module
from wavecc.ir.reader import read_module
from wavecc.isa.processors import make_target
from wavecc.options import Options
from wavecc.pipeline import compile_module

SUITE = Path(__file__).parents[2] / "suites/CodeGen/AMDGPU"
CPUS = ("tahiti", "hawaii", "fiji", "gfx900", "gfx1010", "gfx1100")


def read(path):
    text = path.read_text("utf-8")
    return read_module(text, triple=re.search(r"-mtriple=(\S+)", text)[1])


def statuses(path, assembly, options):
    verdicts = list(check_module(read(path), assembly, options, effort=0.2))
    assert [str(verdict) for verdict in verdicts if verdict.status == "wrong"] == []
    return [verdict.status for verdict in verdicts]


@needs_llvm
@pytest.mark.parametrize("path", sorted(SUITE.glob("abi/*.ll")), ids=lambda path: path.stem)
@pytest.mark.parametrize(("cpu", "global_isel"), [("tahiti", 0), ("tahiti", 1), ("gfx900", 0), ("gfx1100", 0)])
def test_llcs_code_follows_our_conventions(path, cpu, global_isel):
    triple = read(path).triple
    flags = [f"-mtriple={triple}", f"-mcpu={cpu}", f"-global-isel={global_isel}", "-mattr=-real-true16"]
    done = subprocess.run([LLVM_BIN / "llc", *flags, path, "-o", "-"], capture_output=True, text=True, check=True)
    assert set(statuses(path, done.stdout, Options(make_target(triple, cpu), bool(global_isel)))) == {"ok"}


@pytest.mark.parametrize(
    "path",
    [path for name in ("abi", "memory", "shaders") for path in sorted(SUITE.glob(f"{name}/*.ll"))],
    ids=lambda path: path.stem,
)
@pytest.mark.parametrize("cpu", CPUS)
def test_global_isel_is_right_on_every_generation(path, cpu):
    options = Options(make_target(read(path).triple, cpu), global_isel=True, verify=True)
    compiled = compile_module(read(path), options)
    assert all(re.search("no flat address space|not supported on subtarget", why) for why in compiled.failures.values())
    assert "ok" in statuses(path, compiled.assembly, options)
