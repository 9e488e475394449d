"""What the integer vector instructions compute. Sums are exact, so that a carry or a clamp can be read from them."""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from wavecc.emulator.instruction import Instruction
from wavecc.emulator.interface import bit_length, sign_extend
from wavecc.emulator.memory import MASK32
from wavecc.emulator.wave import Lanes, Wave

# Takes the wave and the sources' bits, and gives each result's bits. Bits above a result's width are ignored.
Operation = Callable[..., Sequence[Lanes]]

_ORDERS = {name: getattr(operator, name) for name in ("eq", "ne", "gt", "ge", "lt", "le")}
_ORDERS |= {"f": lambda a, b: a != a, "t": lambda a, b: a == a}


def _leading_bits(value: Lanes) -> Any:
    value = np.where(value < 0, ~value, value)
    return np.where(value == 0, -1, 32 - bit_length(value))


def _bit_count(value: Lanes) -> Any:
    return np.bitwise_count(value).astype(np.int64)


def _parts(value: Lanes, width: int, is_signed: bool = False) -> list[Lanes]:
    parts = [value >> offset & (1 << width) - 1 for offset in range(0, 32, width)]
    return [sign_extend(part, width) for part in parts] if is_signed else parts


def _joined(parts: Sequence[Any], width: int) -> Any:
    return sum((part & (1 << width) - 1) << width * index for index, part in enumerate(parts))


def _permute_bytes(high: Lanes, low: Lanes, selectors: Lanes) -> Any:
    both = high << 32 | low

    def pick(selector: Lanes) -> Any:
        sign = -(both >> (16 * (selector & 3) + 15) & 1)
        return np.where(selector < 8, both >> 8 * (selector & 7), np.where(selector < 12, sign, -1 * (selector > 12)))

    return _joined([pick(selector) for selector in _parts(selectors, 8)], 8)


def _signed_field(value: Lanes, offset: Lanes, size: Lanes) -> Any:
    return np.where(size & 31, sign_extend(value >> (offset & 31), size & 31), 0)


def _differences(a: Lanes, b: Lanes, width: int) -> list[Any]:
    return [abs(x - y) for x, y in zip(_parts(a, width), _parts(b, width), strict=True)]


def _masked_differences(a: Lanes, b: Lanes) -> Any:
    return sum(d * (r != 0) for d, r in zip(_differences(a, b, 8), _parts(b, 8), strict=True))


def _sliding_differences(is_masked: bool, a: Lanes, b: Lanes, addends: Lanes) -> Any:
    sums = (_masked_differences(a >> at, b) if is_masked else sum(_differences(a >> at, b, 8)) for at in (0, 8, 16, 24))
    return _joined([each + (addends >> 16 * n) for n, each in enumerate(sums)], 16)


def _lower_lanes(count: int, half: int) -> Lanes:
    return np.array([((1 << lane) - 1) >> 32 * half & MASK32 for lane in range(count)])


def _lerp(a: Lanes, b: Lanes, rounding: Lanes) -> Any:
    triples = zip(_parts(a, 8), _parts(b, 8), _parts(rounding, 8), strict=True)
    return _joined([(x + y + (up & 1)) >> 1 for x, y, up in triples], 8)


# By generic name or by operation. Sources are negative only if the opcode's type is signed, or is 64 bits wide.
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "mov": lambda a: a,
    "cvt": lambda a: a,
    "not": operator.invert,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "xnor": lambda a, b: ~(a ^ b),
    "or3": lambda a, b, c: a | b | c,
    "xor3": lambda a, b, c: a ^ b ^ c,
    "and_or": lambda a, b, c: a & b | c,
    "bfi": lambda a, b, c: a & b | ~a & c,
    "cndmask": lambda a, b, mask: np.where(mask, b, a),
    "add": operator.add,
    "sub": operator.sub,
    "subrev": lambda a, b: b - a,
    "addc": lambda a, b, carry: a + b + carry,
    "subb": lambda a, b, borrow: a - b - borrow,
    "subbrev": lambda a, b, borrow: b - a - borrow,
    "add3": lambda a, b, c: a + b + c,
    "xad": lambda a, b, c: (a ^ b) + c,
    "add_lshl": lambda a, b, c: (a + b) << (c & 31),
    "lshl_add": lambda a, b, c: (a << (b & 31)) + c,
    "lshl_or": lambda a, b, c: a << (b & 31) | c,
    "mul": operator.mul,
    "mul_lo": operator.mul,
    "mul_hi": lambda a, b: a * b >> 32,
    "mad": lambda a, b, c: a * b + c,
    "mad_legacy": lambda a, b, c: a * b + c,
    "min": np.minimum,
    "max": np.maximum,
    "min3": lambda a, b, c: np.minimum(np.minimum(a, b), c),
    "max3": lambda a, b, c: np.maximum(np.maximum(a, b), c),
    "med3": lambda a, b, c: np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c)),
    "minmax": lambda a, b, c: np.maximum(np.minimum(a, b), c),
    "maxmin": lambda a, b, c: np.minimum(np.maximum(a, b), c),
    "v_bfe_u32": lambda a, offset, size: a >> (offset & 31) & (1 << (size & 31)) - 1,
    "v_bfe_i32": _signed_field,
    "bfm": lambda size, offset: ((1 << (size & 31)) - 1) << (offset & 31),
    "alignbit": lambda a, b, c: (a << 32 | b) >> (c & 31),
    "alignbyte": lambda a, b, c: (a << 32 | b) >> 8 * (c & 3),
    "perm": _permute_bytes,
    "bfrev": lambda a: sum((a >> bit & 1) << (31 - bit) for bit in range(32)),
    "ffbh": _leading_bits,
    "ffbl": lambda a: bit_length(a & -a) - 1,
    "bcnt": lambda a, b: _bit_count(a) + b,
    "mbcnt_lo": lambda a, b: _bit_count(a & _lower_lanes(len(a), 0)) + b,
    "mbcnt_hi": lambda a, b: _bit_count(a & _lower_lanes(len(a), 1)) + b,
    "pack": lambda a, b: a | b << 16,
    "v_cvt_pk_u16_u32": lambda a, b: _joined([np.minimum(a, 0xFFFF), np.minimum(b, 0xFFFF)], 16),
    "v_cvt_pk_i16_i32": lambda a, b: _joined([np.clip(a, -0x8000, 0x7FFF), np.clip(b, -0x8000, 0x7FFF)], 16),
    "sat_pk": lambda a: _joined([np.clip(part, 0, 255) for part in _parts(a, 16, True)], 8),
    "lerp": _lerp,
    "prng": lambda a: a << 1 ^ 197 * (a >> 31),
    "v_ashr_pk_i8_i32": lambda a, b, count: _joined([np.clip(x >> (count & 31), -128, 127) for x in (a, b)], 8),
    "v_ashr_pk_u8_i32": lambda a, b, count: _joined([np.clip(x >> (count & 31), 0, 255) for x in (a, b)], 8),
    "qsad_pk": partial(_sliding_differences, False),
    "mqsad_pk": partial(_sliding_differences, True),
    "v_sad_u8": lambda a, b, c: sum(_differences(a, b, 8)) + c,
    "v_sad_hi_u8": lambda a, b, c: (sum(_differences(a, b, 8)) << 16) + c,
    "v_sad_u16": lambda a, b, c: sum(_differences(a, b, 16)) + c,
    "v_sad_u32": lambda a, b, c: abs(a - b) + c,
    "msad": lambda a, b, c: c + _masked_differences(a, b),
}


