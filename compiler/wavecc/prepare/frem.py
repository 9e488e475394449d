"""`frem`, which is exact and so needs a loop. It is expanded in IR, before control flow is prepared."""

from wavecc.ir.constants import Const, Poison, integer, zero
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.ir.types import DOUBLE, FLOAT, I32, VectorType, scalar_width
from wavecc.ir.values import Value
from wavecc.prepare.editor import Editor

# A quotient this short is at most one too large after rounding, and its product leaves an exact difference.
QUOTIENT_BITS = 48


def expand_remainders(function: Function) -> None:
    for instruction in list(function.instructions()):
        if instruction.op == "frem" and "afn" not in instruction.flags and scalar_width(instruction.type) <= 64:
            for scalar in _scalarized(instruction):
                _expand(scalar)


def _scalarized(remainder: Instruction) -> list[Instruction]:
    type = remainder.type
    if not isinstance(type, VectorType):
        return [remainder]
    editor, scalars = Editor(remainder), []
    result: Value = Poison(type)
    for element in range(type.count):
        index = Const(I32, element)
        operands = [editor.emit("extractelement", type.element, arg, index) for arg in remainder.args]
        scalars.append(editor.emit("frem", type.element, *operands))
        result = editor.emit("insertelement", type, result, scalars[-1], index)
    editor.replace(result)
    return scalars


def _expand(remainder: Instruction) -> None:
    editor, type = Editor(remainder), remainder.type
    emit = editor.emit
    done = editor.split("frem.end")
    before, body = editor.block, editor.new_block("frem.step")
    magnitudes = [emit("fabs", type, arg) for arg in remainder.args]
    dividend, divisor = (each if type is DOUBLE else emit("fpext", DOUBLE, each) for each in magnitudes)
    divisor_exponent = editor.with_number("add", emit("amdgcn_frexp_exp", I32, divisor), QUOTIENT_BITS)
    editor.jump(body)

    editor.move_to(body)
    rest = editor.phi(DOUBLE, [(dividend, before)])
    scale = editor.binary("sub", emit("amdgcn_frexp_exp", I32, rest), divisor_exponent)
    multiple = emit("ldexp", DOUBLE, divisor, editor.binary("smax", scale, integer(I32, 0)))
    quotient = emit("llvm_trunc", DOUBLE, editor.binary("fdiv", rest, multiple))
    less = emit("fma", DOUBLE, emit("fneg", DOUBLE, quotient), multiple, rest)
    reduced = editor.select(editor.compare("fcmp_olt", less, zero(DOUBLE)), editor.binary("fadd", less, multiple), less)
    rest.add_incoming(reduced, body)
    editor.branch(editor.compare("fcmp_oge", reduced, divisor), body, done)

    editor.move_to(done)
    result = reduced
    for narrower in dict.fromkeys(() if type is DOUBLE else (FLOAT, type)):
        result = emit("fptrunc", narrower, result)
    # An infinite divisor has made a NaN of 0 * inf.
    is_unchanged = editor.compare("fcmp_olt", magnitudes[0], magnitudes[1])
    editor.replace(editor.select(is_unchanged, remainder.args[0], emit("copysign", type, result, remainder.args[0])))
