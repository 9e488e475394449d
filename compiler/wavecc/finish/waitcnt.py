"""Inserts a wait wherever an instruction needs a memory operation to have finished."""

from collections.abc import Iterable, Iterator

from wavecc.abi.spaces import FLAT, GLOBAL
from wavecc.finish.dataflow import Ages, rewrite_forward, youngest
from wavecc.isa.counters import KINDS, counters
from wavecc.isa.opcode import Opcode
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import EXEC, Keyword, Reg, Wait
from wavecc.mir.pseudo import ARGUMENTS, CALL, RETURN, WAIT

# A counter tracks the registers that are still to be written, and also these: anything at all, anything that may
# finish out of order, a read of memory that a store may change, a load that writes LDS, and, from `_SOURCE` down,
# registers still to be read.
_ANYTHING, _UNORDERED, _WRITABLE_MEMORY, _LDS, _SOURCE = -1, -2, -3, -4, -5
_BUT_STORES = tuple(kind for kind in KINDS if kind != "store")

Counts = dict[str, int]


def insert_waits(function: Function) -> None:
    def step(block: Block, entering: Ages) -> tuple[list[Instruction], Ages]:
        scoreboard = _Scoreboard(function, entering)
        for instruction in block.instructions:
            scoreboard.issue(instruction)
        return scoreboard.output, scoreboard.ages()

    rewrite_forward(function, Ages(), step, youngest)


def _is_arithmetic(opcode: Opcode) -> bool:
    return opcode.unit in ("salu", "valu") and opcode.traits.isdisjoint(("side_effect", "branch"))


def wait_instructions(function: Function, counts: Counts) -> Iterator[Instruction]:
    def make(name: str, *names: str) -> Instruction:
        return function.make(name, [], Wait(tuple((each, counts.pop(each)) for each in names)))

    counts = dict(counts)
    if function.target.has("split-counters"):
        for first in ("loadcnt", "storecnt"):
            yield from [make(f"s_wait_{first}_dscnt", first, "dscnt")] if {first, "dscnt"} <= counts.keys() else []
        yield from (make(f"s_wait_{name}", name) for name in list(counts))
    if shared := [name for name in ("vmcnt", "expcnt", "lgkmcnt") if name in counts]:
        yield make("s_waitcnt", *shared)
    if counts:
        yield function.make("s_waitcnt_vscnt", [], Keyword("null"), Wait(tuple(counts.items())))


