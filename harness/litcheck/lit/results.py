"""What running a test yields."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from litcheck.filecheck.diff import Row

LIT_VERSION = (22, 1, 8)  # whose verdicts and reports these are


@dataclass(frozen=True)
class Code:
    """A verdict. A project's format may add its own to lit's."""

    name: str
    label: str
    is_failure: bool = False

    EXCLUDED: ClassVar[Code]
    SKIPPED: ClassVar[Code]
    UNSUPPORTED: ClassVar[Code]
    PASS: ClassVar[Code]
    FLAKYPASS: ClassVar[Code]
    XFAIL: ClassVar[Code]
    UNRESOLVED: ClassVar[Code]
    TIMEOUT: ClassVar[Code]
    FAIL: ClassVar[Code]
    XPASS: ClassVar[Code]

    @property
    def was_executed(self) -> bool:
        return self.name not in ("EXCLUDED", "SKIPPED", "UNSUPPORTED")

    @property
    def isFailure(self) -> bool:  # lit's name
        return self.is_failure

    def __reduce__(self) -> tuple[Any, ...]:
        return code_named, (self.name, self.label, self.is_failure)


# In the order of lit's summary.
STANDARD_CODES = (
    Code("EXCLUDED", "Excluded"),
    Code("SKIPPED", "Skipped"),
    Code("UNSUPPORTED", "Unsupported"),
    Code("PASS", "Passed"),
    Code("FLAKYPASS", "Passed With Retry"),
    Code("XFAIL", "Expectedly Failed"),
    Code("UNRESOLVED", "Unresolved", True),
    Code("TIMEOUT", "Timed Out", True),
    Code("FAIL", "Failed", True),
    Code("XPASS", "Unexpectedly Passed", True),
)
for _code in STANDARD_CODES:
    setattr(Code, _code.name, _code)


def code_named(name: str, label: str, isFailure: bool) -> Code:
    """A standard code is the same object everywhere, so that `is` compares it."""
    return next((code for code in STANDARD_CODES if code.name == name), None) or Code(name, label, bool(isFailure))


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
    started: float = 0.0  # seconds since the epoch
    worker: int = 0
    attempts: tuple[int, int] = (1, 1)  # made, and allowed
    metrics: Mapping[str, Any] = field(default_factory=dict)  # values that JSON can hold
    micro_results: Sequence[Result] = ()  # measurements, which only reports show
    cases: Sequence[Result] | None = None  # the tests that ran together as this one, which count in its place

    def counted(self) -> Sequence[Result]:
        return [self] if self.cases is None else self.cases

    def to_plain(self) -> dict[str, Any]:
        """Built-in types only, which xdist can send between machines."""
        plain: dict[str, Any] = {name: getattr(self, name) for name in self.__slots__} | {"code": astuple(self.code)}
        for name in ("micro_results", "cases"):
            plain[name] = plain[name] and [member.to_plain() for member in plain[name]]
        if self.failure:
            plain["failure"] = asdict(self.failure)
            for check in plain["failure"]["checks"]:
                check["rows"] = [row and tuple(row) for row in check["rows"]]
        return plain

    @staticmethod
    def from_plain(plain: dict[str, Any]) -> Result:
        result = Result(**plain)
        result.code = code_named(*plain["code"])
        result.micro_results, result.cases = (
            plain[name] and tuple(map(Result.from_plain, plain[name])) for name in ("micro_results", "cases")
        )
        if plain["failure"]:
            from litcheck.filecheck.diff import Row

            checks = [FailedCheck(**check) for check in plain["failure"]["checks"]]
            for check in checks:
                check.rows = [row and Row(*row) for row in check.rows]
            result.failure = Failure(**plain["failure"] | {"checks": checks})
        return result


def format_metric(value: object) -> str:
    return f"{value:.4f}" if isinstance(value, float) else json.dumps(value, indent=2, sort_keys=True)
