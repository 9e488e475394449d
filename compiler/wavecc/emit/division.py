"""The middle of a correctly rounded division, which runs with denormals whatever the function's mode."""

from wavecc.emit.emitter import Emitter
from wavecc.graph.nodes import Node
from wavecc.isa.constants import float_bits
from wavecc.isa.table import opcodes
from wavecc.mir.model import Instruction
from wavecc.mir.operands import Const, Keyword, Mods, Operand, Reg

_FLOAT_DENORMAL_FIELD = Keyword("hwreg(HW_REG_MODE, 4, 2)")


def refine_quotient(emitter: Emitter, node: Node) -> list[Operand]:
    """The quotient's last error, the reciprocal and the quotient. They need denormals, so nothing may come between."""
    table, width = opcodes(emitter.target), node.width
    numerator, denominator, reciprocal = (emitter.register(arg, "v") for arg in node.args)
    negated, one = denominator._replace(mods=Mods(neg=True)), Const(float_bits(1.0, width), width // 32)

    def compute(name: str, *sources: Operand) -> Reg:
        result = emitter.function.new_register("v", width // 32)
        emitter.add(Instruction(table[f"v_{name}_f{width}"], [result], list(sources)))
        return result

    restore = _enable_float_denormals(emitter) if node.detail else None
    for _ in range(width // 32):
        reciprocal = compute("fma", compute("fma", negated, reciprocal, one), reciprocal, reciprocal)
    quotient = compute("mul", numerator, reciprocal)
    if width == 32:
        quotient = compute("fma", compute("fma", negated, quotient, numerator), reciprocal, quotient)
    error = compute("fma", negated, quotient, numerator)
    if restore:
        emitter.add(restore)
    return [error, reciprocal, quotient]


def _enable_float_denormals(emitter: Emitter) -> Instruction:
    """Returns the instruction that switches back."""
    table, attributes = opcodes(emitter.target), emitter.function.attributes
    bits = emitter.function.launch.mode.bits >> 4
    if any("dynamic" in attributes.get(f"denormal-fp-math{suffix}", "") for suffix in ("", "-f32")):
        saved = emitter.function.new_register("s")
        emitter.add(Instruction(table["s_getreg_b32"], [saved], [_FLOAT_DENORMAL_FIELD]))
        restore = Instruction(table["s_setreg_b32"], [], [_FLOAT_DENORMAL_FIELD, saved])
    elif "s_denorm_mode" in table:
        emitter.add(Instruction(table["s_denorm_mode"], [], [Const(bits | 3)]))
        return Instruction(table["s_denorm_mode"], [], [Const(bits)])
    else:
        restore = Instruction(table["s_setreg_imm32_b32"], [], [_FLOAT_DENORMAL_FIELD, Const(bits & 3)])
    emitter.add(Instruction(table["s_setreg_imm32_b32"], [], [_FLOAT_DENORMAL_FIELD, Const(3)]))
    return restore
