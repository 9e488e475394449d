"""Integer semantics, against their definitions on mathematical integers."""

from itertools import product

import pytest

from wavecc.ir import integers

WIDTH = 4
SIGNED = range(-8, 8)
EXACT = {"add": lambda a, b: a + b, "sub": lambda a, b: a - b, "mul": lambda a, b: a * b}


@pytest.mark.parametrize("op", EXACT)
def test_wrap_flags_and_overflow_bits_agree_with_exact_arithmetic(op):
    for a, b in product(SIGNED, repeat=2):
        bits = a % 16, b % 16
        for sign, flag, fits in (("s", "nsw", EXACT[op](a, b) in SIGNED), ("u", "nuw", 0 <= EXACT[op](*bits) < 16)):
            assert integers.is_poison(op, frozenset({flag}), WIDTH, *bits) == (not fits)
            assert integers.with_overflow(f"{sign}{op}_with_overflow", WIDTH, *bits) == (EXACT[op](a, b) % 16, not fits)


def test_signed_division_rounds_towards_zero():
    for a, b in product(SIGNED, repeat=2):
        bits = a % 16, b % 16
        assert integers.is_undefined("sdiv", WIDTH, *bits) == (b == 0 or (a, b) == (-8, -1))
        if b:
            assert integers.OPERATIONS["sdiv"](WIDTH, *bits) == int(a / b) % 16
            assert integers.OPERATIONS["srem"](WIDTH, *bits) == (a - b * int(a / b)) % 16
            assert integers.is_poison("sdiv", frozenset({"exact"}), WIDTH, *bits) == (a % b != 0)


@pytest.mark.parametrize(
    ("op", "flags", "operands", "poison"),
    [
        ("shl", "", (1, 4), True),
        ("shl", "nsw", (0b1110, 2), False),
        ("shl", "nsw", (0b0010, 2), True),
        ("shl", "nuw", (0b0010, 2), False),
        ("ashr", "exact", (0b0110, 2), True),
        ("or", "disjoint", (3, 4), False),
        ("or", "disjoint", (3, 6), True),
        ("icmp_ult", "samesign", (7, 8), True),
        ("abs", "", (8, 1), True),
        ("cttz", "", (0, 0), False),
    ],
)
def test_poison(op, flags, operands, poison):
    assert integers.is_poison(op, frozenset(flags.split()), WIDTH, *operands) == poison
