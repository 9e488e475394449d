"""How a test's RUN lines call FileCheck, on any machine."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from litcheck.filecheck.options import UsageError, parse_options
from litcheck.lit.errors import LitError
from litcheck.lit.script.directives import Script
from litcheck.lit.script.substitutions import expand
from litcheck.lit.shell.syntax import parse_shell, pipelines
from litcheck.lit.suite import Test
from litcheck.update.steps import FILECHECK, prefix_flags, with_features


@dataclass
class FileCheckCalls:
    check_prefixes: set[str] = field(default_factory=set)
    comment_prefixes: set[str] = field(default_factory=lambda: {"COM", "RUN"})
    # Prefixes of the lower-case `filecheck`, whose regexes are Python's.
    python_prefixes: set[str] = field(default_factory=set)
    expects_failure: bool = False

    def add(self, words: Sequence[str], position: int) -> None:
        """Record a command in which `words[position]` is FileCheck."""
        options = parse_options([*prefix_flags(words[position + 1 :]), "checks"])
        self.check_prefixes.update(options.check_prefixes)
        self.comment_prefixes.update(options.comment_prefixes)
        if "filecheck" in words[position]:
            self.python_prefixes.update(options.check_prefixes)
        self.expects_failure |= "not" in words[:position]


def filecheck_calls(test: Test, script: Script) -> FileCheckCalls:
    calls = FileCheckCalls()
    for text in _commands_anywhere(test, script):
        for words, position in _mentions_of_filecheck(text):
            # Bad flags fail the test loudly, so they are no finding.
            with contextlib.suppress(UsageError):
                calls.add(words, position)
    calls.comment_prefixes -= calls.check_prefixes
    return calls


def _commands_anywhere(test: Test, script: Script) -> set[str]:
    """The RUN lines with no feature of their `%if`s, with each one alone, and with all."""
    conditions = re.findall(r"%if (.*?)%\{", " ".join(line.text for line in script.run_lines))
    features = set(re.findall(r"[-+=.\w]+", " ".join(conditions)))
    machines = [set(), features, *({feature} for feature in features)] if features else [features]
    return {line.text for machine in machines for line in expand(script, with_features(test, machine))}


def _mentions_of_filecheck(text: str) -> Iterator[tuple[Sequence[str], int]]:
    """Wherever FileCheck is named: after `not` or `env`, inside `sh -c '...'`, or as a substitution."""
    if "filecheck" not in text.lower():
        return
    try:
        commands = [command.words for pipeline in pipelines(parse_shell(text)) for command in pipeline.commands]
    except LitError:
        commands = [tuple(part.split()) for part in text.split("|")]  # Syntax that only an external shell knows.
    for words in commands:
        for position, word in enumerate(words):
            if FILECHECK.fullmatch(word.lstrip("%")):
                yield words, position
            elif "|" in word and word != text:
                yield from _mentions_of_filecheck(word)
