"""Whether an integer is surely a power of two."""

from wavecc.analysis.domains.predicates import EXTREMUM_ORDER, ICMP
from wavecc.analysis.pattern_match import (
    both_orders,
    comparison,
    constant_bits,
    constant_elements,
    has_wrap_flag,
    is_number,
    negated,
    recurrence,
)
from wavecc.analysis.value_tracking import nonzero
from wavecc.analysis.value_tracking.site import MAX_DEPTH, Site, is_narrow_phi
from wavecc.analysis.value_tracking.value_bits import known_bits
from wavecc.ir.types import scalar_width
from wavecc.ir.values import Value


def is_power_of_two(value: Value, site: Site, depth: int = 0, or_zero: bool = False) -> bool:
    """Whether every element of `value` is poison, has one bit set, or with `or_zero` none."""
    if (elements := constant_elements(value)) is not None:
        return all(element.bit_count() == 1 or (or_zero and element == 0) for element in elements)
    width = scalar_width(value.type)
    if (or_zero and width == 1) or any(_counts_one_bit(value, *assumed, or_zero) for assumed in site.assumed(value)):
        return True
    if value.op == "vscale":
        return "vscale_range" in site.facts.function.attributes
    if (value.op == "shl" and is_number(value.args[0], 1)) or (
        value.op == "lshr" and is_number(value.args[0], 1 << (width - 1))
    ):
        return True
    return depth < MAX_DEPTH and _by_operation(value, site, depth + 1, or_zero)


def _counts_one_bit(value: Value, condition: Value, holds: bool, or_zero: bool) -> bool:
    if condition.op not in ICMP:
        return False
    op, left, right = comparison(condition, holds)
    tests = [("icmp_eq", 1), ("icmp_ult", 2)][: 1 + or_zero]
    return left.op == "ctpop" and left.args[0] is value and (op, constant_bits(right)) in tests


def _by_operation(value: Value, site: Site, depth: int, or_zero: bool) -> bool:
    def power(operand: Value) -> bool:
        return is_power_of_two(operand, site, depth, or_zero)

    op, args = value.op, value.args
    keeps_its_bit = has_wrap_flag(value) or "exact" in value.flags
    match op:
        case "zext" | "bswap" | "bitreverse":
            return power(args[0])
        case "trunc":
            return or_zero and power(args[0])
        case "shl" | "lshr":
            return (or_zero or keeps_its_bit) and power(args[0])
        case "udiv":
            return keeps_its_bit and power(args[0])
        case "mul":
            return all(map(power, args)) and (or_zero or nonzero.is_nonzero(value, site, depth))
        case "and":
            for x, other in both_orders(args):
                if negated(other) is x:
                    return or_zero or nonzero.is_nonzero(x, site, depth)
            return or_zero and any(map(power, args))
        case "add":
            return _sum_is_power(value, site, depth, or_zero)
        case "select":
            return power(args[1]) and power(args[2])
        case "fshl" | "fshr":
            return args[0] is args[1] and power(args[0])
        case "phi" if is_narrow_phi(value):
            last = max(depth, MAX_DEPTH - 1)
            return _stays_power(value, site, depth, or_zero) or all(
                is_power_of_two(arg, end, last, or_zero) for arg, end in site.incoming(value)
            )
    return op in EXTREMUM_ORDER and all(map(power, args))


def _sum_is_power(sum: Value, site: Site, depth: int, or_zero: bool) -> bool:
    if or_zero or has_wrap_flag(sum):
        for x, other in both_orders(sum.args):
            if other.op == "and" and x in other.args and is_power_of_two(x, site, depth, or_zero):
                return True
        a, b = (known_bits(arg, site, depth) for arg in sum.args)
        if (a.umax | b.umax).bit_count() == 1 and (or_zero or a.ones or b.ones):
            return True
    low_ones, one = sum.args
    is_mask_plus_one = low_ones.op == "lshr" and is_number(low_ones.args[0], -1) and is_number(one, 1)
    return is_mask_plus_one and (or_zero or "nuw" in sum.flags)


def _stays_power(phi: Value, site: Site, depth: int, or_zero: bool) -> bool:
    found = recurrence(phi)
    if not found:
        return False
    start, update, step = found
    ends = dict(site.incoming(phi))
    if start not in ends or not is_power_of_two(start, ends[start], depth, or_zero):
        return False
    if not (or_zero or has_wrap_flag(update) or "exact" in update.flags):
        return False
    if update.op in ("sdiv", "ashr") and not known_bits(start, ends[start], depth).is_nonnegative:
        return False
    if update.op == "mul" or (update.op in ("udiv", "sdiv") and update.args[0] is phi):
        return is_power_of_two(step, ends[update], depth, or_zero and update.op == "mul")
    return update.op in ("shl", "lshr", "ashr") and update.args[0] is phi
