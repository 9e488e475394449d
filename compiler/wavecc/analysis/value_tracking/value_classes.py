"""Float classes of IR values: `FloatAnalysis` with attributes, assumptions, conditions, vectors and phis."""

from wavecc.analysis.domains import float_classes as fc
from wavecc.analysis.domains.float_analysis import FloatAnalysis
from wavecc.analysis.value_tracking import demanded_elements as vector
from wavecc.analysis.value_tracking import value_bits
from wavecc.analysis.value_tracking.annotations import promised_classes
from wavecc.analysis.value_tracking.condition_classes import classes_given
from wavecc.analysis.value_tracking.poison import is_well_defined
from wavecc.analysis.value_tracking.site import MAX_DEPTH, Site, is_narrow_phi
from wavecc.ir.opcodes import CONSTRAINED
from wavecc.ir.types import PPC_FP128, X86_FP80, FloatType, IntType, float_format
from wavecc.ir.values import Value

_ROUNDING_OUTWARDS = frozenset({"floor", "ceil", "rint", "nearbyint", "round", "roundeven"})
_EXTREMUM_REDUCTIONS = frozenset(f"vector_reduce_{op}" for op in ("fmin", "fmax", "fminimum", "fmaximum"))


def float_classes(value: Value, site: Site, depth: int = 0) -> int:
    return _AtSite(site).classes(value, depth)


class _AtSite(FloatAnalysis):
    def __init__(self, site: Site) -> None:
        self.site = site

    def classes(self, value: Value, depth: int = 0) -> int:
        if value.op == "poison":
            return 0
        key = (float_classes, value, depth)
        found: int | None = self.site.memo.get(key)
        if found is None:
            found = super().classes(value, 0 if value.op in ("aggregate", "splat") else depth)
            found &= promised_classes(value)
            for condition, holds in self.site.assumed(value):
                found &= classes_given(value, condition, holds, self.site)
            self.site.memo[key] = found
        return found

    def denormal_mode(self, format: FloatType) -> tuple[str, str]:
        return self.site.facts.denormal_mode(format)

    def selected(self, select: Value, depth: int) -> int:
        found = 0
        for arm, holds in ((select.args[1], True), (select.args[2], False)):
            given = classes_given(arm, select.args[0], holds, self.site)
            is_same_value = given == fc.ANY or is_well_defined(arm, self.site, poison=False)
            found |= self.classes(arm, depth) & (given if is_same_value else fc.ANY)
        return found

    def arithmetic(self, op: str, value: Value, depth: int) -> int | None:
        args = value.args
        if op in ("fdiv", "frem") and args[0] is args[1] and is_well_defined(args[0], self.site, poison=False):
            invalid = self.operand(args[0], depth) & (fc.NAN | fc.INF | fc.ZERO)
            return (fc.POS_NORMAL if op == "fdiv" else fc.ZERO) | (fc.NAN if invalid else 0)
        if op == "powi":
            odd = value_bits.known_bits(args[1], self.site, depth).umax & 1
            return fc.ANY if odd and self.operand(args[0], depth) & fc.NEGATIVE else fc.POSITIVE | fc.NAN
        found = super().arithmetic(op, value, depth)
        if op == "ldexp" and found:
            found &= self._reach_of_ldexp(value, depth)
        if found and value.type.scalar is PPC_FP128 and op in _ROUNDING_OUTWARDS:
            found |= fc.INF  # the largest pairs of doubles are not integers
        return found

    def _reach_of_ldexp(self, ldexp: Value, depth: int) -> int:
        """A number can only overflow if it grows, and only vanish if it shrinks."""
        exponent = value_bits.known_bits(ldexp.args[1], self.site, depth)
        source = self.operand(ldexp.args[0], depth)
        reach = fc.ANY
        if exponent.smax <= 0:
            reach &= ~fc.INF | source
        if exponent.smin >= 0:
            reach &= ~(fc.ZERO | fc.SUBNORMAL) | source
        return reach

    def other(self, value: Value, depth: int) -> int:
        op, args = value.op, value.args
        if op in vector.MOVES:
            return self._of_elements(value, vector.ALL, depth)
        if is_narrow_phi(value) and depth < MAX_DEPTH - 1:
            return self._of_phi(value)
        if op == "arithmetic_fence" or (op == "freeze" and is_well_defined(args[0], self.site, depth=depth)):
            return self.classes(args[0], depth)
        if op in _EXTREMUM_REDUCTIONS:
            elements = self.operand(args[0], depth)
            return elements | (fc.NAN if elements & fc.NAN else 0)
        if op == "bitcast":
            return self._of_bits(args[0], float_format(value.type), depth)
        if op == "extractvalue" and args[0].op == "frexp":
            source = self.operand(args[0].args[0], depth)
            return fc.scaled(source) & (fc.NAN | fc.NORMAL | source & (fc.ZERO | fc.INF))
        if op.startswith(CONSTRAINED):
            return self._of_constrained(op.removeprefix(CONSTRAINED), value, depth)
        return fc.ANY

    def _of_elements(self, value: Value, demanded: int, depth: int) -> int:
        sources = vector.sources(value, demanded)
        found = fc.ANY if sources is None else 0
        for source, wanted in sources or ():
            narrows = source.op in vector.MOVES and depth < MAX_DEPTH
            found |= self._of_elements(source, wanted, depth + 1) if narrows else self.classes(source, depth)
        return found

    def _of_phi(self, phi: Value) -> int:
        found = 0
        for value, end in self.site.incoming(phi):
            found |= float_classes(value, end, MAX_DEPTH - 2)
            if found == fc.ANY:
                break
        return found

    def _of_bits(self, source: Value, format: FloatType, depth: int) -> int:
        scalar = source.type.scalar
        if not isinstance(scalar, IntType) or scalar.width != format.width or format in (PPC_FP128, X86_FP80):
            return fc.ANY
        known = value_bits.known_bits(source, self.site, depth)
        found = fc.SIGN_CLEAR if known.is_nonnegative else fc.SIGN_SET if known.is_negative else fc.ANY
        if known.zeros & format.exponent_mask:
            found &= fc.FINITE
        if known.ones & format.exponent_mask == format.exponent_mask:
            found &= ~fc.FINITE
        if known.ones & (1 << format.fraction_bits) - 1:
            found &= ~(fc.INF | fc.ZERO)
        return found

    def _of_constrained(self, op: str, call: Value, depth: int) -> int:
        if op in ("sitofp", "uitofp"):
            return fc.POS_ZERO | fc.POS_NORMAL | fc.POS_INF | (fc.NEG_NORMAL | fc.NEG_INF if op == "sitofp" else 0)
        if op in ("sqrt", "log", "log2", "log10"):
            return self.result(call, fc.UNARY[op](self.operand(call.args[0], depth)))
        return fc.ANY
