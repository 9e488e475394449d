"""Pairing the lines of two versions of a text, in close to linear time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise, product

Pair = tuple[int, int]


def align(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """A longest common subsequence as index pairs, leaving out items too frequent to align in linear time."""
    places: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate((old, new)):
        for index, item in enumerate(items):
            places[item][side].append(index)
    pairs: list[Pair] = []
    for in_old, in_new in sorted(places.values(), key=lambda place: len(place[0]) * len(place[1])):
        if len(pairs) + len(in_old) * len(in_new) > 2 * (len(old) + len(new)):
            break
        pairs += product(in_old, in_new)
    return _longest_rising(sorted(pairs, key=lambda pair: (pair[0], -pair[1])))


def _longest_rising(pairs: list[Pair]) -> list[Pair]:
    """Hunt and Szymanski's method: `ends[k]` is the best last pair of a chain of k + 1."""
    ends: list[Pair] = []
    before: dict[Pair, Pair | None] = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    chain = []
    link = ends[-1] if ends else None
    while link is not None:
        chain.append(link)
        link = before[link]
    return chain[::-1]


def gaps(pairs: Sequence[Pair], old: range, new: range) -> Iterator[tuple[range, range]]:
    """What lies before, between and after the pairs, on each side."""
    for (a, b), (c, d) in pairwise([(old.start - 1, new.start - 1), *pairs, (old.stop, new.stop)]):
        yield range(a + 1, c), range(b + 1, d)


def pair_up(*likenesses: tuple[Sequence[Hashable], Sequence[Hashable]]) -> list[Pair]:
    """Pairs by the first likeness, which is a key for each old and each new line; then the rest by the next."""
    pairs: list[Pair] = []
    whole = range(len(likenesses[0][0])), range(len(likenesses[0][1]))
    for old, new in likenesses:
        # Items that are too frequent in the whole are rare in a gap, so a few rounds find nearly all.
        for _ in range(3):
            found = [pair for gap in gaps(pairs, *whole) if all(gap) for pair in _pairs_within(old, new, *gap)]
            if not found:
                break
            pairs = sorted(pairs + found)
    return pairs


def _pairs_within(old: Sequence[Hashable], new: Sequence[Hashable], left: range, right: range) -> Iterator[Pair]:
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        while left and right and old[left[end]] == new[right[end]]:
            yield left[end], right[end]
            left, right = left[rest], right[rest]
    if left and right:
        yield from ((left[i], right[j]) for i, j in align(old[left.start : left.stop], new[right.start : right.stop]))


def unified_diff(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """The hunks, without the heading. difflib's own search takes quadratic time."""
    from difflib import Match, SequenceMatcher

    class Paired(SequenceMatcher[str]):
        def get_matching_blocks(self) -> list[Match]:
            blocks: list[Match] = []
            for i, j in pair_up((old, new)):
                if blocks and (i, j) == (blocks[-1].a + blocks[-1].size, blocks[-1].b + blocks[-1].size):
                    blocks[-1] = blocks[-1]._replace(size=blocks[-1].size + 1)
                else:
                    blocks.append(Match(i, j, 1))
            return [*blocks, Match(len(old), len(new), 0)]

    for hunk in Paired().get_grouped_opcodes():
        (_, a, _, c, _), (_, _, b, _, d) = hunk[0], hunk[-1]
        yield f"@@ -{a + (b > a)},{b - a} +{c + (d > c)},{d - c} @@"
        for tag, a, b, c, d in hunk:
            yield from ((" " if tag == "equal" else "-") + line for line in old[a:b])
            yield from ("+" + line for line in new[c:d] if tag != "equal")
