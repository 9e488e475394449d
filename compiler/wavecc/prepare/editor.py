"""Small edits to IR that the expansions share."""

from wavecc.abi.spaces import space_of
from wavecc.ir.builder import Builder
from wavecc.ir.constants import Poison, integer
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import I8, VOID, IntType, PointerType, Type, VectorType, element_type, with_scalar
from wavecc.ir.values import NO_FLAGS, Value

_INBOUNDS = frozenset({"inbounds"})


class Editor(Builder):
    """Writes what takes an instruction's place, in new blocks if need be."""

    def __init__(self, instruction: Instruction) -> None:
        assert instruction.block is not None
        super().__init__(instruction.block, instruction)
        self.instruction = instruction
        self.layout: DataLayout = instruction.function.module.layout

    def replace(self, value: Value | None = None) -> None:
        if value is not None:
            self.instruction.replace_all_uses(value)
        self.instruction.erase()

    def split(self, name: str) -> Block:
        """Moves the instruction and all after it to a new block. The editor stays at the end of the old one."""
        self.before, rest = None, self.new_block(name)
        moved: Instruction | None = self.instruction
        while moved is not None:
            following = moved.next
            moved.unlink()
            rest.insert(moved)
            moved = following
        for successor in rest.successors:
            for phi in successor.phis:
                phi.targets = [rest if source is self.block else source for source in phi.targets]
        return rest

    def new_block(self, name: str) -> Block:
        """An empty block right after the current one."""
        blocks = self.block.function.blocks
        blocks.insert(blocks.index(self.block) + 1, block := Block(self.block.function, name))
        return block

    def move_to(self, block: Block) -> None:
        self.block = block
        self.before = self.instruction if block is self.instruction.block else None

    def load(self, type: Type, pointer: Value, align: int, flags: frozenset[str] = NO_FLAGS) -> Instruction:
        load = self.emit("load", type, pointer, flags=flags)
        load.align = align
        return load

    def store(self, value: Value, pointer: Value, align: int, flags: frozenset[str] = NO_FLAGS) -> None:
        self.emit("store", VOID, value, pointer, flags=flags).align = align

    def member(self, aggregate: Value, index: int) -> Value:
        member = self.emit("extractvalue", element_type(aggregate.type, index), aggregate)
        member.indices = (index,)
        return member

    def with_member(self, aggregate: Value, index: int, member: Value) -> Value:
        changed = self.emit("insertvalue", aggregate.type, aggregate, member)
        changed.indices = (index,)
        return changed

    def swap_result(self, old: Value) -> Value:
        """What the `cmpxchg` that is being replaced gives, if it finds `old`."""
        succeeded = self.compare("icmp_eq", old, self.instruction.args[1])
        return self.with_member(self.with_member(Poison(self.instruction.type), 0, old), 1, succeeded)

    def offset(self, pointer: Value, distance: Value | int, flags: frozenset[str] = _INBOUNDS) -> Value:
        if isinstance(distance, int):
            distance = integer(self.address_type(pointer), distance)
        moved = self.emit("getelementptr", pointer.type, pointer, distance, flags=flags)
        moved.source_type = I8
        return moved

    def address_type(self, pointer: Value) -> IntType:
        return IntType(self.layout.index_bits(space_of(pointer)))

    def with_number(self, op: str, value: Value, number: int) -> Value:
        return self.binary(op, value, integer(value.type, number))

    def resize(self, value: Value, type: IntType, extension: str = "zext") -> Value:
        width = self.layout.size_in_bits(value.type)
        return value if width == type.width else self.emit(extension if width < type.width else "trunc", type, value)

    def reinterpret(self, value: Value, type: Type) -> Value:
        """The same bits as another type, pointers included."""
        if value.type is type:
            return value
        if isinstance(value.type.scalar, PointerType):
            return self.reinterpret(self.emit("ptrtoint", self._as_integers(value.type), value), type)
        if isinstance(type.scalar, PointerType):
            return self.emit("inttoptr", type, self.reinterpret(value, self._as_integers(type)))
        return self.emit("bitcast", type, value)

    def _as_integers(self, type: Type) -> Type:
        return with_scalar(type, IntType(self.layout.size_in_bits(type.scalar)))


def chunk_type(size: int) -> Type:
    """A type of `size` bytes, a power of two."""
    return VectorType(size // 4, IntType(32)) if size > 4 else IntType(8 * size)
