"""Runs assembly without loops on a symbolic wave, all its paths at once."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import z3

from wavecc.check.proofs.access import Accesses
from wavecc.check.proofs.floats import Choices
from wavecc.check.proofs.launch import Launch
from wavecc.check.proofs.numbers import Flag, from_bits, truth, where
from wavecc.check.proofs.paths import explore
from wavecc.check.proofs.source import in_order
from wavecc.check.proofs.terms import Formula, NoMeaning, both, either, negation, simplified
from wavecc.check.proofs.wave import SymbolicWave
from wavecc.emulator.control import RETURN_ADDRESS, decode_control
from wavecc.emulator.instruction import Instruction, parse_instruction
from wavecc.emulator.lanes import decode_cross_lane
from wavecc.emulator.program import COMMENT, END_OF_FUNCTION
from wavecc.emulator.scalar import decode_scalar
from wavecc.emulator.vector import decode_vector

MOST_INSTRUCTIONS = 4000
# Whether there are enough of these is for the emulator to judge.
_TIMING = re.compile(
    r"[sv]_nop|s_(wait|clause|delay_alu|inst_prefetch|setprio)|buffer_(\w*inv|wbl2)|global_(inv|wb)"
    r"|s_sendmsg sendmsg\(MSG_DEALLOC_VGPRS\)"
)
_QUIETS = re.compile(r"v_(?:pk_|dual_)?max_f\w+ \S+ (\S+), \1(?!\S)|v_mul_f32\w* \S+ -?1\.0,")
_EXITS = {"s_endpgm": "ended", "s_setpc_b64": "returned"}


class Code:
    """`obligations` gathers what must hold for the run to be as it is modelled."""

    def __init__(self, launch: Launch) -> None:
        self._launch, self._program = launch, launch.harness.machine.program
        self._parsed = cache(self._parse)
        self.order = in_order(launch.harness.entry.start, self._successors)
        if len(self.order) > MOST_INSTRUCTIONS:
            raise NoMeaning(f"it has more than {MOST_INSTRUCTIONS} instructions")
        self.obligations: list[Formula] = []

    def _parse(self, index: int) -> list[Instruction]:
        target, halves = self._launch.harness.target, self._program.lines[index].split("::")
        return [parse_instruction(half, target, lambda text: self._program.relocate(text, index)[0]) for half in halves]

    def has(self, text: str) -> bool:
        return any(text in self._program.lines[index] for index in self.order)

    @property
    def choices(self) -> Choices:
        """A guess from the instructions that occur. A wrong one only fails the proof."""
        quiets = any(_QUIETS.search(self._program.lines[index]) for index in self.order)
        return Choices(fuses=self.has("_fma"), ignores_signalling=quiets or not self._launch.harness.mode.ieee)

    def _is_skipped(self, index: int) -> bool:
        return bool(_TIMING.match(self._program.lines[index]))

    def _exit(self, index: int) -> str | None:
        if self._program.lines[index] == END_OF_FUNCTION:
            return "fell through"
        return _EXITS.get(self._program.lines[index].partition(" ")[0])

    def _successors(self, index: int) -> list[int]:
        if self._program.lines[index].startswith(COMMENT):
            raise NoMeaning("it has inline assembly")
        if self._exit(index):
            return []
        if self._is_skipped(index) or "branch" not in (instruction := self._parsed(index)[0]).opcode.traits:
            return [index + 1]
        if (label := self._program.entries.get(instruction.uses[0].text)) is None:
            raise NoMeaning(f"{instruction.opcode.name} has no symbolic meaning")
        return [label.start] + [index + 1] * (instruction.name != "s_branch")

    def _require(self, guard: Formula, formula: Formula) -> None:
        self.obligations.append(either(negation(guard), formula))

    def run(self) -> SymbolicWave:
        """The state at the end."""
        start = self._launch.wave
        self._accesses = Accesses(self._launch, self._require)
        self.memory = self._accesses.memory
        arrivals: dict[int, list[tuple[Formula, SymbolicWave]]] = defaultdict(list)
        arrivals[self.order[0]].append((True, start.copy()))
        ends = []
        for index in self.order:
            if not arrivals[index]:
                continue
            guard, wave = _joined(arrivals.pop(index))
            if state := self._exit(index):
                self._require(guard, state == self._launch.harness.final_state)
                if state == "returned":
                    self._require(guard, truth(wave.scalar(self._parsed(index)[0].uses[0].first, 2) == RETURN_ADDRESS))
                ends.append((guard, wave))
                continue
            for condition, successor, after in self._step(index, wave, guard):
                if (taken := both(guard, condition)) is not False:
                    arrivals[successor].append((taken, after))
        end = _joined(ends)[1]
        for register in self._launch.harness.preserved & end.s.keys():
            if end.s[register] is not start.s.get(register):
                self._require(True, truth(end.s[register] == start.s[register]))
        return end

    def _step(self, index: int, wave: SymbolicWave, guard: Formula) -> Iterator[tuple[Formula, int, SymbolicWave]]:
        if self._is_skipped(index):
            yield True, index + 1, wave
            return
        halves = self._parsed(index)
        instruction, opcode = halves[0], halves[0].opcode
        if "branch" in opcode.traits:
            step = decode_control(instruction, self._program)

            def destination() -> int:
                wave.pc = index + 1
                step(wave)  # type: ignore[arg-type, misc]
                return wave.pc

            yield from ((condition, target, wave.copy()) for condition, target in list(explore(destination)))
            return
        before = wave.exec
        if opcode.traits & {"load", "store"}:
            self._accesses.run(instruction, wave, guard)
        elif instruction.name == "v_readfirstlane_b32":
            _read_first_lane(instruction, wave)
        elif instruction.name.startswith("s_set_gpr_idx"):
            wave = wave.after(decode_control(instruction, self._program))  # type: ignore[arg-type]
        elif instruction.name.startswith("v_movrel"):
            wave = wave.after(decode_cross_lane(instruction))  # type: ignore[arg-type]
        elif opcode.traits & {"side_effect", "call", "one_lane", "permutes"} or not opcode.encoding.startswith(
            ("sop", "vop")
        ):
            raise NoMeaning(f"{opcode.name} has no symbolic meaning")
        else:
            wave = wave.after(
                decode_scalar(instruction) if opcode.encoding.startswith("sop") else decode_vector(*halves)
            )
        if wave.exec is not before:  # only the lanes that start active are followed
            self._require(guard, truth(wave.exec & ~self._launch.wave.exec == 0))
        yield True, index + 1, wave


def _joined(arrivals: list[tuple[Formula, SymbolicWave]]) -> tuple[Formula, SymbolicWave]:
    (guard, wave), *others = arrivals
    for own_guard, own in others:
        if own.indexed_operands != wave.indexed_operands:
            raise NoMeaning("paths meet in different indexing modes")
        wave = own.merged(own_guard, wave)
    return simplified(either(*(each for each, _ in arrivals))) if others else guard, wave


def _read_first_lane(instruction: Instruction, wave: SymbolicWave) -> None:
    unknown = from_bits(z3.FreshConst(z3.BitVecSort(32)))
    shared = wave.shared_by_active_lanes(wave.s[instruction.uses[0].first].bits(32))
    has_lanes = Flag(wave.active) | (wave.exec != 0)
    wave.set_scalar(
        instruction.defs[0].first, 1, unknown if shared is None else where(has_lanes, from_bits(shared), unknown)
    )
