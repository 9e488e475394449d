"""Resolves `%if features %{ ... %} %else %{ ... %}` in a RUN line."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from litcheck.lit.errors import LitError
from litcheck.lit.script.features import evaluate

_MARK = re.compile(r"%if (?P<condition>.*?)(?P<opened>%\{|$)|%\}(?P<otherwise>\s*%else\s*(?P<reopened>%\{)?)?")


@dataclass(slots=True)
class _Branch:
    taken: bool
    is_else: bool = False


def resolve_conditionals(text: str, features: Collection[str]) -> str:
    kept, position = [], 0
    branches: list[_Branch] = []
    for mark in _MARK.finditer(text):
        if mark["condition"] is None and not branches:
            continue
        if all(branch.taken for branch in branches):
            kept.append(text[position : mark.start()])
        position = mark.end()
        if mark["condition"] is not None:
            if not mark["opened"]:
                raise LitError("'%{' is missing for %if substitution")
            branches.append(_Branch(evaluate(mark["condition"], features)))
            continue
        closed = branches.pop()
        if mark["otherwise"]:
            if closed.is_else:
                raise LitError("this %if already has an %else")
            if not mark["reopened"]:
                raise LitError("'%{' is missing for %else substitution")
            branches.append(_Branch(not closed.taken, is_else=True))
    if branches:
        raise LitError("'%}' is missing for %if substitution")
    return "".join(kept) + text[position:]
