"""The baseline: a file of known failures, under the folders of their suites."""

import os
from collections.abc import Collection, Mapping
from itertools import groupby
from typing import NamedTuple

from litcheck.lit.errors import LitError
from litcheck.lit.results import Code

HEADERS = ("# litcheck baseline, version 1", "# litcheck baseline, version 2")


class Entry(NamedTuple):
    root: str  # the suite's source folder with links resolved; empty if the file does not say
    name: str  # SUITE :: PATH

    @property
    def source_path(self) -> str:
        return os.path.join(self.root, self.name.partition(" :: ")[2])


class SuiteKey(NamedTuple):
    root: str
    name: str


def meanings(entry: Entry, suites: Collection[SuiteKey]) -> list[Entry]:
    """The tests of these suites that `entry` may stand for."""
    suite = entry.name.partition(" :: ")[0]
    namesakes = [Entry(root, entry.name) for root, name in suites if name == suite]
    if os.path.isdir(entry.root):
        return [entry] if entry in namesakes else []
    # Without a folder, or with one that has moved, only the name is left to go by.
    return namesakes if len(namesakes) < 2 else [test for test in namesakes if os.path.exists(test.source_path)]


class Baseline:
    def __init__(self, path: str, will_write: bool) -> None:
        self.path = path
        self.entries: dict[Entry, list[str]] = {}  # each known failure, with the comments above it
        self._folder = os.path.dirname(os.path.realpath(path))
        self._last_comments: list[str] = []
        if not will_write or os.path.exists(path):
            self._read()

    def write(self, suites: Collection[SuiteKey], codes: Mapping[Entry, Code]) -> str:
        """Lists the failures. A test that was not executed keeps its entry while its file exists."""
        from litcheck.files import replace_file

        known = {
            test: comments for entry, comments in self.entries.items() for test in meanings(entry, suites) or [entry]
        }
        executed = {test for test, code in codes.items() if code.was_executed}
        failed = {test for test, code in codes.items() if code.is_failure}
        kept = {entry for entry in known if entry not in executed and not _is_deleted(entry, suites)}
        listed = sorted((self._shown(entry.root), entry.name, known.get(entry, [])) for entry in kept | failed)
        lines = [HEADERS[-1]]
        for folder, rows in groupby(listed, key=lambda row: row[0]):
            lines += [f"[{folder}]"] if folder else []
            lines += (line for _, name, comments in rows for line in (*comments, name))
        try:
            replace_file(self.path, os.fsencode("\n".join(lines + self._last_comments) + "\n"))
        except OSError as error:
            raise LitError(f"cannot write the baseline {self.path}: {error.strerror}") from None
        return f"{self.path} now lists {len(listed)} known failure{'' if len(listed) == 1 else 's'}"

    def _shown(self, root: str) -> str:
        on_same_drive = root and os.path.splitdrive(root)[0] == os.path.splitdrive(self._folder)[0]
        return (os.path.relpath(root, self._folder) if on_same_drive else root).replace(os.sep, "/")

    def _read(self) -> None:
        try:
            with open(self.path, encoding="utf-8-sig", errors="surrogateescape") as file:
                lines = [line.strip() for line in file]
        except OSError as error:
            raise LitError(f"cannot read the baseline {self.path}: {error.strerror}") from None
        if lines and lines[0] not in HEADERS:
            raise LitError(f"expected '{HEADERS[-1]}', or an earlier version").at(self.path, 1)
        root = ""
        for number, line in enumerate(lines[1:], 2):
            if line.startswith("#"):
                self._last_comments.append(line)
            elif " :: " in line:
                self.entries[Entry(root, line)], self._last_comments = self._last_comments, []
            elif line.startswith("[") and line.endswith("]"):
                root = os.path.realpath(os.path.join(self._folder, line[1:-1]))
            elif line:
                raise LitError(f"expected 'SUITE :: PATH', '[FOLDER]' or a comment, not '{line}'").at(self.path, number)


def _is_deleted(entry: Entry, suites: Collection[SuiteKey]) -> bool:
    """A format may name tests below a file, as GoogleTest does below a program."""
    if SuiteKey(entry.root, entry.name.partition(" :: ")[0]) not in suites:
        return False
    path = os.path.normpath(entry.source_path)
    existing = path
    while not os.path.exists(existing):
        existing = os.path.dirname(existing)
    return existing != path and os.path.isdir(existing)
