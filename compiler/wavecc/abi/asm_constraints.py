"""Where the operands and results of inline assembly must be."""

from typing import NamedTuple

from wavecc.errors import UnsupportedError
from wavecc.ir.constants import InlineAsm
from wavecc.isa.registers import AGPRS, SCC, VGPRS, parse_register

_BANKS = {"s": "s", "r": "s", "v": "v", "a": "a", "^VA": "v"}
_IMMEDIATES = frozenset({"i", "n", "I", "J", "A", "B", "C", "^DA", "^DB"})


class Constraint(NamedTuple):
    bank: str  # "s", "v", "a", or empty for a constant
    register: int | None = None
    tie: int | None = None


def parse_constraint(code: str, results: list[Constraint]) -> Constraint:
    code = code.strip()
    if code.isdigit():
        return results[int(code)]._replace(tie=int(code))
    if code in _BANKS:
        return Constraint(_BANKS[code])
    if code in _IMMEDIATES:
        return Constraint("")
    named = parse_register(code.strip("{}").lower()) if code.startswith("{") else None
    if named is None or named[0] == SCC:
        raise UnsupportedError(f"the inline assembly constraint '{code}'")
    return Constraint("a" if named[0] in AGPRS else "v" if named[0] in VGPRS else "s", named[0])


def result_constraints(asm: InlineAsm) -> list[Constraint]:
    return [parse_constraint(code.lstrip("=&"), []) for code in asm.constraints.split(",") if code.startswith("=")]
