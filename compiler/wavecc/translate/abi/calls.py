"""Translates returns and calls."""

from collections.abc import Sequence

from wavecc.abi import inputs
from wavecc.abi.convention import CALLABLES, WORKITEM_IDS, Parameter, Part, parameters_of
from wavecc.abi.spaces import PRIVATE
from wavecc.errors import UnsupportedError
from wavecc.graph.nodes import DIVERGENT, Facts, Node
from wavecc.graph.pseudos import Call
from wavecc.graph.ranges import bounded
from wavecc.ir.attributes import NO_ATTRIBUTES, Attributes
from wavecc.ir.constants import InlineAsm
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.ir.types import Type
from wavecc.lower.memory.access import Access, load, store
from wavecc.mir.operands import TAIL_CALLEE
from wavecc.translate.abi.values import facts_of, from_registers, to_registers
from wavecc.translate.inline_asm import translate_inline_asm
from wavecc.translate.launch_inputs import packed_workitem_ids, scalar_input
from wavecc.translate.memory.loads_stores import load_value, store_value
from wavecc.translate.stack import STACK_ALIGNMENT, stack_slot, stack_top
from wavecc.translate.translator import Elements, Handler, Translator


def _return(t: Translator, ret: Instruction) -> None:
    g, abi = t.g, t.context.abi
    source = abi.source
    values: dict[int, Node] = {}
    if abi.tail_call:
        _Call(t, abi.tail_call).jump()
        return
    if ret.args and abi.result_address:
        address = g.live_in(abi.result_address, Facts(DIVERGENT))
        store_value(t, address, t.elements(ret.args[0]), source.return_type, _result_access(t, source.return_type))
    elif ret.args:
        parts = abi.convention(source.calling_convention).results(source.return_type) or []
        registers = to_registers(t, t.elements(ret.args[0]), source.return_type, parts, source.return_attributes)
        values = {part.register or 0: register for part, register in zip(parts, registers, strict=True)}
    g.pseudo("return", *values.values(), detail=tuple(values))


def _result_access(t: Translator, type: Type) -> Access:
    return Access(PRIVATE, max(t.layout.alignment(type), 4))


def _call(t: Translator, call: Instruction) -> Elements:
    if isinstance(call.callee, InlineAsm):
        return translate_inline_asm(t, call, call.callee)
    if call is t.context.abi.tail_call:  # it is made in the place of the return
        return [t.g.undef(width) for width in t.element_widths(call.type)]
    if "musttail" in call.flags:
        raise UnsupportedError("a musttail call that needs the stack, or that only some lanes or paths make")
    return _Call(t, call).translate()


