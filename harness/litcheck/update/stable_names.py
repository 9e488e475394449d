"""Carrying variable names over from the old checks, so that a small change makes a small diff.

Old and new lines are aligned with their variables blanked out. Aligned lines hand their names over; the names
settled so far then tell more lines apart, and the stretches between aligned lines are aligned again.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count, pairwise, product
from typing import NamedTuple


class Shape(NamedTuple):
    """A check line as its text around the variables, and their names."""

    text: str
    names: tuple[str, ...]


def align(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """A longest common subsequence as index pairs, leaving out items too frequent to align in linear time."""
    places: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate((old, new)):
        for index, item in enumerate(items):
            places[item][side].append(index)
    pairs: list[tuple[int, int]] = []
    for in_old, in_new in sorted(places.values(), key=lambda place: len(place[0]) * len(place[1])):
        if len(pairs) + len(in_old) * len(in_new) > 2 * max(len(old), len(new)):
            break
        pairs += product(in_old, in_new)
    return _longest_rising(sorted(pairs, key=lambda pair: (pair[0], -pair[1])))


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Hunt and Szymanski's method: `ends[k]` is the best last pair of a chain of k + 1."""
    ends: list[tuple[int, int]] = []
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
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


class _Renaming:
    def __init__(self, old: Sequence[Shape], new: Sequence[Shape], fixed: Iterable[str]) -> None:
        self.old = old
        self.new = new
        self.settled = {name: name for name in fixed}
        self.taken = set(self.settled)

    def inherit_all(self) -> None:
        if [shape.text for shape in self.old] == [shape.text for shape in self.new] and self._inherit_in_step():
            return
        stretches = [(range(len(self.old)), range(len(self.new)))]
        while stretches:
            stretches += reversed(self._inherit_within(*stretches.pop()))

    def _inherit_in_step(self) -> bool:
        """The usual case: nothing but names changed, so every line keeps its own."""
        old_names = [name for shape in self.old for name in shape.names]
        new_names = [name for shape in self.new for name in shape.names]
        return self._inherit(old_names, new_names)

    def _inherit_within(self, old: range, new: range) -> list[tuple[range, range]]:
        """Align two stretches, and return the gaps that are worth another try."""
        old_keys = [(self.old[i].text, *(n if n in self.taken else None for n in self.old[i].names)) for i in old]
        new_keys = [(self.new[i].text, *map(self.settled.get, self.new[i].names)) for i in new]
        settled_before = len(self.settled)
        anchors = [(old.start - 1, new.start - 1)]
        for i, j in align(old_keys, new_keys):
            if self._inherit(self.old[old[i]].names, self.new[new[j]].names):
                anchors.append((old[i], new[j]))
        if len(self.settled) == settled_before:
            return []
        anchors.append((old.stop, new.stop))
        return [(range(a + 1, c), range(b + 1, d)) for (a, b), (c, d) in pairwise(anchors) if c > a + 1 and d > b + 1]

    def _inherit(self, old_names: Sequence[str], new_names: Sequence[str]) -> bool:
        """Give each new name its old one, unless that contradicts what is settled."""
        gained: dict[str, str] = {}
        claimed: set[str] = set()
        for old, new in zip(old_names, new_names, strict=False):
            known = self.settled.get(new) or gained.get(new)
            if known is None and old not in self.taken and old not in claimed:
                gained[new] = old
                claimed.add(old)
            elif known != old:
                return False
        self.settled |= gained
        self.taken |= claimed
        return True

    def name_the_rest(self) -> None:
        rest = dict.fromkeys(name for shape in self.new for name in shape.names if name not in self.settled)
        displaced = [name for name in rest if name in self.taken]
        self.settled |= {name: name for name in rest}
        self.taken.update(rest)
        # The numbers that the last search for each stem found taken, which the next need not try again.
        searched: dict[str, range] = {}
        for name in displaced:
            stem, number = _stem_and_number(name)
            known = searched.get(stem, range(0))
            found = free_name(f"{stem}{known.stop if number in known else number}", self.taken)
            searched[stem] = range(known.start if number in known else number, _stem_and_number(found)[1] + 1)
            self.settled[name] = found
            self.taken.add(found)


def _stem_and_number(name: str) -> tuple[str, int]:
    stem = name.rstrip("0123456789")
    return stem, int(name[len(stem) :] or 1)


def free_name(name: str, taken: set[str]) -> str:
    """`name` with its trailing number raised until it is not taken."""
    stem, first = _stem_and_number(name)
    numbered = (f"{stem}{number}" for number in count(first))
    return next(candidate for candidate in numbered if candidate not in taken)


def stable_names(old: Sequence[Shape], new: Sequence[Shape], fixed: Iterable[str]) -> dict[str, str]:
    """For each name in `new`, the name to write. Names in `fixed` are already written and stay."""
    renaming = _Renaming(old, new, fixed)
    renaming.inherit_all()
    renaming.name_the_rest()
    return renaming.settled
