"""From a test and its tools' output to the new lines, and the reasons not to save them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from litcheck.update.asm import AsmGenerator
from litcheck.update.generator import Coverage, Generator, Printed, Source
from litcheck.update.ir import IrGenerator
from litcheck.update.ll_layout import ANY_DEFINE, DEFINE
from litcheck.update.mir import MirGenerator
from litcheck.update.mlir import MlirGenerator
from litcheck.update.options import KindName, note_line
from litcheck.update.text import WHOLE_OUTPUT, TextGenerator

_GENERATORS: dict[KindName, type[Generator]] = {
    generator.kind: generator for generator in (IrGenerator, AsmGenerator, MirGenerator, MlirGenerator, TextGenerator)
}


@dataclass
class Rewritten:
    lines: list[str]
    # Each is a finished message. An objection means that saving would weaken the test.
    objections: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def rewrite(kind: KindName, source: Source, printed: Sequence[Printed], *, keep_handwritten: bool) -> Rewritten:
    generator = _GENERATORS[kind](source, printed, keep_handwritten)
    generator.lay_out()
    lines = generator.draft.lines(keep_handwritten=keep_handwritten)
    result = Rewritten(lines)
    if not isinstance(generator, TextGenerator):
        lines.insert(0, note_line(source.comment, kind, source.form))
        result.warnings += _unreadable_functions(source)
        if source.form.function and not generator.coverage:
            result.objections.append(f"{source.path}: --function {source.form.function} names no function of this test")
    for coverage in generator.coverage:
        _judge(generator, coverage, result)
    if not any(output.functions for output in generator.prefixes.outputs):
        advice = "" if isinstance(generator, TextGenerator) else "; --kind text checks any output"
        result.objections.append(f"{source.path}:{printed[0].line}: the output has nothing to check as {kind}{advice}")
    if not source.form.list_unused_prefixes:
        result.warnings += _useless_prefixes(generator)
    return result


def _judge(generator: Generator, coverage: Coverage, result: Rewritten) -> None:
    place = f"{generator.source.path}:{coverage.line}"
    subject = "the output" if coverage.name == WHOLE_OUTPUT else f"function '{coverage.name}'"
    if unchecked := generator.prefixes.unchecked(coverage.name, coverage.choices):
        prefixes = {prefix for output in unchecked for prefix in output.prefixes}
        rivals = [str(output.line) for output in generator.prefixes.outputs if prefixes.intersection(output.prefixes)]
        remedies = "".join(f"\n  {remedy}" for remedy in generator.prefixes.remedies(coverage.name, unchecked))
        result.objections.append(
            f"{place}: {subject} would go unchecked, because the RUN lines at lines {', '.join(rivals)} "
            f"share prefixes but not output. These prefixes would tell them apart:{remedies}"
        )
    elif not coverage.choices and coverage.name != WHOLE_OUTPUT:
        if coverage.had_checks:
            result.objections.append(f"{place}: {subject} would lose its checks, because no RUN line prints it now")
        else:
            result.warnings.append(f"{place}: {subject} gets no checks, because it was not found in any output")


def _unreadable_functions(source: Source) -> Iterator[str]:
    for line in source.lines:
        if line.form.enabled and ANY_DEFINE.match(line.text) and not DEFINE.match(line.text):
            yield (
                f"{source.path}:{line.number}: this function gets no checks; "
                "its name must be on the line of `define`, in letters, digits and `_.$-`"
            )


def _useless_prefixes(generator: Generator) -> Iterator[str]:
    for prefix, outputs in generator.prefixes.users.items():
        names = {name for output in outputs for name in output.functions}
        if names and not any(generator.prefixes.agreed(prefix, name) for name in names):
            yield (
                f"Prefix {prefix} had conflicting output from different RUN lines "
                f"for all functions in test {generator.source.path}"
            )
