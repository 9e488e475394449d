"""Without the `compiler` extra, whatever needs it says so."""

import os
import subprocess
import sys

import pytest

SOURCE = "; RUN: llc -mtriple=amdgcn < %s\ndefine void @f() {\n  ret void\n}\n"


@pytest.mark.parametrize(
    "command",
    [
        "wavecc opt -S a.ll",
        "wavecc llc -mtriple=amdgcn a.ll",
        "wavecc check -mtriple=amdgcn a.ll",
        "wavecc prove",
        "litcheck run --toolchain=wavecc a.ll",
        "litcheck run --toolchain=llvmlite a.ll",
    ],
)
def test_the_extra_is_named(tmp_path, command):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules.update(llvmlite=None, numpy=None, z3=None)\n")
    (tmp_path / "pyproject.toml").write_text(
        f'[tool.litcheck]\nsuffixes = [".ll"]\nenvironment = {{ PYTHONPATH = "{tmp_path}" }}\n'
    )
    (tmp_path / "a.ll").write_text(SOURCE)
    package, *words = command.split()
    program = f"import sys; from {package}.cli import main; sys.exit(main(sys.argv[1:]))"
    env = {**os.environ, "PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", program, *words], cwd=tmp_path, env=env, capture_output=True, text=True, check=False
    )
    assert done.returncode != 0
    assert "litcheck[compiler]" in done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr
