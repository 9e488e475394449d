"""A finding, and the two judgements that all rules share: is this a typo, and is this prose?"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from litcheck.filecheck.fuzzy import edit_distance

MOST_LINES_SHOWN = 8

_SENTENCE = re.compile(r"\s*(?:[A-Za-z]+,? )*[A-Za-z]{3,}\.\s*")
_ENGLISH = re.compile(
    r"(?<![\w%@.$-])(?:the|that|this|these|is|are|was|be|has|have|does|doesn't|can|cannot|can't|should|will|would|we|it|"
    r"because|but|if|when|which|only|uses?|needs?|lines?|directives?|below|above|here|of|for|with)(?![\w(.:-])",
    re.I,
)


class Finding(NamedTuple):
    line: int
    message: str
    fix: str


def grouped(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each mistake, at its first line, however often it was copied."""
    lines: dict[tuple[str, str], list[int]] = {}
    for line, message, fix in sorted(findings):
        lines.setdefault((message, fix), []).append(line)
    return [Finding(first, message + _also(others), fix) for (message, fix), (first, *others) in lines.items()]


def _also(lines: list[int]) -> str:
    shown = ", ".join(map(str, lines[:MOST_LINES_SHOWN]))
    more = f" and {len(lines) - MOST_LINES_SHOWN} more" if lines[MOST_LINES_SHOWN:] else ""
    return f" (also at line{'s' * (len(lines) > 1)} {shown}{more})" if lines else ""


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
    return not has_pattern_syntax(text) and bool(_ENGLISH.search(text) or _SENTENCE.fullmatch(text))


def is_switched_off(word: str, original: str = "") -> bool:
    """Authors park a line by marking its keyword: XUN, RUNX, XCHECK, FIXME-CHECK."""
    if re.search(r"(?:^|[-_])(?:FIXME|TODO|XXX|XFAIL|DISABLED?|BROKEN|SKIP|DONT|NO)(?:$|[-_])", word.upper()):
        return True
    return bool(original) and word.upper().count("X") > original.upper().count("X")
