"""The instructions that make addresses: getelementptr, addrspacecast and the names of globals."""

from wavecc.abi.spaces import (
    BUFFER_POINTER,
    BUFFER_RESOURCE,
    CONSTANT,
    CONSTANT_32BIT,
    FLAT,
    GLOBAL,
    LAST_DEFINED,
    LOCAL,
    PRIVATE,
    REGION,
    null_address,
    space_of,
)
from wavecc.asm.symbols import binds_locally, symbol
from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.guards import fits_signed, fits_unsigned
from wavecc.graph.nodes import SCALAR, Node
from wavecc.ir.constants import Const, splat_element
from wavecc.ir.instructions import Instruction
from wavecc.ir.integers import signed
from wavecc.ir.module import Global
from wavecc.ir.types import ArrayType, StructType, Type, element_type
from wavecc.ir.values import NO_FLAGS
from wavecc.lower.memory.access import Access, load, underlying_object, widened
from wavecc.mir.operands import Symbol
from wavecc.translate.launch_inputs import hidden_argument
from wavecc.translate.translator import Elements, Translator

_POINTER = frozenset({"pointer"})  # on an addition whose first operand is the pointer
_INBOUNDS = frozenset({"inbounds"})
_WIDE_SPACES = (FLAT, GLOBAL, CONSTANT)
_APERTURES = {PRIVATE: "private_base", LOCAL: "shared_base"}


