"""Integer comparisons: the folds that need recursion or analysis. Each looks at both readings of the comparison."""

from collections.abc import Iterator

from wavecc.analysis.domains.predicates import (
    AS_UNSIGNED,
    EQUAL,
    EQUALITY,
    EXTREMUM_ORDER,
    ICMP,
    ICMP_OF,
    INVERSE,
    SIGNED,
    UGE,
    UNEQUAL,
    UNSIGNED,
    decide,
)
from wavecc.analysis.domains.ranges import Range
from wavecc.analysis.pattern_match import (
    both_orders,
    comparison,
    constant_bits,
    extremum,
    is_boolean,
    is_number,
    readings,
    relation,
)
from wavecc.analysis.value_tracking.annotations import promised_range
from wavecc.analysis.value_tracking.implication import implies, implies_comparison, on_entry
from wavecc.analysis.value_tracking.nonzero import is_nonzero
from wavecc.analysis.value_tracking.unequal import are_unequal
from wavecc.analysis.value_tracking.value_bits import known_bits
from wavecc.analysis.value_tracking.value_ranges import value_range
from wavecc.ir.constants import Constant, zero
from wavecc.ir.types import IntType, scalar_width
from wavecc.ir.values import Value
from wavecc.simplify.query import Query, verdict


def compare_booleans(compare: Value, query: Query) -> Value | None:
    """On booleans, `<=` is implication. As a signed number, true is the lesser."""
    if is_boolean(compare.args[0]):
        for op, left, right in readings(compare.op, *compare.args):
            if op in ("icmp_ule", "icmp_sge") and implies(left, True, right, query.site):
                return verdict(compare, True)
    return None


def compare_sign(compare: Value, query: Query) -> Value | None:
    op, left, right = comparison(compare)
    if left.op == "bitcast" and op in ("icmp_sgt", "icmp_sle") and is_number(right, -1):
        op = "icmp_sge" if op == "icmp_sgt" else "icmp_slt"
    elif op not in SIGNED or not is_number(right, 0):
        return None
    known = known_bits(left, query.site)
    if known.is_negative:
        return verdict(compare, op in ("icmp_slt", "icmp_sle"))
    if known.is_nonnegative and (op in ("icmp_sge", "icmp_slt") or is_nonzero(left, query.site)):
        return verdict(compare, op in ("icmp_sgt", "icmp_sge"))
    return None


def compare_ranges(compare: Value, query: Query) -> Value | None:
    op, left, right = comparison(compare)
    if not isinstance(left.type.scalar, IntType):
        return None
    if (bound := constant_bits(right, allow_poison=True)) is not None:
        fixed = Range.between(scalar_width(left.type), bound, bound)
        return verdict(compare, value_range(left, query.site).compare(op, fixed))
    first, second = promised_range(left), promised_range(right)
    return verdict(compare, first.compare(op, second)) if first and second else None


def compare_before_cast(compare: Value, query: Query) -> Value | None:
    op, left, right = comparison(compare)
    if left.op not in ("zext", "sext", "ptrtoint", "ptrtoaddr"):
        return None
    source, site = left.args[0], query.site
    is_address = left.op.startswith("ptr")
    if is_address and site.width(source.type) != site.width(left.type):
        return None
    narrow_op = AS_UNSIGNED[op] if left.op == "zext" else op
    if right.op == left.op and right.args[0].type is source.type:
        return query.ask(narrow_op, source, right.args[0])
    if not isinstance(right, Constant):
        return None
    narrow = query.ask("inttoptr" if is_address else "trunc", right, type=source.type)
    if narrow and (is_address or query.ask(left.op, narrow, type=left.type) is right):
        return query.ask(narrow_op, source, narrow)
    return None if is_address else _compare_out_of_reach(op, left, right, query)


def _compare_out_of_reach(op: str, extended: Value, constant: Value, query: Query) -> Value | None:
    """If no extension gives any element of `constant`, then any value of the same sign compares alike."""
    source = extended.args[0]
    narrow = query.ask("trunc", constant, type=source.type)
    widened = narrow and query.ask(extended.op, narrow, type=extended.type)
    if not widened or not query.proves("icmp_ne", widened, constant):
        return None
    if extended.op == "sext" and op in UNSIGNED:
        return query.ask("icmp_slt" if op[6] == "g" else "icmp_sge", source, zero(source.type))
    return query.ask(op, zero(extended.type), constant)


def compare_extremum(compare: Value, query: Query) -> Value | None:
    for op, left, right in readings(compare.op, *compare.args):
        picked = extremum(left)
        if picked is None:
            continue
        name, order = picked[0], EXTREMUM_ORDER[picked[0]]
        opposite = extremum(right)
        straddles = opposite and opposite[0][0] == name[0] and opposite[0] != name and {*picked[1:]} & {*opposite[1:]}
        if (straddles or right in picked[1:]) and (answer := decide(op, order)) is not None:
            return verdict(compare, answer)
        # What is left to ask is whether `right` is the extremum.
        if right in picked[1:] and ICMP[op] & order in (EQUAL, order & UNEQUAL):
            rival = picked[2] if right is picked[1] else picked[1]
            asked = ICMP_OF[order] if ICMP[op] & EQUAL else INVERSE[ICMP_OF[order]]
            if left.op == "select" and relation(left.args[0], right, rival) == asked:
                return left.args[0]
            if found := query.ask(asked, right, rival):
                return found
    return None


def compare_monotonic(compare: Value, query: Query) -> Value | None:
    """One side is at least some value that the other side is at most."""
    for op, left, right in readings(compare.op, *compare.args):
        if op in ("icmp_uge", "icmp_ult") and not {*_lower_bounds(left, query)}.isdisjoint(_upper_bounds(right)):
            return verdict(compare, decide(op, UGE))
    return None


def _lower_bounds(value: Value, query: Query) -> Iterator[Value]:
    yield value
    if value.op in ("or", "uadd_sat"):
        yield from value.args
    elif value.op == "mul" and "nuw" in value.flags:
        yield from (x for x, factor in both_orders(value.args) if is_nonzero(factor, query.site))


def _upper_bounds(value: Value) -> list[Value]:
    count = 2 if value.op == "and" else value.op in ("urem", "udiv", "lshr", "usub_sat")
    return [value, *value.args[:count]]


def known_unequal(compare: Value, query: Query) -> Value | None:
    op, left, right = comparison(compare)
    differ = op in EQUALITY and not is_number(right, 0) and are_unequal(left, right, query.site)
    return verdict(compare, op == "icmp_ne") if differ else None


def compare_by_context(compare: Value, query: Query) -> Value | None:
    """An assumption, or the branch into the block, decides the comparison."""
    asked, site = comparison(compare), query.site
    same_sign = "samesign" in compare.flags
    for operand in compare.args:
        for assumed in site.assumed(operand):
            if (answer := implies_comparison(*assumed, asked, site, 0, same_sign)) is not None:
                return verdict(compare, answer)
    return verdict(compare, on_entry(asked, site, same_sign))
