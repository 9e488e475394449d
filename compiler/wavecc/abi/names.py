"""What the names of the IR become in an object file."""

from wavecc.ir.constant_text import unescape


def plain_name(name: str) -> str:
    """An IR name without its quotes and escapes."""
    if not name.startswith('"'):
        return name
    return unescape(name[1:-1]).decode(errors="replace").removeprefix("\1")


def symbol_name(name: str) -> str:
    """Of a global, without the quotes that assembly may need or the prefix of a private one."""
    return f"__unnamed_{int(name) + 1}" if name.isdigit() else plain_name(name)
