"""Translates the instructions that reach memory."""

from math import gcd

from wavecc.abi.convention import members
from wavecc.abi.spaces import CONSTANT_32BIT, GLOBAL, LAST_DEFINED, READ_ONLY, space_of
from wavecc.analysis.value_tracking.annotations import metadata_numbers
from wavecc.errors import UnsupportedError
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Node
from wavecc.graph.ranges import within_ranges
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import I1, I8, Type
from wavecc.ir.values import Value
from wavecc.lower.memory.access import Access, load, origin_of, store
from wavecc.translate import memory_model
from wavecc.translate.memory import atomics, pointers
from wavecc.translate.translator import Elements, Handler, Translator


def load_value(t: Translator, address: Node, type: Type, access: Access) -> Elements:
    elements: list[Node] = []
    for member, offset in members(type, t.layout):
        width = 8 * t.layout.store_size(member)
        elements += t.split(load(t.g, _member_address(t.g, address, offset), width, _at(access, offset)), member)
    return elements


def store_value(t: Translator, address: Node, elements: Elements, type: Type, access: Access) -> None:
    start = 0
    for member, offset in members(type, t.layout):
        end = start + len(t.element_widths(member))
        value = t.g.zext(t.g.concat(elements[start:end]), 8 * t.layout.store_size(member))
        store(t.g, _member_address(t.g, address, offset), value, _at(access, offset))
        start = end


def _member_address(g: Graph, address: Node, offset: int) -> Node:
    return g.make("add", address, offset, flags=frozenset({"inbounds"})) if offset else address


def _at(access: Access, offset: int) -> Access:
    return access._replace(align=gcd(access.align, offset))


def _describe(t: Translator, inst: Instruction, pointer: Value, type: Type) -> Access:
    space = space_of(pointer)
    if space > LAST_DEFINED:
        space = GLOBAL
    elif space > CONSTANT_32BIT:
        raise UnsupportedError(f"address space {space}")
    if inst.ordering and not t.layout.store_size(type) <= min(inst.align, 8):
        raise UnsupportedError(f"an atomic {type} with alignment {inst.align}")
    is_invariant = "invariant.load" in inst.metadata
    is_unwritten = is_invariant or "amdgpu.noclobber" in inst.metadata or inst in t.unwritten_loads
    return Access(
        space,
        inst.align,
        is_volatile="volatile" in inst.flags,
        is_atomic=bool(inst.ordering),
        is_invariant=is_invariant,
        is_unwritten=is_unwritten and t.context.options.scalarize_global_loads,
        policy=memory_model.cache_policy(inst, space, t.target),
        origin=origin_of(pointer),
    )


def _address(t: Translator, pointer: Value) -> Node:
    """An alloca of another block is made again, so that the access can count from the stack pointer."""
    if isinstance(pointer, Instruction) and pointer in t.context.abi.stack_slots and pointer.op == "alloca":
        return t.translate(pointer)[0]
    return t.node(pointer)


def _load(t: Translator, inst: Instruction) -> Elements:
    g, access = t.g, _describe(t, inst, inst.args[0], inst.type)
    memory_model.release(g, inst, access.space)
    # A stored i1 is a byte that holds 0 or 1.
    elements = load_value(t, _address(t, inst.args[0]), I8 if inst.type is I1 else inst.type, access)
    memory_model.acquire(g, inst, access.space)
    if inst.type is I1:
        return [g.slice(within_ranges(g, elements[0], [0, 2]), 0, 1)]
    bounds = metadata_numbers(inst, "range")
    return [within_ranges(g, element, bounds) for element in elements] if bounds else elements


def _store(t: Translator, inst: Instruction) -> None:
    value, pointer = inst.args
    access = _describe(t, inst, pointer, value.type)
    if access.space in READ_ONLY:
        raise UnsupportedError("a store to constant memory")
    memory_model.release(t.g, inst, access.space)
    store_value(t, _address(t, pointer), t.elements(value), value.type, access)


def _mask_pointer(t: Translator, inst: Instruction) -> Elements:
    def padded(mask: Node, width: int) -> Node:
        """The mask covers only the offset of a buffer pointer."""
        return t.g.concat([mask, t.g.const(-1, width - mask.width)]) if width > mask.width else mask

    return t.each_element(inst.args, lambda pointer, mask: t.g.make("and", pointer, padded(mask, pointer.width)))


HANDLERS: dict[str, Handler] = {
    "load": _load,
    "store": _store,
    "atomicrmw": atomics.translate_atomic,
    "cmpxchg": atomics.translate_atomic,
    "fence": atomics.translate_fence,
    "getelementptr": pointers.translate_offset,
    "global": pointers.translate_global,
    "addrspacecast": pointers.translate_cast,
    "amdgcn_addrspacecast_nonnull": pointers.translate_cast,
    "ptrmask": _mask_pointer,
    "prefetch": lambda t, inst: None,
}
