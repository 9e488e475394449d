"""Checks for assembly, as `llc` prints it."""

import re
from collections.abc import Iterator

from litcheck.lit.errors import LitError
from litcheck.update.generator import Printed
from litcheck.update.ll_layout import LlGenerator
from litcheck.update.options import Format
from litcheck.update.patterns import escape, filtered, keep_loosened, loosen_names
from litcheck.update.prefixes import Choice, Function
from litcheck.update.targets import LOOSENED_BY_TARGET, Target, target_for

_ANNOUNCEMENT = re.compile(r'-- Begin function (\S+)|\.type\s+([^\s,]+),\s*[@%]function|: +\S+ @"?([^\s"]+)')
_LABEL = re.compile(r"^([^\s:]+):.*\n", re.M)
_PTX_LABEL = re.compile(r"^[^\n/]*\.(?:func|entry) +(?:\([^)]*\) *)?([\w$.]+)\(.*\n", re.M)
_TRIPLE_IN_IR = re.compile(r'\s*target\s+triple\s*=\s*"([^"]+)"')


class AsmGenerator(LlGenerator):
    kind = "asm"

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
            name = _function_named_by(label[1], names)
            if name and re.fullmatch(target.function_name, name) and (end := end_line.search(text, position - 1)):
                functions[name] = self._function(text[position : end.start() + 1], target)
                position = end.start()
        return functions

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

    def _function(self, text: str, target: Target) -> Function:
        form = self.form
        preamble = re.match(target.preamble, text)
        text = filtered(text[preamble.end() if preamble else 0 :].rstrip(), form.filters)
        text = loosen_names(escape("\n".join(map(_normalized, text.split("\n")))), form.replace_value_regex)
        text = target.loosen(text, form)
        loosest = target.loosen_to_share(text)
        return Function(text, (target.label_suffix,), essence=loosest, shared_body=loosest)

    def labelled_function(self, label: str) -> str:
        return label.strip().rstrip(":(")

    def checks(self, name: str, choices: list[Choice], form: Format) -> Iterator[str]:
        for index, (prefix, function, _) in enumerate(choices):
            if index:
                yield ";"
            yield f"; {prefix}-LABEL: {loosen_names(name, form.replace_value_regex)}{function.header[0]}"
            if not function.body:
                continue
            lines = function.body.split("\n")
            if self.keep_handwritten:
                old = self.old_patterns.get((name, prefix), ())
                lines = keep_loosened([pattern for pattern in old if not LOOSENED_BY_TARGET.search(pattern)], lines)
            if form.skips_lines:
                yield from (f"; {prefix}:  {line}" for line in lines if line)
            else:
                yield f"; {prefix}:       {lines[0]}"
                yield from (f"; {prefix}-NEXT:  {line}" if line else f"; {prefix}-EMPTY:" for line in lines[1:])


def _function_named_by(label: str, names: set[str]) -> str | None:
    """Mach-O puts `_` before a function's name, and XCOFF a dot."""
    if label in names:
        return label
    return label[1:] if label[0] in "_." and label[1:] in names else None


def _normalized(line: str) -> str:
    """Single spaces between words, and an indentation of at most three."""
    words = " ".join(line.split())
    if not words or line[0] not in " \t":
        return words
    return ("  " if line[0] == "\t" else " ") + (" " if line[1] in " \t" else "") + words
