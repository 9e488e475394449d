"""Making new instructions at a position in a block."""

from collections.abc import Iterable

from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.types import I1, VOID, Type, with_scalar
from wavecc.ir.values import NO_FLAGS, Value


class Builder:
    """Inserts before `before`, or at the end of the block."""

    def __init__(self, block: Block, before: Instruction | None = None) -> None:
        self.block = block
        self.before = before

    def emit(self, op: str, type: Type, *args: Value, flags: frozenset[str] = NO_FLAGS, name: str = "") -> Instruction:
        return self.block.insert(Instruction(op, type, args, flags, name), self.before)

    def binary(self, op: str, left: Value, right: Value, name: str = "") -> Instruction:
        return self.emit(op, left.type, left, right, name=name)

    def compare(self, op: str, left: Value, right: Value, name: str = "") -> Instruction:
        """`op` carries the predicate, as in `icmp_eq`."""
        return self.emit(op, with_scalar(left.type, I1), left, right, name=name)

    def select(self, condition: Value, if_true: Value, if_false: Value, name: str = "") -> Instruction:
        return self.emit("select", if_true.type, condition, if_true, if_false, name=name)

    def phi(self, type: Type, incoming: Iterable[tuple[Value, Block]] = (), name: str = "") -> Instruction:
        """A phi at the top of the block, wherever the builder stands."""
        phi = self.block.insert(Instruction("phi", type, name=name), self.block.first)
        phi.set_incoming(incoming)
        return phi

    def jump(self, target: Block) -> Instruction:
        return self.block.insert(Instruction("br", VOID, targets=[target]), self.before)

    def branch(self, condition: Value, if_true: Block, if_false: Block) -> Instruction:
        return self.block.insert(Instruction("br", VOID, [condition], targets=[if_true, if_false]), self.before)

    def ret(self, *value: Value) -> Instruction:
        return self.emit("ret", VOID, *value)
