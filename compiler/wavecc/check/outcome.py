"""Verdicts, and the tally of what was compared to reach one."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from wavecc.check.interpreter.values import Scalar, allows, is_informative, show, with_any_payload
from wavecc.ir.types import FloatType, Type


class Verdict(NamedTuple):
    status: Literal["ok", "wrong", "skipped"]
    function: str
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.status} {self.function}: {self.reason}".removesuffix(": ")


class Mismatch(Exception):
    """The emulator's result is not one that the IR allows."""

    def __init__(self, message: str, address: int | None = None) -> None:
        super().__init__(message)
        self.address = address  # if it is in memory


class Comparison:
    def __init__(self) -> None:
        self.compared = 0
        self.unknown = 0  # results that could have been anything

    def accepts(self, expected: Scalar, width: int, bits: int) -> bool:
        if not isinstance(expected, int) and not is_informative(expected, width):
            self.unknown += 1
        else:
            self.compared += 1
        return expected == bits or allows(expected, width, bits)

    def elements(self, what: str, type: Type, width: int, expected: Sequence[Scalar], bits: int) -> None:
        """Compares a scalar, or the elements of a vector, with the low bits of `bits`."""
        for index, value in enumerate(expected):
            actual = bits >> index * width & (1 << width) - 1
            allowed = with_any_payload(type, value) if value != actual and isinstance(type, FloatType) else value
            if not self.accepts(allowed, width, actual):
                where = f"element {index} of {what}" if len(expected) > 1 else what
                raise Mismatch(f"{where} is {actual:#x}, but the IR gives {show(allowed)}")
