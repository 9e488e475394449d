"""Shaders, which end by themselves or leave their results to an epilog."""

from collections.abc import Sequence

from wavecc.abi.convention import needs_interpolation_mode
from wavecc.check import places
from wavecc.check.harness.registers import RegisterHarness
from wavecc.check.interpreter.world import Group, Item
from wavecc.emulator.machine import Machine
from wavecc.emulator.memory import SCRATCH
from wavecc.emulator.wave import Wave
from wavecc.ir.module import Function
from wavecc.isa.registers import FIRST_VGPR

_PIXEL_INPUT_ADDR = 0x286D0  # SPI_PS_INPUT_ADDR
_DIFFERENT_IN_HELPERS = (
    "amdgcn_mbcnt_lo",
    "amdgcn_ps_live",
    "amdgcn_live",
    "alloca",
    "store",
    "atomicrmw",
    "cmpxchg",
    "call",
)


class ShaderHarness(RegisterHarness):
    def __init__(self, function: Function, machine: Machine, global_isel: bool) -> None:
        super().__init__(function, machine, global_isel)
        self.final_state = "fell through" if self.result_parts else "ended"
        self._first_sgpr = 2 * (self.target.os == "mesa3d")  # Mesa passes the way to scratch memory first
        self.argument_parts = self.convention.shader_arguments(function, self._pixel_inputs(), self._first_sgpr)
        self._is_same_in_helpers = not any(
            each.op.startswith(_DIFFERENT_IN_HELPERS) for each in function.instructions()
        )

    def _pixel_inputs(self) -> int:
        numbers, arguments = self.convention.pixel_input_numbers(self.function), self.function.arguments
        used = sum(1 << number for (index, _), number in numbers.items() if arguments[index].uses)
        wanted = used | int(self.function.attributes.get("InitialPSInputAddr", "0"), 0)
        placed = self.entry.config.get(_PIXEL_INPUT_ADDR, wanted)
        # The first input is also turned on when the hardware needs one; it then stands for no argument.
        return placed & ~1 if not wanted & 1 and needs_interpolation_mode(placed & ~1) else placed

    def preload_scalars(self, wave: Wave, group: Group) -> None:
        ends = [part.register + 1 for row in self.argument_parts for part in row if part.register is not None]
        wave.s[max([self._first_sgpr, *(end for end in ends if end <= FIRST_VGPR)])] = wave.scratch_offset
        if self._first_sgpr:
            wave.set_scalar(0, 2, SCRATCH if self.function.calling_convention == "amdgpu_cs" else places.SCRATCH_TABLE)

    def _pass_arguments(self, wave: Wave, items: Sequence[Item]) -> None:
        super()._pass_arguments(wave, items)
        if self._first_sgpr:
            wave.memory.preset(places.SCRATCH_TABLE, SCRATCH.to_bytes(8, "little"))
        if self.function.calling_convention == "amdgpu_ps":
            self._add_helpers(wave)

    def _add_helpers(self, wave: Wave) -> None:
        """Whole-quad mode turns on the other lanes of each quad, which must not loop for ever on junk."""
        live = {lane // 4: lane for lane in wave.active_lanes}
        wave.helpers = {n: live[n // 4] for n in range(wave.size) if n // 4 in live and not wave.active[n]}
        wave.v[:, list(wave.helpers)] = wave.v[:, list(wave.helpers.values())]
        wave.checks_quads = self._is_same_in_helpers
