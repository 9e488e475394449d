"""Addresses in the function's frame."""

from collections.abc import Hashable

from wavecc.graph.graph import Graph
from wavecc.graph.nodes import SCALAR, Facts, Node
from wavecc.lower.memory.ops import STACK_ADDRESS
from wavecc.mir.operands import STACK_POINTER, Reg, physical

STACK_ALIGNMENT = 16


def stack_slot(g: Graph, owner: Hashable, size: int, alignment: int) -> Node:
    """The address of some bytes of the frame, which are the same for the same owner."""
    abi = g.context.abi
    if owner not in abi.stack_slots:
        abi.stack_slots[owner] = abi.machine.allocate_stack(size, alignment)
    return stack_address(g, abi.machine.frame_base, abi.stack_slots[owner])


def stack_address(g: Graph, register: Reg | None, offset: int) -> Node:
    """Each lane's address at an offset from a stack register."""
    if register is None:
        return g.const(offset)
    if g.target.flat_scratch:
        base = g.live_in(register, Facts(SCALAR, STACK_ADDRESS))
    else:
        base = g.make("frame", g.live_in(register))
    return g.make("add", base, offset, flags=frozenset({"inbounds"}))


def stack_top(g: Graph) -> Node:
    """Each lane's address of the free stack. Where allocas move the pointer, it is read in order."""
    if not g.context.machine.launch.has_dynamic_stack:
        return stack_address(g, physical(STACK_POINTER), 0)
    g.context.abi.scratch.enable()
    pointer = g.pseudo("read_register", width=32, detail=STACK_POINTER)
    return pointer if g.target.flat_scratch else g.make("frame", pointer)


def set_stack_top(g: Graph, address: Node) -> None:
    g.pseudo("move_stack_pointer", address if g.target.flat_scratch else g.make("mul", address, g.target.wave_size))
