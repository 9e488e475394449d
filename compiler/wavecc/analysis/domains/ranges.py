"""Sets of integers of one width, as unions of intervals. Nothing here walks a graph."""

from collections.abc import Iterable
from typing import NamedTuple

from wavecc.analysis.domains.known_bits import KnownBits
from wavecc.analysis.domains.predicates import INVERSE
from wavecc.ir.integers import signed


class Range(NamedTuple):
    """`spans` are sorted, half-open intervals of unsigned values that neither touch nor are empty."""

    width: int
    spans: tuple[tuple[int, int], ...]

    @staticmethod
    def full(width: int) -> "Range":
        return Range(width, ((0, 1 << width),))

    @staticmethod
    def between(width: int, low: int, high: int) -> "Range":
        """The integers from `low` to `high` inclusive, signed or not, wrapped to the width."""
        modulus = 1 << width
        if high - low >= modulus - 1:
            return Range.full(width)
        start = low % modulus
        end = start + high - low + 1
        if end > modulus:
            return Range(width, ((0, end - modulus), (start, modulus)))
        return Range(width, ((start, end),) if start < end else ())

    @staticmethod
    def wrapping(width: int, start: int, end: int) -> "Range":
        """A range as the IR writes it: from `start` up to but not including `end`, around zero if need be."""
        return Range.between(width, start, start + (end - start) % (1 << width) - 1)

    @staticmethod
    def comparing(op: str, width: int, bits: int) -> "Range":
        """The values x for which the icmp `op` of x and `bits` is true."""
        if op == "icmp_eq":
            return Range(width, ((bits, bits + 1),))
        if op == "icmp_ne":
            return Range.wrapping(width, bits + 1, bits)
        is_signed = op[5] == "s"
        least, pivot = (-(1 << (width - 1)), signed(width, bits)) if is_signed else (0, bits)
        strict = op[7] == "t"
        if op[6] == "l":
            return Range.between(width, least, pivot - strict)
        return Range.between(width, pivot + strict, least + (1 << width) - 1)

    @staticmethod
    def _joined(width: int, spans: Iterable[tuple[int, int]]) -> "Range":
        joined: list[tuple[int, int]] = []
        for start, end in sorted(span for span in spans if span[0] < span[1]):
            if joined and start <= joined[-1][1]:
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            else:
                joined.append((start, end))
        return Range(width, tuple(joined))

    def __or__(self, other: "Range") -> "Range":
        return Range._joined(self.width, self.spans + other.spans)

    def __and__(self, other: "Range") -> "Range":
        overlaps = ((max(a, c), min(b, d)) for a, b in self.spans for c, d in other.spans)
        return Range._joined(self.width, overlaps)

    def __invert__(self) -> "Range":
        edges = [0, *(edge for span in self.spans for edge in span), 1 << self.width]
        return Range._joined(self.width, zip(edges[::2], edges[1::2], strict=True))

    @property
    def is_empty(self) -> bool:
        return not self.spans

    @property
    def is_full(self) -> bool:
        return self.spans == ((0, 1 << self.width),)

    def allows(self, bits: int) -> bool:
        return any(start <= bits < end for start, end in self.spans)

    def meets(self, other: "Range") -> bool:
        return any(a < d and c < b for a, b in self.spans for c, d in other.spans)

    def within(self, other: "Range") -> bool:
        return all(any(c <= a and b <= d for c, d in other.spans) for a, b in self.spans)

    def plus(self, offset: int) -> "Range":
        moved = (Range.between(self.width, start + offset, end - 1 + offset) for start, end in self.spans)
        return Range._joined(self.width, (span for part in moved for span in part.spans))

    def bounds(self, is_signed: bool = False) -> tuple[int, int]:
        """The least and the greatest member of a range that is not empty."""
        low, high = self.spans[0][0], self.spans[-1][1] - 1
        if not is_signed:
            return low, high
        sign = 1 << (self.width - 1)
        if high >= sign:
            low = next(max(start, sign) for start, end in self.spans if end > sign)
        if self.spans[0][0] < sign:
            high = next(min(end, sign) - 1 for start, end in reversed(self.spans) if start < sign)
        return signed(self.width, low), signed(self.width, high)

    def known_bits(self) -> KnownBits:
        return KnownBits.between(self.width, *self.bounds()) if self.spans else KnownBits(self.width)

    def allowed_by(self, op: str) -> "Range":
        """The values x for which the icmp `op` of x and some member is true."""
        if self.is_empty or op == "icmp_eq":
            return self
        low, high = self.bounds(op[5] == "s")
        if op == "icmp_ne":
            return ~self if low == high else Range.full(self.width)
        return Range.comparing(op, self.width, (high if op[6] == "l" else low) % (1 << self.width))

    def compare(self, op: str, other: "Range") -> bool | None:
        """The answer of the icmp `op`, if it is the same for every member of `self` and of `other`."""
        if not self.meets(other.allowed_by(INVERSE[op])):
            return True
        return None if self.meets(other.allowed_by(op)) else False
