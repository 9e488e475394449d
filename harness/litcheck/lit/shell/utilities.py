"""`cat`, `count` and a piped `echo`: programs that the shell runs in process."""

import getopt
import io
import os
import re
from contextlib import suppress

from litcheck.lit.process.system import IS_WINDOWS
from litcheck.lit.shell.state import Reply, State, Stdin, complaint

_ESCAPE = re.compile(
    rb"\\(?:(?P<letter>[\\abefnrtv])|0?(?P<octal>[0-7]{1,3})|x(?P<hex>[0-9a-fA-F]{1,2})|c.*)", re.DOTALL
)
_LETTERS = dict(zip(b"\\abefnrtv", b"\\\a\b\x1b\f\n\r\t\v", strict=True))


def cat(arguments: list[str], state: State, stdin: Stdin) -> Reply:
    try:
        flags, names = getopt.gnu_getopt(arguments, "v", ["show-nonprinting"])
    except getopt.GetoptError as error:
        return complaint(f"Unsupported: 'cat':  {error}")
    if not names:
        return Reply(stdout=stdin())
    parts: list[bytes] = []
    for name in names:
        try:
            data = stdin() if name == "-" else _with_unix_line_ends(state.read(name, stdin))
        except OSError as error:
            return complaint(str(error))._replace(stdout=b"".join(parts))
        parts.append(re.sub(rb"[^\t\n -~]", _visible, data) if flags else data)
    return Reply(stdout=b"".join(parts))


def _with_unix_line_ends(data: bytes) -> bytes:
    """lit's `cat` reads a file as text if it can, except on Windows."""
    if b"\r" in data and not IS_WINDOWS:
        with suppress(UnicodeDecodeError):
            return io.TextIOWrapper(io.BytesIO(data), "utf-8").read().encode()
    return data


def _visible(match: re.Match[bytes]) -> bytes:
    meta, low = divmod(match[0][0], 128)
    return b"M-" * meta + (bytes([low]) if 32 <= low < 127 else b"^" + bytes([low ^ 64]))


def count(arguments: list[str], _: State, stdin: Stdin) -> Reply:
    if len(arguments) != 1:
        return complaint("usage: count <expected line count>", 2)
    if not re.fullmatch(r"(\s*\+?\d+)?", arguments[0], re.ASCII):  # as `strtoul` reads it
        return complaint(f"count: invalid count argument '{arguments[0]}'", 2)
    expected, lines = int(arguments[0] or 0), stdin().count(b"\n")
    return Reply() if lines == expected else complaint(f"Expected {expected} lines, got {lines}.")


def echo(arguments: list[str], _: State, stdin: Stdin) -> Reply:
    """GNU's echo, which is what lit runs in a pipeline. Its flags and escapes differ from those of the builtin."""
    flags = ""
    while arguments and re.fullmatch("-[neE]+", arguments[0]):
        flags, arguments = flags + arguments[0], arguments[1:]
    text = os.fsencode(" ".join(arguments) + ("" if "n" in flags else "\n"))
    return Reply(stdout=_ESCAPE.sub(_unescaped, text) if flags.rfind("e") > flags.rfind("E") else text)


def _unescaped(escape: re.Match[bytes]) -> bytes:
    if escape["letter"]:
        return bytes([_LETTERS[escape["letter"][0]]])
    if escape["octal"] or escape["hex"]:
        return bytes([int(escape["octal"], 8) & 0xFF if escape["octal"] else int(escape["hex"], 16)])
    return b""  # \c drops the rest
