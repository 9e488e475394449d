"""The pytest plugin's hooks. pytest loads this in every project, so the runner is imported only for a suite."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from litcheck.lit.locate import suite_config_in

if TYPE_CHECKING:
    from litcheck.plugin.nodes import Suites


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("litcheck", "lit suites").addoption
    add(
        "--lit-toolchain", metavar="NAME", help="what opt and llc mean: path, wavecc, llvmlite or another installed one"
    )
    add("--lit-warm", action="append", default=[], metavar="TOOL,...", help="import these Python tools once, then fork")
    add("--lit-param", action="append", default=[], metavar="NAME=VALUE", help="for lit_config.params")
    add("--lit-timeout", type=float, metavar="SECONDS", help="the limit for each lit test; 0 is none")
    add("--lit-baseline", metavar="FILE", help="let these known failures through; fail if one passes or nothing runs")
    add("--lit-write-baseline", action="store_true", help="write this run's failures to the baseline")
    add("--lit-html", type=Path, metavar="FILE", help="write the results of the lit tests as one web page")
    add("--update-checks", action="store_true", help="regenerate the generated checks of each lit test that fails")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_Hooks(config), "litcheck-run")


@pytest.fixture
def filecheck() -> Callable[..., None]:
    """FileCheck as an assertion: `filecheck(output, checks, *flags)`."""
    from litcheck import check

    return check


class _Hooks:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._in_suite: dict[Path, bool] = {}
        self._suites: Suites | None = None
        self._results: list[dict[str, Any]] = []
        self._seconds = 0.0
        self._closing_lines: list[str] = []
        self._workers_have_lit_tests = False
        self._is_worker = hasattr(config, "workerinput")
        self._known_failures: list[str] = getattr(config, "workerinput", {}).get("lit_known_failures", [])
        option = config.option
        if not self._is_worker and (
            option.lit_baseline or option.lit_write_baseline or option.lit_toolchain or option.lit_timeout
        ):
            from litcheck.plugin.summary import check_options

            self._known_failures = check_options(config)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """A remote worker need not have the baseline file."""
        node.workerinput["lit_known_failures"] = self._known_failures

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._workers_have_lit_tests = any("::" not in nodeid for nodeid in ids)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        """xdist would reconnect to a dead socket worker and abort the run; this makes its replacement a local one."""
        spec = node.gateway.spec
        if error and spec.socket and self._workers_have_lit_tests:
            self._closing_lines.append(f"The worker at {spec.socket} died; a local one took over.")
            spec.popen = True
            spec.socket = spec.installvia = spec.chdir = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collect_directory(self, path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        return self._loaded_suites().folder(path, parent) if self._is_in_suite(path) else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Item | None:
        """Only for a file above pytest's root, whose folder pytest does not collect."""
        if parent is parent.session and self._is_in_suite(file_path.parent):
            return self._loaded_suites().lone_file(file_path, parent)
        return None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._seconds += report.duration
        if not self._is_worker and hasattr(report, "lit_result"):
            self._results.append(report.lit_result)
        if hasattr(report, "lit_updated"):
            self._closing_lines.append(f"updated: {report.nodeid}")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._is_worker and (self._results or self._config.option.lit_baseline or self._config.option.lit_html):
            from litcheck.plugin.summary import finish

            self._closing_lines += finish(session, self._results, self._known_failures, self._seconds)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for line in self._closing_lines:
            terminalreporter.write_line(line)

    def _is_in_suite(self, folder: Path) -> bool:
        if folder not in self._in_suite:
            is_root = suite_config_in(str(folder)) is not None
            self._in_suite[folder] = is_root or (folder != folder.parent and self._is_in_suite(folder.parent))
        return self._in_suite[folder]

    def _loaded_suites(self) -> Suites:
        if self._suites is None:
            from litcheck.plugin.nodes import Suites

            self._suites = Suites(self._config, self._known_failures)
            self._config.pluginmanager.register(self._suites, "litcheck-suites")
        return self._suites
