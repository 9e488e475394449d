"""`lit.formats`. These hold a config's settings, and their methods serve subclasses that call `super()`."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from litcheck.lit.compat.outcomes import Result
from litcheck.lit.compat.tests import Test, TestSuite
from litcheck.lit.config.values import Config
from litcheck.lit.formats.protocol import Folder, Format, Host, test_names
from litcheck.lit.formats.shell_script import ShellScripts

if TYPE_CHECKING:
    from litcheck.lit.compat.lit_config import LitConfig

__all__ = ["ExecutableTest", "FileBasedTest", "GoogleTest", "ShTest", "TestFormat"]

Components = tuple[str, ...]


class TestFormat:
    def getTestsForPath(
        self, testSuite: TestSuite, path_in_suite: Components, litConfig: LitConfig, localConfig: Config
    ) -> Iterator[Test]:
        yield Test(testSuite, path_in_suite, localConfig)


class FileBasedTest(TestFormat):
    def getTestsForPath(
        self, testSuite: TestSuite, path_in_suite: Components, litConfig: LitConfig, localConfig: Config
    ) -> Iterator[Test]:
        if test_names(path_in_suite[-1:], localConfig):
            yield Test(testSuite, path_in_suite, localConfig)

    def getTestsInDirectory(
        self, testSuite: TestSuite, path_in_suite: Components, litConfig: LitConfig, localConfig: Config
    ) -> Iterator[Test]:
        for entry in sorted(os.scandir(testSuite.getSourcePath(path_in_suite)), key=lambda entry: entry.name):
            path = (*path_in_suite, entry.name)
            for test in () if entry.is_dir() else self.getTestsForPath(testSuite, path, litConfig, localConfig):
                test.came_from("/".join(path))
                yield test


class ShTest(FileBasedTest):
    def __init__(
        self,
        execute_external: bool = False,
        extra_substitutions: Iterable[tuple[str, str]] = (),
        preamble_commands: Iterable[str] = (),
        force_execute_external: bool = False,
    ) -> None:
        self.execute_external = execute_external or force_execute_external
        self.extra_substitutions = list(extra_substitutions)
        self.preamble_commands = list(preamble_commands)

    def behind(self, host: Host) -> Format:
        return ShellScripts(host)

    def execute(self, test: Test, litConfig: LitConfig) -> Result:
        settings = self.execute_external, self.extra_substitutions, self.preamble_commands
        return litConfig.test_runner.executeShTest(test, litConfig, *settings)


class ExecutableTest(FileBasedTest):
    runs_programs = True

    def behind(self, host: Host) -> Format:
        from litcheck.lit.formats.executable import Executables

        return Executables(host)

    def execute(self, test: Test, litConfig: LitConfig) -> Result:
        return Result.in_front_of(self.behind(litConfig.host).run(test.behind))


class GoogleTest(TestFormat):
    runs_programs = True

    def __init__(
        self, test_sub_dirs: object, test_suffix: str, run_under: Sequence[str] = (), test_prefix: str | None = None
    ) -> None:
        self.test_sub_dirs = str(test_sub_dirs).split(";")
        self.test_suffixes = {f"{test_suffix}{'.exe' * (sys.platform in ('win32', 'cygwin'))}", f"{test_suffix}.py"}
        self.test_prefixes = {test_prefix} if test_prefix else None
        self.run_under = run_under

    def behind(self, host: Host) -> Format:
        from litcheck.lit.formats.google_test import GoogleTests

        return GoogleTests(host)

    def prepareCmd(self, cmd: list[str]) -> list[str]:
        wrapper = shlex.split(self.run_under) if isinstance(self.run_under, str) else self.run_under or ()
        return [*wrapper, *[sys.executable] * cmd[0].endswith(".py"), *cmd]

    def getTestsForPath(
        self, testSuite: TestSuite, path_in_suite: Components, litConfig: LitConfig, localConfig: Config
    ) -> Iterator[Test]:
        file = Test(testSuite, path_in_suite, localConfig).behind
        return map(Test.in_front_of, self.behind(litConfig.host).tests_in_file(file))

    def getTestsInDirectory(
        self, testSuite: TestSuite, path_in_suite: Components, litConfig: LitConfig, localConfig: Config
    ) -> Iterator[Test]:
        folder = Folder(testSuite.behind, "/".join(path_in_suite), localConfig, ())
        return map(Test.in_front_of, self.behind(litConfig.host).tests_in_folder(folder))

    execute = ExecutableTest.execute


def is_as_we_made_it(test_format: Any) -> bool:
    """Whether a format is one of ours with no method replaced, so that it can run without its front."""
    methods = (getattr(test_format, name, None) for name in ("execute", "getTestsInDirectory", "getTestsForPath"))
    return all(getattr(method, "__module__", None) == __name__ for method in methods)
