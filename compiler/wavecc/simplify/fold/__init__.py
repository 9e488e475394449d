"""Constant folding: the value of an operation whose operands are all constants.

Where the IR allows several results, as with undef, NaN payloads or overflow under `nsw`, this gives LLVM's.
"""

from collections.abc import Sequence
from typing import TypeGuard

from wavecc.ir.constants import Constant
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.ir.opcodes import CASTS, FLOAT_BINARY, INTEGER_BINARY
from wavecc.ir.types import Type
from wavecc.ir.values import Value
from wavecc.simplify.fold import members
from wavecc.simplify.fold.calls import fold_call, fold_intrinsic
from wavecc.simplify.fold.casts import fold_cast
from wavecc.simplify.fold.compares import fold_integer_compare
from wavecc.simplify.fold.float_arithmetic import fold_float_binary, fold_float_compare, fold_negation
from wavecc.simplify.fold.getelementptr import fold_getelementptr
from wavecc.simplify.fold.integer_arithmetic import fold_integer_binary
from wavecc.simplify.fold.loads import fold_load

# Arithmetic on addresses nests. Past this size it stays as instructions, which share their operands.
MAX_EXPRESSION_SIZE = 64


def fold(instruction: Instruction, args: Sequence[Value] | None = None) -> Constant | None:
    """The instruction's value if its operands were `args`, which default to its own; None if that is no constant."""
    operands = instruction.args if args is None else args
    if not _are_foldable(operands):
        return None
    function = instruction.function
    if instruction.callee is not None:
        return fold_call(instruction, operands)
    match instruction.op:
        case "getelementptr":
            layout = function.module.layout
            return fold_getelementptr(instruction.type, instruction.source_type, operands, instruction.flags, layout)
        case "load" if "volatile" not in instruction.flags:
            return fold_load(operands[0], instruction.type, function.module.layout)
        case "extractvalue":
            return members.extract_value(operands[0], instruction.indices)
        case "insertvalue":
            return members.insert_value(operands[0], operands[1], instruction.indices)
    return fold_operation(instruction.op, instruction.type, operands, function)


def fold_operation(op: str, type: Type, args: Sequence[Value], function: Function) -> Constant | None:
    """The same for an operation that is no instruction. `function` gives the denormal modes and the data layout.

    Flags change nothing: they can only make a result poison, and any value may stand for poison.
    """
    if not _are_foldable(args):
        return None
    layout = function.module.layout
    if op in INTEGER_BINARY:
        return fold_integer_binary(op, args[0], args[1], layout)
    if op.startswith("icmp_"):
        return fold_integer_compare(op, args[0], args[1], layout)
    if op in CASTS:
        return fold_cast(op, type, args[0], layout, function.attributes)
    if op in FLOAT_BINARY:
        return fold_float_binary(op, args[0], args[1], function.attributes)
    if op.startswith("fcmp_"):
        return fold_float_compare(op, args[0], args[1], function.attributes)
    if op == "fneg":
        return fold_negation(args[0])
    if op in members.FOLDS:
        return members.FOLDS[op](*args)
    return fold_intrinsic(op, type, args, function)


def _are_foldable(values: Sequence[Value]) -> TypeGuard[Sequence[Constant]]:
    return all(isinstance(value, Constant) and value.expression_size <= MAX_EXPRESSION_SIZE for value in values)
