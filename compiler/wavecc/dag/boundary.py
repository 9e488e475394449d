"""Values that outlive their block's graph. Later blocks see a register, with what was known of its bits."""

from functools import partial

from wavecc.ir.constants import Constant
from wavecc.ir.instructions import Block, Instruction, Local
from wavecc.ir.values import Value
from wavecc.lower.blocks import BlockTranslator
from wavecc.lower.context import Context
from wavecc.lower.emit import Emitter
from wavecc.lower.graph import Graph
from wavecc.lower.nodes import Facts, Node
from wavecc.lower.translate import Lanes


class DagTranslator(BlockTranslator):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        # For each unit of a value, its leaves. They are filled in when the value's block is emitted.
        self._exported: dict[Value, list[list[Node]]] = {}

    def translate_block(self, g: Graph, block: Block) -> None:
        self.values = {}
        super().translate_block(g, block)
        for value, lanes in list(self.values.items()):
            if value not in self._exported and isinstance(value, Local) and self._is_live_out(value):
                units = self._units(lanes)
                self._exported[value] = [[] for _ in units]
                for unit, leaves in zip(units, self._exported[value], strict=True):
                    g.pseudo(partial(_export, g, leaves), unit)

    def lanes(self, value: Value) -> Lanes:
        if isinstance(value, Local) and value not in self.values:
            if isinstance(value, Instruction) and self._is_repeated(value):
                self.define(value, self.translate(value))
            else:
                self.define(value, self._imported(value))
        return super().lanes(value)

    def _is_repeated(self, value: Local) -> bool:
        """Whether each block computes a value afresh, because its users will absorb it.

        An offset becomes part of an addressing mode, and a uniform comparison is wanted in SCC.
        """
        if not value.args or not all(isinstance(arg, Constant) for arg in value.args[1:]):
            return False
        if value.op.startswith("icmp_"):
            return not self.context.is_divergent(value)
        base = value.args[0]
        return value.op == "getelementptr" and not (isinstance(base, Instruction) and base.op == value.op)

    def _is_live_out(self, value: Local) -> bool:
        return not self._is_repeated(value) and self._is_read_elsewhere(value)

    def _is_read_elsewhere(self, value: Local) -> bool:
        for user, position in value.uses:
            # A phi reads its operand at the end of the block that it comes from.
            if (user.targets[position] if user.op == "phi" else user.block) is not self.block:
                return True
            if self._is_repeated(user) and self._is_read_elsewhere(user):
                return True
        return False

    def _units(self, lanes: Lanes) -> list[Node]:
        if all(1 < lane.width < 32 for lane in lanes):
            return [self.g.anyext(self.g.concat(lanes))] if lanes else []
        return [lane if lane.width == 1 else self.g.anyext(lane) for lane in lanes]

    def _imported(self, value: Local) -> Lanes:
        g, widths = self.g, self.lane_widths(value.type)
        units = [g.concat(leaves) for leaves in self._exported[value]]
        if units and all(1 < width < 32 for width in widths):
            return self.split(units[0], value.type)
        return [g.slice(unit, 0, width) for unit, width in zip(units, widths, strict=True)]


def _export(g: Graph, leaves: list[Node], emitter: Emitter, node: Node) -> None:
    value = node.args[0]
    for part in value.args if value.op == "concat" else [value]:
        if part.op in ("const", "undef"):
            leaves.append(part)
        else:
            bank = max(part.bank, emitter.bank(part) == "v")
            leaves.append(g.operand(emitter.operand(part), part.width, Facts(bank, part.known, part.sign_bits)))
