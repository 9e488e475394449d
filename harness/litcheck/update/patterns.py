"""Turning lines of a tool's output into FileCheck patterns that match just those lines."""

import re
from collections.abc import Sequence

from litcheck.update.alignment import gaps, pair_up
from litcheck.update.checks import VARIABLE, finder
from litcheck.update.options import Filter

_INNER_BLANKS = re.compile(r"(?<=\S)(?:[ \t]{2,}|\t)")
_PATTERN_SYNTAX = re.compile(r"\[\[+|\{\{+")
# lit finds its keywords anywhere on a line, so output that mentions one would otherwise become a command.
_LIT_KEYWORD = re.compile(r"(?<=RUN|AIL|RES|TED|IES|INE):|(?<=END)\.$", re.M)
_LIT_KEYWORDS = ("RUN:", "XFAIL:", "REQUIRES:", "UNSUPPORTED:", "ALLOW_RETRIES:", "DEFINE:", "END.")
# How many lines a loosened one may have moved by.
_REACH = 30


def escape(text: str) -> str:
    """`text` with everything that FileCheck or lit would interpret made literal."""
    if "[[" in text or "{{" in text:
        text = _PATTERN_SYNTAX.sub(_as_regex, text)
    if any(keyword in text for keyword in _LIT_KEYWORDS):
        text = _LIT_KEYWORD.sub(_as_regex, text)
    return text


def _as_regex(match: re.Match[str]) -> str:
    return "{{" + re.escape(match[0]) + "}}"


def keep_loosened(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """`new`, except where `old` has the same line with a part of it replaced by a regex that still matches."""
    kept = list(new)
    if not any("{{" in pattern for pattern in old):
        return kept
    places = [index for index, pattern in enumerate(new) if pattern]
    before, after = [pattern.strip() for pattern in old], [new[place].strip() for place in places]
    for changed, candidates in gaps(pair_up((before, after)), range(len(before)), range(len(after))):
        position, drift = candidates.start, candidates.start - changed.start
        for index in (index for index in changed if "{{" in before[index]):
            near = range(max(position, index + drift - _REACH), min(candidates.stop, index + drift + _REACH))
            covers = finder(before[index], whole=True)
            if (found := next((other for other in near if covers(after[other])), None)) is not None:
                kept[places[found]] = new[places[found]].replace(after[found], _renamed(before[index], after[found]))
                position, drift = found + 1, found - index
    return kept


def _renamed(loose: str, exact: str) -> str:
    """The loose pattern with the variables of the exact one, if it has as many."""
    variables = [match[0] for match in VARIABLE.finditer(exact)]
    if len(variables) != len(VARIABLE.findall(loose)):
        return loose
    return VARIABLE.sub(lambda _: variables.pop(0), loose)


def collapse_blanks(text: str) -> str:
    """Each run of blanks after the indentation becomes one space."""
    return _INNER_BLANKS.sub(" ", text)


def filtered(body: str, filters: Sequence[Filter]) -> str:
    """The lines that the filters leave. Of --filter and --filter-out, the first to match a line decides."""
    if not filters:
        return body
    stops = [item.pattern for item in filters if item.flag == "--filter-out-after"]
    choices = [item for item in filters if item.flag != "--filter-out-after"]
    keep_by_default = all(item.flag == "--filter-out" for item in choices)
    kept = []
    for line in body.split("\n"):
        verdicts = (item.flag == "--filter" for item in choices if re.search(item.pattern, line))
        if next(verdicts, keep_by_default):
            kept.append(line)
        if any(re.search(stop, line) for stop in stops):
            break
    return "\n".join(kept)


def loosen_names(text: str, regexes: Sequence[str]) -> str:
    """--replace-value-regex: a match becomes its regex, with each group pinned to what it captured."""
    for regex in regexes:
        text = re.sub(regex, _pinned_regex, text)
    return text


def _pinned_regex(match: re.Match[str]) -> str:
    captured = iter(match.groups(""))
    return "{{" + re.sub(r"\(.*?\)", lambda _: re.escape(next(captured, "")), match.re.pattern) + "}}"
