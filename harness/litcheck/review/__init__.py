"""Says what changed between two versions of a test's checks, without running any tool."""

from litcheck.review.changes import Change, compare
from litcheck.review.totals import Totals
from litcheck.review.verdicts import Word

__all__ = ["Change", "Totals", "Word", "compare"]
