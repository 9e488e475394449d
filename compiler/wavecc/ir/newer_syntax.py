"""Respells what LLVM 23 prints and our parser, which is LLVM 22's, does not read. Every line stays where it is."""

import re
from fractions import Fraction

from wavecc.ir import float_bits
from wavecc.ir.float_bits import to_python
from wavecc.ir.float_text import float_text
from wavecc.ir.types import BFLOAT, DOUBLE, FLOAT, FP128, HALF, FloatType

_FORMATS = {format.text: format for format in (HALF, BFLOAT, FLOAT, DOUBLE, FP128)}
_TOKEN = re.compile(
    r'"[^"]*"|;.*|[%@!$#][-\w.$\\]*|[-\w.$]+:'  # strings, comments, names and labels, which stay as they are
    rf"|\b(?P<format>{'|'.join(_FORMATS)}|x86_fp80|ppc_fp128)\b(?!\s*:)"
    r"|\bdenormal_fpenv\((?P<modes>[^)]*)\)"
    r"|(?<![\w.])(?P<float>f0x[0-9A-Fa-f]+|[-+](?:inf|qnan|s?nan\(0x[0-9A-Fa-f]+\))"
    r"|[-+]?0x[0-9A-Fa-f]*\.?[0-9A-Fa-f]*[pP][-+]?\d{1,5}|[-+]?\d+\.\d*(?:[eE][-+]?\d{1,5})?)(?![\w.])"
    r"|\w+"
)
_TREATMENTS = {"preservesign": "preserve-sign", "positivezero": "positive-zero"}


def respelled(source: str) -> str:
    """A float has the last format that was named before it, as in `fadd <2 x half> %x, <half 0.1, half +inf>`."""
    format: FloatType | None = None

    def respell(token: re.Match[str]) -> str:
        nonlocal format
        if token["format"]:
            format = _FORMATS.get(token["format"])
        elif token["modes"]:
            return _denormal_attributes(token["modes"])
        elif token["float"] and format and (bits := _float_bits(format, token["float"])) is not None:
            is_old = "x" not in token[0] and token[0][-1] not in "fn" and float(token[0]) == to_python(format, bits)
            return token[0] if is_old and format is not FP128 else float_text(format, bits)
        return token[0]

    return _TOKEN.sub(respell, source)


def _float_bits(format: FloatType, text: str) -> int | None:
    """None for what is no float of this format, which the parser then reports."""
    if text.startswith("f0x"):
        return int(text[3:], 16) if len(text) - 3 == format.width // 4 else None
    sign, text = format.sign_bit * text.startswith("-"), text.lstrip("-+")
    if text in ("inf", "qnan"):
        return sign | (format.exponent_mask if text == "inf" else float_bits.default_nan(format))
    if "nan" in text:
        payload, quiet = int(text[text.index("(") + 1 : -1], 16), 1 << (format.fraction_bits - 1)
        is_valid = payload < quiet and (payload > 0 or text[0] != "s")
        return sign | format.exponent_mask | quiet * (text[0] != "s") | payload if is_valid else None
    if text.startswith("0x"):
        whole, fraction, exponent = re.split(
            r"\.|[pP]", text[2:] if "." in text else text[2:].lower().replace("p", ".p")
        )
        value = int(f"0{whole}{fraction}", 16) * Fraction(2) ** (int(exponent) - 4 * len(fraction))
    else:
        value = Fraction(text)
    # With the lowest of more than enough bits marking a remainder, one rounding is exact.
    scale = max(2 * format.precision + value.denominator.bit_length() - value.numerator.bit_length(), 0)
    quotient, remainder = divmod(value.numerator << scale, value.denominator)
    bits = float_bits.encode(format, quotient | (remainder > 0), -scale)
    return sign | bits if float_bits.is_finite(format, bits) else None


def _denormal_attributes(modes: str) -> str:
    """Of `denormal_fpenv(ieee, float: preservesign|ieee)`: each mode is for outputs, and then for inputs."""
    attributes = []
    for mode in modes.split(","):
        format, _, treatments = mode.rpartition(":")
        names = [_TREATMENTS.get(name.strip(), name.strip()) for name in treatments.split("|")]
        attributes.append(f'"denormal-fp-math{"-f32" if format else ""}"="{names[0]},{names[-1]}"')
    return " ".join(attributes)
