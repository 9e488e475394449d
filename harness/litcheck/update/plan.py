"""Deciding which kinds of checks a test gets, from which RUN lines, and with which flags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from litcheck.filecheck.directives import Directive, Kind, scan
from litcheck.lit.errors import LitError
from litcheck.update.generator import Generator
from litcheck.update.kinds import all_kinds, kind_named, kind_of_note
from litcheck.update.options import FIELDS, Format, recorded, with_flags
from litcheck.update.request import Bare, Handwritten, NotOurs, Request
from litcheck.update.source import OPT_OUT, Note, find_notes, with_args_comment
from litcheck.update.steps import Step, prefixes_of
from litcheck.update.testfile import TestFile

_HONOURED_BY_ALL = ("version", "list_unused_prefixes", "reset_variable_names")


@dataclass
class Job:
    """One kind of checks in one file."""

    kind: type[Generator]
    form: Format
    # The steps that checks are generated from.
    sources: list[Step]
    note: Note | None = None
    is_first: bool = True
    # Its checks look generated, but no NOTE says so: they are left alone if anything speaks against replacing them.
    is_guess: bool = False
    warnings: list[str] = field(default_factory=list)

    def tool_index(self, step: Step) -> int:
        index = step.feeder_among((self.form.tool,) if self.form.tool else self.kind.tools)
        return len(step.feeders) - 1 if index is None else index


class Planner:
    def __init__(self, file: TestFile, request: Request) -> None:
        self._file = file
        self._request = request
        self._notes = list(find_notes(file.lines()))
        self.note = self._notes[0] if self._notes else None
        self.noted_kind = kind_of_note(self.note.generator) if self.note else None

    def possible_kinds(self) -> list[type[Generator]]:
        """Raises NotOurs if the file belongs to another generator."""
        note, request, path = self.note, self._request, self._file.path
        if OPT_OUT in self._file.lines()[0] and not request.force:
            raise NotOurs(f"{path}:1: this test asks not to be generated; --force overrides that")
        asked = kind_named(request.kind) if request.kind else None
        if note and (self.noted_kind is None or asked not in (None, self.noted_kind)) and not request.force:
            message = f"{path}:{note.line}: these checks come from {note.generator}; --force replaces them"
            raise (NotOurs if self.noted_kind else LitError)(message)
        kind = asked or self.noted_kind
        return [kind] if kind else all_kinds()

    def jobs(self, steps: Sequence[Step]) -> list[Job]:
        checked = [step for step in steps if step.check]
        path = self._file.path
        # A file with a NOTE is meant to be updated, so it is not skipped in silence.
        refusal = LitError if self.note else NotOurs
        if not checked:
            message = f"{path}: no RUN line calls `FileCheck %s`"
            raise (refusal if any("-LABEL:" in line or "CHECK" in line for line in self._file.lines()) else Bare)(
                message
            )
        kinds = self.possible_kinds()
        claims = [(kind.claim(step, path), kind) for step in checked for kind in kinds]
        job = self._first_job(max(claims, key=lambda claim: claim[0])[1], checked)
        if not job.sources:
            wanted = f"'{job.form.tool}'" if job.form.tool else f"{job.kind.name} output"
            raise refusal(f"{path}: no RUN line sends {wanted} to `FileCheck %s`")
        may_replace = self.note or self._request.force or job.kind.may_join_handwritten(job.form)
        if not may_replace and (found := self._directives(job.sources)):
            raise Handwritten(f"{path}:{found[0].line}: these checks are hand-written; --force replaces them")
        self._require_honoured_flags(job)
        taken = prefixes_of(job.sources)
        return [job, *self._further_jobs(job, [step for step in checked if taken.isdisjoint(step.prefixes)])]

    def _first_job(self, kind: type[Generator], checked: Sequence[Step]) -> Job:
        """The NOTE's flags win over the command line's. A NOTE without a version means version 1."""
        flags = {name: value for name, value in self._request.flags.items() if _honours(kind, name)}
        form = with_flags(Format(version=1) if self.note else Format(), flags)
        if self.note:
            form = with_args_comment(form, self.note.text, f"{self._file.path}:{self.note.line}")
        return Job(kind, form, self._sources(kind, form, checked), self.note)

    def _require_honoured_flags(self, job: Job) -> None:
        asked, path = with_flags(Format(), self._request.flags), self._file.path
        for name in (name for name in FIELDS if not _honours(job.kind, name)):
            for flag in recorded(asked, name):
                job.warnings.append(f"{path}: {flag} does not apply to {job.kind.name} checks")
                if self._request.is_named:
                    raise LitError(job.warnings[-1])
            for flag in recorded(job.form, name):
                job.warnings.append(f"{path}: {flag} in the NOTE line has no effect on {job.kind.name} checks")

    def _sources(self, kind: type[Generator], form: Format, checked: Sequence[Step]) -> list[Step]:
        """The steps with the strongest claim, and weaker ones whose checks are not another's or hand-written."""
        if form.tool:
            claims = {step: 1 + step.is_piped for step in checked if step.feeder_among([form.tool]) is not None}
        else:
            claims = {step: claim for step in checked if (claim := kind.claim(step, self._file.path))}
        direct = (step for step in checked if step.feeder_among(kind.tools) == len(step.feeders) - 1)
        related = [step for step in direct if not step.expects_error and step.is_piped]
        if not claims:
            return [] if form.tool else related
        # A RUN line with nothing but --implicit-check-not says what the output must lack.
        claims = {step: claim for step, claim in claims.items() if not self._only_excludes(step)} or claims
        best = max(claims.values())
        shared = prefixes_of(step for step, claim in claims.items() if claim == best)
        return [
            step
            for step in checked
            if (not shared.isdisjoint(step.prefixes) and (step in claims or step in related))
            or (step in claims and (self._lacks_checks(step) or self._looks_generated(step)))
        ]

    def _further_jobs(self, first: Job, others: Sequence[Step]) -> Iterator[Job]:
        """RUN lines of other kinds get checks too, unless theirs are hand-written."""
        jobs: dict[type[Generator], Job] = {}
        for step in others:
            is_new = self._lacks_checks(step)
            if not (is_new or self._notes[1:] or self._looks_generated(step)):
                continue
            kind = max(all_kinds(), key=lambda kind: kind.claim(step, self._file.path))
            note = next((note for note in self._notes[1:] if kind_of_note(note.generator) is kind), None)
            if kind.note_on_top:
                is_ours = self._looks_generated(step)
            else:
                is_ours = bool(note and any(found.line > note.line for found in self._directives([step])))
            if (is_new or is_ours) and (kind is not first.kind or first.form.tool):
                flags = {name: getattr(first.form, name) for name in FIELDS if _honours(kind, name) and name != "tool"}
                form = Format(**flags)
                form = with_args_comment(form, note.text, f"{self._file.path}:{note.line}") if note else form
                job = jobs.setdefault(kind, Job(kind, form, [], note, is_first=False, is_guess=note is None))
                job.sources.append(step)
                job.is_guess &= not is_new
        yield from jobs.values()

    def _directives(self, steps: Sequence[Step]) -> list[Directive]:
        return scan("\n".join(self._file.lines()), list(prefixes_of(steps)), ["COM", "RUN"])

    def _lacks_checks(self, step: Step) -> bool:
        return not self._directives([step]) and not self._only_excludes(step)

    def _only_excludes(self, step: Step) -> bool:
        options = step.check
        return bool(
            options and options.implicit_check_not and options.has_default_prefix and not self._directives([step])
        )

    def _looks_generated(self, step: Step) -> bool:
        found = self._directives([step])
        kinds = [directive.kind for directive in found]
        is_lined_up = any(directive.rest.startswith(("  ", " name: ")) for directive in found)
        return is_lined_up and Kind.LABEL in kinds and kinds.count(Kind.NEXT) >= len(kinds) / 3


def _honours(kind: type[Generator], flag: str) -> bool:
    return flag in kind.flags or flag in _HONOURED_BY_ALL
