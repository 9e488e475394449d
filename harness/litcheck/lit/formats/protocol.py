"""What a format does, and what it may ask of the run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from litcheck.lit.config.values import Config
from litcheck.lit.options import Options
from litcheck.lit.results import Result
from litcheck.lit.suite import Suite, Test, child_of

if TYPE_CHECKING:
    from litcheck.lit.shell.interpreter import Shell
    from litcheck.lit.shell.transcript import Entry


class Folder(NamedTuple):
    suite: Suite
    path_in_suite: str
    config: Config
    files: Sequence[str]  # sorted names

    def test(self, name: str) -> Test:
        return Test(self.suite, child_of(self.path_in_suite, name), self.config)


class Format(Protocol):
    def tests_in_folder(self, folder: Folder) -> Iterable[Test]:
        """Not those in its subfolders, which are asked for in their turn."""

    def tests_in_file(self, file: Test) -> Iterable[Test]: ...

    def parts_of_file(self, file: Test) -> Iterable[Test]:
        """Tests that a user may name, though `tests_in_file` would run them in groups."""

    def run(self, test: Test) -> Result:
        """Raises LitError if the test cannot be understood."""


class Host(Protocol):
    options: Options

    @property
    def lit_config(self) -> Any: ...

    def shell(self, test: Test) -> AbstractContextManager[Shell]: ...

    def repair(self, test: Test, entries: Sequence[Entry], cwd: str) -> str:
        """Updates what a failed test expects, and says what it did."""


class OneTestAFile:
    """Discovery by `config.suffixes`."""

    def __init__(self, host: Host) -> None:
        self.host = host

    def tests_in_folder(self, folder: Folder) -> Iterable[Test]:
        return map(folder.test, test_names(folder.files, folder.config))

    def tests_in_file(self, file: Test) -> Iterable[Test]:
        return [file] if test_names([file.path_in_suite.rpartition("/")[2]], file.config) else []

    def parts_of_file(self, file: Test) -> Iterable[Test]:
        return ()


def test_names(names: Iterable[str], config: Config) -> list[str]:
    suffixes, excludes = tuple(config.suffixes), config.excludes
    return [name for name in names if name.endswith(suffixes) and name[0] != "." and name not in excludes]
