"""Transfer functions against every concrete execution that their operands allow."""

import itertools
import operator
import random

import pytest

from wavecc.analysis.domains import known_bits, sign_bits
from wavecc.analysis.domains.known_bits import KnownBits
from wavecc.ir.integers import signed

WIDTH = 4
MASK = 15


def clamp(value, low, high):
    return min(max(value, low), high)


def wrapping(function):
    def run(a, b, flags):
        if "nuw" in flags and not 0 <= function(a, b) <= MASK:
            return None
        if "nsw" in flags and not -8 <= function(s(a), s(b)) <= 7:
            return None
        return function(a, b)

    return run


def s(bits):
    return signed(WIDTH, bits)


def shl(a, b, flags):
    lost = ("nuw" in flags and a << b > MASK) or ("nsw" in flags and not -8 <= s(a) << b <= 7)
    return None if b >= WIDTH or lost else a << b


def divide(a, b, flags):
    return None if b == 0 or (a, b) == (-8, -1) or ("exact" in flags and a % b) else int(a / b)


def shift_right(a, b, flags):
    return None if b >= WIDTH else divide(a, 1 << b, flags) if "exact" in flags else a >> b


MEANING = {
    "and": lambda a, b, f: a & b,
    "or": lambda a, b, f: a | b,
    "xor": lambda a, b, f: a ^ b,
    "add": wrapping(operator.add),
    "sub": wrapping(operator.sub),
    "mul": wrapping(operator.mul),
    "shl": shl,
    "lshr": shift_right,
    "ashr": lambda a, b, f: shift_right(s(a), b, f),
    "udiv": divide,
    "sdiv": lambda a, b, f: divide(s(a), s(b), f),
    "urem": lambda a, b, f: a % b if b else None,
    "srem": lambda a, b, f: s(a) - int(s(a) / s(b)) * s(b) if b else None,
    "umin": lambda a, b, f: min(a, b),
    "umax": lambda a, b, f: max(a, b),
    "smin": lambda a, b, f: min(s(a), s(b)),
    "smax": lambda a, b, f: max(s(a), s(b)),
    "uadd_sat": lambda a, b, f: clamp(a + b, 0, MASK),
    "usub_sat": lambda a, b, f: clamp(a - b, 0, MASK),
    "sadd_sat": lambda a, b, f: clamp(s(a) + s(b), -8, 7),
    "ssub_sat": lambda a, b, f: clamp(s(a) - s(b), -8, 7),
    "abs": lambda a, b, f: None if b == 1 and a == 8 else abs(s(a)),
    "ctlz": lambda a, b, f: None if b == 1 and a == 0 else WIDTH - a.bit_length(),
    "cttz": lambda a, b, f: None if b == 1 and a == 0 else f"1{a:04b}"[::-1].index("1"),
    "ctpop": lambda a, b, f: a.bit_count(),
}


def draw(rng, width):
    known, bits = rng.getrandbits(width) | rng.getrandbits(width), rng.getrandbits(width)
    return KnownBits(width, known & ~bits, known & bits)


def members(known):
    return [bits for bits in range(1 << known.width) if known.allows(bits)]


@pytest.mark.parametrize("op", MEANING)
def test_every_execution_fits_the_result(op):
    rng = random.Random(op)
    for _ in range(1500):
        a, b = draw(rng, WIDTH), draw(rng, 1 if op in ("abs", "ctlz", "cttz") else WIDTH)
        flags = frozenset(flag for flag in ("nsw", "nuw", "exact") if rng.random() < 0.3)
        known = known_bits.transfer(op, WIDTH, [a, b], flags)
        for x, y in itertools.product(members(a), members(b)):
            result = MEANING[op](x, y, flags)
            if result is not None:
                assert known.allows(result & MASK), (a, b, flags, x, y)
                counts = [KnownBits.constant(WIDTH, bits).sign_bits for bits in (x, y, result & MASK)]
                assert sign_bits.transfer(op, WIDTH, counts[:2], [a, b]) <= counts[2], (a, b, x, y)


@pytest.mark.parametrize("op", ["and", "or", "xor", "add", "sub", "mul", "shl", "lshr", "ashr", "umin", "smax"])
def test_constants_give_constants(op):
    operands = [KnownBits.constant(WIDTH, 11), KnownBits.constant(WIDTH, 2)]
    assert known_bits.transfer(op, WIDTH, operands) == KnownBits.constant(WIDTH, MEANING[op](11, 2, ()) & MASK)


def test_a_sum_of_bytes_has_nine_bits():
    byte = known_bits.transfer("zext", 32, [KnownBits(8)])
    assert known_bits.transfer("add", 32, [byte, byte]).leading_zeros == 23
