"""The instructions whose result depends only on their operands: arithmetic, casts, vectors and addresses."""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import repeat

from wavecc.abi import spaces
from wavecc.check.interpreter.encoding import filled, regroup
from wavecc.check.interpreter.float_results import RULES
from wavecc.check.interpreter.floats import FloatOperation, flagged_value, float_meaning
from wavecc.check.interpreter.integers import Meaning, integer_meaning
from wavecc.check.interpreter.values import POISON, SINK, UNDEF, Datum, Placed, Poison, Scalar
from wavecc.emulator.memory import MASK32, PRIVATE_APERTURE, SHARED_APERTURE
from wavecc.ir import integers
from wavecc.ir.attributes import NO_ATTRIBUTES
from wavecc.ir.constants import Const, ConstExpr
from wavecc.ir.instructions import Instruction
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import (
    VOID,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
    element_count,
    element_type,
)
from wavecc.ir.values import NO_FLAGS, Value

_APERTURES = {spaces.LOCAL: SHARED_APERTURE, spaces.PRIVATE: PRIVATE_APERTURE}
_IDENTITIES = frozenset(
    {"expect", "ssa_copy", "arithmetic_fence", "launder_invariant_group", "strip_invariant_group"}
    | {f"amdgcn_{name}" for name in ("wqm", "softwqm", "strict_wqm", "set_inactive")}
)


class Computed(Instruction):
    """An operation that the IR lacks, and which brings its own meaning."""

    def __init__(self, type: Type, args: Sequence[Value], meaning: Meaning) -> None:
        super().__init__("computed", type, args)
        self.meaning = meaning


def elementwise(meaning: Meaning, value: Value) -> Meaning:
    """Applies an operation on scalars to vectors. A scalar operand among them goes to every element."""
    are_vectors = [isinstance(arg.type, VectorType) for arg in value.args]
    if not any(are_vectors):
        return meaning
    if isinstance(value.type, StructType):
        return lambda *operands: list(zip(*map(meaning, *operands), strict=True))
    if all(are_vectors):
        return lambda *operands: list(map(meaning, *operands))
    return lambda *operands: list(
        map(
            meaning,
            *(each if is_vector else repeat(each) for each, is_vector in zip(operands, are_vectors, strict=True)),
        )
    )


def each_scalar(meaning: Meaning, value: Datum) -> Datum:
    return [each_scalar(meaning, member) for member in value] if isinstance(value, list | tuple) else meaning(value)


def address_space(type: Type) -> int:
    assert isinstance(type.scalar, PointerType)
    return type.scalar.address_space


def _extract(vector: Sequence[Scalar], index: Scalar) -> Scalar:
    return vector[index] if isinstance(index, int) and index < len(vector) else POISON


def _insert(vector: Sequence[Scalar], element: Scalar, index: Scalar) -> Datum:
    if not isinstance(index, int) or index >= len(vector):
        return [POISON] * len(vector)
    return [*vector[:index], element, *vector[index + 1 :]]


def _shuffle(first: Sequence[Scalar], second: Sequence[Scalar], mask: Sequence[Scalar]) -> Datum:
    both = [*first, *second]
    return [both[index] if isinstance(index, int) else POISON for index in mask]


_ON_VECTORS: dict[str, Meaning] = {
    "extractelement": _extract,
    "insertelement": _insert,
    "shufflevector": _shuffle,
    "vector_reverse": lambda vector: vector[::-1],
    "vector_insert": lambda vector, part, at: [*vector[:at], *part, *vector[at + len(part) :]],
}


def _insert_member(indices: Sequence[int], aggregate: Datum, member: Datum) -> Datum:
    if not indices:
        return member
    index = indices[0]
    return [*aggregate[:index], _insert_member(indices[1:], aggregate[index], member), *aggregate[index + 1 :]]


