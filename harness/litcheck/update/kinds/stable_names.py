"""Carrying variable names over from the old checks, so that a small change makes a small diff.

Old and new lines are aligned with their variables blanked out. Aligned lines hand their names over; the names
settled so far then tell more lines apart, and the stretches between aligned lines are aligned again.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from litcheck.update.alignment import Pair, align, gaps

# Bounds the time for a function in which hardly two lines agree on a name.
_MOST_PROPOSALS = 100


class Shape(NamedTuple):
    """A check line as its text around the variables, and their names."""

    text: str
    names: tuple[str, ...]


@dataclass
class _Proposal:
    """Aligned lines that agree on the old name of each new one."""

    pairs: list[Pair] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)

    def admits(self, names: dict[str, str]) -> bool:
        return all(self.names[new] == old if new in self.names else old not in self.taken for new, old in names.items())


class _Renaming:
    def __init__(self, old: Sequence[Shape], new: Sequence[Shape], fixed: Iterable[str]) -> None:
        self.old = old
        self.new = new
        self.settled = {name: name for name in fixed}
        self.taken = set(self.settled)

    def inherit_all(self) -> None:
        stretches = [(range(len(self.old)), range(len(self.new)))]
        while stretches:
            stretches += reversed(self._inherit_within(*stretches.pop()))

    def _inherit_within(self, old: range, new: range) -> list[tuple[range, range]]:
        """Aligns two stretches, adopts the names that most lines agree on, and returns what lies between those."""
        old_keys = [(self.old[i].text, *(n if n in self.taken else None for n in self.old[i].names)) for i in old]
        new_keys = [(self.new[i].text, *map(self.settled.get, self.new[i].names)) for i in new]
        proposals: list[_Proposal] = []
        for i, j in align(old_keys, new_keys):
            if (names := self._wanted(self.old[old[i]].names, self.new[new[j]].names)) is None:
                continue
            proposal = _largest(each for each in proposals if each.admits(names))
            if not proposal.pairs and len(proposals) < _MOST_PROPOSALS:
                proposals.append(proposal)
            proposal.pairs.append((old[i], new[j]))
            proposal.names |= names
            proposal.taken.update(names.values())
        best = _largest(proposals)
        self.settled |= best.names
        self.taken |= best.taken
        return [gap for gap in gaps(best.pairs, old, new) if all(gap)] if best.pairs else []

    def _wanted(self, old_names: Sequence[str], new_names: Sequence[str]) -> dict[str, str] | None:
        """The names that would make a new line read as an old one, unless they contradict what is settled."""
        wanted: dict[str, str] = {}
        for old, new in zip(old_names, new_names, strict=False):
            known = self.settled.get(new) or wanted.get(new)
            if known is None and old not in self.taken and old not in wanted.values():
                wanted[new] = old
            elif known != old:
                return None
        return wanted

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


def _largest(proposals: Iterable[_Proposal]) -> _Proposal:
    return max(proposals, key=lambda proposal: len(proposal.pairs), default=None) or _Proposal()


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
