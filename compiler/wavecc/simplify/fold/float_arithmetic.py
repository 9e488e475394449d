"""Folding floating-point arithmetic and comparisons under a function's denormal modes."""

from functools import partial

from wavecc.ir import floats
from wavecc.ir.attributes import Attributes
from wavecc.ir.constants import Const, Constant, Poison, Undef, integer, splat
from wavecc.ir.denormals import denormal_mode, flush
from wavecc.ir.float_bits import default_nan, encode, is_denormal
from wavecc.ir.types import I1, FloatType, VectorType, float_format, with_scalar
from wavecc.simplify.fold.elementwise import UNDEFINED, elements_of, is_whole, per_element


def fold_negation(a: Constant) -> Constant | None:
    if isinstance(a, Const):
        return Const(a.type, floats.negate(float_format(a.type), a.bits))
    if isinstance(a, UNDEFINED):
        return a
    return per_element(fold_negation, a.type, a) if isinstance(a.type, VectorType) else None


def fold_float_binary(op: str, a: Constant, b: Constant, attributes: Attributes) -> Constant | None:
    if isinstance(a, Poison) or isinstance(b, Poison):
        return Poison(a.type)
    mode = denormal_mode(attributes, float_format(a.type))
    left, right = _flushed(a, mode.input), _flushed(b, mode.input)
    result = left and right and _binary(op, left, right)
    return result and _flushed(result, mode.output)


def fold_float_compare(op: str, a: Constant, b: Constant, attributes: Attributes) -> Constant | None:
    treatment = denormal_mode(attributes, float_format(a.type)).input
    left, right = _flushed(a, treatment), _flushed(b, treatment)
    return left and right and _compare(op, left, right)


def reads_flushed_denormal(value: Constant, attributes: Attributes) -> bool:
    """Whether the function's mode may turn this operand, or an element of it, into zero."""
    format = value.type.scalar
    if not isinstance(format, FloatType) or denormal_mode(attributes, format).input == "ieee":
        return False
    return any(
        isinstance(element, Const) and is_denormal(format, element.bits) for element in elements_of(value) or value.args
    )


def _flushed(value: Constant, treatment: str) -> Constant | None:
    if treatment == "ieee" or isinstance(value, UNDEFINED):
        return value
    if isinstance(value.type, VectorType):
        return per_element(lambda element: _flushed(element, treatment), value.type, value)
    bits = flush(float_format(value.type), value.bits, treatment) if isinstance(value, Const) else None
    return None if bits is None else Const(value.type, bits)


def _binary(op: str, a: Constant, b: Constant) -> Constant | None:
    type, format = a.type, float_format(a.type)
    negative_zero = splat(type, Const(format, floats.negate(format, 0)))
    if op != "frem":  # an identity passes even a signalling NaN through
        bits = 0 if op == "fsub" else encode(format, 1)
        identity = negative_zero if op == "fadd" else splat(type, Const(format, bits))
        if a is identity and op in ("fadd", "fmul"):
            return b
        if b is identity:
            return a
    if isinstance(a, Const) and isinstance(b, Const):
        return Const(type, floats.OPERATIONS[op](format, a.bits, b.bits))
    if isinstance(a, Poison) or isinstance(b, Poison):
        return Poison(type)
    if is_whole(type) and (isinstance(a, Undef) or isinstance(b, Undef)):
        stays_undef = a is b or (op == "fsub" and a is negative_zero)
        return Undef(type) if stays_undef else splat(type, Const(format, default_nan(format)))
    return per_element(partial(_binary, op), type, a, b) if isinstance(type, VectorType) else None


def _compare(op: str, a: Constant, b: Constant) -> Constant | None:
    type = with_scalar(a.type, I1)
    if op in ("fcmp_false", "fcmp_true"):
        return integer(type, op == "fcmp_true")
    if isinstance(a, Const) and isinstance(b, Const):
        return Const(I1, floats.compare(op, float_format(a.type), a.bits, b.bits))
    if isinstance(a, Poison) or isinstance(b, Poison):
        return Poison(type)
    if isinstance(a, Undef) or isinstance(b, Undef):  # which may be a NaN
        return integer(type, bool(floats.PREDICATES[op] & floats.UNORDERED))
    if a is b and op in ("fcmp_one", "fcmp_ueq"):
        return integer(type, op == "fcmp_ueq")
    return per_element(partial(_compare, op), type, a, b) if isinstance(type, VectorType) else None