class _Call:
    def __init__(self, t: Translator, call: Instruction) -> None:
        self.t, self.g, self.abi, self.call = t, t.g, t.context.abi, call
        self.callee = call.callee if isinstance(call.callee, Function) else None
        self.convention = self.abi.convention(call.calling_convention)
        self.values: dict[int, Node] = {}  # by register
        if call.calling_convention not in CALLABLES:
            raise UnsupportedError("a call to an entry point")
        assert call.callee is not None
        self.address = t.node(call.callee)

    def jump(self) -> None:
        self._pass([self.t.elements(argument) for argument in self.call.args], is_indirect=False)
        self.g.pseudo("tail_call", *self.values.values(), self.address, detail=(*self.values, TAIL_CALLEE))

    def translate(self) -> Elements:
        t, g, call, address = self.t, self.g, self.call, self.address
        results = self.convention.results(call.type)
        arguments = [t.elements(argument) for argument in call.args]
        if results is not None:
            self._pass(arguments, is_indirect=False)
            return self._received(self._emit(address, results), results)
        alignment = min(_result_access(t, call.type).align, STACK_ALIGNMENT)
        slot = stack_slot(g, call, t.layout.alloc_size(call.type), alignment)
        self._pass([[slot], *arguments], is_indirect=True)
        self._emit(address, [])
        return load_value(t, slot, call.type, Access(PRIVATE, 4))

    def _attributes(self, index: int) -> Attributes:
        own = self.call.arg_attributes[index] if self.call.arg_attributes else NO_ATTRIBUTES
        if self.callee is None or self.callee.value_type is not self.call.source_type:
            return own
        return Attributes(f"{self.callee.arguments[index].attributes.text} {own.text}".strip())

    def _pass(self, arguments: Sequence[Elements], is_indirect: bool) -> None:
        g, abi = self.g, self.abi
        signature = [(argument.type, self._attributes(index)) for index, argument in enumerate(self.call.args)]
        parameters = parameters_of(signature, abi.source.module, is_indirect)
        permitted = inputs.permitted_by_call(self.call)
        placed = self.convention.arguments(parameters, inputs.taken_sgprs(permitted, abi.target))
        for elements, parameter, parts in zip(arguments, parameters, placed, strict=True):
            if "byval" in parameter.attributes:
                self._copy_to_stack(elements[0], parameter, parts[0].stack_offset or 0)
                continue
            registers = to_registers(self.t, elements, parameter.type, parts, parameter.attributes)
            for part, value in zip(parts, registers, strict=True):
                if part.register is None:
                    store(g, self._outgoing(part.stack_offset or 0), value, Access(PRIVATE, 4))
                else:
                    self.values[part.register] = value
        self._pass_inputs(permitted & (inputs.callee_inputs(self.callee, abi.target) if self.callee else permitted))

    def _outgoing(self, offset: int) -> Node:
        return self.g.make("add", stack_top(self.g), offset, flags=frozenset({"inbounds"}))

    def _copy_to_stack(self, address: Node, parameter: Parameter, offset: int) -> None:
        source = Access(PRIVATE, min(int(parameter.attributes.get("align", "1")), 16))
        for start in range(0, parameter.copied_bytes, 16):
            width = 8 * min(16, parameter.copied_bytes - start)
            value = load(self.g, self.g.make("add", address, start), width, source)
            store(self.g, self._outgoing(offset + start), value, Access(PRIVATE, 4))

    def _pass_inputs(self, needed: frozenset[str]) -> None:
        """Hands on the ids and pointers that the callee may read, if this function has them."""
        g, abi = self.g, self.abi
        if not abi.is_kernel:
            needed &= inputs.permitted_inputs(abi.source)
        if g.has("architected-sgprs"):
            needed = needed.difference(inputs.WORKGROUP_IDS)
        for name in inputs.CALLABLE_SGPRS:
            if name in needed and name != "lds_kernel_id":
                self.values[inputs.CALLABLE_SGPRS[name][0]] = scalar_input(g, name)
        if not needed.isdisjoint(inputs.WORKITEM_IDS):
            self.values[WORKITEM_IDS] = packed_workitem_ids(g)
        if abi.machine.is_entry and (descriptor := abi.scratch.enable()):
            self.values[0] = g.live_in(descriptor)

    def _emit(self, address: Node, results: Sequence[Part]) -> Node:
        registers = tuple(part.register or 0 for part in results)
        reach = self.t.context.options.leaf_registers.get(self.callee.name) if self.callee else None
        detail = Call(self.call.calling_convention, tuple(self.values), registers, reach)
        return self.g.pseudo("call", address, *self.values.values(), width=32 * bool(results), detail=detail)

    def _received(self, made: Node, results: Sequence[Part]) -> Elements:
        g, registers = self.g, []
        attributes = self.call.return_attributes or (self.callee.return_attributes if self.callee else NO_ATTRIBUTES)
        for index, part in enumerate(results):
            registers.append(bounded(g, g.result(made, index, 32), facts_of(part, attributes, DIVERGENT)))
        return from_registers(self.t, registers, self.call, results)


HANDLERS: dict[str, Handler] = {"ret": _return, "call": _call}
