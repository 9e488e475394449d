"""Finds the directives in a check file."""

from __future__ import annotations

import re
from enum import Enum

from litcheck.filecheck.source import Source

TYPE_CHECKING = False  # Importing `typing` would lengthen every start-up.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

MOST_COUNT = 2**31 - 1


class Kind(Enum):
    PLAIN = "PLAIN"
    NEXT = "NEXT"
    SAME = "SAME"
    EMPTY = "EMPTY"
    NOT = "NOT"
    DAG = "DAG"
    LABEL = "LABEL"
    END = "END"  # The implied match of the input's end, which closes trailing NOTs and DAGs.
    COMMENT = "COMMENT"
    BAD_NOT = "BAD_NOT"
    BAD_COUNT = "BAD_COUNT"
    MISSPELLED = "MISSPELLED"


_KINDS = {None: Kind.PLAIN} | {kind.name: kind for kind in Kind}
_WORD_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
_SUFFIX = re.compile(r"(?:([-_])(?:(NEXT|SAME|EMPTY|NOT|DAG|LABEL)|COUNT-(\d+)))?(\{[^}]*\})?:([^\r\n]*)", re.ASCII)
_MODIFIERS = r"(?a)\{\s*LITERAL\s*(,\s*LITERAL\s*)*\}"
_MALFORMED = r"(?a)[-_](?:COUNT-(-?\d+)?|(?=(?:DAG|NEXT|SAME|EMPTY)-NOT:|NOT-(?:DAG|NEXT|SAME|EMPTY):))"
# From the start of a directive's line: the following lines that begin alike.
_REPEATS = re.compile(r"([^\n:]*+:).*+(?=\n)((?:\n\1.*+(?=\n))*+)")


class Directive:
    """`PREFIX-KIND: body`. `start` is where the prefix begins, and `after` is just past the colon or the fault."""

    __slots__ = ("after", "count", "kind", "literal", "prefix", "rest", "source", "start")

    def __init__(
        self,
        source: Source | None,
        prefix: str,
        kind: Kind,
        start: int,
        after: int,
        rest: str = "",
        count: int = 1,
        literal: bool = False,
    ) -> None:
        self.source = source
        self.prefix = prefix
        self.kind = kind
        self.start = start
        self.after = after
        self.rest = rest
        self.count = count
        self.literal = literal

    @property
    def line(self) -> int:
        """0 for one that is only implied, and so has no `source`."""
        return self.source.line_of(self.start) if self.source else 0

    @property
    def body(self) -> str:
        return self.rest.strip(" \t")


