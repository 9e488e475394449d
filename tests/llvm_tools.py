"""LLVM 22's own tools, for the tests that compare with them."""

import shutil
from pathlib import Path

import pytest

_llc = shutil.which("llc-22")
LLVM_BIN = Path(_llc).resolve().parent if _llc else None

needs_llvm = pytest.mark.skipif(
    LLVM_BIN is None or not (LLVM_BIN / "FileCheck").exists(), reason="needs the packages llvm-22 and llvm-22-tools"
)
