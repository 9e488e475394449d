"""The two versions of each file that differs from a git revision."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import NamedTuple

from litcheck.lit.errors import LitError

_REGULAR_FILE = b"100"
# A line that begins with RUN:, in a comment or not. Source code and prose that only quote one are no tests.
_RUN_LINE = re.compile(rb"""^[^\w"'`\n]*(?:(?i:rem|dnl|c) +)?RUN:""", re.MULTILINE)
_HEAD = 8192
_FILES_IN_MEMORY = 200


class Versions(NamedTuple):
    """A version that does not exist is empty."""

    path: str
    old: bytes
    new: bytes


class _Entry(NamedTuple):
    """A blob is None where there is no file, and empty for the file in the working tree."""

    path: bytes
    old_blob: bytes | None
    new_blob: bytes | None


class Repository:
    """The one that holds `folder`."""

    def __init__(self, folder: str) -> None:
        self.root = folder
        self.root = os.fsdecode(self._git("rev-parse", "--show-toplevel").rstrip(b"\r\n"))

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        try:
            done = subprocess.run(["git", "-C", self.root, *arguments], input=stdin, capture_output=True, check=False)
        except OSError as error:
            raise LitError(f"cannot run git: {error.strerror}") from None
        if done.returncode:
            raise LitError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def has_revision(self, revision: str) -> bool:
        try:
            for end in revision.replace("...", "..").split("..", 1):
                self._git("rev-parse", "--verify", "--end-of-options", f"{end or 'HEAD'}^{{tree}}")
        except LitError:
            return False
        return bool(revision.strip("."))

    def changed_tests(self, revision: str, paths: Sequence[str]) -> Iterator[Versions]:
        """`revision` is compared with the working tree, or is a range as for `git diff`."""
        pathspecs = ["--", *(f":(literal){os.path.realpath(path)}" for path in paths)]
        listing = self._git("diff", "--raw", "-z", "--no-abbrev", "--find-renames", revision, *pathspecs)
        entries = {entry.path: entry for entry in _entries(listing)}
        if ".." not in revision:
            for path in self._git("ls-files", "-z", "--others", "--exclude-standard", *pathspecs).split(b"\0")[:-1]:
                # A file that was only taken out of the index is listed as deleted, too.
                entries[path] = _Entry(path, entries[path].old_blob if path in entries else None, b"")
        listed = list(entries.values())
        for start in range(0, len(listed), _FILES_IN_MEMORY):
            yield from self._read(listed[start : start + _FILES_IN_MEMORY])

    def knows(self, revision: str, path: str) -> bool:
        """Whether a path that is not on the disk was ever there."""
        return bool(self._git("diff", "--name-only", revision, "--", f":(literal){os.path.realpath(path)}"))

    def _read(self, entries: list[_Entry]) -> Iterator[Versions]:
        wanted = [blob for entry in entries for blob in (entry.old_blob, entry.new_blob) if blob]
        stream = BytesIO(self._git("cat-file", "--batch", stdin=b"".join(blob + b"\n" for blob in wanted)))

        def content(blob: bytes | None) -> bytes:
            if not blob:
                return b""
            header = stream.readline().split()
            if header[1] != b"blob":
                raise LitError(f"git lacks the object {blob.decode()}")
            return stream.read(int(header[2]) + 1)[:-1]

        for entry in entries:
            path = os.path.normpath(os.path.join(self.root, os.fsdecode(entry.path)))
            old = content(entry.old_blob)
            new = _on_disk(path, is_new=not old) if entry.new_blob == b"" else content(entry.new_blob)
            if old != new and any(b"RUN:" in each and _RUN_LINE.search(each) for each in (old, new)):
                yield Versions(path, old, new)


def _entries(listing: bytes) -> Iterator[_Entry]:
    fields = iter(listing.split(b"\0")[:-1])
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, status = header[1:].split()
        path = [next(fields) for _ in range(2 if status[:1] in b"RC" else 1)][-1]
        new = new_blob if new_blob.strip(b"0") else b""
        yield _Entry(
            path,
            old_blob if old_mode.startswith(_REGULAR_FILE) else None,
            new if new_mode.startswith(_REGULAR_FILE) else None,
        )


def _on_disk(path: str, *, is_new: bool) -> bytes:
    """A new file that is not text, such as a product of the build, is not read to its end."""
    if os.path.islink(path) or not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            head = file.read(_HEAD)
            return b"" if is_new and b"\0" in head else head + file.read()
    except OSError as error:
        raise LitError(f"{path}: cannot read it: {error.strerror}") from None
