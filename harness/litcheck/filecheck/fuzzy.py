"""Finds the "possible intended match" of a pattern that failed."""

from collections.abc import Iterator

SEARCHED_CHARACTERS = 4096
WORST_SCORE = 50
LINES_PER_EDIT = 100


class _Distances:
    """Edit distances to one string, by Myers's bit-parallel method."""

    def __init__(self, target: str) -> None:
        self.length = len(target)
        self.places: dict[str, int] = {}
        for index, character in enumerate(target):
            self.places[character] = self.places.get(character, 0) | 1 << index

    def along(self, text: str, from_start: bool) -> Iterator[int]:
        """For each prefix of `text`: its distance or, if not `from_start`, the least distance of its suffixes."""
        places, distance = self.places, self.length
        top = 1 << self.length >> 1
        every = rises = (1 << self.length) - 1
        falls = 0
        for character in text:
            equal = places.get(character, 0) | falls
            diagonal = (((equal & rises) + rises) ^ rises) | equal
            up = falls | (every ^ (diagonal | rises))
            down = diagonal & rises
            if up & top:
                distance += 1
            elif down & top:
                distance -= 1
            up = up << 1 | from_start
            falls = up & diagonal & every
            rises = (down << 1 | (every ^ (up | diagonal))) & every
            yield distance

    def to(self, text: str) -> int:
        if not self.length or not text:
            return self.length or len(text)
        return list(self.along(text, from_start=True))[-1]


def edit_distance(first: str, second: str) -> int:
    return _Distances(first).to(second)


def _candidates(example: str, window: str) -> Iterator[tuple[float, int, float, str]]:
    """For each position: a lower bound on its score, the position, its penalty for distance, and its text."""
    size = len(example)
    backwards = _Distances(example[::-1])
    bounds_of: dict[str, list[int]] = {}
    start = 0
    for number, line in enumerate(window.split("\n")):
        penalty = number / LINES_PER_EDIT
        if 0 < start <= SEARCHED_CHARACTERS:
            yield size + penalty, start - 1, penalty, ""  # The newline before this line.
        if line not in bounds_of:  # A line that is repeated can only score worse than it did.
            bounds = bounds_of[line] = list(backwards.along(line[::-1], from_start=False))[::-1]
            for column, character in enumerate(line[: max(SEARCHED_CHARACTERS - start, 0)]):
                if character not in " \t" and bounds[column] < WORST_SCORE:
                    yield bounds[column] + penalty, start + column, penalty, line[column : column + size]
        start += len(line) + 1


def nearest_miss(example: str, text: str, start: int, end: int) -> int | None:
    """The position whose text is fewest edits from `example`, unless it is `start` or nothing comes close."""
    window = text[start : min(start + SEARCHED_CHARACTERS + len(example), end)]
    distances = _Distances(example)
    best: tuple[float, int] = (WORST_SCORE, 0)
    for bound, offset, penalty, candidate in sorted(_candidates(example, window)):
        if (bound, offset) > best:
            break
        best = min(best, (distances.to(candidate) + penalty, offset))
    return start + best[1] if best[1] else None
