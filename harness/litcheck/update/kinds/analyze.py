"""Checks for what `opt` prints about each function when it runs an analysis."""

import re
from collections.abc import Iterator, Sequence

from litcheck.update.checks import Check
from litcheck.update.generator import Claim, Printed
from litcheck.update.kinds.ll_layout import LlGenerator
from litcheck.update.options import Format
from litcheck.update.patterns import collapse_blanks, escape, filtered, keep_loosened
from litcheck.update.prefixes import Choice, Function
from litcheck.update.source import Source
from litcheck.update.steps import Step

_PRINTS_ANALYSIS = re.compile(r"--?(?:p(?:asses)?=.*print<|analyze$|debug-only)|print<")
_HEADING = re.compile(r"Printing analysis '[^'\n]*' for function '(.+)':\s*\n|Printing analysis ")
_LOOP_HEADING = re.compile(r"(?:LV|LDist|HashRecognize): Checking a loop in '([^'\n]+)'.*\s*\n")
# LLVM's script drops the indentation of a line that starts with a word of one character.
_BEFORE_ONE_CHARACTER = re.compile(r"^[ \t]+(?=\S[ \t])", re.M)
_ADDRESS = re.compile(r"0x[0-9a-f]+(?=\)?:)")


class AnalyzeGenerator(LlGenerator):
    name = "analyze"
    script = "utils/update_analyze_test_checks.py"
    tools = ("opt",)
    flags = ("tool", "function", "filters", "enabled")

    @classmethod
    def claim(cls, step: Step, path: str) -> Claim:
        index = step.feeder_among(cls.tools)
        if index is None or not any(map(_PRINTS_ANALYSIS.match, step.feeders[index].words)):
            return Claim.NONE
        words, redirects = step.feeders[index]
        prints_ir = "-S" in words and not ("-disable-output" in words or any(each.fd == 2 for each in redirects))
        return Claim.NONE if prints_ir else super().claim(step, path)

    def __init__(self, source: Source, printed: Sequence[Printed], keep_handwritten: bool) -> None:
        super().__init__(source, printed, keep_handwritten)
        self._addresses: dict[str, int] = {}

    def split(self, printed: Printed) -> dict[str, Function]:
        _, *pieces = (_HEADING if _HEADING.search(printed.text) else _LOOP_HEADING).split(printed.text)
        bodies: dict[str, list[str]] = {}
        for name, text in zip(pieces[::2], pieces[1::2], strict=True):
            if name:
                bodies.setdefault(name, []).append(self._scrubbed(text))
        # Where several analyses print a function, the checks of one follow those of the other.
        return {name: Function("\0".join(dict.fromkeys(texts))) for name, texts in bodies.items()}

    def _scrubbed(self, text: str) -> str:
        text = filtered(text.removesuffix("\n"), self.form.filters)
        text = _BEFORE_ONE_CHARACTER.sub(lambda blanks: "" if blanks.start() else blanks[0][0], text)
        text = re.sub(r"(?m)[ \t]+$", "", collapse_blanks(text).expandtabs(2))
        return escape(text)

    def writes(self, check: Check, previous: Check | None) -> bool:
        is_plain = not check.suffix and not self.form.skips_lines and not check.pattern.startswith(" " * 7)
        return not is_plain and super().writes(check, previous)

    def checks(self, name: str, choices: list[Choice], form: Format) -> Iterator[str]:
        for prefix, function, _ in choices:
            yield f"; {prefix}-LABEL: '{escape(name)}'"
            if not function.body:
                continue
            lines = self._with_variables(function.body).replace("\0", "\n\0").split("\n")
            if self.keep_handwritten:
                lines = keep_loosened(self.old_blocks.get((name, prefix), [])[1:], lines)
            for line in lines:
                if line.startswith("\0"):
                    yield from [f"; {prefix}:       {line[1:]}"] * bool(line[1:])
                elif line:
                    yield f"; {prefix}{'' if form.skips_lines else '-NEXT'}:  {line}"
                else:
                    yield f"; {prefix}-EMPTY:"
            yield ";"

    def _with_variables(self, body: str) -> str:
        """An address that names a group of accesses differs from run to run."""
        defined: set[str] = set()

        def variable(address: re.Match[str]) -> str:
            name = f"GRP{self._addresses.setdefault(address[0], len(self._addresses) + 1)}"
            text = f"[[{name}]]" if name in defined else f"[[{name}:0x[0-9a-f]+]]"
            defined.add(name)
            return text

        return _ADDRESS.sub(variable, body)
