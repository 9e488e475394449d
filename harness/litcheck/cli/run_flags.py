"""The flags of `litcheck run`: lit's, and a few more."""

import argparse
import os
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from litcheck.lit.compat.util import usable_core_count
from litcheck.lit.options import Options, parse_names, parse_params
from litcheck.lit.results import LIT_VERSION, STANDARD_CODES, Code
from litcheck.update import has_generated_checks, update_test

_AMOUNTS = ("off", "failed", "all")
_SHARED_OUT = 16  # in place of the number of cores, where several machines must cut a program into the same shards


def parse_flags(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="litcheck run", description="Runs lit test suites.", fromfile_prefix_chars="@"
    )
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a test, or a folder of tests or suites")
    parser.add_argument("--version", action="version", version=f"lit {'.'.join(map(str, LIT_VERSION))} (litcheck)")
    _add_execution(parser.add_argument_group("execution").add_argument)
    _add_selection(parser.add_argument_group("selection").add_argument)
    _add_output(parser.add_argument_group("output").add_argument)
    _add_reports(parser.add_argument_group("reports and the gate").add_argument)
    try:
        extra = shlex.split(os.environ.get("LIT_OPTS", ""))
    except ValueError as error:
        parser.error(f"LIT_OPTS: {error}")
    flags = parser.parse_intermixed_args([*argv, *extra])
    if (flags.num_shards is None) != (flags.run_shard is None):
        parser.error("--num-shards and --run-shard must be used together")
    if flags.num_shards and flags.run_shard > flags.num_shards:
        parser.error("--run-shard must be between 1 and --num-shards (inclusive)")
    if flags.update_tests and (flags.no_execute or flags.baseline):
        parser.error("--update-tests cannot be used with --no-execute or --baseline")
    if flags.write_baseline and not flags.baseline:
        parser.error("--write-baseline needs --baseline FILE")
    if flags.watch and (flags.write_baseline or flags.num_shards):
        parser.error("--watch cannot be used with --write-baseline or shards")
    return flags


def options_of(flags: argparse.Namespace) -> Options:
    return Options(
        toolchain=flags.toolchain,
        warm=parse_names(flags.warm),
        track_sources=flags.watch,
        warm_check=flags.warm_check,
        params=parse_params(flags.params),
        timeout=flags.timeout,
        path=[os.path.abspath(folder) for folder in flags.path],
        config_prefix=flags.config_prefix,
        retries=flags.max_retries_per_test,
        xfail=flags.xfail.split(";"),
        xfail_not=flags.xfail_not.split(";"),
        exclude_xfail=flags.exclude_xfail,
        execute=not flags.no_execute,
        log_passes=flags.test_output == "all" or flags.output is not None,
        diagnostic_level=flags.diagnostic_level or ("error" if flags.quiet else "note"),
        can_regenerate=has_generated_checks,
        build=flags.build,
        order=flags.order,
        # A crash that a baseline lets through must not hide the other cases of its shard.
        gtest_unit="case" if flags.baseline else "shard" if flags.gtest_sharding else "program",
        gtest_workers=_SHARED_OUT if flags.num_shards else usable_core_count(),
        per_test_coverage=flags.per_test_coverage,
        update_tests=flags.update_tests,
        regenerate=update_test,
    )


def _add_execution(add: Callable[..., Any]) -> None:
    jobs = os.environ.get("LIT_MAX_WORKERS", usable_core_count())
    add("-j", "--threads", "--workers", dest="jobs", type=_positive, default=jobs, metavar="N", help="workers")
    add("-D", "--param", dest="params", action="append", default=[], metavar="NAME=VALUE", help="for lit_config.params")
    add("--toolchain", metavar="NAME", help="what opt and llc mean: path, wavecc, llvmlite or another installed one")
    add("--watch", action="store_true", help="stay, and rerun the tests whose file, input or tool changes")
    add("--warm", action="append", default=[], metavar="TOOL,...", help="start these tools once, then fork; or `all`")
    add("--warm-check", action="store_true", help="run each test cold and warm, and name those whose verdict differs")
    add("--path", action="append", default=[], metavar="FOLDER", help="put this folder on the tests' PATH")
    add("--config-prefix", default="lit", metavar="NAME", help="read NAME.cfg.py instead of lit.cfg.py")
    add("--timeout", type=_seconds, metavar="SECONDS", help="the limit for each test; 0 is none")
    add("--max-retries-per-test", type=_positive, default=0, metavar="N", help="retry a test that fails")
    add("--max-failures", type=_positive, metavar="N", help="stop after this many failures")
    add("--max-time", type=_seconds, metavar="SECONDS", help="skip the tests that have not finished by then")
    add("--no-execute", action="store_true", help="run nothing; with -a, print the expanded RUN lines")
    add("--ignore-fail", action="store_true", help="exit with 0 even if tests fail")
    add("--allow-empty-runs", action="store_true", help="exit with 0 if the filters leave no test")
    add("--build", type=os.path.abspath, metavar="DIR", help="the build tree, for paths in the source tree")
    add("--gtest-sharding", action=argparse.BooleanOptionalAction, default=True, help="split GoogleTest programs")
    add("--per-test-coverage", action="store_true", help="give each RUN line its own LLVM_PROFILE_FILE")
    add("--update-tests", action="store_true", help="regenerate a failed test's checks, or the file that diff expects")
    add("--debug", action="store_true", help=argparse.SUPPRESS)


