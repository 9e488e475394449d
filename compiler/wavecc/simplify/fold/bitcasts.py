"""Reading the bits of a constant as another type."""

from wavecc.ir.constants import (
    Const,
    Constant,
    ConstExpr,
    Poison,
    Undef,
    aggregate,
    is_zero,
    splat,
    splat_element,
    zero,
)
from wavecc.ir.float_bits import is_nan
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import (
    PPC_FP128,
    X86_FP80,
    FloatType,
    IntType,
    OpaqueType,
    Type,
    VectorType,
    element_count,
    scalar_width,
)
from wavecc.simplify.fold.elementwise import UNDEFINED, elements_of, expression, per_element


def fold_bitcast(type: Type, value: Constant, layout: DataLayout) -> Constant:
    if value.type is type:
        return value
    if value.op == "bitcast":
        return fold_bitcast(type, value.args[0], layout)
    folded = uniform_as(type, value) or _regrouped(type, value, layout)
    return folded or expression("bitcast", type, value)


def uniform_as(type: Type, value: Constant) -> Constant | None:
    """The value as any type, if all of its bits are alike."""
    if isinstance(value, Poison):
        return Poison(type)
    if isinstance(value, Undef):
        return Undef(type)
    if is_zero(value):
        return None if isinstance(type, OpaqueType) and not type.text.startswith("target") else zero(type)
    element = splat_element(value)
    if (
        isinstance(element, Const)
        and element is _all_ones(element.type)
        and isinstance(type.scalar, IntType | FloatType)
    ):
        return splat(type, _all_ones(type.scalar))
    return None


def _all_ones(type: Type) -> Const:
    return Const(type, (1 << scalar_width(type)) - 1)


def _number(type: Type, bits: int) -> Const:
    """LLVM holds the x87's invalid encodings as NaNs with a full exponent."""
    is_invalid = type is X86_FP80 and is_nan(X86_FP80, bits)
    return Const(type, bits | X86_FP80.exponent_mask if is_invalid else bits)


def _regrouped(type: Type, value: Constant, layout: DataLayout) -> Constant | None:
    # The order of a ppc_fp128's halves in an integer depends on the target.
    if not isinstance(type.scalar, IntType | FloatType) or PPC_FP128 in (type.scalar, value.type.scalar):
        return None
    if not isinstance(value.type.scalar, IntType | FloatType) or isinstance(value, ConstExpr):
        return None
    width, source_width = scalar_width(type), scalar_width(value.type)
    if isinstance(type, VectorType) and isinstance(value.type, VectorType) and width == source_width:
        return per_element(lambda element: fold_bitcast(type.scalar, element, layout), type, value)
    elements = elements_of(value)
    if elements is None or not all(isinstance(element, (Const, *UNDEFINED)) for element in elements):
        return None
    order = -1 if layout.big_endian else 1
    elements = elements[::order]
    bits = sum(
        element.bits << index * source_width for index, element in enumerate(elements) if isinstance(element, Const)
    )
    if not isinstance(type, VectorType):
        return _number(type, bits)
    pieces: list[Constant] = []
    for start in range(0, element_count(type) * width, width):
        is_part_of_undef = source_width % width == 0 and isinstance(elements[start // source_width], UNDEFINED)
        pieces.append(Undef(type.scalar) if is_part_of_undef else Const(type.scalar, (bits >> start) % (1 << width)))
    return aggregate(type, pieces[::order])
