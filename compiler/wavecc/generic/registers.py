"""MIR's names for physical registers: `$vgpr0_vgpr1`, `$exec`."""

import re

from wavecc.errors import UnsupportedError
from wavecc.isa.registers import parse_register, register_name

_NUMBERED = re.compile(r"([sva])gpr(\d+)")


def physical_name(first: int, size: int) -> str:
    name = register_name(first, size)
    if not re.match(r"[sva][\d\[]", name):
        return f"${name}"
    return "$" + "_".join(f"{name[0]}gpr{register_name(number)[1:]}" for number in range(first, first + size))


def parse_physical(text: str) -> tuple[int, int]:
    """The first register's number, and the count."""
    names = _NUMBERED.sub(r"\1\2", text.removeprefix("$"))
    if whole := parse_register(names):
        return whole
    numbers = [found[0] if (found := parse_register(name)) else -1 for name in names.split("_")]
    if numbers[0] < 0 or numbers != list(range(numbers[0], numbers[0] + len(numbers))):
        raise UnsupportedError(f"the register {text}")
    return numbers[0], len(numbers)
