"""What the generic float operations mean, under a wave's mode."""

from collections.abc import Callable
from functools import partial

from wavecc.emulator.wave import Mode
from wavecc.ir import float_bits, floats
from wavecc.ir.integers import signed
from wavecc.ir.types import FloatType, IntType, float_format

# These mean what a vector instruction does. `{}` is the width of the first operand.
INSTRUCTIONS = {
    **{op: f"v_{op}_f{{}}" for op in ("rcp", "rsq", "fract", "frexp_mant", "min_legacy", "max_legacy")},
    "approx_sqrt": "v_sqrt_f{}",
    "approx_exp2": "v_exp_f{}",
    "approx_log2": "v_log_f{}",
    "sin_turns": "v_sin_f{}",
    "cos_turns": "v_cos_f{}",
    "minnum": "v_min_f{}",
    "maxnum": "v_max_f{}",
    "clamp": "v_max_f{}",  # of the operand with itself, with the clamp bit
    "fmed3": "v_med3_f{}",
    "fmad": "v_mad_f{}",
    "fmul_legacy": "v_mul_legacy_f{}",
    "fclass": "v_cmp_class_f{}",
    "frexp_exp": "v_frexp_exp_i32_f{}",
}


def _format(width: int) -> FloatType:
    return float_format(IntType(width))


def _flushed(width: int, bits: int, keeps: bool) -> int:
    return bits if keeps or not float_bits.is_denormal(_format(width), bits) else bits & _format(width).sign_bit


def _converted(op: str, width: int, source: int, bits: int) -> int:
    if op.startswith(("fptos", "fptou")):  # the instructions saturate, which the IR allows
        return floats.to_fixed_width(_format(source), bits, width, op[4] == "s", saturate=True) or 0
    if op == "canonicalize":
        return float_bits.quiet(_format(width), bits) if float_bits.is_nan(_format(width), bits) else bits
    converted = float_bits.convert(_format(source), _format(width), bits)
    return _converted("canonicalize", width, width, converted)


def float_meaning(op: str, width: int, widths: list[int], mode: Mode) -> Callable[..., int] | None:
    """For a result of `width` bits, from operands of these `widths`. Rounding is to nearest."""
    source = widths[0]
    if op in ("fneg", "fabs"):
        return partial(floats.OPERATIONS[op], _format(width))
    if op == "copysign":
        return lambda value, sign: floats.copysign(_format(width), value, sign >> (widths[1] - 1) << (width - 1))
    if op.endswith("itofp"):
        return lambda value: float_bits.encode(_format(width), signed(source, value) if op == "sitofp" else value)
    exact: Callable[..., int]
    if op in floats.OPERATIONS:
        exact = partial(floats.OPERATIONS[op], _format(source))
    elif op == "ldexp":
        exact = lambda value, power: floats.ldexp(_format(width), value, signed(32, power))  # noqa: E731
    elif op.startswith(("fpto", "fpext", "fptrunc", "canonicalize")):
        exact = partial(_converted, op, width, source)
    else:
        return None
    gives_float, count = not op.startswith(("fpto", "fcmp_")), 1 if op == "ldexp" else len(widths)

    def meaning(*operands: int) -> int:
        result = exact(
            *(_flushed(source, each, mode.keeps_inputs(source)) for each in operands[:count]), *operands[count:]
        )
        return _flushed(width, result, mode.keeps_outputs(width)) if gives_float else result

    return meaning
