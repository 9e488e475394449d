"""Measures what a warm call would save, without running the tool's own work."""

import os
import subprocess
import sys
import time

from litcheck.lit.process.executables import python_of
from litcheck.lit.process.model import Launch
from litcheck.lit.process.warm.server import CannotWarm

_PATIENCE_SECONDS = 20


def start_seconds(program: str) -> float:
    """0 for a tool that cannot be warm."""
    try:
        if sys.platform == "win32":
            return 0
        elif python := python_of(program):
            from litcheck.lit.process.warm.python import SERVER

            start = time.perf_counter()
            command = [*python, SERVER, program]
            subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE_SECONDS)
            return time.perf_counter() - start
        elif sys.platform == "linux":
            from litcheck.lit.process.warm.native import NativeServer

            with open(os.devnull, "wb") as null:
                server = NativeServer(Launch(program, [program], os.environ, os.sep, [null.fileno()] * 3), 0)
            try:
                return server.seconds_to_main()
            finally:
                server.stop()
    except (OSError, CannotWarm, subprocess.TimeoutExpired):
        pass
    return 0
