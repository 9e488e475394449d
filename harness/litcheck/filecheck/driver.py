"""One FileCheck call, from arguments to exit code, without touching the state of the process."""

from __future__ import annotations

import os
from collections import deque

from litcheck.filecheck.checkfile import CheckFile, read_check_file, reading_options
from litcheck.filecheck.matcher import Matcher
from litcheck.filecheck.options import Options, parse_options
from litcheck.filecheck.source import Input, Refusal, Source, canonical, from_argument

TYPE_CHECKING = False  # Importing `typing` would lengthen every start-up.
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from litcheck.filecheck.failure import Failure

_TOO_DEEP = "error: a regex or numeric expression is nested too deeply\n"


class Outcome:
    """`exit_code` is 0 for a pass, 1 for failed checks or bad flags, and 2 for bad checks or files."""

    def __init__(self, exit_code: int, stdout: str = "", stderr: str = "", failures: Sequence[Failure] = ()) -> None:
        self.exit_code = exit_code
        self.stdout = stdout.encode("latin-1")
        self.stderr = stderr.encode("latin-1")
        self.failures = list(failures)


class _CachedFile:
    def __init__(self, name: str, data: bytes, strict_whitespace: bool) -> None:
        self.key = name, strict_whitespace, data
        self.source = Source(name, canonical(data, strict_whitespace))
        self.readings: dict[tuple[object, ...], CheckFile] = {}


class Cache:
    """The most recent check files, keyed by content, so that the RUN lines of a test share the work of reading it."""

    def __init__(self, files: int = 4) -> None:
        self._files: deque[_CachedFile] = deque(maxlen=files)

    def checks(self, name: str, data: bytes, options: Options) -> CheckFile:
        wanted = name, options.strict_whitespace, data  # To compare a file is many times quicker than to hash it.
        file = next((each for each in self._files.copy() if each.key == wanted), None)
        if file is None:
            file = _CachedFile(name, data, options.strict_whitespace)
            self._files.appendleft(file)
        key = reading_options(options)
        if key not in file.readings:
            file.readings[key] = read_check_file(file.source, options)
        return file.readings[key]


class _Files:
    def __init__(self, stdin: bytes | Callable[[], bytes], cwd: str | None, given: Mapping[str, bytes]) -> None:
        self.stdin = stdin
        self.cwd = cwd or ""
        self.given = given

    def read(self, path: str, role: str) -> bytes:
        if path in self.given:
            return self.given[path]
        try:
            if path in ("-", "/dev/stdin"):
                stdin, self.stdin = self.stdin, b""
                return stdin if isinstance(stdin, bytes) else stdin()
            with open(path and os.path.join(self.cwd, path), "rb", buffering=0) as file:
                return file.read()
        except OSError as error:
            raise Refusal(from_argument(f"Could not open {role} file '{path}': {error.strerror}\n")) from None


def run(
    argv: Sequence[str],
    stdin: bytes | Callable[[], bytes] = b"",
    *,
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
    cache: Cache | None = None,
    files: Mapping[str, bytes] | None = None,
    program: str = "FileCheck",
    terminal: bool = False,
) -> Outcome:
    """Runs `FileCheck ARGV`.

    Of `env`, only FILECHECK_OPTS is read. `files` maps paths, spelled as in `argv`, to contents that take the place
    of the disk's. `terminal` says whether to use colour where no flag decides.
    """
    try:
        options = parse_options(argv, env, cwd=cwd, program=program)
        if options.color is None:
            options.color = terminal
        if options.question or options.dump_input == "help":
            from litcheck.filecheck.help import answer

            return Outcome(0, stdout=answer(options))
        return _check(options, _Files(stdin, cwd, files or {}), cache or Cache(), [program, *argv])
    except Refusal as refusal:
        return Outcome(refusal.exit_code, stderr=refusal.text)
    except RecursionError:
        return Outcome(2, stderr=_TOO_DEEP)


def _display_name(path: str) -> str:
    return "<stdin>" if path == "-" else from_argument(path)


def _read_input(options: Options, files: _Files, command: list[str]) -> Input:
    name = _display_name(options.input_file)
    text = canonical(files.read(options.input_file, "input"), options.strict_whitespace)
    if not text and not options.allow_empty:
        spelled = from_argument(" ".join(command))
        raise Refusal(f"FileCheck error: '{name}' is empty.\nFileCheck command line:  {spelled}\n")
    return Input(Source(name, text), options.ignore_case)


def _check(options: Options, files: _Files, cache: Cache, command: list[str]) -> Outcome:
    checks = cache.checks(_display_name(options.check_file), files.read(options.check_file, "check"), options)
    try:
        subject = _read_input(options, files, command)
    except Refusal as refusal:
        raise Refusal(checks.warnings + refusal.text) from None
    matcher = Matcher(checks, subject, options)
    matcher.run()
    failures = matcher.failures
    messages = [checks.warnings]
    if failures or options.verbose:
        messages += matcher.report.messages
    if failures and options.diff:
        from litcheck.filecheck.diff import explain

        messages = [checks.warnings, explain(failures, bool(options.color)).encode().decode("latin-1")]
    elif options.dump_input == "always" or (failures and options.dump_input == "fail"):
        from litcheck.filecheck.dump import dump_input

        marks = matcher.report.marks
        messages.append(dump_input(subject.source, checks, marks, options, from_argument(options.check_file)))
    return Outcome(1 if failures else 0, stderr="".join(messages), failures=failures)
