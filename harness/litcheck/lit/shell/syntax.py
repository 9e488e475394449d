"""Parses a RUN line as lit's shell does: quotes, pipes, redirections and `&& || ;`, but no variables or subshells."""

import glob
import re
import shlex
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from litcheck.lit.errors import LitError
from litcheck.lit.process.system import IS_WINDOWS

# Where an unquoted backslash escapes the next character: in bash always, in lit not at a word's start nor on Windows.
BASH = ""
LIT = "(?!)" if IS_WINDOWS else "(?!^)"
_ESCAPE_IN_DOUBLE_QUOTES = re.compile(r'\\(["\\$])')


class _Lexer(NamedTuple):
    token: re.Pattern[str]
    word_part: re.Pattern[str]


@cache
def _lexer(escapes: str) -> _Lexer:
    part = rf"""[^\s|&;<>'"\\]++|'[^']*+'|"(?:[^"\\]++|\\.)*+"|{escapes}\\.|\\"""
    first = "" if escapes == BASH else r"\\|"
    token = rf"""\s*(?:
        (?P<redirect>&>|\d*(?:>>|>&|<<|<&|[<>]))
      | (?P<operator>&&|\|\||[|;&])
      | (?P<plain>[^\s|&;<>'"\\*?]++)(?!['"\\*?])
      | (?P<word>(?>{first}{part})(?:{part})*+)
      | (?P<unclosed>['"])
    )"""
    word_part = rf"""'([^']*)'|"((?:[^"\\]|\\.)*)"|{escapes}\\(.)|([^'"\\]+|\\)"""
    return _Lexer(re.compile(token, re.VERBOSE | re.DOTALL | re.ASCII), re.compile(word_part, re.DOTALL))


class Glob(str):
    """A word with an unquoted `*` or `?`."""

    pattern: str


class Redirect(NamedTuple):
    fd: int | None
    operator: str
    target: str

    def __str__(self) -> str:
        space = "" if self.operator.endswith("&") else " "
        return f"{'' if self.fd is None else self.fd}{self.operator}{space}{_quoted(self.target)}"


class Command(NamedTuple):
    words: tuple[str, ...]
    redirects: tuple[Redirect, ...] = ()

    def __str__(self) -> str:
        return " ".join([*map(_quoted, self.words), *map(str, self.redirects)])


class Pipeline(NamedTuple):
    commands: tuple[Command, ...]

    def __str__(self) -> str:
        return " | ".join(map(str, self.commands))


class Chain(NamedTuple):
    left: "Pipeline | Chain"
    operator: str
    right: Pipeline


def parse_shell(text: str, escapes: str = LIT) -> Pipeline | Chain:
    """An empty line gives a pipeline of no commands."""
    if "\0" in text:
        raise LitError("the RUN line holds a NUL byte")
    tree: Pipeline | Chain | None = None
    joiner = ""
    commands: list[Command] = []
    for command, operator in _commands(text, _lexer(escapes)):
        commands.append(command)
        if operator != "|":
            pipeline = Pipeline(tuple(commands))
            tree = pipeline if tree is None else Chain(tree, joiner, pipeline)
            joiner, commands = operator, []
    return Pipeline(()) if tree is None else tree


def links(tree: Pipeline | Chain) -> list[tuple[str, Pipeline]]:
    """Each pipeline from left to right, with the operator before it."""
    found = []
    while isinstance(tree, Chain):
        found.append((tree.operator, tree.right))
        tree = tree.left
    return [(";", tree), *reversed(found)]


def pipelines(tree: Pipeline | Chain) -> Iterator[Pipeline]:
    return (pipeline for _, pipeline in links(tree))


def _commands(text: str, lexer: _Lexer) -> Iterator[tuple[Command, str]]:
    """Each command with the operator after it."""
    words: list[str] = []
    redirects: list[Redirect] = []
    tokens = iter(lexer.token.findall(text.rstrip()))
    for redirect, operator, plain, word, unclosed in tokens:
        if unclosed:
            raise LitError(f"the quote {unclosed} is never closed")
        if operator == "&":
            raise LitError("unsupported shell operator: '&'")
        if operator:
            if not words:
                raise LitError(f"expected a command before '{operator}'")
            yield Command(tuple(words), tuple(redirects)), operator
            words, redirects = [], []
        elif redirect:
            _, _, plain, word, _ = next(tokens, ("",) * 5)
            redirects.append(_redirect(redirect, plain or (_unquoted(word, lexer) if word else None)))
        else:
            words.append(plain or _unquoted(word, lexer))
    if words:
        yield Command(tuple(words), tuple(redirects)), ""
    elif text.strip():
        raise LitError("expected a command at the end of the line")


def _redirect(token: str, target: str | None) -> Redirect:
    operator = token.lstrip("0123456789")
    if operator == "<<":
        raise LitError("here-documents ('<<') are not supported")
    if target is None:
        raise LitError(f"expected a file name after '{token}'")
    return Redirect(None if operator == token else int(token[: -len(operator)]), operator, target)


def _unquoted(word: str, lexer: _Lexer) -> str:
    text = pattern = ""
    wild = False
    for single, double, escaped, bare in lexer.word_part.findall(word):
        literal = single or escaped or (double and _ESCAPE_IN_DOUBLE_QUOTES.sub(r"\1", double))
        text += literal or bare
        pattern += glob.escape(literal) if literal else bare
        wild = wild or "*" in bare or "?" in bare
    if not wild:
        return text
    result = Glob(text)
    result.pattern = pattern
    return result


def _quoted(word: str) -> str:
    if isinstance(word, Glob):
        return re.sub(r"[^*?]+", lambda literal: shlex.quote(literal[0]), word)
    return shlex.quote(word)
