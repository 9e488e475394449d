"""Callable functions, which return and must leave much as they found it."""

from wavecc.abi import inputs
from wavecc.abi.convention import WORKITEM_IDS, Part, callee_saved, members
from wavecc.check import places
from wavecc.check.harness import dispatch
from wavecc.check.harness.registers import RegisterHarness, extended
from wavecc.check.interpreter.hardware import sets_mode
from wavecc.check.interpreter.machine_code import MATRIX_PRODUCTS
from wavecc.check.interpreter.world import Group, Item
from wavecc.check.outcome import Mismatch
from wavecc.emulator.control import RETURN_ADDRESS
from wavecc.emulator.machine import Machine
from wavecc.emulator.memory import private_address
from wavecc.emulator.wave import Flags, Lanes, Wave
from wavecc.errors import UnsupportedError
from wavecc.ir.instructions import Argument
from wavecc.ir.module import Function
from wavecc.ir.types import Type
from wavecc.isa.registers import AGPRS, EXEC, FIRST_VGPR, register_name

_RETURN_SGPRS, _STACK_SGPR, _FRAME_SGPR = 30, 32, 33


class CallableHarness(RegisterHarness):
    final_state = "returned"

    def __init__(self, function: Function, machine: Machine, global_isel: bool) -> None:
        super().__init__(function, machine, global_isel)
        if len(self.result_parts or ()) > int(function.attributes.get("amdgpu-num-vgpr", "256")):
            raise UnsupportedError("its result needs more VGPRs than it may use, so no convention says where it goes")
        self.argument_parts = inputs.callable_arguments(function, self.convention, self.target)
        self.outside_stack = range(places.STACK_POINTER + self.convention.stack_bytes)
        self.own_stack = range(places.STACK_POINTER, places.LARGE_RESULT + self._large_result_size())
        scratch_descriptor = range(0 if self.target.flat_scratch else 4)
        execution_mask = range(EXEC, EXEC + self.target.mask_size)
        self.preserved = {
            *callee_saved(function.calling_convention),
            _STACK_SGPR,
            _FRAME_SGPR,
            *scratch_descriptor,
            *execution_mask,
        }
        if not self.target.has("gfx90a-insts"):  # gfx908's convention preserves no AGPR
            self.preserved = {number for number in self.preserved if number not in AGPRS}
        if any(each.op == "stackrestore" and each.args[0].op != "stacksave" for each in function.instructions()):
            self.preserved.remove(_STACK_SGPR)  # the IR itself may have moved it
        self._sets_mode = any(map(sets_mode, function.instructions()))
        self._writes_all_lanes = any(each.op.startswith(MATRIX_PRODUCTS) for each in function.instructions())
        self.preserved -= {part.register for part in self.result_parts or ()}

    def _large_result_size(self) -> int:
        return self.layout.alloc_size(self.function.return_type) if self.result_parts is None else 0

    def fixed_address(self, argument: Argument) -> int | None:
        if "byval" not in argument.attributes:
            return None
        return places.STACK_POINTER + (self.argument_parts[argument.index][0].stack_offset or 0)

    def preload_scalars(self, wave: Wave, group: Group) -> None:
        values = dispatch.scalar_inputs(wave, group, self.hidden_arguments)
        for name in inputs.permitted_inputs(self.function) & values.keys() & inputs.CALLABLE_SGPRS.keys():
            wave.set_scalar(*inputs.CALLABLE_SGPRS[name], values[name])
        if not self.target.flat_scratch:
            wave.set_scalar(0, 4, wave.scratch_base)
        wave.set_scalar(_RETURN_SGPRS, 2, RETURN_ADDRESS)
        wave.s[_STACK_SGPR] = places.STACK_POINTER * (1 if self.target.flat_scratch else wave.size)

    def vector_inputs(self, ids: tuple[Lanes, ...]) -> dict[int, Lanes | int]:
        result_address = {FIRST_VGPR: places.LARGE_RESULT} if self.result_parts is None else {}
        return {WORKITEM_IDS: dispatch.packed_ids(ids), **result_address}

    def result(self, wave: Wave, item: Item, is_first: bool = True) -> list[int | None]:
        if self.result_parts is None:
            return [self._stored_member(wave, item, *each) for each in members(self.function.return_type, self.layout)]
        if isinstance(item.result, int) and self.function.return_attributes:
            self._check_extension(wave, item, self.result_parts[-1])
        return super().result(wave, item, is_first)

    def _stored_member(self, wave: Wave, item: Item, type: Type, offset: int) -> int:
        address, size = private_address(item.index, places.LARGE_RESULT + offset), self.layout.store_size(type)
        return int.from_bytes(wave.memory.read(address, size), "little")

    def _check_extension(self, wave: Wave, item: Item, part: Part) -> None:
        word, function = int(wave.vector(part.register or 0)[item.lane]), self.function
        expected = extended(part, function.return_type, function.return_attributes, word & (1 << part.width) - 1)
        if not part.widened and expected not in (word, None):
            raise Mismatch(f"the result {word:#x} is not extended to 32 bits as its attribute says")

    def _check_changes(self, wave: Wave, registers: list[int], lanes: Flags) -> None:
        if clobbered := self.preserved & set(registers):
            raise Mismatch(f"{register_name(min(clobbered))} is not preserved")
        if (rows := lanes[:, ~wave.active].nonzero()[0]).size and not self._writes_all_lanes:
            raise Mismatch(f"the inactive lanes of {register_name(FIRST_VGPR + int(rows[0]))} are not preserved")
        if wave.mode != self.mode and not self._sets_mode:
            raise Mismatch("the floating-point mode is not preserved")
