"""What is known about the lane masks of a function in SSA form."""

from collections import Counter

from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import Const, Operand, Reg, Virtual
from wavecc.mir.pseudo import COPY

_OPPOSITE_ORDERS = {"eq": "ne", "lt": "ge", "le": "gt"}
_OPPOSITE_FLOAT_TESTS = {"o": "u", **{test: f"n{test}" for test in ("lt", "eq", "le", "gt", "lg", "ge")}}


class LaneMasks:
    def __init__(self, function: Function) -> None:
        self.function = function
        self._sources = {
            result.virtual: (instruction, block)
            for block in function.blocks
            for instruction in block.instructions
            for result in instruction.defs
            if result.virtual and result.virtual.is_mask
        }
        uses = (use for each in function.instructions() for use in each.uses)
        self._uses: Counter[Virtual | None] = Counter(use.virtual for use in uses if isinstance(use, Reg))

    def _source(self, mask: Operand) -> tuple[Instruction, Block] | None:
        return self._sources.get(mask.virtual) if isinstance(mask, Reg) and mask.virtual else None

    def resolved(self, mask: Operand) -> Operand:
        """The mask itself, or Const(0) or Const(-1) if it is a copy of one."""
        source = self._source(mask)
        if source and source[0].opcode is COPY and not isinstance(source[0].uses[0], Reg):
            mask = source[0].uses[0]
        return Const(-1 if mask.bits else 0, self.function.target.mask_size) if isinstance(mask, Const) else mask

    def is_clean(self, mask: Operand, block: Block) -> bool:
        """Whether it is zero in the lanes that do not run the block."""
        source = self._source(mask)
        return source is not None and source[1] is block and source[0].opcode.encoding == "vopc"

    def negate(self, mask: Operand) -> bool:
        """Reverses the comparison that makes a mask, if it has a single use."""
        source = self._source(mask)
        if source is None or source[0].opcode.encoding != "vopc" or self._uses[source[0].defs[0].virtual] > 1:
            return False
        _, _, test, type = source[0].opcode.generic.split("_")
        pairs = _OPPOSITE_FLOAT_TESTS if type[0] == "f" else _OPPOSITE_ORDERS
        opposite = {**pairs, **{second: first for first, second in pairs.items()}}.get(test)
        if opposite:
            source[0].opcode = self.function.opcodes[f"v_cmp_{opposite}_{type}"]
        return opposite is not None
