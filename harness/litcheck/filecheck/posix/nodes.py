"""The parsed form of a regex: a flat list of nodes, in which a string stands for itself."""

from __future__ import annotations

import re
from functools import cached_property

ALL_CHARACTERS = frozenset(map(chr, range(256)))
WORD_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")


class Paren:
    """One end of a group. It matches the empty string, and takes no part in choosing among matches."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling


class Anchor:
    """A condition on the characters around a position. Beyond the searched range lie newlines."""

    def __init__(self, python_syntax: str) -> None:
        self.python_syntax = python_syntax


OPEN, CLOSE = Paren("("), Paren(")")
LINE_START, LINE_END = Anchor(r"(?<=\n)"), Anchor(r"(?=\n)")
WORD_START, WORD_END = Anchor(r"\b(?=\w)"), Anchor(r"\b(?<=\w)")


class Run:
    """Between `least` and `most` characters from one set. None is no upper limit."""

    def __init__(self, members: frozenset[str], least: int = 1, most: int | None = 1) -> None:
        self.members = members
        self.least = least
        self.most = most

    @property
    def python_syntax(self) -> str:
        others = ALL_CHARACTERS - self.members
        if not others or not self.members:
            one = r"[\s\S]" if self.members else r"[^\s\S]"
        elif len(others) < len(self.members):
            one = f"[^{re.escape(''.join(sorted(others)))}]"
        else:
            one = f"[{re.escape(''.join(sorted(self.members)))}]"
        return one + python_count(self.least, self.most)

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.python_syntax)


class Repeat:
    """Repetition of anything but a single character."""

    def __init__(self, body: list[Node], least: int, most: int | None) -> None:
        self.body = body
        self.least = least
        self.most = most


class Choice:
    def __init__(self, branches: list[list[Node]]) -> None:
        self.branches = branches


class BackReference:
    def __init__(self, group: int) -> None:
        self.group = group


Node = str | Paren | Anchor | Run | Repeat | Choice | BackReference


def python_count(least: int, most: int | None) -> str:
    return f"{{{least},{'' if most is None else most}}}"


def can_match_newline(nodes: list[Node]) -> bool:
    for node in nodes:
        if isinstance(node, str):
            found = "\n" in node
        elif isinstance(node, Run):
            found = "\n" in node.members
        elif isinstance(node, Repeat):
            found = can_match_newline(node.body)
        else:
            found = isinstance(node, Choice) and any(map(can_match_newline, node.branches))
        if found:
            return True
    return False


def fold_case(text: str) -> str:
    """Lower-cases ASCII letters only: the other characters stand for bytes of unknown encoding."""
    return text.encode("latin-1").lower().decode("latin-1")
