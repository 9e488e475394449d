"""A record of one emulated launch: to print, and to find the instruction that made a wrong value."""

from collections.abc import Iterator
from typing import NamedTuple

from wavecc.emulator.instruction import Operand
from wavecc.emulator.machine import Machine
from wavecc.emulator.memory import describe
from wavecc.emulator.wave import Wave
from wavecc.isa.registers import FIRST_VGPR, register_name


class _Record(NamedTuple):
    at: int  # its index in the program
    is_active: bool
    written: dict[int, int]  # the registers, and what the lane finds in them afterwards


class Trace:
    """Of one work-item. Give it to that item's wave as `on_step`."""

    def __init__(self, machine: Machine, wave: Wave, lane: int) -> None:
        self._machine, self._wave, self._lane = machine, wave, lane
        self._records: list[_Record] = []
        self._exec = wave.exec

    def __call__(self, wave: Wave, index: int) -> None:
        is_active, self._exec = bool(self._exec >> self._lane & 1), wave.exec
        written = {
            register: wave.s[register] if register < FIRST_VGPR else int(wave.vector(register)[self._lane])
            for instruction in self._machine.instructions(index)
            for register in sorted(instruction.writes)
            if is_active or register < FIRST_VGPR
        }
        self._records.append(_Record(index, is_active, written))

    def lines(self) -> Iterator[str]:
        program, accesses = self._machine.program, {each.issued: each for each in self._wave.waits.history}
        for time, (index, is_active, written) in enumerate(self._records, 1):
            notes = [f"{register_name(register)} = {value:#x}" for register, value in written.items()]
            if access := accesses.get(time):
                pairs = zip(access.lanes, access.addresses, strict=True)
                notes += [f"at {describe(address)}" for lane, address in pairs if lane == self._lane]
            notes += ["the lane is off"] * (not is_active and not written)
            line = f"{program.line_numbers[index]:>6}  {program.lines[index]}"
            yield f"{line:<68} ; {', '.join(notes)}" if notes else line

    def origin_of_register(self, register: int, time: int | None = None) -> str:
        """The last instruction before `time` that wrote it, looking through copies."""
        for index, _, written in reversed(self._records[:time]):
            if register not in written:
                continue
            maker = next(each for each in self._machine.instructions(index) if register in each.writes)
            if "move" not in maker.opcode.traits or maker.modifiers or maker.uses[0].first < 0:
                return f"made at {self._machine.program.describe(index)}"
            register += maker.uses[0].first - maker.defs[0].first
        return f"{register_name(register)} held it from the start"

    def origin_of_byte(self, address: int) -> str:
        for store in reversed(self._wave.waits.history):
            opcode = store.instruction.opcode
            for lane, start in zip(store.lanes, store.addresses, strict=True):
                if "store" in opcode.traits and lane == self._lane and start <= address < start + store.size:
                    stored = f"stored at {self._machine.program.describe(self._records[store.issued - 1].at)}"
                    if "atomic" in opcode.traits or opcode.data is None:
                        return stored
                    data: Operand = store.instruction.uses[opcode.data]
                    return f"{self.origin_of_register(data.first + (address - start) // 4, store.issued)}, and {stored}"
        return "this work-item stores nothing there"
