"""One function's side of its convention: what it finds in registers and memory when it starts."""

from collections.abc import Sequence
from functools import cache, cached_property, partial
from itertools import groupby

from wavecc.abi import inputs
from wavecc.abi.attributes import LARGEST_WORKGROUP, code_object_version, max_workgroup_size, max_workitem_id
from wavecc.abi.convention import KERNELS, SHADERS, WORKITEM_IDS, Convention, Part, callee_saved
from wavecc.abi.shaders import place_shader_arguments
from wavecc.abi.spaces import CONSTANT, PRIVATE, space_of
from wavecc.analysis.domains.known_bits import KnownBits, low_mask
from wavecc.errors import UnsupportedError
from wavecc.ir.instructions import Argument, Instruction
from wavecc.ir.module import Function
from wavecc.isa.registers import sgpr_alignment
from wavecc.lower.abi import kernels
from wavecc.lower.abi.scratch import Scratch
from wavecc.lower.abi.values import facts_of, from_registers
from wavecc.lower.context import Context
from wavecc.lower.floats.modes import mode_of
from wavecc.lower.graph import Graph
from wavecc.lower.memory.access import Access, load
from wavecc.lower.memory.clobbers import unwritten_loads
from wavecc.lower.memory.lds import LdsLayout
from wavecc.lower.nodes import DIVERGENT, SCALAR, Facts, Node
from wavecc.lower.translate import Lanes, Translator
from wavecc.mir import pseudo
from wavecc.mir.operands import FRAME_POINTER, RETURN_ADDRESS, STACK_POINTER, V0, Reg

_ALIGNED_POINTERS = {"kernarg_segment_ptr": 16, "dispatch_ptr": 64, "queue_ptr": 8, "implicitarg_ptr": 4}
_ID_BITS = 10


