import itertools
import random

import pytest

from wavecc.analysis.domains.predicates import ICMP
from wavecc.analysis.domains.ranges import Range
from wavecc.ir.integers import OPERATIONS

ALL = range(8)


def members(spans):
    return {bits for bits in ALL if spans.allows(bits)}


def draw(rng):
    return Range.wrapping(3, rng.randrange(8), rng.randrange(8)) | Range.between(3, *[rng.randrange(8)] * 2)


def test_set_operations_are_exact():
    rng = random.Random(0)
    for _ in range(500):
        a, b, offset = draw(rng), draw(rng), rng.randint(-9, 9)
        assert members(a | b) == members(a) | members(b)
        assert members(a & b) == members(a) & members(b)
        assert members(~a) == set(ALL) - members(a)
        assert members(a.plus(offset)) == {(bits + offset) % 8 for bits in members(a)}


@pytest.mark.parametrize("op", ICMP)
def test_a_comparison_is_decided_exactly_when_all_members_agree(op):
    rng = random.Random(op)
    for bound in ALL:
        assert members(Range.comparing(op, 3, bound)) == {bits for bits in ALL if OPERATIONS[op](3, bits, bound)}
    for _ in range(300):
        a, b = draw(rng), draw(rng)
        answers = {bool(OPERATIONS[op](3, *pair)) for pair in itertools.product(members(a), members(b))}
        if answers:
            assert a.compare(op, b) == (answers.pop() if len(answers) == 1 else None)
