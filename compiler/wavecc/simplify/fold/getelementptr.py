"""Folding address arithmetic into its canonical form: one byte offset from a base."""

from collections.abc import Sequence

from wavecc.analysis.value_tracking.pointers import constant_offset, is_variable
from wavecc.ir.constants import Const, Constant, ConstExpr, Poison, Undef, integer, is_zero, splat, splat_element
from wavecc.ir.integers import fits_signed, signed, wrap
from wavecc.ir.layout import DataLayout
from wavecc.ir.module import Global
from wavecc.ir.opcodes import CASTS, INTEGER_BINARY
from wavecc.ir.types import I8, I32, IntType, StructType, Type, VectorType, element_type, with_scalar
from wavecc.simplify.fold.addresses import address_space, index_type
from wavecc.simplify.fold.casts import fold_cast, pointer_as_number, resize
from wavecc.simplify.fold.elementwise import UNDEFINED, aggregate_if_known
from wavecc.simplify.fold.integer_arithmetic import fold_integer_binary


def fold_getelementptr(
    type: Type, source_type: Type, args: Sequence[Constant], flags: frozenset[str], layout: DataLayout
) -> Constant | None:
    base, *indices = args
    if base.type is type and all(map(is_zero, indices)):
        return base
    if any(isinstance(arg, Poison) for arg in args):
        return Poison(type)
    if isinstance(base, Undef):
        return Undef(type)
    is_sized = source_type.has_fixed_size
    if is_sized and base.type is type and len(indices) == 1 and layout.alloc_size(source_type) == 0:
        return base
    if all(is_zero(index) or isinstance(index, UNDEFINED) for index in indices):
        return _canonical(base if base.type is type else splat(type, base), layout)
    return _address(type, source_type, [_canonical(arg, layout) for arg in args], flags, layout) if is_sized else None


def _canonical(value: Constant, layout: DataLayout) -> Constant:
    """The expression folded with the data layout, which the parser does not have."""
    if not value.args:
        return value
    args = [_canonical(arg, layout) for arg in value.args]
    folded = None
    if value.op == "splat":
        folded = splat(value.type, args[0])
    elif value.op == "aggregate":
        folded = aggregate_if_known(value.type, args)
    elif value.op in CASTS:
        folded = fold_cast(value.op, value.type, args[0], layout)
    elif value.op in INTEGER_BINARY:
        folded = fold_integer_binary(value.op, args[0], args[1], layout)
    elif isinstance(value, ConstExpr) and value.source_type is not None:
        folded = _address(value.type, value.source_type, args, value.flags, layout)
    return folded or value


def _address(
    type: Type, source_type: Type, args: Sequence[Constant], flags: frozenset[str], layout: DataLayout
) -> Constant:
    base = args[0]
    indices = _canonical_indices(type, source_type, args[1:], layout)
    if all(map(is_zero, indices)) and not _has_inrange(flags):
        return base if base.type is type else splat(type, base)
    address = ConstExpr(type, (base, *indices), "getelementptr", flags, source_type)
    offset = None if isinstance(type, VectorType) or _has_inrange(flags) else constant_offset(address, layout)
    return address if offset is None else _at_offset(base, offset, flags, layout)


def _has_inrange(flags: frozenset[str]) -> bool:
    return any(flag.startswith("inrange") for flag in flags)


def _canonical_indices(type: Type, outer: Type, indices: Sequence[Constant], layout: DataLayout) -> list[Constant]:
    """A field's number is a scalar i32. Any other index has the index width, and is a vector if the result is."""
    result: list[Constant] = []
    for position, index in enumerate(indices):
        if position and isinstance(outer, StructType):
            field = splat_element(index)
            assert isinstance(field, Const)
            result.append(Const(I32, field.bits))
            outer = outer.fields[field.bits]
            continue
        if not isinstance(index.type, VectorType):
            index = splat(with_scalar(type, index.type), index)
        result.append(resize(index, with_scalar(type, index_type(type, layout)), layout, "sext") or index)
        if position:
            outer = element_type(outer, 0)
    return result


def _guarantees(flags: frozenset[str]) -> set[str]:
    return {*flags, "nusw"} if "inbounds" in flags else {*flags}


def _at_offset(base: Constant, offset: int, flags: frozenset[str], layout: DataLayout) -> Constant:
    offsets = index_type(base.type, layout)
    guarantees = _guarantees(flags)
    offset = signed(offsets.width, wrap(offsets.width, offset))
    inrange: set[str] = set()
    while base.op == "getelementptr" and (inner := constant_offset(base, layout)) is not None:
        inrange = inrange or {_shifted_range(flag, offset) for flag in base.flags if flag.startswith("inrange")}
        guarantees &= _guarantees(base.flags)
        base, offset = base.args[0], offset + inner
    if "inbounds" not in guarantees and not fits_signed(offsets.width, offset):
        guarantees.discard("nusw")
    offset = signed(offsets.width, wrap(offsets.width, offset))
    if address := _numeric_address(base, offset, layout):
        return address
    if offset == 0 and not inrange:
        return base
    if 0 <= offset <= _known_size(base, layout):
        guarantees |= {"inbounds", "nusw"}
    if "nusw" in guarantees and offset >= 0:
        guarantees.add("nuw")
    if "inbounds" in guarantees:
        guarantees.remove("nusw")
    return ConstExpr(base.type, (base, integer(offsets, offset)), "getelementptr", frozenset(guarantees | inrange), I8)


def _shifted_range(inrange: str, offset: int) -> str:
    start, end = map(int, inrange.removeprefix("inrange(").removesuffix(")").split(","))
    return f"inrange({start - offset}, {end - offset})"


def _numeric_address(base: Constant, offset: int, layout: DataLayout) -> Constant | None:
    """An offset from null or from a plain number is a plain number. Only the index bits of it change."""
    start = pointer_as_number(base, layout) if base.op == "inttoptr" else base
    if not isinstance(start, Const) or address_space(base.type) in layout.non_integral:
        return None
    mask = index_type(base.type, layout).mask
    address = Const(IntType(layout.size_in_bits(base.type)), start.bits & ~mask | start.bits + offset & mask)
    return fold_cast("inttoptr", base.type, address, layout)


def _known_size(base: Constant, layout: DataLayout) -> int:
    """The bytes that are sure to exist at a global variable, or -1."""
    if not isinstance(base, Global) or not is_variable(base) or "extern_weak" in base.keywords:
        return -1
    return (base.value_type.has_fixed_size and layout.store_size(base.value_type)) or -1
