import os

import pytest

from llvm_tools import LLVM_BIN


@pytest.fixture
def llvm(monkeypatch):
    """Puts LLVM's tools on PATH."""
    monkeypatch.setenv("PATH", f"{LLVM_BIN}{os.pathsep}{os.environ['PATH']}")
