"""Verdicts, and the comparison of a value with what the IR allows."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from wavecc.check.interpreter.values import Scalar, allows, known_bits, show, with_any_payload
from wavecc.ir.types import FloatType, Type


class Verdict(NamedTuple):
    status: Literal["ok", "proved", "partial", "wrong", "skipped"]
    function: str
    reason: str = ""
    trace: Sequence[str] = ()  # of the launch that went wrong

    def __str__(self) -> str:
        return f"{self.status} {self.function}: {self.reason}".removesuffix(": ")


class Mismatch(Exception):
    """The emulator's result is not one that the IR allows. If it is a value, the options say where it is."""

    def __init__(
        self,
        message: str,
        address: int | None = None,
        register: int | None = None,
        bit: int = 0,
        trace: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.address, self.register, self.bit, self.trace = address, register, bit, trace


def compare_elements(what: str, type: Type, width: int, expected: Sequence[Scalar], bits: int) -> None:
    """Compares a scalar, or the elements of a vector, with the low bits of `bits`."""
    for index, value in enumerate(expected):
        actual = bits >> index * width & (1 << width) - 1
        if value == actual:
            continue
        allowed = with_any_payload(type, value) if isinstance(type, FloatType) else value
        if not allows(allowed, width, actual):
            where = f"element {index} of {what}" if len(expected) > 1 else what
            ones, unknown = known_bits(allowed, width)
            bit = index * width + max(((actual ^ ones) & ~unknown).bit_length() - 1, 0)
            raise Mismatch(f"{where} is {actual:#x}, but the IR gives {show(allowed)}", bit=bit)
