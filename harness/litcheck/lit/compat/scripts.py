"""`lit.TestRunner`: the steps of running a script, which a project's format puts together in its own way."""

import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from types import ModuleType
from typing import Any

from litcheck.lit.compat import keywords
from litcheck.lit.compat.keywords import CommandDirective, as_value_error
from litcheck.lit.compat.outcomes import Result
from litcheck.lit.compat.tests import Test
from litcheck.lit.errors import LitError
from litcheck.lit.formats.expectations import UNSUPPORTED_FOLDER, left_out
from litcheck.lit.formats.programs import printed_by
from litcheck.lit.formats.protocol import Host
from litcheck.lit.formats.shell_script import Job, attempt, format_lines, run_job
from litcheck.lit.results import Code
from litcheck.lit.script.directives import KEYWORDS, Definition, RunLine, find_directives, parse_script, read_test
from litcheck.lit.script.paths import NAMES, Paths
from litcheck.lit.script.substitutions import Expander
from litcheck.lit.shell.transcript import format_entry

Parser = keywords.IntegratedTestKeywordParser
Step = str | CommandDirective | Definition
Output = tuple[str, str, int, str | None]  # stdout, stderr, the exit status, and the message of a timeout


class ScriptFatal(Exception):
    """A script that the shell cannot parse."""


