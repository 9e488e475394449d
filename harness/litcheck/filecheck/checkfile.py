"""Reads a check file into the steps that the matcher runs."""

from __future__ import annotations

import re
from itertools import zip_longest

from litcheck.filecheck.directives import Directive, Kind, Scanner
from litcheck.filecheck.options import Options
from litcheck.filecheck.pattern_parser import BrokenPattern, PatternParser
from litcheck.filecheck.patterns import EndPattern, Pattern, TemplatePattern
from litcheck.filecheck.source import Problem, Problems, Refusal, Source, from_argument, problems_in
from litcheck.filecheck.variables import Declarations, Values

TYPE_CHECKING = False  # Importing `typing` would lengthen every start-up.
if TYPE_CHECKING:
    from collections.abc import Iterator

    from litcheck.filecheck.templates import Template

_IMPLICIT_LEAD = "-implicit-check-not='"
_IRREGULAR = re.compile(r"\n(?:(?! [^ \t\n])|(?<=[ \t]\n))")
_MALFORMED = (Kind.MISSPELLED, Kind.BAD_NOT, Kind.BAD_COUNT)
_NEXT, _LABEL = Kind.NEXT, Kind.LABEL  # Python 3.11 is slow to find a member of an enum.
_LEADERS = (Kind.LABEL, Kind.PLAIN)
_FLOATING = (Kind.DAG, Kind.NOT)
_FOLLOWERS = (Kind.NEXT, Kind.SAME, Kind.EMPTY)


class Step:
    """A pattern that must match in order, with the DAG and NOT patterns that come before it."""

    __slots__ = ("floating", "pattern")

    def __init__(self, pattern: Pattern, floating: list[Pattern]) -> None:
        self.pattern = pattern
        self.floating = floating


class NextLines:
    """-NEXT directives on adjacent lines. Most generated checks are such, so they become steps only if one fails.

    `expected` has a newline before each text. If no text has variables or regexes, there are no `templates`, and
    `expected` is how indented input looks when it matches.
    """

    __slots__ = ("expected", "first", "lead", "source", "templates")

    def __init__(self, first: Directive, source: Source, lead: str, lines: str) -> None:
        self.first = first
        self.source = source
        self.lead = lead
        self.expected = "\n" + first.rest + lines.replace(f"\n{lead}", "\n")
        self.templates: list[Template | None] = []

    @property
    def texts(self) -> list[str]:
        return self.expected.split("\n ")[1:]

    def directives(self) -> Iterator[Directive]:
        first = self.first
        after, size = first.after, first.after - first.start
        for text in self.texts:
            yield Directive(self.source, first.prefix, Kind.NEXT, after - size, after, f" {text}")
            after += len(text) + 2 + len(self.lead)

    def steps(self) -> Iterator[Step]:
        for directive, template in zip_longest(self.directives(), self.templates):
            place = directive, self.source, directive.after + 1, directive.rest[1:]
            yield Step(TemplatePattern(*place, template) if template else Pattern(*place), [])


class Block:
    """The steps after one label, up to and including the next. Only the last block may lack `closing_label`."""

    __slots__ = ("closing_label", "steps")

    def __init__(self) -> None:
        self.steps: list[Step | NextLines] = []
        self.closing_label: Pattern | None = None


