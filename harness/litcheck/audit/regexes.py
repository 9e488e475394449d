"""Perl's escapes in patterns. POSIX reads `\\d` as the letter d, so a -NOT that has one never fires."""

import re
from collections.abc import Iterator, Sequence

from litcheck.audit.findings import Finding
from litcheck.filecheck.directives import Directive

_REGEX = re.compile(r"\{\{(.+?)\}\}|\[\[\$?\w+:(.+?)\]\]")
_POSIX = {
    "d": "[0-9]",
    "D": "[^0-9]",
    "s": "[[:space:]]",
    "S": "[^[:space:]]",
    "w": "[[:alnum:]_]",
    "W": "[^[:alnum:]_]",
    "b": "[[:<:]] or [[:>:]]",
}


def perl_escapes(directives: Sequence[Directive]) -> Iterator[Finding]:
    for directive in directives:
        if "\\" in directive.rest and not directive.literal:
            regexes = (match[1] or match[2] for match in _REGEX.finditer(directive.rest))
            escaped = dict.fromkeys(letter for regex in regexes for letter in re.findall(r"\\(.)", regex))
            for letter in escaped:
                if letter in _POSIX:
                    message = f"POSIX regexes have no '\\{letter}': it matches the letter {letter}"
                    yield Finding(directive.line, message, f"write {_POSIX[letter]}")
