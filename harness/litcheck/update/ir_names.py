"""Replacing the values in lines of LLVM IR by FileCheck variables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from litcheck.update.options import Format
from litcheck.update.stable_names import Shape, free_name, stable_names

# Numbered things that outlive a function, as (sigil, number), and their variables.
Globals = dict[tuple[str, str], str]

_METADATA_STEMS = {
    "dbg": "DBG",
    "DIAssignID": "DIASSIGNID",
    "prof": "PROF",
    "tbaa": "TBAA",
    "tbaa.struct": "TBAA_STRUCT",
    "range": "RNG",
    "llvm.loop": "LOOP",
    "llvm.access.group": "ACC_GRP",
}
_END = r"(?=[,\s()}]|$)"
_GLOBAL = re.compile(rf"(?:!(?P<kind>[\w.]+) (?=!))?(?P<sigil>[!#@])(?P<number>\d+){_END}")
_VALUE = re.compile(rf"(%)([\w$.-]+)(){_END}", re.A)
_VALUE_OR_BLOCK = re.compile(rf"(label %|%|^(?=[\w$.-]+:))([\w$.-]+)(:?){_END}", re.A)
_OLD_VARIABLE = re.compile(r"\[\[([A-Z0-9_]+)(?::[^\]]+)?\]\]")
_GLOBAL_VARIABLE = re.compile(rf"\[\[(?:{'|'.join(_METADATA_STEMS.values())}|META|ATTR|GLOB)\d+(?::!?\[0-9\]\+)?\]\]")
_HOLE = "\0"


def capture_globals(line: str, seen: Globals) -> str:
    """`line` with variables for attribute groups, metadata and unnamed globals."""

    def variable(match: re.Match[str]) -> str:
        sigil, number = key = match["sigil"], match["number"]
        lead = match.string[match.start() : match.start("sigil")] + sigil.strip("!")
        if key in seen:
            return f"{lead}[[{seen[key]}]]"
        stem = {"#": "ATTR", "@": "GLOB"}.get(sigil) or _METADATA_STEMS.get(match["kind"], "META")
        seen[key] = stem + number
        return f"{lead}[[{seen[key]}:{'!' if sigil == '!' else ''}[0-9]+]]"

    return _GLOBAL.sub(variable, line)


@dataclass
class _Local:
    """A value or block. Text that surrounds it at every mention, such as `%`, is captured with it."""

    name: str
    before: str
    after: str
    first: int
    last: int
    is_written: bool = False


class Locals:
    """The variables of one function under one prefix."""

    def __init__(self, form: Format) -> None:
        self._form = form
        self._syntax = _VALUE_OR_BLOCK if form.version >= 5 else _VALUE
        self._locals: dict[str, _Local] = {}
        self._mentions = 0

    def capture(self, lines: Sequence[str], old_patterns: Sequence[str] = ()) -> list[str]:
        """`lines` with variables, named as in `old_patterns` where the lines correspond."""
        fixed = [local.name for local in self._locals.values()]
        pieces = [self._syntax.split(line) for line in lines]
        mentions = [[self._mention(*parts[i : i + 3]) for i in range(1, len(parts), 4)] for parts in pieces]
        self._separate_clashes()
        if old_patterns:
            new = [_new_shape(*line) for line in zip(pieces, mentions, strict=True) if line[0] != [""]]
            names = stable_names([_old_shape(pattern) for pattern in old_patterns], new, fixed)
            for local in self._locals.values():
                local.name = names[local.name]
        return [_written(*line) for line in zip(pieces, mentions, strict=True)]

    def _mention(self, before: str, name: str, after: str) -> _Local:
        self._mentions += 1
        if before and name[0] == ".":
            name = "dot" + name[1:]
        local = self._locals.get(name)
        if local is None:
            variable = self._variable_name(name, "TMP" if before == "%" else "BB")
            local = self._locals[name] = _Local(variable, before, after, self._mentions, self._mentions)
        local.last = self._mentions
        if local.before != before:
            local.before = ""
        if local.after != after:
            local.after = ""
        return local

    def _variable_name(self, name: str, stem: str) -> str:
        if name.isdigit():
            return stem + name
        if name[: len(stem)].upper() == stem and name[len(stem) :].isdigit():
            name = self._form.prefix_filecheck_ir_name + name
        return name.upper().replace(".", "_").replace("-", "_").replace("$", "_")

    def _separate_clashes(self) -> None:
        """%a.b and %a_b, or %1 and %tmp1, may share a variable only if one is finished before the other starts."""
        taken = {local.name for local in self._locals.values()}
        if len(taken) == len(self._locals):
            return
        busy_until: dict[str, int] = {}
        for local in self._locals.values():
            if busy_until.get(local.name, 0) > local.first:
                local.name = free_name(local.name, taken)
                taken.add(local.name)
            busy_until[local.name] = local.last


def _fill(parts: list[str], mentions: list[_Local], variables: list[str]) -> str:
    """Join a split line, with `variables` in place of the values and of the text captured with them."""
    text = parts[0]
    for index, (local, variable) in enumerate(zip(mentions, variables, strict=True)):
        before, _, after, rest = parts[4 * index + 1 : 4 * index + 5]
        text += ("" if local.before else before) + variable + ("" if local.after else after) + rest
    return text


def _written(parts: list[str], mentions: list[_Local]) -> str:
    variables = []
    for local in mentions:
        variables.append(f"[[{local.name}]]" if local.is_written else f"[[{local.name}:{local.before}.*{local.after}]]")
        local.is_written = True
    return _fill(parts, mentions, variables)


def _new_shape(parts: list[str], mentions: list[_Local]) -> Shape:
    text = _GLOBAL_VARIABLE.sub("", _fill(parts, mentions, [_HOLE] * len(mentions)))
    return Shape(text.strip(), tuple(local.name for local in mentions))


def _old_shape(pattern: str) -> Shape:
    parts = _OLD_VARIABLE.split(_GLOBAL_VARIABLE.sub("", pattern))
    return Shape(_HOLE.join(parts[::2]).strip(), tuple(parts[1::2]))
