"""The checks of one part of the output."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from litcheck.update.checks import shape
from litcheck.update.kinds.mlir.cases import Case, Part
from litcheck.update.kinds.mlir.names import Line, Namer, suggested_names
from litcheck.update.kinds.mlir.operations import ALIAS, Operation
from litcheck.update.kinds.mlir.source import SourceCode
from litcheck.update.kinds.mlir.values import Mention, Scopes, Value, use_of, variable_for

# FileCheck 22 can use a variable in the pattern that defines it only if it is among the first nine.
MOST_BACK_REFERENCES = 9
WIDEST_SIGNATURE = 100
# LLVM IR writes the label of the block `%4` without its sigil.
_LLVM_LABEL = re.compile(r"[\w.$-]+:(?: +; preds = |$)")


class Pattern(NamedTuple):
    suffix: str
    text: str


class OldAliases(NamedTuple):
    """What the test's checks say of a part's aliases: variables by the shape of the definition.

    Those of `kept` stay as they are, and None there is a check that captures nothing for other blocks.
    """

    replaced: Mapping[str, list[str]]
    kept: Mapping[str, str | None]
    # Whether a -DAG can join the checks that are kept.
    is_open: bool


def definition_key(text: str) -> str:
    return shape(re.sub(r"[#!][\w$-]+(?![\w$.<-])", "#0", text.removesuffix("{{$}}"))).replace(" ", "")


class PartPatterns:
    """`cases` are those of the part that get checks."""

    def __init__(
        self,
        lines: Sequence[str],
        part: Part,
        cases: Sequence[Case],
        code: SourceCode,
        old: OldAliases,
        prefixes: Collection[str],
    ) -> None:
        self._part, self._code = part, code
        operations = [*part.aliases, *(case.operation for case in part.cases)]
        spellings = {found[1] for each in operations for index in each.lines if (found := ALIAS.match(lines[index]))}
        scopes = Scopes(spellings)
        self._lines = {index: _scanned(lines[index], scopes) for each in operations for index in each.lines}
        self._mentions = Counter(mention.value for _, mentions in self._lines.values() for mention in mentions)
        self._variables: dict[Value, str] = {}
        self._defined: set[Value] = set()
        self._literal: set[Value] = set()
        self._prefixes = prefixes
        self._globals = Namer(prefixes)
        self._aliases = self._captured_aliases(cases, old)
        users = Counter(value for case in cases for value in self._values_in(case.operation))
        self._shared = {value for value, cases_using in users.items() if cases_using > 1 or value.spelling in spellings}

    def _values_in(self, operation: Operation) -> set[Value]:
        return {mention.value for index in operation.lines for mention in self._lines[index][1]}

    def _captured_aliases(self, cases: Sequence[Case], old: OldAliases) -> list[Operation]:
        """Names the aliases that the cases need, and returns those for which a check must be written."""
        is_whole = len(cases) == len(self._part.cases)
        needed = {value for case in cases for value in self._values_in(case.operation)}
        for alias in reversed(self._part.aliases):
            if is_whole or self._lines[alias.lines.start][1][0].value in needed:
                needed |= self._values_in(alias)
        written = (ALIAS.match(self._code.lines[each.lines.start]) for each in self._code.operations[self._part.number])
        in_source = {definition_key(found[2]): variable_for(found[1]) for found in written if found}
        for variable in filter(None, old.kept.values()):
            self._globals.fresh(variable)
        unnamed: list[tuple[Value, str]] = []
        captured = []
        for alias in self._part.aliases:
            text, (first, *_) = self._lines[alias.lines.start]
            value, key = first.value, definition_key(text.partition("=")[2])
            if value not in needed:
                continue
            if existing := old.kept.get(key):
                self._variables[value] = existing
                self._defined.add(value)
            elif key in old.kept or not old.is_open:
                self._literal.add(value)
            else:
                captured.append(alias)
                if old.replaced.get(key):
                    self._variables[value] = self._globals.fresh(old.replaced[key].pop(0))
                else:
                    unnamed.append((value, in_source.get(key) or variable_for(value.spelling)))
        self._variables |= {value: self._globals.fresh(f"${name}") for value, name in unnamed}
        return captured

    def of_aliases(self) -> list[Pattern]:
        """Aliases come in the order of their first use, which another case can change."""
        pieces = (self._pieces(self._lines[index], 0) for alias in self._aliases for index in alias.lines)
        return [Pattern("-SAME" if number else "-DAG", text) for each in pieces for number, text in enumerate(each)]

    def of_case(self, case: Case) -> list[Pattern]:
        lines = [self._lines[index] for index in case.operation.lines]
        written = [self._code.lines[index] for index in case.origin.lines] if case.origin else []
        names, own = suggested_names(lines, written), Namer(self._prefixes)
        for mention in (mention for _, mentions in lines for mention in mentions):
            if (value := mention.value) not in self._variables:
                name = names.get(value) or variable_for(value.spelling)
                self._variables[value] = self._globals.fresh(f"${name}") if value in self._shared else own.fresh(name)
        (header, _), *body = lines
        indentation = len(header) - len(header.lstrip())
        patterns = list(self._header(case, lines[0], indentation))
        for line in body:
            if not line[0].strip():
                patterns.append(Pattern("-NEXT", "{{^[[:blank:]]+$}}") if line[0] else Pattern("-EMPTY", ""))
                continue
            first, *more = self._pieces(line, min(indentation, len(line[0]) - len(line[0].lstrip())))
            patterns += [Pattern("-NEXT", first), *(Pattern("-SAME", f"    {text}") for text in more)]
        return patterns

    def _header(self, case: Case, line: Line, indentation: int) -> Iterator[Pattern]:
        start = indentation + len(case.label)
        if case.label:
            yield Pattern("-LABEL", case.label)
        if line[0][start:].strip():
            is_long = bool(case.label) and len(line[0]) + 12 * len(line[1]) > WIDEST_SIGNATURE
            for number, text in enumerate(self._pieces(line, start, one_argument_each=is_long)):
                yield Pattern("-SAME", f"    {text.lstrip()}") if number or case.label else Pattern("", text)

    def _pieces(self, line: Line, start: int, *, one_argument_each: bool = False) -> list[str]:
        """The pattern of a line from `start`, in several pieces if one would not do."""
        text, mentions = line
        pieces, done = [""], start
        groups: list[Value] = []
        for mention in mentions:
            value = mention.value
            is_new = value not in self._defined
            if value in self._literal or (is_new and self._is_stray(text, mention)):
                continue
            is_too_far = value in groups[MOST_BACK_REFERENCES:]
            is_argument = is_new and text.startswith(", %", mention.start - 3) and text.startswith(":", mention.end)
            if is_too_far or (one_argument_each and is_argument):
                pieces[-1] = (pieces[-1] + text[done : mention.start - 1]).rstrip()
                pieces.append("")
                done, groups = mention.start - 1, []
            pieces[-1] += text[done : mention.start]
            done = mention.end
            if is_new:
                self._defined.add(value)
                groups.append(value)
                pieces[-1] += f"[[{self._variables[value]}:{_regex(text, mention)}]]"
            else:
                pieces[-1] += use_of(self._variables[value], text, done)
        pieces[-1] = (pieces[-1] + text[done:]).rstrip()
        return pieces

    def _is_stray(self, text: str, mention: Mention) -> bool:
        """A variable for a name that is used once, and never defined, would match any other."""
        is_defined = mention.is_result or text.startswith((":", " = "), mention.end) or text.endswith("{")
        return self._mentions[mention.value] == 1 and not is_defined


def _scanned(line: str, scopes: Scopes) -> Line:
    if not _LLVM_LABEL.match(line):
        return line, list(scopes.mentions(line))
    line = " ".join(line.split())
    return line, [each._replace(start=each.start - 1, end=each.end - 1) for each in scopes.mentions(f"%{line}")]


def _regex(text: str, mention: Mention) -> str:
    """`.*`, as people write it, where nothing but the name can stand there."""
    if mention.is_result and not text[: mention.start - 1].strip() and text.startswith(" = ", mention.end):
        return ".*"
    return "[^ ,]+"
