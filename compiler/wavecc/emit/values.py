"""Where each selected node's value is, and the copies that bring it to a bank."""

from collections.abc import Sequence

from wavecc.errors import UnsupportedError
from wavecc.graph.bitfields import offset_of
from wavecc.graph.context import Context
from wavecc.graph.nodes import DIVERGENT, Node, round_up
from wavecc.mir import pseudo
from wavecc.mir.model import Block, Instruction
from wavecc.mir.operands import Const, Operand, Reg, Undef


class Values:
    block: Block  # where instructions go

    def __init__(self, context: Context) -> None:
        self.function = context.machine
        self.live_ins = context.abi.live_ins
        self.target = context.machine.target
        self.results: dict[Node, Sequence[Operand]] = {}
        self.scc: Node | None = None  # the instruction whose condition SCC holds
        self._copies: dict[tuple[object, str], Reg] = {}

    def start_block(self, block: Block) -> None:
        self.block = block
        self._copies.clear()
        self.scc = None

    def add(self, instruction: Instruction) -> None:
        self.block.instructions.append(instruction)
        if "scc" in instruction.opcode.writes:
            self.scc = None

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
                return self.results[node.args[0]][int(node.detail)]
            case "widen" | "modified":
                return self.operand(node.args[0])
            case "slice":
                return self._part(node.args[0], offset_of(node) // 32, self.size(node))
            case "concat":
                return self.register(node, self.bank(node))
        return self.results[node][0]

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
