"""Reads a directive's text into a pattern: `{{regex}}`, `[[NAME]]`, `[[NAME:regex]]`, `[[#...]]` and plain text."""

from __future__ import annotations

import re

from litcheck.filecheck.directives import Directive, Kind
from litcheck.filecheck.options import Options
from litcheck.filecheck.patterns import EmptyLinePattern, Pattern, TemplatePattern
from litcheck.filecheck.posix import syntax
from litcheck.filecheck.posix.brackets import RegexError
from litcheck.filecheck.posix.nodes import CLOSE, OPEN, BackReference
from litcheck.filecheck.source import Problem, Problems, Source
from litcheck.filecheck.templates import StringUse, Template
from litcheck.filecheck.variables import LINE, Declarations, read_name

MOST_BACK_REFERENCES = 20

# The usual variable blocks are recognised whole; any other block only by its opening.
_BLOCK = re.compile(r"\[\[(?:([A-Za-z_]\w*)(?::([^][\\]*))?\]\]|(?!\[))|\{\{", re.ASCII)


class BrokenPattern(Exception):
    """`partial` is what was read before the error: LLVM still uses that of an --implicit-check-not."""

    def __init__(self, error: Problem | Problems, partial: Pattern) -> None:
        self.error = error
        self.partial = partial


class PatternParser:
    def __init__(self, options: Options, declared: Declarations) -> None:
        self.options = options
        self.declared = declared
        self.keeps_spaces = options.strict_whitespace and options.match_full_lines
        self.templates: dict[tuple[str, bool, int], Template] = {}

    def parse(self, directive: Directive, source: Source, position: int, text: str) -> Pattern:
        """`text` stands at `position` in `source`."""
        if not self.keeps_spaces:
            text = text.rstrip(" \t")
        kind = directive.kind
        is_empty_line = kind is Kind.EMPTY
        if is_empty_line and not text:
            return EmptyLinePattern(directive, source, position, text)
        whole_line = self.options.match_full_lines and kind is not Kind.NOT
        is_plain = directive.literal or not (whole_line or "[[" in text or "{{" in text)
        if is_plain and text and not is_empty_line:
            return Pattern(directive, source, position, text)
        if not text or is_empty_line:
            fault = "non-empty check string for empty check" if text else "empty check string"
            problem = Problem(position, f"found {fault} with prefix '{directive.prefix}:'")
            raise _broken(problem, TemplatePattern(directive, source, position, text, Template(position)))
        return TemplatePattern(
            directive, source, position, text, self.template(directive, source, position, text, whole_line)
        )

    def template(
        self, directive: Directive, source: Source, position: int, text: str, whole_line: bool = False
    ) -> Template:
        # A text that was read before reads the same, unless a numeric variable has been declared since.
        key = (text, whole_line, len(self.declared.formats))
        template = self.templates.get(key)
        if template is None:
            template = Template(position)
            builder = _Builder(template, source, directive.source is not None, self.options, self.declared)
            try:
                builder.build(position, position + len(text), whole_line)
            except (Problem, Problems) as error:
                raise _broken(error, TemplatePattern(directive, source, position, text, template)) from None
            self.templates[key] = template
        return template


def _broken(error: Problem | Problems, pattern: TemplatePattern) -> BrokenPattern:
    nodes = pattern.template.nodes
    pattern.template.is_void = not nodes or nodes[-1] is OPEN
    return BrokenPattern(error, pattern)


