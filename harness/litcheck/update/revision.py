"""One job's rewrite of a file: from the tools' output to the new bytes, and what speaks against saving them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from litcheck.update import guard
from litcheck.update.data_lines import DataLines, parts_with_checks
from litcheck.update.draft import Entry, Fate
from litcheck.update.generator import Ask, Generator, Printed
from litcheck.update.kinds import kind_of_note
from litcheck.update.merge import merged
from litcheck.update.plan import Job
from litcheck.update.source import UNUSED_NOTE, UNUSED_PATTERN, Source, find_notes, source_lines, unused_list
from litcheck.update.steps import Step, prefixes_of, tool_of
from litcheck.update.testfile import TestFile, decode


@dataclass
class Revision:
    change: guard.Change
    verdict: guard.Verdict

    @property
    def moves_code(self) -> bool:
        """Whether a line that is no check has another number now."""
        return any(new != old and self.change.new.lines()[new - 1].strip() for old, new in self.change.kept.items())

    @property
    def has_handwritten(self) -> bool:
        return any(entry.fate is Fate.HANDWRITTEN for entry in self.change.generator.draft.entries)

    def is_needed(self) -> bool:
        """Whether the old checks fail, or leave out a function."""
        for run, as_it_was in zip(self.change.runs, replace(self.change, new=self.change.old).runs, strict=True):
            if as_it_was.failure or {each.function for each in run.new} - {"", *(each.function for each in run.old)}:
                return True
        return False


class Reviser:
    def __init__(self, job: Job, file: TestFile, steps: Sequence[Step]) -> None:
        self._job = job
        self._old = file
        self._steps = steps
        lines = file.lines()
        is_split = any(tool_of(command) == "split-file" for step in steps for command in step.pipeline.commands)
        beside_code = job.kind.checks_beside_code
        self._open_parts = parts_with_checks(lines, job.sources, beside_code=beside_code) if is_split else None
        self._data = DataLines(lines, job.kind.strings, self._open_parts)
        self._unused = unused_list(lines)

    def revise(self, outputs: Mapping[Step, bytes], ask: Ask, *, keep_handwritten: bool) -> Revision:
        """`outputs` holds what each step that shares a prefix with the job's sources sent to FileCheck."""
        job = self._job
        printed = [Printed(step, decode(outputs[step]), job.tool_index(step), ask) for step in job.sources]
        generator = job.kind(self._source(), printed, keep_handwritten)
        generator.lay_out()
        entries = merged(generator.draft, [step.prefixes for step in outputs], keep_handwritten=keep_handwritten)
        place = self._place_of_unused_list(generator, entries)
        entries[place:place] = [Entry(text, Fate.ADDED) for text in self._unused_lines(generator)]
        if job.kind.note_on_top and job.is_first:
            entries.insert(0, Entry(generator.note_line(), Fate.ADDED))
        change = self._change(generator, list(self._with_data(entries)), outputs)
        if copies := guard.copies_of_exclusions(change):
            numbered = enumerate(change.entries, 1)
            entries = [new for number, entry in numbered for new in (entry, *copies.get(number, ()))]
            change = self._change(generator, [*copies.get(0, ()), *entries], outputs)
        verdict = guard.judge(change)
        if not (keep_handwritten or job.form.function or job.form.functions) and any(r.failure for r in change.runs):
            # Like LLVM's scripts, --force keeps checks outside functions, but only as long as they hold.
            enabled = {line.number for line in generator.source.lines if line.form.enabled and generator.check_in(line)}
            change = self._change(generator, [each for each in change.entries if each.number not in enabled], outputs)
            verdict = guard.judge(change)
        return Revision(change, verdict)

    def _source(self) -> Source:
        job, path, lines = self._job, self._old.path, self._old.lines()
        hidden = self._data.hidden | self._unused.keys()
        if job.kind.note_on_top and job.is_first:
            kinds = {note.line: kind_of_note(note.generator) for note in find_notes(lines)}
            first = min(kinds, default=0)
            hidden |= {line for line, kind in kinds.items() if line == first or kind is None or kind.note_on_top}
        comment = job.kind.comment(path, lines)
        if job.kind.note_on_top:
            lines = [line.rstrip(" \t\r") for line in lines]
        visible = [line for line in source_lines(path, lines, self._data.parts, job.form) if line.number not in hidden]
        return Source(path, visible, job.form, comment, job.note, set(self._unused.values()), job.is_first)

    def _place_of_unused_list(self, generator: Generator, entries: Sequence[Entry]) -> int:
        """At the end, but above hand-written checks that were below it."""
        place, last = len(entries), max(self._unused, default=len(self._old.lines()))
        while place and entries[place - 1].number > last and generator.draft.check_in(entries[place - 1]):
            place -= 1
        return place

    def _unused_lines(self, generator: Generator) -> Iterator[str]:
        own = prefixes_of(self._job.sources)
        unused = {prefix for prefix in own if generator.is_listed_as_unused(prefix)}
        unused |= (prefixes_of(self._steps) - own).intersection(self._unused.values())
        comment = generator.source.comment
        if unused:
            yield f"{comment}{comment} {UNUSED_NOTE}"
            yield from (f"{comment} {prefix}: {UNUSED_PATTERN}" for prefix in sorted(unused))

    def _with_data(self, entries: Sequence[Entry]) -> Iterator[Entry]:
        lines = self._old.lines()

        def data(numbers: Sequence[int]) -> list[Entry]:
            return [Entry(lines[number - 1], Fate.KEPT, number) for number in numbers]

        for entry in entries:
            if entry.number in self._data.verbatim:
                yield from data([*self._data.before.get(entry.number, ()), entry.number])
                yield from data(self._data.after.get(entry.number, ()))
            else:
                yield entry
        yield from data(self._data.before.get(len(lines) + 1, ()))

    def _change(self, generator: Generator, entries: list[Entry], outputs: Mapping[Step, bytes]) -> guard.Change:
        kept = {entry.number: number for number, entry in enumerate(entries, 1) if entry.number}
        verbatim = {kept[old]: old for old in self._data.verbatim if old in kept}
        new = self._old.rewritten([entry.text for entry in entries], verbatim)
        return guard.Change(self._old, new, entries, kept, generator, outputs, self._open_parts)
