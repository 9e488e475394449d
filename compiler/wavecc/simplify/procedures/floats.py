"""Floating-point arithmetic: special operands, constrained intrinsics, and the folds that need float classes."""

from collections.abc import Sequence

from wavecc.analysis.domains import float_classes as fc
from wavecc.analysis.effects import float_environment
from wavecc.analysis.pattern_match import both_orders, constant_bits, constant_elements, is_number
from wavecc.analysis.value_tracking.value_classes import float_classes
from wavecc.ir import float_bits
from wavecc.ir.constants import Aggregate, Const, Constant, Poison, aggregate, splat, splat_element
from wavecc.ir.floats import ROUNDING_OF
from wavecc.ir.opcodes import CONSTRAINED
from wavecc.ir.types import FloatType, Type, float_format
from wavecc.ir.values import NO_FLAGS, Value
from wavecc.simplify.query import Hypothetical, Query


def is_constant_in(value: Value, classes: int) -> bool:
    """Whether `value` is a constant whose elements, poison ones aside, all lie in `classes`."""
    elements = constant_elements(value)
    return bool(elements) and all(fc.classify(float_format(value.type), bits) & classes for bits in elements or ())


def float_constant(type: Type, number: float) -> Constant:
    return splat(type, Const(type.scalar, float_bits.from_python(float_format(type), number)))


def may_vary(operation: Value, found: Value) -> bool:
    """Whether running a float operation may give something other than what it simplified to."""
    if not isinstance(found.type.scalar, FloatType):
        return False
    is_loose = not {"nsz", "reassoc", "contract", "arcp", "afn"}.isdisjoint(operation.flags)
    is_call = bool(getattr(getattr(operation, "original", operation), "side_args", ()))
    elements = constant_elements(found) or ()
    return is_loose or is_call or any(float_bits.is_nan(found.type.scalar, bits) for bits in elements)


def quieted(nan: Value) -> Constant:
    """A constant with its NaNs made quiet and its undef elements made NaN."""
    if isinstance(nan, Aggregate):
        return aggregate(nan.type, (element if element.op == "poison" else quieted(element) for element in nan.args))
    return splat(nan.type, Const(nan.type.scalar, float_bits.quiet(float_format(nan.type), constant_bits(nan) or 0)))


def _special_result(
    value: Value, operands: Sequence[Value], query: Query, environment: tuple[str, str]
) -> Value | None:
    if any(operand.op == "poison" for operand in operands):
        return Poison(value.type)
    for operand in operands:
        if not isinstance(operand, Constant):
            continue
        is_undef, is_nan = query.is_undef(operand), is_constant_in(operand, fc.NAN)
        if ("nnan" in value.flags and (is_undef or is_nan)) or (
            "ninf" in value.flags and (is_undef or is_constant_in(operand, fc.INF))
        ):
            return Poison(value.type)
        if (is_nan and environment[1] != "strict") or (is_undef and environment == ("tonearest", "ignore")):
            return quieted(operand)
    return None


def special_operand(value: Value, query: Query) -> Value | None:
    """Poison, undef and NaN operands, and those that the flags forbid."""
    if len(value.args) == 2 and all(isinstance(arg, Constant) for arg in value.args):
        return None
    plain = Hypothetical(value.op, value.type, value.args, NO_FLAGS)  # opt gives a NaN for an fma even under nnan
    return _special_result(value if len(value.args) == 2 else plain, value.args, query, ("tonearest", "ignore"))


def constrained_arithmetic(call: Value, query: Query) -> Value | None:
    op, environment = call.op.removeprefix(CONSTRAINED), float_environment(call)
    operands = [arg for arg in call.args if arg.op != "metadata"]
    if op == "ldexp":
        return _ldexp(operands[0], operands[1], query, is_strict=True)
    if environment == ("tonearest", "ignore") and op != "fma":
        return query.ask(op, *operands, flags=call.flags)
    if found := _special_result(call, operands, query, environment):
        return found
    may_skip_quieting = environment[1] == "ignore" or "nnan" in call.flags
    if op not in ("fadd", "fsub") or not may_skip_quieting:
        return None
    return _sum_with_zero(op, operands, call.flags, environment[0], query)


def _sum_with_zero(op: str, operands: list[Value], flags: frozenset[str], rounding: str, query: Query) -> Value | None:
    """Such a sum is exact. Only zeros of opposite signs give a sign that depends on the rounding."""
    x, other = operands
    any_zero_will_do = "nsz" in flags
    if is_constant_in(other, fc.NEG_ZERO if op == "fadd" else fc.POS_ZERO):
        return x if any_zero_will_do or rounding not in ("downward", "dynamic") else None
    if is_constant_in(other, fc.ZERO):
        return x if any_zero_will_do or not float_classes(x, query.site) & fc.NEG_ZERO else None
    if op == "fsub" and is_constant_in(x, fc.ZERO) and (any_zero_will_do or rounding not in ("downward", "dynamic")):
        return query.ask("fsub", x, other, flags=flags & {"nsz"}) if other.op in ("fneg", "fsub") else None
    return None


