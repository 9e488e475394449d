"""Questions to z3. They are limited by its own count of work, so that a busy machine gives the same answers."""

from contextlib import suppress

import z3

from wavecc.check.proofs.terms import Formula, both, simplified

#: Roughly what z3 gets done in a second.
WORK_PER_SECOND = 4_000_000
_WORK_TO_ASK = 4_000
_WORK_TO_SET_UP = 20_000  # z3's full solver. The simple one answers most questions in less
_HARD = (z3.Z3_OP_BMUL, z3.Z3_OP_BUDIV, z3.Z3_OP_BUDIV_I, z3.Z3_OP_BUREM, z3.Z3_OP_BUREM_I)


class OutOfWork(Exception):
    """z3 reached its limit without an answer."""


class Solver:
    """For questions under growing assumptions. They share one allowance with all else that z3 does meanwhile."""

    def __init__(self, seconds: float) -> None:
        self.assumptions: Formula = True
        self._meter = z3.SimpleSolver()
        self._end = self._work() + max(int(seconds * WORK_PER_SECOND), 1)

    def _work(self) -> int:
        statistics = self._meter.statistics()
        return int(statistics.get_key_value("rlimit count")) if "rlimit count" in statistics.keys() else 0  # noqa: SIM118

    def spend(self, work: int = 0) -> int:
        """Accounts for work outside z3, and says how much is left."""
        self._end -= work
        if (left := self._end - self._work()) <= 0:
            raise OutOfWork
        return left

    def assume(self, formula: Formula) -> None:
        self.assumptions = both(self.assumptions, simplified(formula))

    def example(self, *formulas: Formula, share: float = 1) -> Formula | None:
        """A model of the formulas, or None if there is none. It may use this share of the work that is left."""
        if (formula := simplified(both(*formulas))) is False:
            return None
        limit = max(int(self.spend(_WORK_TO_ASK) * share), 1)
        # Each is new, since one that is used again does far less to simplify a question.
        for make, work in ((z3.SimpleSolver, min(limit, _WORK_TO_SET_UP)), (z3.Solver, limit)):
            solver = make()
            solver.set(rlimit=work)
            solver.add(self.assumptions, formula)
            if (answer := solver.check()) != z3.unknown:
                return solver.model() if answer == z3.sat else None
        raise OutOfWork

    def is_soon_refuted(self, formula: Formula) -> bool:
        """Whether the formula cannot hold, whatever a product is."""
        with suppress(OutOfWork):
            return (easier := without_products(simplified(formula))) is not None and self.example(
                easier, share=1 / 4
            ) is None
        return False


def without_products(formula: Formula) -> Formula | None:
    """The formula with products and quotients as unknown functions, if it has any.

    z3 takes those apart into bits, and then cannot even see that equal operands give equal results.
    """
    replaced: list[tuple[Formula, Formula]] = []
    facts, seen, pending = [], set(), [(formula, False)]
    while pending and not isinstance(formula, bool):
        term, has_waited = pending.pop()
        if has_waited:
            operands = [z3.substitute(each, *replaced) for each in term.children()]
            function = z3.Function(f"{term.decl().name()} {term.size()}", *[term.sort()] * 3)
            facts += [function(*operands) == function(*operands[::-1])] * z3.is_app_of(term, z3.Z3_OP_BMUL)
            replaced.append((term, function(*operands)))
        elif z3.is_app(term) and term.get_id() not in seen:
            seen.add(term.get_id())
            operands = term.children()
            is_hard = term.decl().kind() in _HARD and len(operands) == 2 and not any(map(z3.is_bv_value, operands))
            pending += [(term, True)] * is_hard + [(each, False) for each in operands]
    return both(z3.substitute(formula, *replaced), *facts) if replaced else None


def example(*formulas: Formula, seconds: float = 1) -> Formula | None:
    return Solver(seconds).example(*formulas)


def holds(model: Formula, formula: Formula) -> bool:
    return formula if isinstance(formula, bool) else bool(z3.is_true(model.eval(formula, True)))


def value_of(model: Formula, bits: Formula) -> int:
    return int(model.eval(bits, True).as_long())
