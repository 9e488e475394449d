"""MFMA and WMMA: D = A * B + C, on matrices that lie spread over the lanes and registers of a wave.

Products are summed as doubles and rounded once. The hardware's own order of summing is not documented.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecc.emulator import floats
from wavecc.emulator.instruction import Instruction, Operand
from wavecc.emulator.interface import sign_extend
from wavecc.emulator.small_floats import values_of
from wavecc.emulator.wave import Lanes, Step, Wave
from wavecc.isa.constants import float_bits
from wavecc.isa.registers import FIRST_VGPR

_NAME = re.compile(r"v_(?:mfma|wmma|smfmac|swmmac)_(\w+?)_(\d+)x\d+x(\d+)(?:_(\d+)b)?_([a-z]+\d+)(?:_([a-z]+\d+))?")
Matrix = NDArray[Any]
_Places = tuple[Lanes, Lanes]  # for each element of a matrix: which of a lane's elements it is, and which lane's


def _width(type_: str) -> int:
    return int(type_.lstrip("abcdefghijklmnopqrstuvwxyz"))


def _fields(wave: Wave, operand: Operand, type_: str) -> Matrix:
    """An operand's bits, by element and lane. A constant is in every element."""
    width = _width(type_)
    if operand.first < 0:
        number = operand.number or 0
        is_brain = type_ == "bf16"
        bits = number if isinstance(number, int) else float_bits(number, 32 if is_brain else width) >> 16 * is_brain
        return np.full((32 * operand.slot.size // width, wave.size), np.uint64(bits % (1 << width)).astype(np.int64))
    rows: Matrix = wave.v[operand.first - FIRST_VGPR :][: operand.size]
    if width == 64:
        return np.asarray(rows[::2] | rows[1::2] << 32)
    shifts = np.arange(0, 32, width)[:, None]
    return (rows[:, None] >> shifts & (1 << width) - 1).reshape(-1, wave.size)


def _values(wave: Wave, bits: Lanes, type_: str, is_signed: bool = True) -> Matrix:
    if type_[0] == "i":
        return sign_extend(bits, _width(type_)) if is_signed else bits
    if type_ in ("fp8", "bf8"):
        return values_of(type_, wave.target)[bits]
    if type_ in ("bf16", "xf32"):
        return floats.from_bits(bits << 16 if type_ == "bf16" else bits & ~0x1FFF, 32)
    return floats.from_bits(bits, _width(type_))


def _bits(values: Matrix, type_: str, clamps: bool) -> Lanes:
    if type_[0] == "i":
        return np.asarray((np.clip(values, -(1 << 31), (1 << 31) - 1) if clamps else values) & 0xFFFF_FFFF)
    return floats.to_brain_bits(values) if type_ == "bf16" else floats.to_bits(values, _width(type_), True)


def _mfma_places(instruction: Instruction, side: int, depth: int, blocks: int) -> tuple[_Places, _Places, _Places]:
    """Of A by block, row and k; of B by block, column and k; and of C and D by block, row and column."""
    is_double = "dgemm" in instruction.opcode.traits
    block, line, k = np.indices((blocks, side, depth))
    each = depth * side * blocks // 64
    group = 1 if is_double or "tied" in instruction.opcode.traits else 1 << instruction.number("cbsz")
    shared = (block // group * group + instruction.number("abid") % group) % blocks
    lanes = line + side * (block + blocks * (k // each))
    pattern = 0 if is_double else instruction.number("blgp")
    swizzled = [lanes, lanes % 32, lanes % 32 + 32, (lanes + 16) % 64, lanes % 16 + 16 * (pattern - 4)][min(pattern, 4)]
    factors = (k % each, line + side * (shared + blocks * (k // each))), (k % each, swizzled)
    block, row, column = np.indices((blocks, side, side))
    if is_double:
        return *factors, (row // 4, column + 4 * block + 16 * (row % 4))
    # Each lane holds runs of four rows.
    across = -(-256 // (side * side))
    runs = 64 // across // side
    element = row % 4 + 4 * (row // (4 * runs) + side // (4 * runs) * (block // across))
    return *factors, (element, column + side * (row // 4 % runs + runs * (block % across)))


def _wmma_places(
    instruction: Instruction, depth: int, each: int, result_width: int
) -> tuple[_Places, _Places, _Places]:
    size = instruction.target.wave_size
    _, line, k = np.indices((1, 16, depth))
    factor = k % each, line + 16 * (k // each)
    _, row, column = np.indices((1, 16, 16))
    if instruction.target.generation >= 12:
        count = 256 // size
        return factor, factor, (row % count, column + 16 * (row // 8) + 32 * (row % 8 // count))
    # On GFX11 every 16 lanes repeat the factors, and a 16-bit result takes one half of a register.
    element = row // (size // 16) * (32 // result_width) + instruction.bits("op_sel")[2]
    return factor, factor, (element, column + 16 * (row % (size // 16)))


def _signs(instruction: Instruction, position: int) -> Callable[[Matrix], Matrix]:
    """What the modifiers do to the floats of an operand, by element and lane."""
    if "dgemm" in instruction.opcode.traits:
        return np.negative if instruction.bits("neg")[position] else np.positive
    low, high = (1 - 2 * instruction.bits(name)[position] for name in ("neg_lo", "neg_hi"))
    if position == 2:
        return lambda values: low * (abs(values) if high < 0 else values)
    return lambda values: values * np.resize([low, high], len(values))[:, None]


def _spread(instruction: Instruction, wave: Wave, values: Matrix) -> Matrix:
    """A sparse factor holds two of every four elements. Two bits for each say which."""
    count, is_first_set = len(values), instruction.number("cbsz")
    key = 0 if is_first_set else (instruction.number("abid") + instruction.number("index_key")) % (16 // count)
    positions = np.arange(count)[:, None]
    chosen = wave.vector(instruction.uses[2].first) >> 2 * (count * key + positions) & 3
    spread = np.zeros((2 * count, wave.size), values.dtype)
    np.add.at(spread, (positions // 2 * 4 + chosen, np.arange(wave.size)), values)
    return spread


def decode_matrix(instruction: Instruction) -> Step:
    name = _NAME.fullmatch(instruction.name) or instruction.refuse()
    types, (result,), width = (name[5], name[6] or name[5], name[1]), instruction.defs, _width(name[1])
    if "mfma" in instruction.opcode.traits:
        places = _mfma_places(instruction, int(name[2]), int(name[3]), int(name[4] or 1))
    else:
        places = _wmma_places(instruction, int(name[3]), 32 * instruction.uses[1].size // _width(name[5]), width)
    signed = [type_[:2] != "iu" or bool(sign) for type_, sign in zip(types, instruction.bits("neg_lo"), strict=False)]
    is_sparse = "tied" in instruction.opcode.traits
    first, second, _ = operands = *instruction.uses[:2], result if is_sparse else instruction.uses[2]
    if is_sparse and (second.size != 2 * first.size or (first.size > 2 and "mfma" in instruction.opcode.traits)):
        instruction.refuse()  # the elements of these lie otherwise

    def matrix(wave: Wave, position: int) -> Matrix:
        type_ = types[position]
        values = _values(wave, _fields(wave, operands[position], type_), type_, signed[position])
        values = values if type_[0] == "i" else _signs(instruction, position)(values)
        return (_spread(instruction, wave, values) if is_sparse and not position else values)[places[position]]

    def step(wave: Wave) -> None:
        total = np.einsum("bik,bjk->bij", matrix(wave, 0), matrix(wave, 1)) + matrix(wave, 2)
        fields = _fields(wave, result, name[1])
        fields[places[2]] = _bits(total, name[1], "clamp" in instruction.modifiers)
        if width == 64:
            fields = np.stack([fields & 0xFFFF_FFFF, fields >> 32 & 0xFFFF_FFFF], axis=1).reshape(-1, wave.size)
        wave.v[result.first - FIRST_VGPR :][: result.size] = fields[::2] | fields[1::2] << 16 if width == 16 else fields

    return step
