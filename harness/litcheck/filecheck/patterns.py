"""A directive's pattern, and the search for it in the input."""

from __future__ import annotations

from litcheck.filecheck.directives import Directive, Kind
from litcheck.filecheck.posix.nodes import fold_case
from litcheck.filecheck.source import Input, Problems, Source
from litcheck.filecheck.templates import Template
from litcheck.filecheck.variables import Values


class Pattern:
    """`text` stands at `position` in `source`. A plain pattern is searched for as it is."""

    __slots__ = ("directive", "kind", "position", "source", "text")

    def __init__(self, directive: Directive, source: Source, position: int, text: str) -> None:
        self.directive = directive
        self.kind = directive.kind
        self.source = source
        self.position = position
        self.text = text

    def search(self, subject: Input, start: int, end: int, values: Values) -> list[int] | None:
        """Positions in the first match, from its start to its end. Defines the pattern's variables.

        Raises `Problems` if a substitution has no value.
        """
        found = subject.searched.find(fold_case(self.text) if subject.ignore_case else self.text, start, end)
        return [found, found + len(self.text)] if found >= 0 else None

    def example(self) -> str:
        """What near misses are compared with."""
        return self.text


class EndPattern(Pattern):
    __slots__ = ()

    def search(self, subject: Input, start: int, end: int, values: Values) -> list[int]:
        return [end, end]


class EmptyLinePattern(Pattern):
    __slots__ = ()

    def search(self, subject: Input, start: int, end: int, values: Values) -> list[int] | None:
        line = subject.text.find("\n\n", start, end) + 1
        if not line and subject.text.endswith("\n", start, end):
            line = end
        return [line, line] if line else None

    def example(self) -> str:
        return "(\n$)"


class TemplatePattern(Pattern):
    """A pattern with regexes or variables."""

    __slots__ = ("template",)

    def __init__(self, directive: Directive, source: Source, position: int, text: str, template: Template) -> None:
        Pattern.__init__(self, directive, source, position, text)
        self.template = template

    def search(self, subject: Input, start: int, end: int, values: Values) -> list[int] | None:
        template = self.template
        if template.substitutions and self.directive.source:
            values.place = self.source, self.position
        try:
            return template.search(subject, start, end, values)
        except Problems as error:
            for problem in error.problems:
                problem.position += self.position - template.origin
            raise

    def example(self) -> str:
        return self.template.as_regex()


def description(pattern: Pattern) -> str:
    """How messages name the directive, such as `CHECK-NEXT`."""
    directive = pattern.directive
    if pattern.kind is Kind.END:
        return "implicit EOF"
    suffix = "-COUNT" if directive.count > 1 else "" if pattern.kind is Kind.PLAIN else f"-{pattern.kind.name}"
    return directive.prefix + suffix + ("{LITERAL}" if directive.literal else "")
