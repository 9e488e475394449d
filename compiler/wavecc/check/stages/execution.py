"""Runs a function of MIR on a wave. Its branches are those of one lane, so the lanes take turns."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence

from wavecc.analysis.cfg.loops import LoopNest
from wavecc.check.stages.instructions import Assembler, Visit
from wavecc.check.stages.operations import Operations, detail_of
from wavecc.check.stages.values import Column, Values
from wavecc.emulator.control import RETURN_ADDRESS
from wavecc.emulator.instruction import parse_instruction
from wavecc.emulator.machine import Machine
from wavecc.emulator.memory import CODE
from wavecc.emulator.program import INSTRUCTION_SIZE, Program
from wavecc.emulator.wave import Fault, Step, StrayJump, Wave
from wavecc.errors import UnsupportedError
from wavecc.generic.control_flow import RETURNS, successors_of
from wavecc.generic.documents import FunctionText
from wavecc.generic.registers import parse_physical
from wavecc.generic.syntax import Body, Statement
from wavecc.ir.layout import DataLayout, align_up
from wavecc.isa.processors import Target
from wavecc.isa.registers import SCC
from wavecc.isa.table import opcodes

# What a function gives: the register, or None for a mere use; and how many such outputs come before it in the text.
Output = tuple[int | None, int]

_RETURN_SGPRS, _STACK_SGPR, _FRAME_SGPR = 30, 32, 33
_ENDS = (*RETURNS, "RETURN", "UNREACHABLE", "G_WAVE_UNREACHABLE")


def outputs_of(body: Body) -> dict[int, list[tuple[Output, str]]]:
    """By line, with the operand that holds each."""
    found, counts = {}, Counter[int | None]()
    for statement in body.statements():
        given: list[tuple[str, str]] = []
        if statement.opcode == "COPY" and statement.results[0][0] == "$":
            given = [(statement.results[0], statement.operands[0])]
        elif statement.opcode == "RETURN":
            given = [(each.partition("@")[2], each) for each in statement.operands if "@" in each]
        elif statement.opcode == "USE":
            given = [("", each) for each in statement.operands]
        elif statement.opcode in ("S_NOP", "S_ENDPGM", *RETURNS):
            given = [("", each) for each in statement.implicit if each[0] == "%"]
        found[statement.line] = outputs = list[tuple[Output, str]]()
        for place, operand in given:
            if (number := parse_physical(place)[0] if place else None) != _RETURN_SGPRS:
                outputs.append(((number, counts[number]), operand))
                counts[number] += 1
    return found


class StageMachine(Machine):
    """Starts each wave in the MIR function. What that calls is in the program."""

    def __init__(
        self, program: Program, target: Target, text: FunctionText, layout: DataLayout, assemble: Assembler
    ) -> None:
        super().__init__(program, target)
        self.text = text
        self.layout = layout
        self.is_entry = False  # whether the hardware starts it
        self.is_fragment = False  # whether it counts as returning, however it ends
        self.outputs = outputs_of(text.body)
        self.is_selected = bool(text.header.get("selected"))
        blocks = text.body.blocks
        self.successors = (
            {
                number: [at for each in block.statements[-1:] if each.opcode != "PHI" for at in each.targets]
                for number, block in blocks.items()
            }
            if self.is_selected
            else successors_of(text.body)
        )
        # Each loop's blocks are together here. Lanes wait for those that are behind them.
        self.turns = LoopNest(next(iter(blocks)), self.successors.__getitem__).index
        self.runs: dict[Wave, _Run] = {}
        self._assemble = assemble
        self._steps: dict[tuple[str, Target], Step] = {}

    def check_hazards(self, start: int, operands_of_comment: object) -> None:
        """A later pass avoids them."""

    def run(self, waves: Sequence[Wave], budget: int) -> None:
        self.runs = {wave: _Run(self, wave, budget) for wave in waves}
        super().run(waves, budget)

    def _run_to_barrier(self, wave: Wave, budget: int) -> None:
        next(self.runs[wave].steps, None)

    def run_callee(self, wave: Wave, budget: int) -> None:
        super()._run_to_barrier(wave, budget)

    def decode(self, statement: Statement, target: Target) -> Step:
        key = repr(statement[:1] + statement[2:]), target
        if key not in self._steps:
            text = self._assemble(statement, target)
            self._steps[key] = self._step(
                parse_instruction(text, target, lambda name: self.program.relocate(name, 0)[0])
            )
        return self._steps[key]


class _Run:
    def __init__(self, machine: StageMachine, wave: Wave, budget: int) -> None:
        self.machine = machine
        self.wave = wave
        self.budget = budget
        self.body = machine.text.body
        self.values = Values(wave, self.body, machine.layout)
        self.operations = Operations(self.values, machine.program, machine.decode)
        self.outputs: dict[Output, dict[int, int]] = {}
        self.steps = self._steps()
        self._survivors = 0

    def _steps(self) -> Iterator[None]:
        """Yields at each barrier. The function borrows physical registers, and puts back what they held."""
        wave, values, machine = self.wave, self.values, self.machine
        sgprs, vgprs, values.lanes = list(wave.s), wave.v.copy(), wave.active_lanes
        self._make_frame()
        self._receive()
        waiting = {next(iter(self.body.blocks)): list(values.lanes)}
        while waiting and wave.state == "running":
            number = min(waiting, key=machine.turns.__getitem__)
            values.lanes = sorted(waiting.pop(number))
            wave.exec = sum(1 << lane for lane in values.lanes)
            for successor, lanes in (yield from self._block(number)).items():
                values.lanes = lanes
                self._enter(successor, number)
                waiting.setdefault(successor, []).extend(lanes)
        wave.s[:], wave.v[:] = sgprs, vgprs
        self._finish()

    def _make_frame(self) -> None:
        """A later pass moves the stack pointer past the frame of a function that calls."""
        wave, state = self.wave, self.machine.text.section("wavecc")
        if any(each.opcode in ("CALL", "G_WAVE_CALL") for each in self.body.statements()):
            wave.s[_FRAME_SGPR] = 0 if self.machine.is_entry else wave.s[_STACK_SGPR]
            size = align_up(int(state.get("stack_bytes", 0)), 16)
            wave.s[_STACK_SGPR] = wave.s[_FRAME_SGPR] + size * (1 if wave.target.flat_scratch else wave.size)

    def _receive(self) -> None:
        for statement in self.body.statements():
            if statement.opcode == "ARGUMENTS":
                for result in statement.results:
                    self.values.write(result, self.values.read(result.partition("@")[2]).numbers)
            elif _is_live_in(statement):
                self.values.write(statement.results[0], self.values.read(statement.operands[0]).numbers)

    def _finish(self) -> None:
        wave, machine = self.wave, self.machine
        for (register, _), held in self.outputs.items():
            if register is not None and not machine.is_fragment:
                self.values.lanes = list(held)
                self.values.place(register, 1, Column(list(held.values()), 32))
        if wave.state == "running" or machine.is_fragment:
            falls = any(
                each.opcode == "SI_RETURN_TO_EPILOG" or (each.opcode == "RETURN" and each.operands)
                for each in self.body.statements()
            )
            wave.state = "returned" if not machine.is_entry else "fell through" if falls else "ended"
            wave.exec = self._survivors if machine.is_entry else wave.exec

    def _enter(self, number: int, source: int) -> None:
        phis = [each for each in self.body.blocks[number].statements if each.opcode in ("PHI", "G_PHI")]
        chosen = [self._value(phi.operands[2 * phi.targets.index(source)]) for phi in phis]
        for phi, value in zip(phis, chosen, strict=True):
            self.values.write(phi.results[0], self.values.sext(value, self.values.width(phi.results[0])).numbers)

    def _value(self, operand: str) -> Column:
        if operand.startswith("Symbol("):
            return self.values.const(self.operations.address(detail_of(operand)), 32)
        return self.values.read(operand)

    def _block(self, number: int) -> Generator[None, None, dict[int, list[int]]]:
        """Yields at each barrier, and returns the lanes that go to each block."""
        wave, values, successors = self.wave, self.values, self.machine.successors[number]
        taken: Sequence[int] = [1] * len(values.lanes)
        for statement in self.body.blocks[number].statements:
            wave.executed += 1
            if wave.executed > self.budget:
                raise Fault(f"still running after {self.budget} statements")
            for output, operand in self.machine.outputs[statement.line]:
                self.outputs.setdefault(output, {}).update(zip(values.lanes, self._value(operand).numbers, strict=True))
            try:
                if statement.opcode.startswith(("G_BRCOND", "BRANCH_")):
                    taken = self._condition(statement)
                elif statement.opcode in ("CALL", "G_WAVE_CALL"):
                    yield from self._call(statement)
                else:
                    self._run(statement)
            except Fault as fault:
                raise type(fault)(f"{fault}, at {statement.opcode}") from None
            if wave.state == "at barrier":
                yield
            if wave.state != "running":
                return {}
        self._survivors |= 0 if successors else wave.exec
        going: dict[int, list[int]] = {}
        for lane, is_taken in zip(values.lanes if successors else (), taken, strict=False):
            going.setdefault(successors[0] if is_taken else successors[-1], []).append(lane)
        return going

    def _condition(self, branch: Statement) -> Sequence[int]:
        values = self.values
        if branch.opcode == "BRANCH_SCC":
            return values.const(self.wave.s[SCC], 1).numbers
        test = values.read(branch.operands[0])
        bits = test.numbers if test.width == 1 else values.bits_of(test.numbers[0])
        return [int(any(bits))] * len(bits) if "uniform" in branch.flags or branch.opcode == "BRANCH_UNIFORM" else bits

    def _run(self, statement: Statement) -> None:
        values, opcode, table = self.values, statement.opcode, opcodes(self.wave.target)
        is_selected = self.machine.is_selected or "frame-setup" in statement.flags
        if opcode in (*_ENDS, "G_BR", "JUMP", "G_PHI", "PHI", "ARGUMENTS", "USE", "WAIT") or _is_live_in(statement):
            return
        if opcode in ("S_NOP", "S_ENDPGM") and statement.operands[:1] == ["0"]:
            return
        if opcode == "COPY" and statement.results[0][0] == "$":
            return
        if opcode in ("COPY", "CONCAT") and (is_selected or statement.operands[0] not in self.body.types):
            whole = values.concat(list(map(self._value, statement.operands)))
            values.write(statement.results[0], whole.numbers)
        elif opcode == "PC_RELATIVE":
            values.write(
                statement.results[0],
                values.const(self.operations.address(detail_of(statement.operands[0])), 64).numbers,
            )
        elif not is_selected:
            self.operations.run(statement)
        elif opcode.lower() in table:
            Visit(values, self.machine.decode, self.wave.target).selected(table[opcode.lower()], statement)
        else:
            raise UnsupportedError(f"{opcode} cannot be run before registers are allocated")

    def _call(self, call: Statement) -> Iterator[None]:
        wave, values = self.wave, self.values
        if call.opcode == "CALL":
            arguments = [(parse_physical(each.partition("@")[2])[0], each) for each in call.operands[1:] if "@" in each]
            results = [parse_physical(each.partition("@")[2])[0] for each in call.results]
        else:
            detail = detail_of(call.attributes["detail"])
            arguments = list(zip(getattr(detail, "arguments", ()), call.values[1:], strict=True))
            results = getattr(detail, "results", [])
        for number, operand in arguments:
            value = values.read(operand)
            values.place(number, value.width // 32, value)
        address = values.read(call.operands[0]).numbers[0]
        wave.set_scalar(_RETURN_SGPRS, 2, RETURN_ADDRESS)
        wave.pc = (address - CODE) // INSTRUCTION_SIZE
        if not 0 <= wave.pc < len(self.machine.program.lines):
            if not (wave.on_call and wave.on_call(wave, address)):
                raise StrayJump(f"calls {address:#x}, where there is no code")
        else:
            self.machine.run_callee(wave, self.budget)
            while wave.state == "at barrier":
                yield
                self.machine.run_callee(wave, self.budget)
            wave.state = "running" if wave.state == "returned" else wave.state
        for name, number in zip(call.results, results, strict=False):
            values.write(name, values.physical(number, 1).numbers)


def _is_live_in(statement: Statement) -> bool:
    return (
        statement.opcode == "COPY" and statement.results[0][0] == "%" and statement.operands[0][1:5] in ("sgpr", "vgpr")
    )
