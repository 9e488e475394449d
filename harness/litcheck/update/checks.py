"""A line of a test as a check, and what its pattern says about a line of output."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

_CHECK = re.compile(
    r"\s*(?://+|[^\w\s]+)\s*([\w-]+?)(?:-(NEXT|NOT|DAG|LABEL|SAME|EMPTY|COUNT-\d+))?(\{LITERAL\})?:(.*)"
)
# The groups are the name and, in a definition, the colon and the regex.
VARIABLE = re.compile(r"\[\[(?!\[)#?([$@]?\w+)(:(?:[^\]\[\\]|\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*\])*)?[^\]\[]*\]\]")
_REGEX = re.compile(r"\{\{(.*?)\}\}")
_HOLE = "\0"
_NAME = re.compile(rf"[%^!#@]?{_HOLE}:?|[%^][\w$.-]+|[!#@]\d+\b")
_FIRST_WORD = re.compile(r"[A-Za-z][\w.]*")
ADJACENT = ("NEXT", "SAME", "EMPTY")


class Check(NamedTuple):
    """A comment that holds nothing but a directive. Only such a line is ever replaced."""

    prefix: str
    suffix: str
    pattern: str
    is_literal: bool


def parse_check(line: str, prefixes: Collection[str]) -> Check | None:
    match = _CHECK.match(line)
    return Check(match[1], match[2] or "", match[4], bool(match[3])) if match and match[1] in prefixes else None


def shape(text: str) -> str:
    """A pattern or a line of output, without its spacing and whatever a variable stands for."""
    return " ".join(_NAME.sub(_HOLE, VARIABLE.sub(_HOLE, text) if "[[" in text else text).split())


def opcode(text_shape: str) -> str:
    word = _FIRST_WORD.search(text_shape)
    return word[0] if word else ""


def finder(pattern: str, *, whole: bool = False) -> Callable[[str], object]:
    """A test of whether a line holds, or with `whole` is, what the pattern describes. Any variable fits any other."""
    pieces = _REGEX.split(pattern.strip())
    if len(pieces) == 1:
        wanted = shape(pattern)
        return lambda line: wanted == shape(line) if whole else wanted in shape(line)
    import regex

    pieces[::2] = [regex.escape(re.sub(r"\s+", " ", _holes(piece))) for piece in pieces[::2]]
    pieces[1::2] = [f"(?:{piece})" for piece in pieces[1::2]]
    try:
        compiled = regex.compile("".join(pieces))
    except regex.error:
        return lambda _: False  # FileCheck reports it.
    find = compiled.fullmatch if whole else compiled.search
    return lambda line: find(" ".join(_holes(line.removesuffix("{{$}}")).split()))


def _holes(text: str) -> str:
    return VARIABLE.sub(_HOLE, text)
