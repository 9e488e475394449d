"""The tests that paths on a command line name."""

import argparse
import os

from litcheck.lit.discovery import Discovery
from litcheck.lit.errors import LitError
from litcheck.lit.suite import Test


def add_selection_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a test, or a folder of a suite")
    add("-D", "--param", action="append", default=[], metavar="NAME=VALUE", help="a parameter for the lit config")
    add("--no-config", action="store_true", help="treat the named files as if they were in no suite")


def select_tests(discovery: Discovery, arguments: argparse.Namespace) -> dict[Test, bool]:
    """Each test once, and whether it was named itself rather than found in a folder."""
    selected: dict[str, tuple[Test, bool]] = {}
    for path in arguments.paths:
        if not os.path.isdir(path):
            test = discovery.lone_test(path) if arguments.no_config else _named_test(discovery, path)
            selected[os.path.realpath(test.source_path)] = test, True
            continue
        if arguments.no_config:
            raise LitError(f"{path}: with --no-config, name files rather than a folder")
        tests = [test for test in discovery.tests_in(path) if os.path.isfile(test.source_path)]
        if not tests:
            raise LitError(f"{path}: no tests here; a folder needs a lit config or [tool.litcheck], or name its files")
        for test in tests:
            selected.setdefault(os.path.realpath(test.source_path), (test, False))
    return dict(selected.values())


def _named_test(discovery: Discovery, path: str) -> Test:
    try:
        return discovery.test_for(path)
    except LitError as error:
        if not os.path.isfile(path):
            raise
        advice = "If this config needs a build tree, give the test's path in that tree, or add --no-config."
        raise LitError(f"{error}\n{advice}") from None
