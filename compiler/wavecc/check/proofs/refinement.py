"""Proves that a function's code refines its IR, or finds an input that suggests otherwise."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from wavecc.check.harness.base import Harness
from wavecc.check.proofs import memory
from wavecc.check.proofs.code import Code
from wavecc.check.proofs.launch import Launch
from wavecc.check.proofs.memory import Memory, Place
from wavecc.check.proofs.reals import spelled_out
from wavecc.check.proofs.solver import Solver, example
from wavecc.check.proofs.source import Source
from wavecc.check.proofs.terms import Formula, NoMeaning, both, either, joined, negation, simplified
from wavecc.ir.integers import DIVISIONS

_CLAIMS_AT_ONCE = 4  # most are about bytes, and those of a register go together


def _memory_is_right(source: Source, code: Memory) -> Iterator[Formula]:
    """The code leaves what the IR does, and writes no other byte even with its old value: that could be a race."""
    excuses: dict[Place, list[Formula]] = defaultdict(list)
    for guard, place, element in source.floats:
        size = element.bits.size() // 8
        own, found = (joined([cell.bits for cell in each.read(place, size)]) for each in (source.memory, code))
        for offset in range(size):
            excuses[place.moved(offset)].append(both(guard, own == element.bits, element.resembles(found)))
    for place in dict.fromkeys(place for _, place, _ in source.memory.stores):
        yield either(source.memory.byte(place).allows(code.byte(place).bits), *excuses[place])
    for guard, place, _ in code.stores:
        if place.base.space != memory.STACK:
            yield either(negation(guard), source.memory.writes(place))


class Refinement:
    def __init__(self, harness: Harness, contracts: bool, seconds: float) -> None:
        self._seconds = seconds
        self.solver = Solver(seconds)
        self.launch = Launch(harness, self.solver, contracts)
        code = Code(self.launch)
        if code.has("v_rcp") and any(each.op in DIVISIONS for each in harness.function.instructions()):
            raise NoMeaning("it divides through a reciprocal, whose error is unknown")
        self._multiplies = any(each.op == "mul" for each in harness.function.instructions())
        self.source = Source(self.launch, code.choices)
        if self.solver.example() is None:
            raise NoMeaning("its behaviour is undefined on every input")
        end = code.run()
        results = self.launch.result_is_right(self.source.result, end, code.memory)
        claims = map(simplified, [*results, *_memory_is_right(self.source, code.memory), *code.obligations])
        self._claims = [claim for claim in claims if claim is not True]

    def failure(self, confirm: Callable[[Formula], None] = lambda failure: None) -> Formula | None:
        """A condition under which the proof does not go through, if there is one.

        `confirm` first sees it with rounding left unknown, which is far cheaper and often shows a real fault.
        """
        for start in range(0, len(self._claims), _CLAIMS_AT_ONCE):
            broken = negation(both(*self._claims[start : start + _CLAIMS_AT_ONCE]))
            if (self._multiplies and self.solver.is_soon_refuted(broken)) or self.solver.example(broken) is None:
                continue
            confirm(failure := both(self.solver.assumptions, broken))
            if (exact := spelled_out(failure)).eq(failure):
                return failure
            if example(exact, seconds=self._seconds) is not None:
                confirm(exact)
                return exact
        return None
