"""Choosing, for each function, the prefixes under which the RUN lines share checks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple


@dataclass(frozen=True)
class Function:
    """A piece of output that is checked as a unit: a function, or all of it."""

    body: str
    header: tuple[str, ...] = ()
    # Two RUN lines whose functions differ may still share checks, if these two fields are the same for both.
    essence: str | None = None
    shared_body: str | None = None


@dataclass(frozen=True, eq=False)
class Output:
    """What one RUN line printed, split into functions."""

    line: int
    prefixes: tuple[str, ...]
    functions: dict[str, Function]


class Choice(NamedTuple):
    prefix: str
    function: Function
    # The prefixes before it on the first RUN line that takes it.
    wider: tuple[str, ...]


def _shared(first: Function | None, second: Function | None) -> Function | None:
    if first is None or second is None:
        return None
    if (first.body, first.header) == (second.body, second.header):
        return first
    if first.essence is not None and first.essence == second.essence:
        return replace(second, body=second.shared_body or second.body)
    return None


class Prefixes:
    def __init__(self, outputs: Sequence[Output]) -> None:
        self.outputs = outputs
        self.users: dict[str, list[Output]] = {}
        for output in outputs:
            for prefix in output.prefixes:
                self.users.setdefault(prefix, []).append(output)

    def agreed(self, prefix: str, name: str) -> Function | None:
        """The function as all the RUN lines with this prefix print it, if they agree."""
        first, *others = (output.functions.get(name) for output in self.users[prefix])
        for other in others:
            first = _shared(first, other)
        return first

    def choose(self, name: str, *, widest_first: bool = False) -> list[Choice]:
        """Each RUN line's first usable prefix, or its widest if that would check a RUN line twice."""
        choices = self._choose(name, widest_first)
        chosen = {choice.prefix for choice in choices}
        if any(len(chosen.intersection(output.prefixes)) > 1 for output in self.outputs):
            return self._choose(name, widest_first=True)
        return choices

    def _choose(self, name: str, widest_first: bool) -> list[Choice]:
        choices: dict[str, Choice] = {}
        for output in self.outputs:
            order = sorted(output.prefixes, key=lambda p: -len(self.users[p])) if widest_first else output.prefixes
            for prefix in order:
                if prefix in choices:
                    break
                if function := self.agreed(prefix, name):
                    choices[prefix] = Choice(prefix, function, output.prefixes[: output.prefixes.index(prefix)])
                    break
        return list(choices.values())

    def unchecked(self, name: str, chosen: set[str]) -> list[Output]:
        """The RUN lines that print this function but have none of these prefixes."""
        return [output for output in self.outputs if name in output.functions and chosen.isdisjoint(output.prefixes)]

    def remedies(self, name: str, unchecked: Sequence[Output]) -> Iterator[str]:
        """New --check-prefixes for the unchecked RUN lines: one more prefix for each distinct output."""
        groups: list[list[Output]] = []
        for output in unchecked:
            alike = (group for group in groups if _shared(group[0].functions[name], output.functions[name]))
            if group := next(alike, None):
                group.append(output)
            else:
                groups.append([output])
        for group in groups:
            fresh = f"{group[0].prefixes[-1]}-L{group[0].line}"
            while fresh in self.users:
                fresh += "X"
            for output in group:
                yield f"line {output.line}: --check-prefixes={','.join((*output.prefixes, fresh))}"
