"""A block of checks above each function or top-level operation."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from litcheck.update.checks import VARIABLE, Check
from litcheck.update.generator import Printed
from litcheck.update.kinds.mlir.cases import Case, Part, cut, steady
from litcheck.update.kinds.mlir.names import with_old_names, without_names
from litcheck.update.kinds.mlir.patterns import OldAliases, PartPatterns, Pattern, definition_key
from litcheck.update.kinds.mlir.source import ALIAS_CHECK, OldCheck, SourceCode
from litcheck.update.kinds.text import TextGenerator
from litcheck.update.patterns import keep_loosened
from litcheck.update.prefixes import Function
from litcheck.update.source import Source
from litcheck.update.steps import prefixes_of

_ALIASES = "<aliases>"
_UNLABELLED = "<operation>"
_WIDEST_SUFFIX = len("-LABEL")
_GENERIC_SYMBOL = re.compile(r'sym_name = "([^"]*)"')


class _Block(NamedTuple):
    """`key` is the same for all RUN lines that print this case, and unique in the output of each."""

    key: str
    function: str


class Labelled(TextGenerator):
    name = "mlir"

    def __init__(self, source: Source, printed: Sequence[Printed], keep_handwritten: bool) -> None:
        self._code = SourceCode(source)
        self._all_prefixes = prefixes_of(run.step for run in printed)
        self._keys: dict[tuple[int, str, int], str] = {}
        self._names: Counter[str] = Counter()
        # By place, in an order that suits every RUN line.
        self._blocks: dict[int, list[_Block]] = defaultdict(list)
        super().__init__(source, printed, keep_handwritten)

    @classmethod
    def comment(cls, path: str, lines: Sequence[str]) -> str:
        return "//" if path.endswith(".mlir") else super().comment(path, lines)

    def labelled_function(self, label: str) -> str:
        generic = _GENERIC_SYMBOL.search(label)
        return generic[1] if generic else super().labelled_function(label)

    @cached_property
    def _old(self) -> dict[int, OldCheck]:
        found = self._code.old_checks(self._all_prefixes, self.labelled_function)
        return {index: old for index, old in found.items() if self.source.lines[index].form.enabled}

    @cached_property
    def _replaced(self) -> set[int]:
        """The old checks that give way to new ones."""
        if function := self.form.function:
            return self._checks_of(function)
        replaced: set[int] = set()
        for index, (check, _, _) in self._old.items():
            previous = self._old[index - 1].check if index - 1 in self._old else None
            if not self.keep_handwritten or self.writes(check, previous):
                replaced.add(index)
        return replaced

    def _checks_of(self, function: str) -> set[int]:
        """Those of its block, and of the aliases that no other check uses."""
        own = {index for index, old in self._old.items() if old.function == function and old.check.suffix != "NOT"}
        for part in {self._old[index].part for index in own}:
            users: dict[str, set[int]] = defaultdict(set)
            for index, (check, _, owner) in reversed(self._old_by_part[part]):
                alias = ALIAS_CHECK.match(check.pattern) if not owner else None
                if alias and users[alias[1]] and users[alias[1]] <= own:
                    own.add(index)
                for variable in VARIABLE.finditer(check.pattern):
                    users[variable[1]].add(index)
        return own

    def writes(self, check: Check, previous: Check | None) -> bool:
        """Generated patterns line up with that of a label, which is what tells them from a person's."""
        blanks = len(check.pattern) - len(check.pattern.lstrip(" "))
        is_lined_up = check.suffix == "EMPTY" or blanks + len(check.suffix) + bool(check.suffix) > _WIDEST_SUFFIX
        if check.is_literal or not is_lined_up:
            return False
        if check.suffix in ("NEXT", "SAME", "EMPTY"):
            return previous is not None
        return check.suffix == "LABEL" or (
            bool(ALIAS_CHECK.match(check.pattern)) if check.suffix == "DAG" else not check.suffix and previous is None
        )

    def is_listed_as_unused(self, prefix: str) -> bool:
        has_others = any(old.check.prefix == prefix and index not in self._replaced for index, old in self._old.items())
        return super().is_listed_as_unused(prefix) and not has_others

    def split(self, printed: Printed) -> dict[str, Function]:
        lines = steady(self.escaped(printed)).split("\n")
        functions: dict[str, Function] = {}
        seen: Counter[tuple[int, str]] = Counter()
        previous: _Block | None = None
        # The aliases of the parts since the last that has checks. A -DAG would find them first.
        passed: set[str] = set()
        for part in cut(lines, self._code):
            aliases = {definition_key(lines[alias.lines.start].partition("=")[2]) for alias in part.aliases}
            old = [
                (index, each) for index, each in self._old_by_part[part.number] if each.check.prefix in printed.prefixes
            ]
            found = list(self._blocks_of(lines, part, old, is_open=passed.isdisjoint(aliases)))
            passed = set() if found or old else passed | aliases
            for place, name, patterns in found:
                seen[place, name] += 1
                block = _Block(self._key(place, name, seen[place, name]), name)
                blocks = self._blocks[place]
                if block not in blocks:
                    blocks.insert(blocks.index(previous) + 1 if previous in blocks else 0, block)
                body = "\n".join(f"{suffix}:{text}" for suffix, text in patterns)
                functions[block.key], previous = Function(body, essence=without_names(body)), block
        return functions

    def _key(self, place: int, name: str, repetition: int) -> str:
        if (place, name, repetition) not in self._keys:
            self._names[name] += 1
            self._keys[place, name, repetition] = name if self._names[name] == 1 else f"{name} ({self._names[name]})"
        return self._keys[place, name, repetition]

    def _blocks_of(
        self, lines: list[str], part: Part, old: list[tuple[int, OldCheck]], *, is_open: bool
    ) -> Iterator[tuple[int, str, list[Pattern]]]:
        cases = [case for case in part.cases if self._is_wanted(case)]
        if not cases:
            return
        patterns = PartPatterns(lines, part, cases, self._code, self._old_aliases(old, is_open), self._all_prefixes)
        places = [self._place_of(case) for case in cases]
        if aliases := patterns.of_aliases():
            staying = [index for index, _ in old if self.form.function or index not in self._replaced]
            yield min(places[:1] + staying[:1]), _ALIASES, aliases
        for case, place in zip(cases, places, strict=True):
            name = self.labelled_function(case.label) if case.label else case.operation.symbol or _UNLABELLED
            yield place, name, patterns.of_case(case)

    @cached_property
    def _old_by_part(self) -> dict[int, list[tuple[int, OldCheck]]]:
        parts = defaultdict(list)
        for index, old in self._old.items():
            parts[old.part].append((index, old))
        return parts

    def _is_wanted(self, case: Case) -> bool:
        lines = self.source.lines
        is_named = self.form.function in (None, case.operation.symbol)
        return is_named and lines[min(case.place, len(lines) - 1)].form.enabled

    def _place_of(self, case: Case) -> int:
        """A case of a hand-written file is refreshed where its checks are."""
        if not self.form.function or case.origin is None:
            return case.place
        code, number = self._code, self._code.next_operation(case.origin.lines.start)
        own = (
            index for index, old in self._old_by_part[code.part_of(case.place)] if old.function == self.form.function
        )
        return next((index for index in own if code.next_operation(index) in (number, number + 1)), case.place)

    def _old_aliases(self, old: Sequence[tuple[int, OldCheck]], is_open: bool) -> OldAliases:
        replaced: dict[str, list[str]] = defaultdict(list)
        kept: dict[str, str | None] = {}
        for index, (check, _, function) in old:
            if not function and (found := ALIAS_CHECK.match(check.pattern)):
                key, is_global = definition_key(found[2]), (found[1] or "").startswith("$")
                if index in self._replaced:
                    replaced[key] += [found[1]] * is_global
                else:
                    kept[key] = found[1] if is_global and check.pattern.lstrip()[0] in "#!" else None
                    is_open &= check.suffix == "DAG"
        return OldAliases(replaced, kept, is_open)

    def lay_out(self) -> None:
        source, lines = self.source, self.source.lines
        if not self.form.function:
            self.draft.add([self.note_line()])
        for index, line in enumerate(lines):
            self._add_blocks(index)
            if index in self._old:
                self.draft.function = self._old[index].function
                if index not in self._replaced and self.form.function not in (None, self._old[index].function):
                    self.draft.keep(line)
                else:
                    self.draft.drop(line, handwritten=index not in self._replaced)
            elif self._is_separator(index) or (
                source.note and line.number == source.note.line and not self.form.function
            ):
                self.draft.drop(line)
            else:
                self.draft.keep(line)
        self._add_blocks(len(lines))

    def _is_separator(self, index: int) -> bool:
        """A line of the generator's between two blocks, or a blank one between the checks that it refreshes."""
        text = self.source.lines[index].text.strip()
        is_bare = text == self.source.comment or (self.form.function is not None and not text)
        return is_bare and index + 1 in self._replaced and index - 1 in (self._replaced if not text else self._old)

    @cached_property
    def _old_patterns(self) -> dict[tuple[int, str], dict[str, list[str]]]:
        """By the operation that they stand above and their label, and then by prefix."""
        patterns: dict[tuple[int, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for index in sorted(self._replaced) if self.keep_handwritten else ():
            check, _, function = self._old[index]
            above = patterns[self._code.next_operation(index), function]
            above[check.prefix] += [check.pattern] * bool(check.pattern)
        return patterns

    def _add_blocks(self, place: int) -> None:
        lines, comment = self.source.lines, self.source.comment
        line = lines[min(place, len(lines) - 1)]
        lead = line.text[: len(line.text) - len(line.text.lstrip())] + comment
        above, is_first = self._code.next_operation(place), True
        for block in self._blocks.get(place, ()):
            by_prefix = self._old_patterns.get((above, block.function)) or self._old_patterns.get((above, ""), {})
            for prefix, function, _ in self.choose(block.key, line):
                old = by_prefix.get(prefix) or next(iter(by_prefix.values()), [])
                self.draft.add(
                    [*[lead] * (not is_first), *(f"{lead} {prefix}{check}" for check in self._written(function, old))]
                )
                is_first = block.function == _ALIASES

    def _written(self, function: Function, old: list[str]) -> Iterator[str]:
        suffixes, patterns = zip(*(line.split(":", 1) for line in function.body.split("\n")), strict=True)
        named = with_old_names([] if self.form.reset_variable_names else old, patterns)
        # What a person loosened in a generated block stays loose; a hand-written block is no guide to that.
        for suffix, pattern in zip(suffixes, named if self.form.function else keep_loosened(old, named), strict=True):
            yield f"{suffix}:{' ' * (_WIDEST_SUFFIX - len(suffix))} {pattern}".rstrip()
