"""How a test's RUN lines call FileCheck, on any machine, without running them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from litcheck.filecheck.options import Options, UsageError, parse_options
from litcheck.lit.errors import LitError
from litcheck.lit.script.directives import Definition, RunLine, Script
from litcheck.lit.script.substitutions import Expander, expand
from litcheck.lit.shell.syntax import parse_shell, pipelines
from litcheck.lit.suite import Test
from litcheck.update.steps import FILECHECK, prefix_flags, with_features

Words = tuple[str, ...]

_UNEXPANDED = re.compile(r"%(?![sSpt]\b|/|\d)[{a-zA-Z][\w{}-]*|\$[\w{}]+")
# As in `--test=FileCheck --test-arg=--check-prefix=A`.
_PASSED_ON = re.compile(r"^--?[\w-]+=(?=FileCheck$|--?(?:check|comment)-prefix)")
_UNKNOWN = "UNKNOWN_PREFIX"


class Call(NamedTuple):
    """`feeders` are the words of the commands whose output is checked, and `launcher` those up to FileCheck's name."""

    line: int
    feeders: Words
    launcher: Words
    options: Options
    # A substitution or a variable of the shell may bring in more prefixes.
    is_open: bool


def run_lines_anywhere(script: Script, test: Test | None = None) -> list[RunLine]:
    """The RUN lines with no feature of their `%if`s, with each one alone, and with all.

    Without `test`, only the script's own definitions are expanded.
    """
    texts = (step.value if isinstance(step, Definition) else step.text for step in script.steps)
    features = set(re.findall(r"[-+=.\w]+", " ".join(re.findall(r"%if (.*?)%\{", " ".join(texts)))))
    machines = [set(), features, *({feature} for feature in sorted(features))] if features else [features]
    lines = (line for machine in machines for line in _expanded(script, test, machine))
    return sorted(dict.fromkeys(lines), key=lambda line: line.line)


def _expanded(script: Script, test: Test | None, features: set[str]) -> list[RunLine]:
    if test:
        return expand(script, with_features(test, features))
    definitions = [step for step in script.steps if isinstance(step, Definition)]
    of_config = {each.name for each in definitions} - {each.name for each in definitions if not each.redefines}
    return Expander([(name, "") for name in sorted(of_config)], features, None).expand(script.steps, script.path)


def filecheck_calls(run_lines: Sequence[RunLine]) -> Iterator[Call]:
    """Wherever FileCheck is named: after `not` or `env`, inside `sh -c '...'`, or as a substitution."""
    earlier: Words = ()
    for text, line, *_ in run_lines:
        for commands in commands_of(text):
            calls = list(_calls_in(commands, line, earlier))
            yield from calls
            if not calls:
                earlier = sum(commands, ())


def commands_of(text: str) -> list[list[Words]]:
    """The words of each command, pipeline by pipeline."""
    try:
        return [[command.words for command in pipeline.commands] for pipeline in pipelines(parse_shell(text))]
    except LitError:  # Syntax that only an external shell knows.
        return [[tuple(part.split()) for part in pipeline.split("|")] for pipeline in re.split(r"&&|\|\||;", text)]


def _calls_in(commands: list[Words], line: int, earlier: Words) -> Iterator[Call]:
    for index, words in enumerate(commands):
        for position, word in enumerate(words):
            if "filecheck" not in word.lower():
                continue
            if FILECHECK.fullmatch(_PASSED_ON.sub("", word).strip("%{}")):
                arguments = tuple(_PASSED_ON.sub("", each) for each in words[position + 1 :])
                if options := _options(arguments):
                    is_open = any(map(_UNEXPANDED.search, prefix_flags(arguments))) or any(
                        map(_UNEXPANDED.fullmatch, arguments)
                    )
                    yield Call(line, sum(commands[:index], ()) or earlier, words[: position + 1], options, is_open)
            elif " " in word:
                for inner in commands_of(word):
                    yield from _calls_in(inner, line, earlier) if inner != [(word,)] else ()


def _options(arguments: Words) -> Options | None:
    """Unexpanded substitutions may spoil the other flags, and bad prefixes fail the test loudly."""
    prefixes = [_UNEXPANDED.sub(_UNKNOWN, word) for word in prefix_flags(arguments)]
    for attempt in ([word for word in arguments if not word.startswith("@")], [*prefixes, "%s"]):
        try:
            options = parse_options(attempt)
        except UsageError:
            continue
        return None if options.question else options
    return None
