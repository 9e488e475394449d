"""Prologues and epilogues, the expansion of copies, and the count of what a function uses."""

from collections.abc import Iterator

from wavecc.finish.spill_code import SpillCode, Transfer, stack_scale
from wavecc.isa.registers import AGPRS, SGPRS, VGPRS
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import (
    FIRST_LANE,
    FIRST_STACK,
    FLAT_SCRATCH,
    FRAME_POINTER,
    STACK_POINTER,
    VCC,
    Const,
    Reg,
    physical,
)
from wavecc.mir.pseudo import COPY, RETURN
from wavecc.regalloc.frame_plan import count_in
from wavecc.regalloc.moves import sequence

_STACK_ALIGNMENT = 16
_SP, _FP = physical(STACK_POINTER), physical(FRAME_POINTER)


def expand_copies(function: Function) -> None:
    spill_code = SpillCode(function, function.frame_base)
    for block in function.blocks:
        expanded: list[Instruction] = []
        for instruction in block.instructions:
            expanded += _expanded(function, instruction, spill_code) if instruction.opcode is COPY else (instruction,)
        block.instructions = expanded


def _expanded(function: Function, copy: Instruction, spill_code: SpillCode) -> Iterator[Instruction]:
    sources = [use.physical if isinstance(use, Reg) else None for use in copy.uses]
    pairs = [pair for pair in zip(copy.writes(), sources, strict=True) if pair[0] != pair[1]]
    if not pairs:
        return iter(())
    is_store = pairs[0][0] >= FIRST_LANE
    if not is_store and (pairs[0][1] or 0) < FIRST_LANE:
        return sequence(function, copy)
    transfers = [(source, result) if is_store else (result, source) for result, source in pairs if source is not None]
    if is_store:
        function.usage.spilled_vgprs += sum(slot >= FIRST_STACK for _, slot in transfers)
        function.usage.spilled_sgprs += sum(slot < FIRST_STACK for _, slot in transfers)
    return spill_code.transfer(transfers, is_store)


def insert_frame(function: Function) -> None:
    if function.has_calls:
        function.allocate_stack(0, _STACK_ALIGNMENT)
    size = Const(function.stack_bytes * stack_scale(function))
    entry = function.blocks[0].instructions
    if function.is_entry:
        entry[1:1] = [function.make("s_mov_b32", [_SP], size)] if function.has_calls else []
        return
    if (
        not function.frame.saved
        and not function.frame.carriers
        and not function.whole_wave_vgprs
        and not function.has_calls
    ):
        return
    # Registers are saved before the stack pointer moves, and restored once it is back.
    spill_code = SpillCode(function, _SP)
    saved: list[Transfer] = list(function.frame.saved.items())
    prologue = [*_carriers(spill_code, is_store=True), *spill_code.transfer(saved, is_store=True)]
    if function.has_calls:
        prologue += [function.make("s_mov_b32", [_FP], _SP), function.make("s_add_i32", [_SP], _SP, size)]
    entry[1:1] = prologue
    for block in function.blocks:
        if block.instructions[-1].opcode is RETURN:
            epilogue = [function.make("s_mov_b32", [_SP], _FP)] if function.has_calls else []
            epilogue += [*spill_code.transfer(saved, is_store=False), *_carriers(spill_code, is_store=False)]
            block.instructions[-1:-1] = epilogue


def _carriers(spill_code: SpillCode, is_store: bool) -> list[Instruction]:
    """Saves or restores the VGPRs that carry SGPRs or whole-wave values, whose inactive lanes are the caller's."""
    frame, function = spill_code.frame, spill_code.function
    groups = (frame.carriers, frame.carriers_offset), (function.whole_wave_vgprs, frame.whole_wave_offset)
    accesses = [
        instruction
        for registers, offset in groups
        for index, register in enumerate(registers)
        for instruction in spill_code.access(register, offset + 4 * index, is_store)
    ]
    saved = physical(VCC, function.target.mask_size)
    widen = function.make("s_or_saveexec_{mask}", [saved], Const(-1, saved.size))
    return [widen, *accesses, function.make("s_mov_{mask}", [function.exec], saved)] if accesses else []


def count_usage(function: Function) -> None:
    usage, named = function.usage, set[int]()
    for instruction in function.instructions():
        opcode = instruction.opcode
        named.update(instruction.reads(), instruction.writes(), () if "call" in opcode.traits else instruction.clobbers)
        usage.uses_vcc |= "vcc" in opcode.reads or "vcc" in opcode.writes
    usage.sgprs, usage.vgprs, usage.agprs = (count_in(file, named) for file in (SGPRS, VGPRS, AGPRS))
    usage.uses_vcc |= VCC in named or VCC + 1 in named
    usage.uses_flat_scratch |= FLAT_SCRATCH in named or FLAT_SCRATCH + 1 in named
    usage.scratch_bytes = function.stack_bytes
