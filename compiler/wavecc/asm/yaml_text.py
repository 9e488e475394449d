"""The YAML that the assembler turns into a code object's metadata, laid out as llc lays it out."""

import re
from collections.abc import Iterator, Mapping, Sequence

from wavecc.errors import UnsupportedError

Node = str | int | Mapping[str, "Node"] | Sequence["Node"]
_PLAIN = re.compile(r"\.?[A-Za-z_][\w.+:-]*(?<!:)", re.ASCII)
# The assembler strips comments before it reads the YAML, so their signs are escaped too.
_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(32), *b";#/")}
_ESCAPES |= str.maketrans({"\n": "\\n", "\t": "\\t", "\r": "\\r", '"': '\\"', "\\": "\\\\"})
_NOT_STRINGS = re.compile("y|n|yes|no|true|false|on|off|null|nan|inf|infinity", re.I)


def document(root: Mapping[str, Node], hexadecimal: bool = False) -> list[str]:
    return ["---", *_lines(root, hexadecimal), "..."]


def _lines(node: Node, hexadecimal: bool) -> Iterator[str]:
    if isinstance(node, str | int):
        yield _scalar(node, hexadecimal)
    elif not isinstance(node, Mapping | list):
        raise UnsupportedError(f"{node!r} in a code object's metadata")
    elif isinstance(node, Mapping):
        for name, value in sorted(node.items(), key=lambda item: (isinstance(item[0], str), item[0])):
            key = f"{_scalar(name, hexadecimal)}:"
            if isinstance(value, str | int):
                yield f"{key:16} {_scalar(value, hexadecimal)}"
            elif value in ({}, []):
                yield f"{key:16} {'{}' if isinstance(value, Mapping) else '[]'}"
            else:
                yield key
                yield from (f"  {line}" for line in _lines(value, hexadecimal))
    else:
        for item in node:
            for index, line in enumerate(_lines(item, hexadecimal)):
                yield f"{' ' if index else '-'} {line}"


def _scalar(value: str | int, hexadecimal: bool) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return hex(value) if hexadecimal and value else str(value)
    if value.startswith("0x") and re.fullmatch(r"0x\w+ \(\w+\)", value, re.ASCII):
        return f"'{value}'"  # a register and its name
    if _PLAIN.fullmatch(value) and not _NOT_STRINGS.fullmatch(value):
        return value
    return f'!str "{value.translate(_ESCAPES)}"'
