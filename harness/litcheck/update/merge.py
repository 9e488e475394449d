"""Putting hand-written checks back among the generated ones. The guard then tests that they mean what they did."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, islice

from litcheck.update.alignment import gaps, pair_up
from litcheck.update.checks import ADJACENT, VARIABLE, Check, finder, opcode, shape
from litcheck.update.draft import Draft, Entry, Fate

# How far a hand-written check looks for the generated line that it takes the place of.
_REACH = 200
_Key = tuple[str, str]
_COMMENT = re.compile(r"\s*(?://(?!--- )|[;#](?!--- )(?:\W|$)|$)")


def merged(draft: Draft, runs: Sequence[Sequence[str]], *, keep_handwritten: bool) -> list[Entry]:
    """The lines of the new file. `runs` holds each RUN line's prefixes."""
    entries = draft.entries
    if not keep_handwritten or all(entry.fate is not Fate.HANDWRITTEN for entry in entries):
        return [entry for entry in entries if entry.fate in (Fate.KEPT, Fate.ADDED)]
    lines: list[Entry] = []
    for _, group in groupby(_sparing_functions(draft, runs), key=_is_code):
        stretch = list(group)
        if {Fate.HANDWRITTEN, Fate.REPLACED} <= {entry.fate for entry in stretch}:
            lines += (entry for entry in stretch if entry.fate is Fate.WITHHELD)
            lines += _Stretch(draft, stretch).merged()
        else:
            lines += (entry for entry in stretch if entry.fate is not Fate.REPLACED)
    return list(_with_definitions(draft, lines, runs))


def _with_definitions(draft: Draft, entries: list[Entry], runs: Sequence[Sequence[str]]) -> Iterator[Entry]:
    """A variable that a withheld line would have defined is defined by the next line that mentions it."""
    undefined: list[dict[str, str]] = [{} for _ in runs]
    for entry in entries:
        check = draft.check_in(entry) if "[[" in entry.text else None
        pending = [each for each, run in zip(undefined, runs, strict=True) if check and check.prefix in run]
        if entry.fate is Fate.WITHHELD:
            for each in pending:
                each |= {match[1]: match[0] for match in VARIABLE.finditer(entry.text) if match[2]}
        else:
            text = VARIABLE.sub(partial(_defined, pending), entry.text) if any(pending) else entry.text
            yield replace(entry, text=text) if entry.fate is Fate.ADDED else entry


def _defined(pending: list[dict[str, str]], mention: re.Match[str]) -> str:
    definitions = [each.pop(mention[1]) for each in pending if mention[1] in each]
    return definitions[0] if definitions and not mention[2] else mention[0]


def _is_code(entry: Entry) -> bool:
    return entry.fate is Fate.KEPT and not _COMMENT.match(entry.text)


def _sparing_functions(draft: Draft, runs: Sequence[Sequence[str]]) -> Iterator[Entry]:
    """Where all of a function's checks for a RUN line are hand-written, they stay, and none are generated."""
    written: dict[Fate, dict[str, set[str]]] = {fate: defaultdict(set) for fate in Fate}
    checks = [draft.check_in(entry) if entry.fate is not Fate.KEPT else None for entry in draft.entries]
    for entry, check in zip(draft.entries, checks, strict=True):
        if check and entry.function and not _is_heading(check, entry):
            written[entry.fate][entry.function].add(check.prefix)
    spared: dict[str, set[str]] = defaultdict(set)
    for function, prefixes in written[Fate.HANDWRITTEN].items():
        for run in runs:
            if not prefixes.isdisjoint(run) and written[Fate.REPLACED][function].isdisjoint(run):
                spared[function].update(run)
    is_spared = dict.fromkeys(Fate, False)
    for entry, check in zip(draft.entries, checks, strict=True):
        if entry.fate is Fate.KEPT:
            is_spared = dict.fromkeys(Fate, bool(spared.get(entry.function)))
        elif check:  # A separator goes with the check before it.
            is_spared[entry.fate] = check.prefix in spared.get(entry.function, ())
            is_spared[Fate.REPLACED] |= entry.fate is Fate.HANDWRITTEN and is_spared[entry.fate]
        elif entry.text.endswith("."):
            is_spared[entry.fate] = False
        if entry.fate is Fate.KEPT or not is_spared[entry.fate] or (not entry.function):
            yield entry
        else:
            yield replace(entry, fate=Fate.WITHHELD if entry.fate is Fate.ADDED else Fate.HANDWRITTEN)


