"""Gives each of a function's arguments its value, from registers or from memory."""

from collections.abc import Sequence
from itertools import groupby

from wavecc.abi import inputs
from wavecc.abi.convention import SHADERS, Convention, Part
from wavecc.abi.shaders import place_shader_arguments
from wavecc.abi.spaces import PRIVATE, space_of
from wavecc.entry.function import Abi
from wavecc.errors import UnsupportedError
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import DIVERGENT, SCALAR, Facts, Node
from wavecc.ir.instructions import Argument
from wavecc.isa.registers import sgpr_alignment
from wavecc.lower.memory.access import Access, load
from wavecc.mir.operands import RETURN_ADDRESS, V0
from wavecc.translate.abi import kernels
from wavecc.translate.abi.values import facts_of, from_registers
from wavecc.translate.stack import stack_address
from wavecc.translate.translator import Elements, Translator


def receive_arguments(t: Translator) -> None:
    abi, source = t.context.abi, t.context.source
    abi.machine.blocks[0].instructions.insert(0, abi.live_ins.arguments)
    if abi.is_kernel:
        values = kernels.enter(abi, t)
    else:
        convention = abi.convention(source.calling_convention)
        if source.calling_convention in SHADERS:
            parts = place_shader_arguments(source, convention, abi.target, abi.machine.launch)
        else:
            parts = _place_callable_arguments(abi, convention)
        values = [_received_value(t, *pair) for pair in zip(source.arguments, parts, strict=True)]
    for argument, elements in zip(source.arguments, values, strict=True):
        t.define(argument, elements)


def _place_callable_arguments(abi: Abi, convention: Convention) -> list[list[Part]]:
    abi.live_ins.register(RETURN_ADDRESS, 2)
    parts = inputs.callable_arguments(abi.source, convention, abi.target)
    abi.machine.allocate_stack(convention.stack_bytes)
    if convention.results(abi.source.return_type) is None:
        abi.result_address = abi.live_ins.register(V0)
    return parts


def _received_value(t: Translator, argument: Argument, parts: Sequence[Part]) -> Elements:
    g, abi = t.g, t.context.abi
    if "byval" in argument.attributes and not abi.machine.is_entry:
        if space_of(argument) != PRIVATE:
            raise UnsupportedError("a byval argument outside address space 5")
        return [stack_address(g, abi.machine.frame_base, parts[0].stack_offset or 0)]
    registers: list[Node] = []
    for (bank, is_whole), run in groupby(parts, key=lambda part: (_bank_of(part), part.width == 32)):
        group = list(run)
        first = group[0].register
        if first is not None and is_whole and _can_be_tuple(first, group):
            registers += g.split(g.live_in(abi.live_ins.register(first, len(group)), Facts(bank)))
        else:
            registers += [_received_part(g, argument, part) for part in group]
    return from_registers(t, registers, argument, parts)


def _received_part(g: Graph, argument: Argument, part: Part) -> Node:
    abi = g.context.abi
    if part.register is not None:
        return g.live_in(abi.live_ins.register(part.register), facts_of(part, argument.attributes, _bank_of(part)))
    if part.stack_offset is None:
        return g.undef(32)
    return load(
        g, stack_address(g, abi.machine.frame_base, part.stack_offset), 32, Access(PRIVATE, 4, is_invariant=True)
    )


def _bank_of(part: Part) -> int:
    return SCALAR if part.register is not None and part.register < V0 else DIVERGENT


def _can_be_tuple(first: int, parts: Sequence[Part]) -> bool:
    is_aligned = first >= V0 or first % sgpr_alignment(len(parts)) == 0
    return is_aligned and len(parts) <= 8 and parts[-1].register == first + len(parts) - 1
