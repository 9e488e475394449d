"""Reads a test's directives: RUN, DEFINE, REDEFINE, REQUIRES, UNSUPPORTED, XFAIL, ALLOW_RETRIES and END."""

import codecs
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from litcheck.lit.errors import LitError
from litcheck.lit.script.features import evaluate

KEYWORDS = ("RUN:", "XFAIL:", "REQUIRES:", "UNSUPPORTED:", "ALLOW_RETRIES:", "REDEFINE:", "DEFINE:", "END.")
_LINE_NUMBER = re.compile(r"%\(line *(?:([+-]) *(\d+))?\)")
_DEFINED_NAME = re.compile(r"%\{[_a-zA-Z][-_:0-9a-zA-Z]*\}")


class RunLine(NamedTuple):
    text: str
    line: int
    last_line: int
    label: str = ""  # for a command that a test format added

    @property
    def title(self) -> str:
        return self.label or f"RUN: at line {self.line}"


class Definition(NamedTuple):
    name: str
    value: str
    line: int
    redefines: bool


@dataclass(slots=True)
class Script:
    path: str
    steps: list[RunLine | Definition] = field(default_factory=list)
    requires: list[str] = field(default_factory=list)
    unsupported: list[str] = field(default_factory=list)
    xfail: list[str] = field(default_factory=list)
    retries: int | None = None

    @property
    def run_lines(self) -> list[RunLine]:
        return [step for step in self.steps if isinstance(step, RunLine)]


def require_lines(data: bytes, path: str) -> None:
    """Refuses a file that was saved so that neither lit nor FileCheck can see its lines."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise LitError(f"{path}: this file is in UTF-16; save it as UTF-8")
    if b"\n" not in data and b"\r" in data.rstrip():
        raise LitError(f"{path}: its lines end in a lone carriage return; save the file with LF or CRLF line ends")


def read_test(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        raise LitError(f"{path}: {error.strerror}") from None


def parse_script(data: bytes, path: str, others: Mapping[str, Callable[[int, str], None]] | None = None) -> Script:
    """`others` holds a format's own keywords, and what to call with the number and the rest of each such line."""
    require_lines(data, path)
    script = Script(path)
    unfinished: dict[str, RunLine] = {}  # directives whose last line so far ends in a backslash
    for line, marker, text in find_directives(data, [*KEYWORDS, *(others or ())]):
        if others and marker in others:
            others[marker](line, text)
            continue
        keyword, text = marker[:-1], text.rstrip()
        if keyword == "END":
            if text:
                continue
            break
        if keyword in ("RUN", "DEFINE", "REDEFINE"):
            _require_finished(unfinished, {"RUN", "DEFINE", "REDEFINE"} - {keyword}, path)
        try:
            if "\r" in text:
                raise LitError("this line holds a lone carriage return; save the file with LF or CRLF line ends")
            directive = _continued(keyword, unfinished.pop(keyword, None), with_line_numbers(text, line), line)
            if directive.text.endswith("\\"):
                unfinished[keyword] = directive
            else:
                _add(script, keyword, directive)
        except LitError as error:
            raise error.at(path, line) from None
    _require_finished(unfinished, unfinished, path)
    return script


def unsupported_reason(script: Script, features: Collection[str]) -> str | None:
    if missing := [expression for expression in script.requires if not evaluate(expression, features)]:
        return f"Test requires the following unavailable features: {', '.join(missing)}"
    if present := [expression for expression in script.unsupported if evaluate(expression, features)]:
        return f"Test does not support the following features and/or targets: {', '.join(present)}"
    return None


def expects_failure(script: Script, features: Collection[str]) -> bool:
    return any(expression == "*" or evaluate(expression, features) for expression in script.xfail)


def find_directives(data: bytes, keywords: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    """The number of each line that has a keyword, its first keyword, and the rest of that line."""
    # Generated tests run to megabytes, where one search a keyword is many times faster than a regex of them all.
    found = []
    for keyword in map(str.encode, keywords):
        start = data.find(keyword)
        while start >= 0:
            found.append((start, keyword))
            start = data.find(keyword, start + 1)
    line, end = 1, 0
    for start, keyword in sorted(found):
        if start < end:
            continue
        line += data.count(b"\n", end, start)
        end = data.find(b"\n", start)
        if end < 0:
            end = len(data)
        # Whatever the locale, a command gets the bytes that the file has.
        text = data[start + len(keyword) : end].decode(sys.getfilesystemencoding(), "surrogateescape")
        yield line, keyword.decode(), text.rstrip("\r")


def with_line_numbers(text: str, line: int) -> str:
    def number(match: re.Match[str]) -> str:
        return str(line + int(match[1] + match[2]) if match[1] else line)

    return _LINE_NUMBER.sub(number, text) if "%(line" in text else text


def _continued(keyword: str, start: RunLine | None, text: str, line: int) -> RunLine:
    if start is None:
        return RunLine(text.lstrip(), line, line)
    if not keyword.endswith("DEFINE"):
        return RunLine(start.text[:-1] + text, start.line, line)
    if not text:
        raise LitError(f"the continuation of this {keyword}: is empty")
    return RunLine(f"{start.text[:-1].rstrip()} {text.lstrip()}", start.line, line)


def _require_finished(unfinished: dict[str, RunLine], keywords: Collection[str], path: str) -> None:
    for keyword, directive in unfinished.items():
        if keyword in keywords:
            raise LitError(f"Test has unterminated '{keyword}:' directive (with '\\')").at(path, directive.last_line)


def _add(script: Script, keyword: str, directive: RunLine) -> None:
    if keyword == "RUN":
        script.steps.append(directive)
    elif keyword.endswith("DEFINE"):
        script.steps.append(_definition(keyword, directive))
    elif keyword == "ALLOW_RETRIES":
        if script.retries is not None:
            raise LitError("Test has more than one ALLOW_RETRIES lines")
        if not directive.text.isdecimal():
            raise LitError(f"ALLOW_RETRIES: needs a number, not '{directive.text}'")
        script.retries = int(directive.text)
    else:
        expressions = {"REQUIRES": script.requires, "UNSUPPORTED": script.unsupported, "XFAIL": script.xfail}[keyword]
        for expression in filter(None, map(str.strip, directive.text.split(","))):
            if (keyword, expression) != ("XFAIL", "*"):
                evaluate(expression, ())  # for its syntax errors, while the line is known
            expressions.append(expression)


def _definition(keyword: str, directive: RunLine) -> Definition:
    name, equals, value = map(str.strip, directive.text.partition("="))
    if not equals or not _DEFINED_NAME.fullmatch(name):
        raise LitError(f"expected '{keyword}: %{{name}} = value', with letters, digits, '-', '_' or ':' in the name")
    return Definition(name, value, directive.line, redefines=keyword == "REDEFINE")
