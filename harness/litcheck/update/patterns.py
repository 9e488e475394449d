"""Turning lines of a tool's output into FileCheck patterns that match just those lines."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from litcheck import filecheck
from litcheck.update.options import Filter

_INNER_BLANKS = re.compile(r"(?<=\S)(?:[ \t]{2,}|\t)")
_PATTERN_SYNTAX = re.compile(r"\[\[+|\{\{+")
# lit finds its keywords anywhere on a line, so output that mentions one would otherwise become a command.
_LIT_KEYWORD = re.compile(r"(?<=RUN|AIL|RES|TED|IES|INE):|(?<=END)\.$", re.M)
_LIT_KEYWORDS = ("RUN:", "XFAIL:", "REQUIRES:", "UNSUPPORTED:", "ALLOW_RETRIES:", "DEFINE:", "END.")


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
    if any("{{" in pattern for pattern in old):
        places = [index for index, pattern in enumerate(new) if pattern]
        matcher = SequenceMatcher(None, [pattern.strip() for pattern in old], [new[i].strip() for i in places])
        for _, start, stop, new_start, new_stop in matcher.get_opcodes():
            candidates = places[new_start:new_stop]
            for pattern in (pattern.strip() for pattern in old[start:stop] if "{{" in pattern):
                if (place := next((i for i in candidates if _covers(pattern, new[i].strip())), None)) is not None:
                    kept[place] = new[place].replace(new[place].strip(), pattern)
                    candidates = candidates[candidates.index(place) + 1 :]
    return kept


def _covers(loose: str, exact: str) -> bool:
    """Whether FileCheck finds the text of one pattern with the other, taking the variables in both as text."""
    if loose == exact:
        return True
    checks = "CHECK:" + re.sub(r"(\{\{.*?\}\})|\[\[", lambda match: match[1] or "<<", loose)
    arguments = ["checks", "--match-full-lines", "--dump-input=never"]
    text = exact.removesuffix("{{$}}").replace("[[", "<<").encode(errors="replace")
    return filecheck.run(arguments, text, files={"checks": checks.encode(errors="replace")}).exit_code == 0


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
