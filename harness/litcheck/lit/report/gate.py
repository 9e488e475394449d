"""The gate: a baseline's failures are let through, while new failures, new passes and runs with gaps are not."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from litcheck.lit.errors import LitError
from litcheck.lit.report.baseline import Entry, SuiteKey, meanings
from litcheck.lit.results import Code, Result

if TYPE_CHECKING:
    from litcheck.lit.suite import Test


class Gate:
    """A baseline's entries, matched with the suites of one run."""

    def __init__(self, entries: Iterable[Entry], tests: Iterable[Test], will_write: bool) -> None:
        self._will_write = will_write
        suites = {test.suite for test in tests}
        self._keys = {suite: SuiteKey(os.path.realpath(suite.source_root), suite.config.name) for suite in suites}
        self.suites = set(self._keys.values())
        if len(self.suites) < len(suites):
            raise LitError(
                "two suites have the same name and source folder, so give each a baseline and a run of its own"
            )
        self._known: set[Entry] = set()
        for entry in entries:
            found = meanings(entry, self.suites)
            if len(found) > 1 and not will_write:
                folders = " or ".join(sorted(test.root for test in found))
                raise LitError(f"the baseline does not say whether '{entry.name}' is in {folders}; write it again")
            self._known.update(found)

    def entry_of(self, test: Test) -> Entry:
        return Entry(self._keys[test.suite].root, test.name)

    def knows(self, test: Test) -> bool:
        return self.entry_of(test) in self._known

    def judged(self, test: Test, result: Result) -> Result:
        """XFAIL for a failure that is or will be listed, and XPASS for a listed test that passes."""
        if result.code.is_failure and (self._will_write or self.knows(test)):
            return replace(result, code=Code.XFAIL)
        if result.code in (Code.PASS, Code.FLAKYPASS) and self.knows(test) and not self._will_write:
            remark = f"{result.source_path}: this test now passes; remove '{result.name}' from the baseline\n"
            return replace(result, code=Code.XPASS, output=remark + result.output)
        return result


def gap_in_run(chosen: int, codes: Collection[Code]) -> str | None:
    """Why a run cannot pass the gate whatever its verdicts are. Of `chosen` tests, these were started."""
    if not any(code.was_executed for code in codes):
        return "the run executed no test, so it cannot pass the baseline gate"
    if left_out := chosen - len(codes):
        return f"the run left out {left_out} of its {chosen} tests, so it cannot pass the baseline gate"
    return None
