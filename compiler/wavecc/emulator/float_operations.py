"""What the floating-point vector instructions compute, under the wave's denormal, IEEE and clamp modes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wavecc.emulator import division, floats
from wavecc.emulator.floats import FORMATS, Doubles, flushed, fused_multiply_add, is_signalling, rounded, saturated
from wavecc.emulator.instruction import Instruction
from wavecc.emulator.integer_operations import Operation
from wavecc.emulator.interface import sign_extend
from wavecc.emulator.wave import Lanes, Wave, flags_of
from wavecc.errors import UnsupportedError
from wavecc.isa.registers import VCC


class _Context(NamedTuple):
    wave: Wave
    width: int
    clamps: bool = False  # for a meaning that gives bits, which nothing can clamp afterwards


def _extreme(x: _Context, a: Doubles, b: Doubles, larger: bool) -> Doubles:
    first_wins = np.where(a == b, np.signbit(a) != larger, (a > b) == larger)
    result = np.where(np.isnan(b) | first_wins & ~np.isnan(a), a, b)
    return np.where(is_signalling(a) | is_signalling(b), np.nan, result) if x.wave.mode.ieee else result


_min, _max = partial(_extreme, larger=False), partial(_extreme, larger=True)


def _propagating(x: _Context, a: Doubles, b: Doubles, larger: bool) -> Doubles:
    return np.where(np.isnan(a) | np.isnan(b), np.nan, _extreme(x, a, b, larger))


_minimum, _maximum = partial(_propagating, larger=False), partial(_propagating, larger=True)


def _median(x: _Context, a: Doubles, b: Doubles, c: Doubles) -> Doubles:
    largest = _max(x, _max(x, a, b), c)
    middle = np.where(largest == a, _max(x, b, c), np.where(largest == b, _max(x, a, c), _max(x, a, b)))
    return np.where(np.isnan(a) | np.isnan(b) | np.isnan(c), _min(x, _min(x, a, b), c), middle)


def _legacy_product(a: Doubles, b: Doubles) -> Doubles:
    return np.where((a == 0) | (b == 0), 0.0, a * b)


def _unfused(x: _Context, product: Doubles, addend: Doubles) -> Doubles:
    return flushed(rounded(product, x.width), x.width) + addend


def _legacy_fma(x: _Context, a: Doubles, b: Doubles, c: Doubles) -> Doubles:
    return np.where((a == 0) | (b == 0), 0.0 + c, fused_multiply_add(x.width, a, b, c))


def _fract(x: _Context, a: Doubles) -> Any:
    return np.minimum(a - np.floor(a), 1 - 2.0 ** -(FORMATS[x.width].fraction_bits + 1))


def _turns(x: _Context, function: Callable[[Doubles], Any], a: Doubles) -> Any:
    if "trig-reduced-range" in x.wave.target.features:
        a = np.where(np.isfinite(a) & (abs(a) > 256), 0.0, a)
    return function(2 * np.pi * np.fmod(a, 1))


def _finite(x: _Context, value: Doubles) -> Any:
    largest = float(np.finfo(FORMATS[x.width].dtype).max)
    return np.clip(value, -largest, largest)


def _cube(a: Doubles, b: Doubles, c: Doubles, on_x: Any, on_y: Any, on_z: Any) -> Any:
    """Choose by the axis of the largest coordinate."""
    return np.where((abs(c) >= abs(a)) & (abs(c) >= abs(b)), on_z, np.where(abs(b) >= abs(a), on_y, on_x))


def _clamped(wave: Wave, value: Doubles) -> Doubles:
    clamped = np.minimum(np.where(value <= 0, 0.0, value), 1.0)
    return np.where(np.isnan(value), 0.0, clamped) if wave.mode.dx10_clamp else clamped


def _half_toward_zero(x: _Context, a: Doubles) -> Lanes:
    a = _clamped(x.wave, a) if x.clamps else a
    bits = floats.to_bits(a, 16, True)
    bits = bits - (abs(floats.from_bits(bits, 16)) > abs(a))
    return _half(x, floats.from_bits(bits, 16))


def _normalized(value: Doubles, type_: str) -> Lanes:
    scale = 32767 if type_ == "i16" else 65535
    return saturated(np.rint(np.clip(value, -1, 1) * scale), type_) & 0xFFFF


def _dot2(x: _Context, a: Lanes, b: Lanes, addend: Doubles) -> Any:
    return addend + sum(floats.from_bits(a >> half, 16) * floats.from_bits(b >> half, 16) for half in (0, 16))


def _brain_dot2(x: _Context, a: Lanes, b: Lanes, addend: Doubles) -> Any:
    return addend + sum(floats.from_bits(a >> at << 16, 32) * floats.from_bits(b >> at << 16, 32) for at in (0, 16))


def _half(x: _Context, a: Doubles) -> Lanes:
    return floats.to_bits(a, 16, x.wave.mode.keeps_outputs(16))


def _class_bit(bits: Lanes, width: int) -> Any:
    value = floats.from_bits_signalling(bits, width)
    size = abs(value)
    rank = (size > 0).astype(np.int64) + (size >= FORMATS[width].smallest_normal) + np.isinf(size)
    return np.where(np.isnan(value), ~is_signalling(value), np.where(np.signbit(value), 5 - rank, 6 + rank))


_TESTS: dict[str, Callable[[Doubles, Doubles], Any]] = {
    "f": lambda a, b: a < a,
    "lt": np.less,
    "eq": np.equal,
    "le": np.less_equal,
    "gt": np.greater,
    "lg": lambda a, b: (a < b) | (a > b),
    "ge": np.greater_equal,
    "o": lambda a, b: (a == a) & (b == b),
}
_NEGATED_TESTS = {"tru": "f", "u": "o"} | {f"n{name}": name for name in _TESTS}

# Float sources and results are doubles; others are integers.
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": lambda x, a, b: a + b,
    "sub": lambda x, a, b: a - b,
    "subrev": lambda x, a, b: b - a,
    "mul": lambda x, a, b: a * b,
    "mul_legacy": lambda x, a, b: _legacy_product(a, b),
    "mad": lambda x, a, b, c: _unfused(x, a * b, c),
    "mad_legacy": lambda x, a, b, c: _unfused(x, _legacy_product(a, b), c),
    "fma": lambda x, a, b, c: fused_multiply_add(x.width, a, b, c),
    "fma_legacy": _legacy_fma,
    "min": _min,
    "max": _max,
    "min3": lambda x, a, b, c: _min(x, _min(x, a, b), c),
    "max3": lambda x, a, b, c: _max(x, _max(x, a, b), c),
    "minmax": lambda x, a, b, c: _max(x, _min(x, a, b), c),
    "maxmin": lambda x, a, b, c: _min(x, _max(x, a, b), c),
    "minimum": _minimum,
    "maximum": _maximum,
    "minimum3": lambda x, a, b, c: _minimum(x, _minimum(x, a, b), c),
    "maximum3": lambda x, a, b, c: _maximum(x, _maximum(x, a, b), c),
    "minimummaximum": lambda x, a, b, c: _maximum(x, _minimum(x, a, b), c),
    "maximumminimum": lambda x, a, b, c: _minimum(x, _maximum(x, a, b), c),
    "med3": _median,
    "min_legacy": lambda x, a, b: np.where(a < b, a, b),
    "max_legacy": lambda x, a, b: np.where(a > b, a, b),
    "trunc": lambda x, a: np.trunc(a),
    "ceil": lambda x, a: np.ceil(a),
    "floor": lambda x, a: np.floor(a),
    "rndne": lambda x, a: np.rint(a),
    "fract": _fract,
    "frexp_mant": lambda x, a: np.frexp(a)[0],
    "frexp_exp": lambda x, a: np.where(np.isfinite(a), np.frexp(a)[1], 0).astype(np.int64),
    "ldexp": lambda x, a, power: np.ldexp(a, np.clip(sign_extend(power, min(x.width, 32)), -5000, 5000)),
    "exp": lambda x, a: np.exp2(a),
    "log": lambda x, a: np.log2(a),
    "sqrt": lambda x, a: np.sqrt(a),
    "rcp": lambda x, a: 1 / a,
    "rsq": lambda x, a: 1 / np.sqrt(a),
    "log_clamp": lambda x, a: np.where(a == np.inf, a, _finite(x, np.log2(a))),
    "rcp_clamp": lambda x, a: _finite(x, 1 / a),
    "rsq_clamp": lambda x, a: _finite(x, 1 / np.sqrt(a)),
    "rcp_legacy": lambda x, a: np.where(a == 0, a, 1 / a),
    "rsq_legacy": lambda x, a: np.where(a == 0, a, 1 / np.sqrt(a)),
    "sin": lambda x, a: _turns(x, np.sin, a),
    "cos": lambda x, a: _turns(x, np.cos, a),
    "cubeid": lambda x, a, b, c: _cube(a, b, c, 0.0 + (a < 0), 2.0 + (b < 0), 4.0 + (c < 0)),
    "cubesc": lambda x, a, b, c: _cube(a, b, c, np.where(a < 0, c, -c), a, np.where(c < 0, -a, a)),
    "cubetc": lambda x, a, b, c: _cube(a, b, c, -b, np.where(b < 0, -c, c), -b),
    "cubema": lambda x, a, b, c: 2 * _cube(a, b, c, a, b, c),
    "div_scale": lambda x, a, b, c: division.div_scale(x.width, a, b, c),
    "div_fixup": lambda x, a, b, c: division.div_fixup(x.width, a, b, c),
    "div_fmas": lambda x, a, b, c: division.div_fmas(
        x.width, a, b, c, flags_of(x.wave.scalar(VCC, x.wave.size // 32), x.wave.size)
    ),
    "cvt_rpi": lambda x, a: saturated(np.floor(a + 0.5), "i32"),
    "cvt_flr": lambda x, a: saturated(np.floor(a), "i32"),
    "cvt_off": lambda x, a: sign_extend(a, 4) / 16,
    "cvt_pkrtz": lambda x, a, b: _half_toward_zero(x, a) | _half_toward_zero(x, b) << 16,
    "cvt_pk": lambda x, a, byte, old: old & ~(255 << 8 * (byte & 3)) | saturated(a, "u8") << 8 * (byte & 3),
    "v_cvt_pk_f16_f32": lambda x, a, b: _half(x, a) | _half(x, b) << 16,
    "cvt_pk_bf16": lambda x, a, b: floats.to_brain_bits(a) | floats.to_brain_bits(b) << 16,
    "cvt_bf16": lambda x, a: floats.from_bits(a << 16, 32),
    "trig_preop": lambda x, a, segment: division.segment_of_two_over_pi(a, segment),
    "dot2": _dot2,
    "dot2_bf16": _brain_dot2,
    "dot2_bf16_bf16": lambda x, a, b, c: floats.to_brain_bits(_brain_dot2(x, a, b, floats.from_bits(c << 16, 32))),
}
_SAME_AS = {
    "mac": "mad",
    "madak": "mad",
    "madmk": "mad",
    "fmac": "fma",
    "fmaak": "fma",
    "fmamk": "fma",
    "fmac_legacy": "fma_legacy",
}
_SAME_AS |= {"rcp_iflag": "rcp", "dot2c": "dot2", "dot2c_bf16": "dot2_bf16"}
_SELECTING = ("min", "max", "med3")


def _conversion(stem: str, result: str, source: str) -> Callable[..., Any] | None:
    if stem.startswith("cvt_ubyte"):
        return lambda x, a: (a >> 8 * int(stem[-1]) & 255).astype(np.float64)
    if stem in ("cvt_norm", "cvt_pknorm"):
        return lambda x, *values: sum(_normalized(value, result) << 16 * n for n, value in enumerate(values))
    if stem != "cvt":
        return None
    if result[0] != "f":
        return lambda x, a: saturated(a, result)
    return lambda x, a: (sign_extend(a, x.width) if source[0] == "i" else a).astype(np.float64)


def _meaning(instruction: Instruction, stem: str, types: list[str]) -> Callable[..., Any]:
    if stem.startswith("cmp"):
        name = stem.split("_")[1]
        test = _TESTS[_NEGATED_TESTS.get(name, name)]
        return (lambda x, a, b: ~test(a, b)) if name in _NEGATED_TESTS else (lambda x, a, b: test(a, b))
    found = _OPERATIONS.get(instruction.name) or _OPERATIONS.get(stem)
    return found or _conversion(stem, types[0], types[-1]) or instruction.refuse()


def float_operation(instruction: Instruction, stem: str, types: list[str]) -> Operation:
    width = int(types[-1][1:])
    if stem.endswith("_class"):
        return lambda wave, a, classes: (classes >> _class_bit(a, width) & 1,)
    # On 16-bit opcodes, "legacy" is only about the register's high half.
    stem = stem.removesuffix("_legacy") if width == 16 else stem
    stem = _SAME_AS.get(stem, stem)
    meaning = _meaning(instruction, stem, types)
    slots = instruction.opcode.uses + instruction.opcode.defs[:1]
    is_packed = instruction.name.startswith("v_pk")
    widths = [width if is_packed else int(slot.type[1:]) if slot.type[0] == "f" else 0 for slot in slots]
    result_width = int(types[0][1:]) if types[0][0] == "f" else 0
    selects = stem.startswith(_SELECTING)
    read = floats.from_bits_signalling if selects else floats.from_bits
    always_flushes = stem.startswith("mad") or (width == 32 and "transcendental" in instruction.opcode.traits)
    never_flushes = stem in ("div_fmas", "div_scale") or (selects and instruction.target.generation < 9)
    scale = instruction.number("mul") or (0.5 if instruction.number("div") == 2 else 1)
    clamps = "clamp" in instruction.modifiers

    def source(wave: Wave, bits: Lanes, own_width: int) -> Any:
        if not own_width:
            return bits
        keeps = never_flushes or (wave.mode.keeps_inputs(own_width) and not always_flushes)
        return read(bits, own_width) if keeps else flushed(read(bits, own_width), own_width)

    def finish(wave: Wave, value: Any) -> Any:
        if value.dtype != np.float64:
            return value
        keeps = never_flushes or (wave.mode.keeps_outputs(result_width) and not always_flushes)
        if scale != 1 and not wave.mode.ieee and not wave.mode.keeps_outputs(result_width):
            value = rounded(value, result_width) * scale + 0.0
        return floats.to_bits(_clamped(wave, value) if clamps else value, result_width, keeps)

    def operation(wave: Wave, *sources: Lanes) -> Sequence[Lanes]:
        if wave.mode.others & 15:
            raise UnsupportedError("the emulator rounds only to nearest")
        result = meaning(_Context(wave, width, clamps), *map(partial(source, wave), sources, widths))
        return (finish(wave, result[0]), result[1]) if isinstance(result, tuple) else (finish(wave, result),)

    return operation