def _select(value: Value) -> Meaning:
    is_vector = isinstance(value.args[0].type, VectorType)
    poison = POISON if is_vector else filled(value.type, POISON)

    def select(condition: Scalar, if_true: Datum, if_false: Datum) -> Datum:
        return if_true if condition == 1 else if_false if condition == 0 else poison

    return elementwise(select, value) if is_vector else select


def _bitcast(source: Type, result: Type, layout: DataLayout) -> Meaning:
    width, new_width = layout.size_in_bits(source.scalar), layout.size_in_bits(result.scalar)

    def bitcast(value: Datum) -> Datum:
        parts = regroup(value if isinstance(source, VectorType) else [value], width, new_width)
        return parts if isinstance(result, VectorType) else parts[0]

    return bitcast


def high_address_bits(value: Value) -> int:
    """What makes a whole address of a 32-bit constant pointer."""
    attributes = value.function.attributes if isinstance(value, Instruction) else NO_ATTRIBUTES
    return int(attributes.get("amdgpu-32bit-address-high-bits", "0"), 0) % (1 << 32) << 32


def _cast_space(source: int, result: int, high: int, pointer: Scalar) -> Scalar:
    if not isinstance(pointer, int):
        return pointer if isinstance(pointer, Placed) else POISON
    if result == spaces.BUFFER_POINTER:
        return pointer << 32 if source == spaces.BUFFER_RESOURCE else POISON
    if source in _APERTURES:
        return POISON if result != spaces.FLAT else 0 if pointer == MASK32 else _APERTURES[source] | pointer
    if result in _APERTURES:
        return MASK32 if pointer == 0 else pointer & MASK32 if pointer & ~MASK32 == _APERTURES[result] else POISON
    if source == spaces.FLAT and pointer & ~MASK32 in _APERTURES.values():
        return POISON
    if result == spaces.CONSTANT_32BIT:
        return pointer & MASK32 if pointer & ~MASK32 == high else POISON
    return pointer | high if source == spaces.CONSTANT_32BIT else pointer


def _element_pointer(value: Instruction | ConstExpr, layout: DataLayout) -> Meaning:
    width, type = layout.index_bits(address_space(value.type)), value.source_type
    assert type is not None
    # For each index: its width, the bytes that it counts, and a struct field's offset.
    terms = []
    for position, index in enumerate(value.args[1:]):
        offset = 0
        if position:
            constant = index.args[0] if index.op == "aggregate" else index
            field = constant.bits if isinstance(type, StructType) and isinstance(constant, Const) else 0
            offset, type = layout.offset_of(type, field), element_type(type, field)
        terms.append((layout.size_in_bits(index.type.scalar), 0 if offset else layout.alloc_size(type), offset))
    is_signed, is_unsigned = not value.flags.isdisjoint(("inbounds", "nusw")), "nuw" in value.flags

    def element_pointer(pointer: Scalar, *indices: Scalar) -> Scalar:
        if isinstance(pointer, Placed) and pointer.allocation is SINK:
            return pointer
        total = 0
        for index, (index_width, stride, offset) in zip(indices, terms, strict=True):
            if not isinstance(index, int):
                return POISON
            term = integers.signed(index_width, index) * stride + offset
            total += term
            if (is_unsigned and term < 0) or (is_signed and max(term, ~term, total, ~total) >> (width - 1)):
                return POISON
        if isinstance(pointer, Placed):
            moved = integers.signed(width, integers.wrap(width, pointer.offset + total))
            in_bounds = "inbounds" not in value.flags or 0 <= moved <= pointer.allocation.size
            return Placed(pointer.allocation, moved) if in_bounds else POISON
        if not isinstance(pointer, int):
            return POISON
        above, own = divmod(pointer, 1 << width)  # a buffer pointer has its descriptor there
        if (is_signed or is_unsigned) and (own + total) >> width:
            return POISON
        return above << width | integers.wrap(width, own + total)

    return element_pointer


