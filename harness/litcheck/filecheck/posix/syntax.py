"""Reads POSIX extended regexes, and rejects those that LLVM rejects."""

from functools import lru_cache

from litcheck.filecheck.posix.brackets import RegexError, read_bracket
from litcheck.filecheck.posix.nodes import (
    ALL_CHARACTERS,
    CLOSE,
    LINE_END,
    LINE_START,
    OPEN,
    WORD_END,
    WORD_START,
    BackReference,
    Choice,
    Node,
    Repeat,
    Run,
    fold_case,
)

MOST_REPEATS = 255
_BAD_OPERAND = "repetition-operator operand invalid"
_BAD_COUNT = "invalid repetition count(s)"
_BAD_PARENTHESES = "parentheses not balanced"

_DIGITS = tuple("0123456789")
_QUANTIFIERS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_QUANTIFIER_STARTS = (*_QUANTIFIERS, *("{" + digit for digit in _DIGITS))
_SYMBOLS: dict[str, Node] = {
    "^": LINE_START,
    "$": LINE_END,
    ".": Run(ALL_CHARACTERS - {"\n"}),
    "[[:<:]]": WORD_START,
    "[[:>:]]": WORD_END,
}


class Regex:
    """A parsed regex. With `ignore_case`, its strings are in lower case."""

    def __init__(self, source: str, ignore_case: bool) -> None:
        reader = _Reader(source, ignore_case)
        self.source = source
        self.nodes = reader.alternatives(inside_group=False)
        self.groups = reader.groups
        self.has_back_reference = reader.has_back_reference
        self.ends_in_bare_brace = reader.ends_in_bare_brace
        self.is_flat = not any(
            isinstance(node, Repeat | Choice | BackReference) or node in (WORD_START, WORD_END) for node in self.nodes
        )


@lru_cache(maxsize=4096)
def parse(source: str, ignore_case: bool) -> Regex:
    return Regex(source, ignore_case)


def _repeated(atom: list[Node], least: int, most: int | None) -> list[Node]:
    if most == 0:
        return []
    only = atom[0] if len(atom) == 1 else None
    if isinstance(only, str):
        return [Run(frozenset(only), least, most)]
    if isinstance(only, Run):
        return [Run(only.members, least, most)]
    return [Repeat(atom, least, most)]


class _Reader:
    def __init__(self, source: str, ignore_case: bool) -> None:
        self.source = source
        self.ignore_case = ignore_case
        self.at = 0
        self.groups = 0
        self.closed_groups: set[int] = set()
        self.has_back_reference = False
        self.ends_in_bare_brace = False

    def sees(self, options: str | tuple[str, ...]) -> bool:
        return self.source.startswith(options, self.at)

    def take(self, text: str) -> bool:
        found = self.sees(text)
        if found:
            self.at += len(text)
        return found

    def alternatives(self, inside_group: bool) -> list[Node]:
        branches = [self.branch(inside_group)]
        while self.take("|"):
            branches.append(self.branch(inside_group))
        return branches[0] if len(branches) == 1 else [Choice(branches)]

    def branch(self, inside_group: bool) -> list[Node]:
        nodes: list[Node] = []
        while self.at < len(self.source) and not self.sees(("|", ")") if inside_group else "|"):
            for node in self.piece():
                if isinstance(node, str) and nodes and isinstance(nodes[-1], str):
                    nodes[-1] += node
                else:
                    nodes.append(node)
        if not nodes:
            raise RegexError("empty (sub)expression")
        return nodes

    def piece(self) -> list[Node]:
        if self.sees(_QUANTIFIER_STARTS):
            raise RegexError(_BAD_OPERAND)
        atom = self.group() if self.take("(") else [self.atom()]
        if not self.sees(_QUANTIFIER_STARTS):
            return atom
        if atom == [LINE_START]:
            raise RegexError(_BAD_OPERAND)
        return _repeated(atom, *self.quantifier())

    def group(self) -> list[Node]:
        self.groups += 1
        number = self.groups
        is_empty = self.sees(")") or self.at == len(self.source)
        body = [] if is_empty else self.alternatives(inside_group=True)
        if not self.take(")"):
            raise RegexError(_BAD_PARENTHESES)
        self.closed_groups.add(number)
        return [OPEN, *body, CLOSE]

    def atom(self) -> Node:
        for spelling, node in _SYMBOLS.items():
            if self.take(spelling):
                return node
        if self.sees(")"):
            raise RegexError(_BAD_PARENTHESES)
        if self.take("["):
            members, self.at = read_bracket(self.source, self.at, self.ignore_case)
            return Run(members)
        escaped = self.take("\\")
        if self.at == len(self.source):
            raise RegexError("trailing backslash (\\)")
        character = self.source[self.at]
        self.at += 1
        if escaped and character in "123456789":
            return self.back_reference(int(character))
        self.ends_in_bare_brace = character == "{" and not escaped and self.at == len(self.source)
        return fold_case(character) if self.ignore_case else character

    def back_reference(self, group: int) -> Node:
        if group not in self.closed_groups:
            raise RegexError("invalid backreference number")
        self.has_back_reference = True
        return BackReference(group)

    def quantifier(self) -> tuple[int, int | None]:
        symbol = self.source[self.at]
        self.at += 1
        if symbol in _QUANTIFIERS:
            return _QUANTIFIERS[symbol]
        least = self.count()
        most: int | None = least
        if self.take(","):
            most = self.count() if self.sees(_DIGITS) else None
        if most is not None and least > most:
            raise RegexError(_BAD_COUNT)
        if not self.take("}"):
            raise RegexError(_BAD_COUNT if "}" in self.source[self.at :] else "braces not balanced")
        return least, most

    def count(self) -> int:
        value = 0
        while self.sees(_DIGITS):
            value = value * 10 + int(self.source[self.at])
            self.at += 1
            if value > MOST_REPEATS:
                raise RegexError(_BAD_COUNT)
        return value
