"""Which bits of an integer are known, and how each operation carries that knowledge to its result.

Nothing here walks a graph, so callers choose their own depth limit or memoization. Results hold whenever the
operation's result is not poison: a shift's amount is taken to be below the width, and flags are taken at their word.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from wavecc.ir import integers
from wavecc.ir.integers import signed

Flags = frozenset[str]
NO_FLAGS: Flags = frozenset()


def low_mask(count: int) -> int:
    return (1 << count) - 1


def high_mask(width: int, count: int) -> int:
    return low_mask(count) << (width - count)


def count_trailing_zeros(bits: int, width: int) -> int:
    return (bits & -bits).bit_length() - 1 if bits else width


class KnownBits(NamedTuple):
    """`zeros` and `ones` are masks of the bits known to be 0 and 1."""

    width: int
    zeros: int = 0
    ones: int = 0

    @staticmethod
    def constant(width: int, bits: int) -> "KnownBits":
        return KnownBits(width, ~bits & low_mask(width), bits)

    @staticmethod
    def between(width: int, low: int, high: int) -> "KnownBits":
        """The leading bits shared by all unsigned values from `low` to `high`."""
        shared = high_mask(width, width - (low ^ high).bit_length())
        return KnownBits(width, ~low & shared, low & shared)

    @property
    def mask(self) -> int:
        return (1 << self.width) - 1

    @property
    def sign(self) -> int:
        return 1 << (self.width - 1)

    @property
    def is_constant(self) -> bool:
        return self.zeros ^ self.ones == (1 << self.width) - 1

    @property
    def is_contradictory(self) -> bool:
        """No value fits, so the value is poison or the code is unreachable."""
        return bool(self.zeros & self.ones)

    @property
    def is_negative(self) -> bool:
        return bool(self.ones >> (self.width - 1))

    @property
    def is_nonnegative(self) -> bool:
        return bool(self.zeros >> (self.width - 1))

    @property
    def umin(self) -> int:
        return self.ones

    @property
    def umax(self) -> int:
        return ~self.zeros & ((1 << self.width) - 1)

    @property
    def smin(self) -> int:
        return self.ones if self.is_nonnegative else (self.ones | self.sign) - (1 << self.width)

    @property
    def smax(self) -> int:
        return signed(self.width, self.umax) if self.is_negative else self.umax & ~self.sign

    @property
    def leading_zeros(self) -> int:
        return self.width - self.umax.bit_length()

    @property
    def leading_ones(self) -> int:
        return self.width - (~self.ones & self.mask).bit_length()

    @property
    def trailing_zeros(self) -> int:
        return count_trailing_zeros(self.umax, self.width)

    @property
    def max_trailing_zeros(self) -> int:
        return count_trailing_zeros(self.ones, self.width)

    @property
    def sign_bits(self) -> int:
        """How many leading bits surely equal the sign bit, itself included."""
        width, zeros, ones = self
        mask = (1 << width) - 1
        return width - min(~zeros & mask, ~ones & mask).bit_length() or 1

    def allows(self, bits: int) -> bool:
        return not bits & self.zeros and bits & self.ones == self.ones

    def either(self, other: "KnownBits") -> "KnownBits":
        """What is known of a value that fits `self` or `other`."""
        return KnownBits(self.width, self.zeros & other.zeros, self.ones & other.ones)

    def both(self, other: "KnownBits") -> "KnownBits":
        """What is known of a value that fits `self` and `other`."""
        return KnownBits(self.width, self.zeros | other.zeros, self.ones | other.ones)

    def inverted(self) -> "KnownBits":
        return KnownBits(self.width, self.ones, self.zeros)

    def sign_flipped(self) -> "KnownBits":
        """Maps signed order onto unsigned order, and back."""
        swapped = (self.zeros ^ self.ones) & self.sign
        return KnownBits(self.width, self.zeros ^ swapped, self.ones ^ swapped)

    def with_sign(self, negative: bool) -> "KnownBits":
        if negative:
            return KnownBits(self.width, self.zeros & ~self.sign, self.ones | self.sign)
        return KnownBits(self.width, self.zeros | self.sign, self.ones & ~self.sign)

    def trunc(self, width: int) -> "KnownBits":
        return KnownBits(width, self.zeros & low_mask(width), self.ones & low_mask(width))

    def zext(self, width: int) -> "KnownBits":
        return KnownBits(width, self.zeros | high_mask(width, width - self.width), self.ones)

    def sext(self, width: int) -> "KnownBits":
        mask = low_mask(width)
        return KnownBits(width, signed(self.width, self.zeros) & mask, signed(self.width, self.ones) & mask)

    def resized(self, width: int) -> "KnownBits":
        return self.zext(width) if width > self.width else self.trunc(width)


def _signed_between(width: int, low: int, high: int) -> KnownBits:
    """Like `between` for signed bounds, which are first clamped to the type."""
    limit = 1 << (width - 1)
    low, high = (min(max(bound, -limit), limit - 1) for bound in (low, high))
    return KnownBits.between(width, low & low_mask(width), high & low_mask(width))


def _unsigned_between(width: int, low: int, high: int) -> KnownBits:
    mask = low_mask(width)
    return KnownBits.between(width, min(max(low, 0), mask), min(max(high, 0), mask))


def _sum(a: KnownBits, b: KnownBits, carry: int) -> KnownBits:
    """A carry is known where the smallest and the largest sum agree on it."""
    smallest, largest = a.ones + b.ones + carry, a.umax + b.umax + carry
    carries_differ = (smallest ^ a.ones ^ b.ones) ^ (largest ^ a.zeros ^ b.zeros)
    known = (a.zeros | a.ones) & (b.zeros | b.ones) & ~carries_differ
    return KnownBits(a.width, ~smallest & known, smallest & known)


def _uadd_sat(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    return _unsigned_between(a.width, a.umin + b.umin, a.umax + b.umax)


def _usub_sat(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    return _unsigned_between(a.width, a.umin - b.umax, a.umax - b.umin)


def _sadd_sat(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    return _signed_between(a.width, a.smin + b.smin, a.smax + b.smax)


def _ssub_sat(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    return _signed_between(a.width, a.smin - b.smax, a.smax - b.smin)


def _add(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    known = _sum(a, b, 0)
    if "nuw" in flags:
        known = known.both(_uadd_sat(a, b, flags))
    return known.both(_sadd_sat(a, b, flags)) if "nsw" in flags else known


def _sub(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    known = _sum(a, b.inverted(), 1)
    if "nuw" in flags:
        known = known.both(_usub_sat(a, b, flags))
    return known.both(_ssub_sat(a, b, flags)) if "nsw" in flags else known


def _known_low_bits(a: KnownBits) -> int:
    return count_trailing_zeros(~(a.zeros | a.ones), a.width)


def _mul(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    width = a.width
    exact = min(_known_low_bits(a) + b.trailing_zeros, _known_low_bits(b) + a.trailing_zeros, width)
    product = a.ones * b.ones
    known = KnownBits(width, ~product & low_mask(exact), product & low_mask(exact))
    if a.umax * b.umax <= a.mask:
        known = known.both(KnownBits.between(width, 0, a.umax * b.umax))
    if "nsw" in flags:
        if (a.is_nonnegative and b.is_nonnegative) or (a.is_negative and b.is_negative):
            return known.both(KnownBits(width, a.sign, 0))
        if (a.is_negative and b.smin > 0) or (b.is_negative and a.smin > 0):
            return known.both(KnownBits(width, 0, a.sign))
    return known


def _exact_quotient(known: KnownBits, a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    if "exact" not in flags:
        return known
    fewest, most = a.trailing_zeros - b.max_trailing_zeros, a.max_trailing_zeros - b.trailing_zeros
    fewest = max(fewest, 0)
    lowest_one = 1 << fewest if fewest == most and a.ones else 0
    return known.both(KnownBits(a.width, low_mask(fewest), lowest_one))


def _udiv(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    return _exact_quotient(KnownBits.between(a.width, 0, a.umax // max(b.umin, 1)), a, b, flags)


def _sdiv(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    if a.is_nonnegative and b.is_nonnegative:
        return _udiv(a, b, flags)
    known = KnownBits(a.width)
    if a.is_negative and b.is_negative:
        known = _signed_between(a.width, 0, a.smin // b.smax)
    elif a.is_negative and b.is_nonnegative and ("exact" in flags or -a.smax >= b.smax):
        known = _signed_between(a.width, -(-a.smin // max(b.smin, 1)), -1)
    elif a.smin > 0 and b.is_negative and ("exact" in flags or a.smin >= -b.smin):
        known = _signed_between(a.width, -(a.smax // -b.smax), -1)
    return _exact_quotient(known, a, b, flags)


def _remainder_low_bits(a: KnownBits, b: KnownBits) -> KnownBits:
    kept = low_mask(b.trailing_zeros) if b.umax else 0
    return KnownBits(a.width, a.zeros & kept, a.ones & kept)


def _urem(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    return _remainder_low_bits(a, b).both(KnownBits.between(a.width, 0, min(a.umax, max(b.umax - 1, 0))))


def _srem(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    known = _remainder_low_bits(a, b)
    largest = max(-b.smin, b.smax, 1) - 1
    if a.is_nonnegative:
        return known.both(KnownBits.between(a.width, 0, min(a.umax, largest)))
    if b.is_constant and b.ones.bit_count() == 1 and a.umax & (b.ones - 1) == 0:
        return KnownBits.constant(a.width, 0)
    if a.is_negative and known.ones:
        return known.both(_signed_between(a.width, max(a.smin, -largest), -1))
    return known


def _for_each_amount(amount: KnownBits, width: int, limit: int, shift: Callable[[int], KnownBits]) -> KnownBits:
    """What all shifts by a possible amount, up to `limit`, have in common. Zero if there is none."""
    zeros = ones = low_mask(width)
    for count in range(amount.umin, min(amount.umax, limit, width - 1) + 1):
        if amount.allows(count):
            _, more_zeros, more_ones = shift(count)
            zeros &= more_zeros
            ones &= more_ones
            if not zeros | ones:
                break
    return KnownBits.constant(width, 0) if zeros & ones else KnownBits(width, zeros, ones)


def _shl(a: KnownBits, amount: KnownBits, flags: Flags) -> KnownBits:
    width, mask = a.width, a.mask
    limit = width
    if "nsw" in flags:
        limit = width - min(a.ones.bit_length(), a.zeros.bit_length()) - 1
    if "nuw" in flags:
        limit = min(limit, width - a.ones.bit_length())

    def shift(count: int) -> KnownBits:
        known = KnownBits(width, (a.zeros << count | low_mask(count)) & mask, a.ones << count & mask)
        if "nsw" in flags and count:
            if "nuw" in flags or a.zeros >> (width - count):
                return known.with_sign(False)
            if a.ones >> (width - count):
                return known.with_sign(True)
        return known

    return _for_each_amount(amount, width, limit, shift)


def _lshr(a: KnownBits, amount: KnownBits, flags: Flags) -> KnownBits:
    def shift(count: int) -> KnownBits:
        return KnownBits(a.width, a.zeros >> count | high_mask(a.width, count), a.ones >> count)

    return _for_each_amount(amount, a.width, a.max_trailing_zeros if "exact" in flags else a.width, shift)


def _ashr(a: KnownBits, amount: KnownBits, flags: Flags) -> KnownBits:
    zeros, ones = signed(a.width, a.zeros), signed(a.width, a.ones)

    def shift(count: int) -> KnownBits:
        return KnownBits(a.width, zeros >> count & a.mask, ones >> count & a.mask)

    return _for_each_amount(amount, a.width, a.max_trailing_zeros if "exact" in flags else a.width, shift)


def _at_least(a: KnownBits, floor: int) -> KnownBits:
    """`a`, given that it is at least `floor`: until it can first exceed `floor`, it must have each of its ones."""
    forced = a.width - (a.umax & ~floor).bit_length()
    return KnownBits(a.width, a.zeros, a.ones | floor & high_mask(a.width, forced))


def _umax(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    if a.umin >= b.umax:
        return a
    if b.umin >= a.umax:
        return b
    return _at_least(a, b.umin).either(_at_least(b, a.umin))


def _umin(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    return _umax(a.inverted(), b.inverted(), flags).inverted()


def _xor(a: KnownBits, b: KnownBits, flags: Flags) -> KnownBits:
    return KnownBits(a.width, a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros)


def _abs(a: KnownBits, min_is_poison: bool) -> KnownBits:
    if a.is_nonnegative:
        return a
    negated = _sub(KnownBits.constant(a.width, 0), a.with_sign(True), NO_FLAGS)
    if min_is_poison or a.ones & ~a.sign:
        negated = negated.with_sign(False)
    return negated if a.is_negative else negated.either(a.with_sign(False))


def _funnel_left(high: KnownBits, low: KnownBits, count: int) -> KnownBits:
    rest = high.width - count
    zeros, ones = high.zeros << count | low.zeros >> rest, high.ones << count | low.ones >> rest
    return KnownBits(high.width, zeros & high.mask, ones & high.mask)


def _count(width: int, largest: int) -> KnownBits:
    return _unsigned_between(width, 0, largest)


_BINARY: dict[str, Callable[[KnownBits, KnownBits, Flags], KnownBits]] = {
    "and": lambda a, b, _: KnownBits(a.width, a.zeros | b.zeros, a.ones & b.ones),
    "or": lambda a, b, _: KnownBits(a.width, a.zeros & b.zeros, a.ones | b.ones),
    "xor": _xor,
    "add": _add,
    "sub": _sub,
    "mul": _mul,
    "udiv": _udiv,
    "sdiv": _sdiv,
    "urem": _urem,
    "srem": _srem,
    "shl": _shl,
    "lshr": _lshr,
    "ashr": _ashr,
    "umax": _umax,
    "umin": _umin,
    "smax": lambda a, b, flags: _umax(a.sign_flipped(), b.sign_flipped(), flags).sign_flipped(),
    "smin": lambda a, b, flags: _umin(a.sign_flipped(), b.sign_flipped(), flags).sign_flipped(),
    "uadd_sat": _uadd_sat,
    "usub_sat": _usub_sat,
    "sadd_sat": _sadd_sat,
    "ssub_sat": _ssub_sat,
}

#: The operations that `transfer` knows something about.
OPERATIONS = frozenset(_BINARY) | {
    *("zext", "sext", "trunc", "select", "abs", "bswap", "bitreverse", "ctpop", "ctlz", "cttz", "fshl", "fshr"),
}


def transfer(op: str, width: int, operands: Sequence[KnownBits], flags: Flags = NO_FLAGS) -> KnownBits:
    """The known bits of a `width`-bit result of `op`. The "is poison" operand of abs, ctlz and cttz is optional."""
    if binary := _BINARY.get(op):
        known = binary(operands[0], operands[1], flags)
        return KnownBits.constant(width, 0) if known.zeros & known.ones else known
    if op not in OPERATIONS:
        return KnownBits(width)
    a = operands[0]
    edge_is_poison = len(operands) == 2 and operands[1].ones == 1
    match op:
        case "zext":
            return (a.with_sign(False) if "nneg" in flags else a).zext(width)
        case "sext":
            return a.sext(width)
        case "trunc":
            return a.trunc(width)
        case "select":
            return operands[1].either(operands[2])
        case "abs":
            return _abs(a, edge_is_poison)
        case "bswap" | "bitreverse":
            permute = integers.OPERATIONS[op]
            return KnownBits(width, permute(width, a.zeros), permute(width, a.ones))
        case "ctpop":
            return _count(width, a.umax.bit_count())
        case "ctlz":
            return _count(width, min(a.width - a.ones.bit_length(), a.width - edge_is_poison))
        case "cttz":
            return _count(width, min(a.max_trailing_zeros, a.width - edge_is_poison))
        case "fshl" | "fshr" if operands[2].is_constant:
            count = operands[2].ones % width
            return _funnel_left(a, operands[1], count if op == "fshl" else width - count)
    return KnownBits(width)
