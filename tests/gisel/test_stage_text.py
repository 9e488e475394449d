"""Each stage's text can be read back, and compiling goes on from it as if it had never stopped."""

from pathlib import Path

import pytest

from compiling import TRIPLE, options_for
from wavecc.generic.documents import module_of, parse_file
from wavecc.ir.reader import read_module
from wavecc.pipeline import GENERIC, MACHINE, PASSES
from wavecc.stages import Stages, run_stages

SUITE = Path(__file__).parents[2] / "suites/CodeGen/AMDGPU"
FILES = sorted(SUITE.glob("*/*.ll"))
NAMES = {level: [each.name for each in PASSES if each.level == level] for level in (GENERIC, MACHINE)}


def _from_ir(path, options, stages):
    return run_stages(read_module(path.read_bytes(), path.name, TRIPLE), None, options, stages)


def _from_mir(text, options, stages):
    file = parse_file(text.encode(), "stage.mir")
    compiled = run_stages(module_of(file, "stage.mir", ""), file, options, stages)
    assert not compiled.failures
    return compiled.assembly


def _code(assembly):
    return [line for line in assembly.splitlines() if line.startswith("\t") and ".file" not in line]


@pytest.mark.parametrize("path", FILES[::2], ids=lambda path: path.stem)
def test_text_survives_and_compiles_to_the_same_code(path):
    """Each file takes one generic stage and one later one, so that together they take all."""
    number = FILES.index(path) // 2
    options = options_for(("tahiti", "gfx900", "gfx1100")[number % 3], global_isel=True)
    direct = _from_ir(path, options, Stages())
    for names in NAMES.values():
        name = names[number % len(names)]
        text = _from_ir(path, options, Stages.named(stop_after=name)).assembly
        assert _from_mir(text, options, Stages.named(only=["none"])) == text
        assert _code(_from_mir(text, options, Stages.named(start_after=name))) == _code(direct.assembly)


def test_an_edit_of_the_text_reaches_the_code():
    options = options_for("gfx900")
    text = _from_ir(SUITE / "GlobalISel/irtranslator.ll", options, Stages.named(stop_after="legalizer")).assembly
    assert "v_pk_sub_u16" not in _from_mir(text, options, Stages())
    assert "v_pk_sub_u16" in _from_mir(text.replace("G_UADDSAT", "G_USUBSAT"), options, Stages())


@pytest.mark.parametrize("stage", NAMES[GENERIC])
def test_a_wide_product_and_an_empty_promise_survive(stage, tmp_path):
    (path := tmp_path / "f.ll").write_text("""define i64 @f(ptr addrspace(1) %p, i32 %a, i64 %c) {
      %b = load i32, ptr addrspace(1) %p, !range !{i32 -2147483648, i32 2147483647}
      %at = getelementptr [3 x i64], ptr addrspace(1) %p, i32 %b
      %d = load i64, ptr addrspace(1) %at
      %q = udiv i64 %d, 7
      ret i64 %q }""")
    options = options_for("gfx900", global_isel=True)
    text = _from_ir(path, options, Stages.named(stop_after=stage)).assembly
    assert _from_mir(text, options, Stages.named(only=["none"])) == text
