"""Writes selected instructions as machine IR."""

from wavecc.emit.operand_legalizer import OperandLegalizer
from wavecc.emit.values import Values
from wavecc.graph.nodes import Node
from wavecc.isa.opcode import Opcode, Slot
from wavecc.mir import pseudo
from wavecc.mir.model import Instruction
from wavecc.mir.operands import M0, V0, VCC, Operand, Reg, Undef

_IMPLICIT = {"m0": M0, "vcc": VCC}
_FIELDS = ("space", "is_volatile", "needs_quads", "keeps_quads", "origin", "base", "start")


class Emitter(Values):
    def fixed(self, node: Node, number: int) -> Operand:
        """A node's value as an operand that must be in a given register."""
        operand = self.register(node, self.bank(node)) if node.op == "concat" else self.operand(node)
        if isinstance(operand, Undef):
            return operand
        if not isinstance(operand, Reg) or operand.virtual is None:
            value, operand = operand, self.function.new_register("v" if number >= V0 else "s", operand.size)
            self.add(pseudo.copy(operand, value))
        return operand.fixed(number)

    def set_scc(self, condition: Node) -> None:
        """Makes SCC hold an `scc` node, by repeating its instruction if something has overwritten it."""
        if self.scc is not condition.args[0]:
            self.emit_instruction(condition.args[0])

    def _new_result(self, slot: Slot, node: Node) -> Reg:
        if slot.kind == "mask" or node.width == 1:
            return self.function.new_mask()
        return self.function.new_register(slot.kind, self.size(node))

    def _unwritten_operands(self, node: Node, opcode: Opcode) -> list[Operand]:
        is_gds = ("gds", True) in node.detail.modifiers and "gds" not in opcode.traits
        reads = opcode.reads | {"m0"} if is_gds else opcode.reads
        implicit = dict(zip(sorted(reads, reverse=True), reversed(node.args), strict=False))
        uses: list[Operand] = [
            Undef(self.size(tied)) if tied.op == "undef" else self.register(tied, opcode.defs[0].kind)
            for tied in node.args[len(opcode.uses) : len(node.args) - len(implicit)]
        ]
        uses += [self.register(implicit[name], "s").fixed(at) for name, at in _IMPLICIT.items() if name in implicit]
        if "scc" in implicit:
            self.set_scc(implicit["scc"])
        return uses

    def emit_instruction(self, node: Node) -> list[Reg]:
        legalizer = OperandLegalizer(self, node)
        uses = legalizer.operands()
        opcode = legalizer.opcode  # legalizing may have commuted it
        if len(node.args) > len(opcode.uses) or opcode.reads:
            uses += self._unwritten_operands(node, opcode)
        results = [self._new_result(slot, node) for slot in opcode.defs]
        defs = [
            result.fixed(VCC) if slot.kind == "mask" and legalizer.results_need_vcc else result
            for slot, result in zip(opcode.defs, results, strict=True)
        ]
        modifiers = dict(node.detail.modifiers)
        fields = {name: modifiers.pop(name) for name in _FIELDS if name in modifiers} if modifiers else {}
        self.add(Instruction(opcode, defs, uses, modifiers, **fields))
        if "scc" in opcode.writes:
            self.scc = node
        return results
