"""What is known about the lane masks of a function in SSA form."""

from collections import Counter

from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import Const, Operand, Reg, Undef, Virtual
from wavecc.mir.pseudo import COPY


class LaneMasks:
    def __init__(self, function: Function) -> None:
        self.function = function
        self._sources: dict[Virtual | None, Instruction] = {}
        self._clean_in: dict[Virtual | None, Block] = {}
        for block in function.blocks:
            is_final_exec = True
            for instruction in reversed(block.instructions):
                is_final_exec &= not instruction.changes_exec()
                for virtual in (each.virtual for each in instruction.defs if each.virtual and each.virtual.is_mask):
                    self._sources[virtual] = instruction
                    if is_final_exec and instruction.opcode.encoding == "vopc":
                        self._clean_in[virtual] = block
        uses = (use for each in function.instructions() for use in each.uses)
        self._uses: Counter[Virtual | None] = Counter(use.virtual for use in uses if isinstance(use, Reg))

    def _source(self, mask: Operand) -> Instruction | None:
        return self._sources.get(mask.virtual) if isinstance(mask, Reg) else None

    def resolved(self, mask: Operand) -> Operand:
        """The mask itself, or Const(0) or Const(-1) if it is a copy of one."""
        source = self._source(mask)
        if source and source.opcode is COPY and isinstance(source.uses[0], Const | Undef):
            mask = source.uses[0]
        return Const(-1 if mask.bits else 0, self.function.target.mask_size) if isinstance(mask, Const) else mask

    def is_clean(self, mask: Operand, block: Block) -> bool:
        """Whether it is zero in the lanes that do not reach the end of the block."""
        return isinstance(mask, Reg) and self._clean_in.get(mask.virtual) is block

    def negate(self, mask: Operand) -> bool:
        """Reverses the comparison that makes a mask, if it has a single use."""
        source = self._source(mask)
        if source is None or not source.opcode.negated or self._uses[source.defs[0].virtual] > 1:
            return False
        source.opcode = self.function.opcodes[source.opcode.negated]
        return True