def _add_selection(add: Callable[..., Any]) -> None:
    given = os.environ.get
    add("--filter", type=_regex, default=given("LIT_FILTER"), metavar="REGEX", help="run only tests whose name matches")
    add("--filter-out", type=_regex, default=given("LIT_FILTER_OUT"), metavar="REGEX", help="leave those out instead")
    add("--filter-failed", action="store_true", help="run only the tests that failed last time")
    add("--xfail", default=given("LIT_XFAIL", ""), metavar="A;B", help="expect these tests to fail")
    add("--xfail-not", default=given("LIT_XFAIL_NOT", ""), metavar="A;B", help="expect these tests to pass")
    add("--exclude-xfail", action="store_true", help="leave out the tests that are expected to fail")
    add("--max-tests", type=_positive, metavar="N", help="run at most this many")
    add("--order", choices=("lexical", "random", "smart"), default="smart", help="smart: failed and slow tests first")
    add("--shuffle", dest="order", action="store_const", const="random", help=argparse.SUPPRESS)
    add("-i", "--incremental", dest="order", action="store_const", const="smart", help=argparse.SUPPRESS)
    add("--num-shards", type=_positive, default=given("LIT_NUM_SHARDS"), metavar="M", help="split the tests M ways")
    add("--run-shard", type=_positive, default=given("LIT_RUN_SHARD"), metavar="N", help="and run part N, from 1")
    add("--shard-times", action="append", default=[], metavar="FILE", help="balance the shards by this report from -o")


def _add_output(add: Callable[..., Any]) -> None:
    log = {"dest": "test_output", "action": "store_const"}
    add("--test-output", choices=_AMOUNTS, help="whose whole log to print")
    add("-v", "--verbose", "-vv", "--echo-all-commands", **log, const="failed", help="print the log of each failure")
    add("-a", "--show-all", **log, const="all", help="print the log of every test")
    add("-s", "--succinct", action="store_true", help="print only the failures, each with its cause")
    add("-q", "--quiet", action="store_true", help="only name the failures, with no notes or warnings")
    add("--print-result-after", choices=_AMOUNTS, help="whose name and result to print")
    add("--progress-bar", action=argparse.BooleanOptionalAction, default=True, help="on a terminal")
    add("--terse-summary", action=argparse.BooleanOptionalAction, help="count only the failures")
    add("--diagnostic-level", choices=("error", "warning", "note"), help="which of the configs' messages to print")
    for code in STANDARD_CODES:
        if code is Code.XPASS or not code.is_failure:
            listing = {"dest": "listed", "action": "append_const", "const": code, "default": []}
            add(f"--show-{code.name.lower()}", **listing, help=f"list the {code.name} tests")
    add("--time-tests", action="store_true", help="list the slowest tests")
    add("--skip-test-time-recording", action="store_true", help="do not write .lit_test_times.txt")
    add("--show-suites", action="store_true", help="list the suites and exit")
    add("--show-tests", action="store_true", help="list the tests and exit")
    add("--show-used-features", action="store_true", help="list the features that the tests mention and exit")
    add("-r", "--relative-paths", action="store_true", help="list tests in the summary by their paths from here")


def _add_reports(add: Callable[..., Any]) -> None:
    add("-o", "--output", type=Path, metavar="FILE", help="write the results as JSON")
    add("--xunit-xml-output", type=Path, metavar="FILE", help="write the results as JUnit XML")
    add("--resultdb-output", type=Path, metavar="FILE", help="write the results for LUCI's ResultDB")
    add("--time-trace-output", type=Path, metavar="FILE", help="write when each test ran, for a trace viewer")
    add("--use-unique-output-file-name", action="store_true", help="put random letters into these files' names")
    add("--html", type=Path, metavar="FILE", help="write the results as one web page")
    add("--report-failures-only", action="store_true", help="leave the other tests out of JSON and XML")
    add("--baseline", metavar="FILE", help="let these known failures through; fail if one passes or nothing runs")
    add("--write-baseline", action="store_true", help="write this run's failures to the baseline")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"requires positive integer, but found '{text}'")
    return int(text)


def _seconds(text: str) -> float:
    if not 0 <= float(text) < 1e8:
        raise argparse.ArgumentTypeError(f"requires a number of seconds from 0 up, but found '{text}'")
    return float(text)


def _regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"invalid regular expression '{text}': {error}") from None
