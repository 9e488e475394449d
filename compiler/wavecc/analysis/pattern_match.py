"""Recognizes small idioms in the IR. A splat vector counts as its element."""

from collections.abc import Iterator, Sequence

from wavecc.analysis.domains.predicates import EXTREMUM_ORDER, ICMP, INVERSE, OUTCOMES, SWAPPED
from wavecc.ir.constants import Aggregate, Const, Constant, Splat, splat_element
from wavecc.ir.types import I1, IntType, scalar_width
from wavecc.ir.values import Value

#: A predicate and its two operands.
Comparison = tuple[str, Value, Value]


def constant_bits(value: Value, allow_poison: bool = False) -> int | None:
    """The bits of a scalar constant or of a splat, in which some elements may be allowed to be poison."""
    if isinstance(value, Const):
        return value.bits
    if isinstance(value, Aggregate | Splat):
        element = splat_element(value, allow_poison)
        if isinstance(element, Const) and element.type is value.type.scalar:
            return element.bits
    return None


def constant_elements(value: Value) -> list[int] | None:
    """The bits of a scalar constant, or of each element but the poison ones."""
    if isinstance(value, Const):
        return [value.bits]
    if not isinstance(value, Aggregate | Splat) or any(element.op not in ("const", "poison") for element in value.args):
        return None
    return [element.bits for element in value.args if isinstance(element, Const)]


def is_number(value: Value, number: int) -> bool:
    """Whether every element but the poison ones is the integer `number`, or for 0 the null pointer."""
    bits = constant_bits(value, allow_poison=True)
    if bits is None:
        return False
    scalar = value.type.scalar
    return bits == (number & scalar.mask if isinstance(scalar, IntType) else number)


def is_boolean(value: Value) -> bool:
    return value.type.scalar is I1


def both_orders(pair: Sequence[Value]) -> tuple[tuple[Value, Value], tuple[Value, Value]]:
    return (pair[0], pair[1]), (pair[1], pair[0])


def other_operand(value: Value, operand: Value) -> Value | None:
    """If `operand` is one of the first two operands of `value`, the other one."""
    left, right = value.args[:2]
    return right if left is operand else left if right is operand else None


def with_constant(value: Value, op: str) -> tuple[Value, int] | None:
    """x and C, if `value` is `op x, C`."""
    if value.op == op and (bits := constant_bits(value.args[1])) is not None:
        return value.args[0], bits
    return None


def field_path(value: Value) -> tuple[int, ...]:
    """The indices of an extractvalue or insertvalue."""
    return getattr(value, "indices", ())


def complemented(value: Value) -> Value | None:
    """x, if `value` is ~x."""
    if value.op == "xor":
        for operand, mask in both_orders(value.args):
            if is_number(mask, -1):
                return operand
    return None


def negated(value: Value) -> Value | None:
    """x, if `value` is -x."""
    return value.args[1] if value.op == "sub" and is_number(value.args[0], 0) else None


def is_addition(value: Value) -> bool:
    return value.op == "add" or (value.op == "or" and "disjoint" in value.flags)


def never_wraps(value: Value, flag: str) -> bool:
    return flag in value.flags or "disjoint" in value.flags


def has_wrap_flag(value: Value) -> bool:
    return "nuw" in value.flags or "nsw" in value.flags


def logical_operands(value: Value, op: str) -> tuple[Value, Value] | None:
    """The operands of a boolean `and` or `or`, also when it is written as a select."""
    if value.op == op and is_boolean(value):
        return value.args[0], value.args[1]
    if value.op == "select" and value.args[0].type is value.type:
        condition, if_true, if_false = value.args
        if op == "and" and constant_bits(if_false) == 0:
            return condition, if_true
        if op == "or" and constant_bits(if_true) == 1:
            return condition, if_false
    return None


def comparison(compare: Value, holds: bool = True) -> Comparison:
    """What is true if `compare` is `holds`, with any lone constant on the right."""
    op = compare.op if holds else INVERSE[compare.op]
    left, right = compare.args
    if isinstance(left, Constant) and not isinstance(right, Constant):
        return SWAPPED[op], right, left
    return op, left, right


def readings(op: str, left: Value, right: Value) -> Iterator[Comparison]:
    """A comparison as written, and mirrored."""
    yield op, left, right
    yield SWAPPED[op], right, left


def relation(compare: Value, left: Value, right: Value) -> str | None:
    """The predicate by which `compare` relates `left` to `right`, if it compares just those."""
    if compare.op in OUTCOMES:
        for op, first, second in readings(compare.op, *compare.args):
            if first is left and second is right:
                return op
    return None


def extremum(value: Value) -> tuple[str, Value, Value] | None:
    """The name and operands of an integer min or max, also when it is written as a compare and a select."""
    if value.op in EXTREMUM_ORDER:
        return value.op, value.args[0], value.args[1]
    if value.op == "select" and value.args[0].op in ICMP and (op := relation(*value.args)):
        for name, order in EXTREMUM_ORDER.items():
            if ICMP[op] | 1 == order:
                return name, value.args[1], value.args[2]
    return None


def sign_test(op: str, right: Value) -> bool | None:
    """If comparing with `right` only tests the sign bit, whether true means negative."""
    bits = constant_bits(right)
    if bits is None or not isinstance(right.type.scalar, IntType):
        return None
    sign = 1 << (scalar_width(right.type) - 1)
    negative = {"icmp_slt": 0, "icmp_sle": 2 * sign - 1, "icmp_ugt": sign - 1, "icmp_uge": sign}
    if negative.get(op) == bits:
        return True
    return False if negative.get(INVERSE[op]) == bits else None


def recurrence(phi: Value) -> tuple[Value, Value, Value] | None:
    """The start, the operation and the step of a phi that takes one value and then updates itself."""
    if len(phi.args) == 2:
        for start, update in both_orders(phi.args):
            if update.op in _UPDATES and (step := other_operand(update, phi)):
                return start, update, step
    return None


_UPDATES = frozenset({"add", "sub", "mul", "and", "or", "shl", "lshr", "ashr", "udiv", "sdiv", "urem"})
