"""A test's RUN lines as steps: pipelines, and what each of them sends to FileCheck."""

import copy
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from litcheck.filecheck.options import Options, UsageError, parse_options
from litcheck.lit.errors import LitError
from litcheck.lit.script.directives import Script
from litcheck.lit.script.substitutions import expand
from litcheck.lit.shell.syntax import Pipeline, links, parse_shell
from litcheck.lit.suite import Test
from litcheck.update.options import KindName

FILECHECK = re.compile(r"(?:.*/)?(?:FileCheck|filecheck)(?:-\d+)?")
_PREFIX_FLAG = re.compile(r"--?(?:check|comment)-prefix(?:es)?(=.*)?")
_MIR_FLAG = re.compile(r"--?(?:stop-after|stop-before|run-pass|passes)\b")


@dataclass(frozen=True)
class Step:
    line: int
    pipeline: Pipeline
    # The options of the FileCheck that ends the pipeline, if it reads its checks from the test itself.
    check: Options | None = None
    # The command whose output is checked: the one piped into FileCheck, or else the last of the step before.
    tool_words: tuple[str, ...] = ()
    may_fail: bool = False

    @property
    def is_piped(self) -> bool:
        return len(self.pipeline.commands) > 1

    @property
    def prefixes(self) -> tuple[str, ...]:
        return tuple(self.check.check_prefixes) if self.check else ()

    @property
    def tool(self) -> str:
        """`opt` for `opt`, `/bin/opt-22` and `driver opt` alike."""
        names = [re.sub(r"-\d+$", "", os.path.basename(word)) for word in self.tool_words[:2]] or [""]
        return names[-1] if names[-1] in ("opt", "llc") and names[0] != "not" else names[0]

    def kind(self, path: str) -> KindName:
        if self.tool == "opt":
            return "ir"
        if self.tool == "llc":
            return "mir" if any(map(_MIR_FLAG.match, self.tool_words)) else "asm"
        return "mlir" if path.endswith(".mlir") else "text"

    def with_tool_binary(self, binary: str) -> "Step":
        *feeders, filecheck = self.pipeline.commands
        if feeders and binary:
            feeders[-1] = feeders[-1]._replace(words=(binary, *feeders[-1].words[1:]))
        return replace(self, pipeline=Pipeline((*feeders, filecheck)))


def with_features(test: Test, features: Iterable[str]) -> Test:
    config = copy.copy(test.config)
    config.available_features = set(features)
    return replace(test, config=config)


def read_steps(test: Test, script: Script, *, ignore_bad_flags: bool) -> Iterator[Step]:
    # Checks must hold for every target that the test names, not only for those that this suite knows of.
    targets = re.findall(r"\w+-registered-target", " ".join(line.text for line in script.run_lines))
    producer: tuple[str, ...] = ()
    for text, line, *_ in expand(script, with_features(test, [*test.config.available_features, *targets])):
        try:
            for pipeline, may_fail in _pipelines(text):
                *feeders, last = (command.words for command in pipeline.commands)
                if not FILECHECK.fullmatch(last[0]):
                    producer = last
                    yield Step(line, pipeline, may_fail=may_fail)
                elif _is_own(options := _options(last[1:], ignore_bad_flags), test):
                    yield Step(line, pipeline, options, feeders[-1] if feeders else producer)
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


def _options(words: Sequence[str], ignore_bad_flags: bool) -> Options:
    try:
        return parse_options(words)
    except UsageError as error:
        if not ignore_bad_flags:
            raise LitError(error.text.strip()) from None
    return _options([*prefix_flags(words), *(word for word in words if os.path.isfile(word))], False)


def prefix_flags(words: Sequence[str]) -> Iterator[str]:
    """Of FileCheck's arguments, those that set prefixes."""
    for index, word in enumerate(words):
        if flag := _PREFIX_FLAG.fullmatch(word):
            yield from words[index : index + (1 if flag[1] else 2)]


def steps_of_kind(steps: Sequence[Step], path: str, kind: KindName, tool: str | None) -> list[Step]:
    """The steps that checks are generated from. Other steps with FileCheck keep their checks."""
    checked = [step for step in steps if step.check]
    if tool:
        checked = [step for step in checked if tool in (step.tool, *step.tool_words[:1])]
    elif kind in ("text", "mlir"):
        return checked
    else:
        checked = [step for step in checked if step.kind(path) == kind]
    return [step for step in checked if step.is_piped] or checked
