"""Writes selected nodes as machine IR."""

from collections.abc import Sequence

from wavecc.errors import UnsupportedError
from wavecc.isa.opcode import Slot
from wavecc.lower.bitfields import offset_of
from wavecc.lower.context import Context
from wavecc.lower.nodes import DIVERGENT, Node, round_up
from wavecc.lower.placement import Placement
from wavecc.mir import pseudo
from wavecc.mir.model import Block, Instruction
from wavecc.mir.operands import M0, VCC, Const, Operand, Reg, Undef

_IMPLICIT = {"m0": M0, "vcc": VCC}


class Emitter:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.function = context.machine
        self.target = context.machine.target
        self._results: dict[Node, Sequence[Operand]] = {}
        self._copies: dict[tuple[object, str], Reg] = {}
        self._scc: Node | None = None

    def emit_block(self, block: Block, nodes: Sequence[Node]) -> None:
        self.block = block
        self._copies.clear()
        self._scc = None
        for node in nodes:
            if node.op == "pseudo":
                self._results[node] = node.detail[0](self, node) or ()
            elif node.op == "machine" and (node.effect or node.detail.opcode.defs):
                self._results[node] = self._emit_instruction(node)

    def add(self, instruction: Instruction) -> None:
        self.block.instructions.append(instruction)
        if "scc" in instruction.opcode.writes:
            self._scc = None

    def size(self, node: Node) -> int:
        return self.target.mask_size if node.width == 1 else round_up(node.width) // 32

    def operand(self, node: Node) -> Operand:
        """A node's value, wherever it is."""
        match node.op:
            case "const":
                return Const(-node.known.ones if node.width == 1 else node.known.ones, self.size(node))
            case "undef":
                return Undef(self.size(node))
            case "operand":
                given: Operand = node.detail
                return given
            case "result":
                return self._results[node.args[0]][int(node.detail)]
            case "widen" | "modified":
                return self.operand(node.args[0])
            case "slice":
                return self._part(node.args[0], offset_of(node) // 32, self.size(node))
            case "concat":
                return self.register(node, self.bank(node))
        return self._results[node][0]

    def _part(self, whole: Node, start: int, size: int) -> Operand:
        """Selection can leave a concat under a slice, which then need not be assembled."""
        position = 0
        for part in whole.args if whole.op == "concat" else ():
            if position <= start and start + size <= position + self.size(part):
                return self._part(part, start - position, size)
            position += self.size(part)
        operand = self.operand(whole)
        return operand.part(start, size) if isinstance(operand, Reg | Const | Undef) else operand

    def bank(self, node: Node) -> str:
        """The bank that has the node's value with no copy between banks."""
        if node.op == "concat":
            return max(self.bank(part) for part in node.args)
        if node.op == "modified":
            return self.bank(node.args[0])
        operand = self.operand(node)
        return operand.bank if isinstance(operand, Reg) else "s"

    def _key(self, node: Node) -> object:
        node = node.args[0] if node.op == "modified" else node
        return tuple(map(self.operand, node.args)) if node.op == "concat" else (self.operand(node),)

    def has_copy(self, node: Node, bank: str) -> bool:
        return (self._key(node), bank) in self._copies

    def register(self, node: Node, bank: str) -> Reg:
        """A node's value in a register of this bank. A copy is made at most once in a block."""
        parts = self._key(node)
        assert isinstance(parts, tuple)
        whole = _contiguous(parts)
        if whole and whole.bank == bank:
            return whole
        if (parts, bank) not in self._copies:
            if bank == "s" and node.bank == DIVERGENT and self.bank(node) == "v":
                raise UnsupportedError("a value that differs between lanes, where the instruction needs a uniform one")
            result = self.function.new_register(bank, self.size(node), is_mask=node.width == 1)
            self.add(pseudo.copy(result, parts[0]) if len(parts) == 1 else pseudo.concat(result, parts))
            self._copies[parts, bank] = result
        return self._copies[parts, bank]

    def set_scc(self, condition: Node) -> None:
        """Makes SCC hold an `scc` node, by repeating its instruction if something has overwritten it."""
        if self._scc is not condition.args[0]:
            self._emit_instruction(condition.args[0])

    def _new_result(self, slot: Slot, node: Node) -> Reg:
        if slot.kind == "mask" or node.width == 1:
            return self.function.new_mask()
        return self.function.new_register(slot.kind, self.size(node))

    def _emit_instruction(self, node: Node) -> list[Reg]:
        placement = Placement(self, node)
        uses = placement.operands()
        opcode = placement.opcode  # placing may have commuted it
        implicit = dict(zip(sorted(opcode.reads, reverse=True), reversed(node.args), strict=False))
        for tied in node.args[len(opcode.uses) : len(node.args) - len(implicit)]:
            uses.append(Undef(self.size(tied)) if tied.op == "undef" else self.register(tied, opcode.defs[0].kind))
        uses += [self.register(implicit[name], "s").fixed(at) for name, at in _IMPLICIT.items() if name in implicit]
        if "scc" in implicit:
            self.set_scc(implicit["scc"])

        results = [self._new_result(slot, node) for slot in opcode.defs]
        defs = [
            result.fixed(VCC) if slot.kind == "mask" and placement.results_need_vcc else result
            for slot, result in zip(opcode.defs, results, strict=True)
        ]
        modifiers = dict(node.detail.modifiers)
        fields = {name: modifiers.pop(name) for name in ("space", "is_volatile", "needs_quads") if name in modifiers}
        self.add(Instruction(opcode, defs, uses, modifiers, **fields))
        if "scc" in opcode.writes:
            self._scc = node
        return results


def _contiguous(parts: tuple[Operand, ...]) -> Reg | None:
    """The one register operand that covers these parts, if they lie side by side."""
    first = parts[0]
    if not isinstance(first, Reg):
        return None
    size = first.size
    for part in parts[1:]:
        if part != first.part(size, part.size):
            return None
        size += part.size
    return first.part(0, size)
