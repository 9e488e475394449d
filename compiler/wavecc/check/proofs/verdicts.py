"""`wavecc check --prove`: from a sampled verdict to a proof or a counterexample."""

from wavecc.check.checker import Checker
from wavecc.check.outcome import Verdict
from wavecc.check.proofs.counterexample import scenario
from wavecc.check.proofs.refinement import Refinement
from wavecc.check.proofs.solver import OutOfWork
from wavecc.check.proofs.terms import Formula, NoMeaning
from wavecc.errors import CompileError
from wavecc.ir.module import Function

SECONDS = 2  # of the solver's work for one function, with an effort of 1


class _Confirmed(Exception):
    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


def prove_function(checker: Checker, function: Function, seed: int = 0, effort: float = 1) -> Verdict:
    """Sampling comes first: it alone judges waits, hazards and the descriptor. The solver alone never says `wrong`."""
    sampled = checker.check(function, seed, effort)
    if sampled.status not in ("ok", "partial"):
        return sampled

    def confirm(failure: Formula) -> None:
        given = scenario(refinement.launch, refinement.source, failure, SECONDS * effort)
        if given and (verdict := checker.check(function, seed, given=given)).status == "wrong":
            raise _Confirmed(verdict)

    try:
        refinement = Refinement(checker.harness(function), checker.options.fp_contract == "fast", SECONDS * effort)
        if refinement.failure(confirm) is None:
            return Verdict("proved", function.name)
        obstacle = "the solver finds a difference that the emulator does not confirm"
    except _Confirmed as found:
        return found.verdict
    except (NoMeaning, CompileError) as error:
        obstacle = str(error)
    except OutOfWork:
        obstacle = "the solver gave up"
    except RecursionError:
        obstacle = "a chain of operations is too long"
    return sampled._replace(reason=f"{sampled.reason}; not proved: {obstacle}".removeprefix("; "))
