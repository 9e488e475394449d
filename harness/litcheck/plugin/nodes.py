"""Lit suites in pytest's tree: a collector for each folder and an item for each test."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterable, Iterator
from fnmatch import fnmatch
from functools import cache, partial
from pathlib import Path
from typing import Any

import pytest

from litcheck.lit.errors import LitError
from litcheck.lit.options import Options, parse_names, parse_params
from litcheck.lit.report.baseline import through_gate
from litcheck.lit.report.failures import describe, headline
from litcheck.lit.results import Code, Result
from litcheck.lit.runner import result_of
from litcheck.lit.session import Session
from litcheck.lit.suite import Test
from litcheck.update import has_generated_checks, update_test


class Suites:
    """One pytest process's view of the suites. Registered as a plugin once the first is seen."""

    def __init__(self, config: pytest.Config, known_failures: Iterable[str]) -> None:
        option = self._option = config.option
        self._known_failures = frozenset(known_failures)
        self._updated: set[str] = set()
        self._reports_all = bool(option.lit_baseline or option.lit_html)  # xdist sends a result slowly
        options = Options(
            toolchain=option.lit_toolchain,
            warm=parse_names(option.lit_warm),
            params=parse_params(option.lit_param),
            timeout=option.lit_timeout,
            can_regenerate=has_generated_checks,
        )
        self.session = Session(options)
        self.discovery = self.session.discovery
        self._relative = cache(partial(os.path.relpath, start=config.rootpath))
        config.add_cleanup(self.session.close)

    def folder(self, path: Path, parent: pytest.Collector) -> LitFolder | None:
        """None leaves the folder to pytest."""
        try:
            place = self._is_reached(path, parent.session) and self.discovery.place_of(str(path))
            if not place or ((path / "__init__.py").exists() and not self.discovery.tests_directly_in(*place)):
                return None
        except LitError as error:
            return LitFolder.from_parent(parent, path=path, suites=self, error=error)
        return LitFolder.from_parent(parent, path=path, suites=self)

    def lone_file(self, path: Path, parent: pytest.Collector) -> LitItem | None:
        try:
            tests = self.discovery.tests_in(str(path))
        except LitError as error:
            raise pytest.UsageError(str(error)) from None
        return self.item(tests[0], path, parent) if tests else None

    def item(self, test: Test, path: Path, parent: pytest.Collector) -> LitItem:
        nodeid = os.path.normpath(os.path.join(self._relative(str(path.parent)), path.name))
        return LitItem.from_parent(parent, name=path.name, path=path, nodeid=nodeid, test=test, suites=self)

    def run(self, test: Test) -> Result:
        result = self.session.run(test)
        if not self._option.update_checks or result.code is not Code.FAIL or test.name in self._known_failures:
            return result
        try:
            if not update_test(self.session, test):
                return result
        except LitError as error:
            return result_of(test, Code.UNRESOLVED, f"cannot update the checks: {error}")
        self._updated.add(test.source_path)
        return self.session.run(test)

    def gated(self, result: Result) -> Result:
        return through_gate(result, self._known_failures, self._option.lit_write_baseline)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.when == "call" and isinstance(item, LitItem) and item.result:
            if self._reports_all or item.result.code.is_failure or item.result.python_starts:
                vars(report)["lit_result"] = item.result.to_plain()
            if item.test.source_path in self._updated:
                vars(report)["lit_updated"] = True
            if item.result.code is Code.UNSUPPORTED:
                report.longrepr = item.test.source_path, 1, item.result.output  # not the place of our call of skip()
            item.result = None
        return report

    def _is_reached(self, path: Path, session: pytest.Session) -> bool:
        """Whether lit would come to this folder: by name, or by a walk that no `excludes` stops."""
        if session.isinitpath(path, with_parents=True) or path == path.parent:
            return True
        if not self._is_reached(path.parent, session):
            return False
        outer = self.discovery.place_of(str(path.parent))
        return outer is None or self.discovery.is_entered(outer[0], os.path.join(outer[1], path.name))


