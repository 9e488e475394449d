"""Crosses an unbounded repetition in one pass over the text, for those that repeat too often to take in rounds."""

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

_LOOP = 0
_MOST_REMEMBERED = 100_000
# Anchors tell apart only three sorts of character.
_SORTS = {code: "w" if chr(code) in WORD_CHARACTERS else " " for code in range(256)} | {ord("\n"): "\n"}

_Test = frozenset[str] | Anchor | None
_States = frozenset[int]


def _holds(anchor: Anchor, left: str, right: str) -> bool:
    if anchor is LINE_START or anchor is LINE_END:
        return (left if anchor is LINE_START else right) == "\n"
    inside, outside = (right, left) if anchor is WORD_START else (left, right)
    return inside in WORD_CHARACTERS and outside not in WORD_CHARACTERS


class Automaton:
    """Thompson's automaton for any number of `body`, read forwards or backwards. `_LOOP` is its entry and its exit."""

    def __init__(self, body: list[Node], forwards: bool) -> None:
        self.forwards = forwards
        self.states: list[tuple[_Test, list[int]]] = []
        self._loop(body, [])

    def _add(self, test: _Test, targets: list[int]) -> int:
        self.states.append((test, targets))
        return len(self.states) - 1

    def _loop(self, body: list[Node], exits: list[int]) -> int:
        state = self._add(None, exits)
        exits.append(self._sequence(body, state))
        return state

    def _sequence(self, nodes: list[Node], then: int) -> int:
        for node in reversed(nodes) if self.forwards else nodes:
            then = self._node(node, then)
        return then

    def _node(self, node: Node, then: int) -> int:
        if isinstance(node, str):
            return self._sequence([Run(frozenset(character)) for character in node], then)
        if isinstance(node, Anchor):
            return self._add(node, [then])
        if isinstance(node, Choice):
            return self._add(None, [self._sequence(branch, then) for branch in node.branches])
        if isinstance(node, Run) and node.least == node.most == 1:
            return self._add(node.members, [then])
        if isinstance(node, Run | Repeat):
            body: list[Node] = node.body if isinstance(node, Repeat) else [Run(node.members)]
            if node.most is None:
                then = self._loop(body, [then])
            for _ in range(node.least, node.most or 0):
                then = self._add(None, [self._sequence(body, then), then])
            return self._sequence(body * node.least, then)
        return then

    def _advance(self, states: _States, entering: str, behind: str, ahead: str) -> tuple[_States, str]:
        """The states after the character `ahead`, and whether a repetition ends before it."""
        left, right = (behind, ahead) if self.forwards else (ahead, behind)
        seen = set(states) | ({_LOOP} if entering == "1" else set())
        pending = list(seen)
        following: set[int] = set()
        while pending:
            test, targets = self.states[pending.pop()]
            if isinstance(test, frozenset):
                following.update(targets if ahead in test else ())
            elif test is None or _holds(test, left, right):
                pending += [target for target in targets if target not in seen]
                seen.update(targets)
        return frozenset(following), "1" if _LOOP in seen else "0"

    def cross(self, text: str, positions: int, undecided: int) -> int:
        """`text` is a window with one character of context on each side. Sets are as in `bitsets`."""
        entries = format(positions, f"0{len(text) - 1}b")
        states: _States = frozenset()
        if not self.forwards:
            text, entries = text[::-1], entries[::-1]
            states = frozenset(range(len(self.states)) if positions & undecided else ())
        remembered: dict[tuple[_States, tuple[str, str, str]], tuple[_States, str]] = {}
        exits = []
        arriving = states
        for place in zip(entries, text.translate(_SORTS), text[1:], strict=False):
            arriving = states
            key = (states, place)
            if key not in remembered:
                if len(remembered) > _MOST_REMEMBERED:
                    remembered.clear()
                remembered[key] = self._advance(states, *place)
            states, ends_here = remembered[key]
            exits.append(ends_here)
        if self.forwards:
            return int("".join(exits), 2) | (undecided if arriving else 0)
        return int("".join(reversed(exits)), 2)
