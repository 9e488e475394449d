"""What is known of an address before the linker has placed anything."""

from wavecc.analysis.value_tracking.pointers import alignment, strip_offsets
from wavecc.ir.layout import DataLayout
from wavecc.ir.module import Function, Global
from wavecc.ir.types import IntType, PointerType, Type
from wavecc.ir.values import Value


def address_space(type: Type) -> int:
    assert isinstance(type.scalar, PointerType), type
    return type.scalar.address_space


def index_type(pointer: Type, layout: DataLayout) -> IntType:
    return IntType(layout.index_bits(address_space(pointer)))


def base_and_offset(pointer: Value, layout: DataLayout, inbounds_only: bool = False) -> tuple[Value, int]:
    """A base in the same address space, since a cast may change an address's bits, and a signed offset."""
    base, offset = strip_offsets(pointer, layout, inbounds_only)
    return (base, offset) if base.type is pointer.type else (pointer, 0)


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
            mask = alignment(base, layout) - 1 & number.type.mask
            return mask, offset & mask
    return 0, 0
