"""The verdicts of a review."""

from enum import Enum


class Word(Enum):
    """The worst first."""

    LOST = "lost"
    LONGER = "longer"
    CHANGED = "changed"
    SHORTER = "shorter"
    ADDED = "added"
    REORDERED = "reordered"
    RENAMED = "renamed"

    @property
    def rank(self) -> int:
        return list(Word).index(self)
