"""The calling conventions: which register or stack slot holds each part of each argument and result."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

from wavecc.abi.spaces import BUFFER_POINTER
from wavecc.errors import UnsupportedError
from wavecc.ir.attributes import NO_ATTRIBUTES, Attributes
from wavecc.ir.layout import DataLayout, align_up
from wavecc.ir.module import Function, Module
from wavecc.ir.types import (
    BFLOAT,
    I1,
    I32,
    VOID,
    ArrayType,
    FloatType,
    PointerType,
    StructType,
    Type,
    VectorType,
    element_count,
    element_type,
)
from wavecc.isa.processors import Target
from wavecc.isa.registers import FIRST_AGPR, FIRST_VGPR

KERNELS = frozenset({"amdgpu_kernel", "spir_kernel"})
SHADERS = frozenset(f"amdgpu_{stage}" for stage in ("ps", "vs", "cs", "gs", "hs", "es", "ls"))
COMPUTE = KERNELS | {"amdgpu_cs"}
CALLABLES = frozenset({"", "ccc", "fastcc", "coldcc", "amdgpu_gfx"})
WORKITEM_IDS = FIRST_VGPR + 31  # a callable function receives all three here, ten bits each
SHADER_SGPRS, SHADER_VGPRS = 44, 136
PIXEL_INPUTS = 16


def is_entry(function: Function) -> bool:
    return function.calling_convention in KERNELS | SHADERS


def callee_saved(convention: str) -> frozenset[int]:
    """From v40 and from s48 up, runs of eight registers are in turn preserved and not. So are all from a32 up."""
    vgprs = [FIRST_VGPR + number for number in range(40, 256) if number & 8]
    vgprs += range(FIRST_AGPR + 32, FIRST_AGPR + 256)
    if convention == "amdgpu_gfx":
        return frozenset([*range(4, 32), *range(64, 106), *vgprs])
    return frozenset([*range(30, 40), *(number for number in range(48, 104) if not number & 8), 104, 105, *vgprs])


class Member(NamedTuple):
    """A scalar or a vector within a value."""

    type: Type
    offset: int  # in memory


def members(type: Type, layout: DataLayout, offset: int = 0) -> Iterator[Member]:
    if isinstance(type, StructType | ArrayType):
        for index in range(element_count(type)):
            yield from members(element_type(type, index), layout, offset + layout.offset_of(type, index))
    elif type is not VOID:
        yield Member(type, offset)


class Part(NamedTuple):
    """What one register carries: `width` bits, from bit `start` of a member."""

    member: int
    start: int
    width: int
    is_float: bool
    widened: Type | None = None  # a 16-bit format that travels converted to float
    register: int | None = None
    stack_offset: int | None = None  # with neither place, the part is not passed at all


class Parameter(NamedTuple):
    type: Type
    attributes: Attributes
    # A struct that is passed by value takes this much of the stack, and the argument is its address.
    copied_bytes: int = 0


def parameters_of(signature: Sequence[tuple[Type, Attributes]], module: Module, is_indirect: bool) -> list[Parameter]:
    """`is_indirect` says that the result goes through memory, whose address comes first."""
    parameters = [Parameter(I32, NO_ATTRIBUTES)] * is_indirect
    for type, attributes in signature:
        copied = module.layout.alloc_size(module.type_named(attributes["byval"])) if "byval" in attributes else 0
        parameters.append(Parameter(type, attributes, copied))
    return parameters


class Convention:
    """Places one signature.

    Before GFX8, llc's SelectionDAG passes a half as a float and its GlobalISel as 16 bits: `widens_halves` chooses.
    """

    def __init__(self, name: str, target: Target, layout: DataLayout, widens_halves: bool) -> None:
        if name not in SHADERS | CALLABLES:
            raise UnsupportedError(f"the calling convention {name}")
        self.name = name
        self.layout = layout
        self.packs_halves = target.has("16-bit-insts")
        self.widens_halves = widens_halves and not self.packs_halves
        self.stack_bytes = 0

    def parts(self, type: Type) -> Iterator[Part]:
        for index, member in enumerate(members(type, self.layout)):
            scalar = member.type.scalar
            width, total = self.layout.size_in_bits(scalar), self.layout.size_in_bits(member.type)
            is_float = isinstance(scalar, FloatType) and width <= 32
            if isinstance(member.type, VectorType) and width == 16 and self.packs_halves:
                width, is_float = 32, is_float and scalar is not BFLOAT
            widened = scalar if is_float and width == 16 and self.widens_halves else None
            for element in range(0, total, width):
                end = min(element + width, total)
                starts = range(element, end, 32)
                # A buffer pointer travels as its descriptor and then its offset, which memory holds first.
                for start in [*starts[1:], element] if scalar is PointerType(BUFFER_POINTER) else starts:
                    yield Part(index, start, min(32, end - start), is_float, widened)

    def results(self, type: Type) -> list[Part] | None:
        """None if there are too many, so that they go through memory at an address that is passed first."""
        parts = list(self.parts(type))
        if self.name in SHADERS:
            sgprs, vgprs = count(), count(FIRST_VGPR)
            parts = [part._replace(register=next(vgprs if part.is_float else sgprs)) for part in parts]
            if next(sgprs) > SHADER_SGPRS or next(vgprs) > FIRST_VGPR + SHADER_VGPRS:
                raise UnsupportedError(f"a shader's result of type {type}, which is too large for its registers")
            return parts
        if len(parts) > (SHADER_VGPRS if self.name == "amdgpu_gfx" else 32):
            return None
        return [part._replace(register=FIRST_VGPR + index) for index, part in enumerate(parts)]

    def arguments(self, parameters: Sequence[Parameter], taken_sgprs: Collection[int]) -> list[list[Part]]:
        """A callable function's. A part with no register left takes a stack slot, as does an i1 under amdgpu_gfx."""
        is_graphics = self.name == "amdgpu_gfx"
        sgprs = (number for number in range(4 * is_graphics, 30) if number not in taken_sgprs)
        vgprs = iter(range(FIRST_VGPR, WORKITEM_IDS + is_graphics))
        placed = []
        for type, attributes, copied_bytes in parameters:
            if "byval" in attributes:
                offset = self._stack_slot(copied_bytes, int(attributes.get("align", "4")))
                placed.append([Part(0, 0, 32, False, stack_offset=offset)])
                continue
            free = vgprs if "inreg" not in attributes else sgprs if is_graphics else chain(sgprs, vgprs)
            flags = [is_graphics and member.type is I1 for member in members(type, self.layout)]
            registers = ((part, None if flags[part.member] else next(free, None)) for part in self.parts(type))
            placed.append([self._place(*pair) for pair in registers])
        return placed

    def _place(self, part: Part, register: int | None) -> Part:
        return part._replace(register=register, stack_offset=self._stack_slot(4, 4) if register is None else None)

    def _stack_slot(self, size: int, alignment: int) -> int:
        offset = align_up(self.stack_bytes, max(alignment, 4))
        self.stack_bytes = offset + max(size, 4)
        return offset

    def shader_arguments(self, function: Function, pixel_inputs: int, first_sgpr: int) -> list[list[Part]]:
        """In a pixel shader, only the inputs whose bit is set in `pixel_inputs` take registers."""
        numbers = self.pixel_input_numbers(function)
        # Without a used interpolation mode, the first is turned on anyway and takes v0 and v1.
        is_forced = self.name == "amdgpu_ps" and needs_interpolation_mode(pixel_inputs)
        sgprs, vgprs = count(first_sgpr), count(FIRST_VGPR + 2 * is_forced)
        placed = []
        for argument in function.arguments:
            free = sgprs if "inreg" in argument.attributes else vgprs
            row = []
            for part in self.parts(argument.type):
                number = numbers.get((argument.index, part.member))
                is_absent = number is not None and not pixel_inputs >> number & 1
                row.append(part if is_absent else part._replace(register=next(free)))
            placed.append(row)
        if next(sgprs) > SHADER_SGPRS or next(vgprs) > FIRST_VGPR + SHADER_VGPRS:
            raise UnsupportedError("more shader arguments than there are registers for")
        return placed

    def pixel_input_numbers(self, function: Function) -> dict[tuple[int, int], int]:
        """Which of the hardware's interpolated inputs each member of each argument is."""
        inputs = (
            (argument.index, index)
            for argument in function.arguments
            if self.name == "amdgpu_ps" and "inreg" not in argument.attributes
            for index, _ in enumerate(members(argument.type, self.layout))
        )
        return dict(zip(inputs, range(PIXEL_INPUTS), strict=False))


def needs_interpolation_mode(pixel_inputs: int) -> bool:
    """The hardware hangs without a perspective or linear mode, or with POS_W_FLOAT and no perspective mode."""
    return not pixel_inputs & 0x7F or (not pixel_inputs & 0xF and bool(pixel_inputs & 1 << 11))
