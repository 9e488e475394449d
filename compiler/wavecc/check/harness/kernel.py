"""Kernels. Their first registers are laid out by the descriptor, or by the IR's attributes if there is none."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse

from wavecc.abi import inputs
from wavecc.abi.launch import Launch
from wavecc.abi.spaces import PRIVATE
from wavecc.check import places
from wavecc.check.harness import dispatch
from wavecc.check.harness.base import Harness
from wavecc.check.interpreter.encoding import Codec
from wavecc.check.interpreter.values import Datum
from wavecc.check.interpreter.world import Group, Item
from wavecc.check.outcome import Mismatch
from wavecc.emulator.machine import Machine
from wavecc.emulator.wave import Flags, Lanes, Mode, Wave
from wavecc.errors import UnsupportedError
from wavecc.ir.instructions import Argument
from wavecc.ir.layout import align_up
from wavecc.ir.module import Function
from wavecc.ir.types import PointerType
from wavecc.isa.processors import Target
from wavecc.isa.registers import FIRST_AGPR, FIRST_VGPR, VCC, register_name

_GRID_BYTES = 36  # before the arguments, where the triple names no operating system


def _argument_addresses(function: Function, target: Target) -> list[int]:
    """Where each argument of a kernel lies, and then where the hidden ones start."""
    layout, offsets, end = function.module.layout, [], 0
    for argument in function.arguments:
        is_reference = "byref" in argument.attributes
        type = function.module.type_named(argument.attributes["byref"]) if is_reference else argument.type
        offsets.append(
            align_up(end, int(argument.attributes.get("align", "0")) * is_reference or layout.alignment(type))
        )
        end = offsets[-1] + layout.alloc_size(type)
    offsets.append(align_up(end, 8 if target.os == "amdhsa" else 4))
    return [places.KERNEL_ARGUMENTS + (0 if target.os else _GRID_BYTES) + offset for offset in offsets]


class KernelHarness(Harness):
    def __init__(self, function: Function, machine: Machine, global_isel: bool) -> None:
        super().__init__(function, machine, global_isel)
        *self.argument_addresses, self.hidden_arguments = _argument_addresses(function, self.target)
        self._codecs = [Codec(argument.type, self.layout) for argument in function.arguments]
        self._sgprs: dict[str, int] = {}
        self._numbers = {name: int(text) for name, text in self.entry.descriptor.items() if text.isdecimal()}
        self._dimensions = 1
        if self.entry.descriptor:
            self._read_registers()
            self._read_resources()
        elif self.target.os == "amdhsa":
            raise UnsupportedError("the assembly has no descriptor for this kernel")
        else:
            launch = Launch(hidden_bytes=int(bool(function.arguments)))
            wanted = inputs.permitted_inputs(function) | inputs.used_inputs(function, self.target)
            inputs.preload_kernel(launch, self.target, wanted, is_described=self.target.os == "mesa3d")
            self._sgprs = {**launch.preloaded, inputs.WAVE_OFFSET: launch.input_sgprs}
            self._dimensions = launch.workitem_dimensions

    def _setting(self, name: str, default: int) -> int:
        """A field of the descriptor. One that is an expression over other symbols counts as absent."""
        return self._numbers.get(name, default)

    def _read_registers(self) -> None:
        number = 0
        for name, size in (inputs.USER_SGPRS | {"private_segment_size": 1}).items():
            if self._setting(f"user_sgpr_{name}", 0):
                self._sgprs[name] = number
                number += size
        number = self._setting("user_sgpr_count", number)
        for name in (*inputs.WORKGROUP_IDS, "workgroup_info"):
            if self._setting(f"system_sgpr_{name}", name == inputs.WORKGROUP_IDS[0]):
                self._sgprs[name] = number
                number += 1
        # A kernel can be given a private pointer only if it is also given scratch memory.
        is_given = any(each.type is PointerType(PRIVATE) for each in self.function.arguments)
        if is_given or self.entry.descriptor.get(f"system_sgpr_{inputs.WAVE_OFFSET}", "0") != "0":
            self._sgprs[inputs.WAVE_OFFSET] = number
        self._dimensions = 1 + self._setting("system_vgpr_workitem_id", 0)

    def _read_resources(self) -> None:
        denormals = self._setting("float_denorm_mode_32", 0) | self._setting("float_denorm_mode_16_64", 3) << 2
        self.mode = Mode(
            denormals,
            bool(self._setting("ieee_mode", self.target.has("ieee-mode-bit"))),
            bool(self._setting("dx10_clamp", 1)),
        )
        self.lds_size = self._setting("group_segment_fixed_size", 0)
        if self.entry.descriptor.get("uses_dynamic_stack", "0") == "0":
            self.own_stack = range(self._setting("private_segment_fixed_size", places.CALLERS_OBJECTS))

    def is_uniform(self, argument: Argument) -> bool:
        return True

    def fixed_address(self, argument: Argument) -> int | None:
        return self.argument_addresses[argument.index] if "byref" in argument.attributes else None

    def launch_memory(self, group: Group, uniform: Sequence[Datum]) -> Iterator[tuple[int, Sequence[Datum]]]:
        yield from super().launch_memory(group, uniform)
        for argument, value in zip(self.function.arguments, uniform, strict=True):
            if "byref" not in argument.attributes:
                yield self.argument_addresses[argument.index], self._codecs[argument.index].encode(value, as_input=True)

    def preload_scalars(self, wave: Wave, group: Group) -> None:
        values = dispatch.scalar_inputs(wave, group, self.hidden_arguments)
        for name, first in self._sgprs.items():
            if name in values:
                wave.set_scalar(first, inputs.USER_SGPRS.get(name, 1), values[name])
        wave.allocates = self.allocates
        wave.needs_flat_scratch = wave.target.os == "amdhsa" and "architected-flat-scratch" not in wave.target.features

    def vector_inputs(self, ids: tuple[Lanes, ...]) -> dict[int, Lanes | int]:
        ids = ids[: self._dimensions]
        return dict(enumerate([dispatch.packed_ids(ids)] if "packed-tid" in self.target.features else ids, FIRST_VGPR))

    def _pass_arguments(self, wave: Wave, items: Sequence[Item]) -> None:
        """They are in memory."""

    def allocates(self, register: int) -> bool:
        sgprs, vgprs = self._setting("next_free_sgpr", VCC), self._setting("next_free_vgpr", 256)
        # From gfx90a, the accumulators share the VGPRs' allocation, and follow them in it.
        shared = self._setting("accum_offset", 0)
        agprs, vgprs = vgprs - shared if "next_free_vgpr" in self._numbers else 256, shared or vgprs
        return register < sgprs or VCC <= register < FIRST_VGPR + vgprs or FIRST_AGPR <= register < FIRST_AGPR + agprs

    def _check_changes(self, wave: Wave, registers: list[int], lanes: Flags) -> None:
        for register in filterfalse(self.allocates, registers):
            raise Mismatch(f"{register_name(register)} is written, but the descriptor does not allocate it")
