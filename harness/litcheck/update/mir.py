"""Checks for machine IR, as `llc -stop-after` or `-run-pass` prints it, in .mir and .ll files."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from litcheck.update.generator import Generator, Printed, SourceLine
from litcheck.update.ll_layout import DEFINE, function_end
from litcheck.update.patterns import escape, filtered
from litcheck.update.prefixes import Function

_NAME = re.compile(r"^name: *([\w.-]+)$", re.M)
_FIXED_STACK = re.compile(r"^fixedStack:.*\n((?: .*\n)*)", re.M)
_BODY = re.compile(r"^body: *\|\n", re.M)
_BLOCK = re.compile(r" *bb\.\d+.*:$")
_BLOCK_HEAD = re.compile(r" *(?:;|bb\.\d.*: *$|[a-z]+:(?: |$)|$)")
_IR_HEAD = re.compile(r" *(?:;|$)")

_REGISTER = re.compile(r"%\d+\b")
_RESULT = r"(?:dead |undef )*%\d+(?:\.\w+)?(?::\w+)?(?:\([<>a-z0-9 ]+\))?"
_DEFINITION = re.compile(rf" *({_RESULT}(?:, {_RESULT})*) = (?:[a-z-]+ )*([A-Zt]\w+)")
_SHORT_NAMES = {
    "IMPLICIT_DEF": "DEF",
    "GLOBAL_VALUE": "GV",
    "CONSTANT": "C",
    "FCONSTANT": "C",
    "MERGE_VALUES": "MV",
    "UNMERGE_VALUES": "UV",
    "INTRINSIC": "INT",
    "INTRINSIC_W_SIDE_EFFECTS": "INT",
    "INSERT_VECTOR_ELT": "IVEC",
    "EXTRACT_VECTOR_ELT": "EVEC",
    "SHUFFLE_VECTOR": "SHUF",
}


def _stem(opcode: str) -> str:
    stem = opcode.removeprefix("G_")
    if stem.endswith("_PSEUDO"):
        stem = stem[:7]  # LLVM's tests name the result of V_MOV_B64_PSEUDO `V_MOV_B`.
    return _SHORT_NAMES.get(stem, stem) + ("_" if stem[-1:].isdigit() else "")


class _Registers:
    """Variables for virtual registers, named after the opcode that first defines them."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._stems: Counter[str] = Counter()

    def capture(self, line: str) -> str:
        definition = _DEFINITION.match(line)
        if definition is None:
            return self._uses(line)
        results = _REGISTER.sub(lambda match: self._define(match[0], definition[2]), line[: definition.end(1)])
        return results + self._uses(line[definition.end(1) :])

    def _define(self, register: str, opcode: str) -> str:
        if register not in self._names:
            stem = _stem(opcode)
            self._names[register] = f"{stem}{self._stems[stem] or ''}"
            self._stems[stem] += 1
        return f"[[{self._names[register]}:%[0-9]+]]"

    def _uses(self, text: str) -> str:
        return _REGISTER.sub(lambda m: f"[[{self._names[m[0]]}]]" if m[0] in self._names else m[0], text)


class MirGenerator(Generator):
    kind = "mir"

    def split(self, printed: Printed) -> dict[str, Function]:
        functions = {}
        for document in re.split(r"(?m)^---$", printed.text)[1:]:
            name, body = _NAME.search(document), _BODY.search(document)
            if name and body:
                stack = _FIXED_STACK.search(document) if self.form.print_fixed_stack else None
                text = filtered(document[body.end() :].partition("\n...")[0].rstrip(), self.form.filters)
                lines = map(_Registers().capture, escape(text).split("\n"))
                functions[name[1]] = Function("\n".join(lines), tuple(stack[1].splitlines()) if stack else ())
        return functions

    def lay_out(self) -> None:
        lines = list(self.source.lines)
        start = 0
        while start < len(lines):
            line = lines[start]
            if line.text.rstrip("| ") == "---":
                stop = _find(lines, start + 1, lambda text: text.strip() == "..." or text.startswith("---"))
                self._lay_out_document(lines[start:stop])
            elif define := DEFINE.match(line.text):
                stop = function_end(lines, start)
                function = lines[start:stop]
                self._place(define[1], function, _find(function, 1, lambda text: not _IR_HEAD.match(text)))
            else:
                stop = start + 1
                self.keep(line.text)
            start = stop

    def _lay_out_document(self, lines: list[SourceLine]) -> None:
        name = next(filter(None, (re.match(r" *name: *([\w.-]+)", line.text) for line in lines)), None)
        body = _find(lines, 0, lambda text: bool(re.match(r" *body: *\|", text))) + 1
        if name is None or body > len(lines):
            self._place(None, lines, -1)
        elif sum(bool(_BLOCK.match(line.text)) for line in lines) == 1:
            self._place(name[1], lines, _find(lines, body, lambda text: not _BLOCK_HEAD.match(text)), in_block=True)
        else:
            self._place(name[1], lines, body)

    def _place(self, name: str | None, lines: list[SourceLine], place: int, *, in_block: bool = False) -> None:
        """Replace the checks among `lines` by new ones before the line at `place`."""
        form = lines[0].form
        is_wanted = form.enabled and form.function in (None, name)
        for index, line in enumerate(lines):
            if index == place and name and is_wanted:
                self.draft.add(self._checks(name, lines[0].number, in_block))
            if is_wanted and ((check := self.check_in(line)) or line.text.strip() == ";"):
                self.drop(line, check, label_expected=name is not None)
            else:
                self.keep(line.text)
        if place == len(lines) and name and is_wanted:
            self.draft.add(self._checks(name, lines[0].number, in_block))

    def _checks(self, name: str, line_number: int, in_block: bool) -> Iterator[str]:
        for index, (prefix, function, _) in enumerate(self.choose(name, line_number)):
            lines = function.body.split("\n")
            if in_block and _BLOCK.match(lines[0]):
                del lines[0]
            indent = len(lines[0]) - len(lines[0].lstrip(" ")) if lines else 4
            comment = " " * indent + ";"
            if index:
                yield comment
            yield f"{comment} {prefix}-LABEL: name: {name}"
            if self.form.print_fixed_stack:
                yield f"{comment} {prefix}: fixedStack:"
                yield from (f"{comment} {prefix}-NEXT: {line}" for line in function.header)
            yield from (f"{comment} {prefix}{check}" for check in self._body_checks(lines, indent))

    def _body_checks(self, lines: list[str], indent: int) -> Iterator[str]:
        for position, line in enumerate(lines):
            suffix = "-NEXT" if position and not self.form.skips_lines else ""
            if line.strip():
                yield f"{suffix}: {line.removeprefix(' ' * indent).rstrip()}"
            elif suffix:
                yield "-NEXT: {{  $}}" if line else "-EMPTY:"


def _find(lines: list[SourceLine], start: int, is_wanted: Callable[[str], bool]) -> int:
    """The index of the first wanted line from `start` on, or the number of lines."""
    return next((index for index in range(start, len(lines)) if is_wanted(lines[index].text)), len(lines))
