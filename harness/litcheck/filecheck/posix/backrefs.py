"""The search for regexes with back-references.

Candidates come from a looser regex, in which each reference is another copy of its group. Python's `re` then tries
each candidate span, longest first, so it backtracks only within text that nearly matches.
"""

import re

from litcheck.filecheck.posix import bitsets
from litcheck.filecheck.posix.brackets import RegexError
from litcheck.filecheck.posix.nodes import (
    CLOSE,
    OPEN,
    Anchor,
    BackReference,
    Choice,
    Node,
    Paren,
    Repeat,
    Run,
    python_count,
)

LARGEST_WINDOW = 1024  # Each candidate costs a pass over its window.


class _Loosener:
    def __init__(self) -> None:
        self.opened = 0
        self.bodies: dict[int, list[Node]] = {}

    def loosen(self, nodes: list[Node]) -> list[Node]:
        loose: list[Node] = []
        unclosed: list[tuple[int, int]] = []
        for node in nodes:
            if node is OPEN:
                self.opened += 1
                unclosed.append((self.opened, len(loose)))
            elif node is CLOSE:
                group, first = unclosed.pop()
                self.bodies[group] = loose[first:]
            elif isinstance(node, BackReference):
                if node.group not in self.bodies:
                    raise RegexError
                loose += self.bodies[node.group]
            elif isinstance(node, Repeat):
                loose.append(Repeat(self.loosen(node.body), node.least, node.most))
            elif isinstance(node, Choice):
                loose.append(Choice([self.loosen(branch) for branch in node.branches]))
            else:
                loose.append(node)
        return loose


class _Translator:
    def __init__(self) -> None:
        self.opened = 0

    def sequence(self, nodes: list[Node]) -> str:
        return "".join(map(self.node, nodes))

    def node(self, node: Node) -> str:
        if isinstance(node, str):
            return re.escape(node)
        if isinstance(node, Run | Anchor):
            return node.python_syntax
        if isinstance(node, Paren):
            self.opened += node is OPEN
            return f"(?P<group{self.opened}>" if node is OPEN else ")"
        if isinstance(node, BackReference):
            return f"(?-i:(?P=group{node.group}))"  # LLVM repeats the exact bytes even when it ignores case.
        if isinstance(node, Repeat):
            return f"(?:{self.sequence(node.body)}){python_count(node.least, node.most)}"
        return f"(?:{'|'.join(map(self.sequence, node.branches))})"


def _compile(nodes: list[Node], ignore_case: bool) -> re.Pattern[str]:
    """A regex for a span with one character of context on each side, which marks where each node ends."""
    translator = _Translator()
    marked = "".join(f"{translator.node(node)}(?P<end{index}>)" for index, node in enumerate(nodes))
    return re.compile(f".{marked}.", re.ASCII | re.DOTALL | (re.IGNORECASE if ignore_case else 0))


def search(nodes: list[Node], text: str, folded: str | None, start: int, end: int) -> list[int] | None:
    """`folded` is the text in lower case, if case is to be ignored."""
    try:
        loose = _Loosener().loosen(nodes)
    except RegexError:  # Joining the pattern's regexes renumbered their groups: LLVM finds no match.
        return None
    exact = None
    for window, first, ends in bitsets.matches(loose, folded or text, start, start, end, LARGEST_WINDOW):
        exact = exact or _compile(nodes, folded is not None)
        before = text[first - 1] if first > start else "\n"
        while ends:
            last = window.rightmost(ends)
            found = exact.fullmatch(before + text[first:last] + (text[last] if last < end else "\n"))
            if found:
                return [first, *(first - 1 + found.end(f"end{index}") for index in range(len(nodes)))]
            ends &= ends - 1
    return None
