"""The assembler's names for globals, and the directives that give them linkage."""

import re

from wavecc.abi.names import symbol_name
from wavecc.errors import UnsupportedError
from wavecc.ir.module import Function, Global

COMMENT_COLUMN = 40
_WEAK = frozenset({"weak", "weak_odr", "linkonce", "linkonce_odr", "extern_weak"})


def symbol(value: Global, suffix: str = "") -> str:
    name = ".L" * ("private" in value.keywords) + symbol_name(value.name) + suffix
    if re.fullmatch(r"[A-Za-z_.$][\w.$]*", name, re.ASCII):
        return name
    if not name.isprintable():
        raise UnsupportedError(f"the name @{value.name} has a control character, which assembly cannot spell")
    return '"' + re.sub(r'["\\]', r"\\\g<0>", name) + '"'


def section_name(value: Global) -> str | None:
    """The section that the IR asks for, in quotes."""
    found = re.search(r'\bsection ("[^"]*")', value.trailer if isinstance(value, Function) else value.text)
    return found[1] if found else None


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
