"""Checks for machine IR, as `llc -stop-after` or `-run-pass` prints it, in .mir and .ll files."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property

from litcheck.update.checks import Check
from litcheck.update.draft import Fate
from litcheck.update.generator import Claim, Generator, Printed
from litcheck.update.kinds.ll_layout import IR_STRINGS, LlGenerator, definition_at
from litcheck.update.patterns import escape, filtered
from litcheck.update.prefixes import Function
from litcheck.update.source import SourceLine
from litcheck.update.steps import Step

_MIR_FLAG = re.compile(r"--?(?:stop-after|stop-before|run-pass|passes)\b")
_DOCUMENT = re.compile(r"---(?:\s|$)")
_NAME = re.compile(r"""^ *name: *('(?:[^'\n]|'')*'|"[^"\n]*"|[^\s#]+)""", re.M)
_FIXED_STACK = re.compile(r"^fixedStack:.*\n((?: .*\n)*)", re.M)
_BODY = re.compile(r"^body: *\|\n", re.M)
_BLOCK = re.compile(r" *bb\.\d+.*:$")
_BLOCK_HEAD = re.compile(r" *(?:;|bb\.\d.*: *$|[a-z]+:(?: |$)|$)")
_IR_HEAD = re.compile(r" *(?:;|$)")

