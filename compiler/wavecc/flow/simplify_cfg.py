"""Simplifies the graph of an IR function: decided branches, dead blocks, chains of blocks, and small choices."""

from wavecc.analysis.cfg.dominators import depth_first
from wavecc.flow.edges import drop_incoming, jump_only, replace_incoming
from wavecc.ir.builder import Builder
from wavecc.ir.constants import Const, Poison
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.module import Function
from wavecc.ir.types import FloatType, IntType, PointerType
from wavecc.simplify import dce

# Each is about one instruction and cannot trap, so it may run in lanes that do not need it.
_CHEAP = (
    *("add", "sub", "and", "or", "xor", "shl", "lshr", "ashr", "smin", "smax", "umin", "umax", "getelementptr"),
    *("zext", "sext", "trunc", "bitcast", "select", "freeze", "fadd", "fsub", "fmul", "fneg", "fabs"),
)
_MOST_SPECULATED = 3
_MOST_SELECTS = 2


def simplify_cfg(function: Function) -> None:
    for block in function.blocks:
        if len(block.successors) == 2 and (target := _only_target(block.terminator)):
            jump_only(block, target)
    _remove_unreachable(function)
    _remove_trivial_phis(function)
    _merge_chains(function)
    dce.run(function)


def _only_target(branch: Instruction) -> Block | None:
    (condition,), (if_true, if_false) = branch.args, branch.targets
    if isinstance(condition, Const):
        return if_true if condition.bits else if_false
    if if_true is if_false or _is_dead_end(if_false):
        return if_true
    return if_false if _is_dead_end(if_true) else None


def _is_dead_end(block: Block) -> bool:
    return block.first is not None and block.first.op == "unreachable"


def _remove_unreachable(function: Function) -> None:
    reached, _ = depth_first(function.blocks[0], lambda block: block.successors)
    for block in function.blocks:
        if block not in reached:
            for successor in block.successors:
                if successor in reached:
                    drop_incoming(successor, block)
            for instruction in block:
                instruction.set_args(())
                instruction.set_side_args(())
    function.blocks = [block for block in function.blocks if block in reached]


def _remove_trivial_phis(function: Function) -> None:
    work = [phi for block in function.blocks for phi in block.phis]
    while work:
        phi = work.pop()
        values = [value for value in dict.fromkeys(phi.args) if value is not phi]
        if phi.block is not None and len(values) <= 1:
            work += (user for user in phi.users if user.op == "phi")
            phi.replace_all_uses(values[0] if values else Poison(phi.type))
            phi.erase()


def _merge_chains(function: Function) -> None:
    predecessors, merged = function.predecessors(), set()
    for block in function.blocks:
        while block not in merged and len(block.successors) == 1 and len(predecessors[block.successors[0]]) == 1:
            following = block.successors[0]
            block.terminator.erase()
            for instruction in following:
                instruction.unlink()
                block.insert(instruction)
            for successor in dict.fromkeys(block.successors):
                replace_incoming(successor, following, [block])
            merged.add(following)
    function.blocks = [block for block in function.blocks if block not in merged]


def convert_to_selects(function: Function) -> bool:
    """Replaces branches around a few cheap instructions by selects. Returns whether it found any."""
    predecessors, found = function.predecessors(), False
    for block in function.blocks:
        if len(block.successors) == 2 and (join := _join(block, predecessors)):
            found |= _convert(block, join)
    return found


def _join(block: Block, predecessors: dict[Block, list[Block]]) -> Block | None:
    """Where the two sides of a branch meet, if each is at most one block that nothing else enters."""
    ends = [
        side.successors[0] if len(predecessors[side]) == 1 and len(side.successors) == 1 and not side.phis else side
        for side in block.successors
    ]
    return ends[0] if ends[0] is ends[1] and ends[0] is not block else None


def _convert(block: Block, join: Block) -> bool:
    branch = block.terminator
    sides = [side for side in branch.targets if side is not join]
    speculated = [instruction for side in sides for instruction in side.instructions[:-1]]
    if len(speculated) > _MOST_SPECULATED or not all(map(_is_cheap, speculated)) or len(set(sides)) < len(sides):
        return False
    sources = [block if side is join else side for side in branch.targets]
    choices = {phi: [phi.args[phi.targets.index(source)] for source in sources] for phi in join.phis}
    selects = [phi for phi, (first, second) in choices.items() if first is not second]
    if len(selects) > _MOST_SELECTS or not all(map(_is_small, selects)):
        return False
    for instruction in speculated:
        instruction.unlink()
        block.insert(instruction, branch)
    for phi, (first, second) in choices.items():
        value = first if first is second else Builder(block, branch).select(branch.args[0], first, second)
        others = (pair for pair in zip(phi.args, phi.targets, strict=True) if pair[1] not in sources)
        phi.set_incoming([*others, (value, block)])
    branch.erase()
    Builder(block).jump(join)
    return True


def _is_cheap(instruction: Instruction) -> bool:
    return (instruction.op in _CHEAP or instruction.op[1:5] == "cmp_") and _is_small(instruction)


def _is_small(instruction: Instruction) -> bool:
    type = instruction.type
    return isinstance(type, PointerType) or (isinstance(type, IntType | FloatType) and type.width <= 32)
