"""How a function treats denormal inputs and outputs."""

from typing import NamedTuple

from wavecc.ir.attributes import Attributes
from wavecc.ir.float_bits import is_denormal
from wavecc.ir.types import FLOAT, FloatType


class DenormalMode(NamedTuple):
    """Each is ieee, preserve-sign, positive-zero or dynamic."""

    output: str
    input: str


IEEE = DenormalMode("ieee", "ieee")


def denormal_mode(attributes: Attributes, format: FloatType) -> DenormalMode:
    """The mode that a function's attributes give this format. One name alone stands for both directions."""
    text = (format is FLOAT and attributes.get("denormal-fp-math-f32")) or attributes.get("denormal-fp-math")
    if not text:
        return IEEE
    output, _, input = text.partition(",")
    return DenormalMode(output or "ieee", input or output or "ieee")


def flush(format: FloatType, bits: int, treatment: str) -> int | None:
    """The value under one direction of a mode, or None if that is known only at run time."""
    if treatment == "ieee" or not is_denormal(format, bits):
        return bits
    return {"preserve-sign": bits & format.sign_bit, "positive-zero": 0}.get(treatment)
