"""Where the operands and results of inline assembly must be."""

from typing import NamedTuple

from wavecc.errors import UnsupportedError
from wavecc.ir.constants import InlineAsm
from wavecc.isa.registers import FIRST_VGPR, SCC, parse_register

_IMMEDIATES = frozenset({"i", "n", "I", "J", "A", "B", "C", "^DA", "^DB"})


class Constraint(NamedTuple):
    bank: str  # "s", "v", or empty for a constant
    register: int | None = None
    tie: int | None = None


def parse_constraint(code: str, results: list[Constraint]) -> Constraint:
    if code.isdigit():
        return results[int(code)]._replace(tie=int(code))
    if code in ("s", "r", "v"):
        return Constraint("v" if code == "v" else "s")
    if code in _IMMEDIATES:
        return Constraint("")
    named = parse_register(code.strip("{}").lower()) if code.startswith("{") else None
    if named is None or named[0] == SCC:
        raise UnsupportedError(f"the inline assembly constraint '{code}'")
    return Constraint("v" if named[0] >= FIRST_VGPR else "s", named[0])


def result_constraints(asm: InlineAsm) -> list[Constraint]:
    return [parse_constraint(code.lstrip("=&"), []) for code in asm.constraints.split(",") if code.startswith("=")]
