"""One function's checks with every name taken out, and in its place where the value comes from."""

from collections.abc import Sequence
from typing import NamedTuple

from litcheck.review.blocks import Check


class Origin(NamedTuple):
    """`place` tells apart the values that one line defines."""

    line: int
    place: object


# A string is a value from outside the function, which only its name identifies.
Sources = frozenset[Origin | str]


class Name(NamedTuple):
    """A register, variable or label in a line. `inputs` has the sources of each of its parts that the line reads."""

    start: int
    end: int
    shape: str
    inputs: tuple[Sources, ...] = ()


class Listing:
    def __init__(self, checks: Sequence[Check]) -> None:
        self.checks = checks
        self.names: list[list[Name]] = [[] for _ in checks]
        # What each line reads without naming it. The last entry is for what is read after the last line.
        self.hidden_inputs: list[list[Sources]] = [[] for _ in range(len(checks) + 1)]
        # Lines across which nothing counts as merely moved: labels, branches and -NOTs.
        self.fences: set[int] = set()
        # The variables that later functions may use, by where they are defined.
        self.exports: dict[Origin, str] = {}

    def shapes(self) -> list[str]:
        return [_shape(check.text, names) for check, names in zip(self.checks, self.names, strict=True)]

    def named_inputs(self, line: int) -> list[Sources]:
        return [sources for name in self.names[line] for sources in name.inputs]

    def inputs(self, line: int) -> list[Sources]:
        named = self.named_inputs(line) if line < len(self.checks) else []
        return named + self.hidden_inputs[line]


def _shape(text: str, names: list[Name]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, shape, _ in names:
        pieces += text[done:start], shape
        done = end
    return "\0".join((*pieces, text[done:]))
