"""Finds the "possible intended match" of a pattern that failed."""

from itertools import accumulate
from operator import sub

SEARCHED_CHARACTERS = 4096
WORST_SCORE = 50
LINES_PER_EDIT = 100


class _Distances:
    """Edit distances to the prefixes of one string, all at once, by Myers's bit-parallel method."""

    def __init__(self, target: str, characters: str) -> None:
        """Only `characters` will be compared with it."""
        self.length = len(target)
        backwards, zeros = target[::-1], dict.fromkeys(map(ord, set(target)), "0")
        self.places = {each: int(backwards.translate(zeros | {ord(each): "1"}) or "0", 2) for each in set(characters)}

    def _steps(self, text: str, from_start: bool) -> tuple[int, int]:
        """The characters of the target at which the distance of `text` rises, and those at which it falls."""
        places, every = self.places, (1 << self.length) - 1
        rises, falls = every * from_start, 0
        for character in text:
            equal = places.get(character, 0) | falls
            diagonal = (((equal & rises) + rises) ^ rises) | equal
            up = (falls | (every ^ (diagonal | rises))) << 1 | 1
            rises = ((diagonal & rises) << 1 | (every ^ (up | diagonal))) & every
            falls = up & diagonal & every
        return rises, falls

    def to(self, text: str) -> int:
        rises, falls = self._steps(text, from_start=True)
        return len(text) + rises.bit_count() - falls.bit_count()

    def least_by_end(self, text: str) -> list[int]:
        """For each length of prefix, from none to all: the least distance of `text` to a suffix of that prefix."""
        rises, falls = (f"{bits | 1 << self.length:b}".encode()[:0:-1] for bits in self._steps(text, from_start=False))
        return [*accumulate(map(sub, rises, falls), initial=len(text))]


def edit_distance(first: str, second: str) -> int:
    return _Distances(first, first).to(second)


def nearest_miss(example: str, text: str, start: int, end: int) -> int | None:
    """The position whose text is fewest edits from `example`, unless it is `start` or nothing comes close."""
    size = len(example)
    window = text[start : min(start + SEARCHED_CHARACTERS + size, end)]
    # No text that starts at a position, however long, is closer than its bound.
    bounds = _Distances(window[::-1], example).least_by_end(example[::-1])[:0:-1]
    distances, seen = _Distances(example, example), dict[str, int]()
    best: tuple[float, int] = (WORST_SCORE, 0)
    for offset in sorted(range(min(len(window), SEARCHED_CHARACTERS)), key=bounds.__getitem__):
        if bounds[offset] > best[0]:
            break
        if window[offset] not in " \t":
            candidate = window[offset : offset + size].partition("\n")[0]
            if candidate not in seen:
                seen[candidate] = distances.to(candidate)
            if seen[candidate] <= best[0]:
                best = min(best, (seen[candidate] + window.count("\n", 0, offset + 1) / LINES_PER_EDIT, offset))
    return start + best[1] if best[1] else None
