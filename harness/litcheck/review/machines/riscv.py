"""RISC-V. Vector registers stay text, since how many of them an operand spans depends on `vsetvli`."""

import re
from collections.abc import Collection, Sequence

from litcheck.review.machines.base import Effect, Machine, Register, Result

_WRITES_NOTHING = re.compile(r"f?s[bhwdq]|b(?:eq|ne|[lg][te]u?)z?|jr|jalr|csr[wsc]|v[ls](?!et)\w*\.v")
_OVERWRITES = re.compile(
    r"(?!jal|b(?:eq|ne|[lg][te]))[a-z0-9]+(?:\.(?:[bhwsdq]|uw))?|f(?:cvt|mv)\.[\w.]+|czero\.\w+|v(?:f?mv\.[xf]\.s|cpop\.m|first\.m)"
)


class RiscV(Machine):
    comment = "#"
    register_name = re.compile(r"(?<![\w.$@])(?:f?[ast]\d\d?|ra|sp)\b")
    transfer = re.compile(
        r"(?P<JUMP>j|jr|jump|tail)|(?P<BRANCH>b(?:eq|ne|[lg][te]u?)z?|\w+\.b(?:eq|ne|[lg][te]|b)\w*)|(?P<CALL>call|jalr?)|(?P<RETURN>ret)"
    )
    preserved = re.compile(r"f?s\d+|ra|sp")
    results = re.compile(r"f?a[01]")

    def register(self, name: str) -> Register:
        return Register(name if name in ("ra", "sp") else "f" if name[0] == "f" else "x", [name])

    def effect(self, opcode: str, operands: Sequence[str]) -> Effect:
        if opcode == "ecall" or opcode.startswith(("cm.", "qc.", "amocas")):
            return Effect(updated=range(len(operands)), reads_all=True)
        if not operands or _WRITES_NOTHING.fullmatch(opcode):
            return Effect()
        return Effect(written=[0]) if _OVERWRITES.fullmatch(opcode) else Effect(updated=[0])

    def returned(self, result: Result, opcode: str) -> Collection[str] | None:
        if result.is_vector:
            return []
        banks = ["a", "fa"] if result.is_float else ["a"]
        return [f"{bank}{number}" for bank in banks for number in range(-(-result.length * result.bits // 32))]


class RiscV32(RiscV):
    def effect(self, opcode: str, operands: Sequence[str]) -> Effect:
        """A value of 64 bits in general registers takes a pair, of which only the first is named."""
        is_double = "d" in opcode.split(".")[1:] and not any(operand.startswith("f") for operand in operands)
        return (
            Effect(updated=[0], reads_all=True)
            if is_double or opcode in ("ld", "sd")
            else super().effect(opcode, operands)
        )