def _is_heading(check: Check, entry: Entry) -> bool:
    return check.suffix in ("LABEL", "SAME") and entry.fate is Fate.REPLACED


class _Pairing:
    def __init__(self, old: list[Entry], new: list[Entry], *likenesses: tuple[list[_Key], list[_Key]]) -> None:
        self._pairs = pair_up(*likenesses)
        self._gaps = list(gaps(self._pairs, range(len(old)), range(len(new))))

    def changes_at(self, position: int) -> tuple[range, range]:
        """The old and the new lines without a partner around this place among the old ones."""
        return self._gaps[bisect_left(self._pairs, (position, 0))]


class _Stretch:
    """The old and the new lines between two lines of code."""

    def __init__(self, draft: Draft, entries: list[Entry]) -> None:
        self._check_in = draft.check_in
        self._new = [entry for entry in entries if entry.fate is Fate.ADDED]
        self._old: list[Entry] = []
        # Hand-written checks and comments, each with the number of replaced lines before it.
        self._handwritten: list[tuple[int, Entry]] = []
        for entry in entries:
            if entry.fate is Fate.REPLACED:
                self._old.append(entry)
            elif entry.fate in (Fate.KEPT, Fate.HANDWRITTEN):
                self._handwritten.append((len(self._old), entry))
        self._displaced: set[int] = set()

    def merged(self) -> list[Entry]:
        old_keys, new_keys = self._keys(self._old), self._keys(self._new)
        equal = _Pairing(self._old, self._new, (old_keys, new_keys))
        alike = _Pairing(self._old, self._new, (old_keys, new_keys), (_loosened(old_keys), _loosened(new_keys)))
        before: dict[int, list[Entry]] = defaultdict(list)
        place = 0
        for position, entry in self._handwritten:
            check, candidates = self._check_in(entry), equal.changes_at(position)[1]
            if not (check and check.suffix == "DAG"):  # Those stand for lines in any order.
                candidates = range(max(candidates.start, place), candidates.stop)
            if check and (stands_for := self._lines_matched_by(check, entry.function, candidates)):
                self._displaced.update(stands_for)
                place = max(place, stands_for[0])
            else:
                place = max(place, self._place(check, position, *alike.changes_at(position)))
            before[place].append(entry)
        return list(self._interleaved(before))

    def _keys(self, entries: list[Entry]) -> list[_Key]:
        checks = ((entry, self._check_in(entry)) for entry in entries)
        return [(check.prefix, shape(check.pattern)) if check else ("", entry.text.strip()) for entry, check in checks]

    def _place(self, check: Check | None, position: int, old: range, new: range) -> int:
        """The index of the new line before which it goes. `old` and `new` are the changed lines around it."""
        following = self._check_in(self._old[position]) if position < len(self._old) else None
        is_tied = any(each and each.suffix in ADJACENT for each in (check, following))
        if position == old.start and (is_tied or old):
            return new.start
        if position == old.stop:
            return new.stop
        return min(new.start + position - old.start, new.stop)

    def _lines_matched_by(self, check: Check, function: str, candidates: range) -> list[int]:
        if check.suffix == "NOT":
            return []
        holds = finder(check.pattern)

        def is_matched(index: int) -> bool:
            other = self._check_in(self._new[index])
            if other is None or other.prefix != check.prefix or index in self._displaced:
                return False
            if function and function != self._new[index].function:
                return False
            if {check.suffix, other.suffix} & {"LABEL", "SAME", "EMPTY"} and check.suffix != other.suffix:
                return False
            return bool(holds(other.pattern))

        count = int(check.suffix.removeprefix("COUNT-")) if check.suffix.startswith("COUNT") else 1
        return list(islice(filter(is_matched, candidates[: _REACH + count]), count))

    def _interleaved(self, before: dict[int, list[Entry]]) -> Iterator[Entry]:
        for index, entry in enumerate(self._new):
            if index in self._displaced:
                yield replace(entry, fate=Fate.WITHHELD)
            yield from before.get(index, ())
            if index not in self._displaced:
                yield entry
        yield from before.get(len(self._new), ())


def _loosened(keys: list[_Key]) -> list[_Key]:
    return [(prefix, opcode(text)) for prefix, text in keys]
