"""Where checks go in a .ll file: under each `define`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from litcheck.update.checks import Check
from litcheck.update.kinds.blocks import BlockGenerator
from litcheck.update.source import SourceLine

IR_STRINGS = re.compile(r';.*|^[ \t]*(?:#|//).*|(?P<string>"[^"]*")', re.M)
_DEFINE = re.compile(r"\s*define(?:\s|$)")
_NAME = re.compile(r'(?:[^@;"]|"[^"]*")*@(?:"([^"]*)"|([\w.$-]+))')


class Definition(NamedTuple):
    name: str
    # Indices of lines: the one with the name, and the one after the function.
    head: int
    stop: int


def definition_at(lines: Sequence[SourceLine], start: int) -> Definition | None:
    """One that is all on a line has its checks below it."""
    if not _DEFINE.match(lines[start].text):
        return None
    heads = ((index, _NAME.match(lines[index].text)) for index in range(start, len(lines)))
    head, named = next(((index, match) for index, match in heads if match), (start, None))
    if named is None:
        return None
    name, rest = named[1] or named[2] or "", range(head + 1, len(lines))
    if closes_function(lines[head]):
        has_checks = bool(rest) and name in re.findall(r"[\w.$-]+", lines[head + 1].text.partition("-LABEL:")[2])
        ends = (index for index in rest if not (has_checks and lines[index].text.lstrip().startswith(";")))
        return Definition(name, head, next(ends, len(lines)))
    for index in rest:
        text = lines[index].text.lstrip()
        if text.startswith("define") and _DEFINE.match(text):
            return Definition(name, head, index)
        if text.startswith("}") and text.partition(";")[0].strip() == "}":
            return Definition(name, head, index + 1)
    return Definition(name, head, len(lines))


def closes_function(define: SourceLine) -> bool:
    return define.text.partition(";")[0].rstrip().endswith("}")


class LlGenerator(BlockGenerator):
    strings = IR_STRINGS

    @classmethod
    def comment(cls, path: str, lines: Sequence[str]) -> str:
        return "#" if path.endswith(".mir") else ";"

    @property
    def marker(self) -> str:
        # In a .mir file, the IR is a block of YAML.
        return "  ;" if self.source.comment == "#" else ";"

    def is_stale_outside_functions(self, line: SourceLine, check: Check | None) -> bool:
        return False

    def is_unknown_to_llvm(self, name: str) -> bool:
        return False

    def tidied(self, text: str) -> str:
        return text

    def printed_name(self, name: str) -> str:
        """The name under which `split` files the function that the IR calls so."""
        return name

    def own_functions(self) -> Iterator[tuple[str, SourceLine]]:
        for index, line in enumerate(self.source.lines):
            if line.form.enabled and (definition := definition_at(self.source.lines, index)):
                yield self.printed_name(definition.name), line

    def lay_out_in_place(self) -> None:
        lines = self.source.lines
        is_first = True
        position = 0
        while position < len(lines):
            line = lines[position]
            if not line.form.enabled:
                self.keep(line)
            elif definition := definition_at(lines, position):
                self.draft.add(self.leading_checks(line.form) if is_first else ())
                is_first = False
                for heading in lines[position : definition.head + 1]:
                    self.keep(heading, self.tidied(heading.text))
                self._lay_out_function(definition.name, lines[definition.head : definition.stop])
                position = definition.stop - 1
            elif self.is_stale_outside_functions(line, check := self.check_in(line)):
                self.drop(line, check)
            else:
                self.keep_outside(line, self.tidied(line.text))
            position += 1

    def _lay_out_function(self, name: str, lines: Sequence[SourceLine]) -> None:
        define, *body = lines
        is_wanted = define.form.function in (None, name)
        name = self.draft.function = self.printed_name(name)
        if not self.keep_handwritten and self.form.version == 1 and self.is_unknown_to_llvm(name):
            self.warnings.append(
                f"{self.source.path}:{define.number}: function '{name}' gets no new checks, as with LLVM's script; "
                "it does without --force, or from --version 2"
            )
            self.left_alone.add(name)
            is_wanted = False
        if not is_wanted:
            self.pass_over(name)
        is_placed = in_code = False
        for line in body:
            if not (is_wanted and line.form.enabled):
                self.keep(line)
                continue
            check = self.check_in(line)
            text = line.text.strip()
            in_code = in_code or not (check or text[:1] in ("", ";"))
            self.expects_label = not in_code
            if not is_placed and (check or in_code):
                self.draft.add(self.checks(name, self.choose(name, define), line.form))
                is_placed = True
            if check or (self.is_separator(line) if is_placed else not text):
                self.drop(line, check)
            else:
                self.keep(line, self.tidied(line.text) if is_placed else line.text)
        if is_wanted and not is_placed and closes_function(define):
            self.draft.add(self.checks(name, self.choose(name, define), define.form))
        self.draft.function, self.expects_label = "", False
