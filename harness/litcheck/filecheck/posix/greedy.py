"""The quick search, for flat regexes: strings, runs of characters and line anchors.

Given two matches of a flat regex from one start, taking the later of each pair of node boundaries gives a match too.
So the first match that greedy backtracking finds is also the longest, and has the groups that POSIX asks for.
Nothing is compiled for the regex as a whole, which in Python would cost far more than the search.
"""

from litcheck.filecheck.posix.nodes import LINE_END, LINE_START, Node, Paren, Run, can_match_newline

# Past these, the search that never backtracks takes over.
MOST_STARTS = 12
MOST_RETREATS = 24


class TooHard(Exception):
    """The search gave up. No match begins before `resume`."""

    def __init__(self, resume: int) -> None:
        self.resume = resume


class Landmark:
    """The longest string that every match holds, which rules out most lines at the speed of `str.find`."""

    def __init__(self, nodes: list[Node]) -> None:
        longest = current = ""
        for node in nodes:
            if isinstance(node, str):
                current += node
                if len(current) > len(longest):
                    longest = current
            elif not isinstance(node, Paren):
                current = ""
        self.string = longest
        self.within_line = not can_match_newline(nodes)
        self.found = -1

    def skip(self, text: str, at: int, end: int) -> int:
        """The first position from `at` where a match could begin, or -1."""
        if self.found >= at:
            return at
        self.found = text.find(self.string, at, end)
        if self.found < 0:
            return -1
        return max(at, text.rfind("\n", at, self.found) + 1) if self.within_line else at


def search(nodes: list[Node], text: str, start: int, end: int) -> list[int] | None:
    at = start
    landmark = None
    for _ in range(MOST_STARTS):
        at = _next_start(nodes, text, at, start, end)
        if at < 0:
            return None
        bounds = _match(nodes, text, at, start, end)
        if bounds:
            return bounds
        landmark = landmark or Landmark(nodes)
        at = landmark.skip(text, at + 1, end)
        if at < 0:
            return None
    raise TooHard(at)


def _next_start(nodes: list[Node], text: str, at: int, start: int, end: int) -> int:
    for node in nodes:
        if type(node) is str:
            return text.find(node, at, end)
        if type(node) is Run:
            found = node.compiled.search(text, at, end)
            return found.start() if found else -1
        if node is LINE_START:
            following = nodes[1] if len(nodes) > 1 and nodes[0] is node and type(nodes[1]) is str else ""
            if at == start and text.startswith(following, at, end):
                return at
            newline = text.find(f"\n{following}", max(at - 1, start), end)
            return newline + 1 if newline >= 0 else -1
        if type(node) is not Paren:
            break
    return at


def _run_end(nodes: list[Node], index: int, text: str, lowest: int, highest: int, end: int) -> int:
    """The last position in [lowest, highest] where the string after the run `nodes[index - 1]` stands, or -1."""
    while index < len(nodes):
        node = nodes[index]
        if type(node) is str:
            return text.rfind(node, lowest, min(highest + len(node), end))
        if type(node) is not Paren:
            break
        index += 1
    return highest


def _match(nodes: list[Node], text: str, at: int, start: int, end: int) -> list[int] | None:
    bounds = [at]
    shortenable: list[tuple[int, int, int]] = []
    retreats = index = 0
    count = len(nodes)
    while index < count:
        node = nodes[index]
        index += 1
        if type(node) is str:
            at = at + len(node) if text.startswith(node, at, end) else -1
        elif type(node) is Run:
            found = node.compiled.match(text, at, end)
            lowest = at + node.least
            at = _run_end(nodes, index, text, lowest, found.end(), end) if found else -1
            if at > lowest:
                shortenable.append((index, lowest, at))
        elif node is LINE_START:
            at = at if at == start or text[at - 1] == "\n" else -1
        elif node is LINE_END:
            at = at if at == end or text[at] == "\n" else -1
        while at < 0:
            if not shortenable:
                return None
            retreats += 1
            if retreats > MOST_RETREATS:
                raise TooHard(bounds[0])
            index, lowest, previous = shortenable.pop()
            del bounds[index:]
            at = _run_end(nodes, index, text, lowest, previous - 1, end)
            if at > lowest:
                shortenable.append((index, lowest, at))
        bounds.append(at)
    return bounds
