"""Arguments and results as JSON: numbers, with a list for each vector, array or struct."""

import json
import re
from typing import Any

from wavecc.check.interpreter.values import Datum
from wavecc.errors import CompileError
from wavecc.ir.float_bits import from_python, to_python
from wavecc.ir.integers import signed
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import I1, ArrayType, FloatType, IntType, StructType, Type, VectorType, element_count, element_type


def from_json(type: Type, value: Any, layout: DataLayout) -> Datum:
    """An integer may be signed or unsigned. A string gives any scalar's bits in hex, or is nan, inf or -inf."""
    if isinstance(type, VectorType | ArrayType | StructType):
        if isinstance(value, list) and len(value) == element_count(type):
            return [from_json(element_type(type, index), member, layout) for index, member in enumerate(value)]
    elif isinstance(value, str) and re.fullmatch(r"0x[0-9a-fA-F]+", value):
        if int(value, 16) >> layout.size_in_bits(type) == 0:
            return int(value, 16)
    elif isinstance(type, FloatType):
        if isinstance(value, int | float) or value in ("nan", "inf", "-inf"):
            return from_python(type, float(str(value) if not isinstance(value, bool) else value))
    elif isinstance(value, int) and -(1 << (layout.size_in_bits(type) - 1)) <= value < 1 << layout.size_in_bits(type):
        return value % (1 << layout.size_in_bits(type))
    raise CompileError(f"{json.dumps(value)} is not a value of type {type}")


def to_json(type: Type, value: Datum) -> Any:
    """Integers are signed, as the IR prints them."""
    if isinstance(type, VectorType | ArrayType | StructType):
        return [to_json(element_type(type, index), member) for index, member in enumerate(value)]
    if isinstance(type, FloatType):
        return to_python(type, value)
    return bool(value) if type is I1 else signed(type.width, value) if isinstance(type, IntType) else value
