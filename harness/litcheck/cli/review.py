"""`litcheck review`: arguments, output and exit code."""

import argparse
import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from litcheck.lit.errors import LitError
from litcheck.review import report
from litcheck.review.changes import Change, compare
from litcheck.review.revisions import Repository
from litcheck.review.words import Word
from litcheck.update.testfile import printable, shown

_STDOUT = "-"
_SUFFIXES = {"--markdown": (".md", ".markdown"), "--html": (".html", ".htm")}


def _words(text: str) -> list[Word]:
    try:
        return [Word(word.strip()) for word in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a list of {', '.join(word.value for word in Word)}"
        ) from None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="litcheck review",
        usage="%(prog)s [FLAGS] [REV] [PATH...]",
        description="Say, function by function, how the checks in the working tree differ from a git revision's.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("places", nargs="*", metavar="REV, PATH", help="a revision (HEAD by default) or a range, then files or folders")
    add("--diff", action="store_true", help="show each real change, with the renaming taken out")
    add("--markdown", nargs="?", metavar="FILE.md", help="give a comment for a pull request")
    add("--html", nargs="?", metavar="FILE.html", help="give one web page")
    add("--fail-on", type=_words, action="extend", default=[], metavar="WORD,...", help="exit 1 on these verdicts")
    return parser


def _with_destinations(argv: list[str]) -> list[str]:
    """What follows --html is its file only if it looks like one, so that no test is ever overwritten."""
    return [
        f"{word}={_STDOUT}"
        if word in _SUFFIXES and following != _STDOUT and not following.endswith(_SUFFIXES[word])
        else word
        for word, following in zip(argv, [*argv[1:], ""], strict=False)
    ]


def main(argv: list[str]) -> int:
    split = argv.index("--") if "--" in argv else len(argv)
    parser = _parser()
    arguments = parser.parse_intermixed_args(_with_destinations(argv[:split]))
    if arguments.markdown == arguments.html == _STDOUT:
        parser.error("give --markdown or --html a file")
    try:
        repository, revision, paths = _resolve(arguments.places, argv[split + 1 :] if "--" in argv else None)
        changes, is_complete = _changes(repository, revision, paths)
        if arguments.markdown:
            _write(report.as_markdown(changes, arguments.diff), arguments.markdown)
        if arguments.html:
            _write([report.as_html(changes, revision)], arguments.html)
        if _STDOUT not in (arguments.markdown, arguments.html):
            _write(report.as_text(changes, arguments.diff), _STDOUT)
    except LitError as error:
        _complain(error)
        return 2
    fails = any(finding.word in arguments.fail_on for change in changes for finding in change.findings)
    return int(fails) if is_complete else 2


def _resolve(places: list[str], after_dashes: list[str] | None) -> tuple[Repository, str, list[str]]:
    named = [path for path in places + (after_dashes or []) if os.path.exists(path)]
    first = os.path.realpath(named[0] if named else os.curdir)
    repository = Repository(first if os.path.isdir(first) else os.path.dirname(first))
    has_revision = bool(places) and repository.has_revision(places[0])
    if has_revision and after_dashes is None and os.path.exists(places[0]):
        raise LitError(f"'{places[0]}' is both a revision and a path; put -- before the paths")
    revision, paths = places[0] if has_revision else "HEAD", places[has_revision:] + (after_dashes or [])
    if not repository.has_revision(revision):
        raise LitError("this repository has no commit yet")
    for path in paths:
        if not os.path.exists(path) and not repository.knows(revision, path):
            raise LitError(f"'{path}' is neither a revision nor a path")
    return repository, revision, paths


def _changes(repository: Repository, revision: str, paths: list[str]) -> tuple[list[Change], bool]:
    changes: list[Change] = []
    is_complete = True
    for path, old, new in repository.changed_tests(revision, paths):
        try:
            changes += compare(shown(path), old, new)
        except LitError as error:
            _complain(error)
            is_complete = False
    return report.worst_first(changes), is_complete


def _write(lines: Iterable[str], destination: str) -> None:
    if destination == _STDOUT:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # A pipe on Windows would take the code page.
        sys.stdout.writelines(f"{line}\n" for line in lines)
        return
    try:
        Path(destination).parent.mkdir(parents=True, exist_ok=True)
        Path(destination).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    except OSError as error:
        raise LitError(f"cannot write {destination}: {error.strerror}") from None


def _complain(error: LitError) -> None:
    print(printable(f"litcheck review: error: {error}"), file=sys.stderr)
