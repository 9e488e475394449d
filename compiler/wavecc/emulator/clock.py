"""Modelled time: the cycles that a wave would take alone, by the latencies and issue rates of the instruction table."""

from collections import defaultdict

from wavecc.emulator.machine import Machine
from wavecc.emulator.waits import Operation
from wavecc.emulator.wave import Wave
from wavecc.isa.registers import EXEC

_HINTS = ("s_clause", "s_delay_alu")


class Clock:
    """Give it to one wave as `on_step`. Instructions issue in order, one a cycle at most."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.cycles = 0
        self._ready: defaultdict[int | str, int] = defaultdict(int)  # when each register, and each unit, is
        self._in_flight: dict[Operation, int] = {}  # with when they finish
        self._seen = 0

    def __call__(self, wave: Wave, index: int) -> None:
        halves = self.machine.instructions(index)
        if not halves or halves[0].name in _HINTS:
            return
        opcode = halves[0].opcode
        # Nothing but a wait holds an instruction back for memory.
        awaited = [each for each in self._in_flight if each.done <= wave.executed] if "wait" in opcode.traits else []
        reads_exec = opcode.unit in ("valu", "lds", "vmem") or "exec" in opcode.name
        operands = [self._ready[number] for half in halves for number in (*half.reads, *[EXEC] * reads_exec)]
        start = max(self.cycles, self._ready[opcode.unit], *operands, *map(self._in_flight.pop, awaited))
        self._in_flight |= dict.fromkeys(wave.waits.history[self._seen :], start + opcode.latency)
        self._seen = len(wave.waits.history)
        if opcode.unit in ("salu", "valu"):
            self._ready.update((number, start + opcode.latency) for half in halves for number in half.writes)
        self._ready[opcode.unit] = start + opcode.issue
        self.cycles = start + 1 + (halves[0].uses[0].constant() if opcode.generic == "s_nop" else 0)
