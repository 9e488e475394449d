"""`wavecc prove` must refute wrong back-end rules, and the gate must notice a rule that nothing checks."""

from unittest.mock import patch

import pytest

from executed_rules import executed, name_of, proved
from wavecc.check.proofs.solver import Solver
from wavecc.cli import main
from wavecc.lower.integers import wide
from wavecc.rule_proofs.back_end import integer_rules, prove


def rule(stage, name):
    [found] = [each for each in integer_rules() if each.name == name and f"/{stage}.rules" in each.location]
    return found


@pytest.mark.parametrize(
    ("stage", "name", "right", "wrong"),
    [
        ("combine", "sub_of_sub", "y", "x"),
        ("combine", "and_redundant", "~y.known.ones", "y.known.zeros"),
        ("combine", "ashr_of_shl_exact", "> C", ">= C"),
        ("combine", "select_near_slt", "A != 1 << width - 1", "True"),
        ("combine", "rotate_right_sum", "early", "True"),
        ("bypass", "add", "low_mask(wanted.bit_length())", "wanted"),
        ("demanded", "mul24", ">> 24", ">> 25"),
        ("widen", "pad_lshr", "zext", "anyext"),
        ("lower", "vector_usub_sat", "umax", "smax"),
        ("select", "v_shl", "(n, x)", "(x, n)"),
        ("select", "v_uadd_sat", ", clamp=True", ""),
        ("select", "s_add_fill", "s_subb_u32", "s_addc_u32"),
        ("select", "v_bfe_u32", "is_low_mask(M)", "M"),
    ],
)
def test_a_small_change_to_a_rule_is_refuted(stage, name, right, wrong):
    given = rule(stage, name)
    guard, result = (text and text.replace(right, wrong) for text in (given.guard_text, given.result_text))
    changed = given._replace(guard_text=guard, result_text=result)
    assert (prove(given, (), 9).status, prove(changed, (), 9).status) == ("proved", "refuted")


def test_a_fault_in_a_function_that_a_rule_calls_is_refuted():
    with patch.object(wide, "fits_signed", lambda bits, *nodes: all(n.width - n.sign_bits <= bits for n in nodes)):
        assert prove(rule("legalize", "fewer_registers_slt"), (), 9).status == "refuted"


def test_a_fault_in_a_commuted_form_alone_is_refuted():
    careless = rule("select", "compare_ult")._replace(result_text="icmp_ult(root.args[0], root.args[1])")
    assert prove(careless, (), 9).status == "refuted"


def test_the_work_for_a_rule_does_not_depend_on_earlier_rules():
    def work_left():
        left, spend = [], Solver.spend
        with patch.object(Solver, "spend", lambda *args: left.append(spend(*args)) or left[-1]):
            prove(rule("combine", "lshr_of_and"), (), 9)
        return left

    first = work_left()
    prove(rule("combine", "shl_of_field"), (), 9)
    assert first and work_left() == first


def test_the_allowance_also_ends_a_rule_with_endless_cases():
    assert prove(rule("lower", "udiv"), (), 0.1) == ("unproved", "no answer in 0.1 s")


def test_the_command_takes_a_file_of_back_end_rules(tmp_path, capsys):
    (rules := tmp_path / "select.rules").write_text(
        "good: add(x, y) => v_add_u32(x, y)\nbad: sub(x, y) => v_sub_u32(y, x)"
    )
    assert main(["prove", "-j1", "--only=back-end", str(rules)]) == 1
    refutation, summary = capsys.readouterr().out.splitlines()
    assert refutation.startswith("refuted bad (") and summary == "1 of 2 rules proved, 0 unproved, 1 refuted"


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("wavecc check --strict", True),
        ("wavecc check", False),
        ("wavecc check --strict --function=g", False),
        ("llc", False),
    ],
)
def test_only_a_strict_check_of_the_whole_file_executes_a_rule(tmp_path, command, counts):
    (tmp_path / "t.ll").write_text(f"""; RUN: {command} %s -mtriple=amdgcn -mcpu=gfx900
        define i32 @f(i32 %x, i32 %y) {{ %q = udiv i32 %x, %y ret i32 %q }}""")
    assert (name_of(rule("lower", "udiv")) in executed(tmp_path)) == counts


def test_only_a_whole_report_says_what_is_proved():
    count, name = len(integer_rules()), name_of(rule("lower", "udiv"))
    line = f"unproved {name}: no answer in 3 s\n"
    assert proved(None) - proved(f"{line}back-end: {count - 1} of {count} rules proved") == {name}
    with pytest.raises(SystemExit):
        proved(line)
