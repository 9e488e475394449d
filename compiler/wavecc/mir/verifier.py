"""Checks that machine IR, at any stage, asks only for what the processor can encode."""

from collections.abc import Iterator

from wavecc.errors import CompileError
from wavecc.isa.opcode import VARIABLE, Slot
from wavecc.isa.processors import Target
from wavecc.isa.registers import AGPRS
from wavecc.mir import pseudo
from wavecc.mir.encoding import (
    SHORT_VECTOR,
    as_written,
    is_plain,
    is_sdwa,
    is_vgpr,
    literals,
    scalar_reads,
)
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import EXEC, M0, OFF, VCC, Const, Keyword, Operand, Reg, Undef, mods_of

_SPECIAL = frozenset({M0, EXEC, EXEC + 1})


class VerifierError(CompileError):
    """A pass of the compiler made bad code."""


def verify(function: Function) -> None:
    defined = {cell for each in function.instructions() for result in each.defs for cell in result.cells}
    # Once branches are real instructions, a block may be cut anywhere.
    is_lowered = any(each.blocks and each.opcode.encoding != "pseudo" for each in function.instructions())
    for block in function.blocks:
        if first := next(_block_problems(block, function.target, defined, is_lowered), None):
            raise bad_code(function, block, *first)


def bad_code(function: Function, block: Block, instruction: Instruction, problem: str) -> VerifierError:
    from wavecc.mir.printer import print_instruction

    place = f"function '{function.name}', bb.{block.number}"
    return VerifierError(f"bad machine code in {place}: {problem}: {print_instruction(instruction)}")


def _block_problems(
    block: Block, target: Target, defined: set[int], has_scc: bool
) -> Iterator[tuple[Instruction, str]]:
    for instruction in block.instructions:
        opcode = instruction.opcode
        # Spill code saves SCC without knowing whether it is live, by then in physical registers.
        if "scc" in opcode.reads and not has_scc and all(result.virtual for result in instruction.defs):
            yield instruction, "SCC is read, but not set in this block"
        has_scc |= "scc" in opcode.writes
        if opcode.encoding == "pseudo" and "branch" in opcode.traits and instruction is not block.instructions[-1]:
            yield instruction, "a terminator is not last"
        is_virtual = [use for use in instruction.uses if isinstance(use, Reg) and use.physical is None]
        if not all(defined.issuperset(use.cells) for use in is_virtual):
            yield instruction, "a register is never set"
        yield from ((instruction, problem) for problem in problems(instruction, target))


def problems(instruction: Instruction, target: Target) -> Iterator[str]:
    opcode = instruction.opcode
    for operand in (*instruction.defs, *instruction.uses):
        if isinstance(operand, Reg):
            yield from _register_problems(operand, target, opcode.unit == "pseudo")
    if opcode.encoding == "pseudo":
        yield from _pseudo_problems(instruction)
        return
    if instruction.blocks:
        return
    if len(instruction.defs) < len(opcode.defs) or len(instruction.uses) < len(opcode.uses) + ("tied" in opcode.traits):
        yield "too few operands"
        return
    written = [*instruction.defs[: len(opcode.defs)], *instruction.uses]
    if instruction.modifiers.get("tfe"):  # the status takes one more register
        written[0] = instruction.defs[0].part(0, instruction.defs[0].size - 1)
    for slot, operand in zip(opcode.defs + opcode.uses, written, strict=False):
        if not _fits(as_written(instruction, operand), slot, target):
            yield f"an operand does not fit its class, {slot.kind}:{slot.type}"
    for name, number in (("m0", M0), ("vcc", VCC)):
        if name in opcode.reads and number not in instruction.reads():
            yield f"{name} is read, but is no operand"
    yield from _special_register_problems(instruction)
    if opcode.unit == "valu":
        yield from _vector_problems(instruction, target)
    elif opcode.unit == "salu" and len(literals(instruction, target)) > 1:
        yield "more than one literal"


def _register_problems(operand: Reg, target: Target, is_pseudo: bool) -> Iterator[str]:
    if operand.virtual is not None and operand.offset + operand.size > operand.virtual.size:
        yield "an operand reaches past its register"
    number, file = operand.physical, operand.file
    if number is not None and number in file and number % file.alignment(operand.size, target):
        yield from [] if is_pseudo and file.is_per_lane else [f"a tuple of {file.prefix.upper()}GPRs is not aligned"]


