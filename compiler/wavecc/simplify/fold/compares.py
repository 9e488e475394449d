"""Folding comparisons of integers and addresses."""

from functools import partial

from wavecc.analysis.domains.predicates import AS_SIGNED, EQUALITY, SWAPPED
from wavecc.ir import integers
from wavecc.ir.constants import Const, Constant, ConstExpr, Poison, Undef, integer, is_zero, zero
from wavecc.ir.layout import DataLayout
from wavecc.ir.module import Global
from wavecc.ir.types import I1, PointerType, VectorType, with_scalar
from wavecc.ir.values import Value
from wavecc.simplify.fold.addresses import base_and_offset, has_unique_address, index_type, is_never_null
from wavecc.simplify.fold.casts import pointer_as_number
from wavecc.simplify.fold.elementwise import per_element
from wavecc.simplify.fold.integer_arithmetic import fold_integer_binary


def fold_integer_compare(op: str, a: Constant, b: Constant, layout: DataLayout) -> Constant | None:
    if isinstance(a, Const) and isinstance(b, Const):
        return _holds(op, layout.size_in_bits(a.type), a.bits, b.bits)
    if isinstance(b, ConstExpr) and not isinstance(a, ConstExpr):
        op, a, b = SWAPPED[op], b, a
    left = _without_cast(a, layout)
    right = left and (zero(left.type) if is_zero(b) else _without_cast(b, layout) if a.op == b.op else None)
    if left and right and left.type is right.type:
        return fold_integer_compare(op, left, right, layout)
    return _within_one_object(op, a, b, layout) or _compare(op, a, b, layout)


def _holds(op: str, width: int, a: int, b: int) -> Constant:
    return Const(I1, integers.OPERATIONS[op](width, integers.wrap(width, a), integers.wrap(width, b)))


def _without_cast(value: Constant, layout: DataLayout) -> Constant | None:
    """What an inttoptr or a ptrtoint converts, if that orders the same way."""
    if value.op == "inttoptr":
        return pointer_as_number(value, layout)
    if value.op in ("ptrtoint", "ptrtoaddr"):
        return value.args[0] if layout.size_in_bits(value.type) == layout.size_in_bits(value.args[0].type) else None
    return None


def _within_one_object(op: str, a: Constant, b: Constant, layout: DataLayout) -> Constant | None:
    """Addresses inside an object do not wrap, so they order as their signed offsets do."""
    if not isinstance(a, ConstExpr) or not isinstance(a.type, PointerType) or op.startswith("icmp_s"):
        return None
    place = _place if op in EQUALITY else partial(base_and_offset, inbounds_only=True)
    (base, left), (other, right) = place(a, layout), place(b, layout)
    return _holds(AS_SIGNED[op], index_type(a.type, layout).width, left, right) if base is other else None


def _place(pointer: Value, layout: DataLayout) -> tuple[Value, int]:
    """A base and an offset, seeing also through sums on the address as an integer."""
    base, offset = base_and_offset(pointer, layout)
    is_whole_address = base.op == "inttoptr" and base.args[0].type is index_type(pointer.type, layout)
    if is_whole_address and base.args[0].op == "add":
        address, step = base.args[0].args
        if address.op == "ptrtoint" and address.args[0].type is pointer.type and isinstance(step, Const):
            base, more = _place(address.args[0], layout)
            offset += step.signed + more
    return base, offset


def _compare(op: str, a: Constant, b: Constant, layout: DataLayout) -> Constant | None:
    type = with_scalar(a.type, I1)
    if isinstance(a, Poison) or isinstance(b, Poison):
        return Poison(type)
    has_undef = isinstance(a, Undef) or isinstance(b, Undef)
    if has_undef and (op in EQUALITY or a is b):
        return Undef(type)
    if has_undef or (a is b and type is I1):
        return integer(type, integers.OPERATIONS[op](1, 0, 0))
    if is_zero(a) and not is_zero(b):
        op, a, b = SWAPPED[op], b, a
    if is_zero(b) and op in ("icmp_uge", "icmp_ult"):
        return integer(type, op == "icmp_uge")
    if a.type is type and op in EQUALITY:
        other = fold_integer_binary("xor", b, integer(type, op == "icmp_eq"), layout)
        return other and fold_integer_binary("xor", a, other, layout)
    if isinstance(type, VectorType):
        return per_element(lambda left, right: fold_integer_compare(op, left, right, layout), type, a, b)
    if is_zero(b) and not op.startswith("icmp_s") and _is_above_null(a):
        return _holds(op, 1, 1, 0)
    if op in EQUALITY and _are_distinct(a, b, layout):
        return Const(I1, int(op == "icmp_ne"))
    return None


def _is_above_null(pointer: Constant) -> bool:
    inside_object = pointer.op == "getelementptr" and "inbounds" in pointer.flags
    return is_never_null(pointer.args[0] if inside_object else pointer)


def _are_distinct(a: Constant, b: Constant, layout: DataLayout) -> bool:
    if a.op == b.op == "blockaddress":  # empty blocks of one function may share an address
        return repr(a).partition(",")[0] != repr(b).partition(",")[0]
    if "blockaddress" in (a.op, b.op):
        return isinstance(a, Global) or isinstance(b, Global)
    return has_unique_address(a, layout) and has_unique_address(b, layout)
