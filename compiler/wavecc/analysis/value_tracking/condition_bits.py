"""What the truth of a condition says about the bits of a value."""

from wavecc.analysis.domains.known_bits import KnownBits, high_mask, low_mask
from wavecc.analysis.domains.predicates import ICMP
from wavecc.analysis.domains.ranges import Range
from wavecc.analysis.pattern_match import (
    comparison,
    complemented,
    constant_bits,
    is_addition,
    logical_operands,
    other_operand,
)
from wavecc.ir.types import scalar_width
from wavecc.ir.values import Value

MAX_NESTING = 3


def bits_given(value: Value, width: int, condition: Value, holds: bool, nesting: int = 0) -> KnownBits:
    if condition is value or (condition.op == "trunc" and condition.args[0] is value):
        known = KnownBits.constant(width, holds)
        return known if "nuw" in condition.flags else KnownBits(width, known.zeros & 1, known.ones)
    if condition.op in ICMP:
        op, left, right = comparison(condition, holds)
        if (bound := constant_bits(right)) is None:
            return KnownBits(width)
        if left.op == "trunc" and left.args[0] is value:
            return _given_comparison(left, scalar_width(left.type), op, left, bound)._replace(width=width)
        return _given_comparison(value, width, op, left, bound)
    if nesting < MAX_NESTING:
        if inner := complemented(condition):
            return bits_given(value, width, inner, not holds, nesting + 1)
        for op in ("and", "or"):
            if operands := logical_operands(condition, op):
                first, second = (bits_given(value, width, operand, holds, nesting + 1) for operand in operands)
                return first.both(second) if holds == (op == "and") else first.either(second)
    return KnownBits(width)


def _given_comparison(value: Value, width: int, op: str, left: Value, bound: int) -> KnownBits:
    if left is value or (left.op == "ptrtoint" and left.args[0] is value and scalar_width(left.type) == width):
        return Range.comparing(op, width, bound).known_bits()
    other = other_operand(left, value) if left.op in _INVERTIBLE_IN_PART else None
    if other is None:
        return KnownBits(width)
    number = constant_bits(other)
    if op == "icmp_eq" and not is_addition(left):
        return _given_equality(left, value, KnownBits.constant(width, bound), number)
    if op == "icmp_ne" and left.op == "and" and bound == 0 and number and number.bit_count() == 1:
        return KnownBits(width, 0, number)
    allowed = Range.comparing(op, width, bound)
    if is_addition(left) and number is not None:
        return allowed.plus(-number).known_bits()
    result = allowed.known_bits()
    if left.op == "and" or (left.op == "sub" and "nuw" in left.flags and left.args[0] is value):
        return KnownBits(width, 0, high_mask(width, result.leading_ones))
    if left.op == "or" or (left.op == "add" and "nuw" in left.flags):
        return KnownBits(width, high_mask(width, result.leading_zeros))
    return KnownBits(width)


_INVERTIBLE_IN_PART = frozenset({"and", "or", "xor", "add", "sub", "shl", "lshr", "ashr"})


def _given_equality(left: Value, value: Value, result: KnownBits, number: int | None) -> KnownBits:
    width = result.width
    if left.op == "and":
        return KnownBits(width, result.zeros & (number or 0), result.ones)
    if left.op == "or":
        return KnownBits(width, result.zeros, 0 if number is None else result.ones & ~number)
    if number is None or left.args[0] is not value:
        return KnownBits(width)
    if left.op == "xor":
        return KnownBits.constant(width, result.ones ^ number)
    if left.op == "sub" or number >= width:
        return KnownBits(width)
    if left.op == "shl":
        return KnownBits(width, result.zeros >> number, result.ones >> number)
    return KnownBits(width, result.zeros << number & low_mask(width), result.ones << number & low_mask(width))
