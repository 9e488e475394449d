"""pytest's main process: instructs the workers, then applies the gate and writes the page, annotations and hints."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pytest

from litcheck.plugin.options import Settings
from litcheck.plugin.requests import Requests

if TYPE_CHECKING:
    from litcheck.lit.report.baseline import Baseline


class Controller:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.facts: list[dict[str, Any]] = []  # from each process that ran lit tests
        self._config = config
        self._settings = settings
        self._baseline = _checked_baseline(config, settings) if settings != Settings() else None
        self._results: list[dict[str, Any]] = []
        self._closing_lines: list[str] = []
        self._workers_have_lit_tests = False
        self._piles = 0

    def orders(self) -> dict[str, Any]:
        """What a process that runs tests needs to know. A remote one need not have the baseline file."""
        known = [tuple(entry) for entry in self._baseline.entries] if self._baseline else []
        return {"known": known, "root": os.path.realpath(self._config.rootpath), "piles": self._piles}

    def pytest_sessionstart(self) -> None:
        """Suites get work stealing, longest test first, unless the user chose a way to share or order the tests."""
        config, option = self._config, self._config.option
        workers = getattr(option, "numprocesses", None)
        arguments = [*config.invocation_params.args, *config.getini("addopts"), os.environ.get("PYTEST_ADDOPTS", "")]
        if not workers or option.dist != "load" or any(word in str(arguments) for word in ("--dist", "--maxsched")):
            return
        requests = Requests(config)
        paths = [requests.path_of(argument) for argument in config.args]
        if paths and all(requests.config_above(path if path.is_dir() else path.parent) for path in paths):
            option.dist = "worksteal"
            # Every worker must arrive at the same order, also one that replaces another after files were updated.
            is_free = not any(getattr(option, name, False) for name in ("failedfirst", "newfirst", "stepwise"))
            self._piles = len(option.tx) if is_free and not self._settings.update_checks else 0

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["litcheck"] = self.orders()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        if not self._workers_have_lit_tests and any("::" not in nodeid for nodeid in ids):
            from litcheck.plugin.relay import Receiver

            self._workers_have_lit_tests = True
            self._config.pluginmanager.register(Receiver(self._config))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        spec = node.gateway.spec
        if text := getattr(node, "workeroutput", {}).pop("litcheck", None):
            self.facts.append(json.loads(text) | ({} if spec.popen else {"timings": [], "starts": []}))
        # xdist would reconnect to a dead socket worker and abort the run; this makes its replacement a local one.
        if error and spec.socket and self._workers_have_lit_tests:
            self._closing_lines.append(f"The worker at {spec.socket} died; a local one took over.")
            spec.popen = True
            spec.socket = spec.installvia = spec.chdir = None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when != "call":
            return
        if hasattr(report, "lit_result"):
            self._results.append(report.lit_result)
        if hasattr(report, "lit_updated"):
            self._closing_lines.append(f"updated: {report.nodeid}")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._config.option.collectonly or not (
            self.facts or self._results or self._baseline or self._settings.html
        ):
            return
        from litcheck.lit.errors import LitError
        from litcheck.lit.history import History

        History().record(row for facts in self.facts for row in facts["timings"])
        try:
            self._report()
            if self._baseline:
                self._apply_gate(self._baseline)
        except (LitError, OSError) as error:
            self._closing_lines.append(f"litcheck: error: {error}")
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for line in self._closing_lines:
            terminalreporter.write_line(line)

    def _report(self) -> None:
        if starts := [script for facts in self.facts for script in facts["starts"]]:
            from litcheck.lit.report.warm_hint import warm_hint

            seconds = sum(abs(row[2]) for facts in self.facts for row in facts["timings"])
            verbose = self._config.get_verbosity() > 0
            self._closing_lines += filter(None, [warm_hint(starts, seconds, "--lit-warm", verbose)])
        if self._results or self._settings.html:
            from litcheck.lit.report.annotations import annotations
            from litcheck.lit.results import Result

            results = [Result.from_plain(plain) for plain in self._results]
            self._closing_lines += annotations(results)
            if self._settings.html:
                from litcheck.lit.report.html_report import write_html

                write_html(results, self._config.invocation_params.dir / self._settings.html)

    def _apply_gate(self, baseline: Baseline) -> None:
        from litcheck.lit.errors import LitError
        from litcheck.lit.report.baseline import Entry, SuiteKey
        from litcheck.lit.report.gate import gap_in_run
        from litcheck.lit.results import code_named

        gated = [facts for facts in self.facts if "codes" in facts]
        codes = {Entry(root, name): code_named(*code) for facts in gated for root, name, code in facts["codes"]}
        if gap := gap_in_run(max((facts["chosen"] for facts in gated), default=0), codes.values()):
            raise LitError(gap)
        if self._settings.write_baseline:
            self._closing_lines.append(baseline.write({SuiteKey(*key) for key in gated[0]["suites"]}, codes))


def _checked_baseline(config: pytest.Config, settings: Settings) -> Baseline | None:
    """Refuses bad options before any worker starts."""
    from litcheck.lit.errors import LitError

    if settings.write_baseline and not settings.baseline:
        raise pytest.UsageError("--lit-write-baseline needs --lit-baseline FILE")
    if not 0 <= (settings.timeout or 0) < 1e8:
        raise pytest.UsageError("--lit-timeout needs a number of seconds from 0 up")
    try:
        if settings.toolchain:
            from litcheck.toolchains import load_toolchain

            load_toolchain(settings.toolchain)
        if not settings.baseline:
            return None
        from litcheck.lit.report.baseline import Baseline

        return Baseline(str(config.invocation_params.dir / settings.baseline), settings.write_baseline)
    except LitError as error:
        raise pytest.UsageError(str(error)) from None
