"""Values that outlive their block's graph. Later blocks see a register, with what was known of its bits."""

from functools import cache, partial

from wavecc.analysis.value_tracking.demanded_elements import read_elements
from wavecc.emit.emitter import Emitter
from wavecc.graph.context import Context
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import SCALAR, VECTOR, Facts, Node
from wavecc.ir.constants import Constant
from wavecc.ir.instructions import Block, Instruction, Local
from wavecc.ir.types import I32, I64, FloatType
from wavecc.ir.values import Value
from wavecc.translate.blocks import BlockTranslator
from wavecc.translate.translator import Elements

_TAKING_SIGNS = frozenset({"fadd", "fsub", "fmul", "fdiv", "fma", "fmuladd", "minnum", "maxnum", "fneg"})


class DagTranslator(BlockTranslator):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        # For each unit of a value, its leaves. They are filled in when the value's block is emitted.
        self._exported: dict[Value, list[list[Node]]] = {}
        self._pending: list[list[Node]] = []  # those of the current block

    def translate_block(self, g: Graph, block: Block) -> None:
        self.values, self._pending = {}, []
        super().translate_block(g, block)
        for value, elements in list(self.values.items()):
            if value not in self._exported and isinstance(value, Local) and self._is_live_out(value):
                read = read_elements(value)
                units = self._units([e if read >> at & 1 else g.undef(e.width) for at, e in enumerate(elements)])
                self._exported[value] = [[] for _ in units]
                for unit, leaves in zip(units, self._exported[value], strict=True):
                    g.pseudo("live_out", unit, detail=len(self._pending))
                    self._pending.append(leaves)

    def record_live_outs(self, emitter: Emitter) -> None:
        leaf = cache(partial(self._leaf, emitter))  # so that the elements of a splat stay one value
        for node in self.g.region.nodes:
            if node.op == "live_out":
                value = node.args[0]
                parts = value.args if value.op == "concat" else [value]
                self._pending[node.detail] += map(leaf, parts)

    def _leaf(self, emitter: Emitter, part: Node) -> Node:
        if part.op in ("const", "undef"):
            return part
        bank = max(part.bank, emitter.bank(part) == "v")
        return self.g.operand(emitter.operand(part), part.width, Facts(bank, part.known, part.sign_bits))

    def elements(self, value: Value) -> Elements:
        if isinstance(value, Local) and value not in self.values:
            if isinstance(value, Instruction) and self._is_repeated(value):
                self.define(value, self.translate(value))
            else:
                self.define(value, self._imported(value))
        return super().elements(value)

    def phi_bank(self, phi: Instruction) -> int:
        """Its inputs may not have been translated yet."""
        return max(super().phi_bank(phi), VECTOR if any(map(_is_born_in_vgprs, phi.args)) else SCALAR)

    def _is_repeated(self, value: Local) -> bool:
        """Whether each block computes a value afresh, because its users will absorb it.

        An offset or a widened index becomes part of an address, a sign becomes a modifier, and a uniform comparison is
        wanted in SCC.
        """
        if not value.args or not all(isinstance(arg, Constant) for arg in value.args[1:]):
            return False
        if value.op.startswith("icmp_"):
            return not self.context.is_divergent(value)
        if value.op in ("fneg", "fabs"):
            return all(user.op in _TAKING_SIGNS or user.op.startswith("fcmp_") for user in value.users)
        base = value.args[0]
        if value.op in ("sext", "shl"):
            return (
                value.type is I64
                and (base.type is I32 or base.op == "sext")
                and all(user.op in ("getelementptr", "shl") for user, _ in value.uses)
            )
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

    def _units(self, elements: Elements) -> list[Node]:
        if all(1 < element.width < 32 for element in elements):
            return [self.g.anyext(self.g.concat(elements))] if elements else []
        return [element if element.width == 1 else self.g.anyext(element) for element in elements]

    def _imported(self, value: Local) -> Elements:
        g, widths = self.g, self.element_widths(value.type)
        units = [g.concat(leaves) for leaves in self._exported[value]]
        if units and all(1 < width < 32 for width in widths):
            return self.split(units[0], value.type)
        return [g.slice(unit, 0, width) for unit, width in zip(units, widths, strict=True)]


def _is_born_in_vgprs(value: Value) -> bool:
    """A guess. Only the vector unit does float arithmetic."""
    while value.op in ("bitcast", "insertelement", "extractelement"):
        value = value.args[value.op == "insertelement"]
    return isinstance(value, Instruction) and isinstance(value.type.scalar, FloatType)
