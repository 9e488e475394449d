"""Whole-quad mode: a pixel shader runs helper lanes for as long as a derivative may need their values."""

from collections.abc import Iterator
from itertools import chain

from wavecc.abi.spaces import PRIVATE
from wavecc.analysis.cfg.dominators import depth_first
from wavecc.mir import pseudo
from wavecc.mir.encoding import is_vgpr
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import EXEC, Const, Reg

_ON_LIVE_LANES = (pseudo.DEMOTE, pseudo.LIVE_LANES)


def run_whole_quads(function: Function) -> None:
    if function.convention == "amdgpu_ps" and "amdgpu-ps-wqm-outputs" in function.attributes:
        _return_in_whole_quads(function)
    widens = any(each.needs_quads for each in function.instructions())
    if not widens and not any(each.opcode in _ON_LIVE_LANES for each in function.instructions()):
        return
    for each in function.instructions():
        each.needs_quads |= widens and each.keeps_quads
    live, feeding_calls = function.new_exec_copy(), _calls_before_derivatives(function)
    blocks, is_left = _blocks_with_helpers(function)
    for block in function.blocks:
        block.instructions = [new for old in block.instructions for new in _with_live_mask(function, old, live)]
    for block in blocks:
        leaves = is_left and block is blocks[-1]
        block.instructions = list(_rewritten(function, block, live, leaves, feeding_calls))
    entry = function.blocks[0].instructions
    start = next(index for index, each in enumerate(entry) if not _is_scalar(each, live))
    needs_scc = _scc_liveness(entry)
    while needs_scc[start]:
        start -= 1
    widen = function.make("s_wqm_{mask}", [function.exec], function.exec)
    entry[start:start] = [pseudo.copy(live, function.exec), *[widen] * widens]


def _return_in_whole_quads(function: Function) -> None:
    """The next part of the shader takes derivatives of the results, so they must be in place for helpers too."""
    for block in function.blocks:
        if (ending := block.instructions[-1]).opcode is pseudo.RETURN:
            block.instructions.insert(-1, Instruction(pseudo.USE, [], list(ending.uses), needs_quads=True))


def _with_live_mask(function: Function, instruction: Instruction, live: Reg) -> Iterator[Instruction]:
    if instruction.opcode is pseudo.LIVE_LANES:
        yield pseudo.copy(instruction.defs[0], live)
    elif instruction.opcode is pseudo.DEMOTE:
        demoted = function.new_exec_copy()
        yield function.make("s_andn2_{mask}", [demoted], function.exec, instruction.uses[0])
        yield function.make("s_andn2_{mask}", [live], live, demoted)
    else:
        yield instruction


def _is_scalar(instruction: Instruction, live: Reg) -> bool:
    """Whether it does the same whichever lanes are active."""
    opcode, operands = instruction.opcode, [*instruction.defs, *instruction.uses]
    is_plain = opcode.unit in ("salu", "smem") or opcode in (pseudo.COPY, pseudo.CONCAT, pseudo.PC_RELATIVE)
    return opcode is pseudo.ARGUMENTS or (
        is_plain
        and not any(map(is_vgpr, operands))
        and EXEC not in instruction.reads()
        and live not in instruction.uses
    )


def _blocks_with_helpers(function: Function) -> tuple[list[Block], bool]:
    """The blocks up to the first that follows all derivatives and that each lane runs once, and whether one does."""
    nest = function.loops()
    # Helpers that outlive a kill run the exports, so they must reach the test of whether any lane has.
    if any(each.opcode in _ON_LIVE_LANES or each.opcode.generic == "s_endpgm" for each in function.instructions()):
        return nest.order, False
    last = max(nest.index[block] for block in nest.order if any(each.needs_quads for each in block.instructions))
    farthest = 0
    for index, block in enumerate(nest.order):
        if index >= last and farthest <= index and not nest.depth(block):
            return nest.order[: index + 1], True
        farthest = max([farthest, *(nest.index[each] for each in block.successors)])
    return nest.order, False


def _calls_before_derivatives(function: Function) -> set[Instruction]:
    """A derivative may need their results, so helpers make them too."""
    found: set[Instruction] = set()
    for block in function.blocks:
        for index, call in enumerate(block.instructions):
            if call.opcode is pseudo.CALL:
                later = (each for start in block.successors for each in depth_first(start, lambda at: at.successors)[1])
                following = chain(block.instructions[index:], *(each.instructions for each in later))
                found |= {call} if any(each.needs_quads for each in following) else set()
    return found


def _rewritten(
    function: Function, block: Block, live: Reg, leaves: bool, feeding_calls: set[Instruction]
) -> Iterator[Instruction]:
    instructions, active = block.instructions, function.exec
    needs_scc = _scc_liveness(instructions)
    fixed = (index for index, each in enumerate(instructions) if each.needs_quads or each.opcode is pseudo.PHI)
    earliest = max(fixed, default=-1) + 1 if leaves else len(instructions)
    for index, instruction in enumerate(instructions):
        # A helper's own memory holds values that a derivative may need.
        is_visible = (
            "store" in instruction.opcode.traits and instruction.space != PRIVATE
        ) or instruction.opcode is pseudo.RETURN
        if index >= earliest and (not needs_scc[index] or is_visible or index == len(instructions) - 1):
            yield from _keeping_scc(function, function.make("s_and_{mask}", [active], active, live), needs_scc[index])
            yield from instructions[index:]
            return
        if is_visible and instruction not in feeding_calls:
            saved = function.new_exec_copy()
            yield from _keeping_scc(function, function.make("s_and_saveexec_{mask}", [saved], live), needs_scc[index])
            yield instruction
            yield from [] if instruction.opcode is pseudo.RETURN else [function.make("s_mov_{mask}", [active], saved)]
        else:
            yield instruction


def _scc_liveness(instructions: list[Instruction]) -> list[bool]:
    """Whether SCC is live before each instruction."""
    live = [False]
    for instruction in reversed(instructions):
        live.append("scc" in instruction.opcode.reads or (live[-1] and "scc" not in instruction.opcode.writes))
    return live[:0:-1]


def _keeping_scc(function: Function, instruction: Instruction, is_live: bool) -> list[Instruction]:
    if not is_live:
        return [instruction]
    scc = function.new_register("s")
    save = function.make("s_cselect_b32", [scc], Const(1), Const(0))
    return [save, instruction, function.make("s_cmp_lg_u32", [], scc, Const(0))]
