"""A test's RUN lines as steps: pipelines, and what each of them sends to FileCheck."""

import copy
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from litcheck.filecheck.options import Options, UsageError, parse_options
from litcheck.lit.errors import LitError
from litcheck.lit.script.directives import Script
from litcheck.lit.script.substitutions import expand
from litcheck.lit.shell.syntax import Command, Pipeline, links, parse_shell
from litcheck.lit.suite import Test

FILECHECK = re.compile(r"(?:.*[/\\])?(?:FileCheck|filecheck)(?:-\d+)?(?:\.exe)?")
_PREFIX_FLAG = re.compile(r"--?(?:check|comment)-prefix(?:es)?(=.*)?")
_AROUND_PROGRAM = re.compile(r"^.*[/\\]|(?:-\d+)?(?:\.exe)?$", re.S | re.I)


def tool_position(command: Command) -> int:
    """The index of the word that names the program, after `not` and `env` and their arguments."""
    is_wrapped = False
    for index, word in enumerate(command.words):
        if _program(word) in ("not", "env"):
            is_wrapped = True
        elif not is_wrapped or not (word.startswith("-") or "=" in word or command.words[index - 1] == "-u"):
            return index
    return 0


def tool_of(command: Command) -> str:
    """`opt` for `opt`, `/bin/opt-22`, `not opt` and `driver opt` alike."""
    position = tool_position(command)
    words = command.words[position : position + 2]
    return words[-1] if words[-1] in ("opt", "llc") else _program(words[0])


def _program(word: str) -> str:
    return _AROUND_PROGRAM.sub("", word)


def mentioned_by(command: Command) -> tuple[str, ...]:
    return (*command.words, *(redirect.target for redirect in command.redirects))


@dataclass(frozen=True)
class Step:
    line: int
    pipeline: Pipeline
    # The options of the FileCheck that ends the pipeline, if it reads its checks from the test itself.
    check: Options | None = None
    # The commands whose output is checked: those piped into FileCheck, or else those of the step before.
    feeders: tuple[Command, ...] = ()
    may_fail: bool = False
    # The suite's FILECHECK_OPTS, which `check` includes.
    preset: str = ""

    @property
    def is_piped(self) -> bool:
        return len(self.pipeline.commands) > 1

    @property
    def prefixes(self) -> tuple[str, ...]:
        return tuple(self.check.check_prefixes) if self.check else ()

    @property
    def ends_in_filecheck(self) -> bool:
        return bool(FILECHECK.fullmatch(self.pipeline.commands[-1].words[0]))

    @property
    def expects_error(self) -> bool:
        return any(_program(command.words[0]) == "not" for command in (*self.feeders, *self.pipeline.commands))

    def feeder_among(self, tools: Collection[str]) -> int | None:
        """The index of the last feeder that runs one of these tools."""
        names = [{tool_of(command), command.words[tool_position(command)]} for command in self.feeders]
        return next((index for index in reversed(range(len(names))) if not names[index].isdisjoint(tools)), None)

    def reads(self, part: str) -> bool:
        """Whether a feeder names this split-file part."""
        named = (word for command in self.feeders for word in mentioned_by(command))
        return any(f"/{word}".replace("\\", "/").endswith(f"/{part}") for word in named)

    def with_binary(self, index: int, binary: str) -> "Step":
        """With another program in place of that feeder's."""
        feeders = list(self.feeders)
        words = list(feeders[index].words)
        words[tool_position(feeders[index])] = binary
        feeders[index] = feeders[index]._replace(words=tuple(words))
        return replace(self, pipeline=Pipeline((*feeders, self.pipeline.commands[-1])), feeders=tuple(feeders))


def with_features(test: Test, features: Iterable[str]) -> Test:
    config = copy.copy(test.config)
    config.available_features = set(features)
    return replace(test, config=config)


def read_steps(
    test: Test, script: Script, substitutions: Iterable[tuple[str, str]], *, ignore_bad_flags: bool
) -> Iterator[Step]:
    """`substitutions` apply after the config's own."""
    # Checks must hold for every target that the test names, not only for those that this suite knows of.
    targets = re.findall(r"\w+-registered-target", " ".join(line.text for line in script.run_lines))
    test = with_features(test, [*test.config.available_features, *targets])
    test.config.substitutions = [*test.config.substitutions, *substitutions]
    preset = test.config.environment.get("FILECHECK_OPTS", "")
    producers: tuple[Command, ...] = ()
    for run_line in expand(script, test):
        line = run_line.line
        try:
            for pipeline, may_fail in _pipelines(run_line.text):
                *feeders, last = pipeline.commands
                if not FILECHECK.fullmatch(last.words[0]):
                    producers = pipeline.commands
                    yield Step(line, pipeline, may_fail=may_fail)
                elif _is_own(options := _options(last.words[1:], preset, ignore_bad_flags), test):
                    yield Step(line, pipeline, options, tuple(feeders) or producers, preset=preset)
                else:
                    yield Step(line, pipeline, may_fail=may_fail)
        except LitError as error:
            raise error.at(script.path, line) from None


def _pipelines(text: str) -> Iterator[tuple[Pipeline, bool]]:
    """Each pipeline that runs when all goes well, and whether the line goes on if it fails."""
    chain = links(parse_shell(text))
    followers = [operator for operator, _ in chain[1:]] + ["&&"]
    for (operator, pipeline), follower in zip(chain, followers, strict=True):
        if operator != "||" and pipeline.commands:
            yield pipeline, follower != "&&"


def _is_own(options: Options, test: Test) -> bool:
    return os.path.realpath(os.path.join(test.exec_folder, options.check_file)) == os.path.realpath(test.source_path)


def _options(words: Sequence[str], preset: str, ignore_bad_flags: bool) -> Options:
    try:
        return parse_options(words, {"FILECHECK_OPTS": preset})
    except UsageError as error:
        if not ignore_bad_flags:
            raise LitError(error.text.strip()) from None
    return _options([*prefix_flags(words), *(word for word in words if os.path.isfile(word))], "", False)


def prefix_flags(words: Sequence[str]) -> Iterator[str]:
    """Of FileCheck's arguments, those that set prefixes."""
    for index, word in enumerate(words):
        if flag := _PREFIX_FLAG.fullmatch(word):
            yield from words[index : index + (1 if flag[1] else 2)]


def prefixes_of(steps: Iterable[Step]) -> set[str]:
    return {prefix for step in steps for prefix in step.prefixes}
