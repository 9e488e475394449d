"""Every function that a RUN line prints gets checks for that RUN line, and no test is left without any."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from litcheck.update.draft import Fate
from litcheck.update.generator import WHOLE_OUTPUT, Coverage
from litcheck.update.guard.change import Change, Run
from litcheck.update.prefixes import Output
from litcheck.update.source import idle_flags

_NAMES_SHOWN = 5
# How IR, MIR and assembly start a function.
_DEFINITION = re.compile(r'^(?:define [^@\n]*@"?([^"(]+)"?\(|name: +(\S+)|"?_?([^\s:"]+)"?:(?: +\S+ @|$))', re.M)


def emptiness(change: Change) -> Iterator[str]:
    generator, path = change.generator, change.old.path
    if not any(output.functions for output in generator.prefixes.outputs):
        advice = "; --kind text checks any output" if generator.tools else ""
        yield f"{path}:{generator.printed[0].line}: the output has nothing to check as {generator.name}{advice}"
    elif not generator.used_prefixes and change.alters_checks:
        has_checks = any(not directive.checks_nothing for run in change.runs for directive in run.new)
        if not has_checks and any(run.old for run in change.runs):
            yield f"{path}: the update would leave this test without any checks"


def unchecked_functions(change: Change) -> Iterator[str]:
    generator, path = change.generator, change.old.path
    if (generator.form.function or generator.form.functions) and not generator.coverage:
        asked = generator.form.function or " ".join(generator.form.functions)
        yield f"{path}: --function {asked} names no function of this test"
    written = _prefixes_in_handwritten_functions(change)
    for coverage in generator.coverage:
        checked = written.get(coverage.name) or {choice.prefix for choice in coverage.choices}
        if unchecked := coverage.prefixes.unchecked(coverage.name, checked):
            yield f"{path}:{coverage.line}: {_conflict(coverage, unchecked)}"
    yield from _unread_functions(change, written)


def _unread_functions(change: Change, handwritten: Collection[str]) -> Iterator[str]:
    """Functions of the test that an output defines, in a form that the kind did not make out."""
    generator = change.generator
    for run, output in zip(generator.printed, generator.prefixes.outputs, strict=True):
        covered = (each for each in generator.coverage if each.name not in output.functions)
        if missing := [each for each in covered if each.name not in handwritten and output in each.prefixes.outputs]:
            defined = {name for names in _DEFINITION.findall(run.text) for name in names}
            for coverage in (each for each in missing if each.name in defined):
                yield (
                    f"{change.old.path}:{coverage.line}: function '{coverage.name}' would go unchecked: the RUN line "
                    f"at line {run.line} prints it in a form that {generator.name} checks do not know; try --kind text"
                )


def _prefixes_in_handwritten_functions(change: Change) -> dict[str, set[str]]:
    functions = {entry.function for entry in change.entries if entry.fate is Fate.HANDWRITTEN}
    written: dict[str, set[str]] = defaultdict(set)
    for entry in change.entries:
        if entry.function in functions and (check := change.generator.draft.check_in(entry)):
            written[entry.function].add(check.prefix)
    return written


def _conflict(coverage: Coverage, unchecked: list[Output]) -> str:
    subject = "the output" if coverage.name == WHOLE_OUTPUT else f"function '{coverage.name}'"
    prefixes = {prefix for output in unchecked for prefix in output.prefixes}
    rivals = [str(output.line) for output in coverage.prefixes.outputs if prefixes.intersection(output.prefixes)]
    remedies = "".join(f"\n  {remedy}" for remedy in coverage.prefixes.remedies(coverage.name, unchecked))
    return (
        f"{subject} would go unchecked, because the RUN lines at lines {', '.join(rivals)} "
        f"share prefixes but not output. These prefixes would tell them apart:{remedies}"
    )


def advice(run: Run) -> str:
    """What to add to a failure that the order of functions may have caused."""
    generator = run.change.generator
    labelled = list(dict.fromkeys(directive.function for directive in run.new if directive.function))
    printed = [name for each in generator.prefixes.outputs if each.line == run.step.line for name in each.functions]
    known = set(labelled) & set(printed)
    if [name for name in labelled if name in known] == [name for name in printed if name in known]:
        return ""
    remedy = "; --include-generated-funcs follows its order" * ("include_generated_funcs" in generator.flags)
    return f"\n  the tool prints the functions in another order than the test has them{remedy}"


def warnings(change: Change) -> Iterator[str]:
    generator, path, form = change.generator, change.old.path, change.generator.form
    yield from idle_flags(generator.source, generator.flags)
    printed = dict.fromkeys(name for output in generator.prefixes.outputs for name in output.functions)
    for coverage in generator.coverage:
        if coverage.name not in printed and coverage.name != WHOLE_OUTPUT:
            yield f"{path}:{coverage.line}: function '{coverage.name}' gets no checks, because no RUN line prints it"
    covered = {coverage.name for coverage in generator.coverage} | generator.left_alone
    made = [name for name in printed if name not in covered and not name.startswith("<")]
    if made and not (form.function or form.functions) and all(line.form.enabled for line in generator.source.lines):
        names = ", ".join(made[:_NAMES_SHOWN]) + f" and {len(made) - _NAMES_SHOWN} more" * (len(made) > _NAMES_SHOWN)
        advice = "; --include-generated-funcs adds them" * ("include_generated_funcs" in generator.flags)
        yield f"{path}: functions that the test does not spell out get no checks: {names}{advice}"
    if not form.list_unused_prefixes:
        for prefix, outputs in generator.prefixes.users.items():
            names_printed = {name for output in outputs for name in output.functions}
            if names_printed and not any(generator.prefixes.agreed(prefix, name) for name in names_printed):
                yield (
                    f"Prefix {prefix} had conflicting output from different RUN lines for all functions in test {path}"
                )
