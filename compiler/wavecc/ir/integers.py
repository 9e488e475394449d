"""What each integer operation means, on a width and unsigned operands. Results are unsigned and in range.

`OPERATIONS[op](width, *operands)` has a value wherever the IR gives one. Ask `is_undefined` and `is_poison` first.
"""

import operator
from collections.abc import Callable

Operation = Callable[..., int]


def signed(width: int, bits: int) -> int:
    return bits - (bits >> (width - 1) << width)


def wrap(width: int, number: int) -> int:
    return number & (1 << width) - 1


def saturate_signed(width: int, number: int) -> int:
    return wrap(width, max(-1 << (width - 1), min(number, (1 << (width - 1)) - 1)))


def saturate_unsigned(width: int, number: int) -> int:
    return max(0, min(number, (1 << width) - 1))


def fits_signed(width: int, number: int) -> bool:
    return -1 << (width - 1) <= number < 1 << (width - 1)


def _quotient(dividend: int, divisor: int) -> int:
    """Rounded towards zero."""
    return -(-dividend // divisor) if (dividend < 0) != (divisor < 0) else dividend // divisor


def _signed_remainder(width: int, a: int, b: int) -> int:
    return wrap(width, a - b * _quotient(signed(width, a), signed(width, b)))


def _funnel_right(width: int, high: int, low: int, amount: int) -> int:
    return wrap(width, (high << width | low) >> amount)


def _on_signed(function: Callable[[int, int], int]) -> Operation:
    return lambda width, a, b: wrap(width, function(signed(width, a), signed(width, b)))


def _on_unsigned(function: Callable[[int, int], int]) -> Operation:
    return lambda width, a, b: function(a, b) & (1 << width) - 1


_ORDERS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
_EXACT = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}

