"""Adds lit tests to the tree that pytest collects. pytest's own nodes stay, so that no Python test is hidden."""

from __future__ import annotations

import gc
from collections.abc import Generator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from litcheck.plugin.options import Settings
from litcheck.plugin.requests import Requests

if TYPE_CHECKING:
    from litcheck.plugin.tree import Tree


_OBJECTS_BETWEEN_COLLECTIONS = 10_000_000


class Collection:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self._config = config
        self._settings = settings
        self._requests = Requests(config)
        self._thresholds = gc.get_threshold()
        self._named: list[pytest.Collector] = []
        self._left_alone: set[str] = set()

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, Any, Any]:
        """Takes single tests out of pytest's hands: it would list a whole folder for each, and wants each on disk."""
        config, arguments = self._config, self._config.args
        if config.pluginmanager.has_plugin("dsession") or config.option.pyargs:
            return (yield)
        self._requests.covers(config.rootpath)  # while the arguments are whole
        paths = {name: self._requests.path_of(name) for name in arguments if self._requests.may_be_lit_test(name)}
        if paths:
            self._named, taken = self._tree.named(list(paths.values()), session)
            only_ours = {name for name, path in paths.items() if path in taken}
            only_ours -= {name for name in only_ours if self._requests.may_be_python_test(paths[name])}
            config.args = [name for name in arguments if name not in only_ours]
        try:
            return (yield)
        finally:
            config.args = arguments
            gc.set_threshold(*self._thresholds)

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_directory(self, path: Path, parent: pytest.Collector) -> Generator[None, Any, Any]:
        node = yield
        if type(node) is not pytest.Dir:
            return node
        is_wanted = self._requests.covers(path) or ("_tree" in vars(self) and parent.session.isinitpath(path))
        return self._tree.quick_folder(path, parent) if is_wanted and self._requests.config_above(path) else node

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if report.passed and collector is collector.session:
            report.result += self._named
        elif report.passed and isinstance(collector, pytest.Directory):
            report.result[:] = self._with_lit_tests(collector, report.result)
        return report

    def pytest_collection_finish(self) -> None:
        output = getattr(self._config, "workeroutput", None)
        if output is not None:
            output["lit_left_alone"] = sorted(self._left_alone)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._left_alone.update(getattr(node, "workeroutput", {}).get("lit_left_alone", ()))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._left_alone:
            names = ", ".join(sorted(self._left_alone))
            terminalreporter.write_line(
                f"litcheck: lit suites left alone: {names}. To run one, give its path or add it to testpaths."
            )

    def _with_lit_tests(
        self, folder: pytest.Directory, children: list[pytest.Item | pytest.Collector]
    ) -> list[pytest.Item | pytest.Collector]:
        config_file = self._requests.config_above(folder.path)
        if config_file is None:
            return children
        if self._requests.covers(folder.path) or ("_tree" in vars(self) and self._tree.has_entered(folder.path)):
            return self._tree.children(folder, children)
        start = self._config.invocation_params.dir
        is_walked = self._config.args_source is pytest.Config.ArgsSource.INVOCATION_DIR and folder.path.is_relative_to(
            start
        )
        if is_walked and not config_file.endswith(".toml"):
            root = Path(config_file).parent
            self._left_alone.add((root.relative_to(start) if root.is_relative_to(start) else root).as_posix())
        return children

    @cached_property
    def _tree(self) -> Tree:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)  # What is imported and collected lives to the end.
        from litcheck.plugin.running import Running
        from litcheck.plugin.tree import Tree

        running = Running(self._config, self._settings)
        self._config.pluginmanager.register(running, "litcheck-running")
        return Tree(self._config, self._requests, running)
