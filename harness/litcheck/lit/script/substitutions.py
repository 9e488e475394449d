"""Turns a script's RUN lines into shell text: the config's substitutions, DEFINE, and `%s` and its kin."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache, partial

from litcheck.lit.config.values import SubstituteCaptures, ToolCommand
from litcheck.lit.errors import LitError
from litcheck.lit.script.conditionals import resolve_conditionals
from litcheck.lit.script.directives import Definition, RunLine, Script
from litcheck.lit.script.paths import ANY_NAME, NAMES, Paths
from litcheck.lit.script.quoting import PERCENT, marked, quote_marked_paths
from litcheck.lit.suite import Test

MAX_LINE_LENGTH = 1_000_000

_ASSERTION = re.compile(r"\(\?<?!\[(?:\\.|[^]\\])+\]\)|\\b|(\\.)")
_PLAIN = re.compile(r"(?:[-\w %/:=@,<>}]|\\\W|\{(?![\d,]*\}))*")
_BEFORE_A_COMMAND = re.compile(r"(?:^|[|;]|&&|%dbg\([^)]*\))\s*(?:(?:not|--crash|!)\s+)*\Z")


def expand(script: Script, test: Test) -> list[RunLine]:
    """The script's RUN lines, after those that the test format puts first."""
    config, paths = test.config, Paths.of(test)
    if getattr(config.test_format, "execute_external", False):
        paths = paths.with_forward_slashes()
    substitutions = [*getattr(config.test_format, "extra_substitutions", ()), *config.substitutions]
    preamble = [
        RunLine(command, 0, 0, "preamble command line")
        for command in getattr(config.test_format, "preamble_commands", ())
    ]
    expander = Expander(substitutions, config.available_features, config.recursiveExpansionLimit, paths)
    return expander.expand(preamble + script.steps, script.path)


class Expander:
    def __init__(
        self,
        substitutions: list[tuple[str, str]],
        features: Collection[str],
        recursion_limit: int | None,
        paths: Paths | None = None,
    ) -> None:
        """DEFINE and REDEFINE change `substitutions`. Those of `paths` apply after all of them."""
        self._substitutions = substitutions
        self._features = features
        self._recursion_limit = recursion_limit
        self._paths = paths

    def expand(self, steps: Iterable[RunLine | Definition], file: str) -> list[RunLine]:
        lines = []
        for step in steps:
            try:
                if isinstance(step, Definition):
                    self._define(step)
                else:
                    lines.append(step._replace(text=self._expand_line(step.text)))
            except LitError as error:
                raise error.at(file, step.line) from None
        return lines

    def _define(self, definition: Definition) -> None:
        name, substitutions = definition.name, self._substitutions
        entry = name, definition.value
        holders = [index for index, (pattern, _) in enumerate(substitutions) if name in pattern]
        built_in = self._paths and name in NAMES
        if not definition.redefines:
            if holders or built_in:
                raise LitError(f"DEFINE: a substitution whose pattern contains '{name}' is already defined")
            substitutions.insert(0, entry)
        elif len(holders) == 1 and substitutions[holders[0]][0] == name:
            substitutions[holders[0]] = entry
        elif holders:
            raise LitError(f"REDEFINE: '{name}' is part of another substitution's pattern")
        elif built_in:
            substitutions.append(entry)
        else:
            raise LitError(f"REDEFINE: no substitution for '{name}' is defined")

    def _expand_line(self, text: str) -> str:
        limit = self._recursion_limit
        # Patterns such as " clang " count on the space that follows "RUN:".
        text = self._expand_once(f" {text}")
        if limit is not None:
            for _ in range(max(limit, 1)):
                text, before = self._expand_once(text), text
                if text == before:
                    break
            else:
                raise LitError(f"Recursive substitution did not complete in the provided recursion limit ({limit})")
        return quote_marked_paths(text).replace(PERCENT, "%").strip()

    def _expand_once(self, text: str) -> str:
        text = text.replace("%%", PERCENT)
        if "%if " in text:
            text = resolve_conditionals(text, self._features)
        for pattern, replacement in self._substitutions:
            if _needed_text(pattern) not in text:
                continue
            try:
                text = _replacer(pattern, replacement)(text).replace("%%", PERCENT)
            except (re.error, IndexError) as error:
                raise LitError(f"cannot substitute {replacement!r} for {pattern!r}: {error}") from None
            if len(text) > MAX_LINE_LENGTH:
                raise LitError(f"substitution makes this line longer than {MAX_LINE_LENGTH:,} characters")
        paths = self._paths
        return ANY_NAME.sub(lambda name: marked(paths.value(name[0])), text) if paths else text


@lru_cache(maxsize=4096)
def _needed_text(pattern: str) -> str:
    """Text that every match holds, or "". It spares compiling and trying most of LLVM's 150 patterns."""
    rest = _ASSERTION.sub(r"\1", pattern)
    return re.sub(r"\\(.)", r"\1", rest) if _PLAIN.fullmatch(rest) else ""


@lru_cache(maxsize=4096, typed=True)
def _replacer(pattern: str, replacement: object) -> Callable[[str], str]:
    substitute = re.compile(pattern).sub
    if isinstance(replacement, ToolCommand):
        return partial(substitute, partial(_command_at, replacement))
    if isinstance(replacement, SubstituteCaptures):
        return partial(substitute, replacement.substitution)
    return partial(substitute, str(replacement).replace("\\", "\\\\"))


def _command_at(tool: ToolCommand, match: re.Match[str]) -> str:
    start = match.start()
    is_built_in = tool.built_in_name and _BEFORE_A_COMMAND.search(match.string, max(start - 200, 0), start)
    return (tool.built_in_name if is_built_in else marked(tool.path)) + tool[len(tool.path) :]
