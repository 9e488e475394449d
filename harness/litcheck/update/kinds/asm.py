"""Checks for assembly, as `llc` prints it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from litcheck.lit.errors import LitError
from litcheck.update.checks import Check
from litcheck.update.generator import Claim, Printed
from litcheck.update.kinds.ll_layout import LlGenerator
from litcheck.update.kinds.mir import MirGenerator
from litcheck.update.kinds.targets import LOOSENED_BY_TARGET, Target, target_for
from litcheck.update.options import Format
from litcheck.update.patterns import escape, filtered, keep_loosened, loosen_names
from litcheck.update.prefixes import Choice, Function
from litcheck.update.source import Source
from litcheck.update.steps import Step

_ANNOUNCEMENT = re.compile(r"-- Begin function (.+)|\.type\s+([^\s,]+),\s*[@%]function")
# A label, and the name in the IR if a comment gives it.
_LABEL = re.compile(r'^("[^"\n]+"|[^\s:]+):(?: +\S+ @(?:"(.+)"|(\S+)))?.*\n', re.M)
_PTX_LABEL = re.compile(r"^[^\n/]*\.(?:func|entry) +(?:\([^)]*\) *)?([\w$.]+)()()\(.*\n", re.M)
_TRIPLE_IN_IR = re.compile(r'\s*target\s+triple\s*=\s*"([^"]+)"')
_NUMBERED = re.compile(r"((?:#|//) *<(?:MCInst #|MCOperand Reg:))(\d+)(?=[>\s]|$)")


class AsmGenerator(LlGenerator):
    name = "asm"
    script = "utils/update_llc_test_checks.py"
    tools = ("llc",)
    flags = (
        *("function", "extra_scrub", "x86_scrub_sp", "x86_scrub_rip", "no_x86_scrub_mem_shuffle", "tool"),
        *("default_march", "filters", "include_generated_funcs", "enabled", "replace_value_regex"),
    )

    @classmethod
    def claim(cls, step: Step, path: str) -> Claim:
        return Claim.NONE if MirGenerator.claim(step, path) else super().claim(step, path)

    def __init__(self, source: Source, printed: Sequence[Printed], keep_handwritten: bool) -> None:
        super().__init__(source, printed, keep_handwritten)
        self._numbers: dict[str, dict[str, int]] = defaultdict(dict)
        self._defined: dict[str, set[str]] = defaultdict(set)

    def split(self, printed: Printed) -> dict[str, Function]:
        target = self._target(printed)
        text = printed.text
        names = {name for groups in _ANNOUNCEMENT.findall(text) for name in groups if name}
        labels = _LABEL if target.label_suffix == ":" else _PTX_LABEL
        end_line = re.compile(rf"\n(?:{target.end})")
        functions = {}
        position = 0
        while label := labels.search(text, position):
            position = label.end()
            name = _function_named_by(label, names)
            if name and (end := end_line.search(text, position - 1)):
                spelled = (name if label[1].endswith(name) else label[1]) + target.label_suffix
                functions[name] = self._function(spelled, text[position : end.start() + 1], target)
                position = end.start()
        return functions

    def is_unknown_to_llvm(self, name: str) -> bool:
        return not all(re.fullmatch(self._target(run).plain_name, name) for run in self.printed)

    def printed_name(self, name: str) -> str:
        return name.removeprefix("\\01")

    def _target(self, printed: Printed) -> Target:
        command = " ".join(printed.tool_words)
        in_file = (_TRIPLE_IN_IR.match(line.text) for line in self.source.lines)
        found = (
            re.search(r"-mtriple[= ](\S+)", command)
            or next(filter(None, in_file), None)
            or re.search(r"-march[= ](\S+)", command)
        )
        triple = found[1] if found else self.form.default_march or "x86"
        if target := target_for(triple):
            return target
        raise LitError(f"{self.source.path}:{printed.line}: target '{triple}' is not supported; try --kind text")

    def _function(self, label: str, text: str, target: Target) -> Function:
        form = self.form
        preamble = re.match(target.preamble, text)
        text = filtered(text[preamble.end() if preamble else 0 :].rstrip(), form.filters)
        text = loosen_names(escape("\n".join(map(_normalized, text.split("\n")))), form.replace_value_regex)
        text = target.loosen(text, form)
        loosest = target.loosen_to_share(text)
        return Function(
            text, (loosen_names(escape(label), form.replace_value_regex),), essence=loosest, shared_body=loosest
        )

    def writes(self, check: Check, previous: Check | None) -> bool:
        """Only the first line of a block is not tied to the one before, unless lines are filtered."""
        is_plain_inside = not check.suffix and previous and previous.suffix != "LABEL" and not self.form.skips_lines
        return not is_plain_inside and super().writes(check, previous)

    def checks(self, name: str, choices: list[Choice], form: Format) -> Iterator[str]:
        for index, choice in enumerate(choices):
            lead, body = f"{self.marker} {choice.prefix}", choice.function.body
            if index:
                yield self.marker
            yield f"{lead}-LABEL: {choice.function.header[0]}"
            if not body:
                continue
            lines = (self._with_numeric_variables(choice) if "<MC" in body else body).split("\n")
            if self.keep_handwritten:
                old = self.old_blocks.get((name, choice.prefix), [])[1:]
                lines = keep_loosened([pattern for pattern in old if not LOOSENED_BY_TARGET.search(pattern)], lines)
            if form.skips_lines:
                yield from (f"{lead}:  {line}" for line in lines if line)
            else:
                yield f"{lead}:       {lines[0]}"
                yield from (f"{lead}-NEXT:  {line}" if line else f"{lead}-EMPTY:" for line in lines[1:])

    def _with_numeric_variables(self, choice: Choice) -> str:
        """The numbers that -asm-show-inst prints change whenever an instruction or a register is added."""

        def variable(match: re.Match[str]) -> str:
            stem = "MCINST" if "MCInst" in match[1] else "MCREG"
            name = f"{stem}{self._numbers[stem].setdefault(match[2], len(self._numbers[stem]) + 1)}"
            if any(name in self._defined[prefix] for prefix in (*choice.wider, choice.prefix)):
                return f"{match[1]}[[#{name}]]"
            self._defined[choice.prefix].add(name)
            return f"{match[1]}[[#{name}:]]"

        return _NUMBERED.sub(variable, choice.function.body)


def _function_named_by(label: re.Match[str], names: set[str]) -> str | None:
    """Mach-O puts `_` before a function's name, and XCOFF a dot."""
    if in_ir := label[2] or label[3]:
        return in_ir.removeprefix("\\01")
    symbol = label[1].strip('"')
    if symbol in names:
        return symbol
    return symbol[1:] if symbol[0] in "_." and symbol[1:] in names else None


def _normalized(line: str) -> str:
    """Single spaces between words, and an indentation of at most three."""
    words = " ".join(line.split())
    if not words or line[0] not in " \t":
        return words
    return ("  " if line[0] == "\t" else " ") + (" " if line[1] in " \t" else "") + words
