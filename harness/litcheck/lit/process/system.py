"""The running system's version of all that differs between systems."""

import sys

if sys.platform == "win32":
    from litcheck.lit.process.windows.calls import (
        BINARY,
        alarm,
        can_set_alarm,
        crash_name,
        find_program,
        pipe,
        readable,
        signed_status,
        try_to_lock,
    )
    from litcheck.lit.process.windows.sandbox import Sandbox
    from litcheck.lit.process.windows.workers import Workers, worker_identity
else:
    from litcheck.lit.process.posix.calls import (
        BINARY,
        alarm,
        can_set_alarm,
        crash_name,
        find_program,
        pipe,
        readable,
        signed_status,
        try_to_lock,
    )
    from litcheck.lit.process.posix.sandbox import Sandbox
    from litcheck.lit.process.posix.workers import Workers, worker_identity

__all__ = [
    "BINARY",
    "IS_WINDOWS",
    "Sandbox",
    "Workers",
    "alarm",
    "can_set_alarm",
    "crash_name",
    "find_program",
    "pipe",
    "readable",
    "signed_status",
    "try_to_lock",
    "worker_identity",
]

IS_WINDOWS = sys.platform == "win32"
