"""Characters that look like those of a directive, as they come with text pasted from a web page or a document."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence

from litcheck.audit.findings import Finding
from litcheck.filecheck.directives import Directive, Kind, scan
from litcheck.lit.script.directives import KEYWORDS

# What Unicode's compatibility forms leave: the minus sign, other colons, and Cyrillic and Greek capitals.
_TWINS = str.maketrans(
    "\u2212\u2236\ua789\u02d0\u0589\u0410\u0412\u0421\u0415\u041d\u041a\u041c\u041e\u0420\u0422\u0425"
    "\u0391\u0392\u0395\u0397\u039a\u039c\u039d\u039f\u03a4\u03a7",
    "-::::ABCEHKMOPTXABEHKMNOTX",
)
_FIRST_WORD = re.compile(r"[\w-]+(?:\{LITERAL\})?:")


def _in_ascii(character: str) -> str:
    replacement = {"Pd": "-", "Cf": ""}.get(unicodedata.category(character))
    return unicodedata.normalize("NFKC", character.translate(_TWINS)) if replacement is None else replacement


def _named(character: str) -> str:
    return f"U+{ord(character):04X} ({unicodedata.name(character, 'unnamed').lower()})"


def lookalike_characters(lines: dict[int, str], prefixes: Collection[str]) -> Iterator[Finding]:
    for number, text in lines.items():
        if text.isascii():
            continue
        spellings = [_in_ascii(character) for character in text]
        word = _FIRST_WORD.search("".join(spellings))
        if word and word[0] not in text and (word[0] in KEYWORDS or scan(f"{word[0]} x", list(prefixes), [])):
            culprit = next(was for was, now in zip(text, spellings, strict=True) if was != now and not was.isspace())
            yield Finding(
                number, f"{_named(culprit)} hides this directive, so it never runs", f"type '{word[0]}' again"
            )


def unmatchable_blanks(directives: Sequence[Directive]) -> Iterator[Finding]:
    for directive in directives:
        first = directive.body[:1]
        if directive.kind is Kind.NOT and not first.isascii() and not _in_ascii(first).strip():
            message = f"this pattern begins with {_named(first)}, so it forbids nothing that is printed without one"
            yield Finding(directive.line, message, "write a plain space")
