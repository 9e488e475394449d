import pytest

from wavecc.cli import main
from wavecc.rewrite.rules import parse_rules
from wavecc.rule_proofs.instsimplify import guards as symbolic
from wavecc.rule_proofs.instsimplify import prove
from wavecc.simplify import guards as concrete


def verdict(text, seconds=60):
    [rule] = parse_rules(f"rule: {text}")
    return prove(rule, (1, 4), seconds)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("sub(add(x, y), y) => x", "sub(add(x, y), y) => y"),
        ("lshr(shl.nuw(x, y), y) => x", "lshr(shl.nsw(x, y), y) => x"),
        ("and(x, undef) => 0", "and(x, undef) => undef"),
        ("select(c, x, poison) => x", "select(c, x, undef) => x"),
        ("udiv(x, 0) => poison", "udiv(0, x) => poison"),
        ("and(x, (s := select(x, y, 0))) => s", "select(x, (a := and(x, y)), y) => a"),
        ("and(x, sub(0, x)) if power_of_two(x) => x", "and(x, sub(0, x)) if nonzero(x) => x"),
        ("and(x, C) if maybe_ones(x) & ~C == 0 => x", "and(x, C) if sure_ones(x) & ~C == 0 => x"),
        ("icmp_eq(x, 0) if nonzero(x) => 0", "icmp_eq(x, 0) if not nonzero(x) => 1"),
        ("icmp_eq(add(x, y), x) => icmp_eq(y, 0)", "icmp_ult(add(x, y), x) => icmp_ult(y, 0)"),
        ("or(x, (n := xor(x, -1))) => -1", "select(x, (n := xor(y, -1)), xor(y, -1)) => n"),
        ("fadd(x, -0.0) => x", "fadd(x, 0.0) => x"),
        ("fsub.nnan(x, x) => 0.0", "fsub(x, x) => 0.0"),
        ("fneg(fneg(x)) => x", "copysign(x, (n := fsub(-0.0, x))) => n"),
    ],
)
def test_a_small_change_makes_a_rule_wrong(right, wrong):
    assert (verdict(right).status, verdict(wrong).status) == ("proved", "refuted")


def test_a_rule_can_fail_under_one_denormal_mode_alone():
    status, reason = verdict("fmul.nnan(fneg(fabs(x)), 0.0) => -0.0")
    assert status == "refuted" and "positive-zero" in reason


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("and(x, C) if C < 0 => x", "applies at none"),
        ("fadd.reassoc(fsub(x, y), y) => x", "reassoc"),
        ("frobnicate(x) => x", "frobnicate"),
        ("add(x, y) if lucky(x) => x", "lucky"),
    ],
)
def test_what_cannot_be_shown_is_unproved(text, reason):
    assert verdict(text).status == "unproved"
    assert reason in verdict(text).reason


def test_a_timeout_is_unproved():
    [rule] = parse_rules("hard: udiv(mul.nuw(x, y), y) => x")
    assert prove(rule, [64], 0.01) == ("unproved", "no answer in 0.01 s at i64")


@pytest.mark.parametrize("name", sorted(concrete.OF_VALUES))
def test_every_guard_function_has_a_symbolic_meaning(name):
    call = {"alike": "alike(x, x)", "never": "never(x, SIGN_SET)"}.get(name, f"{name}(x)")
    is_test = name in (*symbolic.PROMISES, "alike", "well_defined")
    pattern = "fneg(fneg(x))" if name == "never" else "add(x, 0)"
    assert verdict(f"{pattern} if {call}{'' if is_test else ' >= 0'} => x").status == "proved"


def test_the_command_gives_a_counterexample(tmp_path, capsys):
    rules = tmp_path / "own.rules"
    rules.write_text("right: xor(x, x) => 0\nwrong: ashr[4](x, 3) => 0\n")
    assert main(["prove", "-j1", str(rules)]) == 1
    refutation, summary = capsys.readouterr().out.splitlines()
    assert refutation.startswith("refuted wrong (") and refutation.endswith("gives 0xf but the result is 0x0")
    assert summary == "1 of 2 rules proved, 0 unproved, 1 refuted"


def test_the_command_proves_the_built_in_rules(capsys):
    assert main(["prove", "-j1", "--rule=absorbs"]) == 0
    assert capsys.readouterr().out == (
        "instsimplify: 6 of 6 rules proved, 0 unproved, 0 refuted\n"
        "back-end: 2 of 2 rules proved, 0 unproved, 0 refuted\n"
    )


@pytest.mark.parametrize(
    ("text", "flag", "message"),
    [
        ("no arrow", "-j1", "expected `name: pattern"),
        ("a: add(x, 0) => y", "-j1", "does not bind 'y'"),
        ("a: add(x, 0) => x", "--widths=0", "-widths takes numbers"),
        ("a: add(x, 0) => x", "--rule=b", "no rule to prove"),
    ],
)
def test_bad_input_is_named(tmp_path, capsys, text, flag, message):
    (tmp_path / "bad.rules").write_text(text)
    assert main(["prove", flag, str(tmp_path / "bad.rules")]) == 1
    assert message in capsys.readouterr().err
