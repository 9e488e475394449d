"""Runs wavefronts over a program, decoding each instruction when it is first reached."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from wavecc.emulator.access import decode_access
from wavecc.emulator.control import decode_control
from wavecc.emulator.graphics import decode_graphics
from wavecc.emulator.hazards import Code, Comment, Line, Registers, find_hazards
from wavecc.emulator.images import decode_image
from wavecc.emulator.instruction import Instruction, parse_instruction, touched_registers
from wavecc.emulator.lanes import decode_cross_lane
from wavecc.emulator.matrices import decode_matrix
from wavecc.emulator.program import COMMENT, END_OF_FUNCTION, Program
from wavecc.emulator.scalar import decode_scalar
from wavecc.emulator.vector import decode_scalar_float, decode_vector
from wavecc.emulator.wave import Fault, Step, Wave
from wavecc.errors import UnsupportedError
from wavecc.isa.processors import Target
from wavecc.isa.registers import register_name

# The step, the registers that must not be waiting for a load, and those that must not be waiting to be read.
_Decoded = tuple[Step, frozenset[int], frozenset[int]]
_NONE: frozenset[int] = frozenset()


class Machine:
    def __init__(self, program: Program, target: Target) -> None:
        self.program = program
        self.target = target
        self._by_index: list[_Decoded | None] = [None] * len(program.lines)
        self._parse = cache(self._parse_text)
        self._decode = cache(self._decode_text)

    def run(self, waves: Sequence[Wave], budget: int) -> None:
        """Run one work-group to its end. No wave may execute more than `budget` instructions."""
        with np.errstate(all="ignore"):
            while waiting := [wave for wave in waves if wave.state in ("running", "at barrier")]:
                for wave in waiting:
                    wave.state = "running"
                    self._run_to_barrier(wave, budget)

    def _run_to_barrier(self, wave: Wave, budget: int) -> None:
        decoded, pending, locked, index = self._by_index, wave.waits.pending, wave.waits.locked, wave.pc
        try:
            while wave.state == "running":
                index = wave.pc
                if (found := decoded[index]) is None:
                    found = decoded[index] = self._decode(*self._key(index))
                step, touched, written = found
                if pending and not touched.isdisjoint(pending):
                    raise Fault(f"{register_name(min(touched & pending.keys()))} is used before the wait for its load")
                if locked and not written.isdisjoint(locked):
                    register = register_name(min(written & locked.keys()))
                    raise Fault(f"{register} is overwritten before the wait for the export or store that reads it")
                wave.pc += 1
                wave.executed += 1
                step(wave)
                if wave.on_step:
                    wave.on_step(wave, index)
                if wave.executed > budget:
                    raise Fault(f"still running after {budget} instructions")
        except Fault as fault:
            raise type(fault)(f"{fault}, at {self.program.describe(index)}") from None
        except (ValueError, LookupError, OverflowError) as error:
            raise UnsupportedError(f"the emulator cannot run '{self.program.lines[index]}': {error}") from None

    def instructions(self, index: int) -> Sequence[Instruction]:
        """What a line issues: one instruction, the halves of a dual issue, or nothing."""
        return self._parse(*self._key(index))[0]

    def check_hazards(self, start: int, operands_of_comment: Callable[[str], tuple[Registers, Registers]]) -> None:
        """In all that a function's first instruction leads to, but for the functions that it calls."""
        lines: dict[int, Line | None] = {}
        successors: dict[int, list[int]] = {}
        work = [start]

        @cache
        def line_of(key: tuple[str, int]) -> Line | None:
            if key[0].startswith(COMMENT) and any(operands := operands_of_comment(key[0])):
                return Comment(self._parse("s_nop 0", 0)[0], *operands)
            return Line(halves) if (halves := self._parse(*key)[0]) else None

        while work:
            if (index := work.pop()) not in lines:
                try:
                    # The author of inline assembly answers for its hazards.
                    lines[index] = line_of(("s_nop 0", 0) if index in self.program.inline else self._key(index))
                except (ValueError, LookupError) as error:
                    raise UnsupportedError(f"the emulator cannot read '{self.program.lines[index]}': {error}") from None
                successors[index] = self._successors(index, line := lines[index])
                work += [index + 1] if line and "call" in line.traits else successors[index]
        for first, last in find_hazards(Code(lines, successors), self.target):
            raise Fault(f"a hazard: {self.program.describe(last)} follows too soon on {self.program.describe(first)}")

    def _successors(self, index: int, line: Line | None) -> list[int]:
        if line is None:
            return [] if self.program.lines[index] == END_OF_FUNCTION else [index + 1]
        labels = [self.program.entries.get(use.text) for use in line.first.uses if use.slot.kind == "label"]
        ends = line.name in ("s_branch", "s_endpgm", "s_setpc_b64", "s_swappc_b64")
        return [index + 1] * (not ends) + [label.start for label in labels if label]

    def _key(self, index: int) -> tuple[str, int]:
        """Equal lines are decoded once, unless a symbol's value depends on where they are."""
        text = self.program.lines[index]
        return text, index if "@" in text else 0

    def _parse_text(self, text: str, index: int) -> tuple[list[Instruction], dict[int, bytes]]:
        """With the memory that the instructions rely on."""
        tables: dict[int, bytes] = {}

        def relocate(operand: str) -> int:
            value, table = self.program.relocate(operand, index)
            tables.update(table)
            return value

        if text == END_OF_FUNCTION or text.startswith(COMMENT):
            return [], tables
        return [parse_instruction(half, self.target, relocate) for half in text.split("::")], tables

    def _decode_text(self, text: str, index: int) -> _Decoded:
        if text == END_OF_FUNCTION:
            return (lambda wave: setattr(wave, "state", "fell through")), _NONE, _NONE
        if text.startswith(COMMENT):
            return (lambda wave: wave.on_comment(wave, text) if wave.on_comment else None), _NONE, _NONE
        halves, tables = self._parse(text, index)
        step = decode_vector(*halves) if len(halves) > 1 else self._step(halves[0])

        def step_with_tables(wave: Wave) -> None:
            for address, data in tables.items():
                wave.memory.preset(address, data)
            step(wave)

        touched, written = _NONE.union(*map(touched_registers, halves)), _NONE.union(*(each.writes for each in halves))
        return (step_with_tables if tables else step), touched, written

    def _step(self, instruction: Instruction) -> Step:
        encoding = instruction.opcode.encoding
        if step := decode_control(instruction, self.program):
            return step
        if {"mfma", "wmma"} & instruction.opcode.traits:
            return decode_matrix(instruction)
        is_float = any(slot.type[0] == "f" for slot in instruction.opcode.defs + instruction.opcode.uses)
        if is_float and (encoding.startswith("sop") or instruction.name.startswith("v_s_")):
            return decode_scalar_float(instruction)
        if encoding.startswith("sop"):
            return decode_scalar(instruction)
        if step := decode_cross_lane(instruction):
            return step
        if encoding.startswith("vop"):
            return decode_vector(instruction)
        if encoding in ("vintrp", "vinterp", "ldsdir", "exp"):
            return decode_graphics(instruction)
        return (decode_image if encoding == "mimg" else decode_access)(instruction)
