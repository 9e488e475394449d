"""And and or of conditions: the folds that need recursion or analysis."""

from wavecc.analysis.domains import float_classes as fc
from wavecc.analysis.domains.predicates import EQUALITY, FCMP, OUTCOMES, UNORDERED
from wavecc.analysis.pattern_match import both_orders, complemented, field_path, is_boolean, is_number, logical_operands
from wavecc.analysis.value_tracking.implication import implies
from wavecc.ir.constants import Constant, integer
from wavecc.ir.values import Value
from wavecc.simplify.procedures.floats import is_constant_in
from wavecc.simplify.procedures.substitution import substitute
from wavecc.simplify.query import Query


def one_implies_the_other(value: Value, query: Query) -> Value | None:
    """When `first` does not decide the result alone, it may decide `second`."""
    if not is_boolean(value):
        return None
    neutral = value.op == "and"
    for first, second in both_orders(value.args):
        answer = implies(first, neutral, second, query.site)
        if answer is not None:
            return first if answer == neutral else integer(value.type, answer)
    return None


def logic_under_equality(value: Value, query: Query) -> Value | None:
    """Looks at one operand as it is when the other operand's two values are equal."""
    decisive = -(value.op == "or")
    for test, other in both_orders(value.args):
        if test.op not in EQUALITY:
            continue
        for old, new in both_orders(test.args):
            result = substitute(other, {old: new}, query.without_undef(), may_refine=True)
            if result is None:
                continue
            other_matters_when_equal = (test.op == "icmp_eq") == (value.op == "and")
            if result is integer(value.type, decisive):
                return result if other_matters_when_equal else other
            if other_matters_when_equal and result is integer(value.type, ~decisive):
                return test
            break
    return None


def logic_of_extended_comparisons(value: Value, query: Query) -> Value | None:
    left, right = value.args
    if left.op != right.op or left.op not in ("zext", "sext", "bitcast"):
        return None
    a, b = left.args[0], right.args[0]
    if a.type is not b.type or a.op not in OUTCOMES or b.op not in OUTCOMES:
        return None
    narrow = query.ask(value.op, a, b)
    return query.ask(left.op, narrow, type=value.type) if isinstance(narrow, Constant) else None


def redundant_nan_test(value: Value, query: Query) -> Value | None:
    """An ordered comparison of x already says that x is no NaN, and an unordered one allows that it is."""
    is_and = value.op == "and"
    for test, other in both_orders(value.args):
        if test.op not in ("fcmp_ord", "fcmp_uno") or other.op not in FCMP or not is_constant_in(test.args[1], fc.ZERO):
            continue
        compared = [arg.args[0] if arg.op == "fabs" else arg for arg in other.args]
        if bool(FCMP[other.op] & UNORDERED) != is_and and test.args[0] in (*compared, *other.args):
            return other if (test.op == "fcmp_ord") == is_and else integer(value.type, not is_and)
    return None


def zero_test_before_overflow(value: Value, query: Query) -> Value | None:
    """A product with zero never overflows."""
    for test, other in both_orders(value.args):
        flag = other if value.op == "and" else complemented(other)
        if flag is None or flag.op != "extractvalue" or test.op != ("icmp_ne" if value.op == "and" else "icmp_eq"):
            continue
        product = flag.args[0]
        is_flag = product.op.endswith("mul_with_overflow") and field_path(flag) == (1,)
        if is_flag and is_number(test.args[1], 0) and test.args[0] in product.args:
            return other
    return None


def conjunction_of_both_cases(select: Value, query: Query) -> Value | None:
    """(x or y) and (x or not y), in any of their spellings, is x."""
    clauses = [logical_operands(clause, "or") for clause in logical_operands(select, "and") or ()]
    if not clauses or not clauses[0] or not clauses[1]:
        return None
    for x, y in both_orders(clauses[0]):
        for same, opposite in both_orders(clauses[1]):
            if same is x and (complemented(opposite) is y or complemented(y) is opposite):
                return x
    return None
