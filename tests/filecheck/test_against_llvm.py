"""Random calls must give LLVM's exit code and LLVM's stderr, byte for byte."""

from random import Random

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from filecheck_cases import GENERATORS, Call, both_answers, captures
from litcheck.filecheck.posix import bitsets
from llvm_tools import needs_llvm

pytestmark = needs_llvm

# Hypothesis also draws constants from whichever modules are loaded, so a seed alone does not fix its examples.
# bench/fuzz_filecheck.py goes beyond these.
SEEDS = 600


def compare(generator, folder, examples):
    @seed(22)
    @settings(max_examples=examples, deadline=None, database=None)
    @given(st.integers(0, SEEDS - 1).map(Random).map(generator))
    def agrees(call):
        ours, theirs = both_answers(call, folder)
        assert ours == theirs

    agrees()


@pytest.mark.parametrize("generator", GENERATORS, ids=lambda generator: generator.__name__)
def test_random_calls(generator, tmp_path):
    compare(generator, tmp_path, 150)


def test_searches_for_long_matches(tmp_path, monkeypatch):
    """With these limits, short inputs cross windows and reach the automaton."""
    monkeypatch.setattr(bitsets, "FIRST_WINDOW", 3)
    monkeypatch.setattr(bitsets, "MOST_ROUNDS", 0)
    compare(captures, tmp_path, 150)


@pytest.mark.parametrize(
    "call",
    [
        Call("CHECK: [[X]]\nCHECK-LABEL: b\n CHECK: [[X]]\n", "a b"),
        Call("CHECK: [[X:a]]\nCHECK-NOT: [[#X]]\nCHECK: [[X:a]]\n", "a"),
        Call("CHECK: {{a}}\nCHECK-EMPTY: {{a}}\n", "a"),
        Call(
            "CHECK: [[#N:]]\nCHECK-LABEL: a\nCHECK: [[#N:]]\nCHECK-LABEL: b\nCHECK: [[#N]]\n",
            "1a2b2",
            ("-enable-var-scope",),
        ),
        Call("CHECK: [[#N:]]\nCHECK: [[#N+1]]\n", f"{'1' * 5000} {'1' * 4999}2"),
        Call("CHECK: x{{{}}1\n", "x{1"),
        Call("CHECK: {{(a)\\1}} [[X:(b)\\1]]\n", "aa ba", ("-v",)),
        Call("CHECK: a\nCHECK-EMPTY:", "a\n\n"),
        Call("CHECK: top\nCHECK: missing\n", "line\n" * 3000 + "top\n" + "mussing\n" * 3000),
        Call("CHECK: a[[X:b*]]\nCHECK: [[X]][[X]]\n", "a c"),
        Call("CHECK-NOT: [[X]]\n", "a", ("-DX=",)),
        Call("CHECK: [[X]]\n", "a\n\n", ("-DX=", "--match-full-lines")),
        Call("CHECK-DAG: x\n" * 4, "x x x\n"),
    ],
)
def test_corners(call, tmp_path):
    ours, theirs = both_answers(call, tmp_path)
    assert ours == theirs


def test_a_match_starts_leftmost_where_llvm_starts_later(tmp_path):
    ours, theirs = both_answers(Call("CHECK: {{(a?|x)}}b\n", "xb\n", ("-v", "--dump-input=never")), tmp_path)
    assert "<stdin>:1:1: note: found here" in ours[1]
    assert "<stdin>:1:2: note: found here" in theirs[1]
