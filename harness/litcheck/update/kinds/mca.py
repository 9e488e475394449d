"""Checks for the reports of `llvm-mca`, at the end of the file, each paragraph under the prefixes that share it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, zip_longest

from litcheck.update.generator import WHOLE_OUTPUT, Generator, Printed
from litcheck.update.patterns import escape
from litcheck.update.prefixes import Function

# Lines of a report, each after its prefix. The first may be anywhere, and the others follow it directly.
Paragraph = list[tuple[str, str]]
# Each shift costs a pass over the reports. Paragraphs that are not side by side are only checked more than once.
_MOST_SHIFTS = 100


class McaGenerator(Generator):
    name = "mca"
    script = "utils/update_mca_test_checks.py"
    tools = ("llvm-mca",)
    checks_beside_code = False

    @classmethod
    def comment(cls, path: str, lines: Sequence[str]) -> str:
        return "#"

    def note_line(self) -> str:
        """The format has no versions."""
        self.form = replace(self.form, version=1)
        return super().note_line()

    def split(self, printed: Printed) -> dict[str, Function]:
        text = escape(re.sub(r"(?m)^[ \t]+$", "", printed.text))
        return {WHOLE_OUTPUT: Function(text.removesuffix("\n"))} if text.strip() else {}

    def lay_out(self) -> None:
        # A prefix that starts with a -NOT says what a report must lack, and stays as it is.
        starts: dict[str, str] = {}
        is_after_blank = False
        for line in self.source.lines:
            check = self.check_in(line)
            if check and starts.setdefault(check.prefix, check.suffix) != "NOT":
                is_generated = check.suffix == "NEXT" or (not check.suffix and check.pattern.startswith(" " * 6))
                self.draft.drop(line, handwritten=not is_generated)
            elif line.text.strip() == ";" or (is_after_blank and not line.text):
                self.draft.drop(line)
            else:
                self.draft.keep(line, re.sub(r"^\s+", "  ", line.text))
                is_after_blank = not line.text
        frozen = {prefix for prefix, suffix in starts.items() if suffix == "NOT"}
        self.used_prefixes |= frozen
        for paragraph in self._paragraphs():
            if lines := [(prefix, text) for prefix, text in paragraph if prefix not in frozen]:
                self.draft.add([""] * (not is_after_blank) + list(self._checks(lines)))
                self.used_prefixes.update(prefix for prefix, _ in lines)
                is_after_blank = False

    @property
    def _common(self) -> str:
        """A prefix of every RUN line, if there is one."""
        return min((each for each, users in self.prefixes.users.items() if len(users) == len(self.printed)), default="")

    def _checks(self, paragraph: Paragraph) -> Iterator[str]:
        width, common = max(map(len, self.prefixes.users)), self._common
        suffix, is_apart = ":     ", False
        for index, (prefix, group) in enumerate(groupby(paragraph, key=lambda line: line[0])):
            texts = [text for _, text in group]
            yield from [""] * bool(index and (is_apart or prefix == common))
            for text in texts:
                yield f"# {prefix}{suffix}{' ' * (width - len(prefix))} {text}".rstrip()
                suffix = "-NEXT:"
            is_apart = len(texts) > 1 or prefix == common

    def _paragraphs(self) -> Iterator[Paragraph]:
        bodies = [each.functions.get(WHOLE_OUTPUT, Function("")).body for each in self.prefixes.outputs]
        reports = _side_by_side([[text.lstrip("\n").rstrip() for text in body.split("\n\n")] for body in bodies])
        for row in zip_longest(*reports, fillvalue=""):
            versions = {text: self._prefixes_for(text, row) for text in dict.fromkeys(row)}
            if interleaved := self._line_by_line(versions):
                yield interleaved
            else:
                whole = sorted((prefix, text) for text, prefixes in versions.items() if text for prefix in prefixes)
                yield from ([(prefix, line) for line in text.split("\n")] for prefix, text in whole)

    def _prefixes_for(self, text: str, row: Sequence[str]) -> list[str]:
        """The fewest prefixes that reach the RUN lines that print this version of a paragraph, and no others."""
        runs = list(zip(self.printed, row, strict=True))
        foreign = {prefix for run, other in runs if other != text for prefix in run.prefixes}
        usable = {run.line: set(run.prefixes) - foreign for run, other in runs if other == text}
        if text and not self.objections and (line := next((line for line, each in usable.items() if not each), None)):
            self.objections.append(
                f"{self.source.path}:{line}: a part of this report would go unchecked, because other RUN lines share "
                f"all its prefixes but not this output; give it a prefix of its own:\n  {text.splitlines()[0]}"
            )
        shared = set.intersection(*usable.values())
        return [min(shared)] if shared else sorted({min(each) for each in usable.values() if each})

    def _line_by_line(self, versions: dict[str, list[str]]) -> Paragraph:
        """Versions of one length and with one heading share the lines that they agree on."""
        tables = [text.splitlines() for text in versions]
        if not self._common or len(tables) == 1 or len({(len(table), *table[:1]) for table in tables}) > 1:
            return []
        paragraph: Paragraph = []
        for agree, rows in groupby(zip(*tables, strict=True), key=lambda row: len(set(row)) == 1):
            if agree:
                paragraph += [(self._common, row[0]) for row in rows]
            else:
                lines = [(each, row[i]) for row in rows for i, own in enumerate(versions.values()) for each in own]
                paragraph += sorted(lines, key=lambda line: line[0])
        return paragraph


def _side_by_side(reports: list[list[str]]) -> list[list[str]]:
    """Puts empty paragraphs before those that another report has further down, so that equal ones are in one row."""
    lowest: dict[str, int] = {}
    for count in range(1, len(reports) + 1):
        for _ in range(_MOST_SHIFTS):
            for report in reports[:count]:
                firsts = {text: index for index, text in reversed(list(enumerate(report)))}
                lowest |= {text: index for text, index in firsts.items() if index > lowest.get(text, 0)}
            if not any(_push_one_down(report, lowest) for report in reports[:count]):
                break
    return reports


def _push_one_down(report: list[str], lowest: dict[str, int]) -> bool:
    for index in range(1, len(report)):
        if report[index] and report[index - 1] and index < lowest.get(report[index], 0):
            report[index:index] = [""] * (lowest[report[index]] - index)
            return True
    return False