class TestRunner(ModuleType):
    """Its functions are methods, because they use one run's shell. A config may replace any of them."""

    ScriptFatal = ScriptFatal
    ParserKind = keywords.ParserKind
    IntegratedTestKeywordParser = Parser
    CommandDirective = CommandDirective
    SubstDirective = Definition
    kIsWindows = sys.platform == "win32"
    kPdbgRegex = r"""%dbg\(([^)'"]*)\)((?s:.*))"""

    def __init__(self, host: Host) -> None:
        super().__init__("lit.TestRunner")
        self._host = host

    def is_patched(self) -> bool:
        return any(callable(value) for value in vars(self).values())

    def buildPdbgCommand(self, msg: str, cmd: str) -> str:
        return f"%dbg({msg}) {cmd}"

    def getTempPaths(self, test: Test) -> tuple[str, str]:
        folder, name = os.path.split(test.getExecPath())
        return os.path.join(folder, "Output"), os.path.join(folder, "Output", name)

    def getDefaultSubstitutions(
        self, test: Test, tmpDir: str, tmpBase: str, normalize_slashes: bool = False
    ) -> list[tuple[str, str]]:
        paths = Paths(test.getSourcePath(), tmpDir, tmpBase)
        if normalize_slashes:
            paths = paths.with_forward_slashes()
        return [*test.config.substitutions, *((name, paths.value(name)) for name in NAMES)]

    def applySubstitutions(
        self,
        script: Iterable[Step],
        substitutions: list[tuple[str, str]],
        conditions: Collection[str] = (),
        recursion_limit: int | None = None,
    ) -> list[str]:
        with as_value_error():
            lines = Expander(substitutions, conditions, recursion_limit).expand(map(_as_our_step, script), "script")
        return [line.text for line in lines]

    def parseIntegratedTestScriptCommands(self, path: str, keywords: Iterable[str]) -> Iterator[tuple[int, str, str]]:
        return find_directives(read_test(path), keywords)

    def _parseKeywords(
        self, sourcepath: str, additional_parsers: Sequence[Parser] = (), require_script: bool = True
    ) -> dict[str, Any]:
        others = {parser.keyword: parser.parseLine for parser in additional_parsers}
        if len({*others, *KEYWORDS}) < len(additional_parsers) + len(KEYWORDS):
            raise ValueError(f"{sourcepath}: the test format has two parsers for one keyword")
        with as_value_error():
            script = parse_script(read_test(sourcepath), sourcepath, others)
        if unfinished := [parser.keyword for parser in additional_parsers if parser.is_unfinished()]:
            raise ValueError(f"{sourcepath}: Test has unterminated '{unfinished[0]}' directive (with '\\')")
        if require_script and not script.run_lines:
            raise ValueError(f"{sourcepath}: Test has no 'RUN:' line")
        steps = [
            CommandDirective.at(step.line, step.last_line, "RUN:", step.text) if isinstance(step, RunLine) else step
            for step in script.steps
        ]
        return {
            **dict.fromkeys(("RUN:", "DEFINE:", "REDEFINE:"), steps),
            "XFAIL:": script.xfail,
            "REQUIRES:": script.requires,
            "UNSUPPORTED:": script.unsupported,
            "ALLOW_RETRIES:": None if script.retries is None else [script.retries],
            **{parser.keyword: parser.getValue() for parser in additional_parsers},
        }

    def parseIntegratedTestScript(
        self, test: Test, additional_parsers: Sequence[Parser] = (), require_script: bool = True
    ) -> list[Step] | Result:
        """The script's steps, or the result of a test that is not to be run."""
        try:
            parsed = self._parseKeywords(test.getSourcePath(), additional_parsers, require_script)
        except ValueError as error:
            return Result(Code.UNRESOLVED, str(error))
        test.xfails += parsed["XFAIL:"]
        test.requires += parsed["REQUIRES:"]
        test.unsupported += parsed["UNSUPPORTED:"]
        [test.allowed_retries] = parsed["ALLOW_RETRIES:"] or [test.allowed_retries]
        result = left_out(test.behind, self._host.options, test.conditions)
        return Result.in_front_of(result) if result else list(parsed["RUN:"])

    def executeScriptInternal(
        self, test: Test, litConfig: Any, tmpBase: str, commands: Iterable[str], cwd: str | None, debug: bool = True
    ) -> Output:
        return self._output_of(
            Job(test.behind, self._run_lines(commands), False, cwd or os.getcwd(), not debug), as_log=debug
        )

    def executeScript(
        self, test: Test, litConfig: Any, tmpBase: str, commands: Iterable[str], cwd: str | None
    ) -> Output:
        return self._output_of(
            Job(test.behind, self._run_lines(commands), True, cwd or os.getcwd(), True), as_log=False
        )

    def _runShTest(
        self, test: Test, litConfig: Any, useExternalSh: bool, script: Iterable[str], tmpBase: str
    ) -> Result:
        os.makedirs(os.path.dirname(tmpBase), exist_ok=True)
        job = Job(test.behind, self._run_lines(script), useExternalSh, os.path.dirname(test.getExecPath()))
        try:
            return Result.in_front_of(run_job(self._host, job, test.allowed_retries, test.isExpectedToFail()))
        except LitError as error:
            return Result(Code.UNRESOLVED, str(error))

    def executeShTest(
        self,
        test: Test,
        litConfig: Any,
        useExternalSh: bool,
        extra_substitutions: Iterable[tuple[str, str]] = (),
        preamble_commands: Iterable[str] = (),
    ) -> Result:
        config = test.config
        if config.unsupported:
            return Result(Code.UNSUPPORTED, UNSUPPORTED_FOLDER)
        preamble = [self.buildPdbgCommand("preamble command line", command) for command in preamble_commands]
        steps = self.parseIntegratedTestScript(test, require_script=not preamble)
        if isinstance(steps, Result):
            return steps
        folder, base = self.getTempPaths(test)
        substitutions = [*extra_substitutions, *self.getDefaultSubstitutions(test, folder, base, useExternalSh)]
        limit = config.recursiveExpansionLimit
        commands = self.applySubstitutions([*preamble, *steps], substitutions, config.available_features, limit)
        if litConfig.noExecute:
            return Result(Code.PASS, format_lines(self._run_lines(commands)))
        return self._runShTest(test, litConfig, useExternalSh, commands, base)

    def _run_lines(self, commands: Iterable[str]) -> list[RunLine]:
        lines = []
        for command in commands:
            titled = re.fullmatch(self.kPdbgRegex, command)
            label, text = titled.groups() if titled else ("command line", command)
            number = int(place[1]) if (place := re.search(r" at line (\d+)$", label)) else 0
            lines.append(RunLine(text.strip(), number, number, label))
        return lines

    def _output_of(self, job: Job, as_log: bool) -> Output:
        try:
            done = attempt(self._host, job)
        except LitError as error:
            raise ScriptFatal(str(error)) from None
        status = done.status or int(bool(done.timeout))
        if as_log:
            return "".join(map(format_entry, done.entries)), "", status, done.timeout
        steps = [step for entry in done.entries for step in entry.steps]
        return *printed_by(steps), status, done.timeout

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"litcheck does not provide lit.TestRunner.{name}")


def _as_our_step(step: Step) -> RunLine | Definition:
    if isinstance(step, CommandDirective):
        return RunLine(step.command, step.start_line_number, step.end_line_number)
    return RunLine(step, 0, 0) if isinstance(step, str) else step
