"""What pytest's main process does before and after the lit tests: the gate, the web page, annotations and hints."""

from typing import Any

import pytest

from litcheck.lit.errors import LitError
from litcheck.lit.report.annotations import annotations
from litcheck.lit.report.baseline import NOTHING_EXECUTED, Baseline, through_gate
from litcheck.lit.report.warm_hint import warm_hint
from litcheck.lit.results import Result
from litcheck.toolchains import load_toolchain


def check_options(config: pytest.Config) -> list[str]:
    """Refuses bad options before any worker starts, and returns the known failures."""
    option = config.option
    if option.lit_write_baseline and not option.lit_baseline:
        raise pytest.UsageError("--lit-write-baseline needs --lit-baseline FILE")
    if not 0 <= (option.lit_timeout or 0) < 1e8:
        raise pytest.UsageError("--lit-timeout needs a number of seconds from 0 up")
    try:
        load_toolchain(option.lit_toolchain or "path")
        return list(_baseline(config).entries) if option.lit_baseline else []
    except LitError as error:
        raise pytest.UsageError(str(error)) from None


def finish(
    session: pytest.Session, plain_results: list[dict[str, Any]], known_failures: list[str], seconds: float
) -> list[str]:
    """Returns the lines to print. `seconds` is the sum of all tests' times."""
    option = session.config.option
    if option.collectonly or (session.exitstatus == pytest.ExitCode.INTERRUPTED and not session.shouldstop):
        return []
    results = [Result.from_plain(plain) for plain in plain_results]
    known = set(known_failures)
    gated = [through_gate(result, known, option.lit_write_baseline) for result in results]
    lines = [*annotations(gated), *filter(None, [warm_hint(results, seconds, "--lit-warm")])]
    try:
        if option.lit_html:
            from litcheck.lit.report.html_report import write_html

            write_html(gated, option.lit_html)
        if option.lit_baseline and not any(result.code.was_executed for result in results):
            raise LitError(NOTHING_EXECUTED)
        if option.lit_write_baseline:
            lines.append(_baseline(session.config).write(results))
    except (LitError, OSError) as error:
        lines.append(f"litcheck: error: {error}")
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
    return lines


def _baseline(config: pytest.Config) -> Baseline:
    return Baseline(str(config.invocation_params.dir / config.option.lit_baseline), config.option.lit_write_baseline)
