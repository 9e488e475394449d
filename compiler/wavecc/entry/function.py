"""One function's side of its convention: what it finds in registers and memory when it starts."""

from collections.abc import Hashable

from wavecc.abi import inputs
from wavecc.abi.attributes import code_object_version, max_workgroup_size
from wavecc.abi.convention import KERNELS, Convention, callee_saved
from wavecc.abi.refusals import check_function
from wavecc.abi.spaces import LOCAL, space_of
from wavecc.entry.float_mode import mode_of
from wavecc.entry.lds import LdsLayout
from wavecc.entry.live_ins import LiveIns
from wavecc.entry.scratch import Scratch
from wavecc.entry.stack import has_dynamic_stack, tail_call
from wavecc.ir.module import Function
from wavecc.ir.types import PointerType
from wavecc.mir import model as mir
from wavecc.mir.operands import FRAME_POINTER, STACK_POINTER, Reg
from wavecc.options import Options


class Abi:
    def __init__(self, source: Function, machine: mir.Function, options: Options) -> None:
        check_function(source)
        self.source = source
        self.machine = machine
        self.options = options
        self.target = machine.target
        self.is_kernel = source.calling_convention in KERNELS
        self.used_inputs = inputs.used_inputs(source, self.target) if self.is_kernel else frozenset()
        self.result_address: Reg | None = None  # where a result too large for registers goes
        self.stack_slots: dict[Hashable, int] = {}
        self.live_ins = LiveIns(machine)

        machine.launch.callees = {
            call.callee.name if isinstance(call.callee, Function) else "" for call in inputs.calls(source)
        }
        machine.launch.max_workgroup_size = max_workgroup_size(source, self.target)
        machine.launch.mode = mode_of(source, self.target)
        machine.launch.code_object_version = code_object_version(source.module, options.code_object_version)
        machine.launch.has_dynamic_stack = has_dynamic_stack(source)
        self.tail_call = tail_call(source, self.target) if machine.launch.callees else None
        returning_calls = (call for call in inputs.calls(source) if call is not self.tail_call)
        machine.has_calls = machine.launch.has_dynamic_stack or any(returning_calls)
        self.lds = LdsLayout(source, self.target, bool(machine.launch.callees))
        machine.launch.gds_bytes = self.lds.global_size
        machine.launch.lds_bytes = self.lds.size
        takes_lds = any(isinstance(each.type, PointerType) and space_of(each) == LOCAL for each in source.arguments)
        machine.launch.has_dynamic_lds = self.lds.is_open_ended or takes_lds
        self.scratch = Scratch(self.live_ins)
        machine.enable_scratch = self.scratch.enable
        if not machine.is_entry:
            machine.callee_saved = callee_saved(source.calling_convention)
            machine.reserved = frozenset([STACK_POINTER, FRAME_POINTER, *range(0 if self.target.flat_scratch else 4)])
        elif machine.has_calls:
            machine.reserved = frozenset([STACK_POINTER])

    @property
    def flat_may_be_private(self) -> bool:
        return self.scratch.state.has_flat or "flat_scratch_init" in self.used_inputs

    def convention(self, name: str) -> Convention:
        return Convention(name, self.target, self.source.module.layout, not self.options.global_isel)
