"""Sequences that keep clear of hardware bugs, where no counter will do."""

from collections.abc import Iterator
from itertools import islice

from wavecc.abi.convention import COMPUTE
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import Const, Keyword, Reg, Wait
from wavecc.mir.pseudo import RETURN

_ALLOCATION = 8  # VGPRs
_NORMAL_PRIORITY, _HIGHEST_PRIORITY = 2, 3
_MODE_DELAY = 3  # wait states


def work_around_bugs(function: Function) -> None:
    if function.target.has("shift64-high-register-bug"):
        for block in function.blocks:
            block.instructions = [each for old in block.instructions for each in _with_safe_amount(function, old)]
    if function.target.has("atomic-mode-hazard"):
        for block in function.blocks:
            _delay_mode_changes(function, block.instructions)
    if function.target.has("global-data-share") and function.is_entry:
        _end_well_after_gds(function)
    if function.target.has("required-export-priority") and function.convention not in COMPUTE:
        _lower_priority_after_exports(function)


def _with_safe_amount(function: Function, shift: Instruction) -> Iterator[Instruction]:
    """A 64-bit shift misreads an amount in a wave's last VGPR. Its result is an early clobber, so it has room."""
    amount = shift.uses[0] if "shifts_wide" in shift.opcode.traits else None
    if isinstance(amount, Reg) and amount.bank == "v" and amount.numbers[0] % _ALLOCATION == _ALLOCATION - 1:
        shift.uses[0] = shift.defs[0].part(0)
        yield Instruction(function.opcodes["v_mov_b32"], [shift.defs[0].part(0)], [amount], is_short=True)
    yield shift


def _delay_mode_changes(function: Function, instructions: list[Instruction]) -> None:
    """An atomic reads the denormal mode late. Any vector arithmetic in between is delay enough."""
    for index, change in reversed(list(enumerate(instructions))):
        if "sets_mode" in change.opcode.traits and change.opcode.encoding == "sopp":
            earlier = (instructions[at].opcode for at in reversed(range(index)))
            near = list(islice((each for each in earlier if each.unit != "pseudo"), _MODE_DELAY))
            units = [
                each.unit for each in near if each.unit == "valu" or (each.unit == "vmem" and "atomic" in each.traits)
            ]
            if units[:1] == ["vmem"] or (not units and len(near) < _MODE_DELAY):  # another block may end in one
                instructions.insert(index, function.make("s_nop", [], Const(_MODE_DELAY - 1)))


def _end_well_after_gds(function: Function) -> None:
    """A wave must not end right after its wait for the global data share, which goes before this no-op."""
    if any("gds" in each.opcode.traits for each in function.instructions()):
        for block in function.blocks:
            if block.instructions[-1].opcode is RETURN:
                block.instructions.insert(-1, function.make("s_nop", [], Const(0)))


def _lower_priority_after_exports(function: Function) -> None:
    """A wave must give way after each run of exports, so it runs at a raised priority otherwise."""

    def priority(level: int) -> Instruction:
        return function.make("s_setprio", [], Const(level))

    has_exports = False
    for block in function.blocks:
        rewritten = []
        for instruction, following in zip(block.instructions, [*block.instructions[1:], None], strict=True):
            if instruction.opcode.generic == "s_setprio" and isinstance(level := instruction.uses[0], Const):
                instruction.uses[0] = Const(min(level.bits + _NORMAL_PRIORITY, _HIGHEST_PRIORITY))
            rewritten.append(instruction)
            if instruction.opcode.encoding == "exp" and following and following.opcode.encoding != "exp":
                has_exports = True
                pause = [function.make("s_nop", [], Const(0)) for _ in range(2)]
                if following.opcode is not RETURN or following.uses or not function.is_entry:
                    drain = function.make("s_waitcnt_expcnt", [], Keyword("null"), Wait((("expcnt", 0),)))
                    pause = [drain, *pause, priority(_NORMAL_PRIORITY)]
                rewritten += [priority(0), *pause]
        block.instructions = rewritten
    if function.is_entry and (has_exports or function.has_calls):
        function.blocks[0].instructions.insert(1, priority(_NORMAL_PRIORITY))
