"""Floating-point comparisons and class tests."""

from wavecc.analysis.domains import float_classes as fc
from wavecc.analysis.domains.predicates import EQUAL, GREATER, LESS, ORDERED, UNORDERED, decide
from wavecc.analysis.pattern_match import comparison, constant_bits
from wavecc.analysis.value_tracking.condition_classes import outcomes
from wavecc.analysis.value_tracking.implication import on_entry
from wavecc.analysis.value_tracking.site import recent_uses
from wavecc.analysis.value_tracking.value_classes import float_classes
from wavecc.ir.constants import Poison, Undef
from wavecc.ir.types import float_format
from wavecc.ir.values import Value
from wavecc.simplify.procedures.floats import is_constant_in
from wavecc.simplify.query import Query, verdict


def compare_special_operands(compare: Value, query: Query) -> Value | None:
    op, left, right = comparison(compare)
    if op in ("fcmp_true", "fcmp_false"):
        return verdict(compare, op == "fcmp_true")
    if right.op == "poison":
        return Poison(compare.type)
    if query.is_undef(right) or is_constant_in(right, fc.NAN):
        return verdict(compare, decide(op, UNORDERED))
    return verdict(compare, decide(op, EQUAL | UNORDERED)) if left is right else None


def compare_classes(compare: Value, query: Query) -> Value | None:
    op, left, right = comparison(compare)
    allowed = fc.ANY & ~(fc.NAN * ("nnan" in compare.flags) | fc.INF * ("ninf" in compare.flags))
    if op in ("fcmp_ord", "fcmp_uno"):
        a, b = (float_classes(arg, query.site) & allowed for arg in compare.args)
        possible = UNORDERED * bool((a | b) & fc.NAN) | ORDERED * bool(a & ~fc.NAN and b & ~fc.NAN)
        return verdict(compare, decide(op, possible))
    bits = constant_bits(right, allow_poison=True)
    if bits is None and is_constant_in(right, fc.ZERO):
        bits = 0
    if bits is None:
        return None
    format = float_format(left.type)
    mode = query.site.facts.denormal_mode(format)[1]
    return verdict(compare, decide(op, outcomes(float_classes(left, query.site) & allowed, format, bits, mode)))


def compare_clamped(compare: Value, query: Query) -> Value | None:
    """A minimum with a number is a number, and below any greater one. So for a maximum."""
    op, left, right = comparison(compare)
    if left.op not in ("minnum", "maxnum", "minimumnum", "maximumnum") or not is_constant_in(right, ~fc.NAN):
        return None
    # minnum may turn a signalling NaN into a NaN. We can choose that it does not, if nothing else sees the choice.
    is_private = [user for user, _ in recent_uses(left)] == [compare]
    if not is_private and float_classes(left, query.site) & fc.NAN:
        return None
    side, beyond = (LESS, "fcmp_olt") if left.op.startswith("min") else (GREATER, "fcmp_ogt")
    for limit in left.args:
        if constant_bits(limit) is not None and is_constant_in(limit, ~fc.NAN):
            return verdict(compare, decide(op, side if query.proves(beyond, limit, right) else ORDERED))
    return None


def float_compare_on_entry(compare: Value, query: Query) -> Value | None:
    return verdict(compare, on_entry(comparison(compare), query.site))


def trivial_class_test(call: Value, query: Query) -> Value | None:
    accepted = fc.from_test_mask(constant_bits(call.args[1]) or 0)
    if accepted in (0, fc.ANY):
        return verdict(call, accepted != 0)
    return Undef(call.type) if query.is_undef(call.args[0]) else None
