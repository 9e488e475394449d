"""Which classes a float value can be in, and so whether it is never NaN, or never a signalling NaN."""

from typing import cast

from wavecc.analysis.domains import float_classes as fc
from wavecc.ir.constants import Const
from wavecc.ir.types import FloatType, float_format, scalar_width
from wavecc.ir.values import Value

MAX_DEPTH = 6


class FloatAnalysis:
    """Works on any graph of values. A target subclasses it: see `quiets`, `other` and `denormal_mode`."""

    #: Whether arithmetic and conversions always quiet a NaN. Hardware does; the IR does not promise it.
    quiets = False

    def never_nan(self, value: Value) -> bool:
        return not self.classes(value) & fc.NAN

    def never_snan(self, value: Value) -> bool:
        return not self.classes(value) & fc.SNAN

    def classes(self, value: Value, depth: int = 0) -> int:
        """A set from `float_classes` that holds every result but poison."""
        if value.op == "const":
            return fc.classify(float_format(value.type), cast(Const, value).bits)
        found = self._operation(value, depth + 1) if depth < MAX_DEPTH else fc.ANY
        if "nnan" in value.flags:
            found &= ~fc.NAN
        if "ninf" in value.flags:
            found &= ~fc.INF
        if "nsz" in value.flags and found & fc.ZERO:
            found |= fc.ZERO
        return found

    def other(self, value: Value, depth: int) -> int:
        """The hook for leaves and target operations. Pass `depth` on to `classes` for their operands."""
        return fc.ANY

    def denormal_mode(self, format: FloatType) -> tuple[str, str]:
        """What happens to subnormal results and operands, as in "denormal-fp-math"."""
        return "dynamic", "dynamic"

    def operand(self, value: Value, depth: int) -> int:
        """The classes of `value` as arithmetic sees it, after any flushing."""
        return fc.flushed(self.classes(value, depth), self.denormal_mode(float_format(value.type))[1])

    def result(self, value: Value, classes: int) -> int:
        """The classes of the arithmetic operation `value`, given those of its exact result."""
        if self.quiets:
            classes &= ~fc.SNAN
        return fc.flushed(classes, self.denormal_mode(float_format(value.type))[0])

    def _operation(self, value: Value, depth: int) -> int:
        args = value.args
        match value.op:
            case "fneg":
                return fc.negated(self.classes(args[0], depth))
            case "fabs":
                return fc.absolute(self.classes(args[0], depth))
            case "copysign":
                return fc.copy_sign(self.classes(args[0], depth), self.classes(args[1], depth))
            case "select":
                return self.selected(value, depth)
            case "sitofp" | "uitofp":
                return _from_integer(value)
        exact = self.arithmetic(value.op, value, depth)
        return self.other(value, depth) if exact is None else self.result(value, exact)

    def selected(self, select: Value, depth: int) -> int:
        return self.classes(select.args[1], depth) | self.classes(select.args[2], depth)

    def arithmetic(self, op: str, value: Value, depth: int) -> int | None:
        """The classes that the operation `op` gives on the operands of `value`, if it is a generic one."""
        args = value.args
        if unary := fc.UNARY.get(op):
            return unary(self.operand(args[0], depth))
        if op == "fmul":
            return self._product(args[0], args[1], depth)
        if binary := fc.BINARY.get(op):
            return binary(self.operand(args[0], depth), self.operand(args[1], depth))
        if op in ("fma", "fmuladd"):
            return fc.fused(self._product(args[0], args[1], depth), self.operand(args[2], depth))
        if op == "ldexp":
            return fc.scaled(self.operand(args[0], depth))
        return None

    def _product(self, a: Value, b: Value, depth: int) -> int:
        if a is b:
            return fc.square(self.operand(a, depth))
        return fc.multiply(self.operand(a, depth), self.operand(b, depth))


def _from_integer(conversion: Value) -> int:
    is_signed = conversion.op == "sitofp"
    overflows = scalar_width(conversion.args[0].type) - is_signed > float_format(conversion.type).bias
    magnitudes = fc.POS_NORMAL | (fc.POS_INF if overflows else 0)
    return fc.POS_ZERO | (fc.either_sign(magnitudes) if is_signed else magnitudes)
