"""`bench/fuzz_simplify.py` runs the same checks on many more seeds."""

from llvm_tools import LLVM_BIN, needs_llvm
from random_identities import compare_with_opt, miscompiles, random_function
from wavecc.simplify.procedures import AFTER_RULES, after_rules

FUNCTIONS = "".join(map(random_function, range(1500)))


def test_results_refine_their_sources():
    assert list(miscompiles(FUNCTIONS, trials=24)) == []


def test_the_interpreter_catches_a_wrong_procedure(monkeypatch, request):
    def forget_the_mask(value, query):
        return value.args[0]

    monkeypatch.setitem(AFTER_RULES, "and", [forget_the_mask])
    after_rules.cache_clear()
    request.addfinalizer(after_rules.cache_clear)
    [(_, report)] = miscompiles("define i8 @f(i8 %x) {\n  %r = and i8 %x, 127\n  ret i8 %r\n}", trials=24)
    assert "forget_the_mask" in report


@needs_llvm
def test_results_are_nearly_always_those_of_opt():
    rows = compare_with_opt(LLVM_BIN / "opt", FUNCTIONS)
    for changed in (True, False):
        same = [theirs == ours for _, was_changed, theirs, ours in rows if was_changed == changed]
        assert len(same) > 200
        assert sum(same) / len(same) > 0.98
