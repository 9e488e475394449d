"""Replacing the values in LLVM IR by FileCheck variables."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from litcheck.update.generator import Printed
from litcheck.update.kinds.stable_names import Shape, free_name, stable_names
from litcheck.update.options import Format
from litcheck.update.prefixes import Choice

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
# In code, a named global gets a variable too where it follows a named type, since it does in LLVM's tests.
_GLOBAL_IN_CODE = re.compile(rf"(?:[#@]\d+|!(?<=[, (]!)\d+|@[A-Za-z_.][\w.-]*){_END}", re.A)
_GLOBAL_IN_SECTION = re.compile(rf"(?:[!@]\d+|(?<=^attributes )#\d+){_END}", re.M)
_NAMED_GLOBAL = r"[a-zA-Z0-9_$\"\\.-]*[a-zA-Z_$\"\\.-][a-zA-Z0-9_$\"\\.-]*"
_VALUE = re.compile(rf"(%)([\w$.-]+)(){_END}", re.A)
_VALUE_OR_BLOCK = re.compile(rf"(label %|%|^(?=[\w$.-]+:))([\w$.-]+)(:?){_END}", re.A | re.M)
_VARIABLE = r"\[\[([A-Z0-9_]+)(?::[^\]]+)?\]\]"
_OLD_VARIABLE = re.compile(_VARIABLE)
_BLOCK_AFFIX = re.compile(r"label %(?=\0)|(?<=^\0):")
_NODE = re.compile(r"^(!\d+) = !\{(.*)\}", re.M)
_HOLE = "\0"


class GlobalVariables:
    """The variables for what outlives a function: attribute groups, metadata and unnamed globals."""

    def __init__(self, form: Format, printed: Sequence[Printed]) -> None:
        self._names_types = form.version >= 6
        self._printed = printed
        self._defined: dict[str, dict[str, str]] = defaultdict(dict)
        self._nodes: dict[str, dict[str, str]] = {}

    def known(self, prefix: str, wider: Sequence[str]) -> ChainMap[str, str]:
        """What this prefix, and those before it on its RUN line, have defined."""
        return ChainMap(*(self._defined[each] for each in (prefix, *reversed(wider))))

    def capture_in_code(self, text: str, choice: Choice) -> str:
        return self._capture(_GLOBAL_IN_CODE, text, choice.prefix, choice.wider)

    def capture_in_section(self, text: str, prefix: str, wider: Sequence[str]) -> str:
        return self._capture(_GLOBAL_IN_SECTION, text, prefix, wider)

    def _capture(self, syntax: re.Pattern[str], text: str, prefix: str, wider: Sequence[str]) -> str:
        known = self.known(prefix, wider)

        def variable(match: re.Match[str]) -> str:
            spelled, start = match[0], match.start()
            sigil, name = spelled[0], spelled[1:]
            word_before = text[text.rfind(" ", 0, start - 1) + 1 : start].lstrip("(")
            if not name.isdigit() and not re.fullmatch(r"%[\w$.-]+ ", word_before):
                return spelled
            if spelled in known:
                return f"{sigil.strip('!')}[[{known[spelled]}]]"
            if sigil == "!":
                stem = _METADATA_STEMS.get(word_before[1:-1], "META") if syntax is _GLOBAL_IN_CODE else "META"
                known[spelled] = (self._accessed_type(spelled, prefix) if stem == "TBAA" else "") + stem + name
                return f"[[{known[spelled]}:![0-9]+]]"
            known[spelled] = {"#": "ATTR", "@": "GLOB"}[sigil] + name if name.isdigit() else _identifier(name)
            return f"{sigil}[[{known[spelled]}:{'[0-9]+' if name.isdigit() else _NAMED_GLOBAL}]]"

        return syntax.sub(variable, text)

    def _accessed_type(self, tag: str, prefix: str) -> str:
        """From version 6, the variable of a TBAA tag starts with the type that it accesses: INT_, CHARPTR_."""
        if not self._names_types:
            return ""
        if prefix not in self._nodes:
            self._nodes[prefix] = dict(_NODE.findall(next(run.text for run in self._printed if prefix in run.prefixes)))
        nodes = self._nodes[prefix]
        accessed = re.match(r"!\d+, (!\d+)", nodes.get(tag, ""))
        named = accessed and re.match(r'!"(p\d+ )?([^"]+)"', nodes.get(accessed[1], ""))
        if not named:
            return ""
        name = "char" if named[2].startswith("omnipotent") else named[2]
        name = f"{name}ptr" if named[1] else "anyptr" if name.startswith("any") else name
        return f"{_identifier(name)}_".lstrip("0123456789")


def _identifier(name: str) -> str:
    return re.sub(r"[^A-Z0-9]", "_", name.upper())


@dataclass(slots=True)
class _Local:
    """A value or block. Text that surrounds it at every mention, such as `%`, is captured with it."""

    name: str
    before: str
    after: str
    first: int
    last: int


class Locals:
    """The variables of one function under one prefix."""

    def __init__(self, form: Format, reserved: Collection[str]) -> None:
        self._form = form
        self._reserved = reserved
        self._syntax = _VALUE_OR_BLOCK if form.version >= 5 else _VALUE
        self._locals: dict[str, _Local] = {}
        self._mentions = 0

    def capture(self, text: str, old_patterns: Sequence[str] = ()) -> str:
        """`text` with variables, named as in `old_patterns` where the lines correspond."""
        fixed, start = [local.name for local in self._locals.values()], self._mentions + 1
        pieces = self._syntax.split(text)
        mentions = list(map(self._mention, pieces[1::4], pieces[2::4], pieces[3::4]))
        self._separate_clashes()
        self._avoid_reserved()
        written = _written(pieces, mentions, start)
        if old_patterns and written.split() != " ".join(old_patterns).split():
            old = [self._old_shape(pattern) for pattern in old_patterns]
            names = stable_names(old, list(_new_shapes(pieces, mentions)), fixed)
            for local in self._locals.values():
                local.name = names[local.name]
            self._avoid_reserved()
            return _written(pieces, mentions, start)
        return written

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

    def _avoid_reserved(self) -> None:
        if self._reserved:
            taken = {*self._reserved, *(local.name for local in self._locals.values())}
            for local in (local for local in self._locals.values() if local.name in self._reserved):
                local.name = free_name(local.name, taken)
                taken.add(local.name)

    def _old_shape(self, pattern: str) -> Shape:
        """Before version 6, LLVM's scripts align no line in which a block's `label %` or `:` stands outside it."""
        parts = _OLD_VARIABLE.split(pattern.strip())
        text = _HOLE.join(parts[::2])
        return Shape(_BLOCK_AFFIX.sub("", text) if self._form.version >= 6 else text, tuple(parts[1::2]))


def _written(pieces: list[str], mentions: list[_Local], start: int) -> str:
    """Joins split text, with variables in place of the values. `start` is the number of its first mention."""
    parts = list(pieces)
    for index, local in enumerate(mentions):
        is_first = local.first == start + index
        parts[4 * index + 2] = f"[[{local.name}:{local.before}.*{local.after}]]" if is_first else f"[[{local.name}]]"
        if local.before:
            parts[4 * index + 1] = ""
        if local.after:
            parts[4 * index + 3] = ""
    return "".join(parts)


def _new_shapes(pieces: list[str], mentions: list[_Local]) -> Iterator[Shape]:
    """Nor do they align a line with a global's variable."""
    position = 0
    for line in _HOLE.join(pieces[::4]).split("\n"):
        start, position = position, position + line.count(_HOLE)
        names = tuple(local.name for local in mentions[start:position])
        yield Shape(line.strip() + "\n" * ("[[" in line), names)
