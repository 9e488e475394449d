"""The assembler's names for globals, and the directives that give them linkage."""

import re

from wavecc.abi.names import plain_name, symbol_name
from wavecc.errors import UnsupportedError
from wavecc.ir.module import Function, Global, Module

COMMENT_COLUMN = 40
_COMDAT = re.compile(r'"[^"]*"| comdat\b(?:\(\$("[^"]*"|[^)]*)\))?')  # or a string, which may hold anything
_WEAK = frozenset({"weak", "weak_odr", "linkonce", "linkonce_odr", "extern_weak", "available_externally"})


def symbol(value: Global, suffix: str = "") -> str:
    return _quoted(".L" * ("private" in value.keywords) + symbol_name(value.name) + suffix)


def _quoted(name: str) -> str:
    if re.fullmatch(r"[A-Za-z_.$][\w.$]*", name, re.ASCII):
        return name
    if not name.isprintable():
        raise UnsupportedError(f"the name {name!r} has a control character, which assembly cannot spell")
    return '"' + re.sub(r'["\\]', r"\\\g<0>", name) + '"'


def section_name(value: Global) -> str | None:
    """The section that the IR asks for, in quotes."""
    found = re.search(r'\bsection ("[^"]*")', _declaration(value))
    return found[1] if found else None


def section_line(module: Module, value: Global, usual: str, flags: str, kind: str = "progbits") -> str:
    """Enters the section that the IR asks for, or `usual`. The members of a comdat are kept or dropped together."""
    name, comdat = (
        section_name(value),
        next((each for each in _COMDAT.finditer(_declaration(value)) if each[0][0] != '"'), None),
    )
    if not comdat:
        is_short = not name and usual in (".text", ".data")
        return f"\t{usual}" if is_short else f'\t.section\t{name or usual},"{flags}",@{kind}'
    group = comdat[1] or value.name
    name = name or _quoted(f"{usual}.{plain_name(value.name)}")
    is_merged = f"${group} = comdat nodeduplicate" not in module.preamble
    return f'\t.section\t{name},"{flags}G",@{kind},{_quoted(plain_name(group))}{",comdat" * is_merged}'


def _declaration(value: Global) -> str:
    return value.trailer if isinstance(value, Function) else value.text


def is_internal(value: Global) -> bool:
    return "internal" in value.keywords or "private" in value.keywords


def binds_locally(value: Global) -> bool:
    """Whether the linker resolves it within this code object, so that no GOT entry is needed."""
    return is_internal(value) or not {"dso_local", "hidden", "protected"}.isdisjoint(value.keywords)


def visibility_lines(value: Global) -> list[str]:
    return [f"\t.{word}\t{symbol(value)}" for word in ("hidden", "protected") if word in value.keywords]


def linkage_lines(value: Global) -> list[str]:
    if is_internal(value):
        return []
    return [f"\t.{'globl' if _WEAK.isdisjoint(value.keywords) else 'weak'}\t{symbol(value)}"]


def commented(line: str, comment: str) -> str:
    return f"{line}{' ' * max(1, COMMENT_COLUMN - len(line.expandtabs()))}; {comment}"
