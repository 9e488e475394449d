"""A suite and its tests."""

import os
import posixpath
from dataclasses import dataclass
from typing import Any

from litcheck.lit.config.values import Config
from litcheck.lit.results import Code, Result


@dataclass(eq=False, slots=True)
class Suite:
    config: Config
    config_folder: str  # tests are named from here, which in a build tree is not the source root
    source_root: str
    exec_root: str
    output_root: str  # exec_root, unless that is read-only

    @property
    def is_named_in_source(self) -> bool:
        return os.path.realpath(self.config_folder) == os.path.realpath(self.source_root)


@dataclass(eq=False, slots=True)
class Test:
    __test__ = False  # for pytest

    suite: Suite
    path_in_suite: str  # with forward slashes on every system
    config: Config
    origin: str = ""  # the file's path in the suite, if the test is one of several that came from it
    detail: Any = None  # what its format needs in order to run it

    @property
    def name(self) -> str:
        return f"{self.suite.config.name} :: {self.path_in_suite}"

    @property
    def file_in_suite(self) -> str:
        return self.origin or self.path_in_suite

    @property
    def part(self) -> str:
        """What tells it from the other tests of its file, or ""."""
        return self.origin and self.path_in_suite.replace(os.sep, "/").rpartition(f"{self.origin}/")[2].lstrip("/")

    @property
    def address(self) -> str:
        """The path, from the suite's folder, by which a user names it."""
        return posixpath.normpath(f"{self.origin}/{self.part}") if self.origin else self.path_in_suite

    @property
    def is_script(self) -> bool:
        """Whether it is a whole file of text, and not a program or a part of one."""
        return not self.origin and not getattr(self.config.test_format, "runs_programs", False)

    @property
    def source_path(self) -> str:
        return below(self.suite.source_root, self.file_in_suite)

    @property
    def exec_folder(self) -> str:
        return os.path.dirname(below(self.suite.exec_root, self.file_in_suite))

    @property
    def output_folder(self) -> str:
        return os.path.join(os.path.dirname(below(self.suite.output_root, self.file_in_suite)), "Output")

    def result(self, code: Code, output: str = "") -> Result:
        return Result(self.name, self.suite.config.name, self.path_in_suite, self.source_path, code, output=output)


def below(root: str, path_in_suite: str) -> str:
    return os.path.join(root, path_in_suite.replace("/", os.sep))


def child_of(path_in_suite: str, name: str) -> str:
    return f"{path_in_suite}/{name}" if path_in_suite else name