# The flag operand of abs, ctlz and cttz may be left out. Shifts by the width or more give all zeros or all signs.
OPERATIONS: dict[str, Operation] = {
    "add": lambda width, a, b: a + b & (1 << width) - 1,
    "sub": lambda width, a, b: a - b & (1 << width) - 1,
    "mul": lambda width, a, b: a * b & (1 << width) - 1,
    "udiv": lambda width, a, b: a // b,
    "urem": lambda width, a, b: a % b,
    "sdiv": _on_signed(_quotient),
    "srem": _signed_remainder,
    "and": lambda width, a, b: a & b,
    "or": lambda width, a, b: a | b,
    "xor": lambda width, a, b: a ^ b,
    "shl": lambda width, a, b: a << min(b, width) & (1 << width) - 1,
    "lshr": lambda width, a, b: a >> min(b, width),
    "ashr": lambda width, a, b: wrap(width, signed(width, a) >> min(b, width)),
    "icmp_eq": lambda width, a, b: int(a == b),
    "icmp_ne": lambda width, a, b: int(a != b),
    **{f"icmp_u{name}": _on_unsigned(order) for name, order in _ORDERS.items()},
    **{f"icmp_s{name}": _on_signed(order) for name, order in _ORDERS.items()},
    "umin": _on_unsigned(min),
    "umax": _on_unsigned(max),
    "smin": _on_signed(min),
    "smax": _on_signed(max),
    "abs": lambda width, a, _=0: abs(signed(width, a)),
    "ctpop": lambda width, a: a.bit_count(),
    "ctlz": lambda width, a, _=0: width - a.bit_length(),
    "cttz": lambda width, a, _=0: (a & -a).bit_length() - 1 if a else width,
    "bswap": lambda width, a: int.from_bytes(a.to_bytes(width // 8), "little"),
    "bitreverse": lambda width, a: int(f"{a:0{width}b}"[::-1], 2),
    "fshl": lambda width, a, b, amount: _funnel_right(width, a, b, width - amount % width),
    "fshr": lambda width, a, b, amount: _funnel_right(width, a, b, amount % width),
    "uadd_sat": lambda width, a, b: saturate_unsigned(width, a + b),
    "usub_sat": lambda width, a, b: saturate_unsigned(width, a - b),
    "ushl_sat": lambda width, a, b: saturate_unsigned(width, a << min(b, width)),
    "sadd_sat": lambda width, a, b: saturate_signed(width, signed(width, a) + signed(width, b)),
    "ssub_sat": lambda width, a, b: saturate_signed(width, signed(width, a) - signed(width, b)),
    "sshl_sat": lambda width, a, b: saturate_signed(width, signed(width, a) << min(b, width)),
    "umul_fix": lambda width, a, b, scale: wrap(width, a * b >> scale),
    "smul_fix": lambda width, a, b, scale: wrap(width, signed(width, a) * signed(width, b) >> scale),
    "umul_fix_sat": lambda width, a, b, scale: saturate_unsigned(width, a * b >> scale),
    "smul_fix_sat": lambda width, a, b, scale: saturate_signed(width, signed(width, a) * signed(width, b) >> scale),
}

# These take the operand's width and the result's: `RESIZING[op](width, result_width, *operands)`.
RESIZING: dict[str, Operation] = {
    "trunc": lambda width, result, a: wrap(result, a),
    "zext": lambda width, result, a: a,
    "sext": lambda width, result, a: wrap(result, signed(width, a)),
    "ucmp": lambda width, result, a, b: wrap(result, (a > b) - (a < b)),
    "scmp": lambda width, result, a, b: wrap(
        result, (signed(width, a) > signed(width, b)) - (signed(width, a) < signed(width, b))
    ),
}

WITH_OVERFLOW = frozenset(f"{sign}{op}_with_overflow" for sign in "su" for op in _EXACT)
DIVISIONS = frozenset({"udiv", "urem", "sdiv", "srem"})
SHIFTS = frozenset({"shl", "lshr", "ashr", "ushl_sat", "sshl_sat"})


def overflows(op: str, is_signed: bool, width: int, a: int, b: int) -> bool:
    """Whether an add, sub, mul or shl loses bits."""
    if is_signed:
        a, b = signed(width, a), b if op == "shl" else signed(width, b)
    exact = a << min(b, width) if op == "shl" else _EXACT[op](a, b)
    return not fits_signed(width, exact) if is_signed else exact >> width != 0


def with_overflow(op: str, width: int, a: int, b: int) -> tuple[int, int]:
    """Both results of one of `WITH_OVERFLOW`."""
    return OPERATIONS[op[1:4]](width, a, b), int(overflows(op[1:4], op[0] == "s", width, a, b))


def is_undefined(op: str, width: int, a: int, b: int) -> bool:
    """Whether one of `DIVISIONS` has undefined behaviour."""
    return b == 0 or (op[0] == "s" and a == 1 << (width - 1) and b == (1 << width) - 1)


def can_be_poison(op: str, flags: frozenset[str]) -> bool:
    """Whether `is_poison` is true for any operands."""
    return bool(flags) or op in SHIFTS or op in ("abs", "ctlz", "cttz")


def is_poison(op: str, flags: frozenset[str], width: int, a: int, b: int = 0, *_: int) -> bool:
    """Whether one of `OPERATIONS` makes poison from operands that are not poison."""
    if op in SHIFTS and b >= width:
        return True
    if op in ("abs", "ctlz", "cttz"):
        return b == 1 and a == (1 << (width - 1) if op == "abs" else 0)
    if "exact" in flags:
        return bool(a & (1 << b) - 1 if op in SHIFTS else OPERATIONS[op[0] + "rem"](width, a, b))
    return (
        ("nuw" in flags and overflows(op, False, width, a, b))
        or ("nsw" in flags and overflows(op, True, width, a, b))
        or ("disjoint" in flags and a & b != 0)
        or ("samesign" in flags and (a ^ b) >> (width - 1) != 0)
    )


def cast_is_poison(flags: frozenset[str], width: int, result_width: int, a: int) -> bool:
    """Whether the flags of a trunc, zext or uitofp make its result poison."""
    return (
        ("nneg" in flags and a >> (width - 1) != 0)
        or ("nuw" in flags and a >> result_width != 0)
        or ("nsw" in flags and not fits_signed(result_width, signed(width, a)))
    )
