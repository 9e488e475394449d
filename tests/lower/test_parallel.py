"""Work that is shared among processes gives what one process does."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from wavecc.errors import CompileError
from wavecc.processes import side_by_side, spread, usable_cores

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="other systems use one process"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]
RULES = Path(__file__).parents[2] / "suites/CodeGen/AMDGPU/rules"
CALLS = """
@shared = addrspace(3) global i32 poison
define fp128 @refused(fp128 %x) { %y = fmul fp128 %x, %x ret fp128 %y }
define void @callee(i32 %x) { store i32 %x, ptr addrspace(3) @shared ret void }
define amdgpu_kernel void @kernel(i32 %x) { call void @callee(i32 %x) ret void }
"""


def wavecc(*words, given):
    command = [sys.executable, "-c", "from wavecc.cli import console; console()", *words, "-mtriple=amdgcn-amd-amdhsa"]
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("words", [("llc", "-mcpu=gfx1100", "-keep-going"), ("opt", "-S", "-passes=instsimplify")])
@pytest.mark.parametrize("ending", [CALLS, "define void @broken("], ids=["calls", "broken"])
def test_the_number_of_processes_changes_nothing(words, ending):
    text = (RULES / "integers.ll").read_text() + ending
    alone = wavecc(*words, "-j1", given=text)
    assert "@kernel" in alone[1] if ending is CALLS else "error: " in alone[2]
    assert wavecc(*words, given=text) == alone


def test_functions_that_are_simplified_apart_share_attribute_groups_and_block_numbers():
    def long(name, attribute):
        sums = "".join(f"%x{n + 1} = add i32 %x{n}, {n % 2}\n" for n in range(1500))
        start = f"define ptr @{name}(i32 %x0) {{\n%1 = add i32 %x0, 0\nbr label %2\n2:\n{sums}"
        return f"{start}call void @sink(i32 %x1500) {attribute}\nret ptr blockaddress(@{name}, %2)\n}}\n"

    text = "declare void @sink(i32) nounwind\n" + long("a", "cold") + long("b", "nobuiltin") + long("c", "cold")
    words = "opt", "-S", "-passes=instsimplify"
    shared = wavecc(*words, given=text)
    assert shared == wavecc(*words, "-j1", given=text)
    assert all(each in shared[1] for each in ("blockaddress(@c, %1)", "#1 = { cold }", "#2 = { nobuiltin }"))


def test_results_keep_their_order_and_small_jobs_stay_here():
    def run(least_cost):
        return spread(lambda item: (item, os.getpid()), "abcd", [1, 9, 5, 5], 2, least_cost)

    assert [item for item, _ in run(5)] == [*"abcd"]
    assert [len({process for _, process in run(cost)}) for cost in (5, 50)] == [2, 1]


def test_a_child_that_fails_or_dies_is_an_error():
    with pytest.raises(ZeroDivisionError):
        side_by_side(int, [lambda: 1 // 0])
    with pytest.raises(CompileError, match="died"):
        side_by_side(int, [lambda: os._exit(1)])


def test_a_process_with_threads_never_forks():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(usable_cores).result() == 1
