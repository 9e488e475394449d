"""The parsed text of a pattern with regexes or variables. Directives with the same text share one template."""

from __future__ import annotations

from litcheck.filecheck.posix import greedy
from litcheck.filecheck.posix.nodes import BackReference, Node, Paren, fold_case
from litcheck.filecheck.posix.syntax import Regex, parse
from litcheck.filecheck.source import Input, Problem, Problems
from litcheck.filecheck.variables import LINE, Values

TYPE_CHECKING = False  # Importing `typing` would lengthen every start-up.
if TYPE_CHECKING:
    from litcheck.filecheck.numbers import Format
    from litcheck.filecheck.numeric_blocks import NumericBlock

_REGEX_ESCAPES = {ord(character): "\\" + character for character in "()^$|*+?.[]\\{}\0"}
_DIGITS = tuple("0123456789")


class StringUse:
    """`[[NAME]]`."""

    __slots__ = ("position", "text")

    def __init__(self, name: str, position: int) -> None:
        self.text = name
        self.position = position

    @property
    def variables(self) -> list[str]:
        return [self.text]

    def value(self, values: Values) -> str:
        try:
            return values.strings[self.text]
        except KeyError:
            raise Problems([Problem(self.position, f"undefined variable: {self.text}")]) from None


class Template:
    """Every index here is an index into `nodes`. Positions are those of the text at `origin`, where it was read."""

    def __init__(self, origin: int) -> None:
        self.origin = origin
        self.nodes: list[Node] = []
        self.regexes: list[tuple[int, Regex]] = []
        self.substitutions: list[tuple[int, StringUse | NumericBlock]] = []
        self.captures: dict[str, tuple[int, int, Format | None]] = {}
        self.is_flat = True
        self.has_back_reference = False
        self.has_bare_brace = False
        self.reads_line = False
        self.is_void = False  # It failed to parse, and matches nothing.

    def add_regex(self, regex: Regex) -> None:
        self.regexes.append((len(self.nodes), regex))
        self.nodes += regex.nodes
        self.is_flat &= regex.is_flat
        self.has_back_reference |= regex.has_back_reference
        self.has_bare_brace |= regex.ends_in_bare_brace

    def add_substitution(self, substitution: StringUse | NumericBlock) -> None:
        self.substitutions.append((len(self.nodes), substitution))
        self.nodes.append("")

    def search(self, subject: Input, start: int, end: int, values: Values) -> list[int] | None:
        if bounds := self.locate(subject, start, end, values):
            self.capture(subject, bounds, values)
        return bounds

    def locate(self, subject: Input, start: int, end: int, values: Values) -> list[int] | None:
        nodes = self._substituted(values) if self.substitutions else self.nodes
        if subject.ignore_case:
            nodes = [fold_case(node) if isinstance(node, str) else node for node in nodes]
        return self._search(nodes, subject, start, end)

    def capture(self, subject: Input, bounds: list[int], values: Values) -> None:
        for name, (first, last, number_format) in self.captures.items():
            captured = subject.text[bounds[first] : bounds[last]]
            if number_format:
                values.numbers[name] = number_format.read(captured)
            else:
                values.strings[name] = captured

    def as_regex(self) -> str:
        """The whole text as one regex, without its substitutions."""
        spellings = [_spelling(node) for node in self.nodes]
        for first, regex in self.regexes:
            spellings[first : first + len(regex.nodes)] = [regex.source] + [""] * (len(regex.nodes) - 1)
        return "".join(spellings)

    def with_wildcards(self, values: Values) -> Template:
        """A copy in which each substitution that has no value matches any text. It captures no numbers."""
        copy = Template(self.origin)
        copy.nodes = self.nodes.copy()
        copy.regexes = self.regexes.copy()
        copy.captures = {name: capture for name, capture in self.captures.items() if capture[2] is None}
        copy.is_flat, copy.has_back_reference = self.is_flat, self.has_back_reference
        anything = parse(".*", False)
        for index, substitution in self.substitutions:
            try:
                copy.nodes[index] = substitution.value(values)
            except Problems:
                copy.nodes[index] = anything.nodes[0]
                copy.regexes.append((index, anything))
        return copy

    def _substituted(self, values: Values) -> list[Node]:
        if self.reads_line and values.place:
            source, position = values.place
            values.numbers[LINE] = source.line_of(position)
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
        if self.is_void or (self.has_bare_brace and self._has_accidental_count(nodes)):
            return None
        if self.has_back_reference:
            from litcheck.filecheck.posix import backrefs

            return backrefs.search(nodes, subject.text, subject.searched if subject.ignore_case else None, start, end)
        if not self.regexes and not self.captures:
            string = "".join([node for node in nodes if isinstance(node, str)])
            # With only empty variables there is no regex left, and LLVM finds no match.
            found = subject.searched.find(string, start, end) if string else -1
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
