"""Arguments that come from FILECHECK_OPTS and from `@FILE`."""

import os
import re

from litcheck.filecheck.source import Refusal, from_argument

# Unlike a shell, LLVM honours a backslash inside single quotes and accepts a quote that is never closed.
_PART = re.compile(r"""\\(.)|"((?:\\.|[^"])*)"?|'((?:\\.|[^'])*)'?|([^ \t\r\n])""", re.DOTALL)
_WORD = re.compile(f"(?:{_PART.pattern})+", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


def _unquote(part: re.Match[str]) -> str:
    return part[1] or part[4] or _ESCAPE.sub(r"\1", part[2] or part[3] or "")


def split_words(text: str) -> list[str]:
    return [_PART.sub(_unquote, word[0]) for word in _WORD.finditer(text)]


def expand(words: list[str], cwd: str | None, reading: tuple[str, ...] = ()) -> list[str]:
    """Replaces each `@FILE` by the words in it. If there is no such file, the word stays."""
    expanded = []
    for word in words:
        path = os.path.abspath(os.path.join(cwd or "", word[1:]))
        if not word.startswith("@") or not os.path.exists(path):
            expanded.append(word)
            continue
        if path in reading:
            raise Refusal(from_argument(f"recursive expansion of: '{path}'\n"), exit_code=1)
        try:
            with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
                text = file.read()
        except OSError as error:
            raise Refusal(from_argument(f"cannot not open file '{path}': {error.strerror}\n"), exit_code=1) from None
        expanded += expand(split_words(text), cwd, (*reading, path))
    return expanded
