"""The top-level operations of a text, whether a person wrote it or a tool printed it. Modules are looked into."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from litcheck.update.kinds.mlir.values import braces

ALIAS = re.compile(r"\s*([#!][\w$.-]+) *= *(.*)")
# The marker of -split-input-file, also as a pattern has it.
_MARKER = re.compile(r"// (?:-|\{\{-\}\})----(?!\S)")
_OPCODE = re.compile(r'\s*(?:%[^=(){}]*= *)?"?([A-Za-z_]\w*(?:\.[\w$]+)+|(?:module|func|define|declare)\b)')
_SYMBOL = re.compile(r'[^@=%]*@(?:"([^"]*)"|([\w$.-]+))\(?|.*\bsym_name = "([^"]*)"')


@dataclass
class Operation:
    """`lines` are indices. Those of a module stop before what it holds; other text counts as an operation too."""

    lines: range
    opcode: str = ""
    symbol: str = ""
    # Where in its first line the symbol, and the parenthesis after it, end.
    symbol_end: int = 0
    alias: str = ""

    @property
    def is_module(self) -> bool:
        return self.opcode.endswith("module")


def opcode_in(line: str) -> str:
    found = _OPCODE.match(line)
    return found[1] if found else ""


def parts_of(lines: Sequence[str]) -> list[range]:
    markers = [index for index, line in enumerate(lines) if line.startswith("// ") and _MARKER.match(line)]
    return [range(start + 1, stop) for start, stop in zip([-1, *markers], [*markers, len(lines)], strict=True)]


def operations(lines: Sequence[str], part: range, *, is_printed: bool) -> Iterator[Operation]:
    """A printer starts each line at the top level with something new, where a person may go on with the last."""
    current: Operation | None = None
    # For each open brace, the module whose body it begins, if it does.
    open_braces: list[Operation | None] = []
    owner: Operation | None = None
    for index in part:
        line = lines[index]
        if not line.strip():
            continue
        if not open_braces or open_braces[-1]:
            ends_module = bool(open_braces) and line.lstrip().startswith("}")
            if ends_module or is_printed or _OPCODE.match(line) or ALIAS.match(line):
                yield from [current] if current else []
                owner = current = None if ends_module else _begun(line, index)
        if current:
            current.lines = range(current.lines.start, index + 1)
        for count in braces(line):
            if count > 0:
                is_body = owner is not None and owner.is_module and (not open_braces or open_braces[-1] is not None)
                open_braces += [owner if is_body else None] * count
            elif open_braces:
                owner = open_braces.pop() or owner
    yield from [current] if current else []


def _begun(line: str, index: int) -> Operation:
    lines = range(index, index + 1)
    if alias := ALIAS.match(line):
        return Operation(lines, alias=alias[1])
    opcode = opcode_in(line)
    symbol = _SYMBOL.match(line) if opcode else None
    return Operation(lines, opcode, symbol[symbol.lastindex or 0], symbol.end()) if symbol else Operation(lines, opcode)