def _compare_pointers(op: str, compare: Meaning, a: Scalar, b: Scalar) -> Datum:
    if isinstance(a, Placed) and isinstance(b, Placed) and a.allocation is b.allocation is not SINK:
        ordered = op in ("icmp_eq", "icmp_ne") or min(a.offset, b.offset) >= 0
        return compare(a.offset & MASK32, b.offset & MASK32) if ordered else POISON
    return compare(a, b)


def _reduction(value: Value, layout: DataLayout) -> Meaning | None:
    name, scalar = value.op.removeprefix("vector_reduce_"), value.type
    if not isinstance(scalar, FloatType):
        width = layout.size_in_bits(scalar)
        step = integer_meaning(name, NO_FLAGS, width, width)
        return step and partial(reduce, step)
    rule = RULES[{"fmin": "minnum", "fmax": "maxnum", "fminimum": "minimum", "fmaximum": "maximum"}.get(name, name)]
    # Denormals may be flushed in any step, whatever the mode.
    combine = FloatOperation(partial(rule, scalar), [scalar] * 2, scalar, value.flags, frozenset([scalar]))
    if len(value.args) == 1:
        return partial(reduce, combine)
    return None if "reassoc" in value.flags else lambda start, vector: reduce(combine, vector, start)


def _scalar_meaning(value: Instruction | ConstExpr, layout: DataLayout, contracts: bool) -> Meaning | None:
    op, source = value.op, value.args[0].type
    if op == "getelementptr":
        return _element_pointer(value, layout)
    if op in ("addrspacecast", "amdgcn_addrspacecast_nonnull"):
        return partial(_cast_space, address_space(source), address_space(value.type), high_address_bits(value))
    if isinstance(value, Instruction) and (meaning := float_meaning(value, contracts)):
        return meaning
    if not isinstance(source.scalar, IntType | PointerType) or value.type is VOID:
        return None
    width = layout.size_in_bits(source.scalar)
    result_width = width if isinstance(value.type, StructType) else layout.size_in_bits(value.type.scalar)
    if op == "ptrmask":
        above = (1 << width) - (1 << layout.index_bits(address_space(source)))
        return lambda pointer, mask: pointer & (mask | above) if type(pointer) is type(mask) is int else POISON
    if op in ("ptrtoint", "ptrtoaddr", "inttoptr"):
        op = "trunc" if result_width < width else "zext"
    meaning = integer_meaning(op, value.flags, width, result_width)
    if meaning and op.startswith("icmp") and isinstance(source.scalar, PointerType):
        return partial(_compare_pointers, op, meaning)
    return meaning


def pure_meaning(value: Instruction | ConstExpr, layout: DataLayout, contracts: bool = False) -> Meaning | None:
    """The operation on its operands' values, if that is all that it needs."""
    op = value.op
    if isinstance(value, Computed):
        return value.meaning
    if op in _IDENTITIES:
        return lambda operand, *_: operand
    if op in _ON_VECTORS:
        return _ON_VECTORS[op]
    if op == "vector_extract":
        return lambda vector, at: vector[at : at + element_count(value.type)]
    if op == "stepvector":
        return lambda: list(range(element_count(value.type)))
    if op == "bitcast":
        return _bitcast(value.args[0].type, value.type, layout)
    if op == "freeze":
        return partial(each_scalar, lambda scalar: UNDEF if isinstance(scalar, Poison) else scalar)
    if op.startswith("vector_reduce_"):
        return _reduction(value, layout)
    if isinstance(value, Instruction):
        if op == "extractvalue":
            return lambda aggregate: reduce(lambda member, index: member[index], value.indices, aggregate)
        if op == "insertvalue":
            return partial(_insert_member, value.indices)
        if op == "select":
            select, flagged = _select(value), flagged_value(value)
            return (lambda *operands: each_scalar(flagged, select(*operands))) if flagged else select
    meaning = _scalar_meaning(value, layout, contracts) if value.args else None
    return meaning and elementwise(meaning, value)
