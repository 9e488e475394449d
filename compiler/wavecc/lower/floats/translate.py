"""Translates floating-point instructions and intrinsics."""

from wavecc.ir.instructions import Instruction
from wavecc.lower.translate import Handler, Lanes, Translator


def _lanewise(t: Translator, inst: Instruction) -> Lanes:
    return t.each_lane(inst.args, lambda *args: t.g.make(inst.op, *args, flags=inst.flags))


HANDLERS: dict[str, Handler] = dict.fromkeys(("fadd", "fmul", "fma"), _lanewise)
