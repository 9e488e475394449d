"""Loads and stores of the lane that is followed."""

from collections.abc import Callable

import z3

from wavecc.check.proofs import memory
from wavecc.check.proofs.elements import Element, chosen, regrouped
from wavecc.check.proofs.launch import Launch, within
from wavecc.check.proofs.memory import Memory, Place
from wavecc.check.proofs.numbers import Number, from_bits, number, truth
from wavecc.check.proofs.terms import Formula, NoMeaning, both, field, joined, resized
from wavecc.check.proofs.wave import SymbolicWave
from wavecc.emulator.access import data_operands, forced_alignment, is_paired
from wavecc.emulator.instruction import Instruction, Operand
from wavecc.emulator.memory import SCRATCH, SHARED_APERTURE
from wavecc.emulator.scalar import scalar_reader
from wavecc.isa.registers import M0

_KNOWN_MODIFIERS = frozenset({"offset", "offset0", "offset1", "offen", "addr64", "glc", "slc", "dlc"})
_KNOWN_MODIFIERS |= {"sc0", "sc1", "nt", "th", "scope"}
_MOST_CANDIDATES = 300


class Accesses:
    """`require(guard, formula)` records what must hold for an access to do what is assumed here."""

    def __init__(self, launch: Launch, require: Callable[[Formula, Formula], None]) -> None:
        self._launch, self._places, self._require = launch, launch.places, require
        self._inputs = list(self._places.initial.items())  # all that the IR reads
        self.memory = Memory(self._places)

    def run(self, instruction: Instruction, wave: SymbolicWave, guard: Formula) -> None:
        opcode = instruction.opcode
        is_plain = not opcode.traits & {"atomic", "typed", "buffer"} and "format" not in instruction.name
        if not is_plain or instruction.modifiers.keys() - _KNOWN_MODIFIERS:
            raise NoMeaning(f"{opcode.name} has no symbolic meaning")
        if opcode.encoding == "smem":
            self._scalar_load(instruction, wave, guard)
        elif (guard := both(guard, wave.active)) is not False:
            (self._load if instruction.defs else self._store)(instruction, wave, guard)

    def _scalar_load(self, instruction: Instruction, wave: SymbolicWave, guard: Formula) -> None:
        result, (base, offset) = instruction.defs[0], (_value(wave, each) for each in instruction.uses)
        if instruction.uses[1].first < 0:
            offset = offset * 4 if instruction.target.generation < 8 else offset.signed(32)
        if instruction.opcode.bits:
            raise NoMeaning(f"{instruction.opcode.name} has no symbolic meaning")
        address = ((base + offset + instruction.number("offset")) & ~3).bits(64)
        self._require_global(address, both(guard, wave.active))
        if wave.active is True or self._places.find(memory.GLOBAL, address, guard):
            data = self._read(memory.GLOBAL, address, 4 * result.size, guard)
        else:  # the IR promises nothing of an address until a lane gets here
            data = self._read(memory.GLOBAL, address, 4 * result.size, both(guard, wave.active))
            data = z3.If(wave.active, data, z3.FreshConst(data.sort()))
        _set_registers(wave.set_scalar, result, data)

    def _load(self, instruction: Instruction, wave: SymbolicWave, guard: Formula) -> None:
        result, opcode = instruction.defs[0], instruction.opcode
        size = opcode.bits // 8 or 4 * result.size // (1 + is_paired(instruction))
        data = joined([self._read(*each, size, guard) for each in self._addresses(instruction, wave, size, guard)])
        data = resized(data, 32 * result.size, "signed" in opcode.traits)
        if opcode.traits & {"low_half", "high_half"}:
            old, new = wave.s[result.first].bits(32), field(data, 0, 16)
            data = joined([field(old, 0, 16), new] if "high_half" in opcode.traits else [new, field(old, 16, 16)])
        _set_registers(wave.set_vector, result, data)

    def _store(self, instruction: Instruction, wave: SymbolicWave, guard: Formula) -> None:
        operands = data_operands(instruction)
        size, start = (
            instruction.opcode.bits // 8 or 4 * operands[0].size,
            16 * ("high_half" in instruction.opcode.traits),
        )
        for (space, address), operand in zip(self._addresses(instruction, wave, size, guard), operands, strict=True):
            data = joined([wave.s[register].bits(32) for register in operand.registers])
            place = self._place(space, address, size, guard) or self._places.locate(space, address, guard)
            self.memory.write(guard, place, regrouped([Element(field(data, start, 8 * size))], 8))

    def _require_global(self, address: Formula, guard: Formula) -> None:
        """Only a flat instruction follows a flat pointer into LDS or private memory."""
        if self._places.has_flat_accesses:
            self._require(guard, z3.ULT(address, SHARED_APERTURE))

    def _place(self, space: str, address: Formula, size: int, guard: Formula) -> Place | None:
        if space != memory.PRIVATE:
            return self._places.find(space, address, guard)
        if not z3.is_bv_value(z3.simplify(address)) and (place := self._places.find(space, address, guard)):
            return place
        self._require(guard, within(address, size, self._launch.harness.own_stack))
        return self._places.locate(memory.STACK, address, guard)

    def _read(self, space: str, address: Formula, size: int, guard: Formula) -> Formula:
        if place := self._place(space, address, size, guard):
            return joined([cell.bits for cell in self.memory.read(place, size)])
        # It may still be what the IR reads, at an index or through a choice of pointers.
        place = self._places.detached(space, address)
        spaces = (space, memory.LAUNCH) if space == memory.GLOBAL else (space,)
        inputs = [each for each in self._inputs if each[0].base.space in spaces][:_MOST_CANDIDATES]

        def byte(at: Place) -> Element:
            before = self._places.content(at)
            for other, cell in inputs:
                before = chosen(at.address == other.address, cell, before)
            return self.memory.byte(at, before)

        return joined([byte(place.moved(offset)).bits for offset in range(size)])

    def _addresses(
        self, instruction: Instruction, wave: SymbolicWave, size: int, guard: Formula
    ) -> list[tuple[str, Formula]]:
        """The space and address of each part: LDS has instructions that access two places."""
        encoding, uses, offset = instruction.opcode.encoding, instruction.uses, instruction.number("offset")
        if encoding == "ds":
            stride = size * (64 if "st64" in instruction.name else 1)
            offsets = [stride * instruction.number(name) for name in ("offset0", "offset1")]
            base = _value(wave, uses[0])
            found = [(memory.LOCAL, base + each) for each in (offsets if is_paired(instruction) else [offset])]
            if "m0" in instruction.opcode.reads:  # GFX6 checks the range before it adds the offset
                checked = (
                    base
                    if instruction.target.generation == 6
                    else max(found, key=lambda each: each[1].least)[1] & 0xFFFFFFFF
                )
                self._require(guard, both(truth(checked < wave.s[M0]), truth(checked < 1 << 31)))
        elif encoding == "mubuf":
            found = [self._in_buffer(instruction, wave, size, guard)]
        else:
            address = _value(wave, uses[0]) + (0 if encoding == "flat" else _value(wave, uses[-1])) + offset
            found = [(memory.PRIVATE if encoding == "scratch" else memory.GLOBAL, address)]
        if encoding != "flat" and found[0][0] == memory.GLOBAL:
            self._require_global(found[0][1].bits(64), guard)
        mask = -forced_alignment(instruction, size)
        return [(space, (address & mask).bits(64 if space == memory.GLOBAL else 32)) for space, address in found]

    def _in_buffer(self, instruction: Instruction, wave: SymbolicWave, size: int, guard: Formula) -> tuple[str, Number]:
        vector, descriptor, scalar = instruction.uses[-3:]
        base, length = wave.scalar(descriptor.first, 2), wave.s[descriptor.first + 2]
        offset = _value(wave, vector) + instruction.number("offset")
        if base.value is not None and base.value >> 32 & 0xFFFF == SCRATCH >> 32:
            # Lanes are interleaved in scratch, so a scalar offset counts the bytes of the whole wave.
            start = (base & (1 << 48) - 1) + _value(wave, scalar) - wave.scratch_base
            return memory.PRIVATE, start // wave.size + offset
        self._require(guard, truth(base >> 48 == 0))  # no stride and no swizzling
        if "addr64" not in instruction.modifiers:
            self._require(guard, truth(offset + _value(wave, scalar) + size <= length))
        return memory.GLOBAL, base + _value(wave, scalar) + offset


def _value(wave: SymbolicWave, operand: Operand) -> Number:
    if operand.text == "off":
        return number(0)
    return wave.scalar(operand.first, operand.size) if operand.is_vector else number(scalar_reader(operand)(wave))  # type: ignore[arg-type]


def _set_registers(write: Callable[[int, int, Number], None], result: Operand, data: Formula) -> None:
    for index, register in enumerate(result.registers):
        write(register, 1, from_bits(z3.simplify(field(data, 32 * index, 32))))
