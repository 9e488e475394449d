"""Floating-point literals, as LLVM prints them."""

import struct

from wavecc.ir.types import BFLOAT, DOUBLE, FLOAT, FP128, HALF, PPC_FP128, X86_FP80, FloatType

_LETTERS = {HALF: "H", BFLOAT: "R", X86_FP80: "K", FP128: "L", PPC_FP128: "M"}
_DIGITS = 6


def read_float(format: FloatType, text: str) -> int:
    if format in _LETTERS:
        return _in_printed_order(format, int(text[3:], 16))
    bits = int(text, 16) if text.startswith("0x") else int.from_bytes(struct.pack(">d", float(text)))
    if format is DOUBLE:
        return bits
    if bits & DOUBLE.exponent_mask == DOUBLE.exponent_mask:  # by hand, as a conversion would quiet a NaN
        return bits >> 63 << 31 | bits >> 29 & 0x7FFFFFFF
    return int.from_bytes(struct.pack(">f", _double(bits)))


def float_text(format: FloatType, bits: int) -> str:
    if format in _LETTERS:
        return f"0x{_LETTERS[format]}{_in_printed_order(format, bits):0{format.width // 4}X}"
    if format is FLOAT:
        bits = _widened(bits)
    if bits & DOUBLE.exponent_mask != DOUBLE.exponent_mask:
        decimal = "-" * (bits >> 63) + _short_decimal(abs(_double(bits)))
        if float(decimal) == _double(bits):
            return decimal
    return f"0x{bits:X}"


def _in_printed_order(format: FloatType, bits: int) -> int:
    return bits >> 64 | bits % (1 << 64) << 64 if format is FP128 else bits


def _double(bits: int) -> float:
    return float(struct.unpack(">d", bits.to_bytes(8))[0])


def _widened(bits: int) -> int:
    if bits & FLOAT.exponent_mask == FLOAT.exponent_mask:
        return bits >> 31 << 63 | DOUBLE.exponent_mask | (bits & 0x7FFFFF) << 29
    return int.from_bytes(struct.pack(">d", *struct.unpack(">f", bits.to_bytes(4))))


def _short_decimal(number: float) -> str:
    """Six digits. LLVM cuts to about 20 bits before it rounds, which is why it prints 0.7 in hexadecimal."""
    if number == 0:
        return "0.000000e+00"
    numerator, denominator = number.as_integer_ratio()
    places = denominator.bit_length() - 1
    exact = numerator * 5**places
    cut = max(exact.bit_length() - 20, 0) * 59 // 196
    kept = exact // 10**cut
    rounded_off = max(len(str(kept)) - _DIGITS, 0)
    digits = str((kept + 10**rounded_off // 2) // 10**rounded_off)
    exponent = len(digits) - 1 + cut + rounded_off - places
    return f"{digits[0]}.{digits[1:]:0<6}e{exponent:+03}"