def _shift(stem: str, width: int, *sources: Lanes) -> Any:
    count, value = sources if stem.endswith("rev") else sources[::-1]
    count = count & width - 1
    if stem.startswith("lshl"):
        return value << count
    if stem.startswith("lshr"):
        return (value.view(np.uint64) >> count.view(np.uint64)).view(np.int64)
    return value >> count


def _dot(width: int, signs: Sequence[int], a: Lanes, b: Lanes, addend: Lanes) -> Any:
    pairs = zip(_parts(a, width, bool(signs[0])), _parts(b, width, bool(signs[1])), strict=True)
    return sum(x * y for x, y in pairs) + addend


def _by_truth_table(table: int, a: Lanes, b: Lanes, c: Lanes) -> Any:
    rows = [(a if n & 4 else ~a) & (b if n & 2 else ~b) & (c if n & 1 else ~c) for n in range(8) if table >> n & 1]
    return reduce(operator.or_, rows, a & 0)


def _meaning(instruction: Instruction, stem: str, source_type: str) -> Callable[..., Any]:
    width = int(source_type.lstrip("biuf"))
    if stem.startswith("cmp"):
        order = _ORDERS[stem.split("_")[1]]
        return (lambda a, b: order(a.view(np.uint64), b.view(np.uint64))) if source_type == "u64" else order
    if stem.removesuffix("rev") in ("lshl", "lshr", "ashr"):
        return partial(_shift, stem, width)
    if stem == "bitop3":
        return partial(_by_truth_table, instruction.number("bitop3"))
    if stem.startswith("dot"):
        signs = instruction.bits("neg_lo") if source_type.startswith("iu") else [source_type[0] == "i"] * 2
        return partial(_dot, width, signs)
    return _OPERATIONS.get(instruction.name) or _OPERATIONS.get(stem.removesuffix("_co")) or instruction.refuse()


def _extension(type_: str) -> Callable[[Lanes], Lanes] | None:
    if type_ in ("i16", "i24", "i32"):
        return partial(sign_extend, width=int(type_[1:]))
    return (lambda value: value & 0xFFFFFF) if type_ == "u24" else None


def _wide_carry(type_: str, total: Lanes, addend: Lanes) -> Any:
    """Bit 64 of a 64-bit multiply-add."""
    if type_ == "u64":
        return total.view(np.uint64) < addend.view(np.uint64)
    product, total = total - addend, total.view(np.int64)
    return np.where((product < 0) == (addend < 0), addend < 0, total < 0)


def integer_operation(instruction: Instruction, stem: str, types: list[str]) -> Operation:
    meaning = _meaning(instruction, stem, types[-1])
    is_split = stem.startswith(("dot", "sat_pk"))
    # A third source has the result's type.
    extensions = [None if is_split else _extension(types[-1])] * 2 + [_extension(types[0])]
    width, has_carry = int(types[0][1:]), len(instruction.defs) == 2
    clamps = "clamp" in instruction.modifiers
    if clamps and (instruction.defs[0].size > 1 or "int-clamp-insts" not in instruction.target.features):
        instruction.refuse()
    limit_width = 32 if "sad" in stem else width
    least = -(1 << (limit_width - 1)) if types[0][0] == "i" else 0

    def operation(wave: Wave, *sources: Lanes) -> Sequence[Lanes]:
        values = [extend(source) if extend else source for source, extend in zip(sources, extensions, strict=False)]
        exact = meaning(*values)
        result = np.clip(exact, least, least + (1 << limit_width) - 1) if clamps else exact
        if has_carry:
            return result, _wide_carry(types[0], exact, values[2]) if width == 64 else exact >> 32
        return (result,)

    return operation
