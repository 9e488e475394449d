"""What attributes and metadata promise about a value. One that breaks a promise is poison."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from wavecc.check.interpreter.floats import candidates
from wavecc.check.interpreter.values import POISON, Datum, Placed, Scalar
from wavecc.ir.attributes import Attributes
from wavecc.ir.float_bits import classify
from wavecc.ir.module import Module
from wavecc.ir.types import FloatType, IntType, Type

# As llvm.is.fpclass numbers them.
_CLASSES = {"snan": 1, "qnan": 2, "ninf": 4, "nnorm": 8, "nsub": 16, "nzero": 32, "pzero": 64, "psub": 128}
_CLASSES |= {"pnorm": 256, "pinf": 512, "nan": 3, "inf": 516, "norm": 264, "sub": 144, "zero": 96, "all": 1023}


@dataclass(frozen=True)
class Promise:
    type: Type  # of each element
    ranges: tuple[tuple[int, int], ...] = ()  # each a start and a length, which may wrap around
    excluded_classes: int = 0
    alignment: int = 1
    nonnull: bool = False

    def holds(self, value: Scalar) -> bool:
        if isinstance(self.type, FloatType):
            tried = candidates(self.type, value)
            return tried is not None and not any(classify(self.type, bits) & self.excluded_classes for bits in tried)
        if not isinstance(value, int):
            return isinstance(value, Placed)
        if isinstance(self.type, IntType):
            return any(value - start & self.type.mask < length for start, length in self.ranges)
        return value % self.alignment == 0 and (value != 0 or not self.nonnull)

    def apply(self, value: Datum) -> Datum:
        if isinstance(value, tuple | list):
            return [self.apply(element) for element in value]
        return value if self.holds(value) else POISON


def promise_of(type: Type, attributes: Attributes, metadata: Mapping[str, str], module: Module) -> Promise | None:
    scalar = type.scalar
    if isinstance(scalar, FloatType):
        excluded = sum(_CLASSES[name] for name in attributes.get("nofpclass").split())
        return Promise(scalar, excluded_classes=excluded) if excluded else None
    if isinstance(scalar, IntType):
        text = ",".join(module.metadata_operands(metadata["range"])) if "range" in metadata else attributes.get("range")
        words = re.findall(r"(?<![\w-])-?\d+", text.replace("true", "1").replace("false", "0"))
        ends = [int(word) for word in words]
        ranges = tuple((start, end - start & scalar.mask) for start, end in zip(ends[::2], ends[1::2], strict=True))
        return Promise(scalar, ranges) if ranges else None
    stated = module.metadata_operands(metadata["align"])[0].split()[1] if "align" in metadata else "1"
    alignment, nonnull = int(attributes.get("align", stated)), "nonnull" in attributes or "nonnull" in metadata
    return Promise(scalar, alignment=alignment, nonnull=nonnull) if alignment > 1 or nonnull else None
