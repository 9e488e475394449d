"""The instruction sets whose registers a review can follow."""

from litcheck.review.machines.aarch64 import AArch64
from litcheck.review.machines.amdgpu import Amdgpu
from litcheck.review.machines.base import Machine
from litcheck.review.machines.riscv import RiscV, RiscV32
from litcheck.review.machines.x86 import X86

_MACHINES = (AArch64(), Amdgpu(), RiscV(), RiscV32(), X86())


def machine_for(triple: str) -> Machine | None:
    return next((machine for machine in _MACHINES if machine.triple.match(triple)), None)
