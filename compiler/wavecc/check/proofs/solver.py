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


def holds(model: Formula, formula: Formula) -> bool:
    return formula if isinstance(formula, bool) else bool(z3.is_true(model.eval(formula, True)))


def value_of(model: Formula, bits: Formula) -> int:
    return int(model.eval(bits, True).as_long())
