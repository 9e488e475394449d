"""What a test file says about its own checks: who generated them, and with which flags."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from litcheck.lit.errors import LitError
from litcheck.update.generator import UNUSED_NOTE, UNUSED_PATTERN, Source, SourceLine
from litcheck.update.options import (
    ARGS_MARKER,
    GENERATORS,
    NOTE,
    FlagError,
    Format,
    KindName,
    with_comment,
    with_flags,
)

_NOTE_LINE = re.compile(rf"\W*{NOTE}(.*?)(?: *{ARGS_MARKER}.*)?$")
_ARGS_LINE = re.compile(rf"\W*{ARGS_MARKER}")
_LINE_COMMENT = re.compile(r"//+|[#;!%@-]+")


class Note(NamedTuple):
    line: int
    text: str
    generator: str

    @property
    def kind(self) -> KindName | None:
        """None for a script other than the three whose work is done here."""
        name = self.generator.strip().rpartition("/")[2]
        return next((kind for kind, generator in GENERATORS.items() if generator.rpartition("/")[2] == name), None)


def find_note(lines: Sequence[str]) -> Note | None:
    for number, line in enumerate(lines, 1):
        if NOTE in line and (match := _NOTE_LINE.match(line)):
            return Note(number, line, match[1])
    return None


def initial_format(path: str, note: Note | None, flags: dict[str, Any]) -> Format:
    """The command line's flags, overridden by the NOTE's. A NOTE without a version means version 1."""
    if note is None:
        return with_flags(Format(), flags)
    return _with_comment(with_flags(Format(version=1), flags), note.text, f"{path}:{note.line}")


def _with_comment(form: Format, text: str, place: str) -> Format:
    try:
        return with_comment(form, text)
    except FlagError as error:
        raise LitError(f"{place}: bad {ARGS_MARKER} {error}") from None


def read_source(path: str, lines: Sequence[str], kind: KindName, form: Format) -> Source:
    if kind in ("text", "mlir"):
        return Source(path, list(_source_lines(path, lines, form)), form, _comment_of_run_lines(path, lines))
    # LLVM's scripts strip trailing blanks from every line, and write their NOTE anew on the first.
    stripped = _source_lines(path, [line.rstrip(" \t\r") for line in lines], form)
    body = [line for line in stripped if NOTE not in line.text or not _NOTE_LINE.match(line.text)]
    return Source(path, body, form, "#" if kind == "mir" and path.endswith(".mir") else ";")


def _source_lines(path: str, lines: Sequence[str], form: Format) -> Iterator[SourceLine]:
    """The lines without the list of unused prefixes. Anything that was added below the list stays."""
    in_unused_list = False
    for number, text in enumerate(lines, 1):
        in_unused_list = UNUSED_NOTE in text or (in_unused_list and text.endswith(f": {UNUSED_PATTERN}"))
        if ARGS_MARKER in text and _ARGS_LINE.match(text):
            form = _with_comment(form, text, f"{path}:{number}")
        if not in_unused_list:
            yield SourceLine(number, text, form)


def _comment_of_run_lines(path: str, lines: Sequence[str]) -> str:
    number, line = next((number, line) for number, line in enumerate(lines, 1) if "RUN:" in line)
    comment = line.partition("RUN:")[0].strip() or "#"
    if not _LINE_COMMENT.fullmatch(comment):
        raise LitError(f"{path}:{number}: checks are written as line comments, and '{comment}' does not start one")
    return comment
