"""Folding conversions. Those of addresses become constant expressions."""

from wavecc.ir import float_bits, floats, integers
from wavecc.ir.attributes import NO_ATTRIBUTES, Attributes
from wavecc.ir.constants import Const, Constant, ConstExpr, Poison, Undef, integer, is_zero, zero
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import I8, IntType, Type, VectorType, float_format, scalar_width, with_scalar
from wavecc.simplify.fold.addresses import address_space, base_and_offset, index_type
from wavecc.simplify.fold.bitcasts import fold_bitcast
from wavecc.simplify.fold.elementwise import expression, per_element
from wavecc.simplify.fold.float_arithmetic import reads_flushed_denormal
from wavecc.simplify.fold.integer_arithmetic import fold_integer_binary

_HAS_EXPRESSION = frozenset({"trunc", "ptrtoint", "ptrtoaddr", "inttoptr", "addrspacecast"})
_NOT_ONTO = frozenset({"zext", "sext", "uitofp", "sitofp"})  # some results are impossible, so undef gives no undef


def fold_cast(
    op: str, type: Type, value: Constant, layout: DataLayout, attributes: Attributes = NO_ATTRIBUTES
) -> Constant | None:
    if op == "bitcast":
        return fold_bitcast(type, value, layout)
    if op in ("fpext", "fptrunc") and reads_flushed_denormal(value, attributes):
        return None
    if op in ("ptrtoint", "ptrtoaddr") and (address := _address_as_number(op, value, layout)):
        return resize(address, type, layout)
    is_round_trip = op == "inttoptr" and value.op == "ptrtoint" and value.args[0].type is type
    if is_round_trip and scalar_width(value.type) >= layout.size_in_bits(type.scalar):
        return value.args[0]
    return _cast(op, type, value)


def resize(value: Constant, type: Type, layout: DataLayout, extension: str = "zext") -> Constant | None:
    if value.type is type:
        return value
    return fold_cast("trunc" if scalar_width(type) < scalar_width(value.type) else extension, type, value, layout)


def pointer_as_number(pointer: Constant, layout: DataLayout) -> Constant | None:
    """The operand of an inttoptr, at the width that the pointer keeps of it."""
    width = layout.pointer_bits(address_space(pointer.type))
    return resize(pointer.args[0], with_scalar(pointer.type, IntType(width)), layout)


def _address_as_number(op: str, pointer: Constant, layout: DataLayout) -> Constant | None:
    if pointer.op == "inttoptr":
        return pointer_as_number(pointer, layout)
    if pointer.op != "getelementptr" or isinstance(pointer.type, VectorType):
        return None
    assert isinstance(pointer, ConstExpr)
    offsets = index_type(pointer.type, layout)
    base, offset = base_and_offset(pointer, layout)
    if is_zero(base):
        return integer(offsets, offset)
    index = pointer.args[-1]
    if pointer.source_type is I8 and index.type is offsets and index.op == "sub" and is_zero(index.args[0]):
        start = fold_cast(op, offsets, pointer.args[0], layout)
        return start and fold_integer_binary("sub", start, index.args[1], layout)
    return None


def _cast(op: str, type: Type, value: Constant) -> Constant | None:
    if isinstance(value, Poison):
        return Poison(type)
    if isinstance(value, Undef):
        return zero(type) if op in _NOT_ONTO else Undef(type)
    if is_zero(value) and op != "addrspacecast":
        return zero(type)
    if isinstance(value, Const) and op not in ("inttoptr", "addrspacecast"):
        return _of_number(op, type, value)
    if isinstance(type, VectorType) and (
        elements := per_element(lambda element: _cast(op, type.scalar, element), type, value)
    ):
        return elements
    if op == "trunc" and value.op in ("trunc", "ptrtoint"):
        return _cast(value.op, type, value.args[0])
    if op == value.op == "addrspacecast":
        return value.args[0] if value.args[0].type is type else _cast(op, type, value.args[0])
    return expression(op, type, value) if op in _HAS_EXPRESSION else None


def _of_number(op: str, type: Type, value: Const) -> Constant:
    if op in integers.RESIZING:
        return Const(type, integers.RESIZING[op](scalar_width(value.type), scalar_width(type), value.bits))
    if op in ("uitofp", "sitofp"):
        return Const(type, float_bits.encode(float_format(type), value.signed if op == "sitofp" else value.bits))
    if op in ("fpext", "fptrunc"):
        return Const(type, float_bits.convert(float_format(value.type), float_format(type), value.bits))
    bits = floats.to_fixed_width(float_format(value.type), value.bits, scalar_width(type), op == "fptosi")
    return Poison(type) if bits is None else Const(type, bits)
