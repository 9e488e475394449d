"""Checks for LLVM IR, whichever tool printed it and wherever they go."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from litcheck.update.checks import Check
from litcheck.update.generator import Printed
from litcheck.update.kinds.blocks import BlockGenerator
from litcheck.update.kinds.ir_globals import AFTER_FUNCTIONS, BEFORE_FUNCTIONS, DEFINITION_CHECK, GlobalChecks
from litcheck.update.kinds.ir_names import GlobalVariables, Locals
from litcheck.update.options import Format
from litcheck.update.patterns import collapse_blanks, escape, filtered, keep_loosened, loosen_names
from litcheck.update.prefixes import Choice, Function
from litcheck.update.source import Source, SourceLine

_HEADER = re.compile(r'^(?:; Function Attrs: (.*)\n)?define ([^@\n]*)@("[^"]*"|[\w.$-]+)(\(.*\{)\n', re.M)
# LLVM's scripts check no attributes that are spelled with more than this.
_PLAIN_ATTRIBUTES = re.compile(r"[\w\s():,]+")
_TRAILING_ATTRIBUTES = re.compile(r"(?: #\d+)+$", re.M)
_ATTACHMENTS = re.compile(r"(?:!(?!dbg\b)[a-zA-Z_]\w*(?: !\d+)? *)+")
_COMMENT = re.compile(r"[ \t]*;.*")
_LOCAL_NAME = re.compile(r"%[\w.$-]+")
# They keep the names of variables only under such a label.
_LABEL_WITH_NAMES = re.compile(r'[^@]*@(?:"[^"]*"|[\w.$-]+)\(')


class IrChecks(BlockGenerator):
    keeps_variable_names = True

    def __init__(self, source: Source, printed: Sequence[Printed], keep_handwritten: bool) -> None:
        super().__init__(source, printed, keep_handwritten)
        self._variables = GlobalVariables(self.form, printed)
        self._globals = GlobalChecks(printed, self._variables, self.marker)
        self._in_section = False
        self._had_sections: dict[str, bool] = defaultdict(bool)

    def split(self, printed: Printed) -> dict[str, Function]:
        functions = {}
        for header in _HEADER.finditer(printed.text):
            if (end := printed.text.find("\n}\n", header.end() - 1)) >= 0:
                name = self.printed_name(header[3].strip('"'))
                functions[name] = self._function(header, printed.text[header.end() : end])
        is_module = printed.text.startswith("; ModuleID") and self.form.globals_mode != "none"
        return functions or ({"<module>": Function("")} if is_module else {})

    def printed_name(self, name: str) -> str:
        """RUN lines agree on a name that --replace-value-regex loosens."""
        return loosen_names(name, [regex for regex in self.form.replace_value_regex if re.match(regex, name)])

    def _function(self, header: re.Match[str], body: str) -> Function:
        form = self.form
        body = collapse_blanks(filtered(body, form.filters))
        if form.scrub_attributes:
            body = _TRAILING_ATTRIBUTES.sub("", body)
        body = loosen_names(escape(body), form.replace_value_regex)
        attributes = header[1] if form.check_attributes and _PLAIN_ATTRIBUTES.fullmatch(header[1] or "") else ""
        result, signature = (header[2], escape(header[4])) if form.checks_signature else ("", "(")
        essence = None
        if len(self.printed) > 1 and not form.preserve_names:
            essence = _without_argument_names(f"{attributes}\n{result}", signature, body)
        return Function(body, (attributes, result, self.printed_name(escape(header[3])), signature), essence)

    def checks(self, name: str, choices: list[Choice], form: Format) -> Iterator[str]:
        for choice in choices:
            lead = f"{self.marker} {choice.prefix}"
            attributes, result, spelled, signature = choice.function.header
            if form.globals_mode == "none":
                signature = _ATTACHMENTS.sub("{{.*}}", signature)
            signature, *body = self._patterns(name, choice, f"{signature}\n{choice.function.body}", form)
            if attributes:
                yield f"{lead}: Function Attrs: {attributes}"
            yield from _label(lead, spelled, result, signature, form)
            if choice.function.body:
                yield from _body_checks(lead, body, form)
                yield self.marker

    def _patterns(self, name: str, choice: Choice, text: str, form: Format) -> list[str]:
        """For the signature, and then for each line."""
        text = _COMMENT.sub("", text) if ";" in text else text
        label, *old = self.old_blocks.get((name, choice.prefix), [""])
        if not form.preserve_names:
            signature, _, body = self._variables.capture_in_code(text, choice).partition("\n")
            inherits = self.keeps_variable_names and not form.reset_variable_names and _LABEL_WITH_NAMES.match(label)
            # Another RUN line would take `[[B:%.*]]` for a check of its prefix B.
            others = (run.prefixes for run in self.printed if choice.prefix not in run.prefixes)
            variables = Locals(form, {prefix for prefixes in others for prefix in prefixes})
            text = f"{variables.capture(signature)}\n{variables.capture(body, old if inherits else ())}"
        signature, *lines = text.split("\n")
        return [signature, *(keep_loosened(old, lines) if self.keep_handwritten else lines)]

    def leading_checks(self, form: Format) -> list[str]:
        return self._globals.checks(BEFORE_FUNCTIONS, form, self._had_sections)

    def trailing_checks(self, form: Format) -> list[str]:
        return self._globals.checks(AFTER_FUNCTIONS, form, self._had_sections)

    def keep(self, line: SourceLine, text: str | None = None) -> None:
        self._in_section &= line.text.strip() in ("", self.marker)
        super().keep(line, text)

    def drop(self, line: SourceLine, check: Check | None) -> None:
        if check is None:
            self._in_section |= line.text.strip() == f"{self.marker}."
        elif self._in_section:
            self._in_section = check.suffix != "LABEL"
            self._had_sections[check.prefix] |= not check.suffix
        super().drop(line, check)

    def writes(self, check: Check, previous: Check | None) -> bool:
        if not check.suffix and self._in_section and DEFINITION_CHECK.match(check.pattern):
            return True
        if not check.suffix and check.pattern.startswith(" Function Attrs: "):
            return self.expects_label
        if check.suffix == "SAME":
            return previous is not None and previous.suffix == "LABEL"
        return super().writes(check, previous)


def _without_argument_names(lead: str, signature: str, body: str) -> str:
    """The function with its arguments numbered and its comments gone, neither of which checks depend on."""
    numbers = {name: f"%<{index}>" for index, name in enumerate(re.findall(r" (%[\w.$-]+)[,)]", signature))}
    text = re.sub(r" ;.*", "", f"{lead}{signature}\n{body}")
    return _LOCAL_NAME.sub(lambda match: numbers.get(match[0], match[0]), text) if numbers else text


def _label(lead: str, name: str, result: str, signature: str, form: Format) -> Iterator[str]:
    define = f"define {result}" if form.version >= 2 else "define {{[^@]+}}" if form.function_signature else ""
    if "[[" not in signature:
        yield f"{lead}-LABEL: {define}@{name}{signature}"
        return
    # A label cannot hold variables.
    cut = 1 if form.version >= 3 else 0
    yield f"{lead}-LABEL: {define}@{name}{signature[:cut]}"
    yield f"{lead}-SAME: {signature[cut:]}"


def _body_checks(lead: str, patterns: list[str], form: Format) -> Iterator[str]:
    start = adjacent = f"{lead}:  " if form.skips_lines else f"{lead}-NEXT:  "
    for pattern in patterns:
        if pattern:
            yield start + pattern
        start = adjacent if pattern else f"{lead}:       "
