"""Questions to z3. They are limited by its own count of work, so that a busy machine gives the same answers."""

import z3

from wavecc.check.proofs.terms import Formula, both, simplified

#: Roughly what z3 gets done in a second.
WORK_PER_SECOND = 4_000_000


class OutOfWork(Exception):
    """z3 reached its limit without an answer."""


def example(*formulas: Formula, seconds: float = 1) -> Formula | None:
    """A model in which all the formulas hold, or None if there is none."""
    formula = simplified(both(*formulas))
    if formula is False:
        return None
    solver = z3.Tactic("smt").solver() if formula is True else z3.Solver()
    solver.set(rlimit=max(int(seconds * WORK_PER_SECOND), 1))
    solver.add(formula)
    answer = solver.check()
    if answer == z3.unknown:
        raise OutOfWork
    return solver.model() if answer == z3.sat else None


class Solver:
    """For many questions under growing assumptions, which share one allowance of work."""

    def __init__(self, seconds: float) -> None:
        self.assumptions: Formula = True
        self._solver = z3.Solver()
        self._left = int(seconds * WORK_PER_SECOND)

    def assume(self, formula: Formula) -> None:
        if (formula := simplified(formula)) is not True:
            self.assumptions = both(self.assumptions, formula)
            self._solver.add(formula)

    def example(self, *formulas: Formula) -> Formula | None:
        if (formula := simplified(both(*formulas))) is False:
            return None
        if self._left <= 0:
            raise OutOfWork
        self._solver.set(rlimit=self._left)
        self._solver.push()
        try:
            self._solver.add(formula)
            before = self._work()
            answer = self._solver.check()
            self._left -= self._work() - before
            if answer == z3.unknown:
                raise OutOfWork
            return self._solver.model() if answer == z3.sat else None
        finally:
            self._solver.pop()

    def _work(self) -> int:
        return int(self._solver.statistics().get_key_value("rlimit count"))


def holds(model: Formula, formula: Formula) -> bool:
    return formula if isinstance(formula, bool) else bool(z3.is_true(model.eval(formula, True)))


def value_of(model: Formula, bits: Formula) -> int:
    return int(model.eval(bits, True).as_long())
