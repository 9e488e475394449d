"""A function's real changes: lines are the same if they do the same with the same values, whatever their names."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from litcheck.review.listing import Listing, Origin, Sources
from litcheck.review.verdicts import Comparison

CONTEXT = 2


class Row(NamedTuple):
    """`sign` is "-", "+", " ", or "." for lines left out."""

    sign: str
    text: str
    note: str = ""


def diff(comparison: Comparison) -> list[Row]:
    rows = list(_Alignment(*comparison.listings).rows())
    changed = [index for index, row in enumerate(rows) if row.sign != " "]
    near = {other for index in changed for other in range(index - CONTEXT, index + CONTEXT + 1)}
    kept: list[Row] = []
    for index, row in enumerate(rows):
        if index in near:
            kept += [Row(".", ""), row] if kept and index - 1 not in near else [row]
    return kept


def _common(old: Sequence[object], new: Sequence[object]) -> Iterator[tuple[int, int]]:
    """The positions of a longest common subsequence."""
    numbers: dict[object, int] = {}
    first, second = ([numbers.setdefault(key, len(numbers)) for key in keys] for keys in (old, new))
    for start, other, size in Indel.editops(first, second).as_matching_blocks():
        yield from ((start + offset, other + offset) for offset in range(size))


class _Alignment:
    def __init__(self, old: Listing, new: Listing) -> None:
        self.old, self.new = old, new
        before, after = _shapes(old), _shapes(new)
        self.has_same_shapes = sorted(before) == sorted(after)
        self.successors: dict[int, int] = {}
        # Many lines have one shape, so those that are also fed alike are paired first.
        done = other_done = 0
        anchors = () if before == after else _common(_fed(old, before), _fed(new, after))
        for line, other in [*anchors, (len(before), len(after))]:
            if done < line and other_done < other:
                between = _common(before[done:line], after[other_done:other])
                self.successors.update((done + first, other_done + second) for first, second in between)
            self.successors[line] = other
            done, other_done = line + 1, other + 1
        self.paired = set(self.successors.values())
        # A line that only moved still gives the value that it gave.
        self.counterparts = dict(self.successors)
        spare: dict[object, list[int]] = {}
        for other, key in reversed(list(enumerate(_fed(new, after)))):
            if other not in self.paired:
                spare.setdefault(key, []).append(other)
        for line, key in enumerate(_fed(old, before)):
            if line not in self.successors and spare.get(key):
                self.counterparts[line] = spare[key].pop()
        self.known = set(self.counterparts.values())

    def rows(self) -> Iterator[Row]:
        done = other_done = 0
        for line, other in self.successors.items():
            yield from (Row("-", _text(self.old, each)) for each in range(done, line))
            yield from (Row("+", _text(self.new, each)) for each in range(other_done, other))
            done, other_done = line + 1, other + 1
            if line == len(self.old.checks):
                if self._reads_others(self.old.hidden_inputs[line], self.new.hidden_inputs[other], hidden=True):
                    yield Row("+", "", "leaves other values in the registers")
            elif self._reads_others(self.old.named_inputs(line), self.new.named_inputs(other)):
                yield Row("-", _text(self.old, line))
                yield Row("+", _text(self.new, other), "reads another value")
            elif self._reads_others(self.old.hidden_inputs[line], self.new.hidden_inputs[other], hidden=True):
                yield Row("-", _text(self.old, line))
                yield Row("+", _text(self.new, other), "may read another value, from a register that it does not name")
            else:
                yield Row(" ", _text(self.new, other))

    def _reads_others(self, before: list[Sources], after: list[Sources], hidden: bool = False) -> bool:
        """Where instructions came or went, a new source is no news: the rows of its own line show it."""
        if hidden and not self.has_same_shapes:
            return False
        for old_sources, new_sources in zip(before, after, strict=False):
            moved = {self._counterpart(source) for source in old_sources}
            is_new = any(isinstance(each, Origin) and each.line not in self.known for each in new_sources)
            if moved != new_sources and not (is_new or None in moved):
                return True
        return False

    def _counterpart(self, source: Origin | str) -> Origin | str | None:
        if isinstance(source, str):
            return source
        return source._replace(line=self.counterparts[source.line]) if source.line in self.counterparts else None


def _shapes(listing: Listing) -> list[tuple[str, str]]:
    return list(zip((check.suffix for check in listing.checks), listing.shapes(), strict=True))


def _fed(listing: Listing, shapes: list[tuple[str, str]]) -> list[object]:
    """Each line's shape, with those of the lines that feed it."""

    def feeders(sources: Sources) -> frozenset[object]:
        return frozenset(shapes[each.line] if isinstance(each, Origin) else each for each in sources)

    return [(shape, *map(feeders, listing.named_inputs(line))) for line, shape in enumerate(shapes)]


def _text(listing: Listing, line: int) -> str:
    suffix, text = listing.checks[line]
    return text if suffix in ("-NEXT", "-SAME{LITERAL}") else f"CHECK{suffix}: {text}"
