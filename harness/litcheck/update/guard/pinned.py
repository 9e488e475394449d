"""What the old checks pinned is still pinned: functions, the lines in them, globals and metadata."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from litcheck.filecheck.directives import Kind
from litcheck.update.checks import finder, shape
from litcheck.update.guard.change import Directive, Run
from litcheck.update.patterns import filtered

_NAME = r'[@!#][\w$."\\-]+'
# A line of output that defines something outside functions, and a check of one.
_DEFINITION = re.compile(rf"(?:attributes )?({_NAME}) = ")
_DEFINITION_CHECK = re.compile(
    rf"(?P<attributes>attributes #\S+ = )|(?P<metadata>(?:\[\[\S+\]\]|!\d+) = (?:distinct )?!)|(?P<named>{_NAME}) = "
)
_ADVICE = "delete the check if that is meant"


def losses(run: Run) -> Iterator[str]:
    if not run.old:
        return
    remaining = Counter((directive.function, directive.pattern) for directive in run.new)
    dropped: list[Directive] = []
    for directive in run.old:
        remaining[key := (directive.function, directive.pattern)] -= 1
        if remaining[key] < 0 and directive.line not in run.change.kept:
            dropped.append(directive)
    if dropped:
        checked = {index for span in run.trace.spans.values() for index in run.lines_in(span)}
        definitions = [directive for directive in dropped if _DEFINITION_CHECK.match(directive.pattern)]
        yield from _lost_functions(run, dropped)
        yield from _lost_lines(run, [each for each in dropped if each.kind is not Kind.LABEL], checked)
        yield from _lost_definitions(run, definitions, checked)


def _lost_functions(run: Run, dropped: Sequence[Directive]) -> Iterator[str]:
    """Functions that the tool made up, or that the test no longer has, may go."""
    generator = run.change.generator
    lines = {coverage.name: coverage.line for coverage in generator.coverage}
    labelled = {directive.function for directive in run.new}
    with_body = {directive.function for directive in run.new if directive.kind not in (Kind.LABEL, Kind.SAME)}
    printed = {name for each in generator.prefixes.outputs if each.line == run.step.line for name in each.functions}
    for label in (each for each in dropped if each.kind is Kind.LABEL and each.function not in labelled):
        if label.function in printed:
            yield run.about(label, f"function '{label.function}' would lose its checks; {_ADVICE}")
        elif label.function in lines:
            yield (
                f"{run.change.old.path}:{lines[label.function]}: function '{label.function}' would lose its checks, "
                f"because the RUN line at line {run.step.line} does not print it now"
            )
    bodies = {each.function: each for each in dropped if each.kind is Kind.NEXT}
    for name in bodies.keys() & labelled - with_body:
        if name and not generator.form.filters and _has_body(run, name):
            yield run.about(bodies[name], f"function '{name}' would keep nothing but its label")


def _has_body(run: Run, name: str) -> bool:
    outputs = run.change.generator.prefixes.outputs
    return any(output.functions[name].body.strip() for output in outputs if name in output.functions)


def _lost_lines(run: Run, dropped: Sequence[Directive], checked: set[int]) -> Iterator[str]:
    """Dropped checks that still match a line without a check, among or just after those of their function."""
    extents: dict[str, list[int]] = defaultdict(list)
    for directive in run.new:
        if (span := run.trace.spans.get(directive.line)) and not _DEFINITION_CHECK.match(directive.pattern):
            extents[directive.function] += [] if directive.checks_nothing else run.lines_in(span)
    by_function: dict[str, list[Directive]] = defaultdict(list)
    # Where a function's own closing brace is checked, the next one closes what holds the function.
    closed = {directive.function for directive in run.new if directive.pattern.startswith("}")}
    for directive in (each for each in dropped if each.pattern.strip("})") or each.function not in closed):
        if directive.pattern and extents[directive.function] and not _DEFINITION_CHECK.match(directive.pattern):
            by_function[directive.function].append(directive)
    for function, directives in by_function.items():
        extent = extents[function]
        indices = range(min(extent) if function else 0, min(max(extent) + 2, len(run.output_lines)))
        wanted = set(
            filtered("\n".join(run.output_lines[i] for i in indices), run.change.generator.form.filters).split("\n")
        )
        free = [run.output_lines[i] for i in indices if i not in checked and run.output_lines[i] in wanted]
        shapes = set(map(shape, free))
        lost = [directive for directive in directives if shape(directive.pattern) in shapes]
        is_last_free = indices[-1] not in checked and run.output_lines[indices[-1]] in wanted
        last = directives[-1]
        if not lost and is_last_free and last.kind is Kind.NEXT and finder(last.pattern)(free[-1]):
            lost = [last]
        if lost:
            yield run.about(lost[0], f"this check would go, though the output still has its line; {_ADVICE}")


def _lost_definitions(run: Run, dropped: Sequence[Directive], checked: set[int]) -> Iterator[str]:
    if not dropped:
        return
    free = {
        match[1]: line
        for index, line in enumerate(run.output_lines)
        if index not in checked and (match := _DEFINITION.match(line))
    }
    used = {name for index in checked for name in re.findall(r"[!#]\d+", run.output_lines[index])}
    form = run.change.generator.form
    expected = {name: line for name, line in free.items() if name in used or form.globals_mode == "all"}
    shapes = set() if form.global_value_regex else set(map(shape, expected.values()))
    still_checked = {match.lastgroup for each in run.new if (match := _DEFINITION_CHECK.match(each.pattern))}
    unchecked = {"attributes" if name[0] == "#" else "metadata" for name in expected if name[0] != "@"} - still_checked
    for directive in dropped:
        match = _DEFINITION_CHECK.match(directive.pattern)
        if match and (match["named"] in free or match.lastgroup in unchecked or shape(directive.pattern) in shapes):
            yield run.about(directive, f"what this check pins would go unchecked; {_ADVICE}")
            return
