"""What a test's RUN lines do with the test's own text."""

import os
import re

from litcheck.calls import Words, commands_of, filecheck_calls, run_lines_anywhere
from litcheck.lit.script.directives import Script
from litcheck.lit.suite import Test

_TEXT_TOOL = re.compile(r"sed|[ef]?grep|[gm]?awk|perl")
_SCRIPT = re.compile(r".*\.(?:py|sh|pl)|%?(?:python[\d.]*|(?:ba)?sh|perl)(?:\.exe)?|%\{python\}|%\{?\w*check.*")


class Usage:
    def __init__(self, script: Script, test: Test) -> None:
        run_lines = run_lines_anywhere(script, test)
        calls = list(filecheck_calls(run_lines))
        self.check_prefixes = {prefix for call in calls for prefix in call.options.check_prefixes}
        comments = {prefix for call in calls for prefix in call.options.comment_prefixes}
        self.comment_prefixes = {"COM", "RUN", *comments}
        # Prefixes of the lower-case `filecheck`, whose regexes are Python's.
        self.python_prefixes = {
            prefix for call in calls if "filecheck" in call.launcher[-1] for prefix in call.options.check_prefixes
        }
        self.expects_failure = any("not" in call.launcher for call in calls)
        pipelines = [commands for line in run_lines for commands in commands_of(line.text)]
        name = os.path.basename(test.source_path)
        # Prefixes that no RUN line shows may be in use.
        self.is_open = any(call.is_open for call in calls) or any(_wraps(each, name) for each in pipelines)
        self._edits = " ".join(
            " ".join(words[1:]) for commands in pipelines for words in commands if _runs(words[:1], _TEXT_TOOL)
        )

    def is_tag(self, word: str) -> bool:
        """Whether sed or its like picks lines by this word."""
        return word in self._edits and re.search(rf"(?<![A-Z0-9]){re.escape(word)}(?![\w-])", self._edits) is not None


def _runs(words: Words, program: re.Pattern[str]) -> bool:
    return any(program.fullmatch(os.path.basename(word)) for word in words)


def _wraps(commands: list[Words], name: str) -> bool:
    """Whether a script is given the test, and nothing in sight checks what it prints."""
    if any("filecheck" in word.lower() for words in commands[1:] for word in words[:1]):
        return False
    return any(_runs(words[:3], _SCRIPT) and any(word.endswith(name) for word in words) for words in commands)
