"""Calls one function of an assembly file as its calling convention says, and finds its results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from wavecc.abi import inputs
from wavecc.abi.convention import (
    KERNELS,
    SHADERS,
    WORKITEM_IDS,
    Convention,
    Part,
    callee_saved,
    members,
    needs_interpolation_mode,
)
from wavecc.check import dispatch, places
from wavecc.check.encoding import Codec, member_values
from wavecc.check.outcome import Mismatch
from wavecc.check.values import Datum
from wavecc.check.world import Group, Item, World
from wavecc.emulator.control import RETURN_ADDRESS
from wavecc.emulator.machine import Machine
from wavecc.emulator.memory import CODE, MASK32, SCRATCH, Memory, private_address
from wavecc.emulator.program import Entry
from wavecc.emulator.wave import Lanes, Wave
from wavecc.errors import UnsupportedError
from wavecc.ir import float_bits
from wavecc.ir.attributes import Attributes
from wavecc.ir.instructions import Argument
from wavecc.ir.integers import signed
from wavecc.ir.module import Function
from wavecc.ir.types import FLOAT, FloatType, IntType, Type
from wavecc.isa.registers import EXEC, FIRST_VGPR, register_name
from wavecc.mir import operands

_PIXEL_INPUT_ADDR = 0x286D0  # SPI_PS_INPUT_ADDR
_DIFFERENT_IN_HELPERS = frozenset({"amdgcn_mbcnt_lo", "alloca", "store", "atomicrmw", "cmpxchg", "call"})
_LARGE_RESULT = places.CALLERS_OBJECTS - 0x8000  # where a result goes that registers cannot hold


def _extended(part: Part, type: Type, attributes: Attributes, bits: int) -> int | None:
    """The whole register, if the convention says what lies above a narrow part."""
    if isinstance(part.widened, FloatType):
        return float_bits.convert(part.widened, FLOAT, bits)
    if part.width == 32 or (isinstance(type, IntType) and "zeroext" in attributes):
        return bits
    return signed(part.width, bits) & MASK32 if isinstance(type, IntType) and "signext" in attributes else None


class Harness:
    def __init__(self, function: Function, machine: Machine, global_isel: bool) -> None:
        entry = machine.program.entry(function.name.strip('"'))
        if entry is None:
            raise UnsupportedError(f"the assembly has no function {function.name}")
        self.function, self.machine, self.target, self.entry = function, machine, machine.target, entry
        self.layout = function.module.layout
        self.is_kernel = function.calling_convention in KERNELS
        self.is_callable = not self.is_kernel and function.calling_convention not in SHADERS
        self.hidden_arguments = places.KERNEL_ARGUMENTS
        self.widens_halves = False  # whether a half travels as a float, which cannot keep it signalling
        self.stack_bytes = 0  # of the arguments
        self.result_parts: list[Part] | None = []
        self._mode = dispatch.initial_mode(function, entry)
        self._parts: list[list[Part]] = []
        self._is_same_in_helpers = not any(each.op in _DIFFERENT_IN_HELPERS for each in function.instructions())
        if self.is_kernel:
            self._kernel = dispatch.KernelLayout(function, self.target, entry)
            *self._addresses, self.hidden_arguments = dispatch.argument_addresses(function, self.target)
            self._codecs = [Codec(argument.type, self.layout) for argument in function.arguments]
            return
        convention = Convention(function.calling_convention, self.target, self.layout, not global_isel)
        self.widens_halves = convention.widens_halves
        self.result_parts = convention.results(function.return_type)
        if self.is_callable:
            self._parts = inputs.callable_arguments(function, convention, self.target)
            self.stack_bytes = convention.stack_bytes
        else:
            pixel_inputs = self._pixel_inputs(convention, entry)
            self._parts = convention.shader_arguments(function, pixel_inputs, 2 * (self.target.os == "mesa3d"))

    def _pixel_inputs(self, convention: Convention, entry: Entry) -> int:
        numbers, arguments = convention.pixel_input_numbers(self.function), self.function.arguments
        used = sum(1 << number for (index, _), number in numbers.items() if arguments[index].uses)
        wanted = used | int(self.function.attributes.get("InitialPSInputAddr", "0"), 0)
        placed = entry.config.get(_PIXEL_INPUT_ADDR, wanted)
        # The first input is also turned on when the hardware needs one; it then stands for no argument.
        return placed & ~1 if not wanted & 1 and needs_interpolation_mode(placed & ~1) else placed

    def is_uniform(self, argument: Argument) -> bool:
        return self.is_kernel or "inreg" in argument.attributes

    def fixed_address(self, argument: Argument) -> int | None:
        """The value of an argument that points into the space for arguments."""
        if self.is_kernel and "byref" in argument.attributes:
            return self._addresses[argument.index]
        if self.is_callable and "byval" in argument.attributes:
            return places.STACK_POINTER + (self._parts[argument.index][0].stack_offset or 0)
        return None

    def launch_memory(self, group: Group, uniform: Sequence[Datum]) -> Iterator[tuple[int, Sequence[Datum]]]:
        """What lies in memory before the function starts: addresses and bytes."""
        yield from dispatch.launch_data(group, self.hidden_arguments)
        for argument, value in zip(self.function.arguments, uniform, strict=True):
            if self.is_kernel and "byref" not in argument.attributes:
                yield self._addresses[argument.index], self._codecs[argument.index].encode(value, as_input=True)

    def new_world(self, group: Group) -> World:
        private = range(0 if self.is_callable else places.CALLERS_OBJECTS, places.STACK_POINTER + self.stack_bytes)
        return World(group, self.target.wave_size, private, self.hidden_arguments)

    def run(self, started: Sequence[tuple[Wave, list[Item]]], budget: int) -> None:
        waves = [wave for wave, _ in started]
        before = [(wave.s.copy(), wave.v.copy() if self.is_callable else wave.v) for wave in waves]
        self.machine.run(waves, budget)
        for wave, registers in zip(waves, before, strict=True):
            self._check_exit(wave, *registers)

    def start(self, world: World, items: Sequence[Item], memory: Memory) -> list[tuple[Wave, list[Item]]]:
        """The waves that hold these work-items, ready to run."""
        started = []
        ordered = sorted(items, key=lambda item: item.index)
        for index, run in groupby(ordered, key=lambda item: item.index // self.target.wave_size):
            wave, own = Wave(self.target, memory, replace(self._mode), memory.seed + index, index), list(run)
            wave.pc, wave.exec = self.entry.start, sum(1 << item.lane for item in own)
            if self.is_kernel:
                self._kernel.preload(wave, world.group)
            else:
                (self._start_callable if self.is_callable else self._start_shader)(wave, world.group)
                for argument, parts in zip(self.function.arguments, self._parts, strict=True):
                    if argument.uses and self.fixed_address(argument) is None:
                        self._pass(wave, own, argument, parts)
            if self.function.calling_convention == "amdgpu_ps":
                self._add_helpers(wave)
            if self.target.os == "amdpal" and not self.is_callable:
                # PAL's table, whose address is in s0, has the scratch descriptor for graphics and for compute.
                memory.preset(CODE + wave.s[0] & ~3, SCRATCH.to_bytes(16, "little") * 2)
            started.append((wave, own))
        return started

    def _start_callable(self, wave: Wave, group: Group) -> None:
        values, passed = (
            dispatch.scalar_inputs(wave, group, self.hidden_arguments),
            inputs.permitted_inputs(self.function),
        )
        for name, (first, size) in inputs.CALLABLE_SGPRS.items():
            if name in passed and name in values:
                wave.set_scalar(first, size, values[name])
        if not self.target.flat_scratch:
            wave.set_scalar(0, 4, wave.scratch_base)
        wave.set_scalar(operands.RETURN_ADDRESS, 2, RETURN_ADDRESS)
        wave.s[operands.STACK_POINTER] = places.STACK_POINTER * (1 if self.target.flat_scratch else wave.size)
        wave.vector(WORKITEM_IDS)[:] = dispatch.packed_ids(dispatch.workitem_ids(wave, group))
        if self.result_parts is None:
            wave.vector(FIRST_VGPR)[:] = _LARGE_RESULT

    def _start_shader(self, wave: Wave, group: Group) -> None:
        registers = [part.register + 1 for row in self._parts for part in row if part.register is not None]
        is_mesa = self.target.os == "mesa3d"
        wave.s[max([2 * is_mesa, *(number for number in registers if number <= FIRST_VGPR)])] = wave.scratch_offset
        if is_mesa:
            is_compute = self.function.calling_convention == "amdgpu_cs"
            wave.set_scalar(0, 2, SCRATCH if is_compute else places.SCRATCH_TABLE)
            wave.memory.preset(places.SCRATCH_TABLE, SCRATCH.to_bytes(8, "little"))

    def _add_helpers(self, wave: Wave) -> None:
        """Whole-quad mode turns on the other lanes of each quad, which must not loop for ever on junk."""
        live = {lane // 4: lane for lane in wave.active_lanes}
        wave.helpers = {n: live[n // 4] for n in range(wave.size) if n // 4 in live and not wave.active[n]}
        wave.v[:, list(wave.helpers)] = wave.v[:, list(wave.helpers.values())]
        wave.checks_quads = self._is_same_in_helpers

    def _member_bits(self, type: Type, value: Datum) -> list[int]:
        if isinstance(value, int):
            return [value]
        found = []
        for scalar, elements in member_values(type, value):
            width = self.layout.size_in_bits(scalar)
            found.append(sum(element << width * index for index, element in enumerate(elements)))  # type: ignore[operator, misc]
        return found

    def _pass(self, wave: Wave, items: Sequence[Item], argument: Argument, parts: Sequence[Part]) -> None:
        values = [self._member_bits(argument.type, item.arguments[argument.index]) for item in items]
        lanes = [item.lane for item in items]
        for part in parts:
            mask = (1 << part.width) - 1
            words = [value[part.member] >> part.start & mask for value in values]
            if part.width < 32 and _extended(part, argument.type, argument.attributes, 0) is not None:
                words, mask = [_extended(part, argument.type, argument.attributes, word) or 0 for word in words], MASK32
            if part.stack_offset is not None:
                for item, word in zip(items, words, strict=True):
                    address = private_address(item.index, places.STACK_POINTER + part.stack_offset)
                    old = int.from_bytes(wave.memory.read(address, 4), "little")
                    wave.memory.preset(address, (old & ~mask | word).to_bytes(4, "little"))
            elif part.register is not None and part.register < FIRST_VGPR:
                wave.s[part.register] = wave.s[part.register] & ~mask | words[0]
            elif part.register is not None:
                row = wave.vector(part.register)
                row[lanes] = row[lanes] & ~mask | np.array(words)

    def result(self, wave: Wave, item: Item, is_first: bool = True) -> list[int | None]:
        """The bits of each scalar and vector in the result. An SGPR tells only of the first active lane."""
        function = self.function
        if self.result_parts is None:
            return [self._stored_member(wave, item, *member) for member in members(function.return_type, self.layout)]
        found: dict[int, int | None] = {}
        for part in self.result_parts:
            assert part.register is not None
            is_scalar = part.register < FIRST_VGPR
            word = wave.s[part.register] if is_scalar else wave.v.item(part.register - FIRST_VGPR, item.lane)
            bits = word & (1 << part.width) - 1
            if isinstance(part.widened, FloatType):
                bits = float_bits.convert(FLOAT, part.widened, word)
            is_hidden = is_scalar and not is_first
            found[part.member] = None if is_hidden else (found.get(part.member) or 0) | bits << part.start
        return list(found.values())

    def _stored_member(self, wave: Wave, item: Item, type: Type, offset: int) -> int:
        address, size = private_address(item.index, _LARGE_RESULT + offset), self.layout.store_size(type)
        return int.from_bytes(wave.memory.read(address, size), "little")

    def large_result(self, item: Item) -> range:
        """The bytes of private memory that hold a result too large for registers."""
        start = private_address(item.index, _LARGE_RESULT)
        return range(
            start, start + (self.layout.alloc_size(self.function.return_type) if self.result_parts is None else 0)
        )

    def check_extension(self, wave: Wave, item: Item) -> None:
        """Of a zeroext or signext result."""
        type, attributes = self.function.return_type, self.function.return_attributes
        if self.is_callable and attributes and isinstance(type, IntType) and self.result_parts:
            part = self.result_parts[-1]
            word = int(wave.vector(part.register or 0)[item.lane])
            if _extended(part, type, attributes, word & (1 << part.width) - 1) not in (word, None):
                raise Mismatch(f"the result {word:#x} is not extended to 32 bits as its attribute says")

    def _check_exit(self, wave: Wave, sgprs: Sequence[int], vgprs: Lanes) -> None:
        """Whether the wave ended as it should, given its registers at the start."""
        has_epilog = not self.is_kernel and bool(self.result_parts)
        if wave.state != ("returned" if self.is_callable else "fell through" if has_epilog else "ended"):
            raise Mismatch(f"the wave {wave.state}, which this calling convention does not do")
        if wave.state != "ended" and wave.waits.pending:
            raise Mismatch(f"{register_name(min(wave.waits.pending))} is still being loaded at the return")
        if not self.is_callable:
            return
        saved = callee_saved(self.function.calling_convention)
        scalars = {*saved, operands.STACK_POINTER, *range(EXEC, EXEC + self.target.mask_size)}
        scalars.update(range(0 if self.target.flat_scratch else 4))
        changed = [number for number in scalars if number < FIRST_VGPR and wave.s[number] != sgprs[number]]
        differs = wave.v != vgprs
        results = {part.register for part in self.result_parts or ()}
        for row in differs.any(axis=1).nonzero()[0].tolist():
            if FIRST_VGPR + row in saved and FIRST_VGPR + row not in results:
                changed.append(FIRST_VGPR + row)
        if changed:
            raise Mismatch(f"{register_name(min(changed))} is not preserved")
        if (rows := differs[:, ~wave.active].any(axis=1).nonzero()[0]).size:
            raise Mismatch(f"the inactive lanes of v{rows[0]} are not preserved")
        if wave.mode != self._mode:
            raise Mismatch("the floating-point mode is not preserved")
