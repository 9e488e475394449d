"""Where checks go in a .ll file: under each `define`, or all at the end."""

import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from litcheck.update.draft import SECTION, Check
from litcheck.update.generator import Generator, SourceLine
from litcheck.update.options import Format
from litcheck.update.prefixes import Choice

DEFINE = re.compile(r'\s*define\s[^@]*@"?([\w.$-]+)"?\s*\(')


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

    def _enabled_lines(self) -> Iterator[SourceLine]:
        for line in self.source.lines:
            if line.form.enabled:
                yield line
            else:
                self.keep(line.text)

    def _lay_out_in_place(self) -> None:
        lines = self._enabled_lines()
        is_first = True
        for line in lines:
            if define := DEFINE.match(line.text):
                if is_first:
                    self.draft.add(self.leading_checks())
                    is_first = False
                self.keep(self.tidied(line.text))
                self._lay_out_function(define[1], line, _body(line, lines))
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

    def _lay_out_at_end(self) -> None:
        for line in self._enabled_lines():
            if (check := self.check_in(line)) or line.text.strip() in (";", SECTION):
                self.drop(line, check, label_expected=True)
            else:
                self.keep(line.text)
        self.draft.add(self.leading_checks())
        chosen = {name: self.choose(name, 1) for name in self.function_names()}
        blocks = [
            list(self.checks(name, [choice], self.form))
            for prefix, (output, *_) in self.prefixes.users.items()
            for name in output.functions
            for choice in chosen.get(name, ())
            if choice.prefix == prefix
        ]
        for index, block in enumerate(blocks):
            self.draft.add([";", *block] if index else block)

    def function_names(self) -> list[str]:
        return list(dict.fromkeys(name for output in self.prefixes.outputs for name in output.functions))


def _body(define: SourceLine, lines: Iterator[SourceLine]) -> Iterator[SourceLine]:
    """The lines up to the function's closing brace. A function written on one line has none."""
    if define.text.partition(";")[0].rstrip().endswith("}"):
        return
    for line in lines:
        yield line
        if line.text.partition(";")[0].strip() == "}":
            return
