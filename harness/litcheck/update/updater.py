"""Updating one test: decide what to generate, run the tools, rewrite, verify, save."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from litcheck import filecheck
from litcheck.filecheck.directives import scan
from litcheck.lit.errors import LitError
from litcheck.lit.script.directives import Script, expects_failure, parse_script, unsupported_reason
from litcheck.lit.session import Session
from litcheck.lit.suite import Test
from litcheck.update.capture import Capture
from litcheck.update.generator import Printed, Source
from litcheck.update.options import KindName
from litcheck.update.rewrite import rewrite
from litcheck.update.source import find_note, initial_format, read_source
from litcheck.update.steps import Step, read_steps, steps_of_kind
from litcheck.update.testfile import TestFile, decode, shown


@dataclass(frozen=True)
class Request:
    kind: KindName | None = None
    flags: dict[str, Any] = field(default_factory=dict)
    tool_binary: str = ""
    force: bool = False
    check: bool = False
    only_generated: bool = False
    # False for a test that was only found in a folder: it is skipped where a named one would be refused.
    is_named: bool = True
    jobs: int = 1


class Status(Enum):
    UPDATED = "updated"
    STALE = "stale"
    CURRENT = "up to date"
    SKIPPED = "skipped"
    FAILED = "not updated"


@dataclass
class Update:
    status: Status
    messages: list[str] = field(default_factory=list)
    diff: str = ""


class _NotOurs(LitError):
    """The test has no checks that could be generated without harm."""


def update(session: Session, test: Test, request: Request) -> Update:
    """Raises LitError, with the file untouched, if the test cannot be updated safely."""
    try:
        return _Updater(session, test, request).run()
    except _NotOurs:
        if request.is_named and not request.only_generated:
            raise
        return Update(Status.SKIPPED)


def _printed(step: Step, output: bytes) -> Printed:
    is_strict = step.check is not None and step.check.strict_whitespace
    return Printed(step.line, step.tool_words, step.prefixes, decode(output), is_strict)


class _Updater:
    def __init__(self, session: Session, test: Test, request: Request) -> None:
        self.session = session
        self.test = test
        self.request = request
        self.path = shown(test.source_path)
        self.file = TestFile.read(self.path)
        self.lines = self.file.lines()
        self.note = find_note(self.lines)

    def run(self) -> Update:
        request = self.request
        if request.only_generated and not (self.note and self.note.kind):
            return Update(Status.SKIPPED)
        script = parse_script(self.file.data, self.path)
        if not request.is_named and not self._should_pass(script):
            return Update(Status.SKIPPED)
        steps = list(read_steps(self.test, script, ignore_bad_flags=request.force))
        if not any(step.check for step in steps):
            raise _NotOurs(f"{self.path}: no RUN line calls `FileCheck %s`")
        kind = self._kind(steps)
        form = initial_format(self.path, self.note, request.flags)
        sources = steps_of_kind(steps, self.path, kind, form.tool)
        if not sources:
            wanted = f"'{form.tool}'" if form.tool else f"{kind} output"
            # A file with a NOTE is meant to be updated, so it is not skipped in silence.
            raise (LitError if self.note else _NotOurs)(f"{self.path}: no RUN line sends {wanted} to `FileCheck %s`")
        if not (self.note or request.force) and (line := self._first_check(sources)):
            if request.check:
                return Update(Status.SKIPPED)
            raise _NotOurs(f"{self.path}:{line}: these checks are hand-written; --force replaces them")
        return self._regenerate(kind, read_source(self.path, self.lines, kind, form), steps, sources)

    def _should_pass(self, script: Script) -> bool:
        """The checks of an expected failure say what the output ought to be, not what it is."""
        features = self.test.config.available_features
        return not (
            self.test.config.unsupported or unsupported_reason(script, features) or expects_failure(script, features)
        )

    def _kind(self, steps: Sequence[Step]) -> KindName:
        note, asked = self.note, self.request.kind
        if note and (note.kind is None or asked not in (None, note.kind)) and not self.request.force:
            raise _NotOurs(f"{self.path}:{note.line}: these checks come from {note.generator}; --force replaces them")
        in_run_lines = (step.kind(self.path) for step in steps if step.check)
        return asked or (note.kind if note else None) or min(in_run_lines, key=lambda kind: kind in ("text", "mlir"))

    def _first_check(self, sources: Sequence[Step]) -> int | None:
        prefixes = list({prefix for step in sources for prefix in step.prefixes})
        return next((directive.line for directive in scan("\n".join(self.lines), prefixes, ["COM", "RUN"])), None)

    def _regenerate(self, kind: KindName, source: Source, steps: list[Step], sources: list[Step]) -> Update:
        request = self.request
        if request.tool_binary and (unpiped := [step for step in sources if not step.is_piped]):
            message = "--tool-binary needs the tool piped into FileCheck; use --path FOLDER instead"
            raise LitError(message).at(self.path, unpiped[0].line)
        steps = [step.with_tool_binary(request.tool_binary) if step in sources else step for step in steps]
        sources = [step.with_tool_binary(request.tool_binary) for step in sources]
        prefixes = {prefix for step in sources for prefix in step.prefixes}
        affected = [step for step in steps if prefixes.intersection(step.prefixes)]
        inputs = Capture(self.session, self.test, self.path).inputs(steps, affected, request.jobs)
        printed = [_printed(step, inputs[step]) for step in sources]
        rewritten = rewrite(kind, source, printed, keep_handwritten=not request.force)
        data = self.file.encode(rewritten.lines)
        objections = rewritten.objections
        if data != self.file.data and not (objections or request.check):
            objections = list(self._failures(data, {step: inputs[step] for step in affected}))
        if objections and not request.force:
            raise LitError("\n".join(objections))
        warnings = objections + rewritten.warnings
        if data == self.file.data:
            return Update(Status.CURRENT, objections if request.force else [])
        if request.check:
            return Update(Status.STALE, warnings, self.file.diff(rewritten.lines))
        self.file.save(data)
        starts_echo = self.note is None and any("RUN:" in run.text for run in printed)
        if kind in ("text", "mlir") and (starts_echo or self._moves_input(rewritten.lines)):
            warnings = self._settle(data)
        return Update(Status.UPDATED, warnings)

    def _moves_input(self, lines: list[str]) -> bool:
        """Whether lines above the checks have moved, so that line numbers in the output may be different now."""
        note = find_note(lines)
        return note is not None and any(map(str.__ne__, lines[: note.line - 2], self.lines))

    def _settle(self, saved: bytes) -> list[str]:
        """Update once more, or put the file back as it was."""
        try:
            return _Updater(self.session, self.test, self.request).run().messages
        except (LitError, KeyboardInterrupt):
            TestFile(self.path, saved).save(self.file.data)
            raise

    def _failures(self, data: bytes, inputs: dict[Step, bytes]) -> Iterator[str]:
        """The first failure of the new checks on the output that they came from, if there is one."""
        cache = filecheck.Cache()
        for step, output in inputs.items():
            assert step.check is not None
            files = {step.check.check_file: data, step.check.input_file: output}
            outcome = filecheck.run(step.pipeline.commands[-1].words[1:], cache=cache, files=files)
            if outcome.exit_code != 0:
                first = outcome.failures[0] if outcome.failures else None
                reason = f"{first.message}\n  {first.text}" if first else decode(outcome.stderr).rstrip()
                yield f"{self.path}:{step.line}: this RUN line would fail with the new checks: {reason}"
                return
