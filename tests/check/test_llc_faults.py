"""The inputs in docs/checking.md still show llc's faults."""

import re
from pathlib import Path

import pytest

from llvm_tools import LLVM_BIN, needs_llvm
from wavecc.cli.check import verdicts

PAGE = (Path(__file__).parents[2] / "docs/checking.md").read_text()
FAULTS = re.findall(r"^; (-[^:\n]*):.*\n(define [^@]*@(\w+)(?:.|\n)*?^})", PAGE, re.M)


@needs_llvm
@pytest.mark.parametrize(("flags", "text", "name"), FAULTS, ids=[name for *_, name in FAULTS])
def test_llcs_code_is_wrong(flags, text, name, tmp_path):
    (tmp_path / "f.ll").write_text(text)
    (found,) = verdicts([str(tmp_path / "f.ll"), "-mtriple=amdgcn", *flags.split(), f"--llc={LLVM_BIN / 'llc'}"])
    assert (found.status, found.function) == ("wrong", name)


def test_every_function_on_the_page_is_tried():
    assert len(FAULTS) == PAGE.count("\ndefine ") > 0
