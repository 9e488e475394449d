"""Whether a test should run, and whether it should fail."""

import os
from collections.abc import Collection

from litcheck.lit.options import Options
from litcheck.lit.results import Code, Result
from litcheck.lit.script.directives import Script, expects_failure, unsupported_reason
from litcheck.lit.suite import Test

UNSUPPORTED_FOLDER = "Test is unsupported"


def is_listed(test: Test, names: Collection[str]) -> bool:
    return test.name in names or test.path_in_suite in names or test.path_in_suite.replace("/", os.sep) in names


def should_fail(test: Test, options: Options, script: Script | None = None) -> bool:
    if is_listed(test, options.xfail_not):
        return False
    return is_listed(test, options.xfail) or bool(script and expects_failure(script, test.config.available_features))


def left_out(test: Test, options: Options, script: Script | None = None) -> Result | None:
    """The result of a test that is not to be run."""
    if test.config.unsupported:
        return test.result(Code.UNSUPPORTED, UNSUPPORTED_FOLDER)
    if options.exclude_xfail and should_fail(test, options, script):
        return test.result(Code.EXCLUDED, "excluding XFAIL tests")
    reason = script and (unsupported_reason(script, test.config.available_features) or outside_limit(script, test))
    return test.result(Code.UNSUPPORTED, reason) if reason else None


def outside_limit(script: Script, test: Test) -> str | None:
    """With `limit_to_features`, only tests that need one of those features run."""
    limit = set(test.config.limit_to_features)
    needs = Script(script.path, requires=script.requires)
    if limit and not unsupported_reason(needs, set(test.config.available_features) - limit):
        return f"Test does not require any of the features specified in limit_to_features: {', '.join(sorted(limit))}"
    return None


def as_expected(result: Result, should_fail: bool) -> Result:
    if should_fail and result.code is Code.FAIL:
        result.code = Code.XFAIL
    elif should_fail and result.code is Code.PASS:
        result.code = Code.XPASS
        result.output = f"{result.source_path}: this test is expected to fail, but it passed\n{result.output}"
    return result
