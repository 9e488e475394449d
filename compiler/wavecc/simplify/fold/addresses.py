"""What is known of an address before the linker has placed anything."""

from collections.abc import Sequence

from wavecc.ir.constants import Const, ConstExpr, splat_element
from wavecc.ir.instructions import Instruction
from wavecc.ir.integers import signed, wrap
from wavecc.ir.layout import DataLayout
from wavecc.ir.module import Function, Global
from wavecc.ir.types import IntType, PointerType, StructType, Type, element_type
from wavecc.ir.values import Value


def address_space(type: Type) -> int:
    assert isinstance(type.scalar, PointerType), type
    return type.scalar.address_space


def index_type(pointer: Type, layout: DataLayout) -> IntType:
    return IntType(layout.index_bits(address_space(pointer)))


def indexed_offset(source_type: Type, indices: Sequence[Value], layout: DataLayout) -> int | None:
    """The bytes that a getelementptr adds, unwrapped, if its indices are plain numbers or splats of them."""
    offset, type = 0, source_type
    for position, value in enumerate(indices):
        index = splat_element(value)
        if not isinstance(index, Const):
            return None
        if index.bits and not type.has_fixed_size:
            return None
        if position == 0:
            offset = index.bits and index.signed * layout.alloc_size(type)
        else:
            offset += index.bits and layout.offset_of(type, index.signed)
            type = element_type(type, index.bits if isinstance(type, StructType) else 0)
    return offset


def base_and_offset(pointer: Value, layout: DataLayout, inbounds_only: bool = False) -> tuple[Value, int]:
    """What is left of a pointer without constant offsets and aliases, and the signed sum of those offsets."""
    width = index_type(pointer.type, layout).width
    total = 0
    seen = set()  # unreachable code may have cycles
    while pointer not in seen:
        seen.add(pointer)
        if isinstance(pointer, Global) and "alias" in pointer.keywords and not pointer.is_interposable:
            pointer = pointer.initializer or pointer
        elif pointer.op == "getelementptr" and (not inbounds_only or "inbounds" in pointer.flags):
            assert isinstance(pointer, Instruction | ConstExpr) and pointer.source_type is not None
            offset = indexed_offset(pointer.source_type, pointer.args[1:], layout)
            if offset is not None:
                pointer, total = pointer.args[0], total + offset
    return pointer, signed(width, wrap(width, total))


def known_alignment(symbol: Global, layout: DataLayout) -> int:
    if isinstance(symbol, Function):
        kind, stated = layout.function_pointer_alignment[:1], int(layout.function_pointer_alignment[1:] or 8) // 8
        return max(stated, symbol.align if kind == "n" else 1)
    if symbol.is_alias or not (symbol.align or symbol.value_type.has_fixed_size):
        return 1
    return symbol.align or layout.alignment(symbol.value_type)


def is_never_null(symbol: Value) -> bool:
    if symbol.op == "blockaddress":
        return True
    if not isinstance(symbol, Global):
        return False
    return not (symbol.is_alias or "extern_weak" in symbol.keywords or symbol.type.address_space)


def has_unique_address(symbol: Value, layout: DataLayout) -> bool:
    """Whether no other global can share the address, by merging, interposition or being empty."""
    if not isinstance(symbol, Global) or symbol.is_alias or symbol.is_interposable:
        return False
    if isinstance(symbol, Function):
        return "unnamed_addr" not in symbol.qualifiers.split()
    if "unnamed_addr" in symbol.keywords or not symbol.value_type.has_fixed_size:
        return False
    return layout.size_in_bits(symbol.value_type) > 0


def known_low_bits(number: Value, layout: DataLayout) -> tuple[int, int]:
    """For an address as an integer: a mask of the bits that alignment fixes, and their values."""
    if number.op in ("ptrtoint", "ptrtoaddr") and isinstance(number.type, IntType):
        base, offset = base_and_offset(number.args[0], layout)
        if isinstance(base, Global):
            mask = known_alignment(base, layout) - 1 & number.type.mask
            return mask, offset & mask
    return 0, 0
