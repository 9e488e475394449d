"""The lines of a module outside its functions, and which of them --check-globals asks for."""

import re
from collections.abc import Sequence

from litcheck.update.ir_names import Globals
from litcheck.update.options import Format
from litcheck.update.patterns import escape, loosen_names
from litcheck.update.prefixes import Function

# No function can have these names.
VARIABLES, ATTRIBUTES, METADATA = "<variables>", "<attributes>", "<metadata>"
SECTIONS = {
    VARIABLES: re.compile(r'^@[\w$"\\.-]+ = .+', re.M),
    ATTRIBUTES: re.compile(r"^attributes #\d+ = \{[^}]*\}", re.M),
    METADATA: re.compile(r"^!\d+ = (?:distinct )?!.*", re.M),
}
_PRODUCER_VERSION = re.compile(r'(?<=")(?:[^"]+ )?(\w+ version )[\d.]+[^" ]*(?: \([^)]+\))?')
_SOURCE_FOLDERS = re.compile(r'(!DIFile\(filename: ")(?:[^"]*/)?([^/"]+", directory: )"[^"]*"')
_INTEGER = re.compile(r"\b(i\d+) (\d+)")


def sections(module: str) -> dict[str, Function]:
    found = {name: syntax.findall(module) for name, syntax in SECTIONS.items()}
    return {name: Function("\n".join(lines)) for name, lines in found.items() if lines}


def wanted(section: str, body: str, seen: Globals, form: Format) -> list[str]:
    """The lines of a section to check, as patterns that do not depend on the machine."""
    lines = body.split("\n")
    if form.globals_mode == "smart":
        lines = _reachable_metadata(lines, seen) if section == METADATA else []
    if form.global_value_regex:
        lines = [line for line in lines if _is_named(line, "@!", form.global_value_regex)]
    return [_pattern(line, form) for line in lines]


def _is_named(line: str, sigils: str, regexes: Sequence[str]) -> bool:
    return line[0] in sigils and any(re.fullmatch(regex, line[1:].partition(" = ")[0]) for regex in regexes)


def _reachable_metadata(lines: list[str], seen: Globals) -> list[str]:
    nodes = [re.findall(r"!(\d+)", line) for line in lines]
    operands = {numbers[0]: numbers[1:] for numbers in nodes}
    pending = [number for sigil, number in seen if sigil == "!"]
    reached = set()
    while pending:
        if (number := pending.pop()) not in reached:
            reached.add(number)
            pending += operands.get(number, ())
    return [line for line, numbers in zip(lines, nodes, strict=True) if numbers[0] in reached]


def _pattern(line: str, form: Format) -> str:
    line = escape(line.partition(";")[0].rstrip())
    if _is_named(line, "@", form.global_hex_value_regex):
        line = _INTEGER.sub(lambda match: f"{match[1]} [[#{int(match[2]):#x}]]", line)
    line = _PRODUCER_VERSION.sub(r"{{.*}}\1{{.*}}", line)
    line = _SOURCE_FOLDERS.sub(r"\1{{.*}}\2{{.*}}", line)
    return loosen_names(line, form.replace_value_regex)