def translate_offset(t: Translator, gep: Instruction) -> Elements:
    """Constants are gathered in a last addition, where an access can take them over."""
    if (space := space_of(gep.args[0])) != BUFFER_POINTER and t.layout.pointer_bits(space) > 64:
        raise UnsupportedError(f"pointers to address space {space}")
    g, fixed = t.g, 0
    strides, indices = [], []
    indexed: Type = ArrayType(0, gep.source_type)
    is_in_order = "inbounds" in gep.flags  # all that is moved to the end was there already
    for index in gep.args[1:]:
        number = splat_element(index)
        if isinstance(number, Const):
            fixed += _offset_of(t, indexed, number.signed)
        else:
            is_in_order &= fixed == 0
            strides.append(_offset_of(t, indexed, 1))
            indices.append(index)
        indexed = element_type(indexed, number.bits if isinstance(number, Const) else 0)

    def address(pointer: Node, *terms: Node) -> Node:
        if pointer.op == "undef":
            return pointer
        if pointer.width > 64:  # only the offset moves
            return g.concat([address(g.slice(pointer, 0, 32), *terms), g.slice(pointer, 32, 128)])
        pointer, moved = _without_constant(g, pointer) if terms else (pointer, 0)
        varying = g.const(0, pointer.width)
        for term, stride in zip(terms, strides, strict=True):
            rest, number = _without_constant(g, g.sext(term, pointer.width))
            varying = g.make("add", varying, g.make("mul", rest, stride))
            moved += number * stride
        if pointer.bits is not None and terms:
            pointer, moved = varying, moved + pointer.known.ones
        elif terms:
            pointer = _multiply_add(g, pointer, varying) or g.make("add", pointer, varying, flags=_POINTER)
        return g.make("add", pointer, fixed + moved, flags=_INBOUNDS if is_in_order and not moved else NO_FLAGS)

    addresses = t.each_element([gep.args[0], *indices], address)
    # The only vectors may have been constant indices.
    return [*addresses] * (len(t.element_widths(gep.type)) // len(addresses))


def _multiply_add(g: Graph, pointer: Node, distance: Node) -> Node | None:
    """One instruction for a scaled 32-bit index, unless the access itself can take it beside a scalar base."""
    if distance.op not in ("shl", "mul") or distance.width != 64 or distance.bank == SCALAR:
        return None
    index, factor = distance.args[0], distance.args[1].bits
    if factor is None or not g.has("flat-global-insts") or (pointer.bank == SCALAR and fits_unsigned(32, distance)):
        return None
    factor = 1 << factor if distance.op == "shl" else signed(64, factor)
    if fits_signed(32, index) and abs(factor) < 1 << 31:
        return g.make("smad_wide", g.slice(index, 0, 32), factor, pointer)
    is_unsigned = fits_unsigned(32, index) and 0 < factor < 1 << 32
    return g.make("umad_wide", g.slice(index, 0, 32), factor, pointer) if is_unsigned else None


def _offset_of(t: Translator, indexed: Type, index: int) -> int:
    if isinstance(indexed, StructType):
        return t.layout.offset_of(indexed, index)
    return index * t.layout.alloc_size(element_type(indexed, 0))


def _without_constant(g: Graph, node: Node) -> tuple[Node, int]:
    """Two addends of a node, of which the second is a number. Looks through extensions of sums that do not wrap."""
    is_signed = node.op == "sext"
    is_extended = is_signed or (node.op == "concat" and len(node.args) == 2 and node.args[1].bits == 0)
    inner = node.args[0] if is_extended else node
    if inner.op not in ("add", "or") or (bits := inner.args[1].bits) is None:
        return node, 0
    rest, number = inner.args[0], signed(inner.width, bits)
    if inner.op == "or" and bits & rest.known.umax and "disjoint" not in inner.flags:
        return node, 0
    if not is_extended:
        return rest, number
    limit = 1 << (inner.width - 1)
    if is_signed:
        fits = "nsw" in inner.flags or -limit <= rest.known.smin + number <= rest.known.smax + number < limit
        return (g.sext(rest, node.width), number) if fits or inner.op == "or" else (node, 0)
    fits = "nuw" in inner.flags or rest.known.umax + bits < 2 * limit
    return (g.zext(rest, node.width), bits) if fits or inner.op == "or" else (node, 0)


def translate_global(t: Translator, reference: Instruction) -> Elements:
    g, variable = t.g, reference.args[0]
    assert isinstance(variable, Global)
    space = variable.type.address_space
    if space in (LOCAL, REGION):
        if variable.is_alias and variable.initializer:
            return t.elements(variable.initializer)
        return [g.const(t.context.abi.lds.addresses[variable])]
    if space not in (*_WIDE_SPACES, CONSTANT_32BIT):
        raise UnsupportedError(f"@{variable.name}, a global in address space {space}")
    name = symbol(variable)
    if t.target.os in ("amdpal", "mesa3d"):
        halves = [g.build("symbol", 32, (), detail=Symbol(name, "abs32", half)) for half in ("lo", "hi")]
        address = g.concat(halves)
    elif binds_locally(variable):
        address = g.build("pc_relative", 64, (), detail=Symbol(name, "rel32"))
    else:
        entry = g.build("pc_relative", 64, (), detail=Symbol(name, "gotpcrel32"))
        address = load(g, entry, 64, Access(CONSTANT, 8))
    return t.split(address, variable.type)


def translate_cast(t: Translator, cast: Instruction) -> Elements:
    g = t.g
    source, result = (GLOBAL if (space := space_of(each)) > LAST_DEFINED else space for each in (cast.args[0], cast))
    may_be_null = cast.op == "addrspacecast" and underlying_object(cast.args[0]).op not in ("alloca", "global")

    def convert(pointer: Node) -> Node:
        if source in _WIDE_SPACES and result in (*_WIDE_SPACES, CONSTANT_32BIT):
            return g.zext(pointer, t.layout.pointer_bits(result))
        if source == CONSTANT_32BIT and result in _WIDE_SPACES:
            return widened(g, pointer)
        if (source, result) == (BUFFER_RESOURCE, BUFFER_POINTER):
            return g.concat([g.const(0), pointer])
        if source == FLAT and result in _APERTURES:
            converted = g.slice(pointer, 0, 32)
        elif result == FLAT and source in _APERTURES:
            converted = g.concat([pointer, aperture(g, source)])
        else:
            return g.undef(t.layout.pointer_bits(result))  # the spaces have no address in common
        if not may_be_null:
            return converted
        return g.make("select", g.make("icmp_ne", pointer, null_address(source)), converted, null_address(result))

    return t.each_element(cast.args, convert)


def aperture(g: Graph, space: int) -> Node:
    """The high half of the flat addresses of LDS or of scratch memory."""
    if not g.has("flat-address-space"):
        raise UnsupportedError(f"{g.target.cpu} has no flat address space")
    if g.has("aperture-regs"):
        return g.slice(instruction(g, "s_mov_b64", f"src_{_APERTURES[space]}", width=64), 32, 32)
    return hidden_argument(g, _APERTURES[space])
