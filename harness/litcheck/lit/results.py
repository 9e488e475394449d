"""What running a test yields."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from litcheck.filecheck.diff import Row


class Code(Enum):
    """lit's result codes, in the order and with the labels of its summary."""

    EXCLUDED = "Excluded"
    SKIPPED = "Skipped"
    UNSUPPORTED = "Unsupported"
    PASS = "Passed"
    FLAKYPASS = "Passed With Retry"
    XFAIL = "Expectedly Failed"
    UNRESOLVED = "Unresolved"
    TIMEOUT = "Timed Out"
    FAIL = "Failed"
    XPASS = "Unexpectedly Passed"

    @property
    def label(self) -> str:
        return self.value

    @property
    def is_failure(self) -> bool:
        return self in (Code.UNRESOLVED, Code.TIMEOUT, Code.FAIL, Code.XPASS)

    @property
    def was_executed(self) -> bool:
        return self not in (Code.EXCLUDED, Code.SKIPPED, Code.UNSUPPORTED)


@dataclass(slots=True)
class FailedCheck:
    check_file: str  # absolute, or "command line"
    line: int
    input_line: int
    text: str
    message: str
    rows: list[Row | None]  # the diff of its block; empty after the first few failed checks


@dataclass(slots=True)
class Failure:
    """The RUN line that failed."""

    line: int
    command: str
    status: int
    repeat: str
    regenerate: str = ""
    checks: list[FailedCheck] = field(default_factory=list)
    explanation: str = ""  # the failed checks and their diffs, in colour
    log: str = ""  # the part of the test's output that this line wrote
    tool_errors: str = ""  # the part of that log about commands other than a failed FileCheck


@dataclass(slots=True)
class Result:
    name: str
    suite: str
    path_in_suite: str
    source_path: str
    code: Code
    elapsed: float = 0.0
    output: str = ""
    failure: Failure | None = None
    programs: Sequence[str] = ()  # the executables that it ran
    cold_starts: Sequence[Sequence[str]] = ()  # for each: the program, and why not warm if that was asked for

    def to_plain(self) -> dict[str, Any]:
        """Built-in types only, which xdist can send between machines."""
        plain: dict[str, Any] = {name: getattr(self, name) for name in self.__slots__} | {"code": self.code.name}
        if self.failure:
            plain["failure"] = asdict(self.failure)
            for check in plain["failure"]["checks"]:
                check["rows"] = [row and tuple(row) for row in check["rows"]]
        return plain

    @staticmethod
    def from_plain(plain: dict[str, Any]) -> Result:
        result = Result(**plain)
        result.code = Code[plain["code"]]
        if plain["failure"]:
            from litcheck.filecheck.diff import Row

            checks = [FailedCheck(**check) for check in plain["failure"]["checks"]]
            for check in checks:
                check.rows = [row and Row(*row) for row in check.rows]
            result.failure = Failure(**plain["failure"] | {"checks": checks})
        return result
