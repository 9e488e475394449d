"""What a test's RUN lines do with the test's own text."""

from litcheck.calls import filecheck_calls, run_lines_anywhere
from litcheck.lit.script.directives import Script
from litcheck.lit.suite import Test


class Usage:
    def __init__(self, script: Script, test: Test) -> None:
        calls = list(filecheck_calls(run_lines_anywhere(script, test)))
        self.check_prefixes = {prefix for call in calls for prefix in call.options.check_prefixes}
        comments = {prefix for call in calls for prefix in call.options.comment_prefixes}
        self.comment_prefixes = {"COM", "RUN", *comments} - self.check_prefixes
        # Prefixes of the lower-case `filecheck`, whose regexes are Python's.
        self.python_prefixes = {
            prefix for call in calls if "filecheck" in call.launcher[-1] for prefix in call.options.check_prefixes
        }
        self.expects_failure = any("not" in call.launcher for call in calls)
