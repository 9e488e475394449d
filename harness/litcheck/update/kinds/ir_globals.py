"""Checks for the lines of a module outside its functions, as --check-globals asks for them."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from litcheck.update.generator import Printed
from litcheck.update.kinds.ir_names import GlobalVariables
from litcheck.update.options import Format
from litcheck.update.patterns import escape

_NUMBERED = re.compile(r"^@\d+ = .+", re.M)
_NAMED = re.compile(r'^@(?!\d+ )(?:[\w$"\\.-]+) = .+', re.M)
_ATTRIBUTES = re.compile(r"^attributes #\d+ = \{[^}\n]*\}$", re.M)
_METADATA = re.compile(r"^!\d+ = (?:distinct )?!.*", re.M)
BEFORE_FUNCTIONS = (_NUMBERED, _NAMED)
AFTER_FUNCTIONS = (_ATTRIBUTES, _METADATA)
DEFINITION_CHECK = re.compile(r" (?:@|attributes #|\[\[|!\d).* = ")

_FILE_NAMES = re.compile(r"(?:; ModuleID = .*\n)?(?:source_filename = .*\n)?")
_PRODUCER_VERSION = re.compile(r'(?<=")(?:[^"]+ )?(\w+ version )[\d.]+[^" ]*(?: \([^)]+\))?')
_SOURCE_FOLDERS = re.compile(r'(!DIFile\(filename: ")(?:[^"]*/|(?=[^"]*", directory: ".+"))([^/"]+", directory: )".*"')
_INTEGER = re.compile(r"\b(i\d+) (\d+)")

# The lines of one section of one module, each after its offset in the module.
Section = list[tuple[int, str]]


class GlobalChecks:
    def __init__(self, printed: Sequence[Printed], variables: GlobalVariables, marker: str) -> None:
        self._printed = printed
        self._variables = variables
        self._marker = marker

    @cached_property
    def _modules(self) -> list[str]:
        return [_FILE_NAMES.sub("", run.text, count=1) for run in self._printed]

    def checks(self, sections: Sequence[re.Pattern[str]], form: Format, had_checks: Mapping[str, bool]) -> list[str]:
        """Groups of checks between separators, in the order that LLVM's scripts write them."""
        if form.globals_mode == "none":
            return []
        groups: list[Section] = []
        open_groups: dict[str, Section] = {}
        for syntax in sections:
            for prefix, lines in self._section_checks(syntax, form).items():
                if syntax is _METADATA and prefix in open_groups:
                    groups.append(open_groups.pop(prefix))
                open_groups.setdefault(prefix, []).extend(lines)
        # They lose a RUN line's second group. Writing it would change files that they wrote, unless it was there.
        firsts = [next((prefix for prefix in run.prefixes if prefix in open_groups), "") for run in self._printed]
        seconds = [prefix for prefix in open_groups if had_checks[prefix] or form.version >= 6]
        groups += [open_groups[prefix] for prefix in dict.fromkeys(firsts + seconds) if prefix]
        separator = f"{self._marker}."
        checks = [line for group in groups for line in (separator, *(text for _, text in sorted(group)))]
        return [*checks, separator] if checks else []

    def _section_checks(self, syntax: re.Pattern[str], form: Format) -> dict[str, Section]:
        """Each RUN line is checked under its first prefix that has something to check."""
        if form.globals_mode == "smart" and syntax is not _METADATA:
            return {}
        agreed = self._agreed(syntax)
        checks: dict[str, Section] = {}
        for run in self._printed:
            for index, prefix in enumerate(run.prefixes):
                if prefix in checks:
                    break
                wider = run.prefixes[:index]
                if lines := _wanted(agreed[prefix], self._variables.known(prefix, wider), form):
                    text = "\n".join(_literal_part(line, form) for _, line in lines)
                    text = text if form.preserve_names else self._variables.capture_in_section(text, prefix, wider)
                    patterns = zip(lines, map(_portable, text.split("\n")), strict=True)
                    checks[prefix] = [(offset, f"{self._marker} {prefix}: {each}") for (offset, _), each in patterns]
                    break
        return checks

    def _agreed(self, syntax: re.Pattern[str]) -> dict[str, Section]:
        """For LLVM's scripts, RUN lines agree if the lines have the same offsets too, and on a last prefix always."""
        agreed: dict[str, Section] = {}
        disputed: set[str] = set()
        for run, module in zip(self._printed, self._modules, strict=True):
            lines = [(match.start(), match[0]) for match in syntax.finditer(module)]
            for prefix in run.prefixes:
                if prefix in disputed or agreed.setdefault(prefix, lines) != lines:
                    is_last = prefix == run.prefixes[-1]
                    agreed[prefix] = lines if is_last else []
                    (disputed.discard if is_last else disputed.add)(prefix)
        return agreed


def _wanted(lines: Section, known: Mapping[str, str], form: Format) -> Section:
    if form.globals_mode == "smart":
        nodes = [re.findall(r"!\d+", line) for _, line in lines]
        operands = {names[0]: names[1:] for names in nodes}
        pending, reached = list(known), set()
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += operands.get(name, ())
        lines = [line for line, names in zip(lines, nodes, strict=True) if names[0] in reached]
    return [each for each in lines if not form.global_value_regex or _is_named(each[1], "@!", form.global_value_regex)]


def _is_named(line: str, sigils: str, regexes: Sequence[str]) -> bool:
    return line[0] in sigils and any(re.fullmatch(regex, line[1:].partition(" = ")[0]) for regex in regexes)


def _literal_part(line: str, form: Format) -> str:
    line = escape(line.partition(";")[0].rstrip())
    if _is_named(line, "@", form.global_hex_value_regex):
        return _INTEGER.sub(lambda match: f"{match[1]} [[#{int(match[2]):#x}]]", line)
    return line


def _portable(pattern: str) -> str:
    """Without what depends on the compiler's version or the machine."""
    if " version " in pattern:
        pattern = _PRODUCER_VERSION.sub(r"{{.*}}\1{{.*}}", pattern)
    return _SOURCE_FOLDERS.sub(r"\1{{.*}}\2{{.*}}", pattern)
