"""Checks for MLIR's textual form, in one of two layouts."""

from collections.abc import Sequence
from typing import Any

from litcheck.lit.errors import LitError
from litcheck.update.generator import Claim, Printed
from litcheck.update.kinds.mlir.layout import Labelled
from litcheck.update.kinds.mlir.whole import WholeOutput
from litcheck.update.options import Format
from litcheck.update.source import Source
from litcheck.update.steps import Step


class MlirGenerator(Labelled):
    flags = (*Labelled.flags, "function")

    @classmethod
    def claim(cls, step: Step, path: str) -> Claim:
        return Claim.FILE_TYPE if path.endswith(".mlir") else Claim.ANY_OUTPUT

    @classmethod
    def may_join_handwritten(cls, form: Format) -> bool:
        return form.function is not None

    def __new__(cls, source: Source, printed: Sequence[Printed], keep_handwritten: bool) -> Any:
        """A file keeps its layout, which the place of its NOTE tells: above the RUN lines, or above one block."""
        note = source.note if source.note and source.note.generator == cls.generator_name() else None
        is_labelled = note is not None and note.line < printed[0].line
        obstacle = "this file has its checks in one block" if note and not is_labelled else _obstacle(source, printed)
        if not obstacle:
            return super().__new__(cls)
        if is_labelled or source.form.function:
            raise LitError(f"{source.path}: checks cannot be written function by function, since {obstacle}")
        return WholeOutput(source, printed, keep_handwritten)


def _obstacle(source: Source, printed: Sequence[Printed]) -> str:
    """Why the output cannot be checked in labelled blocks, if it cannot."""
    options = [run.step.check for run in printed if run.step.check]
    if any(each.strict_whitespace or each.match_full_lines for each in options):
        return "--strict-whitespace and --match-full-lines do not let a label match part of a line"
    if source.form.filters:
        return "a filter may leave out the line that names one"
    if not source.is_first_kind or not source.path.endswith((".mlir", ".ll")):
        return "the test is not a file of MLIR or LLVM IR with only this kind of checks"
    return ""
