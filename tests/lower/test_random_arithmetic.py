import subprocess

import pytest

from compiling import CONFIGURATIONS, TRIPLE, compile_text, options_for, verdicts
from llvm_tools import LLVM_BIN, needs_llvm
from random_arithmetic import random_module

FUNCTIONS_EACH = 30
TRIED = [*CONFIGURATIONS, ("gfx950", False), ("gfx1200", True)]


def seeds_of(cpu, global_isel):
    first = 100_000 + FUNCTIONS_EACH * TRIED.index((cpu, global_isel))
    return range(first, first + FUNCTIONS_EACH)


@pytest.mark.parametrize(("cpu", "global_isel"), TRIED)
def test_random_functions_compute_what_the_ir_says(cpu, global_isel):
    text, options = random_module(seeds_of(cpu, global_isel)), options_for(cpu, global_isel)
    compiled = compile_text(text, options)
    assert compiled.failures == {}
    found = verdicts(text, compiled.assembly, options, effort=0.5)
    assert [str(verdict) for verdict in found if verdict.status == "wrong"] == []
    assert sum(verdict.status == "ok" for verdict in found) >= 0.9 * FUNCTIONS_EACH


@needs_llvm
@pytest.mark.parametrize(("cpu", "global_isel"), TRIED)
def test_random_functions_assemble(cpu, global_isel):
    assembly = compile_text(random_module(seeds_of(cpu, global_isel)), options_for(cpu, global_isel)).assembly
    command = [LLVM_BIN / "llvm-mc", f"-triple={TRIPLE}", f"-mcpu={cpu}", "-mattr=-real-true16", "-filetype=null"]
    done = subprocess.run(command, input=assembly, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
