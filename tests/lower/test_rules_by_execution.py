from unittest.mock import patch

import pytest

from compiling import opcodes
from rule_programs import arithmetic_rules, try_rule
from wavecc.graph.graph import Phase
from wavecc.lower.rulebook import rulebook
from wavecc.rewrite.matcher import RuleSet

SHARE = 8


def test_a_sample_of_the_rules_gives_right_code():
    """bench/fuzz_rules.py does them all."""
    rules = arithmetic_rules()[::SHARE]
    results = [result for rule in rules for result in try_rule(rule, seed=0, tries=10)]
    assert [f"{program}{verdict}" for verdict, program in results if verdict.status == "wrong"] == []
    assert len(results) > len(rules) / 3


def test_a_wrong_rule_is_caught():
    book = rulebook()
    right = next(rule for rule in book.files["combine"] if rule.name == "sub_of_sub")
    wrong = right._replace(result_text="x")
    planted = book._replace(translating=Phase(RuleSet(book.select.compiler, [wrong])))
    with patch("wavecc.dag.selector.rulebook", lambda: planted), patch("wavecc.gisel.passes.rulebook", lambda: planted):
        assert "wrong" in [verdict.status for verdict, _ in try_rule(wrong, seed=0, tries=10, wanted=3)]


@pytest.mark.parametrize(("inner", "is_median"), [("", False), ("nnan", True)])
def test_nnan_on_the_last_operation_says_nothing_of_the_inputs(inner, is_median):
    text = f"""define float @f(float %x, float %y, float %z) {{
      %least = call {inner} float @llvm.minnum(float %x, float %y)
      %most = call float @llvm.maxnum(float %x, float %y)
      %capped = call {inner} float @llvm.minnum(float %most, float %z)
      %median = call nnan float @llvm.maxnum(float %least, float %capped)
      ret float %median
    }}"""
    assert ("v_med3_f32" in opcodes(text, "gfx900")) == is_median
