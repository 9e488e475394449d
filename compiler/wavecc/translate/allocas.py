"""Allocas: slots of the frame, or space above it."""

from wavecc.abi.spaces import PRIVATE, space_of
from wavecc.entry.stack import is_dynamic_alloca
from wavecc.errors import UnsupportedError
from wavecc.graph.nodes import DIVERGENT, Node
from wavecc.ir.constants import Const
from wavecc.ir.instructions import Instruction
from wavecc.translate.intrinsics.permutes import wave_total
from wavecc.translate.stack import STACK_ALIGNMENT, set_stack_top, stack_slot, stack_top
from wavecc.translate.translator import Elements, Handler, Translator


def _alloca(t: Translator, alloca: Instruction) -> Elements:
    g, count = t.g, alloca.args[0]
    if space_of(alloca) != PRIVATE:
        raise UnsupportedError("an alloca outside address space 5")
    if not isinstance(count, Const) or is_dynamic_alloca(alloca):
        return [_grow_stack(t, alloca)]
    size, align = count.bits * t.layout.alloc_size(alloca.source_type), max(alloca.align, 4)
    if align <= STACK_ALIGNMENT or t.context.machine.is_entry:
        return [stack_slot(g, alloca, size, align)]
    padded = stack_slot(g, alloca, size + align - STACK_ALIGNMENT, STACK_ALIGNMENT)
    return [g.make("and", g.make("add", padded, align - STACK_ALIGNMENT), -align)]


def _grow_stack(t: Translator, alloca: Instruction) -> Node:
    """The wave has one stack pointer, so it moves by the most that a lane asks for."""
    g = t.g
    size = g.make("mul", g.zext(t.node(alloca.args[0]), 32), t.layout.alloc_size(alloca.source_type))
    size = wave_total(g, "umax", size) if size.bank == DIVERGENT else size

    def aligned(number: Node, alignment: int) -> Node:
        return g.make("and", g.make("add", number, alignment - 1), -alignment)

    start = aligned(stack_top(g), alloca.align) if alloca.align > STACK_ALIGNMENT else stack_top(g)
    set_stack_top(g, g.make("add", start, aligned(size, STACK_ALIGNMENT)))
    return start


HANDLERS: dict[str, Handler] = {
    "alloca": _alloca,
    "stacksave": lambda t, call: [stack_top(t.g)],
    "stackrestore": lambda t, call: set_stack_top(t.g, t.node(call.args[0])),
}
