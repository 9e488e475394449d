"""lit's `diff`: -u, -U N, -w, -b, -I REGEX, -r and --strip-trailing-cr."""

import difflib
import getopt
import io
import os
import re
from collections.abc import Iterator, Mapping

from litcheck.lit.shell.state import Reply, State, Stdin, complaint

MAX_ALIGNED_LINES = 5000  # difflib is quadratic; past this, the differing middle is cut short


def diff(arguments: list[str], state: State, stdin: Stdin) -> Reply:
    try:
        pairs, names = getopt.gnu_getopt(arguments, "wbuI:U:r", ["strip-trailing-cr"])
    except getopt.GetoptError as error:
        return complaint(f"Unsupported: 'diff': {error}")
    flags = dict(pairs)
    if not flags.get("-U", "3").isdecimal():
        return complaint(f"Error: invalid '-U' argument: {flags['-U']}")
    if len(names) != 2:
        return complaint("Error: missing or extra operand")
    try:
        report = b"".join(_Comparison(flags, state, stdin).paths(*names))
    except (OSError, re.error) as error:
        return complaint(f"Error: 'diff' command failed, {error}")
    return Reply(1 if report else 0, report)


class _Comparison:
    def __init__(self, flags: Mapping[str, str], state: State, stdin: Stdin) -> None:
        self._flags = flags
        self._state = state
        self._stdin = stdin

    def paths(self, left: str, right: str) -> Iterator[bytes]:
        left, right = (
            name if name == "-" or name.startswith("/") else self._state.path(name) for name in (left, right)
        )
        if "-r" not in self._flags or not (os.path.isdir(left) or os.path.isdir(right)):
            yield from self._files(left, right)
        elif os.path.isdir(left) and os.path.isdir(right):
            yield from self._folders(left, right)
        else:
            yield os.fsencode(f"File {left} is a {_kind(left)} while file {right} is a {_kind(right)}\n")

    def _folders(self, left: str, right: str) -> Iterator[bytes]:
        in_left, in_right = set(os.listdir(left)), set(os.listdir(right))
        for name in sorted(in_left | in_right):
            if name in in_left and name in in_right:
                yield from self.paths(os.path.join(left, name), os.path.join(right, name))
            else:
                yield os.fsencode(f"Only in {left if name in in_left else right}: {name}\n")

    def _files(self, left: str, right: str) -> Iterator[bytes]:
        old, new = self._lines(left), self._lines(right)
        if old == new:
            return
        first = next((index for index, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), len(old))
        end = first + MAX_ALIGNED_LINES
        style = difflib.unified_diff if {"-u", "-U"} & self._flags.keys() else difflib.context_diff
        context = int(self._flags.get("-U", 3))
        for line in difflib.diff_bytes(style, old[:end], new[:end], os.fsencode(left), os.fsencode(right), n=context):
            yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        if max(len(old), len(new)) > end:
            yield b"(the lines after line %d are not compared)\n" % end

    def _lines(self, name: str) -> list[bytes]:
        data = self._stdin() if name == "-" else self._state.read(name, self._stdin)
        if "--strip-trailing-cr" in self._flags:
            data = data.replace(b"\r\n", b"\n")
        lines = io.BytesIO(data).readlines()
        if "-w" in self._flags or "-b" in self._flags:
            space = b"" if "-w" in self._flags else b" "
            lines = [space.join(line.split()) + b"\n" for line in lines]
        if "-I" in self._flags:
            ignored = re.compile(os.fsencode(self._flags["-I"]))
            lines = [line for line in lines if not ignored.match(line)]
        return lines


def _kind(path: str) -> str:
    if os.path.isdir(path):
        return "directory"
    return "regular file" if os.path.getsize(path) else "regular empty file"
