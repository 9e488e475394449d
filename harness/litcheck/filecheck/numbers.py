"""The formats of numeric variables, and conversions between numbers and text."""

from __future__ import annotations

_DIGITS = {2: "01", 8: "01234567", 10: "0123456789", 16: "0123456789abcdefABCDEF"}
_RADIX_MARKS = {"0x": 16, "0X": 16, "0b": 2, "0B": 2, "0o": 8}
# `int` and `str` may refuse decimal numbers that are longer than this; `Decimal` takes any.
_LONGEST_PLAIN_DECIMAL = 640


def _to_number(digits: str, radix: int) -> int:
    if radix != 10 or len(digits) <= _LONGEST_PLAIN_DECIMAL:
        return int(digits, radix)
    from decimal import Decimal

    return int(Decimal(digits))


def _to_decimal(number: int) -> str:
    if number.bit_length() <= 3 * _LONGEST_PLAIN_DECIMAL:
        return str(number)
    from decimal import Decimal

    return str(Decimal(number))


def read_integer(text: str, start: int, end: int, radix: int | None = None) -> tuple[int | None, int]:
    """The unsigned number at `start`, or None, and where it ends. Without `radix`, it is spelled as in C."""
    at = start
    if radix is None:
        mark = text[at : min(at + 2, end)]
        if mark in _RADIX_MARKS:
            radix, at = _RADIX_MARKS[mark], at + 2
        else:
            radix = 8 if mark.startswith("0") else 10
    first = at
    while at < end and text[at] in _DIGITS[radix]:
        at += 1
    if at == start or first == end:
        return None, start
    return _to_number(text[first:at] or "0", radix), at


class Format:
    """`%#.8x` and the like."""

    def __init__(self, conversion: str, precision: int = 0, alternate: bool = False) -> None:
        self.conversion = conversion
        self.precision = precision
        self.radix_mark = "0x" if alternate else ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Format) and vars(self) == vars(other)

    @property
    def wildcard(self) -> str:
        """A regex for any number in this format."""
        letters = {"x": "a-f", "X": "A-F"}.get(self.conversion, "")
        lead = "-?" if self.conversion == "d" else self.radix_mark
        if self.precision:
            return f"{lead}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{self.precision}}}"
        return f"{lead}[0-9{letters}]+"

    def write(self, number: int) -> str:
        if number < 0 and self.conversion != "d":
            raise OverflowError
        digits = format(number, self.conversion) if self.conversion in "xX" else _to_decimal(abs(number))
        return ("-" if number < 0 else self.radix_mark) + digits.zfill(self.precision)

    def read(self, text: str) -> int:
        return _to_number(text, 16 if self.conversion in "xX" else 10)


UNSIGNED = Format("u")