_REGISTER = re.compile(r"%\d+\b")
_RESULT = r"(?:dead |undef )*%\d+(?:\.\w+)?(?::\w+)?(?:\([<>a-z0-9 ]+\))?"
_DEFINITION = re.compile(rf" *({_RESULT}(?:, {_RESULT})*) = ((?:[a-z-]+ )*)([A-Zt]\w+)")
# Before version 6, LLVM's script gives no variable to the result of an instruction with any other flag.
_OLD_FLAGS = re.compile(
    "(?:(?:frame-setup|frame-destroy|nnan|ninf|nsz|arcp|contract|afn|reassoc|nuw|nsw|exact|nofpexcept|nomerge"
    "|disjoint) )*"
)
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

    def __init__(self, version: int) -> None:
        self._knows_all_flags = version >= 6
        self._names: dict[str, str] = {}
        self._stems: Counter[str] = Counter()

    def capture(self, line: str) -> str:
        definition = _DEFINITION.match(line)
        if definition is None or not (self._knows_all_flags or _OLD_FLAGS.fullmatch(definition[2])):
            return self._uses(line)
        results = _REGISTER.sub(lambda match: self._define(match[0], definition[3]), line[: definition.end(1)])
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
    name = "mir"
    script = "utils/update_mir_test_checks.py"
    tools = ("llc",)
    flags = ("tool", "function", "print_fixed_stack", "filters", "enabled")
    strings = IR_STRINGS
    _in_function = False
    # In the function at hand, the prefixes with several checks and no -NEXT among them.
    _loose_prefixes: Collection[str] = ()

    @classmethod
    def claim(cls, step: Step, path: str) -> Claim:
        index = step.feeder_among(cls.tools)
        prints_mir = index is not None and any(map(_MIR_FLAG.match, step.feeders[index].words))
        return super().claim(step, path) if prints_mir else Claim.NONE

    @classmethod
    def comment(cls, path: str, lines: Sequence[str]) -> str:
        return LlGenerator.comment(path, lines)

    def split(self, printed: Printed) -> dict[str, Function]:
        functions = {}
        for document in re.split(r"(?m)^---$", printed.text)[1:]:
            name, body = _NAME.search(document), _BODY.search(document)
            if name and body:
                stack = _FIXED_STACK.search(document) if self.form.print_fixed_stack else None
                text = filtered(document[body.end() :].partition("\n...")[0].rstrip(), self.form.filters)
                lines = map(_Registers(self.form.version).capture, escape(text).split("\n"))
                header = (escape(name[1]), *(stack[1].splitlines() if stack else ()))
                functions[_unquoted(name[1])] = Function("\n".join(lines), header)
        return functions

    def writes(self, check: Check, previous: Check | None) -> bool:
        if check.suffix == "LABEL":
            return self._in_function
        if previous is None or check.suffix not in ("", "NEXT", "EMPTY"):
            return False
        if check.suffix or self.form.skips_lines or self.form.print_fixed_stack or self._predates_next:
            return True
        # Its one plain check is a block's first, and a -NEXT follows unless the function has a single line.
        return previous.suffix == "LABEL" and check.prefix not in self._loose_prefixes

    @cached_property
    def _predates_next(self) -> bool:
        """Old versions of LLVM's script wrote no -NEXT at all."""
        return self.source.note is not None and not any("-NEXT:" in line.text for line in self.source.lines)

    def is_listed_as_unused(self, prefix: str) -> bool:
        """LLVM's script writes no such list, so a prefix joins it only if the test would fail otherwise."""
        if prefix in self.source.listed_as_unused or not super().is_listed_as_unused(prefix):
            return prefix in self.source.listed_as_unused
        staying = (entry for entry in self.draft.entries if entry.fate is not Fate.REPLACED and prefix in entry.text)
        has_checks = any(check and check.prefix == prefix for check in map(self.draft.check_in, staying))
        users = (run.step.check for run in self.printed if prefix in run.prefixes)
        return not has_checks and any(options and not options.allow_unused_prefixes for options in users)

    def lay_out(self) -> None:
        lines = list(self.source.lines)
        start = 0
        while start < len(lines):
            line = lines[start]
            if _DOCUMENT.match(line.text) or (line.text.startswith("name:") and self.source.comment == "#"):
                stop = _find(lines, start + 1, lambda text: text.strip() == "..." or bool(_DOCUMENT.match(text)))
                self._lay_out_document(lines[start:stop])
            elif definition := definition_at(lines, start):
                stop = definition.stop
                function = lines[start:stop]
                place = _find(function, definition.head - start + 1, lambda text: not _IR_HEAD.match(text))
                if not self.source.is_first_kind:  # Checks that moved past the other kind's would never settle.
                    place = next((index for index in range(place) if self.check_in(function[index])), place)
                self._place(definition.name, function, place)
            else:
                stop = start + 1
                self.keep_outside(line)
            start = stop

    def _lay_out_document(self, lines: list[SourceLine]) -> None:
        name = next(filter(None, (_NAME.match(line.text) for line in lines)), None)
        body = _find(lines, 0, lambda text: bool(re.match(r" *body: *\|", text))) + 1
        if name is None or body > len(lines):
            self._place("", lines, -1)
            return
        # YAML takes a block's indentation from its first line, and allows no line with less.
        code = (line.text for line in lines[body:] if line.text.strip(" ;") and not self.check_in(line))
        depth = _indentation(next(code, "")) or 2
        if sum(bool(_BLOCK.match(line.text)) for line in lines) == 1:
            place = _find(lines, body, lambda text: not _BLOCK_HEAD.match(text))
            self._place(_unquoted(name[1]), lines, place, range(depth, depth + 100), in_block=True)
        else:
            self._place(_unquoted(name[1]), lines, body, range(1, depth + 1))

    def _place(
        self, name: str, lines: list[SourceLine], place: int, depths: range = range(100), *, in_block: bool = False
    ) -> None:
        """Replace the checks among `lines` by new ones before the line at `place`, indented by one of `depths`."""
        form = lines[0].form
        is_wanted = form.enabled and form.function in (None, name)
        self.draft.function, self._in_function = name, bool(name)
        checks = [self.check_in(line) if is_wanted else None for line in lines]
        counts = Counter(check.prefix for check in checks if check and check.suffix != "LABEL")
        tied = {check.prefix for check in checks if check and check.suffix == "NEXT"}
        self._loose_prefixes = {prefix for prefix, count in counts.items() if count > 1} - tied
        lead = ""
        for index, (line, check) in enumerate(zip(lines, checks, strict=True)):
            if index == place and is_wanted:
                self.draft.add(self._checks(name, lines[0], depths, in_block))
            if check and check.suffix == "LABEL":
                lead = _lead(line, check)
            if check and _lead(line, check) != lead:  # A generated block is indented as one.
                self.draft.drop(line, handwritten=True)
            elif check or (is_wanted and line.text.strip() == ";"):
                self.drop(line, check)
            else:
                self.keep(line)
        if place == len(lines) and is_wanted:
            self.draft.add(self._checks(name, lines[0], depths, in_block))
        self.draft.function = ""

    def _checks(self, name: str, line: SourceLine, depths: range, in_block: bool) -> Iterator[str]:
        comment = ""
        for prefix, function, _ in self.choose(name, line, widest_first=True):
            yield from [comment] * bool(comment)
            lines = function.body.split("\n")
            if in_block and _BLOCK.match(lines[0]):
                del lines[0]
            indent = _indentation(lines[0]) if lines else 4
            comment = " " * min(max(indent, depths[0]), depths[-1]) + ";"
            yield f"{comment} {prefix}-LABEL: name: {function.header[0]}"
            if self.form.print_fixed_stack:
                yield f"{comment} {prefix}: fixedStack:"
                yield from (f"{comment} {prefix}-NEXT: {line}" for line in function.header[1:])
            yield from (f"{comment} {prefix}{check}" for check in self._body_checks(lines, indent))

    def _body_checks(self, lines: list[str], indent: int) -> Iterator[str]:
        for position, line in enumerate(lines):
            suffix = "-NEXT" if position and not self.form.skips_lines else ""
            if line.strip():
                # A label below a block that had none is cut as LLVM's script cuts it: `bb.1:` gives `.1:`.
                is_cut = line.startswith(" " * indent) or (_BLOCK.match(line) and indent == 4 and suffix)
                yield f"{suffix}: {line[indent if is_cut else 0 :].rstrip()}"
            elif suffix:
                yield "-NEXT: {{  $}}" if line else "-EMPTY:"


def _lead(line: SourceLine, check: Check) -> str:
    return line.text.partition(check.prefix)[0]


def _indentation(text: str) -> int:
    return len(text) - len(text.lstrip(" "))


def _unquoted(name: str) -> str:
    return name[1:-1] if name[0] in "'\"" else name


def _find(lines: list[SourceLine], start: int, is_wanted: Callable[[str], bool]) -> int:
    """The index of the first wanted line from `start` on, or the number of lines."""
    return next((index for index in range(start, len(lines)) if is_wanted(lines[index].text)), len(lines))
