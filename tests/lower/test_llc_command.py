from pkgutil import resolve_name

import pytest

from wavecc.cli import main
from wavecc.pipeline import STAGE_NAMES

TARGET = ["-mtriple=amdgcn-amd-amdpal", "-mcpu=gfx900"]
GOOD = """define i32 @good(i32 %a, ptr addrspace(1) %p) {
  %b = add i32 %a, 1
  store i32 %b, ptr addrspace(1) %p
  ret i32 %b
}
"""
BAD = "define fp128 @bad(fp128 %a) {\n  %sum = fadd fp128 %a, %a\n  ret fp128 %sum\n}\n"


@pytest.fixture
def llc(tmp_path, capfd):
    def run(text, *flags):
        source = tmp_path / "an input.ll"
        source.write_text(text)
        status = main(["llc", str(source), *flags])
        return status, *capfd.readouterr()

    return run


def test_output_goes_beside_the_input_by_default(llc, tmp_path):
    assert llc(GOOD, *TARGET) == (0, "", "")
    assert "v_add_u32_e32 v0, 1, v0" in (tmp_path / "an input.s").read_text()


def test_what_is_unsupported_is_named_with_its_function_and_instruction(llc):
    status, out, err = llc(GOOD + BAD, *TARGET, "-o", "-")
    assert (status, out) == (1, "")
    assert "in function @bad: %sum = fadd fp128: arithmetic on fp128" in err


def test_keep_going_emits_the_rest(llc):
    status, out, err = llc(BAD + GOOD, *TARGET, "--keep-going", "-o", "-")
    assert (status, "good:" in out, "bad:" in out, "@bad" in err) == (1, True, False, True)


@pytest.mark.parametrize("step", ["wavecc.pipeline.expand_remainders", "wavecc.asm.printer.block_lines"])
def test_an_internal_error_costs_only_its_function(llc, monkeypatch, step):
    real = resolve_name(step)

    def faulty(function, *more):
        return real(function, *more) if function.name == "good" else {}["missing"]

    monkeypatch.setattr(step, faulty)
    status, out, err = llc(GOOD.replace("good", "bad") + GOOD, *TARGET, "--keep-going", "-o", "-")
    assert (status, "good:" in out, "bad:" in out) == (1, True, False)
    assert "in function @bad: internal error: KeyError: 'missing'" in err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-mcpu=gfx900"], "no target"),
        (["-mtriple=x86_64"], "unsupported target triple"),
        ([*TARGET, "-mcpu=gfx9999"], "'gfx9999' is not a recognized processor"),
        ([*TARGET, "-globalisel"], "did you mean '-global-isel'"),
        ([*TARGET, "-print-after=nothing"], "no stage 'nothing'"),
    ],
)
def test_bad_options(llc, flags, message):
    status, _, err = llc(GOOD, *flags, "-o", "-")
    assert status == 1
    assert message in err


def test_tuning_options_change_nothing(llc):
    tuned = llc(GOOD, *TARGET, "-o", "-", "-amdgpu-enable-delay-alu=0", "-misched=gcn-max-ilp")
    assert tuned == llc(GOOD, *TARGET, "-o", "-")


def test_every_stage_can_be_printed(llc):
    printed = "".join(llc(GOOD, *TARGET, "-o", "-", "-print-after-all", f"-global-isel={n}")[2] for n in (0, 1))
    assert [name for name in STAGE_NAMES if f"# *** After {name}: good ***" not in printed] == []
    assert "i32 = add" in printed


def test_the_dag_is_drawn_with_its_chains(llc, tmp_path):
    llc(GOOD, *TARGET, f"-view-dags={tmp_path / 'dags.dot'}")
    drawing = (tmp_path / "dags.dot").read_text()
    assert drawing.startswith('digraph "good bb.0" {')
    assert "global_store_dword" in drawing
    assert "[style=dashed]" in drawing