class Abi:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.source = source = context.source
        self.machine = machine = context.machine
        self.target = machine.target
        self.is_kernel = source.calling_convention in KERNELS
        self.inputs_of = cache(partial(inputs.used_inputs, target=self.target))
        self.used_inputs = self.inputs_of(source) if self.is_kernel else frozenset()
        self.result_address: Reg | None = None  # where a result too large for registers goes
        self._arguments = pseudo.arguments([])
        self._received: dict[int, Reg] = {}
        self._leaves: dict[tuple[Reg, Facts], Node] = {}

        machine.launch.callees = {
            call.callee.name if isinstance(call.callee, Function) else "" for call in inputs.calls(source)
        }
        machine.launch.max_workgroup_size = max_workgroup_size(source, self.target)
        machine.launch.mode = mode_of(source)
        machine.launch.code_object_version = code_object_version(source.module, context.options.code_object_version)
        machine.has_calls = bool(machine.launch.callees)
        self.lds = LdsLayout(source, self.target, machine.has_calls)
        machine.launch.lds_bytes = self.lds.size
        self.scratch = Scratch(self)
        machine.enable_scratch = self.scratch.enable
        if not machine.is_entry:
            machine.callee_saved = callee_saved(source.calling_convention)
            machine.reserved = frozenset([STACK_POINTER, FRAME_POINTER, *range(0 if self.target.flat_scratch else 4)])
        elif machine.has_calls:
            machine.reserved = frozenset([STACK_POINTER])

    @cached_property
    def unwritten_loads(self) -> set[Instruction]:
        return unwritten_loads(self.source) if self.machine.is_entry and self.machine.optimize else set()

    @property
    def flat_may_be_private(self) -> bool:
        return not self.is_kernel or "flat_scratch_init" in self.used_inputs

    def convention(self, name: str) -> Convention:
        return Convention(name, self.target, self.source.module.layout, not self.context.options.global_isel)

    def enter(self, t: Translator) -> None:
        self.machine.blocks[0].instructions.insert(0, self._arguments)
        source = self.source
        if self.is_kernel:
            values = kernels.enter(self, t)
        else:
            convention = self.convention(source.calling_convention)
            if source.calling_convention in SHADERS:
                parts = place_shader_arguments(source, convention, self.target, self.machine.launch)
            else:
                parts = self._place_callable_arguments(convention)
            values = [self._received_value(t, *pair) for pair in zip(source.arguments, parts, strict=True)]
        for argument, lanes in zip(source.arguments, values, strict=True):
            t.define(argument, lanes)

    def register(self, number: int, size: int = 1) -> Reg:
        """The virtual register with what a physical one held at the start."""
        if number not in self._received:
            received = self.machine.new_register("v" if number >= V0 else "s", size)
            self._arguments.defs.append(received.fixed(number))
            self._received |= {number + offset: received.part(offset) for offset in range(size)}
        return self._received[number].part(0, size)

    def leaf(self, g: Graph, register: Reg, facts: Facts = Facts(SCALAR)) -> Node:  # noqa: B008
        if (register, facts) not in self._leaves:
            self._leaves[register, facts] = g.operand(register, 32 * register.size, facts)
        return self._leaves[register, facts]

    def scalar_input(self, g: Graph, name: str) -> Node:
        """A work-group id, or one of the pointers and ids that describe the launch."""
        if self.is_kernel and name == "implicitarg_ptr":
            return g.make("add", self.scalar_input(g, "kernarg_segment_ptr"), self.machine.launch.hidden_offset)
        size = 1 if name in inputs.WORKGROUP_IDS else 2
        if self.is_kernel:
            number = self.machine.launch.preloaded.get(name)
        else:
            number = inputs.CALLABLE_SGPRS[name][0] if name in inputs.permitted_inputs(self.source) else None
        if number is None:
            raise UnsupportedError(f"{name} is not passed to a function with this convention and these attributes")
        known = KnownBits(32 * size, _ALIGNED_POINTERS.get(name, 1) - 1)
        return self.leaf(g, self.register(number, size), Facts(SCALAR, known))

    def hidden_argument(self, g: Graph, name: str) -> Node:
        if self.machine.launch.code_object_version < 5:
            raise UnsupportedError(f"on {self.target.cpu} this needs code object version 5 or later")
        offset, size = inputs.HIDDEN_ARGUMENTS[name]
        return load(g, g.make("add", self.scalar_input(g, "implicitarg_ptr"), offset), 8 * size, Access(CONSTANT, 4))

    def workitem_id(self, g: Graph, dimension: int, promised_most: int = LARGEST_WORKGROUP) -> Node:
        bits = [max_workitem_id(self.source, self.target, each).bit_length() for each in range(3)]
        bits[dimension] = min(bits[dimension], promised_most.bit_length())
        if bits[dimension] == 0:
            return g.const(0)
        if self.is_kernel and "packed-tid" not in self.target.features:
            return self._ids(g, V0 + dimension, [bits[dimension]])
        present = self.machine.launch.workitem_dimensions if self.is_kernel else 3
        packed = self._ids(g, V0, bits[:present]) if self.is_kernel else self.packed_workitem_ids(g)
        return g.make("and", g.make("lshr", packed, _ID_BITS * dimension), low_mask(bits[dimension]))

    def packed_workitem_ids(self, g: Graph) -> Node:
        """All three in one register, as a callable function receives them."""
        if not self.is_kernel:
            if self.machine.is_entry or self.source.calling_convention == "amdgpu_gfx":
                raise UnsupportedError("work-item ids are passed only to kernels and the functions that they call")
            return self.leaf(g, self.register(WORKITEM_IDS), Facts(DIVERGENT))
        if "packed-tid" in self.target.features:
            return self.leaf(g, self.register(V0), Facts(DIVERGENT))
        packed = g.const(0)
        for dimension in range(self.machine.launch.workitem_dimensions):
            packed = g.make("or", packed, g.make("shl", self.workitem_id(g, dimension), _ID_BITS * dimension))
        return packed

    def _ids(self, g: Graph, number: int, bits: Sequence[int]) -> Node:
        possible = sum(low_mask(count) << _ID_BITS * index for index, count in enumerate(bits))
        return self.leaf(g, self.register(number), Facts(DIVERGENT, KnownBits(32, low_mask(32) & ~possible)))

    def _place_callable_arguments(self, convention: Convention) -> list[list[Part]]:
        source = self.source
        self.register(RETURN_ADDRESS, 2)
        parts = inputs.callable_arguments(source, convention, self.target)
        self.machine.allocate_stack(convention.stack_bytes)
        if convention.results(source.return_type) is None:
            self.result_address = self.register(V0)
        return parts

    def _received_value(self, t: Translator, argument: Argument, parts: Sequence[Part]) -> Lanes:
        g = t.g
        if "byval" in argument.attributes and not self.machine.is_entry:
            if space_of(argument) != PRIVATE:
                raise UnsupportedError("a byval argument outside address space 5")
            return [self.scratch.address(g, self.machine.frame_base, parts[0].stack_offset or 0)]
        registers: list[Node] = []
        for (bank, is_whole), run in groupby(parts, key=lambda part: (_bank_of(part), part.width == 32)):
            group = list(run)
            first = group[0].register
            if first is not None and is_whole and _can_be_tuple(first, group):
                registers += g.split(self.leaf(g, self.register(first, len(group)), Facts(bank)))
            else:
                registers += [self._received_part(g, argument, part) for part in group]
        return from_registers(t, registers, argument, parts)

    def _received_part(self, g: Graph, argument: Argument, part: Part) -> Node:
        if part.register is not None:
            return self.leaf(g, self.register(part.register), facts_of(part, argument.attributes, _bank_of(part)))
        if part.stack_offset is None:
            return g.undef(32)
        address = self.scratch.address(g, self.machine.frame_base, part.stack_offset)
        return load(g, address, 32, Access(PRIVATE, 4, is_invariant=True))


def _bank_of(part: Part) -> int:
    return SCALAR if part.register is not None and part.register < V0 else DIVERGENT


def _can_be_tuple(first: int, parts: Sequence[Part]) -> bool:
    is_aligned = first >= V0 or first % sgpr_alignment(len(parts)) == 0
    return is_aligned and len(parts) <= 8 and parts[-1].register == first + len(parts) - 1
