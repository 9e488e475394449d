"""Whether the truth of one condition decides another."""

from wavecc.analysis.domains import float_classes as fc
from wavecc.analysis.domains import predicates
from wavecc.analysis.domains.predicates import AS_SIGNED, AS_UNSIGNED, EQUALITY, FCMP, ICMP, SIGNED, decide
from wavecc.analysis.domains.ranges import Range
from wavecc.analysis.pattern_match import (
    Comparison,
    both_orders,
    comparison,
    complemented,
    constant_bits,
    extremum,
    is_addition,
    logical_operands,
    never_wraps,
    readings,
)
from wavecc.analysis.value_tracking.site import MAX_DEPTH, Site
from wavecc.analysis.value_tracking.value_ranges import value_range
from wavecc.ir.constants import Constant, zero
from wavecc.ir.integers import signed
from wavecc.ir.types import PPC_FP128, IntType, float_format, scalar_width
from wavecc.ir.values import Value


def implies(known: Value, holds: bool, asked: Value, site: Site, depth: int = 0) -> bool | None:
    """The value of the boolean `asked`, if it follows from `known` being `holds`."""
    if known is asked:
        return holds
    if known.type is not asked.type or depth >= MAX_DEPTH:
        return None
    if inner := complemented(asked):
        answer = implies(known, holds, inner, site, depth + 1)
        return None if answer is None else not answer
    if _is_comparison(asked):
        return implies_comparison(known, holds, _comparison(asked, True), site, depth, "samesign" in asked.flags)
    for op, decisive in (("or", True), ("and", False)):
        for operand in logical_operands(asked, op) or ():
            if implies(known, holds, operand, site, depth + 1) is decisive:
                return decisive
    return None


def implies_comparison(
    known: Value, holds: bool, asked: Comparison, site: Site, depth: int = 0, same_sign: bool = False
) -> bool | None:
    """Like `implies`. `same_sign` says that `asked` is poison if the signs of its operands differ."""
    if depth >= MAX_DEPTH:
        return None
    if inner := complemented(known):
        return implies_comparison(inner, not holds, asked, site, depth + 1, same_sign)
    if _is_comparison(known):
        fact = _comparison(known, holds)
        if fact[1].type is not asked[1].type:
            return None
        if fact[0] in FCMP:
            return _between_float_comparisons(fact, asked)
        for fact_op in _spellings(fact[0], "samesign" in known.flags):
            for asked_op in _spellings(asked[0], same_sign):
                answer = _between_comparisons((fact_op, *fact[1:]), (asked_op, *asked[1:]), site)
                if answer is not None:
                    return answer
        return None
    for operand in logical_operands(known, "and" if holds else "or") or ():
        if (answer := implies_comparison(operand, holds, asked, site, depth + 1, same_sign)) is not None:
            return answer
    return None


def on_entry(asked: Comparison, site: Site, same_sign: bool = False) -> bool | None:
    """The answer to a comparison, if the branch into the block decides it."""
    edge = site.entry_condition()
    return implies_comparison(*edge, asked, site, 0, same_sign) if edge else None


def _is_comparison(value: Value) -> bool:
    return value.op in predicates.OUTCOMES or (value.op == "trunc" and "nuw" in value.flags)


def _comparison(value: Value, holds: bool) -> Comparison:
    if value.op == "trunc":
        return "icmp_ne" if holds else "icmp_eq", value.args[0], zero(value.args[0].type)
    return comparison(value, holds)


def _spellings(op: str, same_sign: bool) -> list[str]:
    return [AS_SIGNED[op], AS_UNSIGNED[op]] if same_sign and op not in EQUALITY else [op]


def _between_comparisons(fact: Comparison, asked: Comparison, site: Site) -> bool | None:
    for known_op, a, b in readings(*fact):
        for op, c, d in readings(*asked):
            answer = _by_ranges(known_op, b, op, d, site) if a is c else None
            if answer is None and a is c and b is d:
                return decide(op, ICMP[known_op])
            if answer is None:
                answer = _by_arithmetic(known_op, a, b, op, c, d)
            if answer is not None:
                return answer
    return None


