"""Folding calls: choosing the fold, and applying it across elements."""

from collections.abc import Callable, Sequence
from functools import partial

from wavecc.analysis.value_tracking.pointers import INVARIANT_GROUP_OPS
from wavecc.ir.constants import TRUE, Constant, Verbatim, is_zero
from wavecc.ir.instructions import Instruction
from wavecc.ir.integers import WITH_OVERFLOW
from wavecc.ir.module import Function, Global
from wavecc.ir.opcodes import CONSTRAINED
from wavecc.ir.types import PTR, ScalableVectorType, StructType, Type, VectorType, struct_of
from wavecc.simplify.fold import constrained, float_intrinsics, integer_intrinsics, libm, vector_intrinsics
from wavecc.simplify.fold.elementwise import UNDEFINED, aggregate_if_known, per_element
from wavecc.simplify.fold.float_arithmetic import reads_flushed_denormal
from wavecc.simplify.fold.loads import fold_relative_load
from wavecc.simplify.fold.members import extract_value


def fold_call(call: Instruction, args: Sequence[Constant]) -> Constant | None:
    callee = call.callee
    if not isinstance(callee, Function) or call.targets or "musttail" in call.flags:
        return None
    if callee.value_type is not call.source_type or "nobuiltin" in call.attributes:
        return None
    if call.op == "call":
        return libm.fold_library_call(call, args)
    is_strict = "strictfp" in call.attributes or "strictfp" in callee.attributes
    if is_strict and call.op in float_intrinsics.FOLDS and call.op not in float_intrinsics.FREE_OF_ENVIRONMENT:
        return None
    return fold_intrinsic(call.op, call.type, args, call.function)


def fold_intrinsic(op: str, type: Type, args: Sequence[Constant], function: Function) -> Constant | None:
    if op in WITH_OVERFLOW and isinstance(args[0].type, VectorType):  # LLVM leaves these for later passes
        return None
    if op in integer_intrinsics.FOLDS:
        return _across_elements(partial(integer_intrinsics.FOLDS[op], op), type, args)
    if op == "canonicalize":
        return per_element(partial(float_intrinsics.canonicalize, function.attributes), type, *args)
    if op in vector_intrinsics.FOLDS:
        return vector_intrinsics.FOLDS[op](op, type, args, function.module.layout)
    if op == "load_relative":
        return fold_relative_load(args[0], args[1], function.module.layout)
    if op == "is_constant":
        return TRUE if _is_manifest(args[0]) else None
    if op in INVARIANT_GROUP_OPS:
        null_is_invalid = type is PTR and "null_pointer_is_valid" not in function.attributes
        return args[0] if isinstance(args[0], UNDEFINED) or (is_zero(args[0]) and null_is_invalid) else None
    if op not in float_intrinsics.ON_BITS and any(reads_flushed_denormal(arg, function.attributes) for arg in args):
        return None
    if op in float_intrinsics.FOLDS:
        return _across_elements(partial(float_intrinsics.FOLDS[op], op), type, args)
    if op.startswith(CONSTRAINED):
        return _across_elements(partial(constrained.fold_constrained, op), type, args)
    return None


def _across_elements(
    fold_element: Callable[..., Constant | None], type: Type, args: Sequence[Constant]
) -> Constant | None:
    """`fold_element` takes a scalar result type, then the operands. A struct of vectors is folded field by field."""
    if not isinstance(type, StructType):
        return per_element(partial(fold_element, type.scalar), type, *args)
    if any(isinstance(field, ScalableVectorType) for field in type.fields):
        return None
    element_type = struct_of(*(field.scalar for field in type.fields))

    def field_of_element(index: int, *elements: Constant) -> Constant | None:
        result = fold_element(element_type, *elements)
        return result and extract_value(result, [index])

    fields = (per_element(partial(field_of_element, index), field, *args) for index, field in enumerate(type.fields))
    return aggregate_if_known(type, fields)


def _is_manifest(value: Constant) -> bool:
    """Whether the value is known without linking."""
    return not isinstance(value, (Global, Verbatim, *UNDEFINED)) and all(map(_is_manifest, value.args))
