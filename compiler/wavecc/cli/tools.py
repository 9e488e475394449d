"""Runs LLVM's own tools, for the few commands that work through them."""

import subprocess
from collections.abc import Sequence

from wavecc.errors import CompileError


class ToolError(CompileError):
    pass


def run_tool(program: str, words: Sequence[str], given: bytes = b"", timeout: float | None = None) -> bytes:
    """Gives what it prints. A failure is an error with the tool's first complaint."""
    try:
        done = subprocess.run([program, *words], input=given, capture_output=True, timeout=timeout, check=False)
    except FileNotFoundError:
        raise ToolError(f"this needs {program}, which is not installed or not on PATH") from None
    except subprocess.TimeoutExpired:
        raise ToolError(f"{program} gives no answer in {timeout} seconds") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit status {done.returncode}"]
        raise ToolError(f"{program} fails: {next((line for line in lines if 'error' in line.lower()), lines[0])}")
    return done.stdout
