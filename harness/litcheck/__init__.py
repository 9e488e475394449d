"""FileCheck, lit and the check updaters, in Python."""

from litcheck.cli import main

__all__ = ["main"]
