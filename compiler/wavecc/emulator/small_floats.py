"""fp8 and bf8: their values, and the instructions that convert them."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from wavecc.emulator import floats
from wavecc.emulator.floats import Doubles
from wavecc.emulator.instruction import Instruction
from wavecc.emulator.operands import source_reader, with_sign_modifiers
from wavecc.emulator.wave import Lanes, Wave
from wavecc.isa.processors import Target

_FRACTION_BITS = {"fp8": 3, "bf8": 2}


@cache
def values_of(type_: str, target: Target) -> Doubles:
    """By their bits. gfx942's have a bias that is one higher, no infinity, and -0 for their only NaN."""
    has_one_nan = target.has("gfx940-insts") and not target.has("gfx950-insts")
    fraction_bits, codes = _FRACTION_BITS[type_], np.arange(128)
    exponent, fraction = codes >> fraction_bits, codes % (1 << fraction_bits)
    bias = (1 << (6 - fraction_bits)) - (not has_one_nan)
    sizes = np.ldexp(fraction + ((exponent > 0) << fraction_bits), np.maximum(exponent, 1) - bias - fraction_bits)
    sizes = sizes.astype(np.float64)
    if not has_one_nan:
        sizes[127 if type_ == "fp8" else 125 :] = np.nan
        sizes[124] = sizes[124] if type_ == "fp8" else np.inf
    return np.concatenate([sizes, [np.nan if has_one_nan else -0.0], -sizes[1:]])


def _encoded(values: Doubles, table: Doubles, truncates: bool) -> Lanes:
    """The code after the largest finite one is what an overflow gives: an infinity or a NaN."""
    finite = table[:128][np.isfinite(table[:128])]
    sizes, size = np.append(finite, 2 * finite[-1] - finite[-2]), abs(values)
    code = np.searchsorted(sizes, size, "right") - 1
    if not truncates:
        middle = (sizes[code] + sizes[np.minimum(code + 1, len(finite))]) / 2
        code = np.minimum(code + (size > middle) + (size == middle) * (code & 1), len(finite))
    has_one_nan = np.isnan(table[128])
    code = np.where(np.isnan(values), 127 + has_one_nan, code)
    return np.where(np.signbit(values) & ((code > 0) | ~has_one_nan), code | 128, code)


def small_float_operation(instruction: Instruction) -> Callable[[Wave], Sequence[Lanes]]:
    name, select = instruction.name.removeprefix("v_"), instruction.bits("op_sel")
    if "scale" in name:
        instruction.refuse()
    types = [word for word in name.split("_") if word in _FRACTION_BITS]
    tables = [values_of(type_, instruction.target) for type_ in types]
    sources = [source_reader(instruction, position) for position in range(len(instruction.uses))]

    sources[2:] = [
        with_sign_modifiers(read, 32, *(bool(instruction.bits(name)[2]) for name in ("neg_hi", "neg_lo")))
        for read in sources[2:]
    ]

    def widened(bits: Lanes) -> Lanes:
        return floats.to_bits(tables[0][bits & 255], 32, True)

    def compute(wave: Wave) -> Lanes:
        a, *others = (read(wave) for read in sources)
        if name.startswith("dot4"):
            products = (tables[0][a >> at & 255] * tables[1][others[0] >> at & 255] for at in range(0, 32, 8))
            return floats.to_bits(sum(products, floats.from_bits(others[1], 32)), 32, True)
        if name.startswith("cvt_f32"):
            return widened(a >> 8 * instruction.number("byte_sel"))
        if name.startswith("cvt_pk_f32"):
            half = 16 * (select[0] or "h" in instruction.uses[0].modifiers)
            return widened(a >> half) | widened(a >> (half + 8)) << 32
        if name.startswith("cvt_pk"):
            low, high = (_encoded(floats.from_bits(each, 32), tables[0], False) for each in (a, others[0]))
            new, mask, shift = low | high << 8, 0xFFFF, 16 * (select[2] or "h" in instruction.defs[0].modifiers)
        else:  # rounds at random, by adding to the bits that it then drops
            noisy = np.where(np.isfinite(floats.from_bits(a, 32)), a + (others[0] >> (9 + _FRACTION_BITS[types[0]])), a)
            new, mask = _encoded(floats.from_bits(noisy, 32), tables[0], True), 0xFF
            shift = 8 * (instruction.number("byte_sel") or select[2] + 2 * select[3])
        return wave.vector(instruction.defs[0].first) & ~(mask << shift) | new << shift

    return lambda wave: (compute(wave),)
