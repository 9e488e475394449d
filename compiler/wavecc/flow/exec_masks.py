"""Lays a function out in the order of its plan, with the instructions that set exec to each block's lanes."""

from collections import defaultdict
from collections.abc import Iterator

from wavecc.flow.lane_masks import LaneMasks
from wavecc.flow.phi_elimination import PhiCode
from wavecc.flow.reconvergence import Gather, Plan
from wavecc.isa.opcode import Opcode
from wavecc.mir import pseudo
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import Const, Operand, Reg

# A block of at most this many harmless instructions runs even for no lane: a branch round it would cost as much.
_LONGEST_UNSKIPPED = 10
_HARMLESS = ("salu", "valu", "vmem", "lds", "pseudo")


def place_exec_masks(function: Function) -> None:
    if len(function.blocks) == 1 and not function.blocks[0].successors:
        return
    _fold_branches(function)
    _split_back_edges(function)
    function.blocks = list(_Layout(function).blocks())
    for number, block in enumerate(function.blocks):
        block.number = number


def _fold_branches(function: Function) -> None:
    """Selection may have found that a condition is a constant.

    A loop keeps its edges: a block that dropped out of it would read the loop's values without a phi.
    """
    masks, nest = LaneMasks(function), function.loops()
    for block in (block for block in nest.order if not nest.depth(block)):
        branch = block.instructions[-1]
        if branch.blocks and branch.uses and isinstance(condition := masks.resolved(branch.uses[0]), Const):
            block.instructions[-1] = pseudo.jump(branch.blocks[0 if condition.bits else 1])


def _split_back_edges(function: Function) -> None:
    """Lanes then go round a loop by a jump, like any others. The header's phis still name the old latch."""
    nest = function.loops()
    for loop in nest.loops:
        branch = nest.nodes(loop)[-1].instructions[-1]
        if branch.opcode is not pseudo.JUMP:
            latch = function.new_block()
            latch.instructions.append(pseudo.jump(loop.header))
            branch.blocks = [latch if target is loop.header else target for target in branch.blocks]


def _is_harmless(opcode: Opcode) -> bool:
    """Whether it may run for no lane, when its scalar operands need not be valid addresses or indices."""
    return opcode.unit in _HARMLESS and opcode.traits.isdisjoint(("side_effect", "indexed"))


def _waits_for_a_load(block: Block) -> bool:
    """Even for no lane, a load takes its time. One from far memory is worth a branch wherever its wait comes."""
    if any(each.opcode.unit == "vmem" and each.defs for each in block.instructions):
        return True
    loaded = {cell for each in block.instructions if "load" in each.opcode.traits for cell in each.written_cells()}
    return any(each.opcode.unit != "pseudo" and not loaded.isdisjoint(each.read_cells()) for each in block.instructions)


