"""How float classes decide comparisons, and what comparisons say about classes."""

from wavecc.analysis.domains import float_classes as fc
from wavecc.analysis.domains.predicates import EQUAL, FCMP, GREATER, ICMP, LESS, UNORDERED
from wavecc.analysis.pattern_match import comparison, complemented, constant_bits, logical_operands, sign_test
from wavecc.analysis.value_tracking.site import Site
from wavecc.ir.types import PPC_FP128, FloatType, float_format, scalar_width
from wavecc.ir.values import Value

MAX_NESTING = 3
_RANK = {kind: rank - (rank > 3) for rank, kind in enumerate(fc.ASCENDING)}  # the zeros are equal


def outcomes(classes: int, format: FloatType, bits: int, operand_mode: str) -> int:
    """The possible outcomes of comparing a member of `classes` with the constant `bits`."""
    constant = fc.classify(format, bits)
    if constant & fc.NAN:
        return UNORDERED
    found = UNORDERED if classes & fc.NAN else 0
    if operand_mode != "dynamic":
        return found | _ordered_outcomes(classes, format, bits, flushes=operand_mode != "ieee")
    return found | _ordered_outcomes(classes, format, bits, False) | _ordered_outcomes(classes, format, bits, True)


def _ordered_outcomes(classes: int, format: FloatType, bits: int, flushes: bool) -> int:
    def rank(kind: int) -> int:
        return _RANK[fc.POS_ZERO if flushes and kind & fc.SUBNORMAL else kind]

    constant = fc.classify(format, bits)
    found = 0
    for kind in fc.ASCENDING:
        if not classes & kind:
            continue
        if rank(kind) != rank(constant):
            found |= LESS if rank(kind) < rank(constant) else GREATER
        elif kind & (fc.ZERO | fc.INF) or rank(kind) == _RANK[fc.POS_ZERO]:
            found |= EQUAL
        else:
            found |= EQUAL | _neighbours(format, bits)
    return found


def _neighbours(format: FloatType, bits: int) -> int:
    """Whether the class of a normal or subnormal number has members below it and above it."""
    if format.fraction_bits != format.exponent_shift:
        return LESS | GREATER
    kind = fc.classify(format, bits)
    inwards, outwards = (GREATER, LESS) if bits & format.sign_bit else (LESS, GREATER)
    return inwards * (fc.classify(format, bits - 1) == kind) | outwards * (fc.classify(format, bits + 1) == kind)


def classes_given(value: Value, condition: Value, holds: bool, site: Site, nesting: int = 0) -> int:
    """The classes that `value` can be in if `condition` is `holds`."""
    if condition.op in FCMP:
        return _given_comparison(value, *comparison(condition, holds), site)
    if condition.op == "is_fpclass" and (mask := constant_bits(condition.args[1])) is not None:
        accepted = fc.from_test_mask(mask)
        return _of_source(value, condition.args[0], accepted if holds else fc.ANY & ~accepted)
    if condition.op in ICMP:
        op, left, right = comparison(condition, holds)
        if left.op == "bitcast" and left.args[0] is value and _keeps_sign_bit(left):
            return {True: fc.SIGN_SET, False: fc.SIGN_CLEAR, None: fc.ANY}[sign_test(op, right)]
    elif nesting < MAX_NESTING:
        if inner := complemented(condition):
            return classes_given(value, inner, not holds, site, nesting + 1)
        if operands := logical_operands(condition, "and" if holds else "or"):
            first, second = (classes_given(value, operand, holds, site, nesting + 1) for operand in operands)
            return first & second
    return fc.ANY


def _keeps_sign_bit(bitcast: Value) -> bool:
    format = float_format(bitcast.args[0].type)
    return format.width == scalar_width(bitcast.type) and format is not PPC_FP128


def _given_comparison(value: Value, op: str, left: Value, right: Value, site: Site) -> int:
    bits = constant_bits(right, allow_poison=True)
    if bits is None:
        if left is right:
            return _of_source(
                value, left, fc.NAN * bool(FCMP[op] & UNORDERED) | (fc.ANY & ~fc.NAN) * (FCMP[op] & EQUAL)
            )
        return fc.ANY if FCMP[op] & UNORDERED or value not in (left, right) else fc.ANY & ~fc.NAN
    if value is not left and value not in left.args:
        return fc.ANY
    format = float_format(left.type)
    mode = site.facts.denormal_mode(format)[1]
    fitting = (kind for kind in (fc.NAN, *fc.ASCENDING) if outcomes(kind, format, bits, mode) & FCMP[op])
    return _of_source(value, left, sum(fitting))


def _of_source(value: Value, tested: Value, classes: int) -> int:
    """The classes of `value`, given those of `tested`, which may be it or its magnitude."""
    if tested is value:
        return classes
    if tested.op == "fabs" and tested.args[0] is value:
        return fc.either_sign(classes & fc.SIGN_CLEAR)
    return fc.ANY
