"""Runs lit tests in the pytest process that collected them, and tells the main process what came of it."""

from __future__ import annotations

import gc
import json
import os
from collections.abc import Generator
from dataclasses import astuple
from typing import TYPE_CHECKING, Any

import pytest

from litcheck.lit.errors import LitError
from litcheck.lit.history import History, timing
from litcheck.lit.options import Options, parse_names, parse_params
from litcheck.lit.results import Code, Result
from litcheck.lit.session import Session
from litcheck.lit.suite import Test
from litcheck.plugin import scheduling
from litcheck.plugin.nodes import LitItem
from litcheck.plugin.options import Settings
from litcheck.plugin.relay import Sender
from litcheck.update import has_generated_checks, update_test

if TYPE_CHECKING:
    from litcheck.lit.report.gate import Gate


_MANY_TESTS = 1000


class Running:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self._config = config
        self._settings = settings
        self._controller: Any = config.pluginmanager.get_plugin("litcheck-controller")  # None in a worker
        self._worker = vars(config)  # xdist gives a worker's config `workerinput` and `workeroutput`
        self._orders: dict[str, Any] = (
            self._controller.orders() if self._controller else self._worker["workerinput"]["litcheck"]
        )
        self._gate: Gate | None = None
        self._chosen = 0
        self._finished: dict[Test, Result] = {}
        self._updated: set[Test] = set()
        self.has_collected = False
        options = Options(
            toolchain=settings.toolchain,
            warm=parse_names(settings.warm),
            params=parse_params(settings.param),
            timeout=settings.timeout,
            build=settings.build and os.path.abspath(settings.build),
            can_regenerate=has_generated_checks,
        )
        self.session = Session(options)
        config.add_cleanup(self.session.close)

    def run(self, test: Test) -> Result:
        result = self.session.run(test)
        if self._settings.update_checks and result.code is Code.FAIL and not (self._gate and self._gate.knows(test)):
            result = self._run_updated(test) or result
        self._finished[test] = result
        return result

    def judged(self, test: Test, result: Result) -> Result:
        return self._gate.judged(test, result) if self._gate else result

    def _run_updated(self, test: Test) -> Result | None:
        try:
            if not update_test(self.session, test):
                return None
        except LitError as error:
            return test.result(Code.UNRESOLVED, f"cannot update the checks: {error}")
        self._updated.add(test)
        return self.session.run(test)

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        """A test that two arguments name runs once."""
        self.has_collected = True
        by_test = {(item.test.suite, item.test.path_in_suite): item for item in items if isinstance(item, LitItem)}
        if len(by_test) < len(items) and not self._config.option.keepduplicates:
            kept = set(map(id, by_test.values()))
            items[:] = [item for item in items if id(item) in kept or not isinstance(item, LitItem)]
        if self._settings.baseline:
            self._gate = self._open_gate([item.test for item in by_test.values()])
        yield
        tests = {item.test for item in items if isinstance(item, LitItem)}
        self._chosen = len(tests)
        if self._orders["piles"]:
            items[:] = scheduling.in_piles(items, self._orders["piles"], History())
        if not self._controller and any("::" not in item.nodeid for item in items) and Sender.is_usable(self._config):
            self._config.pluginmanager.register(Sender(self._config, LitItem))
        if len(tests) == len(items) and (not self._controller or len(by_test) > _MANY_TESTS):
            gc.freeze()  # The process is ours alone, and pytest would search all of this for garbage at its end.

    def _open_gate(self, tests: list[Test]) -> Gate:
        from litcheck.lit.report.baseline import Entry
        from litcheck.lit.report.gate import Gate

        entries = [Entry(rebased(root, *self._roots), name) for root, name in self._orders["known"]]
        try:
            return Gate(entries, tests, self._settings.write_baseline)
        except LitError as error:
            raise pytest.UsageError(str(error)) from None

    @property
    def _roots(self) -> tuple[str, str]:
        """pytest's root in the main process, and here."""
        return self._orders["root"], os.path.realpath(self._config.rootpath)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.when == "call" and isinstance(item, LitItem) and item.result:
            result = self.judged(item.test, item.result)
            if self._settings.html or result.code.is_failure:  # xdist sends a result slowly
                vars(report)["lit_result"] = result.to_plain()
            if item.test in self._updated:
                vars(report)["lit_updated"] = True
            if not result.code.was_executed:
                report.longrepr = item.test.source_path, 1, result.output  # not the place of our call of skip()
            item.result = None
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        finished = self._finished.items()
        there, here = self._roots
        facts: dict[str, Any] = {
            "timings": [timing(test, result) for test, result in finished],
            "starts": [script for result in self._finished.values() for script in result.cold_starts],
        }
        if gate := self._gate:
            entries = ((gate.entry_of(test), astuple(result.code)) for test, result in finished)
            facts["codes"] = [(rebased(root, here, there), name, code) for (root, name), code in entries]
            facts["suites"] = [(rebased(root, here, there), name) for root, name in gate.suites]
            facts["chosen"] = self._chosen
        if self._controller:
            self._controller.facts.append(facts)
        else:
            self._worker["workeroutput"]["litcheck"] = json.dumps(facts)  # quicker than xdist's own encoding


def rebased(path: str, old_root: str, new_root: str) -> str:
    """A remote worker has its checkout at a path of its own."""
    if not path or old_root == new_root:
        return path
    return os.path.normpath(os.path.join(new_root, os.path.relpath(path, old_root)))
