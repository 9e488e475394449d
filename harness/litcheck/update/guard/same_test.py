"""The file is still the same test: nothing but checks changed, data kept its bytes, and MIR is still YAML."""

import re
from collections.abc import Iterator, Sequence

from litcheck.update.checks import parse_check
from litcheck.update.data_lines import DataLines
from litcheck.update.guard.change import Change
from litcheck.update.options import NOTE
from litcheck.update.source import unused_list
from litcheck.update.testfile import TestFile

_SEPARATOR = re.compile(r"(?://+|[#;!%@-]+)\.?")
_BLOCK_SCALAR = re.compile(r"(?:---|\w+:) *\|[-+]? *$")


def damage(change: Change) -> Iterator[str]:
    path = change.old.path
    if not change.alters_checks:
        return
    if _code(change, change.old) != _code(change, change.new):
        yield f"{path}: the update would change lines that are not checks"
    if _data(change, change.old) != _data(change, change.new):
        yield f"{path}: the update would change the bytes of a split-file part or of a string"
    if path.endswith(".mir") and _breaks_yaml(change.new.lines()) and not _breaks_yaml(change.old.lines()):
        yield f"{path}: the new checks would make the file invalid YAML"


def _code(change: Change, file: TestFile) -> list[str]:
    prefixes, unused = change.generator.prefixes.users, unused_list(file.lines())
    lines = (line.strip() for number, line in enumerate(file.lines(), 1) if number not in unused)
    return [
        line
        for line in lines
        if line and not (parse_check(line, prefixes) or _SEPARATOR.fullmatch(line) or NOTE in line)
    ]


def _data(change: Change, file: TestFile) -> list[bytes]:
    data = DataLines(file.lines(), change.generator.strings, change.open_parts)
    raw = file.raw_lines() if data.hidden else []
    return [raw[number - 1] for number in sorted(data.hidden | data.after.keys())]


def _breaks_yaml(lines: Sequence[str]) -> bool:
    """A block's first line sets its indentation, and only a comment or a new key may have less."""
    indent: int | None = 0
    for line in filter(str.strip, lines):
        depth = len(line) - len(line.lstrip(" "))
        if indent is None:
            indent = depth
        if depth < indent and (depth > 0 or line.startswith(";")) and not line.lstrip().startswith("#"):
            return True
        if depth == 0:
            indent = None if _BLOCK_SCALAR.match(line) else 0
    return False
