"""Covers the bytes that a group of accesses needs with as few instructions as their alignment allows."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from wavecc.abi.spaces import FLAT, LOCAL, PRIVATE
from wavecc.graph.graph import Graph

Allows = Callable[[int, int], bool]  # of a size and an alignment
SCALAR_SIZES = (4, 8, 16, 32, 64)
VECTOR_SIZES = (1, 2, 4, 8, 12, 16)
_SIZES = sorted({*SCALAR_SIZES, *VECTOR_SIZES})


class Piece(NamedTuple):
    start: int
    size: int

    @property
    def end(self) -> int:
        return self.start + self.size


def allows_scalar(size: int, align: int) -> bool:
    return align >= 4 and size in SCALAR_SIZES


def vector_limits(g: Graph, space: int) -> Allows:
    target = g.target
    feature = {LOCAL: "unaligned-ds-access", PRIVATE: "unaligned-scratch-access"}.get(space, "unaligned-buffer-access")
    is_lenient = g.has(feature) and g.has("unaligned-access-mode")
    has_lds_bug = g.has("lds-misaligned-bug") and not g.has("cumode") and space in (LOCAL, FLAT)
    largest = 8 if space == LOCAL and not g.has("ds_read_b128") else 16
    # Scratch memory is interleaved by dwords, which only the later flat and scratch instructions can step over.
    if space == PRIVATE and not target.flat_scratch:
        largest = 4
    if space == FLAT and not g.has("flat-scratch-insts") and g.context.abi.flat_may_be_private:
        largest, is_lenient = 4, False

    def allows(size: int, align: int) -> bool:
        if size not in VECTOR_SIZES or size > largest or (size == 12 and not g.has("buffer_load_dwordx3")):
            return False
        if align >= size:
            return True
        if size > 4 and (has_lds_bug or (space == LOCAL and align >= 4)):
            return False  # ds_read2 does the latter at full speed
        return is_lenient or align >= 4

    return allows


def cover(
    needed: Collection[int],
    usable: Collection[int],
    starts: Callable[[int], Iterator[tuple[int, int, int]]],
    allows: Allows,
) -> list[Piece]:
    """Takes, at each needed byte in turn, the smallest piece of `usable` bytes that covers the most needed ones.

    `starts` gives the places where a piece for a byte may begin, each with its alignment and the largest size there.
    """
    pieces: list[Piece] = []
    for byte in sorted(needed):
        if pieces and byte < pieces[-1].end:
            continue
        choices = [
            (-sum(map(needed.__contains__, range(byte, start + size))), size, -start)
            for start, align, largest in set(starts(byte))
            for size in _sizes(start, largest, usable)
            if start + size > byte and allows(size, align)
        ]
        _, size, start = min(choices)
        pieces.append(Piece(-start, size))
    return pieces


def _sizes(start: int, largest: int, usable: Collection[int]) -> Iterator[int]:
    end = next(filterfalse(usable.__contains__, range(start, start + largest)), start + largest)
    return (size for size in _SIZES if size <= end - start)


def ds_pairs(pieces: Sequence[Piece]) -> dict[Piece, Piece]:
    """For each piece that can share a two-address LDS instruction with a later one, that one."""
    pairs = {}
    for size in (4, 8):
        waiting = [piece for piece in pieces if piece.size == size]
        while waiting:
            first = waiting.pop(0)
            for second in waiting[:8]:
                if pair_offsets(0, second.start - first.start, size):
                    waiting.remove(second)
                    pairs[first] = second
                    break
    return pairs


def pair_offsets(first: int, second: int, size: int) -> tuple[str, int, int] | None:
    """The opcode's stride suffix and the two offsets, in its units, if there is an encoding."""
    for suffix, unit in (("", size), ("st64", 64 * size)):
        if all(offset % unit == 0 and 0 <= offset < 256 * unit for offset in (first, second)):
            return suffix, first // unit, second // unit
    return None
