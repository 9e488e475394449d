"""Vector ALU instructions: joins an operation to its operands, for plain, packed, mixed and dual forms."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from wavecc.emulator import floats
from wavecc.emulator.float_operations import float_operation
from wavecc.emulator.instruction import Instruction, split_name
from wavecc.emulator.integer_operations import Operation, integer_operation
from wavecc.emulator.interface import lane_mask
from wavecc.emulator.operands import (
    Reader,
    field_reader,
    result_writer,
    source_reader,
    whole_reader,
    with_sign_modifiers,
)
from wavecc.emulator.small_floats import small_float_operation
from wavecc.emulator.wave import Lanes, Step, Wave
from wavecc.isa.constants import slot_width
from wavecc.isa.registers import SCC
from wavecc.isa.table import opcodes

_Compute = Callable[[Wave], Sequence[Lanes]]
_KNOWN_MODIFIERS = frozenset(
    {"clamp", "mul", "div", "op_sel", "op_sel_hi", "neg_lo", "neg_hi", "dst_sel", "dst_unused", "src0_sel", "src1_sel"}
    | {"bitop3", "byte_sel"}
)


def decode_vector(*halves: Instruction) -> Step:
    """One instruction, or the two of a dual issue, which both read before either writes."""
    computes = [_compute(instruction) for instruction in halves]
    writers = [[result_writer(instruction, operand) for operand in instruction.defs] for instruction in halves]
    writes_exec = "exec" in halves[0].opcode.writes

    def step(wave: Wave) -> None:
        results = [compute(wave) for compute in computes]
        if len(results) > 1:
            results = [[value.copy() for value in values] for values in results]
        for values, own_writers in zip(results, writers, strict=True):
            for value, write in zip(values, own_writers, strict=False):
                write(wave, value)
        if writes_exec:
            wave.exec = lane_mask(wave, results[0][0] != 0)

    return step


def decode_scalar_float(instruction: Instruction) -> Step:
    """The scalar unit's floats, and the transcendentals with a scalar result, mean what the vector ones do."""
    stem, types = split_name(instruction.name)
    operation = float_operation(instruction, stem.removeprefix("s_").removesuffix("_hi"), types)
    sources = [
        source_reader(instruction, n) for n in range(len(instruction.uses) + ("tied" in instruction.opcode.traits))
    ]
    if stem.endswith("_hi"):
        instruction = replace(instruction, opcode=opcodes(instruction.target)["s_cvt_f32_f16"])
        operation, sources = float_operation(instruction, "cvt", types), [field_reader(sources[0], 16, 16)]
    register = instruction.defs[0].first if instruction.defs else SCC
    return lambda wave: wave.set_scalar(register, 1, int(operation(wave, *[read(wave) for read in sources])[0][0]))


def _operation(instruction: Instruction, stem: str, types: list[str]) -> Operation:
    is_float = any(type_[0] == "f" for type_ in types) and stem != "pack"
    return (float_operation if is_float else integer_operation)(instruction, stem, types)


def _compute(instruction: Instruction) -> _Compute:
    if not instruction.modifiers.keys() <= _KNOWN_MODIFIERS:
        instruction.refuse()
    stem, types = split_name(instruction.name)
    if "fp8" in stem or "bf8" in stem:
        return small_float_operation(instruction)
    types = types or ["b16", "f32"]  # of bfloat alone
    if stem == "pk_mov":
        low, high = (_half_reader(instruction, position, False) for position in (0, 1))
        return lambda wave: (low(wave) | high(wave) << 32,)
    if stem.startswith("pk_"):
        return _packed(instruction, _operation(instruction, stem.removeprefix("pk_"), types))
    if "_mix" in stem:
        return _mixed(instruction, stem, types[0])
    operation = _operation(instruction, stem, types)
    count = len(instruction.uses) + ("tied" in instruction.opcode.traits)
    read = _paired_source if instruction.opcode.encoding == "vop3p" else source_reader
    sources = [read(instruction, position) for position in range(count)]
    return lambda wave: operation(wave, *[read(wave) for read in sources])


def _half_reader(instruction: Instruction, position: int, high: bool) -> Reader:
    """The half of a source that the low or the high half of a packed operation reads."""
    operand = (*instruction.uses, *instruction.defs)[position]
    select = instruction.bits("op_sel_hi", 1) if high else instruction.bits("op_sel")
    width = slot_width(operand.slot.type) // 2
    read = field_reader(whole_reader(operand, instruction.target.wave_size), width * select[position], width)
    return with_sign_modifiers(read, width, False, bool(instruction.bits("neg_hi" if high else "neg_lo")[position]))


def _paired_source(instruction: Instruction, position: int) -> Reader:
    """A source of a dot product."""
    operand = instruction.uses[position]
    if not operand.slot.type.startswith("v2"):
        negated = operand.slot.type == "f32" and bool(instruction.bits("neg_lo")[position])
        return with_sign_modifiers(whole_reader(operand, instruction.target.wave_size), 32, False, negated)
    low, high = _half_reader(instruction, position, False), _half_reader(instruction, position, True)
    return lambda wave: low(wave) | high(wave) << 16


def _packed(instruction: Instruction, operation: Operation) -> _Compute:
    count = len(instruction.uses) + ("tied" in instruction.opcode.traits)
    halves = [[_half_reader(instruction, position, high) for position in range(count)] for high in (False, True)]
    width = 16 * instruction.defs[0].size

    def compute(wave: Wave) -> Sequence[Lanes]:
        low, high = (operation(wave, *[read(wave) for read in sources])[0] for sources in halves)
        return (low & (1 << width) - 1 | high << width,)

    return compute


def _mixed(instruction: Instruction, stem: str, result_type: str) -> _Compute:
    """An f32 multiply-add, where op_sel_hi marks the sources that are f16."""
    operation = float_operation(instruction, stem[:3], ["f32"])
    sources = [_mixed_source(instruction, position) for position in range(3)]

    def compute(wave: Wave) -> Sequence[Lanes]:
        (result,) = operation(wave, *[read(wave) for read in sources])
        return (result if result_type == "f32" else floats.convert(wave.mode, result, 32, 16),)

    return compute


def _mixed_source(instruction: Instruction, position: int) -> Reader:
    operand, is_half = instruction.uses[position], instruction.bits("op_sel_hi")[position]
    read = whole_reader(operand, instruction.target.wave_size, "f16" if is_half else "f32")
    half = field_reader(read, 16 * instruction.bits("op_sel")[position], 16)
    widened = (lambda wave: floats.convert(wave.mode, half(wave), 16, 32)) if is_half else read
    return with_sign_modifiers(widened, 32, "abs" in operand.modifiers, "neg" in operand.modifiers)
