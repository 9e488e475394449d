"""`--update-tests`: makes a failed test expect what it got, where it is clear which file holds the expectation."""

import os
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

from litcheck.files import replace_file
from litcheck.lit.compat.project_format import front_of
from litcheck.lit.errors import LitError
from litcheck.lit.formats.programs import printed_by
from litcheck.lit.formats.protocol import Host
from litcheck.lit.script.directives import read_test
from litcheck.lit.shell.pipeline import Step
from litcheck.lit.shell.split_file import SEPARATOR
from litcheck.lit.shell.transcript import Entry
from litcheck.lit.suite import Test


def repair(host: Host, test: Test, entries: Sequence[Entry], cwd: str) -> str:
    """Says what it did. The first of these that applies is used: generated checks, `diff`, the config's updaters."""
    options = host.options
    failed = [step for step in entries[-1].steps if step.status]
    try:
        if options.regenerate and options.can_regenerate(read_test(test.source_path)):
            changed = options.regenerate(host, test)
            return "regenerated the checks" if changed else "regenerating the checks changed nothing"
        if (
            failed
            and failed[-1] is entries[-1].steps[-1]
            and (remark := _accept_difference(failed[-1], test, entries, cwd))
        ):
            return remark
        for step in failed:
            if remark := _ask_updaters(host, step, test, entries):
                return remark
    except (LitError, OSError) as error:
        return f"cannot update the test: {error}"
    return "nothing was updated: the test has no generated checks, and no diff of two files failed"


def _ask_updaters(host: Host, step: Step, test: Test, entries: Sequence[Entry]) -> str | None:
    out, err = printed_by([step])
    command = SimpleNamespace(args=list(step.command.words))
    result = SimpleNamespace(command=command, stdout=out, stderr=err, exitCode=step.status, timeoutReached=False)
    commands = [entry.line.text for entry in entries]
    with host.lit_config.project_code("one of lit_config.test_updaters"):
        remarks = (updater(result, front_of(test), commands) for updater in host.lit_config.test_updaters)
        return next(filter(None, remarks), None)


def _accept_difference(step: Step, test: Test, entries: Sequence[Entry], cwd: str) -> str | None:
    files = [Path(cwd, word) for word in step.command.words[1:] if os.path.isfile(os.path.join(cwd, word))]
    if os.path.basename(step.command.words[0]) != "diff" or len(files) != 2:
        return None
    parts = _parts_split_from(test, entries, cwd)
    output = Path(test.output_folder).resolve()
    clues = (
        lambda file: file.resolve() in parts,
        lambda file: file.suffix == ".expected",
        lambda file: not file.resolve().is_relative_to(output),
    )
    for is_expectation in clues:
        if len(chosen := list(filter(is_expectation, files))) == 1:
            expected, actual = files if chosen[0] is files[0] else reversed(files)
            if expected.resolve() in parts:
                return _replace_part(test.source_path, parts[expected.resolve()], actual)
            if not expected.resolve().is_relative_to(output):
                replace_file(str(expected), actual.read_bytes())
                return f"copied {actual} to {expected}"
    return f"nothing was updated: cannot tell which of {files[0]} and {files[1]} is the expected output"


def _parts_split_from(test: Test, entries: Sequence[Entry], cwd: str) -> dict[Path, slice]:
    """Each file that `split-file` made from the test, and its lines there."""
    lines = _lines(test.source_path)
    starts = [(index, os.fsdecode(mark[1])) for index, line in enumerate(lines) if (mark := SEPARATOR.fullmatch(line))]
    ends = [*(index for index, _ in starts[1:]), len(lines)]
    parts: dict[Path, slice] = {}
    for words in (step.command.words for entry in entries for step in entry.steps):
        operands = [Path(cwd, word).resolve() for word in words[1:] if not word.startswith("-")]
        if os.path.basename(words[0]) == "split-file" and operands[:-1] == [Path(test.source_path).resolve()]:
            parts |= {
                operands[1] / name: slice(start + 1, end) for (start, name), end in zip(starts, ends, strict=False)
            }
    return parts


def _replace_part(path: str, span: slice, actual: Path) -> str:
    lines, new = _lines(path), _lines(str(actual))
    if any(map(SEPARATOR.fullmatch, new)) or (new and not new[-1].endswith(b"\n") and lines[span.stop :]):
        raise LitError(f"split-file could not give back {actual}: it holds a separator or has no final newline")
    lines[span] = new
    replace_file(path, b"".join(lines))
    return f"copied {actual} to its part of {path}"


def _lines(path: str) -> list[bytes]:
    with open(path, "rb") as file:
        return file.readlines()