class Scanner:
    def __init__(self, source: Source, check_prefixes: Sequence[str], comment_prefixes: Sequence[str]) -> None:
        self.source = source
        self.text = source.text
        self.position = 0
        self._has_plain_line_ends = "\r" not in source.text
        self._check_prefixes = check_prefixes
        self._comment_prefixes = comment_prefixes
        self._prefixes = prefixes = (*check_prefixes, *comment_prefixes)
        self._longer = {short: tuple(p for p in prefixes if p != short and p.startswith(short)) for short in prefixes}

    def __iter__(self) -> Iterator[Directive]:
        """Every directive but comments. A directive or comment takes the rest of its line."""
        text = self.text
        shortest_comment = min(map(len, self._comment_prefixes), default=0)
        pending = [
            (found.start(), found[0], find) for find in _finders(self._check_prefixes) if (found := find(text, 0))
        ]
        while pending:
            pending.sort()
            start, prefix, find = pending[0]
            if start >= self.position and (directive := self._read(prefix, start)):
                line_start = text.rfind("\n", self.position, start) + 1 or self.position
                if start - line_start <= shortest_comment or not self._is_commented(line_start, start):
                    self.position = directive.after + len(directive.rest)
                    yield directive
            if found := find(text, max(self.position, start + 1)):
                pending[0] = found.start(), found[0], find
            else:
                del pending[0]

    def _is_commented(self, line_start: int, start: int) -> bool:
        """Moves past a comment that begins before `start` and holds it."""
        end = max(self._ends_of_comments(line_start, start), default=0)
        self.position = max(self.position, end)
        return end > start

    def _ends_of_comments(self, start: int, stop: int) -> Iterator[int]:
        for prefix in self._comment_prefixes:
            at = self.text.find(prefix, start, stop)
            while at >= 0:
                if comment := self._read(prefix, at):
                    yield comment.after + len(comment.rest)
                at = self.text.find(prefix, comment.after + len(comment.rest) if comment else at + 1, stop)

    def take_repeats(self, directive: Directive) -> tuple[str, str]:
        """Skips the lines right after `directive` that begin as its line does: that lead, and the lines."""
        text = self.text
        found = self._has_plain_line_ends and _REPEATS.match(text, text.rfind("\n", 0, directive.start) + 1)
        if not found or found.end(1) != directive.after:
            return "", ""
        self.position = found.end()
        return found[1], found[2]

    def resting_place(self) -> int:
        """Where LLVM stops reading: after the last directive, or after the last later word that holds a prefix."""
        position = max(self._ends_of_comments(self.position, len(self.text)), default=self.position)
        last = max(self.text.rfind(prefix, position) for prefix in self._prefixes)
        if last < 0:
            return position
        while last < len(self.text) and self.text[last] in _WORD_CHARACTERS:
            last += 1
        return last

    def _read(self, prefix: str, start: int) -> Directive | None:
        text, end = self.text, start + len(prefix)
        if (start and text[start - 1] in _WORD_CHARACTERS) or text.startswith(self._longer[prefix], start):
            return None
        found = _SUFFIX.match(text, end)
        if prefix in self._comment_prefixes:
            is_comment = found and found[0][0] == ":"
            return (
                Directive(self.source, prefix, Kind.COMMENT, start, end + 1, found[5]) if found and is_comment else None
            )
        if not found:
            return self._read_malformed(prefix, start)
        separator, name, count, modifiers, rest = found.groups()
        if separator != "_" and not (count or modifiers):
            return Directive(self.source, prefix, _KINDS[name], start, found.start(5), rest)
        if (count and not _is_valid_count(count)) or (modifiers and not re.fullmatch(_MODIFIERS, modifiers)):
            return self._read_malformed(prefix, start)
        kind = Kind.MISSPELLED if separator == "_" else _KINDS[name]
        repeats = int(count) if count else 1
        return Directive(self.source, prefix, kind, start, found.start(5), rest, repeats, modifiers is not None)

    def _read_malformed(self, prefix: str, start: int) -> Directive | None:
        found = re.compile(_MALFORMED).match(self.text, start + len(prefix))
        if not found:
            return None
        after, count = found.end(), found[1]
        if count and _is_valid_count(count) and self.text.startswith("{", after):
            return None  # Only the modifier is wrong, which makes this no directive at all.
        if count and (len(count.lstrip("-0")) > 19 or not -(2**63) <= int(count) < 2**63):
            after = found.start(1)
        kind = Kind.BAD_COUNT if "COUNT" in found[0] else Kind.BAD_NOT
        return Directive(self.source, prefix, Kind.MISSPELLED if found[0][0] == "_" else kind, start, after)


def _finders(prefixes: Sequence[str]) -> list[Callable[[str, int], re.Match[str] | None]]:
    """One for each first letter, since `re` searches several times faster for what begins with a fixed text."""
    groups: dict[str, list[str]] = {}
    for prefix in sorted(sorted(prefixes), key=len, reverse=True):
        groups.setdefault(prefix[0], []).append(prefix)
    return [
        re.compile(f"(?:{'|'.join(group)})(?=[:{{]|[-_][NSDLEC][EOAM][XTMGBPU])").search for group in groups.values()
    ]


def _is_valid_count(digits: str) -> bool:
    return len(digits) < 100 and 0 < int(digits) <= MOST_COUNT


def scan(text: str, check_prefixes: Sequence[str], comment_prefixes: Sequence[str]) -> list[Directive]:
    return list(Scanner(Source("", text), check_prefixes, comment_prefixes))
