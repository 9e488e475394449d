"""Names for variables: those of the test's source where a value can be traced to it, or else telling ones."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from litcheck.update.alignment import pair_up
from litcheck.update.checks import VARIABLE, shape
from litcheck.update.kinds.mlir.operations import opcode_in
from litcheck.update.kinds.mlir.values import Mention, Scopes, Value, variable_for
from litcheck.update.kinds.stable_names import Shape, stable_names

Line = tuple[str, list[Mention]]
_Definer = tuple[str, list[Value]]
_NUMBERED = re.compile(r"[%^](?:arg|bb)?\d+")


def suggested_names(printed: Sequence[Line], written: Sequence[str]) -> dict[Value, str]:
    """For each value that first appears in `printed`. `written` is the same operation in the test."""
    scopes = Scopes()
    ours, theirs = _definers(printed), _definers([(line, list(scopes.mentions(line))) for line in written])
    names = {value: _telling_name(value, opcode) for opcode, values in ours for value in values}
    keys = [[(opcode, len(values)) for opcode, values in each] for each in (ours, theirs)]
    # A conversion often keeps the last word, as from `arith.addi` to `index.addi`.
    loose = [[(opcode.rpartition(".")[2], size) for opcode, size in each] for each in keys]
    for index, other in pair_up((keys[0], keys[1]), (loose[0], loose[1])):
        for value, original in zip(ours[index][1], theirs[other][1], strict=True):
            if not _NUMBERED.fullmatch(original.spelling):
                names[value] = variable_for(original.spelling)
    return names


def _definers(lines: Iterable[Line]) -> list[_Definer]:
    """Each operation, with the values that it brings in. The first stands for the header, whatever its opcode."""
    definers: list[_Definer] = []
    for line, mentions in lines:
        opcode = opcode_in(line) or "^" * line.lstrip().startswith("^")
        if not definers or opcode or (mentions and mentions[0].is_result):
            definers.append((opcode if definers or (mentions and mentions[0].is_result) else "", []))
        definers[-1][1].extend(each.value for each in mentions if each.is_first and each.value.spelling[0] in "%^")
    return [definer for definer in definers if definer[1]]


def _telling_name(value: Value, opcode: str) -> str:
    is_anonymous = value.spelling[0] == "%" and value.spelling[1:].isdigit() and "." in opcode
    return variable_for("%" + opcode.rpartition(".")[2] if is_anonymous else value.spelling)


class Namer:
    """Hands out each name once, and none that FileCheck would take for one of these prefixes."""

    def __init__(self, prefixes: Iterable[str]) -> None:
        self._taken = {f"{mark}{prefix}" for prefix in prefixes for mark in ("", "$")}
        self._numbers: dict[str, count[int]] = {}

    def fresh(self, name: str) -> str:
        numbers, free = self._numbers.setdefault(name, count(1)), name
        while free in self._taken:
            free = f"{name}_{next(numbers)}"
        self._taken.add(free)
        return free


def _locals_in(pattern: str) -> tuple[str, ...]:
    return tuple(match[1] for match in VARIABLE.finditer(pattern) if match[1][0] != "$")


def _renamed(pattern: str, names: dict[str, str]) -> str:
    return VARIABLE.sub(lambda match: match[0].replace(match[1], names.get(match[1], match[1]), 1), pattern)


def without_names(text: str) -> str:
    """The same for two blocks of checks that differ only in what they call their own variables."""
    return _renamed(text, {name: f"V{number}" for number, name in enumerate(dict.fromkeys(_locals_in(text)))})


def with_old_names(old: Sequence[str], new: Sequence[str]) -> list[str]:
    before, after = ([Shape(shape(pattern), _locals_in(pattern)) for pattern in each] for each in (old, new))
    names = stable_names(before, after, ()) if old else {}
    return [_renamed(pattern, names) for pattern in new]
