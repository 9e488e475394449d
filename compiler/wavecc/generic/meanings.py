"""What each generic integer operation means: `MEANINGS[op](width, *operands)`, on unsigned numbers.

`width` is that of the first operand. The result is None where any value will do. An operation of the IR means what it
does there, but a shift of 32 or 64 bits reads its amount modulo the width, as the hardware does.
"""

from collections.abc import Callable
from functools import partial

from wavecc.ir.integers import DIVISIONS, OPERATIONS, overflows, signed, wrap

Meaning = Callable[..., int | None]

SHIFTS = ("shl", "lshr", "ashr")
SATURATING = ("uadd_sat", "usub_sat", "sadd_sat", "ssub_sat")
PACKED = ("add", "sub", "mul", *SHIFTS, "smin", "smax", "umin", "umax", *SATURATING)
_AS_IN_IR = (*PACKED, "and", "or", "xor", "abs", "ctpop", "ctlz", "cttz", "bswap", "bitreverse", "fshl", "fshr")


def _shift(op: str, width: int, value: int, amount: int) -> int | None:
    if width in (32, 64):
        return OPERATIONS[op](width, value, amount % width)
    return OPERATIONS[op](width, value, amount) if amount < width else None


def _division(op: str, width: int, dividend: int, divisor: int) -> int | None:
    return OPERATIONS[op](width, dividend, divisor) if divisor else None


def _field(is_signed: bool, _width: int, value: int, offset: int, size: int) -> int:
    offset, size = offset % 32, size % 32
    field = wrap(size, (signed(32, value) if is_signed else value) >> offset)
    return wrap(32, signed(size, field)) if is_signed and size else field


def _first_bit(op: str, _width: int, value: int) -> int:
    return OPERATIONS[op](32, value) if value else 0xFFFFFFFF


def _product(is_signed: bool, bits: int, start: int, size: int, _width: int, a: int, b: int, addend: int = 0) -> int:
    """`size` bits, from `start` on, of a product of the operands' low `bits`."""
    a, b = wrap(bits, a), wrap(bits, b)
    return wrap(size, ((signed(bits, a) * signed(bits, b) if is_signed else a * b) + addend) >> start)


def _pack(_width: int, low: int, high: int) -> int:
    return wrap(16, low) | wrap(16, high) << 16


def _on_halves(op: str, _width: int, a: int, b: int) -> int | None:
    if op in SHIFTS:  # too large an amount spoils only its own half
        if b & 0xFFF0 and b & 0xFFF00000:
            return None
        b &= 0x000F000F
    return _pack(32, OPERATIONS[op](16, wrap(16, a), wrap(16, b)), OPERATIONS[op](16, a >> 16, b >> 16))


_PRODUCTS = {"mulh": (32, 32, 32), "mad_wide": (32, 0, 64), "mul24": (24, 0, 32), "mulh24": (24, 32, 32)}

MEANINGS: dict[str, Meaning] = {
    **{op: meaning for op, meaning in OPERATIONS.items() if op in _AS_IN_IR or op.startswith("icmp_")},
    **{op: partial(_shift, op) for op in SHIFTS},
    **{op: partial(_division, op) for op in DIVISIONS},
    **{f"{sign}{op}_overflow": partial(overflows, op, sign == "s") for sign in "su" for op in ("add", "sub", "mul")},
    **{sign + op: partial(_product, sign == "s", *shape) for sign in "su" for op, shape in _PRODUCTS.items()},
    **{f"pk_{op}": partial(_on_halves, op) for op in PACKED},
    "select": lambda _, condition, if_true, if_false: if_true if condition else if_false,
    # One register of a wide sum or difference, and what it passes on to the next.
    "addc": lambda _, a, b, carry: wrap(32, a + b + carry),
    "subb": lambda _, a, b, borrow: wrap(32, a - b - borrow),
    "carry": lambda _, a, b, carry: (a + b + carry) >> 32,
    "borrow": lambda _, a, b, borrow: int(a < b + borrow),
    "ubfe": partial(_field, False),
    "sbfe": partial(_field, True),
    "bfi": lambda _, mask, ones, zeros: mask & ones | wrap(32, ~mask) & zeros,
    "first_high_bit": partial(_first_bit, "ctlz"),
    "first_low_bit": partial(_first_bit, "cttz"),
    "pack": _pack,
    "read_indexed": lambda width, whole, index: wrap(32, whole >> 32 * index) if 32 * index < width else None,
    "write_indexed": lambda width, whole, value, index: (
        whole ^ (wrap(32, whole >> 32 * index) ^ value) << 32 * index if 32 * index < width else None
    ),
}
