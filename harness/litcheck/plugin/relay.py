"""Sends a lit test's pass from an xdist worker in one message instead of five, which cost more than a small test.

The plugins of both processes still see every hook call, in the usual order.
"""

import copy
import marshal
from collections.abc import Generator
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

_ALONE = "lit_stands_for_all_phases"
_PACKED = "lit_packed"
_HOOKS = ("pytest_runtest_logstart", "pytest_runtest_logreport", "pytest_runtest_logfinish")


class Sender:
    def __init__(self, config: pytest.Config, item_type: type[pytest.Item]) -> None:
        self._config = config
        self._item_type = item_type
        plugins = config.pluginmanager
        self._links: list[Any] = [plugin for plugin in plugins.get_plugins() if hasattr(plugin, "sendevent")]
        self._local = [plugins.subset_hook_caller(name, self._links) for name in _HOOKS]

    @staticmethod
    def is_usable(config: pytest.Config) -> bool:
        """Not if the user watches tests start, or if another plugin has its own way to run them."""
        protocols = config.hook.pytest_runtest_protocol.get_hookimpls()
        runners = [hook.plugin_name for hook in protocols if not (hook.wrapper or hook.hookwrapper)]
        return runners == ["runner"] and config.option.verbose <= 0

    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        hooks = self._config.hook
        if not isinstance(item, self._item_type) or item.ihook is not hooks:
            return None
        start, log, finish = self._local
        place = {"nodeid": item.nodeid, "location": item.location}
        start(**place)
        reports = runtestprotocol(item, log=False, nextitem=nextitem)
        if len(reports) == 3 and all(report.passed and not report.sections for report in reports):
            vars(reports[1])[_ALONE] = True
            log(report=reports[0])
            hooks.pytest_runtest_logreport(report=reports[1])
            log(report=reports[2])
            finish(**place)
            return True
        for link in self._links:
            link.pytest_runtest_logstart(**place)
        for report in reports:
            hooks.pytest_runtest_logreport(report=report)
        hooks.pytest_runtest_logfinish(**place)
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_report_to_serializable(self, report: object) -> Generator[None, Any, Any]:
        data = yield
        return {_PACKED: marshal.dumps(data, 4)} if hasattr(report, _ALONE) else data


class Receiver:
    def __init__(self, config: pytest.Config) -> None:
        self._hooks = config.hook

    @pytest.hookimpl(wrapper=True)
    def pytest_report_from_serializable(self, data: dict[str, Any]) -> Generator[None, Any, Any]:
        if _PACKED in data:
            data |= marshal.loads(data.pop(_PACKED))
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, None, None]:
        if not vars(report).pop(_ALONE, False):
            return (yield)
        self._hooks.pytest_runtest_logstart(nodeid=report.nodeid, location=report.location)
        self._log_phase(report, "setup", report.start)
        yield
        self._log_phase(report, "teardown", report.stop)
        self._hooks.pytest_runtest_logfinish(nodeid=report.nodeid, location=report.location)

    def _log_phase(self, call: pytest.TestReport, when: str, time: float) -> None:
        report = copy.copy(call)
        vars(report).update(when=when, duration=0.0, start=time, stop=time)
        self._hooks.pytest_runtest_logreport(report=report)
