"""`litcheck audit`: arguments, findings and exit code."""

import argparse
import sys

from litcheck.audit import audit
from litcheck.lit.errors import LitError
from litcheck.lit.options import Options, parse_names, parse_params
from litcheck.lit.session import Session
from litcheck.update.selection import add_selection_flags, select_tests
from litcheck.update.testfile import printable, shown


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="litcheck audit", description="Find checks that never run or cannot fail.")
    add_selection_flags(parser)
    parser.add_argument(
        "--check-prefixes",
        "--check-prefix",
        action="append",
        default=[],
        metavar="PREFIX,...",
        help="prefixes with which other tests read these files",
    )
    return parser


def main(argv: list[str]) -> int:
    parser = _parser()
    arguments = parser.parse_intermixed_args(argv)
    prefixes = parse_names(arguments.check_prefixes)
    if bad := [prefix for prefix in prefixes if not prefix.replace("-", "_").isidentifier()]:
        parser.error(f"'{bad[0]}' is not a prefix")
    try:
        with Session(Options(params=parse_params(arguments.param), build=arguments.build)) as session:
            tests = select_tests(session.discovery, arguments)
    except LitError as error:
        return _complain(error)
    status = 0
    for test in tests:
        path = shown(test.source_path)
        try:
            for finding in audit(test, path, prefixes):
                print(printable(f"{path}:{finding.line}: {finding.message}; {finding.fix}"))
                status = max(status, 1)
        except LitError as error:
            status = _complain(error)
    return status


def _complain(error: LitError) -> int:
    print(printable(f"litcheck audit: error: {error}"), file=sys.stderr)
    return 2
