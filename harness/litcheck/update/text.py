"""Checks for the whole output of any tool, in one block at the end of the file.

The NOTE heads that block, so that adding it moves no line that a diagnostic in the output refers to.
"""

import os
import re
from collections.abc import Iterator
from typing import ClassVar

from litcheck.update.generator import Generator, Printed
from litcheck.update.options import NOTE, KindName, note_line
from litcheck.update.patterns import escape, filtered, loosen_names
from litcheck.update.prefixes import Function

WHOLE_OUTPUT = "<output>"


class TextGenerator(Generator):
    kind: ClassVar[KindName] = "text"

    def patterns(self, lines: list[str]) -> Iterator[str]:
        """A pattern for each escaped line of output."""
        return iter(lines)

    def split(self, printed: Printed) -> dict[str, Function]:
        # A tool that echoes its input would otherwise add checks of the checks on every update.
        text = printed.text.partition(f"{self.source.comment} {NOTE}")[0]
        text = escape(filtered(text, self.form.filters).strip("\n").rstrip())
        text = re.sub(r"[\0\r\f\v]", "{{.}}", text)
        folder = os.path.dirname(os.path.abspath(self.source.path))
        text = loosen_names(text.replace(folder + os.sep, "{{.*}}"), self.form.replace_value_regex)
        return {WHOLE_OUTPUT: Function(text)} if text else {}

    def lay_out(self) -> None:
        in_block = False
        last_kept = ""
        for line in self.source.lines:
            check = self.check_in(line)
            if NOTE in line.text:
                in_block = True
                self.draft.drop(line.text)
            elif check and line.form.enabled:
                self.draft.drop(line.text, handwritten=not in_block or check.suffix not in ("", "NEXT", "EMPTY"))
            elif in_block and line.text.strip() == self.source.comment:
                self.draft.drop(line.text)
            else:
                self.draft.keep(last_kept := line.text)
                in_block = in_block and last_kept.lstrip().startswith(self.source.comment)
        self.draft.add([""] if last_kept.strip() and not in_block else [])
        self.draft.add([note_line(self.source.comment, self.kind, self.form), *self._checks()])
        if self.form.list_unused_prefixes:
            self.draft.add(self.unused_prefix_lines())

    def _checks(self) -> Iterator[str]:
        comment = self.source.comment
        # With another RUN line's prefix in a pattern, that RUN line would see a directive there.
        directive = re.compile(rf"\b((?:{'|'.join(map(re.escape, self.prefixes.users))})(?:-[\w-]+)?):")
        for index, (prefix, function, _) in enumerate(self.choose(WHOLE_OUTPUT, 1)):
            if index:
                yield comment
            lines = directive.sub(r"\1{{:}}", function.body).split("\n")
            for position, pattern in enumerate(self.patterns(lines)):
                if not position or self.form.skips_lines:
                    yield from [f"{comment} {prefix}:      {pattern.rstrip()}"] if pattern.strip() else []
                elif pattern.strip():
                    yield f"{comment} {prefix}-NEXT: {pattern.rstrip()}"
                else:
                    yield f"{comment} {prefix}-NEXT: " + "{{^ +$}}" if pattern else f"{comment} {prefix}-EMPTY:"
