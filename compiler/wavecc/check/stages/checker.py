"""Verdicts on a function as a pass has left it."""

from wavecc.abi.convention import Part, is_entry
from wavecc.check.checker import Checker
from wavecc.check.harness.base import Harness
from wavecc.check.harness.callable import CallableHarness
from wavecc.check.interpreter.world import Item
from wavecc.check.outcome import Verdict
from wavecc.check.stages.execution import StageMachine, outputs_of
from wavecc.check.stages.instructions import Assembler
from wavecc.check.stages.lifting import NAME, Lifted, lift
from wavecc.emulator.wave import Flags, Wave
from wavecc.errors import CompileError
from wavecc.generic.documents import FunctionText
from wavecc.ir.module import Function
from wavecc.ir.types import StructType
from wavecc.options import Options

_UNSET = -0x5A5A5A5B  # what an output that did not run counts as


class StageChecker(Checker):
    """Holds MIR to the IR function that it came from. The assembly gives the descriptors, the data and the callees."""

    def __init__(self, assembly: str, options: Options, assemble: Assembler) -> None:
        super().__init__(assembly, options)
        self._assemble = assemble

    def check_stage(self, function: Function, text: FunctionText, seed: int, effort: float) -> Verdict:
        self._text = text
        return self.check(function, seed, effort)

    def harness(self, function: Function) -> Harness:
        harness = super().harness(function)
        harness.machine = machine = StageMachine(
            self._program, harness.target, self._text, harness.layout, self._assemble
        )
        machine.is_entry = is_entry(function)
        return harness


class _FragmentHarness(CallableHarness):
    """The arguments are where the MIR reads them, and the result is its outputs."""

    machine: StageMachine

    def __init__(self, lifted: Lifted, machine: StageMachine) -> None:
        super().__init__(lifted.function, machine, global_isel=True)
        machine.is_fragment, self.result_parts, self._outputs = True, [], lifted.outputs
        self.argument_parts = [
            [
                Part(0, start, 32, False, register=first + start // 32)
                for start in range(0, self.layout.size_in_bits(argument.type), 32)
            ]
            for first, argument in zip(lifted.registers, lifted.function.arguments, strict=True)
        ]

    def result(self, wave: Wave, item: Item, is_first: bool = True) -> list[int | None]:
        held, type = self.machine.runs[wave].outputs, self.function.return_type
        widths = map(self.layout.size_in_bits, type.fields) if isinstance(type, StructType) else ()
        shifts = (item.lane * (width == 1 and self.machine.is_selected) for width in widths)  # an s1 has become a mask
        return [
            held.get(output, {}).get(item.lane, _UNSET) >> shift
            for output, shift in zip(self._outputs, shifts, strict=True)
        ]

    def _check_changes(self, wave: Wave, registers: list[int], lanes: Flags) -> None:
        """A fragment follows no convention."""


class FragmentChecker(StageChecker):
    """Holds MIR to the generic MIR that it came from."""

    def __init__(self, options: Options, assemble: Assembler) -> None:
        super().__init__(f"{NAME}:", options, assemble)

    def check_pass(
        self, source: Function, before: FunctionText, after: FunctionText, seed: int, effort: float
    ) -> Verdict:
        try:
            self._lifted = lift(before.body, source)
        except CompileError as error:
            return Verdict("skipped", source.name, str(error))
        given = {output for listed in outputs_of(after.body).values() for output, _ in listed}
        if lost := [output for output in self._lifted.outputs if output not in given]:
            return Verdict("wrong", source.name, f"{len(lost)} of its outputs are gone")
        return self.check_stage(self._lifted.function, after, seed, effort)._replace(function=source.name)

    def harness(self, function: Function) -> Harness:
        machine = super().harness(function).machine
        assert isinstance(machine, StageMachine)
        return _FragmentHarness(self._lifted, machine)
