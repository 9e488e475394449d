"""`wavecc llc` and `wavecc check` on MIR: what they refuse, and that a broken pass is noticed and named."""

from unittest.mock import patch

import pytest

from wavecc.cli import check, llc
from wavecc.lower import rulebook

TARGET = ["-mtriple=amdgcn", "-mcpu=gfx900"]
SUM = """\
%0:_(s64) = COPY $vgpr0_vgpr1
%1:_(s64) = COPY $vgpr2_vgpr3
%2:_(s64) = G_UADDSAT %0, %1
$vgpr0_vgpr1 = COPY %2
SI_RETURN implicit $vgpr0_vgpr1"""
IR = """define i32 @f(i32 %a, i32 inreg %b, i32 inreg %c, i9 %d) {
  %s = call i32 @llvm.usub.sat(i32 %b, i32 %c)
  %n = call i9 @llvm.ctpop(i9 %d)
  %w = zext i9 %n to i32
  %x = mul i32 %a, %s
  %r = xor i32 %x, %w
  ret i32 %r
}"""


def document(body, header=""):
    return f"---\nname: f\n{header}body: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in body.split("\n")) + "...\n"


@pytest.fixture
def run(tmp_path, capsys):
    def run(tool, text, *flags, name="an input.mir"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        status = tool.main([str(path), *TARGET, *flags, *["-o", "-"] * (tool is llc)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def break_rule():
    """Gives a rule another result, for this test."""
    load, changes = rulebook.load_rules, {}

    def broken(*args, **options):
        return {
            stage: [rule._replace(result_text=changes.get(rule.name, rule.result_text)) for rule in rules]
            for stage, rules in load(*args, **options).items()
        }

    def change(name, result):
        changes[name] = result
        rulebook.rulebook.cache_clear()

    with patch.object(rulebook, "load_rules", broken):
        yield change
    rulebook.rulebook.cache_clear()


def test_a_wrong_legalizer_is_caught(run, break_rule):
    assert run(check, document(SUM), "-run-pass=legalizer")[:2] == (0, "ok f\n")
    break_rule("uadd_sat", "add(x, y)")
    status, out, _ = run(check, document(SUM), "-run-pass=legalizer")
    assert status == 1
    assert out.startswith("wrong f: with %vgpr0 = ")


def test_a_float_that_is_off_by_one_place_is_caught(run, break_rule):
    text = document("%0:_(s32) = COPY $vgpr0\n%1:_(s32) = G_FSQRT %0\n$vgpr0 = COPY %1")
    assert run(check, text, "-run-pass=legalizer")[1] == "ok f\n"
    break_rule("sqrt", "xor(square_root(root), 1)")
    assert run(check, text, "-run-pass=legalizer")[1].startswith("wrong f")


@pytest.mark.parametrize(
    ("rule", "result", "culprit"),
    [
        ("pad_ctpop", "ctpop(anyext(x))", "legalizer"),
        ("usub_sat", "sub(x, y)", "regbankselect"),
        ("v_mul", "v_mul_hi_u32(x, y)", "instruction-select"),
    ],
)
def test_a_wrong_function_is_traced_to_the_first_pass_that_breaks(run, break_rule, rule, result, culprit):
    break_rule(rule, result)
    assert f"; first wrong after {culprit};" in run(check, IR, "-global-isel", name="f.ll")[1]


def test_the_verifier_holds_the_legalizer_to_its_table(run, break_rule):
    break_rule("uadd_sat", "None")
    status, _, err = run(llc, document(SUM), "-run-pass=legalizer")
    assert status == 1
    assert "uadd_sat s64 of s64, s64 is not legal on gfx900 (lower)" in err


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.removesuffix("...\n").rstrip().encode(),
        lambda text: text.replace("    %", "    \t%").encode(),
        lambda text: b"# caf\xe9\n" + text.encode().replace(b"bb.0:", b"bb.0: ; \xff"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(run, saved):
    assert run(llc, saved(document(SUM))) == run(llc, document(SUM))
    assert "v_addc_co_u32" in run(llc, document(SUM))[1]


@pytest.mark.parametrize(
    ("text", "flag", "message"),
    [
        (document(SUM), "-run-pass=greedy", "no pass 'greedy' has MIR"),
        (document(SUM), "-run-pass=regbankselect", "needs a function that has been through legalizer"),
        (document(SUM), "-start-after=regalloc", "needs a function that has been through legalizer"),
        (document(SUM, "legalized: true\n"), "-run-pass=regbankselect", "is not legal on gfx900"),
        (document(SUM.replace("%0, %1", "%0, %9")), "-O2", "line 7: %9 is used before it is defined"),
        (document(SUM.replace("G_UADDSAT", "G_VASTART")), "-O2", "line 7: the opcode G_VASTART"),
        (document(SUM.replace("G_UADDSAT %0, %1", "G_UADDSAT %0")), "-O2", "line 7: "),
        (document(SUM.replace("%1:_(s64)", "%1:_(s32)")), "-O2", "line 7: "),
        (document(SUM.replace("s64) = G", "s99999999999) = G")), "-O2", "the type s99999999999"),
        (document(SUM.rpartition("\n")[0]), "-O2", "does not end in a branch or a return"),
        (document("G_BR %bb.7"), "-O2", "there is no block bb.7"),
        (document(SUM, "wavecc:\n  stack_bytes: __import__('os')\n"), "-O2", "cannot read the value"),
        ("---\nname: [\n", "-O2", "the document is not YAML"),
        ("", "-O2", "holds no machine function"),
        (
            document("%0:vgpr(s32) = COPY $vgpr0\n%1:sgpr(s32) = G_ADD %0, %0", "regBankSelected: true\n"),
            "-run-pass=instruction-select",
            "%1 cannot be in SGPRs",
        ),
    ],
)
def test_what_cannot_be_done_is_named(run, text, flag, message):
    status, out, err = run(llc, text, flag)
    assert (status, out) == (1, "")
    assert message in err
    assert "internal error" not in err
