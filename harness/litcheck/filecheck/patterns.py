"""A directive's pattern, and the search for it in the input."""

from __future__ import annotations

from litcheck.filecheck.directives import Directive, Kind
from litcheck.filecheck.posix import greedy
from litcheck.filecheck.posix.nodes import BackReference, Node, Paren, fold_case
from litcheck.filecheck.posix.syntax import Regex, parse
from litcheck.filecheck.source import Problem, Problems, Source
from litcheck.filecheck.variables import LINE, Values

TYPE_CHECKING = False  # Importing `typing` would lengthen every start-up.
if TYPE_CHECKING:
    from litcheck.filecheck.numbers import Format
    from litcheck.filecheck.numeric_blocks import NumericBlock

_REGEX_ESCAPES = {ord(character): "\\" + character for character in "()^$|*+?.[]\\{}\0"}
_DIGITS = tuple("0123456789")


class Input:
    """The text to check. `searched` is the same text, in lower case if case is ignored."""

    def __init__(self, source: Source, ignore_case: bool) -> None:
        self.source = source
        self.text = source.text
        self.ignore_case = ignore_case
        self.searched = fold_case(source.text) if ignore_case else source.text


class StringUse:
    """`[[NAME]]`."""

    __slots__ = ("position", "text")

    def __init__(self, name: str, position: int) -> None:
        self.text = name
        self.position = position

    def value(self, values: Values) -> str:
        try:
            return values.strings[self.text]
        except KeyError:
            raise Problems([Problem(self.position, f"undefined variable: {self.text}")]) from None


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


class RegexPattern(Pattern):
    """A pattern with regexes or variables, as a list of nodes. Every index here is an index into `nodes`."""

    __slots__ = ("captures", "has_back_reference", "is_flat", "is_void", "nodes", "regexes", "substitutions")

    def __init__(self, directive: Directive, source: Source, position: int, text: str) -> None:
        Pattern.__init__(self, directive, source, position, text)
        self.nodes: list[Node] = []
        self.regexes: list[tuple[int, Regex]] = []
        self.substitutions: list[tuple[int, StringUse | NumericBlock]] = []
        self.captures: dict[str, tuple[int, int, Format | None]] = {}
        self.is_flat = True
        self.has_back_reference = False
        self.is_void = False  # It failed to parse, and matches nothing.

    def search(self, subject: Input, start: int, end: int, values: Values) -> list[int] | None:
        nodes = self._substituted(values) if self.substitutions else self.nodes
        if subject.ignore_case:
            nodes = [fold_case(node) if isinstance(node, str) else node for node in nodes]
        bounds = self._search(nodes, subject, start, end)
        if bounds:
            for name, (first, last, number_format) in self.captures.items():
                captured = subject.text[bounds[first] : bounds[last]]
                if number_format:
                    values.numbers[name] = number_format.read(captured)
                else:
                    values.strings[name] = captured
        return bounds

    def example(self) -> str:
        """The pattern as one regex, without its substitutions."""
        spellings = [_spelling(node) for node in self.nodes]
        for first, regex in self.regexes:
            spellings[first : first + len(regex.nodes)] = [regex.source] + [""] * (len(regex.nodes) - 1)
        return "".join(spellings)

    def with_wildcards(self, values: Values) -> RegexPattern:
        """A copy in which each substitution that has no value matches any text. Its numbers are not captured."""
        copy = RegexPattern(self.directive, self.source, self.position, self.text)
        copy.nodes = self.nodes.copy()
        copy.captures = {name: capture for name, capture in self.captures.items() if capture[2] is None}
        copy.is_flat, copy.has_back_reference = self.is_flat, self.has_back_reference
        copy.regexes = self.regexes.copy()
        anything = parse(".*", False)
        for index, substitution in self.substitutions:
            try:
                copy.nodes[index] = substitution.value(values)
            except Problems:
                copy.nodes[index] = anything.nodes[0]
                copy.regexes.append((index, anything))
        return copy

    def _substituted(self, values: Values) -> list[Node]:
        if self.directive.line:
            values.numbers[LINE] = self.directive.line
        nodes = self.nodes.copy()
        problems = []
        for index, substitution in self.substitutions:
            try:
                nodes[index] = substitution.value(values)
            except Problems as error:
                problems += error.problems
        if problems:
            raise Problems(problems)
        return nodes

    def _search(self, nodes: list[Node], subject: Input, start: int, end: int) -> list[int] | None:
        if self.is_void or self._has_accidental_count(nodes):
            return None
        if self.has_back_reference:
            from litcheck.filecheck.posix import backrefs

            return backrefs.search(nodes, subject.text, subject.searched if subject.ignore_case else None, start, end)
        if not self.regexes and not self.captures:
            string = "".join([node for node in nodes if isinstance(node, str)])
            found = subject.searched.find(string, start, end)
            return [found, found + len(string)] if found >= 0 else None
        resume = start
        if self.is_flat:
            try:
                return greedy.search(nodes, subject.searched, start, end)
            except greedy.TooHard as stop:
                resume = stop.resume
        from litcheck.filecheck.posix import bitsets

        return bitsets.search(nodes, subject.searched, resume, start, end)

    def _has_accidental_count(self, nodes: list[Node]) -> bool:
        """LLVM joins the pieces as text, where `{{{}}` before a digit opens a count that never closes."""
        for first, regex in self.regexes:
            if regex.ends_in_bare_brace:
                following = next((node for node in nodes[first + len(regex.nodes) :] if node != ""), None)
                if isinstance(following, str) and following.startswith(_DIGITS):
                    return True
        return False


def _spelling(node: Node) -> str:
    if isinstance(node, str):
        return node.translate(_REGEX_ESCAPES)
    if isinstance(node, BackReference):
        return f"\\{node.group}"
    return node.spelling if isinstance(node, Paren) else ""


def description(pattern: Pattern) -> str:
    """How messages name the directive, such as `CHECK-NEXT`."""
    directive = pattern.directive
    if pattern.kind is Kind.END:
        return "implicit EOF"
    suffix = "-COUNT" if directive.count > 1 else "" if pattern.kind is Kind.PLAIN else f"-{pattern.kind.name}"
    return directive.prefix + suffix + ("{LITERAL}" if directive.literal else "")
