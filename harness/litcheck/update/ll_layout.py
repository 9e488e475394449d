"""Where checks go in a .ll file: under each `define`, or all at the end."""

import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from litcheck.update.draft import SECTION, Check
from litcheck.update.generator import Coverage, Generator, SourceLine
from litcheck.update.options import Format
from litcheck.update.prefixes import Choice

DEFINE = re.compile(r'\s*define\s[^@]*@"?([\w.$-]+)"?\s*\(')
ANY_DEFINE = re.compile(r"\s*define(?:\s|$)")


class LlGenerator(Generator):
    pads_patterns = True

    @abstractmethod
    def checks(self, name: str, choices: list[Choice], form: Format) -> Iterator[str]:
        """The blocks of checks for one function."""

    @abstractmethod
    def labelled_function(self, label: str) -> str:
        """The name of the function that a label's pattern stands for."""

    @cached_property
    def old_patterns(self) -> dict[tuple[str, str], list[str]]:
        """The generated patterns that the file has now, by function and prefix."""
        patterns = defaultdict(list)
        function = ""
        for check in filter(None, map(self.check_in, self.source.lines)):
            if check.suffix == "LABEL":
                function = self.labelled_function(check.pattern)
            elif check.suffix in ("", "NEXT") and check.pattern.startswith("  "):
                patterns[function, check.prefix].append(check.pattern)
        return patterns

    def leading_checks(self) -> list[str]:
        """Checks that come before those of the first function."""
        return []

    def trailing_checks(self) -> list[str]:
        return []

    def is_stale_outside_functions(self, line: SourceLine, check: Check | None) -> bool:
        return False

    def tidied(self, text: str) -> str:
        return text

    def lay_out(self) -> None:
        if self.form.include_generated_funcs:
            self._lay_out_at_end()
        else:
            self._lay_out_in_place()
        self.draft.add(self.trailing_checks())
        if self.form.list_unused_prefixes:
            self.draft.add(self.unused_prefix_lines())

    def _enabled(self, lines: Sequence[SourceLine]) -> Iterator[SourceLine]:
        for line in lines:
            if line.form.enabled:
                yield line
            else:
                self.keep(line.text)

    def _lay_out_in_place(self) -> None:
        lines = self.source.lines
        is_first = True
        position = 0
        while position < len(lines):
            line = lines[position]
            start = position = position + 1
            if not line.form.enabled:
                self.keep(line.text)
            elif define := DEFINE.match(line.text):
                if is_first:
                    self.draft.add(self.leading_checks())
                    is_first = False
                self.keep(self.tidied(line.text))
                position = function_end(lines, start - 1)
                self._lay_out_function(define[1], line, self._enabled(lines[start:position]))
            elif self.is_stale_outside_functions(line, check := self.check_in(line)):
                self.drop(line, check)
            else:
                self.keep(self.tidied(line.text))

    def _lay_out_function(self, name: str, define: SourceLine, body: Iterator[SourceLine]) -> None:
        if define.form.function not in (None, name):
            for line in body:
                self.keep(line.text)
            return
        is_placed = in_code = False
        for line in body:
            check = self.check_in(line)
            text = line.text.strip()
            in_code = in_code or not (check or text[:1] in ("", ";"))
            if not is_placed and (check or in_code):
                self.draft.add(self.checks(name, self.choose(name, define.number), line.form))
                is_placed = True
            if not is_placed:
                if text:
                    self.keep(line.text)
            elif check or text in (";", SECTION):
                self.drop(line, check, label_expected=not in_code)
            else:
                self.keep(self.tidied(line.text))
        if not is_placed and _closes_function(define):
            self.draft.add(self.checks(name, self.choose(name, define.number), define.form))

    def _lay_out_at_end(self) -> None:
        for line in self._enabled(self.source.lines):
            if (check := self.check_in(line)) or line.text.strip() in (";", SECTION):
                self.drop(line, check, label_expected=True)
            else:
                self.keep(line.text)
        self.draft.add(self.leading_checks())
        chosen = {name: self.choose(name, 1) for name in self.function_names()}
        self.coverage += self._vanished_functions(chosen)
        blocks = [
            list(self.checks(name, [choice], self.form))
            for prefix, (output, *_) in self.prefixes.users.items()
            for name in output.functions
            for choice in chosen.get(name, ())
            if choice.prefix == prefix
        ]
        for index, block in enumerate(blocks):
            self.draft.add([";", *block] if index else block)

    def _vanished_functions(self, printed: Collection[str]) -> Iterator[Coverage]:
        """The test's own functions that have checks and are no longer printed. Generated ones may come and go."""
        checked = {name for name, _ in self.old_patterns}
        for line in self.source.lines:
            define = DEFINE.match(line.text)
            if define and line.form.enabled and define[1] in checked and define[1] not in printed:
                yield Coverage(define[1], line.number, [], had_checks=True)

    def function_names(self) -> list[str]:
        return list(dict.fromkeys(name for output in self.prefixes.outputs for name in output.functions))


def function_end(lines: Sequence[SourceLine], start: int) -> int:
    """The index after the function that starts at `start`. One that is all on a line has its checks below it."""
    rest = range(start + 1, len(lines))
    if _closes_function(lines[start]):
        has_checks = bool(rest) and _is_label_of(lines[start], lines[start + 1])
        ends = (index for index in rest if not (has_checks and lines[index].text.lstrip().startswith(";")))
        return next(ends, len(lines))
    for index in rest:
        if ANY_DEFINE.match(lines[index].text):
            return index
        if lines[index].text.partition(";")[0].strip() == "}":
            return index + 1
    return len(lines)


def _closes_function(define: SourceLine) -> bool:
    return define.text.partition(";")[0].rstrip().endswith("}")


def _is_label_of(define: SourceLine, line: SourceLine) -> bool:
    match = DEFINE.match(define.text)
    return match is not None and match[1] in re.findall(r"[\w.$-]+", line.text.partition("-LABEL:")[2])
