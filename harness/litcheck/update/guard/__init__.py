"""The one check between every generator and the file: an update may not weaken the test.

It compares the old file, the new file and the captured output, and knows nothing of how a kind writes its checks.
"""

from dataclasses import dataclass, field

from litcheck.update.guard import coverage, handwritten, pinned, same_test
from litcheck.update.guard.change import Change
from litcheck.update.guard.handwritten import copies_of_exclusions

__all__ = ["Change", "Verdict", "copies_of_exclusions", "judge"]


@dataclass
class Verdict:
    """Finished messages. Damage stops any update, and an objection one without --force."""

    damage: list[str] = field(default_factory=list)
    objections: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Whether the one objection is that the new checks fail on the output.
    fails: bool = False


def judge(change: Change) -> Verdict:
    generator = change.generator
    verdict = Verdict([*same_test.damage(change), *coverage.emptiness(change)], list(generator.objections))
    verdict.objections += coverage.unchecked_functions(change)
    verdict.warnings += (*generator.warnings, *coverage.warnings(change))
    for run in change.runs:
        if verdict.objections:
            break
        if run.failure:
            verdict.objections.append(run.failure + (handwritten.advice(change) or coverage.advice(run)))
            verdict.fails = True
        elif change.alters_checks:
            verdict.objections += (*pinned.losses(run), *handwritten.changes_of_meaning(run))
    return verdict
