"""`lit.Test`'s results and metrics."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from typing import Any

from litcheck.lit import results
from litcheck.lit.errors import LitError
from litcheck.lit.results import STANDARD_CODES, Code


class _StandsForCode(type):
    def __call__(cls, name: str, label: str, isFailure: bool) -> Code:
        return results.code_named(name, label, isFailure)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Code)


class ResultCode(metaclass=_StandsForCode):
    @staticmethod
    def all_codes() -> list[Code]:
        return list(STANDARD_CODES)


@dataclass
class MetricValue:
    value: Any = None

    def todata(self) -> Any:
        return self.value

    def format(self) -> str:
        return results.format_metric(self.todata())


class IntMetricValue(MetricValue):
    pass


class RealMetricValue(MetricValue):
    pass


class JSONMetricValue(MetricValue):
    pass


def toMetricValue(value: object) -> MetricValue:
    if isinstance(value, MetricValue):
        return value
    return {int: IntMetricValue, float: RealMetricValue}.get(type(value), JSONMetricValue)(value)


class Result:
    def __init__(
        self,
        code: Code,
        output: str = "",
        elapsed: float | None = None,
        attempts: int = 1,
        max_allowed_attempts: int | None = None,
    ) -> None:
        self.code, self.output, self.elapsed = code, output, elapsed
        self.attempts, self.max_allowed_attempts = attempts, max_allowed_attempts
        self.start = self.pid = None
        self.metrics: dict[str, MetricValue] = {}
        self.microResults: dict[str, Result] = {}
        self._behind: results.Result | None = None

    def addMetric(self, name: str, value: MetricValue) -> None:
        _add_once(self.metrics, name, value, MetricValue)

    def addMicroResult(self, name: str, microResult: Result) -> None:
        _add_once(self.microResults, name, microResult, Result)

    @staticmethod
    def in_front_of(ours: results.Result) -> Result:
        front = Result(ours.code, ours.output, None, *ours.attempts)
        front._behind = ours
        return front

    def filled_into(self, blank: results.Result) -> results.Result:
        """Our kind of result. It keeps what our runner found out, unless the project's format has rewritten that."""
        if not isinstance(self.code, Code):
            raise LitError(f"{blank.source_path}: the test format gave {self.code!r}, which is not a result code")
        output = self.output.decode(errors="replace") if isinstance(self.output, bytes) else str(self.output or "")
        result = replace(blank, code=self.code, output=output, elapsed=self.elapsed or 0.0, started=self.start or 0.0)
        result.attempts = self.attempts, self.max_allowed_attempts or self.attempts
        result.metrics = json.loads(json.dumps({name: value.todata() for name, value in self.metrics.items()}))
        result.micro_results = [
            micro.filled_into(replace(blank, name=f"{blank.name}:{name}")) for name, micro in self.microResults.items()
        ]
        if self._behind:
            result.programs, result.cold_starts = self._behind.programs, self._behind.cold_starts
        if self._behind and (self._behind.code, self._behind.output) == (self.code, self.output):
            result.failure, result.cases = self._behind.failure, self._behind.cases
        return result


def _add_once(table: dict[str, Any], name: str, value: object, kind: type) -> None:
    if name in table:
        raise ValueError(f"the result already has {name!r}")
    if not isinstance(value, kind):
        raise TypeError(f"{value!r} is not a {kind.__name__}")
    table[name] = value
