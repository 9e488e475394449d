"""Finds the directives in a check file."""

from __future__ import annotations

import re
from enum import Enum

TYPE_CHECKING = False  # Importing `typing` would lengthen every start-up.
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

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
# From the start of a directive's line: the following lines that begin alike and hold nothing but plain text.
_PLAIN_LINES = re.compile(
    r"([^\r\n:]*: )[^\r\n]*((?:\n\1(?![ \t])[^\r\n[{]*+(?:(?:\[(?!\[)|\{(?!\{))[^\r\n[{]*+)*+(?<![ \t])(?=\n))+)"
)
_REPEATS = re.compile(r"([^\n:]*+:).*+((?:\n\1.*+)++)")


class Directive:
    """`PREFIX-KIND: body`. `start` is where the prefix begins, and `after` is just past the colon or the fault."""

    __slots__ = ("after", "count", "kind", "line", "literal", "prefix", "rest", "start")

    def __init__(
        self, prefix: str, kind: Kind, start: int, after: int, rest: str = "", count: int = 1, literal: bool = False
    ) -> None:
        self.prefix = prefix
        self.kind = kind
        self.start = start
        self.after = after
        self.rest = rest
        self.count = count
        self.literal = literal
        self.line = 0

    @property
    def body(self) -> str:
        return self.rest.strip(" \t")


class Scanner:
    def __init__(self, text: str, check_prefixes: Sequence[str], comment_prefixes: Sequence[str]) -> None:
        self.text = text
        self.position = 0
        self._comment_prefixes = comment_prefixes
        self._prefixes = sorted((*check_prefixes, *comment_prefixes), key=len, reverse=True)

    def __iter__(self) -> Iterator[Directive]:
        """Every directive but comments. A directive or comment takes the rest of its line."""
        text, prefixes = self.text, self._prefixes
        find_prefix = re.compile(f"(?:{'|'.join(prefixes)})(?=[:{{]|[-_][NSDLEC])").search
        longer = {short: tuple(p for p in prefixes if p != short and p.startswith(short)) for short in prefixes}
        line, counted, at = 1, 0, 0
        while found := find_prefix(text, at):
            prefix, start = found[0], found.start()
            at = start + 1
            if (start and text[start - 1] in _WORD_CHARACTERS) or text.startswith(longer[prefix], start):
                continue
            directive = self._read(prefix, start)
            if directive is None:
                continue
            self.position = directive.after + len(directive.rest)
            if prefix not in self._comment_prefixes:
                line += text.count("\n", counted, start)
                counted = start
                directive.line = line
                yield directive
            at = self.position

    def take_plain_lines(self, directive: Directive) -> tuple[str, str]:
        """Skips the lines right after `directive` that repeat it with plain text: their shared lead, and the lines."""
        text = self.text
        found = _PLAIN_LINES.match(text, text.rfind("\n", 0, directive.start) + 1)
        if not found or found.end(1) != directive.after + 1:
            return "", ""
        self.position = found.end()
        return found[1], found[2]

    def take_repeats(self, directive: Directive) -> tuple[str, str]:
        """Skips the lines right after `directive` that begin as its line does: that lead, and the lines."""
        text = self.text
        found = _REPEATS.match(text, text.rfind("\n", 0, directive.start) + 1)
        if not found or found.end(1) != directive.after or "\r" in found[0]:
            return "", ""
        self.position = found.end()
        return found[1], found[2]

    def resting_place(self) -> int:
        """Where LLVM stops reading: after the last directive, or after the last later word that holds a prefix."""
        last = max(self.text.rfind(prefix, self.position) for prefix in self._prefixes)
        if last < 0:
            return self.position
        while last < len(self.text) and self.text[last] in _WORD_CHARACTERS:
            last += 1
        return last

    def _read(self, prefix: str, start: int) -> Directive | None:
        end = start + len(prefix)
        found = _SUFFIX.match(self.text, end)
        if prefix in self._comment_prefixes:
            return Directive(prefix, Kind.COMMENT, start, end + 1, found[5]) if found and found[0][0] == ":" else None
        if not found:
            return self._read_malformed(prefix, start)
        separator, name, count, modifiers, rest = found.groups()
        if (count and not _is_valid_count(count)) or (modifiers and not re.fullmatch(_MODIFIERS, modifiers)):
            return self._read_malformed(prefix, start)
        kind = Kind.MISSPELLED if separator == "_" else _KINDS[name]
        return Directive(prefix, kind, start, found.start(5), rest, int(count) if count else 1, bool(modifiers))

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
        return Directive(prefix, Kind.MISSPELLED if found[0][0] == "_" else kind, start, after)


def _is_valid_count(digits: str) -> bool:
    return len(digits) < 100 and 0 < int(digits) <= MOST_COUNT


def scan(text: str, check_prefixes: Sequence[str], comment_prefixes: Sequence[str]) -> list[Directive]:
    return list(Scanner(text, check_prefixes, comment_prefixes))
