"""The range of an integer IR value, from the operation that makes it and that operation's constant operand."""

from wavecc.analysis.domains.known_bits import count_trailing_zeros
from wavecc.analysis.domains.predicates import EXTREMUM_ORDER, ICMP, ICMP_OF
from wavecc.analysis.domains.ranges import Range
from wavecc.analysis.pattern_match import comparison, constant_bits, constant_elements, extremum, negated
from wavecc.analysis.value_tracking.annotations import promised_range, vscale_range
from wavecc.analysis.value_tracking.site import MAX_DEPTH, Site
from wavecc.ir.constants import Const
from wavecc.ir.integers import signed
from wavecc.ir.types import HALF, scalar_width
from wavecc.ir.values import Value

LARGEST_HALF = 65504
Bounds = tuple[int, int] | None


def value_range(value: Value, site: Site, depth: int = 0) -> Range:
    """A set that holds every element of `value` that is not poison."""
    width = scalar_width(value.type)
    if isinstance(value, Const):
        return Range.comparing("icmp_eq", width, value.bits)
    if elements := constant_elements(value):
        return Range.between(width, min(elements), max(elements))
    found = _of_operation(value, site, depth + 1, width) if depth < MAX_DEPTH else Range.full(width)
    promised = promised_range(value)
    return found & promised if promised else found


def _of_operation(value: Value, site: Site, depth: int, width: int) -> Range:
    if value.op == "vscale":
        return vscale_range(site.facts.function, width)
    found = Range.full(width)
    if value.op == "select":
        found = value_range(value.args[1], site, depth) | value_range(value.args[2], site, depth)
    if picked := extremum(value):
        for operand in picked[1:]:
            if (bits := constant_bits(operand)) is not None:
                return found & Range.comparing(ICMP_OF[EXTREMUM_ORDER[picked[0]]], width, bits)
    bounds = _regardless_of_operands(value, width)
    if bounds is None and len(value.args) == 2 and value.args[1].type is value.type:
        if (right := constant_bits(value.args[1])) is not None:
            return _with_wrap_flags(value, width, right) or _range(width, _by_right_operand(value, width, right))
        if (left := constant_bits(value.args[0])) is not None:
            bounds = _by_left_operand(value, width, left)
    return found & _range(width, bounds)


def _range(width: int, bounds: Bounds) -> Range:
    return Range.between(width, *bounds) if bounds else Range.full(width)


def _regardless_of_operands(value: Value, width: int) -> Bounds:
    smax = (1 << (width - 1)) - 1
    match value.op:
        case "ctpop":
            return 0, width
        case "ctlz" | "cttz":
            return 0, width - (constant_bits(value.args[1]) == 1)
        case "abs":
            return 0, smax + (constant_bits(value.args[1]) != 1)
        case "scmp" | "ucmp":
            return -1, 1
        case "fptosi" | "fptoui" if value.args[0].type.scalar is HALF:
            return -LARGEST_HALF if value.op == "fptosi" else 0, LARGEST_HALF
        case "and" if negated(value.args[0]) is value.args[1] or negated(value.args[1]) is value.args[0]:
            return 0, smax + 1
        case "select":
            return _of_absolute_value(value, smax)
    return None


def _of_absolute_value(select: Value, smax: int) -> Bounds:
    """A select between x and -x by the sign of either. Zero may go both ways."""
    condition, if_true, if_false = select.args
    if condition.op not in ICMP or not (negated(if_true) is if_false or negated(if_false) is if_true):
        return None
    op, tested, right = comparison(condition)
    bits = constant_bits(right, allow_poison=True)
    if bits is None or tested not in (if_true, if_false):
        return None
    width = scalar_width(select.type)
    taken = Range.comparing(op, width, bits) | Range.between(width, 0, 0)
    if taken not in (Range.between(width, 0, smax), Range.between(width, -smax - 1, 0)):
        return None
    if taken.allows(1) != (tested is if_true):
        return -smax - 1, 0
    negation = if_true if negated(if_true) is if_false else if_false
    return 0, smax + ("nsw" not in negation.flags or negation is tested)


def _with_wrap_flags(value: Value, width: int, right: int) -> Range | None:
    if value.op != "add":
        return None
    unsigned = _range(width, _saturating("uadd_sat", width, right) if "nuw" in value.flags else None)
    return unsigned & _range(width, _saturating("sadd_sat", width, right) if "nsw" in value.flags else None)


def _saturating(op: str, width: int, right: int) -> Bounds:
    low, high = (-(1 << (width - 1)), (1 << (width - 1)) - 1) if op[0] == "s" else (0, (1 << width) - 1)
    step = (signed(width, right) if op[0] == "s" else right) * (1 if "add" in op else -1)
    return max(low, low + step), min(high, high + step)


def _by_right_operand(value: Value, width: int, right: int) -> Bounds:
    umax, smin, smax = (1 << width) - 1, -(1 << (width - 1)), (1 << (width - 1)) - 1
    number = signed(width, right)
    match value.op:
        case "and":
            return 0, right
        case "or":
            return right, umax
        case "shl" if right < width:
            return 0, umax << right & umax
        case "lshr" if right < width:
            return 0, umax >> right
        case "ashr" if right < width:
            return smin >> right, smax >> right
        case "udiv" if right:
            return 0, umax // right
        case "sdiv" if number > 0:
            return -(-smin // number), smax // number
        case "sdiv" if number < 0:
            return -(smax // -number), min(smin // number, smax)
        case "urem" if right:
            return 0, right - 1
        case "srem" if right:
            return 1 - abs(number), abs(number) - 1
        case "uadd_sat" | "usub_sat" | "sadd_sat" | "ssub_sat":
            return _saturating(value.op, width, right)
    return None


def _by_left_operand(value: Value, width: int, left: int) -> Bounds:
    smin, smax = -(1 << (width - 1)), (1 << (width - 1)) - 1
    number = signed(width, left)
    longest_shift = count_trailing_zeros(left, width) if left and "exact" in value.flags else width - 1
    match value.op:
        case "uadd_sat" | "sadd_sat":
            return _saturating(value.op, width, left)
        case op if op in ("udiv", "urem", "usub_sat") or (op == "sub" and "nuw" in value.flags):
            return 0, left
        case op if op == "ssub_sat" or (op == "sub" and "nsw" in value.flags):
            return max(number - smax, smin), min(number - smin, smax)
        case "lshr":
            return left >> longest_shift, left
        case "ashr":
            return min(number, number >> longest_shift), max(number, number >> longest_shift)
        case "shl":
            return _of_shifted_constant(value.flags, width, left)
        case "sdiv":
            return (smin, -smin // 2) if number == smin else (-abs(number), abs(number))
        case "srem":
            return min(number, 0), max(number, 0)
    return None


def _of_shifted_constant(flags: frozenset[str], width: int, left: int) -> Bounds:
    number = signed(width, left)
    if "nsw" in flags and (number >= 0 or "nuw" not in flags):
        farthest = number << (width - 1 - (~number if number < 0 else number).bit_length())
        return min(number, farthest), max(number, farthest)
    if "nuw" in flags:
        return left, left << (width - left.bit_length())
    return left & 1, ((1 << left.bit_count()) - 1) << (width - left.bit_count())
