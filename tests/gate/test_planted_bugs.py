"""A compiler bug must fail `.ci/gate`, even after the checks are regenerated with the buggy compiler."""

import compileall
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


class Checkout:
    """A copy of the compiler and the gate, with one test file for a suite."""

    def __init__(self, folder, test):
        self.folder = folder
        shutil.copytree(ROOT / "compiler", folder / "compiler")
        shutil.copytree(ROOT / ".ci", folder / ".ci")
        (folder / "suites").mkdir()
        for name in ("lit.cfg.py", test):
            shutil.copy(ROOT / "suites" / name, folder / "suites")

    def edit(self, path, old, new):
        source = self.folder / "compiler/wavecc" / path
        text = source.read_text()
        assert text.count(old) == 1, f"{path} has changed: plant this fault in another way"
        source.write_text(text.replace(old, new))

    def keep_rules(self, name):
        """Proving every rule again for each bug would take too long."""
        for path in (self.folder / "compiler/wavecc/simplify/rules").glob("*.rules"):
            if path.name != name:
                path.write_text("")

    def run(self, *command):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = {**os.environ, "PATH": path, "PYTHONPATH": str(self.folder / "compiler")}
        environment.pop("GITHUB_ACTIONS", None)
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False)

    def gate_after_regenerating(self):
        assert self.run("litcheck", "update", "suites").returncode == 0
        done = self.run("bash", ".ci/gate")
        return done.returncode, done.stdout + done.stderr


@pytest.fixture(scope="module")
def bytecode():
    """Or else each copy of the compiler compiles all of it again."""
    compileall.compile_dir(ROOT / "compiler", quiet=1)


@pytest.fixture
def checkout(tmp_path, bytecode):
    def make(test):
        made = Checkout(tmp_path / "checkout", test)
        made.keep_rules("arithmetic.rules")
        return made

    return make


def test_the_gate_passes_without_a_bug(checkout):
    status, output = checkout("CodeGen/AMDGPU/spill/sgprs-to-lanes.ll").gate_after_regenerating()
    assert status == 0, output


def test_a_wrong_fold(checkout):
    buggy = checkout("Transforms/InstSimplify/arithmetic.ll")
    buggy.edit("simplify/rules/arithmetic.rules", "sub(add(x, y), y) => x", "sub(add(x, y), y) => y")
    status, output = buggy.gate_after_regenerating()
    assert status == 1
    assert "refuted sub_of_add" in output


# Each: a test of the suite, a file of the compiler, its text, the faulty text, and words of the `wrong` verdict.
FAULTS = {
    "no barrier": (
        "memory/ordering",
        "translate/intrinsics/launch.py",
        '"s_barrier", effect',
        '"s_icache_inv", effect',
        "",
    ),
    "no wait at a release": (
        "memory/ordering",
        "translate/memory_model.py",
        'else "")\n        _wait(g, scope)',
        'else "")',
        "may still be in flight",
    ),
    "no write-back at a release": (
        "memory/ordering",
        "translate/memory_model.py",
        "at_scope(caches(g.target).release, scope)",
        '""',
        "is not written back",
    ),
    "no invalidation at an acquire": (
        "memory/ordering",
        "translate/memory_model.py",
        "at_scope(caches(g.target).acquire, scope)",
        '""',
        "may read a stale cache",
    ),
    "a cached atomic load": (
        "memory/ordering",
        "translate/memory_model.py",
        "at_scope(row, _scope(access, space, target))",
        "at_scope(row, WAVE)",
        "may stay in a cache",
    ),
    "a no-op too short": (
        "memory/ordering",
        "finish/hazards/wait_states.py",
        "scalars(reads), 5",
        "scalars(reads), 4",
        "a hazard",
    ),
    "a wait for one load too few": (
        "memory/merging",
        "finish/waitcnt.py",
        "- max(times), self",
        "- max(times) + 1, self",
        "wait",
    ),
    "no wait before a use": (
        "memory/ordering",
        "finish/waitcnt.py",
        "[*written, *instruction.reads(), ",
        "[*written, ",
        "load",
    ),
    "too few VGPRs allocated": (
        "abi/kernels",
        "asm/hsa.py",
        "max(needs.vgprs, 1), True",
        "1, True",
        "does not allocate",
    ),
    "no LDS allocated": (
        "memory/ordering",
        "asm/hsa.py",
        '_fixed_size", launch.lds_bytes',
        '_fixed_size", 0',
        "local[",
    ),
    "no stack allocated": (
        "abi/calls",
        "asm/hsa.py",
        '_fixed_size", needs.scratch_bytes',
        '_fixed_size", 0',
        "private[",
    ),
    "a loop that never retries": (
        "memory/atomics",
        "prepare/atomic_loops.py",
        'self.compare("icmp_eq", found, expected), done',
        'self.compare("icmp_eq", found, found), done',
        "nand_is_a_loop",
    ),
    "a kill of the wrong lanes": (
        "shaders/pixels",
        "prepare/kills.py",
        'editor.split("kill.survived"), end)',
        'end, editor.split("kill.survived"))',
        "wrong kill",
    ),
    "no whole quads": (
        "flow/whole-quads",
        "flow/whole_quad_mode.py",
        '"s_wqm_{mask}"',
        '"s_mov_{mask}"',
        "whole-quad mode",
    ),
    "lanes that do not rejoin": (
        "flow/branches",
        "flow/exec_masks.py",
        'make("s_or_{mask}", [active]',
        'make("s_and_{mask}", [active]',
        "",
    ),
    "a result not extended": (
        "abi/registers",
        "translate/abi/values.py",
        'g.sext(bits) if "signext"',
        'g.zext(bits) if "signext"',
        "not extended",
    ),
    "a shift by bytes": (
        "integers/bits",
        "lower/integers/select.rules",
        "v_alignbit_b32(x, y, n)",
        "v_alignbyte_b32(x, y, n)",
        "rotate",
    ),
    "a sum that does not saturate": (
        "integers/saturating",
        "lower/integers/select.rules",
        "sub_i32}(x, y, clamp=True)",
        "sub_i32}(x, y)",
        "the result is",
    ),
    "a missing reload": (
        "spill/sgprs-to-lanes",
        "finish/spill_code.py",
        'else:\n                yield make("v_readlane',
        'elif lane:\n                yield make("v_readlane',
        "",
    ),
    "a carrier saved in active lanes only": (
        "spill/callee-saved",
        "finish/frame.py",
        "[saved], Const(-1, saved.size))",
        "[saved], Const(0, saved.size))",
        "inactive lanes",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_in_the_back_end(checkout, name):
    test, *edit, words = FAULTS[name]
    buggy = checkout(f"CodeGen/AMDGPU/{test}.ll")
    buggy.edit(*edit)
    status, output = buggy.gate_after_regenerating()
    assert status == 1
    assert any(words in line for line in output.splitlines() if "| wrong " in line), output
