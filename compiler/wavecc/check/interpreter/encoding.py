"""How the interpreter's values lie in memory and in registers."""

from collections.abc import Iterator, Sequence

from wavecc.check.interpreter.values import (
    POISON,
    SINK,
    STATED_POISON,
    UNDEF,
    Datum,
    Partial,
    Placed,
    Poison,
    Scalar,
    is_informative,
    join,
    known_bits,
    partial_bits,
    split,
    with_any_payload,
)
from wavecc.check.interpreter.world import Cell, from_cells, to_cells
from wavecc.errors import UnsupportedError
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import VOID, ArrayType, FloatType, StructType, Type, VectorType, element_count, element_type

MOST_MEMBERS = 1 << 20
_WIDTHS = (8, 16, 32, 64)


def member_values(type: Type, value: Datum) -> Iterator[tuple[Type, Sequence[Scalar]]]:
    """The scalars and vectors within a value, each as the type and the values of its elements."""
    if isinstance(type, StructType | ArrayType):
        for index, member in enumerate(value):
            yield from member_values(element_type(type, index), member)
    elif type is not VOID:
        yield type.scalar, value if isinstance(type, VectorType) else [value]


def filled(type: Type, scalar: Scalar, most_members: int = MOST_MEMBERS) -> Datum:
    if not isinstance(type, VectorType | ArrayType | StructType):
        return scalar
    count = element_count(type)
    if count > most_members:  # members may be empty, so the size in bytes is no bound
        raise UnsupportedError(f"a value of more than {MOST_MEMBERS} members")
    return [filled(element_type(type, index), scalar, most_members // count) for index in range(count)]


def is_known(value: Datum) -> bool:
    """Whether comparing with a value says something, or the IR itself says that it is poison."""
    if isinstance(value, list | tuple):
        return not value or any(map(is_known, value))
    if isinstance(value, Placed):
        return value.allocation is SINK
    if isinstance(value, Partial):
        return value.unknown > 0 and not (value.unknown.bit_length() == value.unknown.bit_count() in _WIDTHS)
    return isinstance(value, int) or value is STATED_POISON or is_informative(value, 1)


def regroup(parts: Sequence[Scalar], width: int, new_width: int) -> Sequence[Scalar]:
    """The same bits in pieces of another width."""
    if width % new_width == 0:
        return [piece for part in parts for piece in split(part, new_width, width // new_width)]
    if new_width % width == 0:
        count = new_width // width
        return [join(parts[start : start + count], width) for start in range(0, len(parts), count)]
    return split(join(parts, width), new_width, len(parts) * width // new_width)


class Codec:
    """Turns values of one type into bytes and back."""

    def __init__(self, type: Type, layout: DataLayout) -> None:
        self.type = type
        self.size = layout.store_size(type)
        self._members: list[tuple[int, Codec]] | None = None
        if isinstance(type, StructType | ArrayType):
            types = type.fields if isinstance(type, StructType) else (type.element,)
            codecs = {member: Codec(member, layout) for member in types}
            self._members = [
                (layout.offset_of(type, n), codecs[element_type(type, n)]) for n in range(element_count(type))
            ]
        else:
            self._width = layout.size_in_bits(type.scalar)
            self._count = type.count if isinstance(type, VectorType) else 1

    def offsets(self) -> Sequence[int]:
        """Of the bytes that are not padding."""
        if self._members is None:
            return range(self.size)
        return [start + offset for start, codec in self._members for offset in codec.offsets()]

    def encode(self, value: Datum, as_input: bool = False) -> Sequence[Cell]:
        """In an input, padding is zero and a NaN keeps its payload; in a store, they may be anything."""
        if self._members is not None:
            cells = list(to_cells(0 if as_input else UNDEF, 1)) * self.size
            for (offset, codec), member in zip(self._members, value, strict=True):
                cells[offset : offset + codec.size] = codec.encode(member, as_input)
            return cells
        elements, scalar = value if isinstance(self.type, VectorType) else [value], self.type.scalar
        if isinstance(scalar, FloatType) and not as_input:
            elements = [with_any_payload(scalar, element) for element in elements]
        if self._width % 8 == 0:
            return [cell for element in elements for cell in to_cells(element, self._width // 8)]
        total = self._width * self._count
        bits, unknown = known_bits(join(elements, self._width), total)
        padding = 0 if as_input else (1 << 8 * self.size) - (1 << total)
        return to_cells(partial_bits(bits, unknown | padding), self.size)

    def decode(self, cells: Sequence[Cell]) -> Datum:
        if self._members is not None:
            return [codec.decode(cells[offset : offset + codec.size]) for offset, codec in self._members]
        elements: Sequence[Scalar]
        if self._width % 8 == 0:
            step = self._width // 8
            elements = [from_cells(cells[start : start + step]) for start in range(0, self.size, step)]
        else:
            total, whole = self._width * self._count, from_cells(cells)
            bits, unknown = known_bits(whole, 8 * self.size)
            # Set padding bits show that no store of this type wrote here.
            whole = POISON if isinstance(whole, Poison) or bits >> total else partial_bits(bits, unknown % (1 << total))
            elements = split(whole, self._width, self._count)
        return elements if isinstance(self.type, VectorType) else elements[0]
