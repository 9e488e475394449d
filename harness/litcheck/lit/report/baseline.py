"""The gate: a file of known failures, which are let through while new failures and new passes are not."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace

from litcheck.lit.errors import LitError
from litcheck.lit.results import Code, Result

HEADER = "# litcheck baseline, version 1"
NOTHING_EXECUTED = "the run executed no test, so it cannot pass the baseline gate"


class Baseline:
    def __init__(self, path: str, will_write: bool) -> None:
        self.path = path
        self.entries: dict[str, list[str]] = {}  # each known failure, with the comments above it
        self._last_comments: list[str] = []
        if not will_write or os.path.exists(path):
            self._read()

    def write(self, results: Sequence[Result]) -> str:
        """Lists the failures among `results`. A test that was not executed keeps its entry while its file exists."""
        roots = {result.suite: result.source_path.removesuffix(result.path_in_suite) for result in results}
        executed = {result.name for result in results if result.code.was_executed}
        names = {result.name for result in results if result.code.is_failure}
        for name in self.entries.keys() - executed:
            suite, _, path = name.partition(" :: ")
            if suite not in roots or os.path.exists(os.path.join(roots[suite], path)):
                names.add(name)
        lines = [HEADER, *(line for name in sorted(names) for line in (*self.entries.get(name, ()), name))]
        try:
            with open(self.path, "wb") as file:
                file.write(os.fsencode("\n".join(lines + self._last_comments) + "\n"))
        except OSError as error:
            raise LitError(f"cannot write the baseline {self.path}: {error.strerror}") from None
        return f"{self.path} now lists {len(names)} known failure{'' if len(names) == 1 else 's'}"

    def _read(self) -> None:
        try:
            with open(self.path, encoding="utf-8-sig", errors="surrogateescape") as file:
                lines = [line.strip() for line in file]
        except OSError as error:
            raise LitError(f"cannot read the baseline {self.path}: {error.strerror}") from None
        if lines and lines[0] != HEADER:
            raise LitError(f"expected '{HEADER}', the only format that this litcheck reads").at(self.path, 1)
        for number, line in enumerate(lines[1:], 2):
            if line.startswith("#"):
                self._last_comments.append(line)
            elif " :: " in line:
                self.entries[line], self._last_comments = self._last_comments, []
            elif line:
                raise LitError(f"expected 'SUITE :: PATH' or a comment, not '{line}'").at(self.path, number)


def _gated_code(result: Result, known: Collection[str], will_write: bool) -> Code:
    """XFAIL for a failure that is or will be listed, and XPASS for a listed test that passes."""
    if result.code.is_failure and (will_write or result.name in known):
        return Code.XFAIL
    if result.code in (Code.PASS, Code.FLAKYPASS) and result.name in known and not will_write:
        return Code.XPASS
    return result.code


def through_gate(result: Result, known: Collection[str], will_write: bool) -> Result:
    code = _gated_code(result, known, will_write)
    if code is result.code:
        return result
    remark = f"{result.source_path}: this test now passes; remove '{result.name}' from the baseline\n"
    return replace(result, code=code, output=remark + result.output if code is Code.XPASS else result.output)
