"""Translates the instructions that reach memory."""

import re
from math import gcd

from wavecc.analysis.known_bits import KnownBits, signed
from wavecc.errors import UnsupportedError
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import Type
from wavecc.ir.values import Value
from wavecc.lower.abi.convention import members
from wavecc.lower.graph import Graph
from wavecc.lower.memory import atomics, ordering, pointers
from wavecc.lower.memory.access import Access, load, store, underlying_object
from wavecc.lower.memory.editing import space_of
from wavecc.lower.memory.spaces import CONSTANT_32BIT, READ_ONLY
from wavecc.lower.nodes import Node
from wavecc.lower.translate import Handler, Lanes, Translator


def load_value(t: Translator, address: Node, type: Type, access: Access) -> Lanes:
    lanes: list[Node] = []
    for member, offset in members(type, t.layout):
        width = 8 * t.layout.store_size(member)
        lanes += t.split(load(t.g, _member_address(t.g, address, offset), width, _at(access, offset)), member)
    return lanes


def store_value(t: Translator, address: Node, lanes: Lanes, type: Type, access: Access) -> None:
    start = 0
    for member, offset in members(type, t.layout):
        end = start + len(t.lane_widths(member))
        value = t.g.zext(t.g.concat(lanes[start:end]), 8 * t.layout.store_size(member))
        store(t.g, _member_address(t.g, address, offset), value, _at(access, offset))
        start = end


def _member_address(g: Graph, address: Node, offset: int) -> Node:
    return g.make("add", address, offset, flags=frozenset({"inbounds"})) if offset else address


def _at(access: Access, offset: int) -> Access:
    return access._replace(align=gcd(access.align, offset))


def _describe(t: Translator, inst: Instruction, pointer: Value, type: Type) -> Access:
    space, abi = space_of(pointer), t.context.abi
    if space > CONSTANT_32BIT:
        raise UnsupportedError(f"address space {space}")
    if inst.ordering and not t.layout.store_size(type) <= min(inst.align, 8):
        raise UnsupportedError(f"an atomic {type} with alignment {inst.align}")
    is_invariant = "invariant.load" in inst.metadata
    is_unwritten = is_invariant or "amdgpu.noclobber" in inst.metadata or inst in abi.unwritten_loads
    return Access(
        space,
        inst.align,
        is_volatile="volatile" in inst.flags,
        is_atomic=bool(inst.ordering),
        is_invariant=is_invariant,
        is_unwritten=is_unwritten and t.context.options.scalarize_global_loads,
        policy=ordering.cache_policy(inst, space, t.target),
        object=underlying_object(pointer),
    )


def _address(t: Translator, pointer: Value) -> Node:
    """An alloca of another block is made again, so that the access can count from the stack pointer."""
    is_alloca = isinstance(pointer, Instruction) and pointer.op == "alloca"
    return t.translate(pointer)[0] if isinstance(pointer, Instruction) and is_alloca else t.node(pointer)


def _load(t: Translator, inst: Instruction) -> Lanes:
    access = _describe(t, inst, inst.args[0], inst.type)
    ordering.release(t.g, inst, access.space)
    lanes = load_value(t, _address(t, inst.args[0]), inst.type, access)
    ordering.acquire(t.g, inst, access.space)
    if "range" in inst.metadata:
        bounds = [
            int(re.sub(r"^\S+ ", "", each)) for each in _range_operands(inst) if re.fullmatch(r"i\d+ -?\d+", each)
        ]
        return [bounded(t.g, lane, bounds) for lane in lanes]
    return lanes


def _range_operands(inst: Instruction) -> list[str]:
    return inst.function.module.metadata_operands(inst.metadata["range"])


def bounded(g: Graph, node: Node, bounds: list[int]) -> Node:
    """A value that lies in one of the half-open ranges whose ends `bounds` lists."""
    if not bounds:
        return node
    width, ranges = node.width, list(zip(bounds[::2], (bound - 1 for bound in bounds[1::2]), strict=True))
    if all(low & node.mask <= high & node.mask for low, high in ranges):
        bits = max(high & node.mask for _, high in ranges).bit_length()
        if 0 < bits < width:
            return _extended(g, node, KnownBits.between(width, 0, (1 << bits) - 1), width - bits)
    ends = [signed(end & node.mask, width) for pair in ranges for end in pair]
    if all(low <= high for low, high in zip(ends[::2], ends[1::2], strict=True)):
        return _extended(g, node, KnownBits(width), width - max(max(end, ~end) for end in ends).bit_length())
    return node


def _extended(g: Graph, node: Node, known: KnownBits, sign_bits: int) -> Node:
    if node.width == 64 and sign_bits > 32:
        low = _extended(g, g.slice(node, 0, 32), known.trunc(32), sign_bits - 32)
        return g.zext(low, 64) if known.is_nonnegative else g.sext(low, 64)
    return g.build("bounded", node.width, (node,), detail=(known, sign_bits)) if node.width in (32, 64) else node


def _store(t: Translator, inst: Instruction) -> None:
    value, pointer = inst.args
    access = _describe(t, inst, pointer, value.type)
    if access.space in READ_ONLY:
        raise UnsupportedError("a store to constant memory")
    ordering.release(t.g, inst, access.space)
    store_value(t, _address(t, pointer), t.lanes(value), value.type, access)


def _mask_pointer(t: Translator, inst: Instruction) -> Lanes:
    return t.each_lane(inst.args, lambda pointer, mask: t.g.make("and", pointer, mask))


HANDLERS: dict[str, Handler] = {
    "load": _load,
    "store": _store,
    "atomicrmw": atomics.translate_atomic,
    "cmpxchg": atomics.translate_atomic,
    "fence": atomics.translate_fence,
    "getelementptr": pointers.translate_offset,
    "alloca": pointers.translate_alloca,
    "global": pointers.translate_global,
    "addrspacecast": pointers.translate_cast,
    "amdgcn_addrspacecast_nonnull": pointers.translate_cast,
    "ptrmask": _mask_pointer,
    "prefetch": lambda t, inst: None,
}
