"""A test's checks as each of its RUN lines sees them, function by function."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from litcheck.calls import Call, filecheck_calls, run_lines_anywhere
from litcheck.filecheck.directives import Directive, Kind, Scanner
from litcheck.filecheck.source import Source
from litcheck.lit.script.directives import parse_script

WHOLE_FILE = "<file>"
GLOBALS = "<globals>"

_REGEX = r"\{\{.*?\}\}+"
_NAMES = re.compile(
    rf"""(?:{_REGEX}|[^@])*?@("[^"]*"|(?:{_REGEX}|[-\w.$])+)|name: +(.+)|.*?'(.+?)'|(?:{_REGEX})?"?(.+?)"?:""",
    re.DOTALL,
)
_GLOBAL = re.compile(
    r" *(?:attributes #\S+|@\S+|\$\S+(?= = comdat)|%\S+(?= = type)|"
    r"(?:\[\[\w+(?::\S+)?\]\]|!\d+)(?= = (?:distinct )?!)) = "
)
_LEADS_TO_LABEL = re.compile(r" *(?:;? ?Function Attrs: |[#!]\[\[\S+ = )")
_STANDS_FOR_LABEL = re.compile(r" *(?:define .*|[\w.]*func (?:\w+ )?)@")
_ALWAYS_MATCHES = "{{.*}}"


class Check(NamedTuple):
    """`suffix` is as in the directive, such as `-NEXT`. `text` has a line for each of several directives in a row."""

    suffix: str
    text: str


Block = tuple[Check, ...]


def single_checks(block: Block) -> list[Check]:
    return [Check(suffix, " ".join(line.split())) for suffix, text in block for line in text.split("\n")]


class _Entry(NamedTuple):
    prefix: str
    check: Check
    # The function that the check begins, or GLOBALS for one that belongs to no function.
    name: str | None


class Checks:
    """Raises LitError if the RUN lines cannot be read."""

    def __init__(self, data: bytes, path: str) -> None:
        data = data.removeprefix(codecs.BOM_UTF8)
        self.text = data.decode(errors="surrogateescape").replace("\r\n", "\n")
        self.script = parse_script(data, path)
        self.calls = list(filecheck_calls(run_lines_anywhere(self.script)))
        self._functions: dict[frozenset[str], dict[str, Block]] = {}

    @cached_property
    def _entries(self) -> list[_Entry]:
        prefixes = {prefix for call in self.calls for prefix in call.options.check_prefixes}
        comments = {prefix for call in self.calls for prefix in call.options.comment_prefixes} - prefixes
        scanner = Scanner(Source("", self.text), sorted(prefixes), sorted(comments))
        entries = []
        for directive in scanner:
            text = directive.rest
            if directive.kind is Kind.NEXT:
                lead, lines = scanner.take_repeats(directive)
                text += lines.replace(f"\n{lead}", "\n")
            elif directive.kind is Kind.PLAIN and directive.body == _ALWAYS_MATCHES:
                continue
            entries.append(_Entry(directive.prefix, Check(_suffix(directive), text), _name(directive)))
        return entries

    def functions(self, call: Call) -> dict[str, Block]:
        prefixes = frozenset(call.options.check_prefixes)
        if prefixes not in self._functions:
            self._functions[prefixes] = _grouped(entry for entry in self._entries if entry.prefix in prefixes)
        return self._functions[prefixes]


def _suffix(directive: Directive) -> str:
    plain = f"-COUNT-{directive.count}" if directive.count > 1 else ""
    return (plain if directive.kind is Kind.PLAIN else f"-{directive.kind.name}") + "{LITERAL}" * directive.literal


def _name(directive: Directive) -> str | None:
    if directive.kind is Kind.LABEL or (directive.kind is Kind.PLAIN and _STANDS_FOR_LABEL.match(directive.rest)):
        found = _NAMES.match(directive.body)
        return found[found.lastindex or 0] if found else directive.body
    return GLOBALS if directive.kind is Kind.PLAIN and _GLOBAL.match(directive.rest) else None


def _grouped(entries: Iterable[_Entry]) -> dict[str, Block]:
    current: list[Check] = []
    blocks = {WHOLE_FILE: current}
    outside: list[Check] = []
    seen: Counter[str] = Counter()
    for _, check, name in entries:
        if name == GLOBALS:
            outside.append(check)
        elif name is None:
            current.append(check)
        else:
            keep = len(current)
            while keep and not current[keep - 1].suffix and _LEADS_TO_LABEL.match(current[keep - 1].text):
                keep -= 1
            lead_in = current[keep:]
            del current[keep:]
            seen[name] += 1
            current = blocks[name if seen[name] == 1 else f"{name}#{seen[name]}"] = [*lead_in, check]
    blocks[GLOBALS] = outside
    return {name: tuple(checks) for name, checks in blocks.items() if checks}