def product_with_zero(value: Value, query: Query) -> Value | None:
    for x, other in both_orders(value.args):
        if not is_constant_in(other, fc.ZERO):
            continue
        classes = float_classes(x, query.site)
        classes &= ~(fc.NAN * ("nnan" in value.flags) | fc.INF * ("ninf" in value.flags))
        if classes & ~fc.FINITE:
            return None
        if "nsz" in value.flags:
            return float_constant(value.type, 0.0)
        if not classes & fc.NEGATIVE:
            return other
        operand_mode = query.site.facts.denormal_mode(float_format(value.type))[1]
        if not fc.flushed(classes, operand_mode) & fc.POSITIVE:
            return query.ask("fneg", other)
    return None


def already_done(call: Value, query: Query) -> Value | None:
    """A function that changes nothing the second time, or the rounding of an integer."""
    inner = call.args[0]
    is_integer = inner.op in ROUNDING_OF or inner.op in ("sitofp", "uitofp")
    return inner if inner.op == call.op or (call.op in ROUNDING_OF and is_integer) else None


def power_of_zero_or_one(powi: Value, query: Query) -> Value | None:
    base, exponent = powi.args
    return float_constant(powi.type, 1.0) if is_number(exponent, 0) else base if is_number(exponent, 1) else None


def scaling_changes_nothing(ldexp: Value, query: Query) -> Value | None:
    return _ldexp(ldexp.args[0], ldexp.args[1], query, is_strict=False)


def _ldexp(x: Value, exponent: Value, query: Query, is_strict: bool) -> Value | None:
    if "poison" in (x.op, exponent.op):
        return x
    if query.is_undef(x):
        return quieted(x)
    if is_constant_in(x, fc.ZERO | fc.INF):
        return x
    if is_strict:
        return None
    if query.is_undef(exponent):
        return x
    return quieted(x) if is_constant_in(x, fc.NAN) else x if is_number(exponent, 0) else None


def extremum_with_constant(call: Value, query: Query) -> Value | None:
    """Element by element, a NaN or an extreme number makes the result that constant or the other operand."""
    for x, constant in both_orders(call.args):
        if query.is_undef(constant):
            return x
        if not isinstance(constant, Constant) or isinstance(x, Constant):
            continue
        whole = splat_element(constant)
        elements = [whole] if whole else constant.args if isinstance(constant, Aggregate) else []
        winners = {_winner(call, element) for element in elements if element.op not in ("undef", "poison")}
        if winners == {"operand"}:
            return x
        if winners == {"constant"}:
            return _quieted_nans(constant)
    return None


def _quieted_nans(constant: Constant) -> Constant:
    if isinstance(constant, Aggregate):
        return aggregate(constant.type, map(_quieted_nans, constant.args))
    return quieted(constant) if is_constant_in(constant, fc.NAN) else constant


def _winner(call: Value, element: Constant) -> str | None:
    if not isinstance(element, Const):
        return None
    format = float_format(element.type)
    kind = fc.classify(format, element.bits)
    keeps_nan = call.op in ("minimum", "maximum")
    if kind & fc.NAN:
        return "constant" if keeps_nan or (kind & fc.SNAN and call.op in ("minnum", "maxnum")) else "operand"
    is_largest = kind & fc.NORMAL and not float_bits.is_finite(format, element.bits + 1)
    if not kind & fc.INF and not (is_largest and "ninf" in call.flags):
        return None
    constant_wins = bool(kind & fc.NEGATIVE) == call.op.startswith("min")
    # If the other operand is a NaN, minimum gives it, minimumnum gives the constant, and minnum may give either.
    if "nnan" not in call.flags and (constant_wins == keeps_nan or call.op in ("minnum", "maxnum")):
        return None
    return "constant" if constant_wins else "operand"


def extremum_repeats_operands(call: Value, query: Query) -> Value | None:
    opposite = {"min": "max", "max": "min"}[call.op[:3]] + call.op[3:]
    for inner, other in both_orders(call.args):
        if inner.op != call.op or "nsz" in inner.flags - call.flags:
            continue
        if other in inner.args or (other.op in (call.op, opposite) and {*other.args} == {*inner.args}):
            return inner
    return None