class CheckFile:
    """Running the checks never changes this, so it can be used again."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.blocks: list[Block] = []
        self.implicit_nots: list[Pattern] = []
        self.initial_values = Values()
        self.warnings = ""


def reading_options(options: Options) -> tuple[object, ...]:
    """All that `read_check_file` depends on."""
    lists = (options.check_prefixes, options.comment_prefixes, options.implicit_check_not, options.defines)
    return (
        *map(tuple, lists),
        options.has_default_prefix,
        options.allow_unused_prefixes,
        options.ignore_case,
        options.match_full_lines,
        options.strict_whitespace,
        options.verbose,
        options.color,
    )


def read_check_file(source: Source, options: Options) -> CheckFile:
    return _Reader(source, options).read()


class _Reader:
    def __init__(self, source: Source, options: Options) -> None:
        self.source = source
        self.options = options
        self.result = CheckFile(source)
        self.parser = PatternParser(options, Declarations())
        self.scanner = Scanner(source, options.check_prefixes, options.comment_prefixes)
        self.floating: list[Pattern] = []
        self.irregular_until = 0
        self.gathers_lines = not (
            options.verbose or options.ignore_case or options.match_full_lines or options.implicit_check_not
        )

    def read(self) -> CheckFile:
        options, result = self.options, self.result
        if options.defines:
            from litcheck.filecheck.defines import define_all

            define_all(options.defines, self.parser.declared, result.initial_values, bool(options.color))
        result.implicit_nots = [self.read_implicit_not(text) for text in options.implicit_check_not]
        unused = set(options.check_prefixes)
        try:
            for directive in self.scanner:
                unused.discard(directive.prefix)
                self.add(directive)
        except BrokenPattern as broken:
            raise self.refusal(broken.error, self.source) from None
        except Problem as error:
            raise self.refusal(error, self.source) from None
        self.require_prefixes(unused)
        if self.floating or result.implicit_nots:
            end = self.scanner.resting_place()
            self.add_step(
                EndPattern(Directive(None, options.check_prefixes[0], Kind.END, end, end), self.source, end, "")
            )
        return result

    def refusal(self, error: Problem | Problems, source: Source) -> Refusal:
        from litcheck.filecheck.messages import describe

        text = self.result.warnings + describe(error, source, bool(self.options.color))
        return Refusal(text, problems_in(error)[0].exit_code)

    def read_implicit_not(self, argument: str) -> Pattern:
        text = from_argument(argument)
        source = Source("command line", f"{_IMPLICIT_LEAD}{text}'")
        start = len(_IMPLICIT_LEAD)
        try:
            return self.parser.parse(Directive(None, "IMPLICIT-CHECK", Kind.NOT, start, start), source, start, text)
        except BrokenPattern as broken:
            refusal = self.refusal(broken.error, source)
            if refusal.exit_code == 1:
                raise refusal from None
            self.result.warnings = refusal.text
            return broken.partial

    def add(self, directive: Directive) -> None:
        kind, rest = directive.kind, directive.rest
        if self.gathers_lines:
            if kind is _NEXT and self.result.blocks and not self.floating and self.add_lines(directive):
                return
            if kind in _LEADERS and "[[" not in rest and "{{" not in rest and (text := rest.strip(" \t")):
                self.add_step(Pattern(directive, self.source, directive.after + rest.find(text), text))
                return
        if kind in _MALFORMED:
            raise self.malformed(directive)
        pattern = self.parser.parse(directive, self.source, *self.text_of(directive))
        if kind in _FLOATING:
            self.floating.append(pattern)
            return
        if kind is _LABEL and type(pattern) is TemplatePattern and _has_variables(pattern):
            raise Problem(directive.start, f"found '{directive.prefix}-LABEL:' with variable definition or use")
        if not self.result.blocks and kind in _FOLLOWERS:
            prefix = directive.prefix
            raise Problem(directive.start, f"found '{prefix}-{kind.name}' without previous '{prefix}: line")
        self.add_step(pattern)

    def add_lines(self, first: Directive) -> bool:
        """Takes `first` and the lines that repeat it, if each has a text with one space before it and none after."""
        scanner = self.scanner
        if first.literal or scanner.position < self.irregular_until:
            return False
        position = scanner.position
        lead, text = scanner.take_repeats(first)
        lines = NextLines(first, self.source, lead, text)
        expected = lines.expected
        if not lead or _IRREGULAR.search(expected) or expected[-1] in " \t":
            self.irregular_until, scanner.position = scanner.position + 1, position
            return False
        if "[[" in expected or "{{" in expected:
            parse, start = self.parser.template, first.after + 1
            for text in lines.texts:
                lines.templates.append(parse(first, self.source, start, text) if "[[" in text or "{{" in text else None)
                start += len(text) + 2 + len(lead)
        self.open_block().steps.append(lines)
        return True

    def text_of(self, directive: Directive) -> tuple[int, str]:
        position, text = directive.after, directive.rest
        if position == len(self.source.text):  # At the very end of the file, LLVM takes the suffix for the pattern.
            position = directive.start + len(directive.prefix)
            text = self.source.text[position:]
        if self.parser.keeps_spaces:
            return position, text
        stripped = text.lstrip(" \t")
        return position + len(text) - len(stripped), stripped

    def open_block(self) -> Block:
        blocks = self.result.blocks
        if not blocks or blocks[-1].closing_label:
            blocks.append(Block())
        return blocks[-1]

    def add_step(self, pattern: Pattern) -> None:
        block = self.open_block()
        floating = self.result.implicit_nots
        if self.floating:
            floating, self.floating = floating + self.floating, []
        block.steps.append(Step(pattern, floating))
        if pattern.kind is _LABEL:
            block.closing_label = pattern

    def malformed(self, directive: Directive) -> Problem:
        if directive.kind is Kind.MISSPELLED:
            spelled = self.source.text[directive.start : directive.after]
            return Problem(directive.start, f"misspelled directive '{spelled}'")
        fault = "unsupported -NOT combo" if directive.kind is Kind.BAD_NOT else "invalid count in -COUNT specification"
        return Problem(self.text_of(directive)[0], f"{fault} on prefix '{directive.prefix}'")

    def require_prefixes(self, unused: set[str]) -> None:
        options = self.options
        if options.implicit_check_not and options.has_default_prefix:
            return
        if len(unused) == len(options.check_prefixes) or (unused and not options.allow_unused_prefixes):
            names = ", ".join(f"'{prefix}:'" for prefix in sorted(unused))
            noun = "prefixes" if len(unused) > 1 else "prefix"
            raise Refusal(f"{self.result.warnings}error: no check strings found with {noun} {names}\n")


def _has_variables(pattern: TemplatePattern) -> bool:
    """Numeric definitions do not count."""
    template = pattern.template
    return bool(template.substitutions) or any(not number_format for *_, number_format in template.captures.values())
