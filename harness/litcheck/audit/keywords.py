"""Mistyped lit keywords and feature names, which make lit skip a command or a whole test in silence."""

import re
from collections.abc import Collection, Iterator

from litcheck.audit.findings import Finding, is_prose, is_switched_off, nearest

_CONDITIONS = ("REQUIRES", "UNSUPPORTED", "XFAIL")
_KEYWORDS = ("RUN", *_CONDITIONS, "DEFINE", "REDEFINE", "ALLOW_RETRIES")
_FIRST_WORD = re.compile(r"[^\w\n]*([A-Za-z]{2,12}|ALLOW_RETRIES)\b([ \t]*[:;]?)(.*)")
_CONDITION = re.compile(rf"\b(?:{'|'.join(_CONDITIONS)}):(.*)")
_FEATURE = r"[-+=.\w]+|\*"
_FEATURE_LIST = re.compile(rf"[\s!(]*(?:{_FEATURE})(?:[\s)]*(?:,|&&|\|\|)[\s!(]*(?:{_FEATURE}))*[\s)]*")
_TARGETS = (
    "aarch64 amdgpu arc arm avr bpf csky directx hexagon lanai loongarch m68k mips msp430 nvptx powerpc riscv sparc "
    "spirv systemz ve webassembly x86 xcore xtensa"
)
# Features that a suite has on some machines only, so its config here may not list them.
_USUAL_FEATURES = frozenset(
    (
        *(f"{target}-registered-target" for target in _TARGETS.split()),
        *(f"system-{name}" for name in ("aix", "darwin", "freebsd", "linux", "netbsd", "openbsd", "windows", "zos")),
        *("asserts", "shell", "plugins", "default_triple", "object-emission", "expensive_checks"),
    )
)


def resembles_keyword(word: str) -> bool:
    return nearest(word, _KEYWORDS) is not None


def stray_keywords(
    keywords: dict[int, tuple[str, str]], lines: list[str], check_lines: Collection[int]
) -> Iterator[Finding]:
    """lit finds its keywords anywhere in a line. `keywords` has the one of each such line, and the text after it."""
    last_command = max((number for number, (keyword, _) in keywords.items() if keyword != "END."), default=0)
    for number, (keyword, rest) in keywords.items():
        if keyword == "END." and (rest.strip() or number > last_command):
            continue
        before = lines[number - 1].partition(keyword)[0]
        if number in check_lines:
            message = f"lit takes the '{keyword}' in this check for its own"
            yield Finding(number, message, f"write '{keyword[:-1]}{{{{[{keyword[-1]}]}}}}'")
        elif word := re.search(r"[A-Za-z][\w-]*$", before):
            message = f"lit reads '{word[0]}{keyword}' as '{keyword}'"
            yield Finding(number, message, f"write '{keyword}' if that is meant, and another word if not")


def mistyped_keywords(lines: dict[int, str]) -> Iterator[Finding]:
    for number, text in lines.items():
        if (match := _FIRST_WORD.match(text)) and (keyword := _meant_keyword(match[1], match[2], match[3])):
            written = (match[1] + match[2]).rstrip()
            yield Finding(number, f"'{written}' is not a lit keyword, so lit ignores this line", f"write '{keyword}:'")


def _meant_keyword(word: str, punctuation: str, rest: str) -> str | None:
    has_colon = bool(punctuation.strip())
    if not (has_colon or word.isupper()) or (word in _KEYWORDS and punctuation == ":"):
        return None
    if word in _KEYWORDS and punctuation.endswith(":"):
        return word
    if rest.startswith("-") and not punctuation:  # RUN-TODO: and RUN-DISABLED: are parked.
        return None
    keyword = nearest(word, ("RUN", *_CONDITIONS))
    if keyword is None or (word.upper() != "XFAIL" and is_switched_off(word, keyword)):
        return None
    if keyword == "RUN":
        return keyword if re.search(r"%[st]\b|\| *FileCheck", rest) else None
    if not _FEATURE_LIST.fullmatch(rest) or is_prose(rest) or rest.rstrip().endswith("."):
        return None
    # "Fail: overflow" and "Requires: SSE2" are more likely prose, unless what follows is plainly a feature.
    is_plain_word = word.upper() == "FAIL" or not word.isupper()
    names_feature = rest.strip() == "*" or not _USUAL_FEATURES.isdisjoint(re.findall(_FEATURE, rest))
    return keyword if names_feature or not is_plain_word else None


def mistyped_features(lines: dict[int, str], available: Collection[str]) -> Iterator[Finding]:
    known = _USUAL_FEATURES.union(available)
    for number, text in lines.items():
        condition = _CONDITION.search(text)
        names = re.findall(r"(?:[-+=.\w]|\{\{.*?\}\})+", condition[1]) if condition else []
        for name in names:
            if name in known or len(name) < 4 or "=" in name or "{{" in name:
                continue
            meant = nearest(name, known, most_edits=2 if len(name) > 15 else 1)
            # Names that differ in a number, such as python3.11 and python3.12, are different features.
            if meant and re.sub(r"\d", "", meant) != re.sub(r"\d", "", name):
                yield Finding(number, f"'{name}' is not a known feature", f"write '{meant}'")
