"""The tests that paths on a command line name."""

import os
from collections.abc import Sequence

from litcheck.lit.discovery import Discovery
from litcheck.lit.errors import LitError
from litcheck.lit.suite import Test


def select_tests(discovery: Discovery, paths: Sequence[str]) -> dict[Test, bool]:
    """Each test once, and whether it was named itself rather than found in a folder."""
    selected: dict[str, tuple[Test, bool]] = {}
    for path in paths:
        if not os.path.isdir(path):
            selected[os.path.realpath(path)] = discovery.test_for(path), True
            continue
        tests = [test for test in discovery.tests_in(path) if os.path.isfile(test.source_path)]
        if not tests:
            raise LitError(f"{path}: no tests here; a folder needs a lit config or [tool.litcheck], or name its files")
        for test in tests:
            selected.setdefault(os.path.realpath(test.source_path), (test, False))
    return dict(selected.values())
