"""Subtraction, division and shifts: the folds that need recursion or analysis."""

from wavecc.analysis.domains import known_bits as bits
from wavecc.analysis.pattern_match import constant_bits
from wavecc.analysis.value_tracking import pointers
from wavecc.analysis.value_tracking.implication import on_entry
from wavecc.analysis.value_tracking.value_bits import known_bits
from wavecc.ir import integers
from wavecc.ir.constants import Aggregate, Poison, integer, zero
from wavecc.ir.types import scalar_width
from wavecc.ir.values import Value
from wavecc.simplify.query import BUDGET, Query


def pointer_difference(value: Value, query: Query) -> Value | None:
    if any(arg.op not in ("ptrtoint", "ptrtoaddr") for arg in value.args):
        return None
    layout = query.site.facts.layout
    end, start = (arg.args[0] for arg in value.args)
    wrapping_shows = scalar_width(value.type) > pointers.index_width(end, layout)
    (a, a_offset), (b, b_offset) = (pointers.strip_offsets(p, layout, wrapping_shows) for p in (end, start))
    return integer(value.type, a_offset - b_offset) if a is b and end.type is start.type else None


def equal_on_entry(value: Value, query: Query) -> Value | None:
    """The branch into the block has shown the operands to be equal."""
    left, right = value.args
    if query.budget < BUDGET or not on_entry(("icmp_eq", left, right), query.site):
        return None
    return right if value.op in ("and", "or") else integer(value.type, value.op in ("udiv", "sdiv"))


def quotient_is_zero(value: Value, query: Query) -> Value | None:
    dividend, divisor = value.args
    is_smaller = _smaller_in_magnitude if value.op[0] == "s" else _smaller
    if query.budget <= 0 or not is_smaller(dividend, divisor, query):
        return None
    return zero(value.type) if value.op.endswith("div") else dividend


def _smaller(dividend: Value, divisor: Value, query: Query) -> bool:
    bound = constant_bits(divisor)
    if bound is not None and known_bits(dividend, query.site).umax < bound:
        return True
    return query.proves("icmp_ult", dividend, divisor)


def _smaller_in_magnitude(dividend: Value, divisor: Value, query: Query) -> bool:
    if dividend.op == "srem" and dividend.args[1] is divisor:
        return True
    type, width = dividend.type, scalar_width(dividend.type)
    least = 1 << (width - 1)
    if (fixed := constant_bits(dividend)) is not None and fixed != least:
        size = abs(integers.signed(width, fixed))
        if query.proves("icmp_slt", divisor, integer(type, -size)):
            return True
        return query.proves("icmp_sgt", divisor, integer(type, size))
    if (fixed := constant_bits(divisor)) is None:
        return False
    if fixed == least:
        return query.proves("icmp_ne", dividend, divisor)
    size = abs(integers.signed(width, fixed))
    above = query.proves("icmp_sgt", dividend, integer(type, -size))
    return above and query.proves("icmp_slt", dividend, integer(type, size))


def every_element_shifts_too_far(shift: Value, query: Query) -> Value | None:
    amounts, width = shift.args[1], scalar_width(shift.type)
    if not isinstance(amounts, Aggregate):
        return None
    too_far = all(query.is_undef(element) or (constant_bits(element) or 0) >= width for element in amounts.args)
    return Poison(shift.type) if too_far else None


def shl_nsw_changes_sign(shift: Value, query: Query) -> Value | None:
    if "nsw" not in shift.flags:
        return None
    source, amount = (known_bits(arg, query.site) for arg in shift.args)
    result = bits.transfer("shl", source.width, [source, amount])
    flips = (source.is_negative and result.is_nonnegative) or (source.is_nonnegative and result.is_negative)
    return Poison(shift.type) if flips else None
