"""Updating one test: plan, run the tools, rewrite, pass the guard, save, and confirm."""

import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from litcheck.lit.errors import LitError
from litcheck.lit.script.directives import Script, expects_failure, parse_script, unsupported_reason
from litcheck.lit.session import Session
from litcheck.lit.suite import Test
from litcheck.update import guard
from litcheck.update.capture import Capture
from litcheck.update.kinds import all_kinds
from litcheck.update.plan import Job, Planner
from litcheck.update.request import Bare, Handwritten, NotOurs, Request, Status, Update
from litcheck.update.revision import Reviser, Revision
from litcheck.update.source import find_notes
from litcheck.update.steps import FILECHECK, Step, mentioned_by, prefixes_of, read_steps, tool_of
from litcheck.update.testfile import TestFile, shown

# Tools whose output, when they succeed, depends on no comment of their input, and those that it may give line numbers.
_IGNORE_COMMENTS = ("opt", "llc", "lli", "llvm-as", "llvm-link", "llvm-extract", "llvm-mca")
_COUNT_LINES = ("clang", "clang++", "llvm-mc", "mlir-opt", "mlir-translate")
# Output that holds line numbers settles after one more round.
_ROUNDS = 3
# Output with what may be a pointer is confirmed by a second run.
_ADDRESS = re.compile(rb"0x[0-9a-f]{9,12}\b")


def update(session: Session, test: Test, request: Request) -> Update:
    """Raises LitError, with the file as it was, if the test cannot be updated safely."""
    updater = _Updater(session, test, request)
    try:
        return updater.run()
    except NotOurs as refusal:
        if isinstance(refusal, Bare) and any(find_notes(updater.original.lines())):
            return Update(Status.SKIPPED, [f"{refusal}, so its NOTE line is out of date"])
        is_handwritten = request.check and isinstance(refusal, Handwritten)
        if request.is_named and not (request.only_generated or is_handwritten):
            raise
        return Update(Status.SKIPPED)


