"""The bridge to constant folding."""

from wavecc.ir.constants import Constant, is_too_long
from wavecc.ir.instructions import Instruction
from wavecc.ir.values import Value
from wavecc.simplify.fold import fold, fold_operation
from wavecc.simplify.query import Query


def fold_constants(value: Value, query: Query) -> Constant | None:
    args = [arg for arg in value.args if isinstance(arg, Constant)]
    if len(args) < len(value.args) or value.op == "phi" or is_too_long(value.type):
        return None
    original = getattr(value, "original", value)
    if isinstance(original, Instruction):
        return fold(original, args)
    return fold_operation(value.op, value.type, args, query.site.facts.function)
