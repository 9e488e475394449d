"""A suite and its tests."""

import os
from dataclasses import dataclass

from litcheck.lit.config.values import Config


@dataclass(eq=False, slots=True)
class Suite:
    config: Config
    config_folder: str  # tests are named from here, which in a build tree is not the source root
    source_root: str
    exec_root: str
    output_root: str  # exec_root, unless that is read-only


@dataclass(eq=False, slots=True)
class Test:
    __test__ = False  # for pytest

    suite: Suite
    path_in_suite: str
    config: Config

    @property
    def name(self) -> str:
        return f"{self.suite.config.name} :: {self.path_in_suite}"

    @property
    def source_path(self) -> str:
        return os.path.join(self.suite.source_root, self.path_in_suite)

    @property
    def exec_folder(self) -> str:
        return os.path.dirname(os.path.join(self.suite.exec_root, self.path_in_suite))

    @property
    def output_folder(self) -> str:
        return os.path.join(self.suite.output_root, os.path.dirname(self.path_in_suite), "Output")

    # lit's names, for a config's `parallelism_group` function.

    def getFullName(self) -> str:
        return self.name

    def getSourcePath(self) -> str:
        return self.source_path

    getFilePath = getSourcePath
