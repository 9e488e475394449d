"""Selects: the folds that need recursion or analysis."""

from collections.abc import Iterator, Mapping

from wavecc.analysis.domains import float_classes as fc
from wavecc.analysis.domains.predicates import EQUAL, EXTREMUM_ORDER, ICMP, INVERSE, UNEQUAL
from wavecc.analysis.domains.ranges import Range
from wavecc.analysis.pattern_match import (
    both_orders,
    comparison,
    complemented,
    constant_bits,
    is_number,
    negated,
    other_operand,
    readings,
    with_constant,
)
from wavecc.analysis.value_tracking import pointers
from wavecc.analysis.value_tracking.demanded_elements import blends
from wavecc.analysis.value_tracking.implication import implies
from wavecc.analysis.value_tracking.poison import implies_poison
from wavecc.ir.constants import Aggregate, Constant, aggregate, elements
from wavecc.ir.types import IntType, PointerType, VectorType, scalar_width
from wavecc.ir.values import Value
from wavecc.simplify.procedures.floats import is_constant_in
from wavecc.simplify.procedures.substitution import substitute
from wavecc.simplify.query import Query

_WITHOUT_NANS = {"fcmp_ueq": "fcmp_oeq", "fcmp_one": "fcmp_une"}


def select_with_undef_arm(select: Value, query: Query) -> Value | None:
    condition, *arms = select.args
    for arm, other in both_orders(arms):
        if query.is_undef(arm) and implies_poison(other, condition, query.site):
            return other
    return None


def merge_constant_arms(select: Value, query: Query) -> Value | None:
    """Vectors that agree wherever both are defined."""
    arms = select.args[1:]
    if not isinstance(select.type, VectorType) or not all(isinstance(arm, Aggregate) for arm in arms):
        return None
    merged: list[Constant] = []
    for pair in zip(*(elements(arm) or () for arm in arms), strict=True):
        kept = (
            b for a, b in (pair, pair[::-1]) if a is b or a.op == "poison" or (query.is_undef(a) and b.op != "poison")
        )
        if (element := next(kept, None)) is None:
            return None
        merged.append(element)
    return aggregate(select.type, merged)


def condition_known_on_entry(select: Value, query: Query) -> Value | None:
    edge = query.site.entry_condition()
    answer = implies(*edge, select.args[0], query.site) if edge else None
    return None if answer is None else select.args[1 if answer else 2]


def select_of_own_extremum(select: Value, query: Query) -> Value | None:
    """A choice between x and an extremum of x and y, by comparing x with y."""
    condition, if_true, if_false = select.args
    if condition.op not in ICMP:
        return None
    for op, arm, other in ((condition.op, if_true, if_false), (INVERSE[condition.op], if_false, if_true)):
        for relation, x, y in readings(op, *condition.args):
            # Where x loses, y is the extremum, so some elements may as well come from y.
            picked = (other_operand(other, y) if blends(other) else None) or other
            if x is not arm or picked.op not in EXTREMUM_ORDER or other_operand(picked, x) is not y:
                continue
            x_wins = EXTREMUM_ORDER[picked.op]
            if ICMP[relation] | EQUAL == x_wins or (picked is other and relation == "icmp_eq"):
                return picked
            if picked is other and not ~ICMP[relation] & UNEQUAL & ~x_wins:
                return x
    return None


def select_by_bit_test(select: Value, query: Query) -> Value | None:
    """A choice between x and x with the tested bits cleared or set."""
    test = _bit_test(select.args[0])
    if test is None:
        return None
    x, mask, true_when_clear = test
    when_clear, when_set = select.args[1:] if true_when_clear else select.args[:0:-1]
    other = when_set if when_clear is x else when_clear if when_set is x else None
    if other is None:
        return None
    if with_constant(other, "and") == (x, mask ^ (1 << scalar_width(x.type)) - 1):
        return when_set
    if mask.bit_count() == 1 and with_constant(other, "or") == (x, mask):
        return None if when_clear is other and "disjoint" in other.flags else when_clear
    return None


def _bit_test(condition: Value) -> tuple[Value, int, bool] | None:
    """A value, a mask, and whether `condition` is true when the masked bits are all clear or when they are not."""
    plain = complemented(condition) or condition
    if plain.op == "trunc":
        return plain.args[0], 1, plain is not condition
    if condition.op not in ICMP or not isinstance(condition.args[0].type.scalar, IntType):
        return None
    op, left, right = comparison(condition)
    bound = constant_bits(right, allow_poison=True)
    if bound is None:
        return None
    if op in ("icmp_eq", "icmp_ne"):
        masked = with_constant(left, "and") if bound == 0 else None
        return (*masked, op == "icmp_eq") if masked else None
    width = scalar_width(left.type)
    accepted = Range.comparing(op, width, bound)
    clear = accepted if accepted.allows(0) else ~accepted
    size = clear.bounds()[1] + 1
    if clear != Range.between(width, 0, size - 1) or size.bit_count() != 1 or clear.is_full:
        return None
    return left.args[0] if left.op == "trunc" else left, (1 << width) - size, accepted.allows(0)


def select_by_equality(select: Value, query: Query) -> Value | None:
    """If the arms agree when the compared values are equal, the other arm is always right."""
    condition, if_true, if_false = select.args
    op = _WITHOUT_NANS.get(condition.op, condition.op) if "nnan" in condition.flags else condition.op
    if op in ("icmp_ne", "fcmp_une"):
        if_true, if_false = if_false, if_true
    elif op not in ("icmp_eq", "fcmp_oeq"):
        return None
    for equal in _equalities(condition, query):
        kept = substitute(if_false, equal, query.without_undef(), may_refine=False) or if_false
        if kept is (substitute(if_true, equal, query, may_refine=True) or if_true):
            return if_false
    return if_false if _are_opposite_magnitudes(condition, if_true, if_false) else None


def _equalities(condition: Value, query: Query) -> Iterator[Mapping[Value, Value]]:
    for old, new in both_orders(condition.args):
        if condition.op not in ICMP:
            if _has_one_encoding(new):
                yield {old: new}
        elif not isinstance(old.type.scalar, PointerType) or _may_stand_for(new, old, query):
            yield {old: new}
    left, right = condition.args
    if (left.op == "or" and is_number(right, 0)) or (left.op == "and" and is_number(right, -1)):
        yield dict.fromkeys(left.args, right)


def _has_one_encoding(constant: Value) -> bool:
    """Whether only this float compares equal to it."""
    return is_constant_in(constant, fc.NORMAL | fc.INF)


def _may_stand_for(new: Value, old: Value, query: Query) -> bool:
    """Equal addresses may still carry different rights of access."""
    if is_number(new, 0) or pointers.underlying_object(new) is pointers.underlying_object(old):
        return True
    return isinstance(new, Constant) and pointers.least_size(new, query.site.facts.function) > 0


def _are_opposite_magnitudes(condition: Value, a: Value, b: Value) -> bool:
    """|x| and -|x| agree when x is zero."""
    x, right = condition.args
    pairs = both_orders((a, b))
    return is_number(right, 0) and any(p.op == "abs" and p.args[0] is x and negated(q) is p for p, q in pairs)


def select_of_compared_floats(select: Value, query: Query) -> Value | None:
    """x == y ? x : y is y, if the sign of a zero does not matter."""
    condition, if_true, if_false = select.args
    if condition.op not in ("fcmp_oeq", "fcmp_une") or tuple(condition.args) not in both_orders(select.args[1:]):
        return None
    if "nsz" not in select.flags and not any(map(_has_one_encoding, condition.args)):
        return None
    return if_false if condition.op == "fcmp_oeq" else if_true
