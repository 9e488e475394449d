"""`lit.Test`'s tests and suites."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from typing import Any

from litcheck.lit import suite as ours
from litcheck.lit.compat.outcomes import Result
from litcheck.lit.config.values import Config
from litcheck.lit.formats.expectations import outside_limit
from litcheck.lit.script.directives import Script, expects_failure
from litcheck.lit.script.features import evaluate


class TestSuite:
    def __init__(self, name: str, source_root: str, exec_root: str, config: Config) -> None:
        self.name, self.source_root, self.exec_root, self.config = name, source_root, exec_root, config
        self.behind = ours.Suite(config, source_root, source_root, exec_root, exec_root)

    @staticmethod
    def in_front_of(suite: ours.Suite) -> TestSuite:
        front = TestSuite(suite.config.name, suite.source_root, suite.output_root, suite.config)
        front.behind = suite
        return front

    def getSourcePath(self, components: Sequence[str]) -> str:
        return os.path.join(self.source_root, *components)

    def getExecPath(self, components: Sequence[str]) -> str:
        return os.path.join(self.exec_root, *components)


class Test:
    def __init__(
        self,
        suite: TestSuite,
        path_in_suite: Sequence[str],
        config: Any,
        file_path: str | None = None,
        gtest_json_file: str | None = None,
    ) -> None:
        self.suite, self.path_in_suite, self.config = suite, path_in_suite, config
        self.file_path, self.gtest_json_file = file_path, gtest_json_file
        self.xfails: list[str] = []
        self.requires: list[str] = []
        self.unsupported: list[str] = []
        self.xfail_not = self.exclude_xfail = False
        self.allowed_retries = getattr(config, "test_retry_attempts", None) or 0
        self.result: Result | None = None
        self.origin = ""
        self.detail: Any = None

    @staticmethod
    def in_front_of(test: ours.Test) -> Test:
        front = Test(TestSuite.in_front_of(test.suite), components(test.path_in_suite), test.config, test.source_path)
        front.origin, front.detail = test.origin, test.detail
        return front

    def came_from(self, file_in_suite: str) -> None:
        self.origin = self.origin or ("" if file_in_suite == "/".join(self.path_in_suite) else file_in_suite)

    @property
    def behind(self) -> ours.Test:
        return ours.Test(self.suite.behind, "/".join(self.path_in_suite), self.config, self.origin, self.detail)

    @property
    def conditions(self) -> Script:
        return Script(self.getSourcePath(), [], self.requires, self.unsupported, [] if self.xfail_not else self.xfails)

    def getFullName(self) -> str:
        return self.behind.name

    def getSourcePath(self) -> str:
        return self.suite.getSourcePath(self.path_in_suite)

    def getExecPath(self) -> str:
        return self.suite.getExecPath(self.path_in_suite)

    def getFilePath(self) -> str:
        return self.file_path or self.getSourcePath()

    def setResult(self, result: Result) -> None:
        self.result = result

    def isFailure(self) -> bool:
        return bool(self.result and self.result.code.is_failure)

    def isExpectedToFail(self) -> bool:
        return expects_failure(self.conditions, self.config.available_features)

    def isWithinFeatureLimits(self) -> bool:
        is_missing_some = self.config.limit_to_features and self.getMissingRequiredFeatures()
        return not is_missing_some and not outside_limit(self.conditions, self.behind)

    def getMissingRequiredFeaturesFromList(self, features: Collection[str]) -> list[str]:
        return [expression for expression in self.requires if not evaluate(expression, features)]

    def getMissingRequiredFeatures(self) -> list[str]:
        return self.getMissingRequiredFeaturesFromList(self.config.available_features)

    def getUnsupportedFeatures(self) -> list[str]:
        return [expression for expression in self.unsupported if evaluate(expression, self.config.available_features)]


def components(path_in_suite: str) -> tuple[str, ...]:
    return tuple(path_in_suite.split("/")) if path_in_suite else ()