def _pseudo_problems(instruction: Instruction) -> Iterator[str]:
    opcode, size = instruction.opcode, sum(result.size for result in instruction.defs)
    if opcode is pseudo.CONCAT and sum(use.size for use in instruction.uses) != size:
        yield "the parts do not add up to the result"
    if opcode is pseudo.PHI and len(instruction.uses) != len(instruction.blocks):
        yield "a phi needs one value for each block"
    if opcode is pseudo.COPY:
        for result, use in zip(instruction.defs, instruction.uses, strict=True):
            if isinstance(use, Reg) and use.size != result.size:
                yield "a copy changes size"
            if (
                isinstance(use, Reg)
                and "lane" in (use.bank, result.bank)
                and _SPECIAL & {use.physical, result.physical}
            ):
                yield "m0 and exec cannot be spilled to a lane or reloaded from one"


def _special_register_problems(instruction: Instruction) -> Iterator[str]:
    opcode, results = instruction.opcode, instruction.writes()
    if opcode.unit == "smem" and not _SPECIAL.isdisjoint(results):
        yield "a scalar load cannot write m0 or exec"
    moved = instruction.uses[0] if "tied" in opcode.traits else instruction.defs[0] if opcode.defs else None
    if "one_lane" in opcode.traits and len(opcode.uses) > 1 and isinstance(moved, Reg) and moved.physical in _SPECIAL:
        yield "m0 and exec cannot be spilled to a lane or reloaded from one"


def _fits(operand: Operand, slot: Slot, target: Target) -> bool:
    if isinstance(operand, Undef):
        return True
    if isinstance(operand, Keyword):
        return slot.optional if operand == OFF and slot.kind != "name" else slot.kind != "v"
    if not isinstance(operand, Reg):
        return slot.kind in ("src", "ssrc", "imm", "name", "av")
    banks = {"v": "v", "a": "a", "av": "av", "src": "sv", "s": "s", "ssrc": "s", "mask": "s"}.get(slot.kind, "")
    if operand.file is AGPRS and slot.kind == "v" and target.has("gfx90a-insts"):
        banks = "a"  # as the data of a memory access
    return operand.bank in banks and (slot.size == VARIABLE or operand.size == (slot.size or target.mask_size))


def _vector_problems(instruction: Instruction, target: Target) -> Iterator[str]:
    opcode, uses = instruction.opcode, instruction.uses
    constants = literals(instruction, target)
    if len(constants) > 1:
        yield "more than one literal"
    is_exempt = opcode.encoding == "vintrp" or ("one_lane" in opcode.traits and M0 in instruction.reads())
    if scalar_reads(instruction, target) > target.constant_bus_limit(opcode) and not is_exempt:
        yield "too many scalars on the constant bus"
    for name in ("clamp", "omod"):
        if instruction.modifiers.get(name) and name not in opcode.traits:
            yield f"the opcode has no {name}"
    if any(mods_of(use).op_sel for use in uses) and "op_sel" not in opcode.traits:
        yield "the opcode has no op_sel"
    if is_sdwa(instruction):
        takes_scalars = target.has("sdwa-scalar")
        has_form = "sdwa" in opcode.traits or "src0_sel" in instruction.modifiers
        if not has_form or constants or not (takes_scalars or all(map(_is_vector, uses[:2]))):
            yield "the operands have no SDWA encoding"
    elif constants and not target.has("vop3-literal") and not _has_short_form(instruction):
        yield "a literal needs the 32-bit encoding"
    if instruction.is_short and not is_plain(instruction):
        yield "the 32-bit encoding has no modifiers"


def _is_vector(operand: Operand) -> bool:
    return is_vgpr(operand) or isinstance(operand, Undef)


def _has_short_form(instruction: Instruction) -> bool:
    opcode, uses = instruction.opcode, instruction.uses
    if opcode.encoding not in SHORT_VECTOR or not is_plain(instruction):
        return False
    if "short_only" in opcode.traits or len(opcode.uses) < 2:
        return True
    masks = [given for slot, given in zip(opcode.defs, instruction.defs, strict=False) if slot.kind == "mask"]
    in_order = _is_vector(uses[1]) or (
        opcode.commuted is not None and isinstance(uses[1], Const) and _is_vector(uses[0])
    )
    return in_order and all(mask.physical == VCC for mask in masks)
