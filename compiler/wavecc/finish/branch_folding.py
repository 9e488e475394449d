"""Removes needless blocks and branches from allocated code, and in the end turns the rest into real instructions."""

from collections import Counter
from itertools import pairwise

from wavecc.analysis.cfg.dominators import depth_first
from wavecc.mir import pseudo
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import EXEC, RETURN_ADDRESS, TAIL_CALLEE, VCC, physical

# The instruction that goes to a branch's first target, and the one that goes to its second.
_CONDITIONS = {"branch_scc": ("scc1", "scc0"), "branch_exec": ("execnz", "execz"), "branch_vcc": ("vccnz", "vccz")}
_VECTOR_UNITS = ("valu", "vmem", "lds")


def fold_branches(function: Function) -> None:
    if len(function.blocks) == 1 and not function.blocks[0].successors:
        return
    _drop_repeated_restores(function)
    _thread_jumps(function)
    for block in function.blocks:
        if block.instructions[-1].opcode is pseudo.BRANCH_UNIFORM:
            _test_mask(function, block)
    _merge_blocks(function)
    for block, following in pairwise(function.blocks):
        _prefer_scc1(function, block, following)
    for block in function.blocks:
        _compare_early(block.instructions)


def _drop_repeated_restores(function: Function) -> None:
    """Where nested regions end together, only the outermost needs to bring its lanes back."""
    upcoming: dict[Block, Instruction] = {}  # what the wave does first from each block on
    for block in reversed(function.blocks):
        *body, branch = block.instructions
        following = upcoming.get(branch.blocks[0]) if branch.opcode is pseudo.JUMP else None
        if following and len(body) == 1 and _only_sets_exec(body[0]) and _ignores_exec(function, following):
            block.instructions, body = [branch], []
        upcoming[block] = body[0] if body else following or branch


def _only_sets_exec(instruction: Instruction) -> bool:
    return instruction.opcode.unit == "salu" and EXEC in instruction.writes()


def _restores_exec(instruction: Instruction) -> bool:
    """Placing exec masks ORs into exec only a mask that holds all the active lanes."""
    return instruction.opcode.generic in ("s_or_b32", "s_or_b64") and EXEC in instruction.writes()


def _ignores_exec(function: Function, instruction: Instruction) -> bool:
    if instruction.opcode is pseudo.RETURN:
        return function.is_entry and not instruction.uses
    return _restores_exec(instruction) or (EXEC in instruction.writes() and EXEC not in instruction.reads())


def _test_mask(function: Function, block: Block) -> None:
    branch = block.instructions.pop()
    if not function.target.has("vccz-bug") and branch.reads()[:1] == [VCC] and _vcc_is_fresh(block):
        block.instructions.append(Instruction(pseudo.BRANCH_VCC, [], branch.uses, blocks=branch.blocks))
    else:
        test = function.make("s_and_{mask}", branch.defs, function.exec, branch.uses[0])
        block.instructions += [test, pseudo.branch_scc(*branch.blocks)]


def _vcc_is_fresh(block: Block) -> bool:
    """Whether vcc comes from a comparison under the present exec mask, and so is zero in the inactive lanes."""
    for instruction in reversed(block.instructions):
        changed = {*instruction.writes(), *instruction.clobbers}
        if not changed.isdisjoint((VCC, VCC + 1)) or instruction.changes_exec():
            return instruction.opcode.encoding == "vopc"
    return False


def _thread_jumps(function: Function) -> None:
    """Sends each branch past the blocks that only jump, and drops the blocks that nothing reaches any more."""
    onward: dict[Block, Block] = {}
    for block in reversed(function.blocks):
        branch = block.instructions[-1]
        targets = [onward.get(target, target) for target in branch.blocks]
        if len(set(targets)) == 1:
            block.instructions[-1] = pseudo.jump(targets[0])
            if len(block.instructions) == 1:
                onward[block] = targets[0]
    for block in function.blocks:
        branch = block.instructions[-1]
        branch.blocks = [onward.get(target, target) for target in branch.blocks]
    reached, _ = depth_first(function.blocks[0], lambda block: block.successors)
    _keep(function, [block for block in function.blocks if block in reached])


