"""Replaces each phi by a variable that its predecessors set."""

from collections import defaultdict
from collections.abc import Iterator

from wavecc.flow.lane_masks import LaneMasks
from wavecc.flow.reconvergence import Plan
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import Const, Operand, Reg, Undef
from wavecc.mir.pseudo import JUMP, PHI, copy


class PhiCode:
    """The instructions that the phis turn into. Those that change SCC are kept apart, by edge."""

    def __init__(self, function: Function, plan: Plan, masks: LaneMasks) -> None:
        self.function, self.plan, self.masks = function, plan, masks
        self.copies: defaultdict[Block, list[Instruction]] = defaultdict(list)
        self.merges: defaultdict[tuple[Block, Block], list[Instruction]] = defaultdict(list)
        #: The blocks that set a scalar variable for the whole wave, and so must not run for no lane.
        self.setting_scalars: set[Block] = set()
        for block in plan.order:
            for index, phi in enumerate(block.instructions):
                if phi.opcode is PHI:
                    block.instructions[index] = copy(phi.defs[0], self._variable(phi, block))

    def _variable(self, phi: Instruction, block: Block) -> Reg:
        result = phi.defs[0]
        is_mask = result.virtual is not None and result.virtual.is_mask
        # A value that is scalar on every edge needs a move to a VGPR once, not on each edge.
        is_scalar = block not in self.plan.gathers and {use.bank for use in phi.uses if isinstance(use, Reg)} == {"s"}
        variable = self.function.new_register("s" if is_scalar else result.bank, result.size, is_mask)
        values = dict(zip(phi.blocks, phi.uses, strict=True))
        incoming = {source: value for source, value in values.items() if self._reaches(source, block)}
        if block in self.plan.gathers and is_mask:
            self._merge_masks(variable, incoming, block)
            return variable
        if block in self.plan.gathers:
            # The wave may come here past all the predecessors; this bounds the variable's life on that path.
            self.copies[self.plan.anchor(block)].append(copy(variable, Undef(variable.size)))
        for source, value in incoming.items():
            self.copies[source].append(copy(variable, self.masks.resolved(value) if is_mask else value))
            if variable.bank == "s":
                self.setting_scalars.add(source)
        return variable

    def _reaches(self, source: Block, block: Block) -> bool:
        """Whether an edge is still there. One that returns to a header may since have been split."""
        return source in self.plan.index and (
            block in source.successors or self.plan.index[source] >= self.plan.index[block]
        )

    def _merge_masks(self, variable: Reg, incoming: dict[Block, Operand], block: Block) -> None:
        """Lanes arrive at different times, so each predecessor sets only the bits of its own."""
        anchor = self.plan.anchor(block)
        first = self.masks.resolved(incoming.pop(anchor, Undef(variable.size)))
        zero = Const(0, variable.size)
        # If each lane passes just one predecessor, a mask that starts as zero needs no clearing.
        is_zeroed = (first == zero or isinstance(first, Undef)) and all(
            source.instructions[-1].opcode is JUMP for source in incoming
        )
        self.copies[anchor].append(copy(variable, zero if is_zeroed else first))
        for source, value in incoming.items():
            self.merges[source, block] += self._merge(variable, self.masks.resolved(value), source, is_zeroed)

    def _merge(self, variable: Reg, value: Operand, source: Block, is_zeroed: bool) -> Iterator[Instruction]:
        make, active = self.function.make, self.function.exec
        if isinstance(value, Undef):
            return
        if isinstance(value, Const) and value.bits:
            yield make("s_or_{mask}", [variable], variable, active)
            return
        if not is_zeroed:
            yield make("s_andn2_{mask}", [variable], variable, active)
        if isinstance(value, Const):
            return
        if not self.masks.is_clean(value, source):
            cleaned = self.function.new_mask()
            yield make("s_and_{mask}", [cleaned], value, active)
            value = cleaned
        yield make("s_or_{mask}", [variable], variable, value)
