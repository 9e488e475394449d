"""Float operations on the interpreter's values, under the function's denormal mode and the fast-math flags."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from wavecc.check.interpreter import float_results
from wavecc.check.interpreter.float_results import LIBRARY_ULPS, Results, Rule, is_moderate, loosened, reassociated
from wavecc.check.interpreter.integers import Meaning
from wavecc.check.interpreter.values import (
    ANY_NAN,
    POISON,
    QUIET_NAN,
    Datum,
    Partial,
    Poison,
    Range,
    Scalar,
    hull,
    is_nan,
    known_bits,
    rank,
    unrank,
)
from wavecc.ir import float_bits, floats, integers
from wavecc.ir.denormals import IEEE, DenormalMode, denormal_mode
from wavecc.ir.float_bits import default_nan, is_denormal, is_signalling
from wavecc.ir.float_text import read_float
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import FLOAT, HALF, FloatType, StructType, Type, scalar_width

_FEW = 8  # a range this narrow is tried in full where its ends are not enough
_FUNCTION_FLAGS = {
    "no-nans-fp-math": {"nnan"},
    "no-infs-fp-math": {"ninf"},
    "no-signed-zeros-fp-math": {"nsz"},
    "approx-func-fp-math": {"afn"},
    "unsafe-fp-math": {"nsz", "afn", "arcp", "contract", "reassoc"},
}
_LEAVES = ("argument", "const", "load")
_SIGN_OPERATIONS = ("fneg", "fabs", "copysign")


def candidates(format: FloatType, value: Scalar, monotonic: bool = True) -> list[int] | None:
    """The floats at which to try an operation, or None if there are too many."""
    if isinstance(value, int):
        return [value]
    if isinstance(value, Range) and value.format is not format:
        value = Partial(*known_bits(value, format.width))
    if isinstance(value, Partial):
        bits, unknown = known_bits(value, format.width)
        if unknown == format.sign_bit:
            return [bits, bits | unknown]
        if not is_nan(format, bits):
            return None
        value = Range(format, 1, 0, ANY_NAN if is_signalling(format, bits) else QUIET_NAN)
    if not isinstance(value, Range) or (not monotonic and value.high - value.low > _FEW):
        return None
    ranks = {value.low, value.high, -1, 0} if monotonic else range(value.low, value.high + 1)
    nans = [default_nan(format), format.exponent_mask | 1][: value.nan]
    return [unrank(format, position) for position in ranks if value.low <= position <= value.high] + nans


@dataclass(frozen=True)
class FloatOperation:
    """Lifts a rule on exact bits to every value that its operands stand for."""

    rule: Callable[..., Results]  # takes the operands' bits
    formats: Sequence[FloatType | None]  # the operands'; None for an integer
    result_format: FloatType | None
    flags: frozenset[str] = frozenset()
    flushed: frozenset[FloatType] = frozenset()  # the formats whose denormals may count as zeros
    flushes_to_positive: bool = False
    op: str = ""

    def __call__(self, *operands: Scalar) -> Scalar:
        for format, operand in zip(self.formats, operands, strict=False):
            if type(operand) is not int or (format and not 0 < operand & format.exponent_mask < format.exponent_mask):
                return self._on_any(operands)
        results, format = self.rule(*operands), self.result_format
        if type(results) is int and (not format or 0 < results & format.exponent_mask < format.exponent_mask):
            return results
        return self._merge([results], QUIET_NAN)

    def _on_any(self, operands: Sequence[Scalar]) -> Scalar:
        choices, nan = [], QUIET_NAN
        for format, operand in zip(self.formats, operands, strict=False):
            if format is None:
                tried = [operand] if isinstance(operand, int) else None
            else:
                tried = candidates(format, operand, self.op not in float_results.NOT_MONOTONIC)
                tried = tried and self._as_read(format, tried)
                if tried and self.op != "canonicalize" and any(is_signalling(format, bits) for bits in tried):
                    nan = ANY_NAN
            if tried is None:
                return operand if isinstance(operand, Poison) else POISON
            choices.append(tried)
        if self.op.startswith("fcmp"):
            choices = self._with_meeting_points(operands, choices)
        elif self.op == "copysign" and not isinstance(operands[1], int) and (format := self.formats[1]):
            choices[1] += [0, format.sign_bit] * any(is_nan(format, bits) for bits in choices[1])
        return self._merge([self.rule(*bits) for bits in product(*choices)], nan)

    def _with_meeting_points(self, operands: Sequence[Scalar], choices: list[list[int]]) -> list[list[int]]:
        """A comparison changes its answer where one range meets the other."""
        for value, own, other in zip(operands, choices, choices[::-1], strict=True):
            if isinstance(value, Range):
                own += [bits for bits in other if value.low <= rank(value.format, bits) <= value.high]
        return choices

    def _as_read(self, format: FloatType, values: list[int]) -> list[int] | None:
        """Add what flushing and nsz permit. None if the flags make one of them poison."""
        found = list(values)
        for bits in values:
            size = bits & format.sign_bit - 1
            if size >= format.exponent_mask and ("nnan" if size > format.exponent_mask else "ninf") in self.flags:
                return None
            flushes = format in self.flushed and is_denormal(format, bits)
            if flushes:
                found += [bits & format.sign_bit, *[0] * self.flushes_to_positive]
            if "nsz" in self.flags and (flushes or size == 0):
                found += [0, format.sign_bit]
        return found

    def _merge(self, outcomes: list[Results], nan: int) -> Scalar:
        results: list[int] = []
        for outcome in outcomes:
            if outcome is None:
                return POISON
            results += [outcome] if isinstance(outcome, int) else outcome
        if self.result_format is None:
            return results[0] if len(set(results)) == 1 else POISON
        allowed = self._as_read(self.result_format, results)
        return POISON if allowed is None else hull(self.result_format, allowed, nan)


def effective_flags(instruction: Instruction) -> frozenset[str]:
    attributes = instruction.function.attributes
    return instruction.flags.union(
        *(flags for name, flags in _FUNCTION_FLAGS.items() if attributes.get(name) == "true")
    )


def _format(type: Type) -> FloatType | None:
    return type.scalar if isinstance(type.scalar, FloatType) else None


def _stated_ulps(instruction: Instruction) -> int:
    if "fpmath" not in instruction.metadata:
        return 0
    text = instruction.function.module.metadata_operands(instruction.metadata["fpmath"])[0].split()[-1]
    return math.ceil(float_bits.to_python(FLOAT, read_float(FLOAT, text)))


def _rule(instruction: Instruction, flags: frozenset[str], flushes: bool) -> Rule | None:
    op = instruction.op
    rule = partial(float_results.fused_or_not, flushes) if op == "fmuladd" else float_results.RULES.get(op)
    if rule is None or op in _SIGN_OPERATIONS:
        return rule
    if op in floats.ROUNDING_OF and "afn" in flags:
        return partial(float_results.nearly_integral, rule)
    is_chained = any(arg.op not in _LEAVES for arg in instruction.args)
    is_chained = is_chained or any(user.op not in ("ret", "store") for user in instruction.users)
    if "reassoc" in flags and is_chained and op in ("fadd", "fsub", "fma", "fmuladd"):
        return reassociated(rule, multiplies=op.startswith("fm"))
    if op == "fdiv" and flags & {"afn", "arcp"}:
        return float_results.approximate_quotient
    if (op == "sqrt" and "afn" in flags) or ("reassoc" in flags and is_chained and op in ("fmul", "fdiv", "sqrt")):
        return loosened(rule, LIBRARY_ULPS, is_moderate)
    if op == "pow" and "afn" in flags:
        return float_results.rough_power
    if op == "frem" and "afn" in flags:
        return lambda format, a, b: None  # x - trunc(x / y) * y may be off by a whole y
    if op in float_results.BASES and ("afn" in flags or instruction.type.scalar is HALF):
        return float_results.APPROXIMATE_EXPONENTIALS[op]
    ulps = _stated_ulps(instruction)
    feeds_product = op in ("fadd", "fsub") and any(user.op == "fmul" for user in instruction.users)
    if "contract" in flags and (op in ("fmul", "fdiv", "sqrt") or feeds_product) and is_chained:
        ulps += 1  # what its user sees when the rounding is left out
    return loosened(rule, ulps) if ulps else rule


def _canonical(format: FloatType, mode: DenormalMode, a: int) -> Results:
    if mode == IEEE or not is_denormal(format, a):
        return a
    return a & format.sign_bit if {*mode} <= {"preserve-sign", "ieee"} else (a, 0, format.sign_bit)


def _conversion(op: str, instruction: Instruction, source: Type, result: Type) -> Callable[..., Results] | None:
    """The operations whose operands and result are not all of one format."""
    if isinstance(result, FloatType) and op in ("sitofp", "uitofp"):
        width, flags = scalar_width(source), instruction.flags
        if op == "sitofp":
            return lambda a: float_bits.encode(result, integers.signed(width, a))
        return lambda a: None if integers.cast_is_poison(flags, width, width, a) else float_bits.encode(result, a)
    if not isinstance(source, FloatType):
        return None
    if isinstance(result, FloatType) and op in ("fpext", "fptrunc"):
        if source.width > FLOAT.width > result.width and "afn" in effective_flags(instruction):
            return partial(float_results.rounded_once_or_twice, source, result)
        return partial(float_bits.convert, source, result)
    if op.startswith(("fptosi", "fptoui")):
        width = scalar_width(result)
        return lambda a: floats.to_fixed_width(source, a, width, op[4] == "s", op.endswith("sat"))
    if op in ("lrint", "llrint", "lround", "llround"):
        round_, width = floats.OPERATIONS[op.lstrip("l")], scalar_width(result)
        return lambda a: floats.to_fixed_width(source, round_(source, a), width, True)
    if op == "ldexp":
        width = scalar_width(instruction.args[1].type)
        return lambda a, power: floats.ldexp(source, a, max(-9999, min(integers.signed(width, power), 9999)))
    if op == "powi":
        return partial(float_results.integer_power, source, scalar_width(instruction.args[1].type))
    if op == "amdgcn_frexp_exp":
        return lambda a: integers.wrap(scalar_width(result), floats.frexp(source, a)[1])
    return None


def _class_test(format: FloatType, flushes: bool, value: Scalar, classes: Scalar) -> Scalar:
    tried = candidates(format, value, monotonic=False)
    if tried is None or not isinstance(classes, int):
        return POISON
    # LLVM takes a test for zero and a comparison with zero to be the same only if denormals agree; they may not.
    tried += [bits & format.sign_bit for bits in tried if flushes and is_denormal(format, bits)]
    answers = {int(float_bits.classify(format, bits) & classes != 0) for bits in tried}
    return answers.pop() if len(answers) == 1 else POISON


def _on_sign(lifted: FloatOperation, *operands: Scalar) -> Datum:
    """For operations that only move the sign bit, and so keep a NaN's payload."""
    are_exact = all(type(operand) is int for operand in operands)
    if are_exact and not lifted.flags:
        return lifted.rule(*operands)
    result = lifted(*operands)
    return lifted.rule(*operands) if are_exact and isinstance(result, Range) and result.nan else result


