"""Recognises the RUN lines that the runner can carry out by itself with the meaning that they have in bash."""

import re
from collections.abc import Iterable, Mapping

from litcheck.lit.errors import LitError
from litcheck.lit.shell.redirections import effect_of
from litcheck.lit.shell.state import ShellError
from litcheck.lit.shell.syntax import BASH, Chain, Command, Glob, Pipeline, Redirect, parse_shell, pipelines

_PLAIN_TEXT = re.compile(
    r"""(?:
        [^\s\\'"$`(){\[#~\0]++ | [ \t]++
      | '[^'\0]*+'
      | "(?:[^"\\$`\0]++ | \\[^`\n] | \$(?="))*+"
      | \\[^\n]
      | (?<=[^\s|&;<>])\# | (?<=[^\s|&;<>=:])~       # neither a comment nor a home folder
      | \{(?!(?:[^\s,.'"\\]|\.(?!\.))*+[,.'"\\])   # no list or range can follow
    )*+""",
    re.VERBOSE,
)
_DESCRIPTOR_BY_NAME = re.compile(r"\}[<>]|&>>|%\{readfile:")
# The words that bash itself acts on, but for those of `builtins.py` and those that change nothing in the shell.
_SHELL_WORDS = frozenset(
    """
    ! . [[ ]] { } alias bg bind break builtin caller case command compgen complete compopt continue coproc declare dirs
    disown do done elif else enable esac eval exec exit fc fg fi for function getopts hash help history if in jobs kill
    let local logout mapfile popd pushd read readarray readonly return select set shift shopt source suspend then time
    times trap type typeset ulimit umask unalias unset until wait while
    """.split()  # noqa: SIM905
)
# The variables that change what bash does.
_SETTING = re.compile(r"BASH.*|CDPATH|ENV|EXECIGNORE|GLOBIGNORE|GLOBSORT|POSIXLY_CORRECT|PS4|SHELLOPTS|SHLVL|PWD")
_LOCALE = re.compile("LANG|LC_ALL|LC_COLLATE|LC_CTYPE")
_ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)=")
_OTHER_DEVICE = re.compile(r"/+(dev/(?!(null|zero|full|u?random)$)|proc/)")


def parse_if_plain(texts: Iterable[str], env: Mapping[str, str]) -> list[Pipeline | Chain] | None:
    """A tree for each line, or None if any of them needs bash."""
    trees = []
    for text in texts:
        if not _PLAIN_TEXT.fullmatch(text) or _DESCRIPTOR_BY_NAME.search(text):
            return None
        try:
            trees.append(parse_shell(text, BASH))
        except LitError:
            return None
    variables, has_globs = set(env), False
    for pipeline in (pipeline for tree in trees for pipeline in pipelines(tree)):
        for command in pipeline.commands:
            if not _is_plain(command, piped=len(pipeline.commands) > 1):
                return None
            has_globs = has_globs or Glob in map(type, command.words)
            if command.words[0] == "export":
                variables.update(word.partition("=")[0] for word in command.words[1:])
    if any(map(_SETTING.fullmatch, variables)) or (has_globs and any(map(_LOCALE.fullmatch, variables))):
        return None
    return trees


def as_in_lit(redirect: Redirect) -> Redirect:
    """Without the number of the stream, where that is the usual one."""
    is_usual = redirect.fd == (0 if redirect.operator == "<" else 1) and (
        redirect.operator != ">&" or redirect.target == "2"
    )
    return redirect._replace(fd=None) if is_usual else redirect


def _is_plain(command: Command, piped: bool) -> bool:
    name, *arguments = command.words
    if not name or name in _SHELL_WORDS or "=" in name or isinstance(name, Glob) or name.startswith("%"):
        return False
    if not all(map(_is_plain_redirect, command.redirects)):
        return False
    if name == "cd":
        return not piped and len(arguments) == 1 and type(arguments[0]) is str and arguments[0][:1] not in "-"
    if name == "export":
        return not piped and bool(arguments) and all(type(w) is str and _ASSIGNMENT.match(w) for w in arguments)
    return name != "printf" or arguments[:1] != ["-v"]


def _is_plain_redirect(redirect: Redirect) -> bool:
    try:
        _, target = effect_of(as_in_lit(redirect))
    except ShellError:
        return False
    if isinstance(target, int):
        return True
    names_a_descriptor = redirect.operator == ">&" and re.fullmatch(r"\d*-?", target.name)
    return not (names_a_descriptor or isinstance(target.name, Glob) or _OTHER_DEVICE.match(target.name))
