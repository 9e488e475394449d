"""Turns a script's RUN lines into shell text: the config's substitutions, DEFINE, and `%s` and its kin."""

import os
import re
from functools import lru_cache

from litcheck.lit.config.values import SubstituteCaptures
from litcheck.lit.errors import LitError
from litcheck.lit.script.conditionals import resolve_conditionals
from litcheck.lit.script.directives import Definition, RunLine, Script
from litcheck.lit.suite import Test

MAX_LINE_LENGTH = 1_000_000

_CONSTANTS = {"%{pathsep}": os.pathsep, "%{fs-sep}": os.sep, "%{fs-src-root}": os.sep, "%{fs-tmp-root}": os.sep}
_BUILT_IN = re.compile(
    r"%(?:[/:]?(?P<plain>[sSptT])"
    r"|\{/?(?P<real>[sSptT]):real\}"
    r"|\{/(?P<escaped>[sSptT]):regex_replacement\}"
    r"|(?P<base>basename_t|\{s:basename\}|\{t:stem\})"
    r"|\{(?:pathsep|fs-sep|fs-src-root|fs-tmp-root)\})"
)

# Stand-ins that no file name or test holds: lone surrogates outside the range that stands for undecodable bytes.
_PERCENT = "\ud800"
_PATH_MARK = "\ud801"
_SPECIAL = re.compile(r"""[\s'"\\|&;<>*?%$`()]""")
_QUOTING = re.compile(rf"""{_PATH_MARK}([^{_PATH_MARK}]*){_PATH_MARK}|\\[\\'"]|['"]""")


def expand(script: Script, test: Test) -> list[RunLine]:
    """The script's RUN lines, after those that the test format puts first."""
    test_format = test.config.test_format
    substitutions = [*getattr(test_format, "extra_substitutions", ()), *test.config.substitutions]
    preamble = [RunLine(command, 0, 0) for command in getattr(test_format, "preamble_commands", ())]
    lines = []
    for step in preamble + script.steps:
        try:
            if isinstance(step, Definition):
                _define(step, substitutions)
            else:
                lines.append(RunLine(_expand_line(step.text, substitutions, test), step.line, step.last_line))
        except LitError as error:
            raise error.at(script.path, step.line) from None
    return lines


def _define(definition: Definition, substitutions: list[tuple[str, str]]) -> None:
    name = definition.name
    entry = name, definition.value
    holders = [index for index, (pattern, _) in enumerate(substitutions) if name in pattern]
    built_in = _BUILT_IN.fullmatch(name)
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


def _expand_line(text: str, substitutions: list[tuple[str, str]], test: Test) -> str:
    limit = test.config.recursiveExpansionLimit
    text = _expand_once(text, substitutions, test)
    if limit is not None:
        for _ in range(max(limit, 1)):
            text, before = _expand_once(text, substitutions, test), text
            if text == before:
                break
        else:
            raise LitError(f"Recursive substitution did not complete in the provided recursion limit ({limit})")
    return (_quote_paths(text) if _PATH_MARK in text else text).replace(_PERCENT, "%").strip()


def _expand_once(text: str, substitutions: list[tuple[str, str]], test: Test) -> str:
    text = text.replace("%%", _PERCENT)
    if "%if " in text:
        text = resolve_conditionals(text, test.config.available_features)
    for pattern, replacement in substitutions:
        try:
            regex, template = _compiled(pattern, replacement)
            text = regex.sub(template, text).replace("%%", _PERCENT)
        except (re.error, IndexError) as error:
            raise LitError(f"cannot substitute {replacement!r} for {pattern!r}: {error}") from None
        if len(text) > MAX_LINE_LENGTH:
            raise LitError(f"substitution makes this line longer than {MAX_LINE_LENGTH:,} characters")
    return _BUILT_IN.sub(lambda match: _marked(_built_in_value(match, test)), text)


@lru_cache(maxsize=4096)
def _compiled(pattern: str, replacement: object) -> tuple[re.Pattern[str], str]:
    if isinstance(replacement, SubstituteCaptures):
        return re.compile(pattern), replacement.substitution
    return re.compile(pattern), str(replacement).replace("\\", "\\\\")


def _built_in_value(match: re.Match[str], test: Test) -> str:
    if match.lastgroup is None:
        return _CONSTANTS[match[0]]
    if match.lastgroup == "base":
        return os.path.basename(test.source_path)
    path = _path(match[match.lastgroup], test)
    if match.lastgroup == "real":
        return os.path.realpath(path)
    if match.lastgroup == "escaped":
        return re.sub("[@&]", r"\\\g<0>", path)
    return path.removeprefix("/") if match[0][1] == ":" else path


def _path(letter: str, test: Test) -> str:
    if letter in "sSp":
        return test.source_path if letter == "s" else os.path.dirname(test.source_path)
    folder = test.output_folder
    return folder if letter == "T" else os.path.join(folder, f"{os.path.basename(test.source_path)}.tmp")


def _marked(path: str) -> str:
    return f"{_PATH_MARK}{path.replace('%', _PERCENT)}{_PATH_MARK}" if _SPECIAL.search(path) else path


def _quote_paths(text: str) -> str:
    """Makes each marked path stay literal text, inside whichever quotes the RUN line put it."""
    pieces, position, quote = [], 0, ""
    while match := _QUOTING.search(text, position):
        token = "\\" if quote == "'" and match[0][0] == "\\" else match[0]
        pieces += [text[position : match.start()], token if match[1] is None else _literal(match[1], quote)]
        position = match.start() + len(token)
        if token in ("'", '"') and quote in ("", token):
            quote = "" if quote else token
    return "".join(pieces) + text[position:]


def _literal(path: str, quote: str) -> str:
    if quote == '"':
        return re.sub(r'["\\$`]', r"\\\g<0>", path)
    escaped = path.replace("'", "'\\''")
    return escaped if quote else f"'{escaped}'"