def _merge_blocks(function: Function) -> None:
    entries = Counter(target for block in function.blocks for target in block.successors)
    merged = function.blocks[:1]
    for block in function.blocks[1:]:
        previous = merged[-1].instructions
        if entries[block] == 1 and previous[-1].opcode is pseudo.JUMP and previous[-1].blocks[0] is block:
            previous[-1:] = block.instructions
            merged[-1].name = merged[-1].name or block.name
        else:
            merged.append(block)
    _keep(function, merged)


def _keep(function: Function, blocks: list[Block]) -> None:
    function.blocks = blocks
    for number, block in enumerate(blocks):
        block.number = number


def _prefer_scc1(function: Function, block: Block, following: Block) -> None:
    """Reverses a comparison that only the branch reads, so that the branch is taken when its test holds."""
    branch = block.instructions[-1]
    if branch.opcode is not pseudo.BRANCH_SCC or branch.blocks[0] is not following:
        return
    earlier = reversed(block.instructions[:-1])
    compare = next((each for each in earlier if "scc" in each.opcode.reads | each.opcode.writes), None)
    if compare is not None and compare.opcode.negated:
        compare.opcode = function.opcodes[compare.opcode.negated]
        branch.blocks = branch.blocks[::-1]


def _compare_early(instructions: list[Instruction]) -> None:
    """A branch's comparison joins the scalar work before it, which mostly runs in the shadow of a vector's wait."""
    if len(instructions) < 3 or instructions[-1].opcode is not pseudo.BRANCH_SCC:
        return
    compare = instructions[-2]
    if compare.opcode.encoding != "sopc" or "side_effect" in compare.opcode.traits:
        return
    operands, at = set(compare.reads()), len(instructions) - 2
    while at and (above := instructions[at - 1]).opcode.unit in _VECTOR_UNITS and operands.isdisjoint(above.writes()):
        at -= 1
    if at and instructions[at - 1].opcode.unit == "salu":
        instructions.insert(at, instructions.pop(-2))


def _lower_call_or_return(function: Function, instruction: Instruction) -> None:
    """Their fixed operands stay, unwritten. A shader that returns values falls into its epilog."""
    link = physical(RETURN_ADDRESS, 2)
    if instruction.opcode is pseudo.CALL:
        instruction.opcode, instruction.defs = function.opcodes["s_swappc_b64"], [link, *instruction.defs]
    elif instruction.opcode is pseudo.RETURN and not function.is_entry:
        to = physical(TAIL_CALLEE, 2) if instruction.modifiers.get("tail_call") else link
        instruction.opcode, instruction.uses = function.opcodes["s_setpc_b64"], [to, *instruction.uses]
        instruction.modifiers = {}
    elif instruction.opcode is pseudo.RETURN and not instruction.uses:
        instruction.opcode = function.opcodes["s_endpgm"]


def lower_branches(function: Function) -> None:
    for block, following in zip(function.blocks, [*function.blocks[1:], None], strict=True):
        for instruction in block.instructions:
            _lower_call_or_return(function, instruction)
        branch = block.instructions[-1]
        if not branch.blocks:
            continue
        block.instructions.pop()
        rest = branch.blocks[0]
        if branch.opcode is not pseudo.JUMP:
            taken = int(branch.blocks[0] is following)
            condition = function.opcodes[f"s_cbranch_{_CONDITIONS[branch.opcode.name][taken]}"]
            block.instructions.append(Instruction(condition, [], [], blocks=[branch.blocks[taken]]))
            rest = branch.blocks[1 - taken]
        if rest is not following:
            block.instructions.append(Instruction(function.opcodes["s_branch"], [], [], blocks=[rest]))
