"""A sample of what bench/fuzz_flow.py runs."""

import pytest

from random_flow import compile_and_check, random_program
from wavecc.finish import long_branches


@pytest.mark.parametrize("seed", range(30))
def test_random_program(seed):
    assert compile_and_check(*random_program(seed), effort=0.1)[1] == []


@pytest.mark.parametrize("seed", [31, 33, 34])
def test_branches_by_way_of_relays(seed, monkeypatch):
    direct, _ = compile_and_check(*random_program(seed), effort=0.1)
    monkeypatch.setattr(long_branches, "_REACH", 10)
    monkeypatch.setattr(long_branches, "_SPACING", 5)
    relayed, problems = compile_and_check(*random_program(seed), effort=0.1)
    assert problems == []
    assert relayed.count("s_branch") > direct.count("s_branch")
