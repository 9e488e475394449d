"""FileCheck 22, as a function."""

from litcheck.filecheck.driver import Cache, Outcome, run
from litcheck.filecheck.failure import Failure

__all__ = ["Cache", "Failure", "Outcome", "run"]
