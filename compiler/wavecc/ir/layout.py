"""Sizes, alignments and offsets of types under a `target datalayout` string."""

from wavecc.errors import UnsupportedError
from wavecc.ir.types import ArrayType, FloatType, IntType, PointerType, StructType, Type, VectorType

_DEFAULTS = "i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0-p:64:64"


class DataLayout:
    """Sizes are in bytes unless the name says bits. A scalable vector counts as if vscale were 1."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.big_endian = False
        self.alloca_address_space = 0
        self.program_address_space = 0
        self.non_integral: frozenset[int] = frozenset()
        self.function_pointer_alignment = ""  # as written after the `F`
        self._pointers: dict[int, tuple[int, int, int]] = {}
        self._alignments: dict[str, dict[int, int]] = {kind: {} for kind in "ifva"}
        self._sizes: dict[Type, int] = {}
        self._structs: dict[StructType, tuple[list[int], int, int]] = {}
        for specification in filter(None, f"{_DEFAULTS}-{text}".split("-")):
            self._read(*specification.split(":"))

    def _read(self, head: str, *fields: str) -> None:
        kind, number = head[0], head[1:]
        if head == "ni":
            self.non_integral = frozenset(map(int, fields))
        elif kind in "eE":
            self.big_endian = kind == "E"
        elif kind == "A":
            self.alloca_address_space = int(number)
        elif kind == "P":
            self.program_address_space = int(number)
        elif kind == "F":
            self.function_pointer_alignment = number
        elif kind == "p":
            index_bits = fields[3] if len(fields) > 3 else fields[0]
            self._pointers[int(number.lstrip("ue") or 0)] = int(fields[0]), int(fields[1]) // 8, int(index_bits)
        elif kind in self._alignments:
            self._alignments[kind][int(number or 0)] = max(int(fields[0]) // 8, 1)

    def _pointer(self, address_space: int) -> tuple[int, int, int]:
        return self._pointers.get(address_space) or self._pointers[0]

    def pointer_bits(self, address_space: int) -> int:
        return self._pointer(address_space)[0]

    def index_bits(self, address_space: int) -> int:
        """The width of the offsets that getelementptr adds."""
        return self._pointer(address_space)[2]

    def size_in_bits(self, type: Type) -> int:
        if isinstance(type, IntType | FloatType):
            return type.width
        if isinstance(type, PointerType):
            return self.pointer_bits(type.address_space)
        if isinstance(type, VectorType):
            return type.count * self.size_in_bits(type.element)
        if isinstance(type, ArrayType):
            return type.count * self.alloc_size(type.element) * 8
        if isinstance(type, StructType):
            return self._struct(type)[1] * 8
        raise UnsupportedError(f"the type {type} has no known size")

    def store_size(self, type: Type) -> int:
        """The bytes that a load or store touches."""
        return (self.size_in_bits(type) + 7) // 8

    def alloc_size(self, type: Type) -> int:
        """The distance between neighbours in an array."""
        if type not in self._sizes:
            self._sizes[type] = align_up(self.store_size(type), self.alignment(type))
        return self._sizes[type]

    def alignment(self, type: Type) -> int:
        """The ABI alignment."""
        if isinstance(type, IntType):
            known = self._alignments["i"]
            return known[min((width for width in known if width >= type.width), default=max(known))]
        if isinstance(type, PointerType):
            return self._pointer(type.address_space)[1]
        if isinstance(type, ArrayType):
            return self.alignment(type.element)
        if isinstance(type, StructType):
            return 1 if type.packed else max(self._struct(type)[2], self._alignments["a"][0])
        natural = 1 << (self.store_size(type) - 1).bit_length()
        return self._alignments["v" if isinstance(type, VectorType) else "f"].get(self.size_in_bits(type), natural)

    def offset_of(self, type: Type, index: int) -> int:
        """Where a member of a struct, array or vector starts, as getelementptr counts."""
        if isinstance(type, StructType):
            return self._struct(type)[0][index]
        assert isinstance(type, ArrayType | VectorType), type
        return index * (self.alloc_size if isinstance(type, ArrayType) else self.store_size)(type.element)

    def _struct(self, type: StructType) -> tuple[list[int], int, int]:
        """Field offsets, size and alignment."""
        if type not in self._structs:
            offsets, end, largest = [], 0, 1
            for field in type.fields:
                alignment = 1 if type.packed else self.alignment(field)
                offsets.append(align_up(end, alignment))
                end = offsets[-1] + self.alloc_size(field)
                largest = max(largest, alignment)
            self._structs[type] = offsets, align_up(end, largest), largest
        return self._structs[type]


def align_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment
