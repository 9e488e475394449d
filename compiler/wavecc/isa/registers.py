"""Register names, numbered as the hardware's source operands are: SGPRs from 0, VGPRs from 256."""

import re
from dataclasses import dataclass
from functools import cache

from wavecc.isa.processors import Target

FLAT_SCRATCH = 112  # moves between generations, so it borrows the number of trap registers that no code names
VCC = 106
M0 = 124
NULL = 125
EXEC = 126
SHARED_BASE = 234
PRIVATE_BASE = 238
VCCZ = 251
EXECZ = 252
SCC = 253
FIRST_VGPR = 256
FIRST_AGPR = 512
TTMP = 108  # the trap handler's registers, in which GFX12 passes the work-group's ids


@dataclass(frozen=True, eq=False)
class RegisterFile:
    prefix: str  # of its registers' names
    first: int
    size: int
    is_per_lane: bool

    def __contains__(self, number: int) -> bool:
        return self.first <= number < self.first + self.size

    def alignment(self, size: int, target: Target) -> int:
        """What the first number of a tuple must be a multiple of."""
        if self is SGPRS:
            return sgpr_alignment(size)
        return 2 if size > 1 and self in (VGPRS, AGPRS) and target.has("vgpr-align2") else 1


SGPRS = RegisterFile("s", 0, VCC, is_per_lane=False)
TRAP_SGPRS = RegisterFile("ttmp", TTMP, 16, is_per_lane=False)
VGPRS = RegisterFile("v", FIRST_VGPR, 256, is_per_lane=True)
AGPRS = RegisterFile("a", FIRST_AGPR, 256, is_per_lane=True)
FILES = {file.prefix: file for file in (SGPRS, TRAP_SGPRS, VGPRS, AGPRS)}

_PAIRS = {"vcc": VCC, "exec": EXEC, "flat_scratch": FLAT_SCRATCH}
_NAMED = {
    **{name: (number, 2) for name, number in _PAIRS.items()},
    **{f"{name}_lo": (number, 1) for name, number in _PAIRS.items()},
    **{f"{name}_hi": (number + 1, 1) for name, number in _PAIRS.items()},
    "m0": (M0, 1),
    "null": (NULL, 1),
    "src_shared_base": (SHARED_BASE, 2),
    "src_private_base": (PRIVATE_BASE, 2),
    "src_vccz": (VCCZ, 1),
    "src_execz": (EXECZ, 1),
    "src_scc": (SCC, 1),
    "scc": (SCC, 1),
}
_NAMES = {place: name for name, place in _NAMED.items()}


@cache
def register_name(first: int, size: int = 1) -> str:
    """How assembly writes `size` registers from number `first`."""
    if (first, size) in _NAMES:
        return _NAMES[first, size]
    if first == NULL:
        return "null"
    file = next((file for file in FILES.values() if first in file), SGPRS)
    index = first - file.first
    return f"{file.prefix}{index}" if size == 1 else f"{file.prefix}[{index}:{index + size - 1}]"


def parse_register(text: str) -> tuple[int, int] | None:
    """The first register's number and the count, or None if `text` names no register."""
    if text in _NAMED:
        return _NAMED[text]
    match = re.fullmatch(r"([sva]|ttmp)(?:(\d+)|\[(\d+)(?::(\d+))?\])", text)
    if not match:
        return None
    first = int(match[2] or match[3])
    last = int(match[4] or first)
    file = FILES[match[1]]
    return (file.first + first, last - first + 1) if first <= last < file.size else None


def sgpr_alignment(size: int) -> int:
    """What the first number of a tuple of SGPRs must be a multiple of."""
    return size if size <= 2 else 4
