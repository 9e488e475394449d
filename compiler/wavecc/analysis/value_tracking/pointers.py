"""The object that a pointer points into, its offset there, and what is known of that object."""

from collections.abc import Iterator

from wavecc.analysis.effects import returned_argument
from wavecc.analysis.pattern_match import constant_bits
from wavecc.analysis.value_tracking.annotations import promise, promised_number
from wavecc.ir.instructions import Argument, Instruction
from wavecc.ir.integers import signed
from wavecc.ir.layout import DataLayout
from wavecc.ir.module import Function, Global
from wavecc.ir.types import (
    ArrayType,
    PointerType,
    StructType,
    Type,
    VectorType,
    element_type,
    scalar_width,
)
from wavecc.ir.values import Value

MOST_STEPS = 32
INVARIANT_GROUP_OPS = frozenset({"launder_invariant_group", "strip_invariant_group"})


def source_type(value: Value) -> Type:
    """What a getelementptr, instruction or constant, indexes."""
    found: Type = getattr(value, "source_type")  # noqa: B009
    return found


def index_width(pointer: Value, layout: DataLayout) -> int:
    scalar = pointer.type.scalar
    assert isinstance(scalar, PointerType)
    return layout.index_bits(scalar.address_space)


def gep_terms(gep: Value, layout: DataLayout) -> Iterator[tuple[Value | None, int | None]]:
    """The summands of a getelementptr's offset: an index and its stride, or no index and a field's offset.

    A stride that is not known at compile time is None.
    """
    outer: Type = ArrayType(0, source_type(gep))
    for index in gep.args[1:]:
        field = (constant_bits(index) or 0) if isinstance(outer, StructType) else 0
        inner = element_type(outer, field)
        if isinstance(outer, StructType):
            yield (None, layout.offset_of(outer, field)) if outer.has_fixed_size else (index, None)
        else:
            yield index, layout.offset_of(outer, 1) if inner.has_fixed_size else None
        outer = inner


def constant_offset(gep: Value, layout: DataLayout) -> int | None:
    total = 0
    for index, stride in gep_terms(gep, layout):
        bits = 1 if index is None else constant_bits(index)
        if bits is None or (stride is None and bits):
            return None
        total += (stride or 0) * (1 if index is None else signed(scalar_width(index.type), bits))
    return total


def strip_offsets(pointer: Value, layout: DataLayout, inbounds_only: bool) -> tuple[Value, int]:
    """A base and a signed constant offset."""
    width = index_width(pointer, layout)
    total = 0
    for _ in range(MOST_STEPS):
        if pointer.op == "getelementptr":
            offset = None if inbounds_only and "inbounds" not in pointer.flags else constant_offset(pointer, layout)
            if offset is None:
                break
            pointer, total = pointer.args[0], total + offset
        elif pointer.op == "addrspacecast":
            pointer = pointer.args[0]
        elif same := _same_address(pointer):
            pointer = same
        else:
            break
    return pointer, signed(width, total % (1 << width))


def _same_address(pointer: Value) -> Value | None:
    if isinstance(pointer, Global):
        return pointer.initializer if "alias" in pointer.keywords and not pointer.is_interposable else None
    if pointer.op == "bitcast" and pointer.args[0].type is pointer.type:
        return pointer.args[0]
    return returned_argument(pointer)


def underlying_object(pointer: Value) -> Value:
    for _ in range(MOST_STEPS):
        derived = pointer.op in ("getelementptr", "addrspacecast", "ptrmask") or pointer.op in INVARIANT_GROUP_OPS
        if derived or (pointer.op == "phi" and len(pointer.args) == 1):
            pointer = pointer.args[0]
        elif same := _same_address(pointer):
            pointer = same
        else:
            break
    return pointer


def is_variable(value: Value) -> bool:
    return isinstance(value, Global) and not isinstance(value, Function) and not value.is_alias


def is_byval(value: Value) -> bool:
    return isinstance(value, Argument) and "byval" in value.attributes


def least_size(base: Value, function: Function) -> int:
    """How many bytes a variable, an alloca or a byval argument surely has."""
    layout = function.module.layout
    if isinstance(base, Instruction) and base.op == "alloca":
        if not base.source_type.has_fixed_size and not isinstance(base.source_type, VectorType):
            return 0
        return layout.alloc_size(base.source_type) * (constant_bits(base.args[0]) or 0)
    if isinstance(base, Global) and is_variable(base) and base.value_type.has_fixed_size:
        return 0 if "extern_weak" in base.keywords else layout.alloc_size(base.value_type)
    if is_byval(base):
        type = function.module.type_named(promise(base, "byval") or "")
        return layout.alloc_size(type) if type.has_fixed_size else 0
    return 0


def alignment(pointer: Value, layout: DataLayout) -> int:
    if isinstance(pointer, Function):
        kind, bits = layout.function_pointer_alignment[:1], layout.function_pointer_alignment[1:]
        return max(int(bits or 0) // 8, pointer.align if kind == "n" else 0, 1)
    if isinstance(pointer, Global):
        natural = is_variable(pointer) and pointer.value_type.has_fixed_size
        return pointer.align or (layout.alignment(pointer.value_type) if natural else 1)
    if isinstance(pointer, Instruction) and pointer.op == "alloca":
        return pointer.align or 1
    return promised_number(pointer, "align") or 1