def _by_ranges(known_op: str, bound: Value, op: str, other: Value, site: Site) -> bool | None:
    """Both comparisons have the same left operand."""
    if not isinstance(bound.type.scalar, IntType) or not (isinstance(bound, Constant) or isinstance(other, Constant)):
        return None
    last = MAX_DEPTH - 1
    return value_range(bound, site, last).allowed_by(known_op).compare(op, value_range(other, site, last))


def _by_arithmetic(known_op: str, a: Value, b: Value, op: str, c: Value, d: Value) -> bool | None:
    """Decides `c op d` from `a known_op b`."""
    if known_op[6] == "l" and op == known_op and _at_most(c, a, op in SIGNED) and _at_most(b, d, op in SIGNED):
        return True
    if c.op == "sub" and tuple(c.args) == (a, b) and (bound := constant_bits(d)) is not None:
        if bound == 0 and op in EQUALITY:
            return decide(op, ICMP[known_op])
        if known_op in SIGNED and op in SIGNED and "nsw" in c.flags:
            width = scalar_width(c.type)
            return Range.comparing(known_op, width, 0).compare(op, Range.between(width, bound, bound))
    # A sum wraps if and only if it is below either summand.
    if a is c and a.op == "add" and (b, d) in both_orders(a.args) and {known_op, op} <= {"icmp_ult", "icmp_uge"}:
        return known_op == op
    return None


def _at_most(small: Value, large: Value, is_signed: bool) -> bool:
    if small is large:
        return True
    flag, sign = ("nsw", "s") if is_signed else ("nuw", "u")
    for value, name, other in ((large, f"{sign}max", small), (small, f"{sign}min", large)):
        if (picked := extremum(value)) and picked[0] == name and other in picked[1:]:
            return True
    (small_base, small_step), (large_base, large_step) = _split_offset(small, flag), _split_offset(large, flag)
    if (small_base is large_base and small_step <= large_step) or (large_base is small and large_step >= 0):
        return True
    if is_signed:
        mask = constant_bits(large.args[1]) if large.op == "or" and large.args[0] is small else None
        return mask is not None and signed(scalar_width(large.type), mask) >= 0
    if small in large.args and (large.op == "or" or (large.op == "add" and "nuw" in large.flags)):
        return True
    return (small.op == "and" and large in small.args) or (small.op in ("lshr", "udiv") and small.args[0] is large)


def _split_offset(value: Value, flag: str) -> tuple[Value, int]:
    if is_addition(value) and never_wraps(value, flag) and (bits := constant_bits(value.args[1])) is not None:
        return value.args[0], signed(scalar_width(value.type), bits) if flag == "nsw" else bits
    return value, 0


def _between_float_comparisons(fact: Comparison, asked: Comparison) -> bool | None:
    known_op, a, b = fact
    for op, c, d in readings(*asked):
        order = _constant_order(b, d) if a is c else 0
        if a is c and (b is d or order == predicates.EQUAL):
            return decide(op, FCMP[known_op] & _possible_orders(b))
        if order:
            # Being on the far side of one constant, or equal to it, puts a number on one side of the other.
            near = FCMP[known_op] & predicates.ORDERED & ~(order | predicates.EQUAL)
            ordered = predicates.ORDERED if near else order if FCMP[known_op] & predicates.ORDERED else 0
            return decide(op, ordered | FCMP[known_op] & predicates.UNORDERED)
    return None


def _possible_orders(bound: Value) -> int:
    """Nothing lies beyond an infinity."""
    bits = constant_bits(bound)
    kind = 0 if bits is None else fc.classify(float_format(bound.type), bits)
    return ~{fc.POS_INF: predicates.GREATER, fc.NEG_INF: predicates.LESS}.get(kind, 0)


def _constant_order(a: Value, b: Value) -> int:
    """LESS, EQUAL or GREATER if `a` and `b` are constants that compare so, in any denormal mode; else 0."""
    format = float_format(a.type)
    keys = []
    for bits in (constant_bits(a), constant_bits(b)):
        if bits is None or format is PPC_FP128 or fc.classify(format, bits) & (fc.NAN | fc.SUBNORMAL):
            return 0
        keys.append(format.sign_bit - bits if bits & format.sign_bit else bits)
    return predicates.LESS if keys[0] < keys[1] else predicates.GREATER if keys[0] > keys[1] else predicates.EQUAL
