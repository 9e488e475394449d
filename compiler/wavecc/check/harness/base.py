"""What the harnesses of all calling conventions share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import groupby

import numpy as np

from wavecc.abi.convention import (
    SHADERS,
)
from wavecc.abi.names import symbol_name
from wavecc.check import places
from wavecc.check.harness import dispatch
from wavecc.check.interpreter.values import Datum
from wavecc.check.interpreter.world import Group, Item, World
from wavecc.check.outcome import Mismatch
from wavecc.emulator.machine import Machine
from wavecc.emulator.memory import CODE, SCRATCH, Memory
from wavecc.emulator.wave import Flags, Lanes, Mode, Wave
from wavecc.errors import UnsupportedError
from wavecc.ir.denormals import denormal_mode
from wavecc.ir.instructions import Argument
from wavecc.ir.module import Function
from wavecc.ir.types import DOUBLE, FLOAT
from wavecc.isa.registers import register_name

Started = list[tuple[Wave, list[Item]]]  # each wave with its work-items


def _mode_of(function: Function) -> Mode:
    attributes = function.attributes
    treatments = [treatment for format in (FLOAT, DOUBLE) for treatment in denormal_mode(attributes, format)[::-1]]
    denormals = sum((treatment != "preserve-sign") << bit for bit, treatment in enumerate(treatments))
    ieee = attributes.get("amdgpu-ieee", "false" if function.calling_convention in SHADERS else "true")
    return Mode(denormals, ieee == "true", attributes.get("amdgpu-dx10-clamp", "true") == "true")


class Harness(ABC):
    final_state = "ended"
    hidden_arguments = places.KERNEL_ARGUMENTS
    widens_halves = False  # whether a half travels as a float, which cannot keep it signalling
    # The private addresses that the code may use as it likes, and those that the IR may be given.
    own_stack = range(places.CALLERS_OBJECTS)
    outside_stack = range(places.CALLERS_OBJECTS, places.STACK_POINTER)
    preserved: Set[int] = frozenset()  # the registers that must end as they started
    lds_size: int | None = None  # if the assembly states it

    def __init__(self, function: Function, machine: Machine, global_isel: bool) -> None:
        entry = machine.program.entry(symbol_name(function.name))
        if entry is None:
            raise UnsupportedError(f"the assembly has no function {function.name}")
        self.function = function
        self.layout = function.module.layout
        self.machine = machine
        self.target = machine.target
        self.entry = entry
        self.global_isel = global_isel
        self.mode = _mode_of(function)
        if not self.target.has("ieee-mode-bit"):
            self.mode.ieee, self.mode.dx10_clamp = False, True

    def is_uniform(self, argument: Argument) -> bool:
        return "inreg" in argument.attributes

    def allocates(self, register: int) -> bool:
        return True

    def fixed_address(self, argument: Argument) -> int | None:
        """The value of an argument that points into the space for arguments."""
        return None

    def launch_memory(self, group: Group, uniform: Sequence[Datum]) -> Iterator[tuple[int, Sequence[Datum]]]:
        """What lies in memory before the function starts: addresses and bytes."""
        return dispatch.launch_data(group, self.hidden_arguments)

    def new_world(self, group: Group) -> World:
        address_bits = 48 if self.target.has("addr64") else 64
        return World(group, self.target.wave_size, self.outside_stack, self.hidden_arguments, address_bits)

    def start(self, world: World, items: Sequence[Item], memory: Memory) -> Started:
        started = []
        ordered = sorted(items, key=lambda item: item.index)
        for index, run in groupby(ordered, key=lambda item: item.index // self.target.wave_size):
            wave, own = Wave(self.target, memory, replace(self.mode), memory.seed + index, index), list(run)
            wave.pc, wave.exec = self.entry.start, sum(1 << item.lane for item in own)
            if self.target.has("architected-sgprs"):
                dispatch.preload_trap_registers(wave, world.group)
            self.preload_scalars(wave, world.group)
            for register, values in self.vector_inputs(dispatch.workitem_ids(wave, world.group)).items():
                wave.vector(register)[:] = values
            self._pass_arguments(wave, own)
            if self.target.os == "amdpal":
                # PAL's table, whose address is in s0, has the scratch descriptor for graphics and for compute.
                high = int(self.function.attributes.get("amdgpu-git-ptr-high", str(CODE >> 32)), 0) << 32
                for address, byte in enumerate(SCRATCH.to_bytes(16, "little") * 2, high + wave.s[0] & ~3):
                    memory.setdefault(address, byte)
            started.append((wave, own))
        return started

    def run(self, started: Started, budget: int) -> None:
        """Runs the waves, and checks that each ends as the convention says."""
        waves = [wave for wave, _ in started]
        before = [(np.array(wave.s), wave.v.copy()) for wave in waves]
        self.machine.run(waves, budget)
        for (wave, items), (sgprs, vgprs) in zip(started, before, strict=True):
            if wave.state != self.final_state and not (wave.state == "ended" and all(each.is_killed for each in items)):
                raise Mismatch(f"the wave {wave.state}, which this calling convention does not do")
            if wave.state != "ended" and wave.waits.pending:
                raise Mismatch(f"{register_name(min(wave.waits.pending))} is still being loaded at the return")
            differs = wave.v != vgprs
            changed = np.concatenate([sgprs != wave.s, differs.any(axis=1)]).nonzero()[0]
            if not any(item.is_killed for item in items):
                self._check_changes(wave, changed.tolist(), differs)

    def result(self, wave: Wave, item: Item, is_first: bool = True) -> list[int | None]:
        """The bits of each scalar and vector in the result. An SGPR tells only of the wave's first work-item."""
        return []

    @abstractmethod
    def preload_scalars(self, wave: Wave, group: Group) -> None:
        """Sets the SGPRs that hold no argument. The prover calls this and `vector_inputs` with symbolic ids."""

    def vector_inputs(self, ids: tuple[Lanes, ...]) -> dict[int, Lanes | int]:
        """The VGPRs that hold no argument."""
        return {}

    @abstractmethod
    def _pass_arguments(self, wave: Wave, items: Sequence[Item]) -> None: ...

    def _check_changes(self, wave: Wave, registers: list[int], lanes: Flags) -> None:  # noqa: B027
        """Of the registers that no longer hold what they did at the start, and of each VGPR's lanes that do not."""
