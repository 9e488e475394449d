"""The search for any regex without back-references. It never backtracks.

A set of positions in a window of the text is one integer, and each node maps a set to the set that it reaches, forwards
or backwards, with a few shifts and masks. Bit 0 is the window's end, so the leftmost position is the highest bit.
"""

from collections.abc import Iterator
from functools import lru_cache

from litcheck.filecheck.posix.greedy import Landmark
from litcheck.filecheck.posix.nodes import (
    LINE_END,
    LINE_START,
    WORD_CHARACTERS,
    WORD_START,
    Anchor,
    Choice,
    Node,
    Repeat,
    Run,
)

FIRST_WINDOW = 256
USUAL_LARGEST_WINDOW = 1 << 16
MOST_ROUNDS = 64  # Each round of a repetition costs a pass over the window.

_Members = frozenset[str] | str


@lru_cache(maxsize=1024)
def _binary_digits(members: _Members) -> bytes:
    table = bytearray(b"0" * 256)
    for member in members:
        table[ord(member)] = ord("1")
    return bytes(table)


class Window:
    """`text[first:last]`, within the searched range `text[start:end]`."""

    def __init__(self, text: str, first: int, last: int, start: int, end: int) -> None:
        self.last = last
        self.data = text[first:last].encode("latin-1")
        self.before = text[first - 1] if first > start else "\n"
        self.everywhere = (2 << len(self.data)) - 1
        # If the range goes on, whatever reaches the window's end might still match: it stays in every later set.
        self.undecided = int(last < end)
        self.masks: dict[_Members, int] = {}

    def bit(self, position: int) -> int:
        return 1 << (self.last - position)

    def leftmost(self, positions: int) -> int:
        return self.last - positions.bit_length() + 1

    def rightmost(self, positions: int) -> int:
        return self.leftmost(positions & -positions)

    def after(self, members: _Members) -> int:
        """The positions just after one of these characters."""
        if members not in self.masks:
            self.masks[members] = int(self.data.translate(_binary_digits(members)) or b"0", 2)
        return self.masks[members]

    def reach(self, nodes: list[Node], positions: int, forwards: bool) -> int:
        for node in nodes if forwards else reversed(nodes):
            if not positions:
                break
            positions = self.cross(node, positions, forwards)
        return positions

    def cross(self, node: Node, positions: int, forwards: bool) -> int:
        if isinstance(node, str):
            for character in node if forwards else reversed(node):
                positions = self._step(self.after(character), positions, forwards)
                if not positions:
                    break
        elif isinstance(node, Run):
            return self._cross_run(node, positions, forwards)
        elif isinstance(node, Repeat):
            return self._cross_repeat(node, positions, forwards)
        elif isinstance(node, Anchor):
            return positions & (self._where(node) | self.undecided)
        elif isinstance(node, Choice):
            reached = 0
            for branch in node.branches:
                reached |= self.reach(branch, positions, forwards)
            return reached
        return positions

    def _step(self, mask: int, positions: int, forwards: bool) -> int:
        moved = (positions >> 1) & mask if forwards else (positions & mask) << 1
        return moved | (positions & self.undecided)

    def _cross_run(self, run: Run, positions: int, forwards: bool) -> int:
        mask = self.after(run.members)
        for _ in range(run.least):
            positions = self._step(mask, positions, forwards)
        if run.most is not None:
            for _ in range(run.most - run.least):
                positions |= self._step(mask, positions, forwards)
            return positions
        stride = 1
        while mask:  # `mask` holds the positions after `stride` members in a row.
            positions |= (positions >> stride) & mask if forwards else (positions & mask) << stride
            mask &= mask >> stride
            stride *= 2
        return positions

    def _cross_repeat(self, repeat: Repeat, positions: int, forwards: bool) -> int:
        for _ in range(repeat.least):
            positions = self.reach(repeat.body, positions, forwards)
        fresh, count = positions, repeat.least
        while fresh and count != repeat.most:
            if repeat.most is None and count >= repeat.least + MOST_ROUNDS:
                from litcheck.filecheck.posix.automaton import Automaton

                text = f"{self.before}{self.data.decode('latin-1')}\n"
                return Automaton(repeat.body, forwards).cross(text, positions, self.undecided)
            fresh = self.reach(repeat.body, fresh, forwards) & ~positions
            positions |= fresh
            count += 1
        return positions

    def _where(self, anchor: Anchor) -> int:
        first = 1 << len(self.data)
        if anchor is LINE_START:
            return self.after("\n") | (first if self.before == "\n" else 0)
        if anchor is LINE_END:
            return self.after("\n") << 1 | 1
        before_word = self.after(WORD_CHARACTERS) << 1
        after_word = self.after(WORD_CHARACTERS) | (first if self.before in WORD_CHARACTERS else 0)
        return before_word & ~after_word if anchor is WORD_START else after_word & ~before_word


def matches(
    nodes: list[Node], text: str, at: int, start: int, end: int, largest_window: int = USUAL_LARGEST_WINDOW
) -> Iterator[tuple[Window, int, int]]:
    """For each position from `at` where a match begins, left to right: a window, it, and the set of the ends."""
    landmark = Landmark(nodes)
    size = FIRST_WINDOW
    while (at := landmark.skip(text, at, end)) >= 0:
        window = Window(text, at, min(at + size, end), start, end)
        beginnings = window.reach(nodes, window.everywhere, forwards=False)
        while beginnings:
            at = window.leftmost(beginnings)
            ends = window.reach(nodes, window.bit(at), forwards=True)
            if ends & window.undecided:
                break
            yield window, at, ends
            beginnings ^= window.bit(at)
        if not window.undecided:
            return
        size = max(min(2 * size, largest_window), 2 * (window.last - at))


def search(nodes: list[Node], text: str, at: int, start: int, end: int) -> list[int] | None:
    for window, first, ends in matches(nodes, text, at, start, end):
        return _divide(window, nodes, first, window.rightmost(ends))
    return None


def _pieces(node: Node) -> list[Node]:
    """A counted repetition is written out, and each copy takes its longest share in turn, as in LLVM."""
    if not isinstance(node, Repeat) or node.least == 0:
        return [node]
    copy = [piece for inner in node.body for piece in _pieces(inner)]
    if node.most is None:
        return [*copy * (node.least - 1), Repeat(node.body, 1, None)]
    optional: list[Node] = [Repeat(node.body, 0, 1)]
    return copy * (node.least - 1) + optional * (node.most - node.least) + copy


def _divide(window: Window, nodes: list[Node], first: int, last: int) -> list[int]:
    """Gives each node in turn the longest share of the match that lets the others match the rest."""
    pieces = [_pieces(node) for node in nodes]
    viable = [window.bit(last)]
    for piece in reversed([piece for group in pieces for piece in group]):
        viable.append(window.cross(piece, viable[-1], forwards=False))
    viable.pop()
    bounds = [first]
    position = window.bit(first)
    for group in pieces:
        for piece in group:
            options = window.cross(piece, position, forwards=True) & viable.pop()
            position = options & -options
        bounds.append(window.leftmost(position))
    return bounds
