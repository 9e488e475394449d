"""FileCheck, lit and the check updaters, in Python."""

from litcheck.cli import main

TYPE_CHECKING = False  # Importing `typing` would lengthen every start-up.
if TYPE_CHECKING:
    from litcheck.filecheck.assertion import CheckError, check

__all__ = ["CheckError", "check", "main"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'litcheck' has no attribute '{name}'")
    from litcheck.filecheck import assertion

    return getattr(assertion, name)
