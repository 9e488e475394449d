"""Reading a test as lines, and saving it so that nothing but its text changes, and that all at once or not at all."""

import codecs
import os
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from litcheck.lit.errors import LitError
from litcheck.lit.script.directives import require_lines


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape").replace("\r\n", "\n")


def printable(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="replace")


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
        return decode(self.data.removeprefix(codecs.BOM_UTF8)).removesuffix("\n").split("\n")

    def encode(self, lines: Iterable[str]) -> bytes:
        """`lines` with this file's byte order mark and line ends."""
        mark = codecs.BOM_UTF8 if self.data.startswith(codecs.BOM_UTF8) else b""
        end = "\r\n" if 2 * self.data.count(b"\r\n") > self.data.count(b"\n") else "\n"
        return mark + (end.join(lines) + end).encode(errors="surrogateescape")

    def diff(self, lines: list[str]) -> str:
        from difflib import unified_diff

        rows = unified_diff(self.lines(), lines, self.path, f"{self.path} (regenerated)", lineterm="")
        return "".join(f"{row}\n" for row in rows) or f"{self.path}: only line ends differ\n"

    def save(self, data: bytes) -> None:
        target = Path(self.path).resolve()
        try:
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".litcheck-") as folder:
                staged = Path(folder, "staged")
                with staged.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                shutil.copymode(target, staged)
                if target.read_bytes() != self.data:
                    raise LitError(f"{self.path}: it was edited during the update, so it is not overwritten")
                staged.replace(target)
        except OSError as error:
            raise LitError(f"{self.path}: cannot save it: {error.strerror}") from None
