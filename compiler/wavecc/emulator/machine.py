"""Runs wavefronts over a program, decoding each instruction when it is first reached."""

from collections.abc import Sequence

import numpy as np

from wavecc.emulator.access import decode_access
from wavecc.emulator.control import decode_control
from wavecc.emulator.graphics import decode_graphics
from wavecc.emulator.instruction import Instruction, parse_instruction, touched_registers
from wavecc.emulator.lanes import decode_cross_lane
from wavecc.emulator.program import COMMENT, END_OF_FUNCTION, Program
from wavecc.emulator.scalar import decode_scalar
from wavecc.emulator.vector import decode_vector
from wavecc.emulator.wave import Fault, Step, Wave
from wavecc.errors import UnsupportedError
from wavecc.isa.processors import Target
from wavecc.isa.registers import register_name

_Decoded = tuple[Step, frozenset[int]]


class Machine:
    def __init__(self, program: Program, target: Target) -> None:
        self.program = program
        self.target = target
        self._by_index: list[_Decoded | None] = [None] * len(program.lines)
        self._by_text: dict[str, _Decoded] = {
            END_OF_FUNCTION: (lambda wave: setattr(wave, "state", "fell through"), frozenset())
        }

    def run(self, waves: Sequence[Wave], budget: int) -> None:
        """Run one work-group to its end. No wave may execute more than `budget` instructions."""
        with np.errstate(all="ignore"):
            while waiting := [wave for wave in waves if wave.state in ("running", "at barrier")]:
                for wave in waiting:
                    wave.state = "running"
                    self._run_to_barrier(wave, budget)

    def _run_to_barrier(self, wave: Wave, budget: int) -> None:
        decoded, waits, index = self._by_index, wave.waits, wave.pc
        try:
            while wave.state == "running":
                index = wave.pc
                step, touched = decoded[index] or self._decode(index)
                if waits.pending and not touched.isdisjoint(waits.pending):
                    register = min(touched.intersection(waits.pending))
                    raise Fault(f"{register_name(register)} is used before the wait for its load")
                wave.pc += 1
                wave.executed += 1
                step(wave)
                if wave.executed > budget:
                    raise Fault(f"still running after {budget} instructions")
        except Fault as fault:
            raise type(fault)(f"{fault}, at '{self.program.lines[index]}'") from None
        except (ValueError, LookupError, OverflowError) as error:
            raise UnsupportedError(f"the emulator cannot run '{self.program.lines[index]}': {error}") from None

    def _decode(self, index: int) -> _Decoded:
        text = self.program.lines[index]
        # A symbol's value may depend on where the instruction is.
        if text not in self._by_text or "@" in text:
            self._by_text[text] = self._decode_text(text, index)
        self._by_index[index] = self._by_text[text]
        return self._by_text[text]

    def _decode_text(self, text: str, index: int) -> _Decoded:
        if text.startswith(COMMENT):
            return (lambda wave: wave.on_comment(wave, text) if wave.on_comment else None), frozenset()
        tables: dict[int, bytes] = {}

        def relocate(operand: str) -> int:
            value, table = self.program.relocate(operand, index)
            tables.update(table)
            return value

        halves = [parse_instruction(half, self.target, relocate) for half in text.split("::")]
        step = decode_vector(*halves) if len(halves) > 1 else self._step(halves[0])

        def step_with_tables(wave: Wave) -> None:
            for address, data in tables.items():
                wave.memory.preset(address, data)
            step(wave)

        return (step_with_tables if tables else step), frozenset().union(*map(touched_registers, halves))

    def _step(self, instruction: Instruction) -> Step:
        encoding = instruction.opcode.encoding
        if step := decode_control(instruction, self.program):
            return step
        if encoding.startswith("sop"):
            return decode_scalar(instruction)
        if step := decode_cross_lane(instruction):
            return step
        if encoding.startswith("vop"):
            return decode_vector(instruction)
        if encoding in ("vintrp", "mimg", "exp"):
            return decode_graphics(instruction)
        return decode_access(instruction)
