"""Checks for the whole output of any tool, in one block at the end of the file.

The NOTE heads that block, so that adding it moves no line that a diagnostic in the output refers to.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import ClassVar

from litcheck.lit.errors import LitError
from litcheck.update.checks import Check
from litcheck.update.generator import WHOLE_OUTPUT, Claim, Generator, Printed
from litcheck.update.options import NOTE
from litcheck.update.patterns import escape, filtered, keep_loosened, loosen_names
from litcheck.update.prefixes import Function
from litcheck.update.source import SourceLine
from litcheck.update.steps import Step

_BLANK_ENDS = re.compile(r"\A\s*(?:\n|\Z)|(?<!\n)\n\s*\Z")
# The hyphen of markers that tools look for anywhere in their input: `// -----` and `expected-error`.
_READ_IN_COMMENTS = re.compile(r"(?<=[/#;] )-(?=----)|(?<=expected)-(?=error|warning|note|remark)")


class TextGenerator(Generator):
    name = "text"
    flags: ClassVar[tuple[str, ...]] = ("tool", "filters", "enabled", "replace_value_regex")
    note_on_top = False
    checks_beside_code = False

    @classmethod
    def claim(cls, step: Step, path: str) -> Claim:
        return Claim.ANY_OUTPUT

    @property
    def _is_strict(self) -> bool:
        """With --strict-whitespace, blanks after the colon may be part of the pattern."""
        return any(run.step.check and run.step.check.strict_whitespace for run in self.printed)

    def writes(self, check: Check, previous: Check | None) -> bool:
        is_lined_up = not check.suffix and (check.pattern.startswith(" " * 6) or self._is_strict)
        return not check.is_literal and (is_lined_up or check.suffix in ("NEXT", "EMPTY"))

    def patterns(self, lines: list[str]) -> Iterator[str]:
        """A pattern for each escaped line of output."""
        return iter(lines)

    def split(self, printed: Printed) -> dict[str, Function]:
        text = self.escaped(printed)
        return {WHOLE_OUTPUT: Function(text)} if text else {}

    def escaped(self, printed: Printed) -> str:
        """The output as patterns that neither FileCheck, lit nor the tool reads anything else into."""
        text = escape(_BLANK_ENDS.sub("", filtered(self._before_echo(printed), self.form.filters)))
        text = re.sub(r"[\0\r\f\v]", "{{.}}", text)
        text = _READ_IN_COMMENTS.sub(r"{{-}}", text)
        folder = os.path.dirname(os.path.abspath(self.source.path))
        text = loosen_names(text.replace(folder + os.sep, "{{.*}}"), self.form.replace_value_regex)
        # With another RUN line's prefix in a pattern, that RUN line would see a directive there.
        prefixes = "|".join(re.escape(prefix) for run in self.printed for prefix in run.prefixes)
        return re.sub(rf"\b((?:{prefixes})(?:-[\w-]+)?):", r"\1{{:}}", text)

    def _before_echo(self, printed: Printed) -> str:
        """A tool that echoes its input would otherwise add checks of the checks on every update."""
        comment = self.source.comment
        text, _, echo = printed.text.partition(f"{comment} {NOTE}{self.generator_name()}")
        rest = "\n".join(line for line in echo.split("\n")[1:] if comment not in line)
        if filtered(rest, self.form.filters).strip():
            raise LitError(
                "the output goes on after echoing this file's checks, so they would match themselves; "
                "remove the comments first, for example with grep -v"
            ).at(self.source.path, printed.line)
        return text

    def lay_out(self) -> None:
        old_patterns: dict[str, list[str]] = defaultdict(list)
        # The old block, with whether each line is hand-written. It moves below any code that was added after it.
        block: list[tuple[SourceLine, bool]] = []
        in_block = False
        last_kept = ""
        for line in self.source.lines:
            check = self.check_in(line)
            if self.source.note and line.number == self.source.note.line:
                in_block = True
                block.append((line, False))
            elif check and line.form.enabled and in_block:
                block.append((line, not self.writes(check, None)))
                if self.writes(check, None) and check.pattern and self.keep_handwritten:
                    old_patterns[check.prefix].append(check.pattern)
            elif check and line.form.enabled:
                self.draft.drop(line, handwritten=True)
            elif in_block and line.text.strip() == self.source.comment:
                block.append((line, False))
            else:
                self.draft.keep(line)
                last_kept = line.text
                in_block = in_block and last_kept.lstrip().startswith(self.source.comment)
        self.draft.add([""] if last_kept.strip() and not in_block else [])
        for line, is_handwritten in block:
            self.draft.drop(line, handwritten=is_handwritten)
        self.draft.add([self.note_line(), *self._checks(old_patterns)])

    def _checks(self, old_patterns: dict[str, list[str]]) -> Iterator[str]:
        comment = self.source.comment
        for index, (prefix, function, _) in enumerate(self.choose(WHOLE_OUTPUT)):
            if index:
                yield comment
            lines = function.body.split("\n")
            patterns = keep_loosened(old_patterns[prefix], list(self.patterns(lines)))
            yield from (f"{comment} {prefix}{check}" for check in self._body_checks(patterns))

    def _body_checks(self, patterns: list[str]) -> Iterator[str]:
        is_strict = self._is_strict
        plain, adjacent = (":", "-NEXT:") if is_strict else (":      ", "-NEXT: ")
        for position, pattern in enumerate(patterns):
            is_adjacent = position > 0 and not self.form.skips_lines
            if pattern.strip():
                yield (adjacent if is_adjacent else plain) + (pattern if is_strict else pattern.rstrip())
            elif is_adjacent:
                yield adjacent + "{{^[[:blank:]]+$}}" if pattern else "-EMPTY:"
