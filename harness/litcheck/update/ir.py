"""Checks for LLVM IR, as `opt -S` prints it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from litcheck.update import ir_globals
from litcheck.update.draft import SECTION, Check
from litcheck.update.generator import Printed, Source, SourceLine
from litcheck.update.ir_names import Globals, Locals, capture_globals
from litcheck.update.ll_layout import LlGenerator
from litcheck.update.options import Format
from litcheck.update.patterns import collapse_blanks, escape, filtered, keep_loosened, loosen_names
from litcheck.update.prefixes import Choice, Function

_HEADER = re.compile(r"^(?:; Function Attrs: (.*)\n)?define ([^@\n]*)@([\w.$-]+)(\(.*\{)\n", re.M)
_TRAILING_ATTRIBUTES = re.compile(r"(?: #\d+)+$", re.M)
_ATTACHMENTS = re.compile(r"(?:!(?!dbg\b)[a-zA-Z_]\w*(?: !\d+)? *)+")
_LOCAL_NAME = re.compile(r"%[\w.$-]+")
_LABELLED_FUNCTION = re.compile(r"@([\w.$-]+)")


class IrGenerator(LlGenerator):
    kind = "ir"

    def __init__(self, source: Source, printed: Sequence[Printed], keep_handwritten: bool) -> None:
        super().__init__(source, printed, keep_handwritten)
        self._globals: dict[str, Globals] = defaultdict(dict)
        self._after_stale = False

    def split(self, printed: Printed) -> dict[str, Function]:
        functions = {}
        for header in _HEADER.finditer(printed.text):
            end = printed.text.find("\n}\n", header.end() - 1)
            if end >= 0:
                functions[header[3]] = self._function(header, printed.text[header.end() : end])
        if self.form.globals_mode != "none":
            functions |= ir_globals.sections(printed.text)
        return functions

    def _function(self, header: re.Match[str], body: str) -> Function:
        form = self.form
        body = collapse_blanks(filtered(body, form.filters))
        if form.scrub_attributes:
            body = _TRAILING_ATTRIBUTES.sub("", body)
        body = loosen_names(escape(body), form.replace_value_regex)
        attributes = (header[1] or "") if form.check_attributes else ""
        result, signature = (header[2], escape(header[4])) if form.checks_signature else ("", "(")
        essence = None if form.preserve_names else _without_argument_names(f"{attributes}\n{result}", signature, body)
        return Function(body, (attributes, result, signature), essence)

    def function_names(self) -> list[str]:
        return [name for name in super().function_names() if name not in ir_globals.SECTIONS]

    def checks(self, name: str, choices: list[Choice], form: Format) -> Iterator[str]:
        for choice in choices:
            prefix = choice.prefix
            attributes, result, signature = choice.function.header
            if form.globals_mode == "none":
                signature = _ATTACHMENTS.sub("{{.*}}", signature)
            signature, *body = self._patterns(name, choice, [signature, *choice.function.body.split("\n")], form)
            if attributes:
                yield f"; {prefix}: Function Attrs: {attributes}"
            yield from _label(prefix, loosen_names(name, form.replace_value_regex), result, signature, form)
            if choice.function.body:
                yield from _body_checks(prefix, body, form)
                yield ";"

    def _patterns(self, name: str, choice: Choice, lines: list[str], form: Format) -> list[str]:
        lines = [line.partition(";")[0].rstrip() for line in lines]
        old = self.old_patterns.get((name, choice.prefix), ())
        if not form.preserve_names:
            lines = self._capture_globals(choice, lines)
            variables = Locals(form)
            lines[:1] = variables.capture(lines[:1])
            lines[1:] = variables.capture(lines[1:], () if form.reset_variable_names else old)
        return lines[:1] + keep_loosened(old, lines[1:]) if self.keep_handwritten else lines

    def _globals_known_to(self, choice: Choice) -> Globals:
        """The variables that the chosen prefix, and the wider ones before it on its RUN line, have defined."""
        prefixes = choice.output.prefixes
        known: Globals = {}
        for prefix in prefixes[: prefixes.index(choice.prefix) + 1]:
            known |= self._globals[prefix]
        return known

    def _capture_globals(self, choice: Choice, lines: list[str]) -> list[str]:
        if not lines:
            return []
        known = self._globals_known_to(choice)
        count = len(known)
        lines = capture_globals("\n".join(lines), known).split("\n")
        self._globals[choice.prefix].update(list(known.items())[count:])
        return lines

    def labelled_function(self, label: str) -> str:
        match = _LABELLED_FUNCTION.search(label.split("}}", 1)[-1])
        return match[1] if match else ""

    def leading_checks(self) -> list[str]:
        return self._section_checks(ir_globals.VARIABLES)

    def trailing_checks(self) -> list[str]:
        return self._section_checks(ir_globals.ATTRIBUTES, ir_globals.METADATA)

    def _section_checks(self, *sections: str) -> list[str]:
        checks = []
        for section in sections:
            for choice in self.prefixes.choose(section):
                lines = ir_globals.wanted(section, choice.function.body, self._globals_known_to(choice), self.form)
                if not self.form.preserve_names:
                    lines = self._capture_globals(choice, lines)
                if lines:
                    checks += [SECTION, *(f"; {choice.prefix}: {line}" for line in lines)]
                    self.used_prefixes.add(choice.prefix)
        return [*checks, SECTION] if checks else []

    def is_stale_outside_functions(self, line: SourceLine, check: Check | None) -> bool:
        if check is None:
            self._after_stale = line.text.strip() == SECTION
        else:
            continues = check.suffix == "SAME" or " = " in check.pattern
            self._after_stale = "[[" in check.pattern or "@" in check.pattern or (self._after_stale and continues)
        return self._after_stale

    def tidied(self, text: str) -> str:
        code = text.lstrip()
        if len(code) == len(text):
            return text
        return ("    " if code.startswith("#dbg_") else "  ") + code


def _without_argument_names(lead: str, signature: str, body: str) -> str:
    """The function with its arguments numbered and its comments gone, neither of which checks depend on."""
    numbers = {name: f"%<{index}>" for index, name in enumerate(re.findall(r" (%[\w.$-]+)[,)]", signature))}
    text = re.sub(r" ;.*", "", f"{lead}{signature}\n{body}")
    return _LOCAL_NAME.sub(lambda match: numbers.get(match[0], match[0]), text) if numbers else text


def _label(prefix: str, name: str, result: str, signature: str, form: Format) -> Iterator[str]:
    lead = f"define {result}" if form.version >= 2 else "define {{[^@]+}}" if form.function_signature else ""
    if "[[" not in signature:
        yield f"; {prefix}-LABEL: {lead}@{name}{signature}"
        return
    # A label cannot hold variables.
    cut = 1 if form.version >= 3 else 0
    yield f"; {prefix}-LABEL: {lead}@{name}{signature[:cut]}"
    yield f"; {prefix}-SAME: {signature[cut:]}"


def _body_checks(prefix: str, patterns: list[str], form: Format) -> Iterator[str]:
    adjacent = f"; {prefix}:  " if form.skips_lines else f"; {prefix}-NEXT:  "
    lead = adjacent
    for pattern in patterns:
        if pattern:
            yield lead + pattern
        lead = adjacent if pattern else f"; {prefix}:       "
