"""Keeps an alloca in registers, as a vector, when only plain loads and stores reach it."""

from collections.abc import Sequence
from math import gcd
from typing import NamedTuple

from wavecc.ir.builder import Builder
from wavecc.ir.constants import Const, Undef, integer
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.layout import DataLayout
from wavecc.ir.module import Function
from wavecc.ir.types import I32, ArrayType, IntType, StructType, Type, VectorType, element_type
from wavecc.ir.values import Value
from wavecc.isa.processors import Target
from wavecc.prepare.divergence import computed_from_sources
from wavecc.prepare.editor import Editor

MOST_ELEMENTS = 64
MOST_PICKED = 32  # by a uniform index, in one instruction
MOST_SELECTED = 8  # by any other index, with a select for each
_MARKERS = ("lifetime_start", "lifetime_end")


class Offset(NamedTuple):
    """`constant` plus each term's index times its stride, in bytes."""

    constant: int = 0
    terms: tuple[tuple[Value, int], ...] = ()


def indexed_offset(source_type: Type, indices: Sequence[Value], layout: DataLayout, start: Offset) -> Offset:
    """Where a getelementptr leads."""
    constant, terms = start
    indexed: Type = ArrayType(0, source_type)
    for index in indices:
        if isinstance(index, Const):
            constant += layout.offset_of(indexed, index.signed)
        else:
            terms += ((index, layout.offset_of(indexed, 1)),)
        indexed = element_type(indexed, index.bits if isinstance(index, Const) else 0)
    return Offset(constant, terms)


def promote_allocas(function: Function, target: Target) -> None:
    allocas = [each for each in function.blocks[0] if each.op == "alloca"]
    if not allocas:
        return
    positions = {instruction: number for number, instruction in enumerate(function.instructions())}
    predecessors = function.predecessors()
    varying = computed_from_sources(function, target) if "movrel" in target.features else None
    for alloca in allocas:
        if isinstance(count := alloca.args[0], Const):
            _Promotion(alloca, count.bits, positions, predecessors).attempt(varying)


class _Promotion:
    def __init__(
        self, alloca: Instruction, count: int, positions: dict[Instruction, int], predecessors: dict[Block, list[Block]]
    ) -> None:
        self.positions = positions
        self.predecessors = predecessors
        self.layout = alloca.function.module.layout
        self.size = count * self.layout.alloc_size(alloca.source_type)
        self.accesses: dict[Instruction, Offset] = {}
        self.addresses = [(alloca, Offset())]
        self.markers: list[Instruction] = []

    def attempt(self, varying: set[Value] | None) -> None:
        """`varying` has the indices that cannot pick a register, and is None if none can."""
        if not all(self._follow(*address) for address in self.addresses):
            return
        amounts = [self.size, 8]
        for access, offset in self.accesses.items():
            size = self.layout.store_size(_accessed_type(access))
            if not offset.terms and not 0 <= offset.constant <= self.size - size:
                return
            amounts += [size, offset.constant, *(stride for _, stride in offset.terms)]
        unit = gcd(*amounts)
        indices = {index for offset in self.accesses.values() for index, _ in offset.terms}
        is_picked = varying is not None and unit == 4 and varying.isdisjoint(indices)
        if 0 < self.size // unit <= (MOST_ELEMENTS if not indices else MOST_PICKED if is_picked else MOST_SELECTED):
            self._rewrite(VectorType(self.size // unit, IntType(8 * unit)))

    def _follow(self, address: Instruction, offset: Offset) -> bool:
        """Records the users of one address. False if any lets it escape."""
        for user, position in address.uses:
            if user.op == "getelementptr" and user.type is address.type:
                self.addresses.append((user, indexed_offset(user.source_type, user.args[1:], self.layout, offset)))
            elif user.op in _MARKERS:
                self.markers.append(user)
            elif (user.op, position) in (("load", 0), ("store", 1)) and self._is_plain(user):
                self.accesses[user] = offset
            else:
                return False
        return True

    def _is_plain(self, access: Instruction) -> bool:
        type = _accessed_type(access)
        if "volatile" in access.flags or isinstance(type, StructType | ArrayType):
            return False
        return self.layout.size_in_bits(type.scalar) % 8 == 0

    def _rewrite(self, type: VectorType) -> None:
        """Starts with a phi in each block that needs the earlier contents, and removes those with one choice."""
        phis: dict[Block, Instruction] = {}
        unfilled: list[Block] = []

        def at_start(block: Block) -> Value:
            if self.predecessors[block] and block not in phis:
                phis[block] = Builder(block).phi(type)
                unfilled.append(block)
            return phis.get(block) or Undef(type)

        latest: dict[Block, Value] = {}
        for access in sorted(self.accesses, key=self.positions.__getitem__):
            block = access.block
            assert block is not None
            is_overwritten = access.op == "store" and self.layout.store_size(access.args[0].type) == self.size
            contents = Undef(type) if is_overwritten else latest.get(block) or at_start(block)
            latest[block] = self._replace(access, contents, type)
        for block in unfilled:
            phis[block].set_incoming((latest.get(each) or at_start(each), each) for each in self.predecessors[block])
        _remove_trivial(list(phis.values()))
        for dead in [*self.markers, *(address for address, _ in reversed(self.addresses))]:
            dead.erase()

    def _replace(self, access: Instruction, contents: Value, type: VectorType) -> Value:
        """Returns the contents after the access."""
        editor, unit = Editor(access), self.layout.store_size(type.element)
        shape = VectorType(self.layout.store_size(_accessed_type(access)) // unit, type.element)
        indices = [self._index(editor, access, unit, extra) for extra in range(shape.count)]
        value: Value = Undef(shape) if access.op == "load" else editor.reinterpret(access.args[0], shape)
        for number, index in enumerate(indices):
            if access.op == "load":
                element = editor.emit("extractelement", type.element, contents, index)
                value = editor.emit("insertelement", shape, value, element, integer(I32, number))
            else:
                element = editor.emit("extractelement", type.element, value, integer(I32, number))
                contents = editor.emit("insertelement", type, contents, element, index)
        editor.replace(editor.reinterpret(value, access.type) if access.op == "load" else None)
        return contents

    def _index(self, editor: Editor, access: Instruction, unit: int, extra: int) -> Value:
        offset = self.accesses[access]
        index: Value = integer(I32, offset.constant // unit + extra)
        for term, stride in offset.terms:
            index = editor.binary(
                "add", editor.with_number("mul", editor.resize(term, I32, "sext"), stride // unit), index
            )
        if offset.terms and any("inbounds" not in address.flags for address, _ in self.addresses[1:]):
            # The offset in bytes may wrap around into the array, which drops the index's top bits.
            return editor.with_number("and", index, (1 << (self.size // unit - 1).bit_length()) - 1)
        return index


def _accessed_type(access: Instruction) -> Type:
    return access.type if access.op == "load" else access.args[0].type


def _remove_trivial(pending: list[Instruction]) -> None:
    placed = set(pending)
    while pending:
        phi = pending.pop()
        choices = set(phi.args) - {phi}
        if phi.block is not None and len(choices) == 1:
            pending += [user for user in phi.users if user in placed]
            phi.replace_all_uses(choices.pop())
            phi.erase()
