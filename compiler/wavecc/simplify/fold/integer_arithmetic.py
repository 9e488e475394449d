"""Folding integer binary operations."""

from functools import partial

from wavecc.analysis.value_tracking.pointers import index_width
from wavecc.ir import integers
from wavecc.ir.constants import Const, Constant, ConstExpr, Poison, Undef, integer, is_zero, splat_element, zero
from wavecc.ir.layout import DataLayout
from wavecc.ir.module import Global
from wavecc.ir.opcodes import ABSORBER, RIGHT_IDENTITY
from wavecc.ir.types import I1, IntType, VectorType, scalar_width
from wavecc.simplify.fold.addresses import base_and_offset, known_low_bits
from wavecc.simplify.fold.elementwise import expression, is_whole, per_element

_COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor"})
_HAS_EXPRESSION = frozenset({"add", "sub", "xor"})  # the rest cannot be written as constants


def fold_integer_binary(op: str, a: Constant, b: Constant, layout: DataLayout) -> Constant | None:
    if isinstance(a, Const) and isinstance(b, Const):
        return _of_numbers(op, a, b)
    return _of_addresses(op, a, b, layout) or _folded_or_expression(op, a, b)


def _of_numbers(op: str, a: Const, b: Const) -> Constant:
    width = scalar_width(a.type)
    undefined = op in integers.DIVISIONS and b.bits != 1 and integers.is_undefined(op, width, a.bits, b.bits)
    if undefined or (op in integers.SHIFTS and b.bits >= width):
        return Poison(a.type)
    return Const(a.type, integers.OPERATIONS[op](width, a.bits, b.bits))


def _of_addresses(op: str, a: Constant, b: Constant, layout: DataLayout) -> Constant | None:
    """The distance between two places in one global, and the bits of an address that alignment fixes."""
    if op == "sub" and {a.op, b.op} <= {"ptrtoint", "ptrtoaddr"} and isinstance(a.type, IntType):
        wrapping_shows = a.type.width > index_width(a.args[0], layout)
        (base, end), (other, start) = (base_and_offset(side.args[0], layout, wrapping_shows) for side in (a, b))
        return integer(a.type, end - start) if base is other and isinstance(base, Global) else None
    address, mask = (b, a) if isinstance(a, Const) else (a, b)
    if op == "and" and isinstance(mask, Const) and isinstance(address, ConstExpr):
        known, value = known_low_bits(address, layout)
        if not mask.bits & ~known:
            return Const(a.type, value & mask.bits)
        if integer(a.type, mask.bits | known & ~value) is integer(a.type, -1):
            return address
    return None


def _folded_or_expression(op: str, a: Constant, b: Constant) -> Constant | None:
    folded = _folded(op, a, b)
    if folded is None and op in _HAS_EXPRESSION:
        return expression(op, a.type, a, b)
    return folded


def _folded(op: str, a: Constant, b: Constant) -> Constant | None:
    type = a.type
    if isinstance(a, Const) and isinstance(b, Const):
        return _of_numbers(op, a, b)
    if op in RIGHT_IDENTITY:
        identity = integer(type, RIGHT_IDENTITY[op])
        if a is identity and op in _COMMUTATIVE:
            return b
        if b is identity:
            return a
    if isinstance(a, Poison) or isinstance(b, Poison) or (op in integers.DIVISIONS and is_zero(b)):
        return Poison(type)
    if is_whole(type) and (isinstance(a, Undef) or isinstance(b, Undef)):
        return _with_undef(op, a, b)
    if isinstance(type, VectorType):
        return per_element(partial(_folded_or_expression, op), type, a, b)
    return _with_expression(op, a, b)


def _with_undef(op: str, a: Constant, b: Constant) -> Constant:
    """The result stays undef if every value is possible; if not, undef is taken to be what makes it simplest."""
    type = a.type
    if op in integers.DIVISIONS or op in integers.SHIFTS:
        return Poison(type) if isinstance(b, Undef) else zero(type)
    if a is b:
        return zero(type) if op == "xor" else a
    other = splat_element(b if isinstance(a, Undef) else a)
    if op in ABSORBER and not (op == "mul" and isinstance(other, Const) and other.bits & 1):
        return integer(type, ABSORBER[op])
    return Undef(type)


def _with_expression(op: str, a: Constant, b: Constant) -> Constant | None:
    type = a.type
    if op in _COMMUTATIVE and not isinstance(a, ConstExpr):
        return _folded_or_expression(op, b, a) if isinstance(b, ConstExpr) else None
    if op in ABSORBER and b is integer(type, ABSORBER[op]):
        return b
    if (op in ("urem", "srem") and b is integer(type, 1)) or (is_zero(a) and op != "sub"):
        return zero(type)
    if op in ("add", "xor") and a.op == op:
        inner = _folded_or_expression(op, a.args[1], b)
        if inner is not None and inner.op != op:
            return _folded_or_expression(op, a.args[0], inner)
    if type is I1 and op in ("add", "sub"):
        return _folded_or_expression("xor", a, b)
    if type is I1 and op not in _COMMUTATIVE:  # only a shift by 0 and a division by 1 are defined
        return zero(type) if op in ("urem", "srem") else a
    return None
