"""`litcheck update`: arguments, progress and exit code."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from litcheck.lit.errors import LitError
from litcheck.lit.options import parse_names, parse_params
from litcheck.lit.process.pool import WorkerDied, run_parallel
from litcheck.lit.session import Options, Session
from litcheck.lit.suite import Test
from litcheck.review.totals import Totals
from litcheck.update.kinds import BUILT_IN, kind_named
from litcheck.update.options import add_format_flags
from litcheck.update.request import Request, Status, Update
from litcheck.update.selection import add_selection_flags, select_tests
from litcheck.update.testfile import printable, shown
from litcheck.update.updater import update


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="litcheck update", description="Regenerate the checks in test files.")
    add_selection_flags(parser)
    add = parser.add_argument
    add("--kind", help=f"{', '.join(BUILT_IN)} or a project's own; by default the NOTE or the RUN lines decide")
    add("--check", action="store_true", help="write nothing; print a diff and exit 1 if checks are stale")
    add("--diff", action="store_true", help="print what the update changes")
    add("--force", "--force-update", action="store_true", help="overwrite hand-written checks and ignore conflicts")
    add("-u", "--update-only", action="store_true", help="skip files that have no generated checks")
    add("--toolchain", help="what opt and llc mean; by default the suite decides")
    add("--warm", action="append", default=[], metavar="TOOL,...", help="start these tools once, then fork; or `all`")
    add(
        "--path", "--llvm-bin", action="append", default=[], metavar="FOLDER", help="put this folder on the tests' PATH"
    )
    binaries = ("--opt-binary", "--llc-binary", "--llvm-mc-binary", "--llvm-mca-binary")
    add("--tool-binary", *binaries, default="", metavar="FILE", help="run this as the tool")
    add("-j", "--workers", type=int, default=os.cpu_count() or 1, metavar="N", help="the number of processes")
    add("-v", "--verbose", action="store_true", help="also list the files that do not change")
    add_format_flags(parser)
    return parser


def main(argv: list[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    folders = [os.path.abspath(folder) for folder in arguments.path]
    warm, params = parse_names(arguments.warm), parse_params(arguments.param)
    options = Options(arguments.toolchain, warm, params, path=folders, build=arguments.build)
    totals: Counter[Status] = Counter()
    reviewed = Totals()
    try:
        with Session(options) as session:
            for test, result, changes in _update_all(session, arguments):
                totals[result.status] += 1
                reviewed += changes
                _report(test, result, arguments.verbose)
    except LitError as error:
        print(f"litcheck update: error: {error}", file=sys.stderr)
        return 2
    print(", ".join(f"{totals[status]} {status.value}" for status in Status if totals[status]), file=sys.stderr)
    if totals[Status.UPDATED] or totals[Status.STALE]:
        print(reviewed, file=sys.stderr)
    return 1 if totals[Status.FAILED] or totals[Status.STALE] else 0


def _update_all(session: Session, arguments: argparse.Namespace) -> Iterator[tuple[Test, Update, Totals]]:
    tests = select_tests(session.discovery, arguments)
    jobs = max(arguments.workers, 1)
    binary = arguments.tool_binary
    request = Request(
        kind=arguments.kind and kind_named(arguments.kind).name,
        flags=vars(arguments),
        tool_binary=os.path.abspath(binary) if os.path.dirname(binary) else binary,
        force=arguments.force,
        check=arguments.check,
        diff=arguments.diff,
        only_generated=arguments.update_only,
        jobs=max(jobs // len(tests), 1),
    )

    def update_one(test: Test) -> tuple[Update, Totals]:
        try:
            result = update(session, test, replace(request, is_named=tests[test]))
        except LitError as error:
            return Update(Status.FAILED, [str(error)]), Totals()
        return replace(result, before=b"", after=b""), _reviewed(test, result)

    if min(jobs, len(tests)) == 1:
        yield from ((test, *update_one(test)) for test in tests)
        return
    # The largest go first, so that no worker is left with a long one at the end.
    by_size = sorted(tests, key=lambda test: -os.path.getsize(test.source_path))
    for test, result in run_parallel(update_one, by_size, jobs, at_exit=session.close):
        if isinstance(result, WorkerDied):
            result = Update(Status.FAILED, [f"{shown(test.source_path)}: {result}"]), Totals()
        yield test, *result


def _reviewed(test: Test, result: Update) -> Totals:
    if result.before == result.after:
        return Totals()
    from litcheck.review.changes import compare

    return Totals.of(compare(test.source_path, result.before, result.after))


def _report(test: Test, result: Update, verbose: bool) -> None:
    severity = "ERROR" if result.status is Status.FAILED else "WARNING"
    for message in result.messages:
        print(f"{severity}: {printable(message)}", file=sys.stderr)
    print(printable(result.diff), end="")
    if verbose or result.status is Status.UPDATED:
        print(f"{result.status.value}: {printable(shown(test.source_path))}")
    sys.stdout.flush()  # In a log of both streams, later messages and the totals must follow this.
