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
    add("--build", type=os.path.abspath, metavar="DIR", help="the build tree, for paths in the source tree")
    add("--no-config", action="store_true", help="treat the named files as if they were in no suite")


def select_tests(discovery: Discovery, arguments: argparse.Namespace) -> dict[Test, bool]:
    """Each test once, and whether it was named itself rather than found in a folder."""
    selected: dict[str, tuple[Test, bool]] = {}
    for path in arguments.paths:
        if arguments.no_config and os.path.isdir(path):
            raise LitError(f"{path}: with --no-config, name files rather than a folder")
        tests = [discovery.lone_test(path)] if arguments.no_config else _scripts_named(discovery, path)
        if not tests:
            raise LitError(f"{path}: no tests here; a folder needs a lit config or [tool.litcheck], or name its files")
        for test in tests:
            key = os.path.realpath(test.source_path)
            is_named = not os.path.isdir(path) and os.path.basename(path) == os.path.basename(test.source_path)
            if is_named or key not in selected:
                selected[key] = test, is_named
    return dict(selected.values())


def _scripts_named(discovery: Discovery, path: str) -> list[Test]:
    try:
        tests = discovery.tests_named(path, any_file=True)
    except LitError as error:
        if not os.path.isfile(path):
            raise
        advice = "If this config needs a build tree, name it with --build DIR, or add --no-config."
        raise LitError(f"{error}\n{advice}") from None
    return [test for test in tests if test.is_script]
