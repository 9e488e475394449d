"""The instruction sets whose registers a review can follow."""

import re
from functools import cache
from importlib import import_module

from litcheck.review.machines.base import Machine

# By how a triple begins. Each is imported when it is needed, since it compiles many regexes.
_MACHINES = {
    "aarch64|arm64": ("aarch64", "AArch64"),
    "amdgcn": ("amdgpu", "Amdgpu"),
    "riscv32": ("riscv", "RiscV32"),
    "riscv64": ("riscv", "RiscV"),
    "x86|i[3-6]86|amd64": ("x86", "X86"),
}


def machine_for(triple: str) -> Machine | None:
    return next((_loaded(*place) for start, place in _MACHINES.items() if re.match(start, triple)), None)


@cache
def _loaded(module: str, name: str) -> Machine:
    machine: Machine = getattr(import_module(f"{__name__}.{module}"), name)()
    return machine
