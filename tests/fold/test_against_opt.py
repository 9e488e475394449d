"""Seeded random instructions with constant operands fold to what opt 22 gives."""

import pytest

from constant_programs import FAMILIES, is_conflict, outcomes
from llvm_tools import needs_llvm

SEEDS = (1, 5)  # one of each byte order
COUNT = 250


@needs_llvm
@pytest.mark.parametrize("family", FAMILIES)
def test_folds_agree(family):
    rows = [row for seed in SEEDS for row in outcomes(family, seed, COUNT)]
    assert sum(ours is not None for _, ours, _ in rows) > len(rows) // 4
    assert list(filter(is_conflict, rows)) == []
    differing = [row for row in rows if row[1] != row[2]]
    assert len(differing) <= len(rows) // 50, differing[:5]
