"""Checks for what `llvm-mc` assembles or disassembles, under each line of the test."""

import re
from collections.abc import Iterator, Sequence

from litcheck.update.checks import Check
from litcheck.update.generator import WHOLE_OUTPUT, Claim, Generator, Printed
from litcheck.update.kinds.mc_outputs import is_diagnostic, outputs_by_line
from litcheck.update.options import NOTE, Format
from litcheck.update.patterns import escape
from litcheck.update.prefixes import Function
from litcheck.update.source import Source, SourceLine, unused_list
from litcheck.update.steps import Step

_DIRECTIVE = re.compile(r"\s*(?://|[;#])[^:]+:")


class McGenerator(Generator):
    name = "mc"
    script = "utils/update_mc_test_checks.py"
    tools = ("llvm-mc",)
    flags = ("tool", "unique", "sort", "enabled")

    @classmethod
    def claim(cls, step: Step, path: str) -> Claim:
        if step.feeder_among(cls.tools) != 0 or not step.is_piped:
            return Claim.NONE
        return Claim.NONE if re.search(r"filetype[= ]obj", " ".join(step.feeders[0].words)) else Claim.DIRECT

    @classmethod
    def comment(cls, path: str, lines: Sequence[str]) -> str:
        return lines[0].partition(NOTE)[0].strip() if NOTE in lines[0] else super().comment(path, lines)

    @classmethod
    def arrangement(cls, path: str, lines: Sequence[str], form: Format) -> Sequence[int]:
        """--unique and --sort work on paragraphs, which go by their first instruction."""
        if not (form.unique or form.sort):
            return range(len(lines))
        comment, unused = cls.comment(path, lines), [number - 1 for number in unused_list(lines)]
        paragraphs, blanks = _paragraphs(lines, [index for index in range(len(lines)) if index not in unused])
        keyed, seen = [], set[str]()
        for paragraph in paragraphs:
            texts = [lines[index].rstrip() for index in paragraph]
            inputs = [text for text in texts if _is_input(text, comment)]
            has_run_line = any("RUN:" in text for text in texts)
            if has_run_line or not (form.unique and inputs and seen.issuperset(inputs)):
                keyed.append(("" if has_run_line else "-" + (inputs or texts)[0], paragraph))
            seen.update(inputs)
        if form.sort:
            keyed.sort(key=lambda each: each[0])
        order = [index for place, (_, each) in enumerate(keyed) for index in (*blanks[place - 1 : place], *each)]
        return order + unused

    def __init__(self, source: Source, printed: Sequence[Printed], keep_handwritten: bool) -> None:
        super().__init__(source, printed, keep_handwritten)
        # By line of the test, the indices of the RUN lines that print something for it and get no check.
        self._unchecked: dict[int, set[int]] = {}
        self._refused: set[int] = set()

    def split(self, printed: Printed) -> dict[str, Function]:
        return {WHOLE_OUTPUT: Function(printed.text)} if printed.text.strip() else {}

    def writes(self, check: Check, previous: Check | None) -> bool:
        return not check.suffix

    def lay_out(self) -> None:
        comment = self.source.comment
        inputs = [line for line in self.source.lines if _is_input(line.text, comment)]
        by_run = [outputs_by_line(run, self.source.path, inputs) for run in self.printed]
        outputs = dict(zip((line.number for line in inputs), zip(*by_run, strict=True), strict=True))
        above = 0
        for line in self.source.lines:
            check = self.check_in(line)
            if line.form.enabled and check:
                self.draft.drop(line, handwritten=not (above and self.writes(check, None)))
                for index in self._unchecked.get(above, ()):
                    self._refused |= {above} if check.prefix in self.printed[index].prefixes else set()
            elif line.form.enabled and line.text.strip() == comment:
                self.draft.drop(line)
            else:
                self.draft.keep(line)
                above = line.number if line.number in outputs else above
                if line.number in outputs and line.form.enabled:
                    self.draft.add(self._checks(line, outputs[line.number]))
        self._report_conflicts()

    def _report_conflicts(self) -> None:
        """It stops the update if a RUN line loses a check by it, or if a line gets none at all."""
        for numbers, messages in ((self._refused, self.objections), (self._unchecked.keys(), self.warnings)):
            for number in sorted(numbers)[:1]:
                lines = ", ".join(str(self.printed[index].line) for index in sorted(self._unchecked[number]))
                messages.append(
                    f"{self.source.path}:{number}: this line, the first of {len(numbers)}, has no check for the RUN "
                    f"lines at lines {lines}, which share all their prefixes with others that print it differently"
                )

    def _checks(self, line: SourceLine, outputs: Sequence[str]) -> Iterator[str]:
        distance = 0
        for prefix, output in self._shared(line, outputs):
            self.used_prefixes.update([prefix] * bool(output))
            for text in escape(output).splitlines():
                distance += 1
                place = f":[[@LINE-{distance}]]" if is_diagnostic(output) else ""
                yield f"{self.source.comment} {prefix}: {place}{text}"

    def _shared(self, line: SourceLine, outputs: Sequence[str]) -> Iterator[tuple[str, str]]:
        """The prefixes that most RUN lines agree under come first, and no RUN line is checked twice."""
        unchecked = set(range(len(outputs)))
        runs = {each: {i for i, run in enumerate(self.printed) if each in run.prefixes} for each in self.prefixes.users}
        for prefix in sorted(runs, key=lambda prefix: -len(runs[prefix])):
            versions = {outputs[index] for index in runs[prefix]}
            if len(versions) == 1 and runs[prefix] <= unchecked:
                unchecked -= runs[prefix]
                yield prefix, versions.pop()
        if with_output := {index for index in unchecked if outputs[index]}:
            self._unchecked[line.number] = with_output
            self._refused.update([line.number] * (len(unchecked) == len(outputs)))


def _is_input(text: str, comment: str) -> bool:
    return bool(text.strip()) and not text.lstrip().startswith(comment) and not _DIRECTIVE.match(text)


def _paragraphs(lines: Sequence[str], indices: Sequence[int]) -> tuple[list[list[int]], list[int]]:
    """The paragraphs, and the blank line between each two. A second blank line belongs to what follows."""
    paragraphs: list[list[int]] = [[]]
    blanks = []
    for index in indices:
        if paragraphs[-1] and not lines[index].strip() and index != indices[-1]:
            paragraphs.append([])
            blanks.append(index)
        else:
            paragraphs[-1].append(index)
    return paragraphs, blanks
