"""Reading a test as lines, and saving it so that nothing but its text changes, and that all at once or not at all."""

import codecs
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from litcheck.lit.errors import LitError
from litcheck.lit.script.directives import require_lines


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape").replace("\r\n", "\n")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def printable(text: str) -> str:
    return encode(text).decode(errors="replace")


def shown(path: str) -> str:
    """An absolute path as messages give it: from the current folder, if it lies below that."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))


@dataclass(frozen=True)
class TestFile:
    path: str
    data: bytes

    @classmethod
    def read(cls, path: str) -> "TestFile":
        try:
            data = Path(path).read_bytes()
        except OSError as error:
            raise LitError(f"{path}: cannot read it: {error.strerror}") from None
        require_lines(data, path)
        return cls(path, data)

    def lines(self) -> list[str]:
        return self._lines

    @cached_property
    def _lines(self) -> list[str]:
        return decode(self.data.removeprefix(codecs.BOM_UTF8)).removesuffix("\n").split("\n")

    def raw_lines(self) -> list[bytes]:
        """Each with its own line end, if it has one."""
        *whole, last = self.data.removeprefix(codecs.BOM_UTF8).split(b"\n")
        return [line + b"\n" for line in whole] + [last] * bool(last)

    def rewritten(self, lines: Sequence[str], verbatim: Mapping[int, int]) -> "TestFile":
        """With this file's byte order mark and line ends. `verbatim` maps new line numbers to the old lines to copy."""
        mark = codecs.BOM_UTF8 if self.data.startswith(codecs.BOM_UTF8) else b""
        end = b"\r\n" if 2 * self.data.count(b"\r\n") > self.data.count(b"\n") else b"\n"
        pieces = [encode(line) + end for line in lines]
        raw = self.raw_lines() if verbatim else []
        for new, old in verbatim.items():
            if new == len(lines) or raw[old - 1].endswith(b"\n"):
                pieces[new - 1] = raw[old - 1]
        return TestFile(self.path, mark + b"".join(pieces))

    def diff(self, new: "TestFile") -> str:
        from litcheck.update.alignment import unified_diff

        if rows := list(unified_diff(self.lines(), new.lines())):
            return "".join(f"{row}\n" for row in (f"--- {self.path}", f"+++ {self.path} (regenerated)", *rows))
        return f"{self.path}: only line ends differ\n"

    def save(self, data: bytes) -> None:
        from litcheck.files import replace_file

        try:
            if Path(self.path).read_bytes() != self.data:
                raise LitError(f"{self.path}: it was edited during the update, so it is not overwritten")
            replace_file(self.path, data)
        except OSError as error:
            raise LitError(f"{self.path}: cannot save it: {error.strerror}") from None
