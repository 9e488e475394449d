"""Lines that look like checks, but that FileCheck never reads."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from litcheck.audit.findings import Finding, has_pattern_syntax, is_prose, is_switched_off, nearest
from litcheck.audit.keywords import resembles_keyword
from litcheck.audit.usage import Usage
from litcheck.filecheck.directives import Directive, Kind

_SUFFIXES = ("NEXT", "SAME", "EMPTY", "NOT", "DAG", "LABEL")
_WITH_SUFFIX = re.compile(rf"(.+?)(-(?:{'|'.join(_SUFFIXES)}|COUNT-\d+))?")
_CANDIDATE = re.compile(r"(?:^|(;|#|//))[ \t]*([A-Za-z][\w-]*)(?:\{LITERAL\})?(?=[\s:;]|$)(:?)(.*)")
_PROSE_TAGS = re.compile(
    r"NOTES?|NB|BUG|HACK|WARNING|WARN|IMPORTANT|CAUTION|INFO|SEE|REF|TEST|CASE|EXAMPLE|PS|FYI|IR|C|OK|UTC_ARGS|"
    r"SPDX.*|AUDIT-OK|(?:PR|D|CVE-|SWDEV-|GH)[\d-]+"
)
_NUMBERS_OR_SCOPE = re.compile(r":|[\dA-F ,.-]*$")
_REJECTED = {
    Kind.MISSPELLED: "join the suffix with '-'",
    Kind.BAD_NOT: "-NOT cannot be combined with another suffix",
    Kind.BAD_COUNT: "write -COUNT-n: with n above zero",
}


class _Candidate(NamedTuple):
    """The first word of a comment, split into what may be a prefix and a valid suffix."""

    line: int
    stem: str
    suffix: str
    has_colon: bool
    rest: str

    @property
    def word(self) -> str:
        return self.stem + self.suffix


def rejected_directives(directives: Sequence[Directive]) -> Iterator[Finding]:
    for directive in directives:
        if fix := _REJECTED.get(directive.kind):
            yield Finding(directive.line, f"FileCheck rejects this {directive.prefix} directive", fix)


class Lookalikes:
    """`lines` are those that neither lit nor FileCheck claims, by number; `check_lines` are FileCheck's."""

    def __init__(self, lines: dict[int, str], usage: Usage, check_lines: set[int], bare: bool) -> None:
        self._usage = usage
        self._prefixes = usage.check_prefixes or {"CHECK"}
        self._check_lines = check_lines
        self._candidates = [found for number, text in lines.items() if (found := _candidate(number, text, bare))]
        self._stems_with_suffix = {found.stem for found in self._candidates if found.suffix and found.has_colon}

    def findings(self) -> Iterator[Finding]:
        orphans: dict[str, list[_Candidate]] = {}
        for candidate in self._candidates:
            if self._usage.is_tag(candidate.word) and candidate.stem not in self._prefixes:
                continue
            if finding := self._missing_colon(candidate) or self._misspelling(candidate):
                yield finding
            elif not self._usage.is_open and self._is_orphan(candidate):
                orphans.setdefault(candidate.stem, []).append(candidate)
        for stem, candidates in orphans.items():
            count = f"its {len(candidates)} checks never run" if candidates[1:] else "this check never runs"
            guess = nearest(stem, self._prefixes)
            fix = (f"write '{guess}', " if guess else "") + f"add {stem} to --check-prefixes, or delete the checks"
            yield Finding(candidates[0].line, f"no RUN line uses the prefix '{stem}', so {count}", fix)

    def _is_among_checks(self, candidate: _Candidate) -> bool:
        return not self._check_lines.isdisjoint((candidate.line - 1, candidate.line + 1))

    def _missing_colon(self, candidate: _Candidate) -> Finding | None:
        if candidate.has_colon or candidate.stem not in self._prefixes:
            return None
        rest = candidate.rest.strip()
        if not candidate.suffix and (spaced := re.match(rf"-? ?({'|'.join(_SUFFIXES)}):", rest)):
            return _never_runs(candidate, f"{candidate.stem} {spaced[1]}", f"{candidate.stem}-{spaced[1]}")
        if candidate.suffix:
            is_heading = rest[:1] in ("", "(") and not self._is_among_checks(candidate)
            is_check = rest[:1] in (":", ";") or not (is_prose(rest) or is_heading)
        else:
            is_bare_check = self._is_among_checks(candidate) and bool(rest) and not is_prose(rest)
            is_check = rest.startswith(":") or has_pattern_syntax(rest) or is_bare_check
        if not is_check:
            return None
        message = f"no colon follows '{candidate.word}', so this check never runs"
        return Finding(candidate.line, message, f"write '{candidate.word}:'")

    def _misspelling(self, candidate: _Candidate) -> Finding | None:
        word = candidate.word
        if not candidate.has_colon or (candidate.stem in self._stems_with_suffix and candidate.stem.isupper()):
            return None
        for prefix in sorted(self._prefixes, key=lambda prefix: (-len(prefix), prefix)):
            if not word.upper().startswith(prefix.upper()):
                continue
            tail = word[len(prefix) :].strip("-_")
            if not tail and (sum(map(str.islower, word)) < sum(map(str.isupper, word)) or word.startswith(prefix)):
                return _never_runs(candidate, word, prefix)
            if re.fullmatch(r"(?i)COUNT[-_]?\d*", tail):
                return _never_runs(candidate, word, f"{prefix}-COUNT-{re.sub(r'[^0-9]', '', tail) or 'n'}")
            suffix = nearest(tail, _SUFFIXES) if len(tail) > 1 else None
            # With unknown prefixes about, CHECK-EXT may well be one.
            may_be_prefix = self._usage.is_open and suffix and tail.isupper() and sorted(tail) != sorted(suffix)
            if suffix and not (may_be_prefix or is_switched_off(tail, suffix)):
                return _never_runs(candidate, word, f"{prefix}-{suffix}")
        return None

    def _is_orphan(self, candidate: _Candidate) -> bool:
        stem = candidate.stem
        if not candidate.has_colon or stem in self._prefixes or is_switched_off(stem) or self._is_parked(stem):
            return False
        if stem in self._stems_with_suffix:
            return True
        if not stem.isupper() or _PROSE_TAGS.fullmatch(stem) or is_prose(candidate.rest) or not candidate.rest.strip():
            return False
        if resembles_keyword(stem):
            return False
        is_related = any(prefix.split("-")[0] == stem.split("-")[0] for prefix in (*self._prefixes, "CHECK"))
        is_related = is_related or (len(stem) > 3 and nearest(stem, self._prefixes) is not None)
        # One letter, or a short word before nothing but numbers, labels a note more often than a check.
        is_distinctive = len(stem) > 3 or (len(stem) > 1 and not _NUMBERS_OR_SCOPE.match(candidate.rest))
        return is_related or has_pattern_syntax(candidate.rest) or (is_distinctive and self._is_among_checks(candidate))

    def _is_parked(self, stem: str) -> bool:
        suffixes = "|".join(_SUFFIXES)
        marked = r"[Xx_-]+{0}|[Xx_-]*{0}(?:-(?:{1}))?[_-]?[Xx]+[_-]?"
        return any(re.fullmatch(marked.format(prefix, suffixes), stem) for prefix in self._prefixes if prefix in stem)


def _candidate(number: int, text: str, bare: bool) -> _Candidate | None:
    """With `bare`, the file's checks are not in comments, so the first word of a line counts too."""
    match = _CANDIDATE.search(text)
    if match and not (match[1] or bare):
        match = _CANDIDATE.search(text, match.end(2))
    if match is None or (parts := _WITH_SUFFIX.fullmatch(match[2])) is None:
        return None
    return _Candidate(number, parts[1], parts[2] or "", bool(match[3]), match[4])


def _never_runs(candidate: _Candidate, written: str, meant: str) -> Finding:
    return Finding(candidate.line, f"'{written}:' is not a directive, so this check never runs", f"write '{meant}:'")
