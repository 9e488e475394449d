"""Runs a format that a project wrote against lit's interface."""

from __future__ import annotations

import copy
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from litcheck.lit.compat import outcomes, tests
from litcheck.lit.errors import LitError
from litcheck.lit.formats.expectations import as_expected, is_listed, should_fail
from litcheck.lit.formats.protocol import Folder
from litcheck.lit.formats.shell_script import allowed_retries
from litcheck.lit.results import Result
from litcheck.lit.suite import Suite, Test, below

if TYPE_CHECKING:
    from litcheck.lit.compat.lit_config import LitConfig


class ProjectFormat:
    def __init__(self, lit_config: LitConfig, test_format: Any) -> None:
        self._lit_config = lit_config
        self._format = test_format

    def tests_in_folder(self, folder: Folder) -> Iterable[Test]:
        found = self._ask("getTestsInDirectory", folder.suite, folder.path_in_suite, folder.config)
        for test in found:
            test.came_from(_file_that_holds(test.behind))
        return _as_ours(found)

    def tests_in_file(self, file: Test) -> Iterable[Test]:
        found = self._ask("getTestsForPath", file.suite, file.path_in_suite, file.config)
        for test in found:
            test.came_from(file.path_in_suite)
        return _as_ours(found)

    def parts_of_file(self, file: Test) -> Iterable[Test]:
        """Some formats find a file's tests only when they are asked for its whole folder."""
        folder = Folder(file.suite, file.path_in_suite.rpartition("/")[0], file.config, ())
        return [test for test in self.tests_in_folder(folder) if test.origin == file.path_in_suite]

    def run(self, test: Test) -> Result:
        lit_config, options = self._lit_config, self._lit_config.options
        front = front_of(test)
        # lit sends each test to its worker as a copy, so formats change the config and themselves freely.
        front.config = test.config.private_copy()
        front.xfails += ["*"] * should_fail(test, options)
        front.xfail_not = is_listed(test, options.xfail_not)
        front.exclude_xfail = options.exclude_xfail
        front.allowed_retries = front.allowed_retries or allowed_retries(lit_config.host, test)
        with lit_config.project_code(f"{test.source_path}: {type(self._format).__name__}.execute"):
            answer = front.config.test_format.execute(front, lit_config)
            if isinstance(answer, tuple):
                answer = outcomes.Result(*answer)
            if not isinstance(answer, outcomes.Result):
                raise LitError(f"{test.source_path}: the test format gave {answer!r}, not a Result or (code, output)")
            result = answer.filled_into(test.result(answer.code))
        return as_expected(result, options.execute and not result.cases and front.isExpectedToFail())

    def _ask(self, method: str, suite: Suite, path_in_suite: str, config: Any) -> list[tests.Test]:
        place = f"{below(suite.source_root, path_in_suite)}: {type(self._format).__name__}.{method}"
        with self._lit_config.project_code(place):
            arguments = tests.TestSuite.in_front_of(suite), tests.components(path_in_suite), self._lit_config, config
            found = list(getattr(self._format, method)(*arguments) or ())
        if strangers := [test for test in found if not isinstance(test, tests.Test)]:
            raise LitError(f"{place} gave {strangers[0]!r}, which is not a lit.Test.Test")
        return found


def front_of(test: Test) -> tests.Test:
    """The object that the project's format made, as it was before any run, or else a new one."""
    if not isinstance(test.detail, tests.Test):
        return tests.Test.in_front_of(test)
    front = copy.copy(test.detail)
    front.xfails, front.requires, front.unsupported = [*front.xfails], [*front.requires], [*front.unsupported]
    return front


def _as_ours(found: list[tests.Test]) -> list[Test]:
    """A format may run one file in several ways. Each needs a name of its own, or it would pass for a repeat."""
    ours = []
    seen: Counter[str] = Counter()
    for front in found:
        test = replace(front.behind, detail=front)
        name = front.getFullName().removeprefix(f"{test.suite.config.name} :: ")
        seen[name] += 1
        name += f"/{seen[name]}" * (seen[name] > 1)
        ours.append(
            test if name == test.path_in_suite else replace(test, path_in_suite=name, origin=test.file_in_suite)
        )
    return ours


def _file_that_holds(test: Test) -> str:
    """Formats name the several tests of one file as if it were a folder."""
    path = test.path_in_suite
    while path and not os.path.exists(below(test.suite.source_root, path)):
        path = path.rpartition("/")[0]
    return path if os.path.isfile(below(test.suite.source_root, path)) else test.path_in_suite