class LitFolder(pytest.Directory):
    def __init__(self, *, suites: Suites, error: LitError | None = None, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._suites = suites
        self._error = error
        self._children: list[pytest.Item | pytest.Collector] | None = None

    def collect(self) -> list[pytest.Item | pytest.Collector]:
        # pytest collects a folder again for each of its files on the command line.
        if self._children is None:
            try:
                if self._error:
                    raise self._error
                self._children = list(self._find_children())
            except LitError as error:
                raise self.CollectError(str(error)) from None
            if errors := self._suites.session.lit_config.numErrors:
                raise self.CollectError(f"the configs reported {errors} error(s)")
        return self._children

    def _find_children(self) -> Iterator[pytest.Item | pytest.Collector]:
        discovery = self._suites.discovery
        place = discovery.place_of(str(self.path))
        if place is None:
            return
        suite, relative = place
        taken = set()
        may_ignore = _may_ignore_files(self.config)
        for test in discovery.tests_directly_in(suite, relative):
            stands_for_folder = test.path_in_suite in (relative, ".")
            path = self.path if stands_for_folder else self.path / os.path.basename(test.path_in_suite)
            taken.add(path.name)
            if not (may_ignore and self._is_ignored(path)):
                yield self._suites.item(test, path, self)
        if suite.config_folder == suite.source_root:
            yield from self._ordinary_children(taken)
            return
        # A build tree need not hold the source tree's folders, so pytest's own walk would miss them.
        for folder in discovery.folders_directly_in(suite, relative):
            if not self._is_ignored(Path(folder)):
                yield LitFolder.from_parent(self, path=Path(folder), suites=self._suites)

    def _ordinary_children(self, taken: set[str]) -> Iterator[pytest.Collector]:
        """Subfolders and Python tests, as pytest's own folder collector finds them."""
        for path in (self.path / name for name in sorted(os.listdir(self.path)) if name not in taken):
            if self._is_ignored(path):
                continue
            if path.is_file():
                yield from self.ihook.pytest_collect_file(file_path=path, parent=self)
            elif path.is_dir() and (folder := self.ihook.pytest_collect_directory(path=path, parent=self)):
                yield folder

    def _is_ignored(self, path: Path) -> bool:
        if self.session.isinitpath(path, with_parents=True):
            return False
        if path.name in ("Inputs", "Output") and self._suites.folder(path, self) is None:
            return True  # a test_*.py in these is some lit test's data
        if not self.ihook.pytest_ignore_collect(collection_path=path, config=self.config):
            return False
        # pytest's defaults skip folders such as `build` and `dist`, which in a suite may well hold tests.
        by_default = any(fnmatch(path.name, pattern) for pattern in self.config.getini("norecursedirs"))
        by_request = any(path == Path(name).absolute() for name in self.config.option.ignore or ())
        return by_request or not (by_default and self._holds_tests(path))

    def _holds_tests(self, folder: Path) -> bool:
        entered = folder.is_dir() and self._suites.folder(folder, self) is not None
        return entered and bool(self._suites.discovery.tests_in(str(folder)))


def _may_ignore_files(config: pytest.Config) -> bool:
    """Asking pytest about each file costs as much as running a small test, and mostly nothing could say yes."""
    hooks = ("pytest_ignore_collect", "collect_ignore", "collect_ignore_glob")
    others = [plugin for name, plugin in config.pluginmanager.list_name_plugin() if name != "main"]
    return bool(config.option.ignore or config.option.ignore_glob) or any(
        hasattr(plugin, hook) for plugin in others for hook in hooks
    )


class LitFailure(Exception):
    def __init__(self, result: Result) -> None:
        super().__init__(headline(result))
        self.result = result


class LitItem(pytest.Item):
    def __init__(self, *, test: Test, suites: Suites, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.test = test
        self.result: Result | None = None
        self._suites = suites
        self.location = self.nodeid, 0, test.name  # pytest's own way to this is slow

    def runtest(self) -> None:
        self.result = self._suites.run(self.test)
        result = self._suites.gated(self.result)
        if result.code.is_failure:
            raise LitFailure(result)
        if result.code is Code.UNSUPPORTED:
            pytest.skip(result.output)
        if result.code is Code.XFAIL:
            pytest.xfail("XFAIL" if self.result.code is Code.XFAIL else "in the baseline")

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if not isinstance(excinfo.value, LitFailure):
            return super().repr_failure(excinfo, style)
        # JUnit XML takes the same text, and colour codes are no text.
        color = self.config.get_terminal_writer().hasmarkup and not self.config.getoption("xmlpath", None)
        result = excinfo.value.result
        summary = f"{headline(result)}\n" if result.failure else ""
        return f"{result.code.name}: {summary}{describe(result, color)}"

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.test.name
