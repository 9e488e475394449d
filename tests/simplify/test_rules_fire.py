"""The suite must fire every rule and every procedure, and what they do there must be right."""

from collections import Counter
from pathlib import Path

import pytest

from llvm_tools import LLVM_BIN, needs_llvm
from random_identities import compare_with_opt, miscompiles, simplified
from wavecc.simplify.procedures import AFTER_RULES, BEFORE_RULES
from wavecc.simplify.solver import rule_set

SUITE = Path(__file__).parents[2] / "suites/Transforms/InstSimplify"
RULE_TESTS = sorted(SUITE.glob("rules/*.ll"))


def fired_in(paths):
    return {name for path in paths for names in simplified(path.read_text())[1].values() for name in names}


def test_rule_names_are_unique():
    assert [name for name, count in Counter(rule.name for rule in rule_set().rules).items() if count > 1] == []


def test_every_rule_fires():
    assert sorted({rule.name for rule in rule_set().rules} - fired_in(RULE_TESTS)) == []


def test_every_procedure_fires():
    names = {each.__name__ for table in (BEFORE_RULES, AFTER_RULES) for listed in table.values() for each in listed}
    assert sorted(names - fired_in(SUITE.glob("*.ll"))) == []


@pytest.mark.parametrize("path", RULE_TESTS, ids=lambda path: path.stem)
def test_the_rules_keep_the_meaning_of_their_tests(path):
    assert list(miscompiles(path.read_text(), trials=32)) == []


@needs_llvm
def test_opt_makes_each_fold_that_we_call_unsound():
    rows = compare_with_opt(LLVM_BIN / "opt", (SUITE / "unsound-in-llvm.ll").read_text())
    assert rows
    assert [name for name, changed, theirs, ours in rows if not changed or theirs == ours] == []
