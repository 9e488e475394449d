"""Stands in, on the emulator, for the functions that have no body: compares their arguments and gives their results."""

from collections import deque
from collections.abc import Sequence

from wavecc.abi import inputs
from wavecc.abi.convention import Convention, Part, callee_saved, parameters_of
from wavecc.check.harness.base import Harness
from wavecc.check.harness.registers import extended, gathered_bits, place_value
from wavecc.check.interpreter.encoding import member_values
from wavecc.check.interpreter.world import Call, Item
from wavecc.check.outcome import Mismatch, compare_elements
from wavecc.emulator.memory import private_address
from wavecc.emulator.wave import Wave
from wavecc.errors import UnsupportedError
from wavecc.ir.attributes import NO_ATTRIBUTES, Attributes
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.isa.registers import FIRST_VGPR, M0, VCC

_STACK_SGPR, _FRAME_SGPR = 32, 33
_SCRAMBLE = 0x5A5A_A5A5


def _name(call: Instruction) -> str:
    return f"@{call.callee.name}" if isinstance(call.callee, Function) else "a function pointer"


def _argument_attributes(call: Instruction) -> list[Attributes]:
    """The call's own, or else the callee's."""
    stated = [each.attributes for each in call.callee.arguments] if isinstance(call.callee, Function) else []
    own, stated = ([*each, *[NO_ATTRIBUTES] * len(call.args)] for each in (call.arg_attributes, stated))
    return [Attributes(f"{first.text} {second.text}") for first, second, _ in zip(own, stated, call.args, strict=False)]


class CallPlayer:
    """For the work-items of one wave."""

    def __init__(self, harness: Harness, items: Sequence[Item]) -> None:
        self._harness = harness
        self._remaining = {item: deque(item.calls) for item in items}

    def __call__(self, wave: Wave, address: int) -> bool:
        """Whether the IR calls this address."""
        active = [item for item in self._remaining if wave.exec >> item.lane & 1]
        if not all(self._remaining[item] and self._remaining[item][0].address == address for item in active):
            return False
        wave.waits.wait_as_callee(wave.executed)
        calls = {item: self._remaining[item].popleft() for item in active}
        for item, call in calls.items():
            self._compare_arguments(wave, item, call)
        if calls:
            self._clobber(wave, next(iter(calls.values())).instruction)
        for item, call in calls.items():
            instruction = call.instruction
            parts = self._convention(instruction).results(instruction.type) or ()
            callee = instruction.callee
            stated = callee.return_attributes if isinstance(callee, Function) else NO_ATTRIBUTES
            attributes = Attributes(f"{instruction.return_attributes.text} {stated.text}")
            place_value(wave, self._harness.layout, instruction.type, attributes, parts, {item: call.result})
        return True

    def finish(self) -> None:
        for calls in filter(None, self._remaining.values()):
            raise Mismatch(f"the IR calls {_name(calls[0].instruction)}, but the code does not")

    def _convention(self, call: Instruction) -> Convention:
        harness = self._harness
        return Convention(call.calling_convention, harness.target, harness.layout, not harness.global_isel)

    def _compare_arguments(self, wave: Wave, item: Item, call: Call) -> None:
        instruction, layout = call.instruction, self._harness.layout
        convention, attributes = self._convention(instruction), _argument_attributes(instruction)
        if convention.results(instruction.type) is None:
            raise UnsupportedError(f"it calls {_name(instruction)}, which has no body and returns in memory")
        signature = [(arg.type, own) for arg, own in zip(instruction.args, attributes, strict=True)]
        taken = inputs.taken_sgprs(inputs.permitted_by_call(instruction), wave.target)
        placed = convention.arguments(parameters_of(signature, instruction.function.module, False), taken)
        stack = wave.s[_STACK_SGPR] // (1 if wave.target.flat_scratch else wave.size)

        def word(part: Part) -> int:
            if part.register is None:
                return int.from_bytes(
                    wave.memory.read(private_address(item.index, stack + (part.stack_offset or 0)), 4), "little"
                )
            return wave.s[part.register] if part.register < FIRST_VGPR else int(wave.vector(part.register)[item.lane])

        for number, ((type, own), parts, value) in enumerate(zip(signature, placed, call.arguments, strict=True)):
            is_varying = any(each.calls != item.calls for each in self._remaining) and "inreg" in own
            if "byval" in own or is_varying:
                continue
            what = f"argument {number} of {_name(instruction)}"
            members = gathered_bits(parts, list(map(word, parts)))
            for (scalar, elements), bits in zip(member_values(type, value), members, strict=True):
                compare_elements(what, scalar, layout.size_in_bits(scalar), elements, bits)
            is_narrow = isinstance(value, int) and not parts[0].widened and parts[0].width < 32 and parts[0].register
            if is_narrow and extended(parts[0], type, own, value) not in (word(parts[0]), None):
                raise Mismatch(f"{what} is not extended to 32 bits as its attribute says")

    def _clobber(self, wave: Wave, call: Instruction) -> None:
        saved = callee_saved(call.calling_convention) | {
            _STACK_SGPR,
            _FRAME_SGPR,
            *range(0 if wave.target.flat_scratch else 4),
        }
        free = {*range(VCC + 2), M0, *range(FIRST_VGPR, FIRST_VGPR + len(wave.v))} - saved
        for register in filter(self._harness.allocates, free):
            if register < FIRST_VGPR:
                wave.set_scalar(register, 1, wave.s[register] + _SCRAMBLE)
            else:
                wave.set_vector(register, 1, wave.vector(register) + _SCRAMBLE)
