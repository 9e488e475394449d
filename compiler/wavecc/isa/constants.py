"""Which constants an operand holds for free, and which need a literal."""

import struct
from functools import cache

from wavecc.isa.processors import Target

_FLOATS = ("0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0")
_INVERSE_TWO_PI = {
    16: (0x3118, "0.15915494"),
    32: (0x3E22F983, "0.15915494"),
    64: (0x3FC45F306DC9C882, "0.15915494309189532"),
}


def float_bits(value: float, width: int) -> int:
    return int.from_bytes(struct.pack({16: "<e", 32: "<f", 64: "<d"}[width], value), "little")


_FLOAT_TEXT = {width: {float_bits(float(text), width): text for text in _FLOATS} for width in (16, 32, 64)}


@cache
def slot_width(slot_type: str) -> int:
    """The bits that an operand of this type reads."""
    return 2 * int(slot_type[3:]) if slot_type.startswith("v2") else int(slot_type[1:])


def inline_text(bits: int, slot_type: str, target: Target) -> str | None:
    """The spelling of the inline constant that gives an operand these bits, if there is one.

    For a packed type `bits` is the whole register: a float constant fills only the low half, and op_sel_hi copies it.
    """
    width = slot_width(slot_type)
    bits &= (1 << width) - 1
    signed = bits - (bits >> (width - 1) << width)
    if -16 <= signed <= 64:
        return str(signed)
    if slot_type in ("b16", "v2b16"):
        return None
    float_width = width // 2 if slot_type.startswith("v2") else min(width, 64)
    inverse_bits, inverse_text = _INVERSE_TWO_PI[float_width]
    if bits == inverse_bits and "inv-2pi-inline-imm" in target.features:
        return inverse_text
    return _FLOAT_TEXT[float_width].get(bits)


def is_inline(bits: int, slot_type: str, target: Target) -> bool:
    return 0 <= bits <= 64 or inline_text(bits, slot_type, target) is not None


def literal_text(bits: int, slot_type: str) -> str | None:
    """The spelling of the 32-bit literal that gives an operand these bits, if there is one."""
    width = slot_width(slot_type)
    bits &= (1 << width) - 1
    if slot_type == "f64":
        return None if bits & 0xFFFFFFFF else hex(bits >> 32)
    # Signed and unsigned 64-bit operands extend a literal differently, so only those that agree are used.
    return hex(bits) if width < 64 or bits < 1 << 31 else None