@dataclass
class _Round:
    """A file with all its kinds of checks regenerated."""

    file: TestFile
    steps: list[Step]
    outputs: dict[Step, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    moves_code: bool = False


class _Updater:
    def __init__(self, session: Session, test: Test, request: Request) -> None:
        self.test = test
        self.request = request
        self.path = shown(test.source_path)
        self.capture = Capture(session, test, self.path)
        self.original = self.saved = TestFile.read(self.path)

    def run(self) -> Update:
        request, old = self.request, self.original
        planner = Planner(old, request)
        if request.only_generated and not (planner.noted_kind or (planner.note and request.check)):
            return Update(Status.SKIPPED)
        script = parse_script(old.data, self.path)
        if not request.is_named and not self._should_pass(script):
            return Update(Status.SKIPPED)
        if not (request.is_named or request.check or request.force) and planner.note and not planner.noted_kind:
            return Update(
                Status.SKIPPED, [f"{self.path}: skipped, since its checks come from {planner.note.generator}"]
            )
        try:
            done = self._regenerate(old)
            if done.file.data == old.data:
                return Update(Status.CURRENT, done.warnings)
            done = done if request.check else self._save(done)
        except BaseException:
            self._write(old)
            raise
        diff = old.diff(done.file) if request.check or request.diff else ""
        return Update(Status.STALE if request.check else Status.UPDATED, done.warnings, diff, old.data, done.file.data)

    def _should_pass(self, script: Script) -> bool:
        """The checks of an expected failure say what the output ought to be, not what it is."""
        features = self.test.config.available_features
        return not (
            self.test.config.unsupported or unsupported_reason(script, features) or expects_failure(script, features)
        )

    def _regenerate(self, file: TestFile) -> _Round:
        planner = Planner(file, self.request)
        script = parse_script(file.data, self.path)
        text = "\n".join(file.lines())
        kinds = planner.possible_kinds()
        # Loading every kind takes time, so it waits for a substitution that may be another kind's.
        kinds = all_kinds() if any(re.search(r"%[A-Za-z]{2}", line.text) for line in script.run_lines) else kinds
        stand_ins = [pair for kind in kinds for pair in kind.substitutions(text, self.capture.ask)]
        stand_ins.append((r"%python\b", shlex.quote(sys.executable)))
        try:
            steps = list(read_steps(self.test, script, stand_ins, ignore_bad_flags=self.request.force))
        except LitError as error:
            raise (LitError if planner.note else NotOurs)(str(error)) from None
        first, *further = planner.jobs(steps)
        order = first.kind.arrangement(self.path, file.lines(), first.form)
        if list(order) != list(range(len(file.lines()))):
            file = file.rewritten([file.lines()[index] for index in order], {})
            if self.request.check:
                return _Round(file, steps)
            self._write(file)
            return self._regenerate(file)
        done = _Round(file, self._with_tool_binary(first, steps))
        # Each kind tidies the file its own way, and the one in the NOTE line has the last word.
        for job in (*further, first):
            try:
                self._do(job, done)
            except LitError as error:
                if not job.is_guess:
                    raise
                done.warnings.append(f"{self.path}: its {job.kind.name} checks are left as they are: {error}")
        return done

    def _with_tool_binary(self, job: Job, steps: list[Step]) -> list[Step]:
        if not (binary := self.request.tool_binary):
            return steps
        if unpiped := [step for step in job.sources if not step.is_piped]:
            message = "--tool-binary needs the tool piped into FileCheck; use --path FOLDER instead"
            raise LitError(message).at(self.path, unpiped[0].line)
        changed = {step: step.with_binary(job.tool_index(step), binary) for step in job.sources}
        job.sources = list(changed.values())
        return [changed.get(step, step) for step in steps]

    def _do(self, job: Job, done: _Round) -> None:
        force = self.request.force and not job.is_guess
        prefixes = prefixes_of(job.sources)
        affected = [step for step in done.steps if prefixes.intersection(step.prefixes)]
        outputs = self.capture.inputs(done.steps, affected, self.request.jobs)
        revision = Reviser(job, done.file, done.steps).revise(outputs, self.capture.ask, keep_handwritten=not force)
        if job.is_guess and (revision.has_handwritten or not revision.is_needed()):
            return
        verdict = self._verdict(revision, done.steps)
        if reasons := verdict.damage + ([] if force else verdict.objections):
            raise LitError("\n".join(reasons))
        done.file = revision.change.new
        done.outputs |= outputs
        done.warnings += job.warnings + verdict.objections + verdict.warnings
        done.moves_code |= revision.moves_code

    def _verdict(self, revision: Revision, steps: Sequence[Step]) -> guard.Verdict:
        """A check of a line number, as with [[@LINE]], can hold only on the output for the new file."""
        change, verdict = revision.change, revision.verdict
        if not (verdict.fails and revision.moves_code) or verdict.damage:
            return verdict
        if change.outputs.keys().isdisjoint(self._exposed(steps, moves_code=True)):
            return verdict
        if self.request.check:
            return guard.Verdict()
        self._write(change.new)
        return guard.judge(replace(change, outputs=self.capture.inputs(steps, list(change.outputs), self.request.jobs)))

    def _save(self, done: _Round) -> _Round:
        """Saves, and then runs again whatever may see the difference."""
        moves_code = done.moves_code
        for _ in range(_ROUNDS):
            self._write(done.file)
            again = [step for step in self._exposed(done.steps, moves_code=moves_code) if step in done.outputs]
            if unsteady := [step for step, output in done.outputs.items() if _ADDRESS.search(output)]:
                self.capture.restart_tools()
                again += (step for step in unsteady if step not in again)
            outputs = self.capture.inputs(done.steps, again, self.request.jobs) if again else {}
            if any(done.outputs[step] != output for step, output in outputs.items()):
                done = self._regenerate(done.file)
            if done.file.data == self.saved.data:
                exposed = self._exposed(done.steps, moves_code=moves_code)
                return self._confirm(done, [step for step in exposed if step not in done.outputs])
        raise LitError(f"{self.path}: the output changes with every update or run, so no checks can match it")

    def _write(self, file: TestFile) -> None:
        if file.data != self.saved.data:
            self.saved.save(file.data)
            self.saved = file

    def _exposed(self, steps: Sequence[Step], *, moves_code: bool) -> list[Step]:
        """The steps whose result may depend on the test's comments, and those that may read what they wrote."""
        exposed: list[Step] = []
        folder = self.test.output_folder
        for step in steps:
            commands = [command for command in step.pipeline.commands if not FILECHECK.fullmatch(command.words[0])]
            blind = (() if step.expects_error else _IGNORE_COMMENTS) + (() if moves_code else _COUNT_LINES)
            readers = [command for command in commands if self.test.source_path in " ".join(mentioned_by(command))]
            reads_result = exposed and any(folder in " ".join(mentioned_by(each)) for each in step.pipeline.commands)
            if reads_result or any(tool_of(command) not in blind for command in readers):
                exposed.append(step)
        return exposed

    def _confirm(self, done: _Round, others: list[Step]) -> _Round:
        """RUN lines without generated checks must still pass, if they did."""
        failing = list(self.capture.failing(done.steps, others)) if others else []
        if not failing:
            return done
        self._write(self.original)
        failed_before = list(self.capture.failing(done.steps, failing))
        if broken := [step for step in failing if step not in failed_before]:
            raise LitError("this RUN line passes now, and would fail after the update").at(self.path, broken[0].line)
        self._write(done.file)
        warnings = [f"{self.path}:{step.line}: this RUN line fails, before the update and after" for step in failing]
        return replace(done, warnings=done.warnings + warnings)
