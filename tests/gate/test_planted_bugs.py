"""A compiler bug must fail `.ci/gate`, even after the checks are regenerated with the buggy compiler."""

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
        assert text.count(old) == 1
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
        assert self.run("litcheck", "update", "--check", "suites").returncode == 0
        done = self.run("bash", ".ci/gate")
        return done.returncode, done.stdout + done.stderr


@pytest.fixture
def checkout(tmp_path):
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


def test_a_wrong_selection_rule(checkout):
    buggy = checkout("CodeGen/AMDGPU/integers/bits.ll")
    buggy.edit("lower/integers/select.rules", "v_alignbit_b32(x, y, n)", "v_alignbyte_b32(x, y, n)")
    status, output = buggy.gate_after_regenerating()
    assert status == 1
    assert "wrong rotate:" in output


def test_a_missing_reload(checkout):
    buggy = checkout("CodeGen/AMDGPU/spill/sgprs-to-lanes.ll")
    buggy.edit(
        "finish/spill_code.py",
        'else:\n                yield make("v_readlane',
        'elif lane:\n                yield make("v_readlane',
    )
    status, output = buggy.gate_after_regenerating()
    assert status == 1
    assert "| wrong " in output
