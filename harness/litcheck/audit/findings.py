"""A finding, and the two judgements that all rules share: is this a typo, and is this prose?"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from litcheck.filecheck.fuzzy import edit_distance

_ENGLISH = re.compile(
    r"(?<![\w%@.$-])(?:the|that|this|these|is|are|was|be|has|have|does|doesn't|can|cannot|can't|should|will|would|we|it|"
    r"because|but|if|when|which|only|uses?|needs?|lines?|directives?|below|above|here|of|for|with)(?![\w(.:-])",
    re.I,
)


class Finding(NamedTuple):
    line: int
    message: str
    fix: str


def nearest(word: str, known: Iterable[str], *, most_edits: int = 1) -> str | None:
    """The known word that `word` is a slip for. Case is free, and swapping two letters is one edit."""
    word = word.upper()
    close = [(_edits(word, other.upper()), other) for other in known if abs(len(other) - len(word)) <= most_edits]
    edits, best = min(close, default=(most_edits + 1, ""))
    return best if edits <= most_edits else None


def _edits(first: str, second: str) -> int:
    distance = edit_distance(first, second)
    return 1 if distance == 2 and sorted(first) == sorted(second) else distance


def has_pattern_syntax(text: str) -> bool:
    return "{{" in text or "[[" in text


def is_prose(text: str) -> bool:
    return not has_pattern_syntax(text) and bool(_ENGLISH.search(text))


def is_switched_off(word: str, original: str = "") -> bool:
    """Authors park a line by marking its keyword: XUN, RUNX, XCHECK, FIXME-CHECK."""
    if re.search(r"(?:^|[-_])(?:FIXME|TODO|XXX|XFAIL|DISABLED?|BROKEN|SKIP|DONT|NO)(?:$|[-_])", word.upper()):
        return True
    return bool(original) and word.upper().count("X") > original.upper().count("X")