def float_meaning(instruction: Instruction, contracts: bool) -> Meaning | None:
    """The operation on scalars, if it is one on floats."""
    op, flags, attributes = instruction.op, effective_flags(instruction), instruction.function.attributes
    result = instruction.type.fields[0] if isinstance(instruction.type, StructType) else instruction.type
    types: Sequence[Type] = [arg.type for arg in instruction.args]
    if op in ("convert_from_fp16", "convert_to_fp16"):  # their integer is a half's bits
        op, types, result = ("fpext", [HALF], result) if op == "convert_from_fp16" else ("fptrunc", types, HALF)
    formats, result_format = [_format(type) for type in types], _format(result)
    present = {format for format in (*formats, result_format) if format}
    modes = {format: denormal_mode(attributes, format) for format in present}
    flushed = {format for format, mode in modes.items() if mode != IEEE}
    to_positive = any({"positive-zero", "dynamic"} & {*mode} for mode in modes.values())
    if op in float_results.HARDWARE_RULES or ("afn" in flags and op[:3] in ("exp", "log")):
        flushed |= {FLOAT, HALF} if op == "amdgcn_fmad_ftz" else {FLOAT}
    lift = partial(
        FloatOperation,
        formats=formats,
        result_format=result_format,
        flags=flags,
        flushed=frozenset(flushed),
        flushes_to_positive=to_positive,
    )
    if conversion := _conversion(op, instruction, types[0].scalar, result.scalar):
        return lift(conversion, op=op)
    if (format := formats[0]) is None:
        return None
    if op in ("is_fpclass", "amdgcn_class"):
        return partial(_class_test, format, op == "is_fpclass" and format in flushed)
    if op == "amdgcn_cvt_pkrtz":
        half = lift(partial(float_results.half_toward_zero, format))
        return lambda a, b: (half(a), half(b))
    if op == "frexp":
        return _frexp(lift(lambda a: floats.frexp(format, a)[0], op=op), format, instruction)
    if op == "canonicalize":
        return lift(partial(_canonical, format, modes[format]), flushed=frozenset(), op=op)
    if (rule := _rule(instruction, flags | {"contract"} if contracts else flags, format in flushed)) is None:
        return None
    if op in _SIGN_OPERATIONS:
        return partial(_on_sign, lift(partial(rule, format), flushed=frozenset(), op=op))
    return lift(partial(rule, format), op=op)


def _frexp(fraction: FloatOperation, format: FloatType, instruction: Instruction) -> Meaning:
    assert isinstance(instruction.type, StructType)
    width = scalar_width(instruction.type.fields[1])

    def power(a: int) -> Results:
        return integers.wrap(width, floats.frexp(format, a)[1]) if float_bits.is_finite(format, a) else None

    exponent = replace(fraction, rule=power, result_format=None)
    return lambda a: (fraction(a), exponent(a))


def flagged_value(instruction: Instruction) -> Meaning | None:
    """What the fast-math flags of a select, phi or call do to the float that it gives."""
    format, flags = _format(instruction.type), effective_flags(instruction) & {"nnan", "ninf", "nsz"}
    if format is None or not flags:
        return None
    return partial(_on_sign, FloatOperation(lambda a: a, [format], format, flags))
