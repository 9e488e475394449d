"""The sum of a review."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from litcheck.review.words import Word

if TYPE_CHECKING:  # An update that changes nothing needs no more than this module.
    from litcheck.review.changes import Change


@dataclass
class Totals:
    """Functions by their worst word. Opcodes count once for each RUN line, in functions that both versions check."""

    words: Counter[Word] = field(default_factory=Counter)
    opcodes: Counter[str] = field(default_factory=Counter)
    paths: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, changes: Iterable["Change"]) -> "Totals":
        totals = cls()
        for change in changes:
            totals.words[change.word] += 1
            totals.paths.add(change.path)
            for finding in change.findings:
                for _ in finding.runs if finding.word not in (Word.LOST, Word.ADDED) else ():
                    totals.opcodes.update(finding.comparison.opcodes)
        return totals

    def __iadd__(self, other: "Totals") -> "Totals":
        self.words.update(other.words)
        self.opcodes.update(other.opcodes)
        self.paths |= other.paths
        return self

    def __str__(self) -> str:
        if not self.words:
            return "no checks changed"
        words = ", ".join(f"{self.words[word]} {word.value}" for word in Word if self.words[word])
        where = f"{counted(self.words.total(), 'function')} in {counted(len(self.paths), 'file')}"
        return f"{where}: {words}; net {counted(self.opcodes.total(), 'instruction', '+')}"


def counted(number: int, noun: str, sign: str = "") -> str:
    return f"{number:{sign if number else ''}} {noun}{'' if abs(number) == 1 else 's'}"


def largest_changes(opcodes: dict[str, int]) -> list[tuple[str, int]]:
    return sorted((item for item in opcodes.items() if item[1]), key=lambda item: (-abs(item[1]), -item[1], item[0]))