class _Scoreboard:
    def __init__(self, function: Function, entering: Ages) -> None:
        self.function, self.target = function, function.target
        self.output: list[Instruction] = []
        self._counter = counter = counters(self.target)
        self._issued = dict.fromkeys(counter.values(), 0)
        self._pending: dict[str, dict[int, int]] = {name: {} for name in self._issued}  # with the time of issue
        limits = self.target.limits
        self._largest = dict.fromkeys(self._issued, 0) | {counter["lds"]: limits.lds_count - 1}
        self._largest |= {counter[kind]: limits.vector_count - 1 for kind in ("load", "sample")}
        self._due: Counts = {}
        self._fenced: list[str] = []  # the kinds that the memory model waits for, which arithmetic need not
        for (name, register), age in entering.items():
            self._pending[name][register] = -age

    def ages(self) -> Ages:
        """For each counter and register, how many later operations have been counted."""
        return {
            (counter, register): min(self._issued[counter] - time, self._largest[counter])
            for counter, pending in self._pending.items()
            for register, time in pending.items()
        }

    def issue(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        if opcode is WAIT or "wait" in opcode.traits:
            self._requested(instruction)
            return
        if self._due or self._fenced or any(self._pending.values()):
            needed = self._needed(instruction)
            self._finish(needed)
            self.output += wait_instructions(self.function, needed) if needed else ()
        self.output.append(instruction)
        if opcode is CALL or (opcode is ARGUMENTS and not self.function.is_entry):
            # A callee waits for all but stores, at its start and at its end.
            self._pending = {name: {} for name in self._issued}
            if self.target.has("vscnt"):
                self._note("store", ())
            self._due = {self._counter[kind]: 0 for kind in _BUT_STORES if opcode is ARGUMENTS}
        elif opcode.unit not in ("salu", "valu", "control", "pseudo") or "message" in opcode.traits:
            self._count(instruction)

    def _requested(self, instruction: Instruction) -> None:
        """The memory model's waits go where nothing is in flight. The program's own stay, as it may know more."""
        wait = instruction.uses[-1]
        assert isinstance(wait, Wait)
        if instruction.opcode is WAIT:
            kinds = [kind for kind, _ in wait.counts]
            is_filling_lds = "lds" in kinds and _LDS in self._pending[self._counter["load"]]
            self._fenced += kinds + ["load"] * is_filling_lds
        else:
            self.output.append(instruction)
            self._finish({name: count for name, count in wait.counts if name in self._pending})

    def _all_of(self, kinds: Iterable[str]) -> Counts:
        return {self._counter[kind]: 0 for kind in kinds if self._pending[self._counter[kind]]}

    def _needed(self, instruction: Instruction) -> Counts:
        opcode = instruction.opcode
        needed, self._due = self._due, {}
        if self._fenced and not _is_arithmetic(opcode):
            needed |= self._all_of(self._fenced)
            self._fenced = []
        written = [*instruction.writes(), *instruction.clobbers, *([EXEC] if "exec" in opcode.writes else [])]
        touched = [*written, *instruction.reads(), *(_SOURCE - each for each in written)]
        if "store" in opcode.traits and opcode.unit == "vmem" and instruction.space in (GLOBAL, FLAT):
            touched.append(_WRITABLE_MEMORY)  # the scalar cache is not coherent: its load could see the new value
        if opcode.unit == "lds" or opcode.encoding in ("flat", "ldsdir"):
            touched.append(_LDS)
        for counter, pending in self._pending.items():
            if pending and (times := [pending[each] for each in touched if each in pending]):
                age = 0 if _UNORDERED in pending else min(self._issued[counter] - max(times), self._largest[counter])
                needed[counter] = min(age, needed.get(counter, age))
        return needed | self._all_of(self._drained_before(instruction))

    def _drained_before(self, instruction: Instruction) -> Iterable[str]:
        traits, target = instruction.opcode.traits, self.target
        if instruction.opcode is RETURN and (instruction.uses or not self.function.is_entry):
            return _BUT_STORES
        if "barrier" in traits and not target.has("back-off-barrier") and not target.has("auto-waitcnt-before-barrier"):
            return KINDS
        if "gds" in traits:
            return ("lds",)
        if "message" in traits:  # its receiver may read what the wave stored, and reuse what it loads
            return ("load", "store")
        if instruction.modifiers.get("scope") == "SCOPE_SYS" and "store" in traits and "load" not in traits:
            return ("load", "sample", "scalar", "store")
        return ()

    def _finish(self, counts: Counts) -> None:
        for counter, count in counts.items():
            if count == 0 or _UNORDERED not in self._pending[counter]:
                finished = self._issued[counter] - count
                self._pending[counter] = {key: time for key, time in self._pending[counter].items() if time > finished}

    def _count(self, instruction: Instruction) -> None:
        opcode, results = instruction.opcode, instruction.writes()
        if opcode.unit == "export":
            used = [self._note("export", [*results, *(_SOURCE - each for each in (*instruction.reads(), EXEC))])]
        elif instruction.modifiers.get("gds"):  # it reads its registers late, as an export does
            used = [self._note("lds", [*results, _UNORDERED])]
            self._note("export", [_SOURCE - each for each in (*instruction.reads(), EXEC)])
            self._due |= {used[0]: 0} if "gds" in opcode.traits else {}
        elif "to_lds" in opcode.traits:
            used = [self._note("load", [_LDS])]
        elif "counts_as_load" in opcode.traits:
            used = [self._note("load", ())]
        elif opcode.unit == "lds":
            used = [self._note("lds", results)]
        elif opcode.unit != "vmem":
            used = [self._note("scalar", [*results, _UNORDERED, *[_WRITABLE_MEMORY] * (instruction.space == GLOBAL)])]
        elif results or not opcode.traits.isdisjoint(("store", "writes_back")):
            kind = "sample" if "sampler" in opcode.traits else "load" if results else "store"
            # A flat access counts twice, and only one of its two counters is in order.
            is_flat = opcode.encoding == "flat"
            used = [self._note(each, results + [_UNORDERED] * is_flat) for each in (kind, *["lds"] * is_flat)]
            if "store" in opcode.traits and self.target.has("store-data-counts-as-export"):
                data = instruction.uses[-1 if opcode.data is None else opcode.data]
                self._note("export", [_SOURCE - each for each in data.numbers] if isinstance(data, Reg) else ())
            self._due |= {used[0]: 0} if instruction.is_volatile else {}
        else:
            return
        if self.target.has("precise-memory") and opcode.unit != "export":
            self._due |= dict.fromkeys(used, 0)

    def _note(self, kind: str, keys: Iterable[int]) -> str:
        counter = self._counter[kind]
        self._issued[counter] += 1
        self._pending[counter].update(dict.fromkeys([*keys, _ANYTHING], self._issued[counter]))
        return counter
