"""Checks for the LLVM IR that clang makes of a C-family file, above each function of the source."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence

from litcheck.lit.shell.syntax import Command
from litcheck.update.generator import Ask, Claim
from litcheck.update.kinds.clang_ast import Declaration, declarations
from litcheck.update.kinds.ir_checks import IrChecks
from litcheck.update.options import SHARED_FIELDS
from litcheck.update.source import SourceLine
from litcheck.update.steps import Step


class CcGenerator(IrChecks):
    name = "cc"
    script = "utils/update_cc_test_checks.py"
    tools = ("clang", "clang++", "clang-cl")
    flags = ("tool", "function", "functions", "function_signature", "check_attributes", "check_globals", *SHARED_FIELDS)
    strings = re.compile(
        r"""//[^\n]*|/\*.*?\*/|'(?:[^'\\\n]|\\.)+'|(?P<string>R"([^\s()\\]{0,16})\(.*?\)\2"|"(?:[^"\\\n]|\\.)*")""",
        re.S,
    )
    keeps_variable_names = False

    @classmethod
    def claim(cls, step: Step, path: str) -> Claim:
        index = step.feeder_among(cls.tools)
        if index is None or step.expects_error or "-emit-llvm" not in step.feeders[index].words:
            return Claim.NONE
        if step.feeder_among(["llc"]) is not None:
            return Claim.NONE
        return Claim.DIRECT if step.is_piped else Claim.INDIRECT

    @classmethod
    def substitutions(cls, text: str, ask: Ask) -> Iterator[tuple[str, str]]:
        if "%clang" not in text:
            return
        headers = ""
        if "%clang_cc1" in text and re.search("include|import", text):
            folder = ask([Command(("clang", "-print-file-name=include"))], None).stdout.strip()
            headers = f" -internal-isystem {shlex.quote(folder)}"
        yield r"%clang_cc1\b", f"clang -cc1{headers} -nostdsysteminc"
        yield r"%clangxx\b", "clang --driver-mode=g++"
        yield r"%clang\b", "clang"

    @classmethod
    def comment(cls, path: str, lines: Sequence[str]) -> str:
        return "//"

    def lay_out_in_place(self) -> None:
        places = self._places()
        names = {name for found in places.values() for name in found}
        pending: list[SourceLine] = []
        is_first = True
        for line in self.source.lines:
            if line.form.enabled and (self.check_in(line) or self.is_separator(line)):
                pending.append(line)
                continue
            found = places.get(line.number, ()) if line.form.enabled else ()
            self.draft.function = next(iter(found), self.draft.function)
            self._settle(pending, names, before_function=bool(found))
            pending = []
            if found and is_first:
                self.draft.add(self.leading_checks(self.form))
                is_first = False
            for index, name in enumerate(found):
                self.draft.add([self.marker] * bool(index and self.draft.entries[-1].text != self.marker))
                self.draft.add(self.checks(name, self.choose(name, line), line.form))
            self.keep(line)
            self.draft.function = "" if line.text.startswith("}") else self.draft.function
        self._settle(pending, names, before_function=False)

    def _settle(self, lines: Sequence[SourceLine], names: set[str], *, before_function: bool) -> None:
        """Drops the old checks, but for those of functions that get no new ones."""
        is_selective = bool(self.form.function or self.form.functions)
        for index, line in enumerate(lines):
            check = self.check_in(line)
            label = next((each for each in map(self.check_in, lines[index : index + 2]) if each and each.suffix), None)
            if check and label and label.suffix == "LABEL":
                name = self.labelled_function(label.pattern)
                is_gone = not is_selective and not any(name in output.functions for output in self.prefixes.outputs)
                self.expects_label = name in names or is_gone
                if check == label and is_selective and not self.expects_label:
                    self.pass_over(name)
            if check or before_function or line.text.strip() != self.marker:
                self.drop(line, check)
            else:
                self.keep(line)

    def _places(self) -> dict[int, list[str]]:
        """The functions to check, by the line that defines them."""
        texts = {line.number: line.text for line in self.source.lines}
        found: dict[str, Declaration] = {}
        asked: set[str] = set()
        for run, output in zip(self.printed, self.prefixes.outputs, strict=True):
            symbols = output.functions.keys() - asked
            if not symbols:
                continue
            asked |= symbols
            # Checks of globals go above the first function, even one that is not printed.
            for each in declarations(run, self.source.path, () if self.form.globals_mode == "all" else symbols):
                spellings = (each.symbol, each.symbol.removeprefix("_"), f"\\01{each.symbol}")
                name = next((name for name in map(self.printed_name, spellings) if name in asked), each.symbol)
                is_better = name not in found or (each.has_body and not found[name].has_body)
                if is_better and each.spelling in texts.get(each.line, "") and self._is_selected(each.name):
                    found[name] = each
        places = defaultdict(list)
        for name, declaration in found.items():
            places[declaration.line].append(name)
        return places

    def _is_selected(self, name: str) -> bool:
        form = self.form
        return form.function in (None, name) and any(re.search(regex, name) for regex in form.functions or [""])
