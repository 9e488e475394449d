"""Inserts s_waitcnt wherever an instruction needs a memory operation to have finished."""

from collections.abc import Iterable

from wavecc.finish.dataflow import rewrite_forward, youngest
from wavecc.mir.encoding import VECTOR_MEMORY
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import EXEC, Const, Keyword, Reg
from wavecc.mir.pseudo import ARGUMENTS, CALL, RETURN

VM, EXP, LGKM, VS = _COUNTERS = "vmcnt", "expcnt", "lgkmcnt", "vscnt"
# Besides registers, a counter tracks whether anything at all is in flight, and anything that may finish out of order.
_ANYTHING, _UNORDERED = -1, -2

# For each counter and register, how many later operations have been counted.
State = dict[tuple[str, int], int]
Wait = dict[str, int]


def insert_waits(function: Function) -> None:
    def step(block: Block, entering: State) -> tuple[list[Instruction], State]:
        counters = _Counters(function, entering)
        for instruction in block.instructions:
            counters.issue(instruction)
        return counters.output, counters.state()

    rewrite_forward(function, State(), step, youngest)


class _Counters:
    def __init__(self, function: Function, entering: State) -> None:
        self.function, self.generation = function, function.target.generation
        self.output: list[Instruction] = []
        self._issued = dict.fromkeys(_COUNTERS, 0)
        self._pending: dict[str, dict[int, int]] = {counter: {} for counter in _COUNTERS}  # with the time of issue
        self._largest = {
            VM: 62 if self.generation >= 9 else 14,
            LGKM: 62 if self.generation >= 10 else 14,
            EXP: 0,
            VS: 0,
        }
        self._due: Wait = {}
        for (counter, register), age in entering.items():
            self._pending[counter][register] = -age

    def state(self) -> State:
        return {
            (counter, register): min(self._issued[counter] - time, self._largest[counter])
            for counter, pending in self._pending.items()
            for register, time in pending.items()
        }

    def issue(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        if opcode is ARGUMENTS:
            self.output.append(instruction)
            # The caller need not wait for its loads and stores.
            self._due = {} if self.function.is_entry else {VM: 0, EXP: 0, LGKM: 0}
            self._pending[VS].update({_ANYTHING: 0} if self.generation >= 10 and self._due else {})
            return
        if opcode.generic == "s_waitcnt" and not instruction.uses:
            self._due |= self._everything(_COUNTERS)
            return
        if self._due or any(self._pending.values()):
            self._wait(self._needed(instruction))
        self.output.append(instruction)
        if opcode is CALL:
            self._pending = {VM: {}, EXP: {}, LGKM: {}, VS: {_ANYTHING: 0} if self.generation >= 10 else {}}
        elif opcode.encoding in ("smem", "ds", "exp") or opcode.encoding in VECTOR_MEMORY or opcode.name == "s_sendmsg":
            self._count(instruction)

    def _everything(self, counters: Iterable[str]) -> Wait:
        return {counter: 0 for counter in counters if self._pending[counter]}

    def _needed(self, instruction: Instruction) -> Wait:
        needed, self._due = self._due, {}
        if instruction.opcode is RETURN and (instruction.uses or not self.function.is_entry):
            return needed | self._everything((VM, EXP, LGKM))
        written = [*instruction.writes(), *instruction.clobbers]
        written += [EXEC] if "exec" in instruction.opcode.writes else []
        touched = written + instruction.reads()
        for counter in (VM, EXP, LGKM):
            pending = self._pending[counter]
            # The export counter guards registers that are still being read.
            times = [pending[each] for each in (written if counter == EXP else touched) if each in pending]
            if times:
                age = 0 if _UNORDERED in pending else min(self._issued[counter] - max(times), self._largest[counter])
                needed[counter] = min(age, needed.get(counter, age))
        return needed

    def _wait(self, needed: Wait) -> None:
        for counter, age in needed.items():
            finished = self._issued[counter] - age
            self._pending[counter] = {key: time for key, time in self._pending[counter].items() if time > finished}
        fields = [f"{counter}({needed[counter]})" for counter in (VM, EXP, LGKM) if counter in needed]
        if fields:
            self.output.append(self.function.make("s_waitcnt", [], Keyword(" ".join(fields))))
        if VS in needed:
            self.output.append(self.function.make("s_waitcnt_vscnt", [], Keyword("null"), Const(0)))

    def _count(self, instruction: Instruction) -> None:
        encoding, results = instruction.opcode.encoding, instruction.writes()
        is_store = "store" in instruction.opcode.traits
        if encoding == "exp":
            self._note(EXP, [*instruction.reads(), EXEC])
        elif encoding not in VECTOR_MEMORY:
            self._note(LGKM, results, is_ordered=encoding == "ds")
        elif is_store or results:
            counter = VS if self.generation >= 10 and not results else VM
            self._note(counter, results, is_ordered=encoding != "flat")
            if encoding == "flat":
                self._note(LGKM, results, is_ordered=False)
            if is_store and self.generation == 6:
                data = instruction.uses[-1 if "tied" in instruction.opcode.traits else 0]
                self._note(EXP, data.numbers if isinstance(data, Reg) else ())
            if instruction.is_volatile:
                self._due[counter] = 0

    def _note(self, counter: str, registers: Iterable[int], is_ordered: bool = True) -> None:
        self._issued[counter] += 1
        marks = [_ANYTHING] if is_ordered else [_ANYTHING, _UNORDERED]
        self._pending[counter].update(dict.fromkeys([*registers, *marks], self._issued[counter]))
