"""Folding loads from constant globals."""

from bisect import bisect_right

from wavecc.analysis.value_tracking.pointers import INVARIANT_GROUP_OPS, strip_offsets, underlying_object
from wavecc.ir.constants import Aggregate, Const, Constant, ConstExpr, Poison, Zero, is_zero, zero
from wavecc.ir.layout import DataLayout
from wavecc.ir.module import Global
from wavecc.ir.types import (
    I8,
    I32,
    PPC_FP128,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
    element_count,
    with_scalar,
)
from wavecc.ir.values import NO_FLAGS, Value
from wavecc.simplify.fold.addresses import base_and_offset
from wavecc.simplify.fold.bitcasts import fold_bitcast, uniform_as
from wavecc.simplify.fold.casts import fold_cast
from wavecc.simplify.fold.elementwise import UNDEFINED

_MAX_REINTERPRETED_BYTES = 32


def fold_load(pointer: Value, type: Type, layout: DataLayout) -> Constant | None:
    """The pointer need not be constant: a global that is all zeros, say, reads the same everywhere."""
    variable = underlying_object(pointer)
    contents = variable.definitive_initializer if isinstance(variable, Global) and variable.is_constant else None
    if contents is None:
        return None
    uniform = _uniform(contents, type, layout)
    base, offset = strip_offsets(pointer, layout, inbounds_only=False)
    while base.op in INVARIANT_GROUP_OPS:
        base, more = strip_offsets(base.args[0], layout, inbounds_only=False)
        offset += more
    if base is not variable or (uniform and not isinstance(pointer, Constant)):
        return uniform
    if (member := _member_at(contents, offset, layout)) and (loaded := _leading_value(member, type, layout)):
        return loaded
    if contents.type.has_fixed_size and offset >= layout.alloc_size(contents.type):
        return Poison(type)
    return uniform or _reinterpreted(contents, offset, type, layout)


def fold_relative_load(table: Constant, offset: Constant, layout: DataLayout) -> Constant | None:
    """llvm.load.relative, where the entry is a known address less the table's."""
    if not isinstance(offset, Const) or offset.bits % 4:
        return None
    entry = fold_load(ConstExpr(table.type, (table, offset), "getelementptr", NO_FLAGS, I8), I32, layout)
    if entry is not None and entry.op == "trunc":
        entry = entry.args[0]
    if entry is None or entry.op != "sub" or any(arg.op != "ptrtoint" for arg in entry.args):
        return None
    target, origin = (arg.args[0] for arg in entry.args)
    return target if base_and_offset(origin, layout) == base_and_offset(table, layout) else None


def _has_padding_bits(type: Type, layout: DataLayout) -> bool:
    return not isinstance(type, StructType | ArrayType) and layout.size_in_bits(type) % 8 != 0


def _uniform(value: Constant, type: Type, layout: DataLayout) -> Constant | None:
    if isinstance(value, (Zero, *UNDEFINED)) or not _has_padding_bits(value.type, layout):
        return uniform_as(type, value)
    return None


def _index_at(type: Type, offset: int, layout: DataLayout) -> int:
    """The last member that starts at or before the offset."""
    return bisect_right(range(element_count(type)), offset, key=lambda index: layout.offset_of(type, index)) - 1


def _member_at(value: Constant, offset: int, layout: DataLayout) -> Constant | None:
    """The outermost part that starts exactly at the offset."""
    while offset:
        if not isinstance(value, Aggregate) or isinstance(value.type, VectorType) or offset < 0:
            return None
        index = _index_at(value.type, offset, layout)
        value, offset = value.args[index], offset - layout.offset_of(value.type, index)
    return value


def _leading_value(value: Constant | None, type: Type, layout: DataLayout) -> Constant | None:
    """The value, or its first member at any depth, as `type`. Unlike reading bytes, this works on addresses."""
    while value is not None and value.type is not type:
        if not type.has_fixed_size or not value.type.has_fixed_size:
            return None
        size, wanted = layout.size_in_bits(value.type), layout.size_in_bits(type)
        if size < wanted:
            return None
        converted = _uniform(value, type, layout) or (_converted(value, type, layout) if size == wanted else None)
        if converted:
            return converted
        if not isinstance(value, Aggregate) or _has_padding_bits(value.type.scalar, layout):
            return None
        value = next((member for member in value.args if layout.size_in_bits(member.type)), None)
    return value


def _is_non_integral(type: Type, layout: DataLayout) -> bool:
    return isinstance(type.scalar, PointerType) and type.scalar.address_space in layout.non_integral


def _converted(value: Constant, type: Type, layout: DataLayout) -> Constant | None:
    """The value as another type of its size."""
    source = value.type
    if _is_non_integral(source, layout) or _is_non_integral(type, layout):
        return None
    if isinstance(source, IntType) and isinstance(type, PointerType):
        return fold_cast("inttoptr", type, value, layout)
    if isinstance(source, PointerType) and isinstance(type, IntType):
        return fold_cast("ptrtoint", type, value, layout)
    if isinstance(source.scalar, IntType | FloatType) and isinstance(type.scalar, IntType | FloatType):
        return fold_bitcast(type, value, layout)
    return None


def _reinterpreted(contents: Constant, offset: int, type: Type, layout: DataLayout) -> Constant | None:
    """The value that the bytes at the offset spell."""
    if not isinstance(type.scalar, IntType | FloatType | PointerType) or not type.has_fixed_size:
        return None
    size = layout.store_size(type)
    if size > _MAX_REINTERPRETED_BYTES:
        return None
    if offset <= -size:
        return Poison(type)
    window = bytearray(size)
    if not _copy_bytes(contents, -offset, window, layout):
        return None
    bits = IntType(layout.size_in_bits(type))
    number = Const(bits, int.from_bytes(window, "big" if layout.big_endian else "little") & bits.mask)
    if is_zero(number):
        return zero(type)
    if not isinstance(type.scalar, PointerType):
        return fold_bitcast(type, number, layout)
    addresses = fold_bitcast(with_scalar(type, IntType(layout.size_in_bits(type.scalar))), number, layout)
    return None if _is_non_integral(type, layout) else fold_cast("inttoptr", type, addresses, layout)


def _copy_bytes(value: Constant, start: int, window: bytearray, layout: DataLayout) -> bool:
    """Write a value that begins at `start` into the window, if its bytes are known. Undef and padding stay zero."""
    if value.op == "inttoptr" and layout.size_in_bits(value.args[0].type) == layout.size_in_bits(value.type):
        value = value.args[0]
    if isinstance(value, (Zero, *UNDEFINED)) or start + layout.store_size(value.type) <= 0:
        return True
    if isinstance(value, Const) and not _has_padding_bits(value.type, layout) and value.type is not PPC_FP128:
        data = value.bits.to_bytes(layout.store_size(value.type), "big" if layout.big_endian else "little")
        for position in range(max(start, 0), min(start + len(data), len(window))):
            window[position] = data[position - start]
        return True
    if not isinstance(value, Aggregate) or _has_padding_bits(value.type.scalar, layout):
        return False
    first, last = (_index_at(value.type, edge - start, layout) for edge in (0, len(window) - 1))
    return all(
        _copy_bytes(value.args[index], start + layout.offset_of(value.type, index), window, layout)
        for index in range(max(first, 0), last + 1)
    )
