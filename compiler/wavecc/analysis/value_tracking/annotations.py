"""What attributes and metadata promise about a value."""

from functools import reduce

from wavecc.analysis.domains import float_classes as fc
from wavecc.analysis.domains.ranges import Range
from wavecc.analysis.effects import first_attribute, result_attribute
from wavecc.ir.instructions import Argument, Instruction
from wavecc.ir.module import Function
from wavecc.ir.types import scalar_width
from wavecc.ir.values import Value

_CLASS_NAMES = {
    "all": fc.ANY,
    "nan": fc.NAN,
    "snan": fc.SNAN,
    "qnan": fc.QNAN,
    "inf": fc.INF,
    "ninf": fc.NEG_INF,
    "pinf": fc.POS_INF,
    "norm": fc.NORMAL,
    "nnorm": fc.NEG_NORMAL,
    "pnorm": fc.POS_NORMAL,
    "sub": fc.SUBNORMAL,
    "nsub": fc.NEG_SUBNORMAL,
    "psub": fc.POS_SUBNORMAL,
    "zero": fc.ZERO,
    "nzero": fc.NEG_ZERO,
    "pzero": fc.POS_ZERO,
}


def promise(value: Value, name: str) -> str | None:
    """The value of an attribute of an argument or of a call's result."""
    if isinstance(value, Argument):
        return first_attribute(name, value.attributes)
    if isinstance(value, Instruction) and value.side_args:
        return result_attribute(value, name)
    return None


def has_promise(value: Value, name: str) -> bool:
    """Whether an attribute or metadata of this name, such as `nonnull`, is present."""
    return promise(value, name) is not None or (isinstance(value, Instruction) and name in value.metadata)


def metadata_numbers(value: Value, name: str) -> list[int]:
    if not isinstance(value, Instruction) or name not in value.metadata:
        return []
    return [_number(operand) for operand in value.function.module.metadata_operands(value.metadata[name])]


def promised_number(value: Value, name: str) -> int:
    """The number in `align` or `dereferenceable`, as an attribute or as metadata, or else 0."""
    return max([int(promise(value, name) or 0), *metadata_numbers(value, name)])


def _number(text: str) -> int:
    word = text.split()[-1]
    return int(word == "true") if word in ("true", "false") else int(word)


def promised_range(value: Value) -> Range | None:
    promises = []
    if text := promise(value, "range"):
        promises.append(Range.wrapping(scalar_width(value.type), *map(_number, text.split(","))))
    if edges := metadata_numbers(value, "range"):
        pairs = zip(edges[::2], edges[1::2], strict=True)
        promises.append(reduce(Range.__or__, (Range.wrapping(scalar_width(value.type), *pair) for pair in pairs)))
    return reduce(Range.__and__, promises) if promises else None


def promised_classes(value: Value) -> int:
    classes = fc.ANY
    for name in (promise(value, "nofpclass") or "").split():
        classes &= ~_CLASS_NAMES[name]
    for mask in metadata_numbers(value, "nofpclass"):
        classes &= ~fc.from_test_mask(mask)
    return classes


def vscale_range(function: Function, width: int) -> Range:
    """`vscale_range(low, high)`, in which a `high` of 0 means no limit. A vscale that does not fit is poison."""
    limits = [int(limit) for limit in function.attributes.get("vscale_range", "1,0").split(",")]
    largest = (1 << width) - 1
    return Range.between(width, limits[0], min(limits[-1] or largest, largest))
