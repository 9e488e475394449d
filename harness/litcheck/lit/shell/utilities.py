"""`cat` and `count`: programs that the shell runs in process."""

import getopt
import re
from collections.abc import Callable

from litcheck.lit.shell.state import Reply, State, complaint

Stdin = Callable[[], bytes]


def cat(arguments: list[str], state: State, stdin: Stdin) -> Reply:
    try:
        flags, names = getopt.gnu_getopt(arguments, "v", ["show-nonprinting"])
    except getopt.GetoptError as error:
        return complaint(f"Unsupported: 'cat':  {error}")
    if not names:
        return Reply(stdout=stdin())
    parts = []
    for name in names:
        try:
            data = stdin() if name == "-" else state.read(name)
        except OSError as error:
            return complaint(str(error))._replace(stdout=b"".join(parts))
        parts.append(re.sub(rb"[^\t\n -~]", _visible, data) if flags else data)
    return Reply(stdout=b"".join(parts))


def _visible(match: re.Match[bytes]) -> bytes:
    meta, low = divmod(match[0][0], 128)
    return b"M-" * meta + (bytes([low]) if 32 <= low < 127 else b"^" + bytes([low ^ 64]))


def count(arguments: list[str], _: State, stdin: Stdin) -> Reply:
    if len(arguments) != 1:
        return complaint("usage: count <expected line count>", 2)
    if not arguments[0].isdecimal():
        return complaint(f"count: invalid count argument '{arguments[0]}'", 2)
    expected, lines = int(arguments[0]), stdin().count(b"\n")
    return Reply() if lines == expected else complaint(f"Expected {expected} lines, got {lines}.")