class _Builder:
    def __init__(
        self, template: Template, source: Source, is_in_file: bool, options: Options, declared: Declarations
    ) -> None:
        self.template = template
        self.nodes = template.nodes
        self.text = source.text
        self.is_in_file = is_in_file
        self.options = options
        self.declared = declared
        self.groups = 0
        self.group_of: dict[str, int] = {}

    def build(self, start: int, end: int, whole_line: bool) -> None:
        if whole_line:
            self.add_regex("^" if self.options.strict_whitespace else "^ *", start)
        self.add_pieces(start, end)
        if whole_line:
            self.add_regex("$" if self.options.strict_whitespace else " *$", start)

    def add_pieces(self, at: int, end: int) -> None:
        text, nodes = self.text, self.nodes
        while found := _BLOCK.search(text, at, end):
            start, after = found.span()
            if start > at:
                nodes.append(text[at:start])
            name, regex = found.groups()
            if name is None:
                at = self.add_regex_block(after, end) if text[start] == "{" else self.add_variable_block(after, end)
                continue
            if regex is None:
                self.add_use(name, start + 2)
            else:
                self.add_definition(name, start + 2, regex)
            at = after
        if at < end:
            nodes.append(text[at:end])

    def add_regex_block(self, start: int, end: int) -> int:
        close = self.text.find("}}", start, end)
        if close < 0:
            raise Problem(start - 2, "found start of regex string with no end '}}'")
        grouped = self.text.find("|", start, end) >= 0  # Whether LLVM spends a group on it.
        if grouped:
            self.open_group()
        self.add_regex(self.text[start:close], start)
        if grouped:
            self.nodes.append(CLOSE)
        return close + 2

    def add_variable_block(self, start: int, end: int) -> int:
        close = self.find_block_end(start, end)
        if self.text.startswith("#", start, close):
            self.add_numeric(start + 1, close, legacy=False)
            return close + 2
        spelled, colon, regex = self.text[start:close].partition(":")
        if space := re.search("[ \t]", spelled):
            raise Problem(start + space.start(), "unexpected whitespace")
        name = read_name(self.text, start, close)
        if name.startswith("@") and not colon:
            self.add_numeric(start, close, legacy=True)
        elif name != spelled or name.startswith("@"):
            raise Problem(start, f"invalid name in string variable {'definition' if colon else 'use'}")
        elif colon:
            self.add_definition(name, start, regex)
        else:
            self.add_use(name, start)
        return close + 2

    def find_block_end(self, start: int, end: int) -> int:
        text, at, depth = self.text, start, 0
        while at < end:
            character = text[at]
            if character == "]":
                if depth == 0 and text.startswith("]]", at, end):
                    return at
                if depth == 0:
                    raise Problem(at, 'missing closing "]" for regex variable', exit_code=1)
                depth -= 1
            elif character == "[":
                depth += 1
            at += 2 if character == "\\" else 1
        raise Problem(start - 2, "Invalid substitution block, no ]] found")

    def open_group(self) -> None:
        self.groups += 1
        self.nodes.append(OPEN)

    def add_regex(self, source: str, position: int) -> None:
        try:
            regex = syntax.parse(source, self.options.ignore_case)
        except RegexError as error:
            raise Problem(position, f"invalid regex: {error}") from None
        self.template.add_regex(regex)
        self.groups += regex.groups

    def add_definition(self, name: str, position: int, regex: str) -> None:
        self.declared.declare_string(name, position)
        first = len(self.nodes)
        self.open_group()
        self.group_of[name] = self.groups
        if regex:
            self.add_regex(regex, position + len(name) + 1)
        self.nodes.append(CLOSE)
        self.template.captures[name] = (first, len(self.nodes), None)

    def add_use(self, name: str, position: int) -> None:
        if name not in self.group_of:
            self.template.add_substitution(StringUse(name, position))
            return
        if self.group_of[name] > MOST_BACK_REFERENCES:
            raise Problem(position, f"Can't back-reference more than {MOST_BACK_REFERENCES} variables")
        self.nodes.append(BackReference(self.group_of[name]))
        self.template.has_back_reference = True

    def add_numeric(self, start: int, end: int, legacy: bool) -> None:
        from litcheck.filecheck.numeric_blocks import NumericBlock

        # Patterns are told apart by where they stand, which is quicker to know than their lines.
        block = NumericBlock(
            self.text, start, end, self.declared, self.template.origin if self.is_in_file else None, legacy
        )
        self.template.reads_line |= LINE in block.variables
        first = len(self.nodes)
        if block.defines:
            self.open_group()
        if block.expression:
            self.template.add_substitution(block)
        else:
            self.add_regex(block.format.wildcard, start)
        if block.defines:
            self.nodes.append(CLOSE)
            self.template.captures[block.defines] = (first, len(self.nodes), block.format)
