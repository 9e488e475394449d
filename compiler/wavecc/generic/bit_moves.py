"""What the opcodes mean that only move bits: constants, casts, and the parts of values. A vector is its bits."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from wavecc.errors import CompileError
from wavecc.generic.syntax import Body, Statement
from wavecc.ir.float_bits import from_python
from wavecc.ir.float_text import read_float
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import FLOAT_TYPES, VectorType

T = TypeVar("T")

_SAME_BITS = ("COPY", "G_BITCAST", "G_ASSERT_ZEXT", "G_ASSERT_SEXT", "G_ASSERT_ALIGN", "G_WAVE_BOUNDED")
_RESIZING = {"G_TRUNC": "anyext", "G_ANYEXT": "anyext", "G_SEXT": "sext"}
_RESIZING |= dict.fromkeys(("G_ZEXT", "G_PTRTOINT", "G_INTTOPTR"), "zext")
_JOINING = ("G_MERGE_VALUES", "G_BUILD_VECTOR", "G_CONCAT_VECTORS", "G_BUILD_VECTOR_TRUNC", "G_WAVE_CONCAT")
_OTHERS = ("G_CONSTANT", "G_FCONSTANT", "G_IMPLICIT_DEF", "G_EXTRACT", "G_INSERT", "G_UNMERGE_VALUES", "G_SEXT_INREG")
BIT_MOVES = frozenset({*_SAME_BITS, *_RESIZING, *_JOINING, *_OTHERS, "G_SHUFFLE_VECTOR", "G_SPLAT_VECTOR"})


class Bits(Protocol[T]):
    """Whatever stands for values: nodes, numbers or IR. An extension to a smaller width truncates."""

    def const(self, number: int, width: int, /) -> T: ...
    def undef(self, width: int, /) -> T: ...
    def slice(self, value: T, offset: int, width: int, /) -> T: ...
    def concat(self, parts: Sequence[T], /) -> T: ...
    def zext(self, value: T, width: int, /) -> T: ...
    def sext(self, value: T, width: int, /) -> T: ...
    def anyext(self, value: T, width: int, /) -> T: ...


def move_bits(bits: Bits[T], statement: Statement, values: Sequence[T], body: Body, layout: DataLayout) -> list[T]:
    """The results of one of `BIT_MOVES`, from its register operands."""
    opcode, last = statement.opcode, (statement.operands or [""])[-1]
    types = [body.type_of(name) for name in (statement.results[0], *statement.values)]
    width, *widths = map(layout.size_in_bits, types)
    size, *sizes = (layout.size_in_bits(type.scalar) for type in types)

    def require(condition: bool) -> None:
        if not condition:
            raise CompileError(f"the types and operands of {opcode} do not fit together")

    def elements(index: int) -> list[T]:
        return [bits.slice(values[index], start, sizes[index]) for start in range(0, widths[index], sizes[index])]

    if opcode == "G_IMPLICIT_DEF":
        return [bits.undef(width)]
    if opcode in ("G_CONSTANT", "G_FCONSTANT"):
        return [bits.const(_constant(last), width)]
    require(len(values) >= 1)
    if opcode in _SAME_BITS:
        require(widths == [width])
        return list(values)
    if opcode in _RESIZING:
        require(widths[0] // sizes[0] == width // size)
        return [bits.concat([getattr(bits, _RESIZING[opcode])(each, size) for each in elements(0)])]
    if opcode in _JOINING:
        if opcode == "G_BUILD_VECTOR_TRUNC":
            values, widths = [bits.anyext(value, size) for value in values], [size] * len(values)
        require(sum(widths) == width)
        return [bits.concat(values)]
    if opcode == "G_UNMERGE_VALUES":
        require(width * len(statement.results) == widths[0])
        return [bits.slice(values[0], start, width) for start in range(0, widths[0], width)]
    if opcode == "G_SPLAT_VECTOR":
        require(isinstance(types[0], VectorType))
        return [bits.concat([bits.anyext(values[0], size)] * (width // size))]
    if opcode == "G_SHUFFLE_VECTOR":
        both, mask = elements(0) + elements(1), last.removeprefix("shufflemask(").rstrip(")").replace(",", " ").split()
        require(len(mask) * size == width and all(each == "undef" or int(each) < len(both) for each in mask))
        return [bits.concat([both[int(each)] if each.isdigit() else bits.undef(size) for each in mask])]
    number = int(last)
    if opcode == "G_SEXT_INREG":
        require(0 < number <= size and widths == [width])
        return [bits.concat([bits.sext(bits.slice(each, 0, number), size) for each in elements(0)])]
    if opcode == "G_EXTRACT":
        require(0 <= number <= widths[0] - width)
        return [bits.slice(values[0], number, width)]
    end = number + widths[-1]
    require(len(values) == 2 and 0 <= number < end <= width == widths[0])
    below = [bits.slice(values[0], 0, number)] if number else []
    return [bits.concat([*below, values[1], *([bits.slice(values[0], end, width - end)] if end < width else [])])]


def _constant(text: str) -> int:
    type, spelling = text.split()
    if format := next((each for each in FLOAT_TYPES if each.text == type), None):
        return read_float(format, spelling) if spelling.startswith("0x") else from_python(format, float(spelling))
    return int({"true": "1", "false": "0"}.get(spelling, spelling))
