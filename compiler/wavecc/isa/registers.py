"""Register names, numbered as the hardware's source operands are: SGPRs from 0, VGPRs from 256."""

import re
from typing import NamedTuple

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


class RegisterFile(NamedTuple):
    prefix: str  # of its registers' names
    first: int
    size: int

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + self.size)


FILES = (
    SGPRS := RegisterFile("s", 0, VCC),
    TRAP_SGPRS := RegisterFile("ttmp", TTMP, 16),
    VGPRS := RegisterFile("v", FIRST_VGPR, 256),
    AGPRS := RegisterFile("a", FIRST_AGPR, 256),
)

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


def register_name(first: int, size: int = 1) -> str:
    """How assembly writes `size` registers from number `first`."""
    if (first, size) in _NAMES:
        return _NAMES[first, size]
    if first == NULL:
        return "null"
    file, base, _ = next((file for file in FILES if first in file.numbers), SGPRS)
    index = first - base
    return f"{file}{index}" if size == 1 else f"{file}[{index}:{index + size - 1}]"


def parse_register(text: str) -> tuple[int, int] | None:
    """The first register's number and the count, or None if `text` names no register."""
    if text in _NAMED:
        return _NAMED[text]
    match = re.fullmatch(r"([sva]|ttmp)(?:(\d+)|\[(\d+)(?::(\d+))?\])", text)
    if not match:
        return None
    first = int(match[2] or match[3])
    last = int(match[4] or first)
    _, base, count = next(file for file in FILES if file.prefix == match[1])
    return (base + first, last - first + 1) if first <= last < count else None


def sgpr_alignment(size: int) -> int:
    """What the first number of a tuple of SGPRs must be a multiple of."""
    return size if size <= 2 else 4