class _Layout:
    def __init__(self, function: Function) -> None:
        self.function, self.plan, self.masks = function, Plan(function), LaneMasks(function)
        self.phis = PhiCode(function, self.plan, self.masks)
        self.branches = {block: block.instructions[-1] for block in self.plan.order}
        #: Where the wave enters each block: a block of its own that sets exec, if lanes gather there.
        self.entries = {block: Block() if block in self.plan.gathers else block for block in self.plan.order}
        self.saved: dict[Block, Reg] = {}  # the lanes that ran an anchor
        self.sums: dict[Block, Reg] = {}
        self.zeroed_in: defaultdict[Block, list[Reg]] = defaultdict(list)
        for block, gather in self.plan.gathers.items():
            anchor = self.plan.anchor(block)
            if self._only_ends_program(block):
                continue
            if gather is Gather.SUM:
                self.sums[block] = function.new_exec_copy()
                if not self._starts_sum(anchor, block):
                    self.zeroed_in[anchor].append(self.sums[block])
            elif not self._follows_its_branch(block):
                self.saved[anchor] = self.saved.get(anchor) or function.new_exec_copy()

    def _only_ends_program(self, block: Block) -> bool:
        return (
            self.function.is_entry
            and len(block.instructions) == 1
            and not (block.successors or self.branches[block].uses)
        )

    def _starts_sum(self, block: Block, target: Block) -> bool:
        """Whether the block's branch can set the target's sum outright, being the first to add to it."""
        branch = self.branches[block]
        return (
            branch.opcode is pseudo.BRANCH_DIVERGENT and target in branch.blocks and self.plan.anchor(target) is block
        )

    def _follows_its_branch(self, block: Block) -> bool:
        """Whether it is the side of a divergent branch that runs first, so that the branch itself can set exec."""
        anchor = self.plan.anchor(block)
        is_side = self.plan.gathers.get(block) is Gather.SIDE
        return is_side and self.plan.next_block(anchor, list(self.branches[anchor].blocks)) is block

    def blocks(self) -> Iterator[Block]:
        for block in self.plan.order:
            group = [block]
            if block in self.plan.gathers:
                self.entries[block].instructions = [*self._gathering(block), self._skip(block)]
                group.insert(0, self.entries[block])
            branch = block.instructions.pop()
            block.lane_successors = list(branch.blocks)
            block.instructions += self.phis.copies[block]
            block.instructions += (pseudo.copy(mask, Const(0, mask.size)) for mask in self.zeroed_in[block])
            if branch.opcode is pseudo.BRANCH_DIVERGENT:
                block.instructions += self._part(block, branch)
            else:
                group += self._stay_together(block, branch)
            for each in group:
                each.loop_depth = self.plan.nest.depth(block)
            yield from group

    def _gathering(self, block: Block) -> Iterator[Instruction]:
        make, active, anchor = self.function.make, self.function.exec, self.plan.anchor(block)
        if self._only_ends_program(block) or self._follows_its_branch(block):
            return
        if self.plan.gathers[block] is Gather.ALL:
            yield make("s_or_{mask}", [active], active, self.saved[anchor])
        elif self.plan.gathers[block] is Gather.SUM:
            yield make("s_mov_{mask}", [active], self.sums[block])
        else:
            yield self._side(active, self.saved[anchor], self.branches[anchor], block)

    def _side(self, result: Reg, lanes: Operand, branch: Instruction, target: Block) -> Instruction:
        """Picks those of `lanes` that a branch sends to `target`."""
        name = "s_and_{mask}" if branch.blocks[0] is target else "s_andn2_{mask}"
        return self.function.make(name, [result], lanes, branch.uses[0])

    def _skip(self, block: Block) -> Instruction:
        target = self.plan.skip_target(block)
        if target is None or self._may_run_for_no_lane(block, target):
            return pseudo.jump(block)
        return Instruction(pseudo.BRANCH_EXEC, [], [], blocks=(block, self.entries[target]))

    def _may_run_for_no_lane(self, block: Block, skip_target: Block) -> bool:
        branch = self.branches[block]
        if not self.function.optimize or block in self.phis.setting_scalars or branch.opcode is not pseudo.JUMP:
            return False
        if self.plan.next_block(block, list(branch.blocks)) is not skip_target:
            return False
        real = [each.opcode for each in block.instructions[:-1] if each.opcode is not pseudo.CONCAT]
        return len(real) <= _LONGEST_UNSKIPPED and all(map(_is_harmless, real)) and not _waits_for_a_load(block)

    def _part(self, block: Block, branch: Instruction) -> Iterator[Instruction]:
        """Ends a block at which lanes may part."""
        function, active = self.function, self.function.exec
        following = self.plan.next_block(block, list(branch.blocks))
        sets_exec = following in branch.blocks and self._follows_its_branch(following)
        saved = self.saved.get(block)
        # s_and_saveexec takes the lanes for which the condition holds; a sum is cheapest for those too.
        wanted = following if sets_exec and saved else next((each for each in branch.blocks if each in self.sums), None)
        if wanted is branch.blocks[1] and self.masks.negate(branch.uses[0]):
            branch.blocks = branch.blocks[::-1]
        branch.uses = [self.masks.resolved(branch.uses[0])]
        for target in branch.blocks:
            yield from self.phis.merges[block, target]
            if target in self.sums:
                yield from self._add_side(block, branch, target)
        name = f"s_{'and' if following is branch.blocks[0] else 'andn1'}_saveexec_b{function.target.wave_size}"
        if sets_exec and saved and name in function.opcodes:
            yield function.make(name, [saved], branch.uses[0])
        else:
            yield from [pseudo.copy(saved, active)] if saved else []
            yield from [self._side(active, active, branch, following)] if sets_exec else []
        yield pseudo.jump(self.entries[following])

    def _add_side(self, block: Block, branch: Instruction, target: Block) -> Iterator[Instruction]:
        lanes, total = branch.uses[0], self.sums[target]
        if target is not branch.blocks[0] or not self.masks.is_clean(lanes, block):
            lanes = self.function.new_mask()
            yield self._side(lanes, self.function.exec, branch, target)
        is_first = self._starts_sum(block, target)
        yield pseudo.copy(total, lanes) if is_first else self.function.make("s_or_{mask}", [total], total, lanes)

    def _stay_together(self, block: Block, branch: Instruction) -> list[Block]:
        """Ends a block whose lanes all go the same way. Returns the new blocks on its edges."""
        function = self.function
        if block in self.saved:
            block.instructions.append(pseudo.copy(self.saved[block], function.exec))
        edges, targets = [], []
        for target in branch.blocks:
            code = self.phis.merges[block, target]
            if target in self.sums:
                code.append(function.make("s_or_{mask}", [self.sums[target]], self.sums[target], function.exec))
            targets.append(self.entries[self.plan.next_block(block, [target])])
            if branch.opcode is pseudo.JUMP:
                block.instructions += code
            elif code:
                edges.append(Block(instructions=[*code, pseudo.jump(targets[-1])]))
                targets[-1] = edges[-1]
        ending = branch.with_operands(branch.defs, branch.uses)
        ending.blocks = targets
        if branch.opcode is pseudo.BRANCH_UNIFORM:
            ending.defs, ending.uses = [function.new_mask()], [self.masks.resolved(branch.uses[0])]
        block.instructions.append(ending)
        return edges
