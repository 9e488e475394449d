"""Register names, numbered as the hardware's source operands are: SGPRs from 0, VGPRs from 256."""

import re

FLAT_SCRATCH = 112  # moves between generations, so it borrows the number of a trap register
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
    file, index = ("v", first - FIRST_VGPR) if first >= FIRST_VGPR else ("s", first)
    return f"{file}{index}" if size == 1 else f"{file}[{index}:{index + size - 1}]"


def parse_register(text: str) -> tuple[int, int] | None:
    """The first register's number and the count, or None if `text` names no register."""
    if text in _NAMED:
        return _NAMED[text]
    match = re.fullmatch(r"([sv])(?:(\d+)|\[(\d+)(?::(\d+))?\])", text)
    if not match:
        return None
    first = int(match[2] or match[3])
    last = int(match[4] or first)
    base, count = (FIRST_VGPR, 256) if match[1] == "v" else (0, VCC)
    return (base + first, last - first + 1) if first <= last < count else None


def sgpr_alignment(size: int) -> int:
    """What the first number of a tuple of SGPRs must be a multiple of."""
    return size if size <= 2 else 4
