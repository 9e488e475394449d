"""Gives the accesses whose addresses differ by constants one base, in whichever blocks they are."""

from dataclasses import dataclass, field
from functools import reduce

from wavecc.abi.spaces import LOCAL, PRIVATE, space_of
from wavecc.analysis.cfg.dominators import Dominators
from wavecc.ir.constants import Constant
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.values import NO_FLAGS, Value
from wavecc.prepare.addresses.linear import Terms, advanced, total
from wavecc.prepare.editor import Editor

POINTER_POSITIONS = {"load": 0, "store": 1, "atomicrmw": 0, "cmpxchg": 0}
_MOST_LEADERS = 8


def pointer_of(access: Instruction) -> Value:
    return access.args[POINTER_POSITIONS[access.op]]


def block_of(value: Value) -> Block:
    assert isinstance(value, Instruction) and value.block is not None
    return value.block


@dataclass
class Family:
    root: Value
    terms: Terms
    offsets: range  # that an instruction holds
    members: dict[Instruction, int] = field(default_factory=dict)  # dominators first, each with its constant

    @property
    def space(self) -> int:
        return space_of(self.root)

    @property
    def bias(self) -> int:
        """What a base should hold of the constants."""
        return (
            0
            if all(
                abs(each) in self.offsets and (each >= 0 or self.space not in (LOCAL, PRIVATE))
                for each in self.members.values()
            )
            else min(self.members.values())
        )

    def count_from(self, base: Value, bias: int, index: Value | None = None) -> None:
        for access, constant in self.members.items():
            near = Editor(access)
            _point(access, near.offset(base, index, NO_FLAGS) if index else base, constant - bias, NO_FLAGS)


def _point(access: Instruction, base: Value, distance: int, flags: frozenset[str]) -> None:
    access.set_arg(POINTER_POSITIONS[access.op], Editor(access).offset(base, distance, flags) if distance else base)


class Sharer:
    def __init__(self, dominators: Dominators[Block], varying: set[Value], places: dict[Value, int]) -> None:
        self.dominators, self.varying, self.places = dominators, varying, places

    def share(self, family: Family) -> None:
        first, *others = family.members
        pointers = set(map(pointer_of, family.members))
        is_wide = Editor(first).address_type(family.root).width == 64
        is_spread = len({block_of(each) for each in (*pointers, *family.members)}) > 1
        leads = all(self._dominates(first, other) for other in others)
        is_lowest = family.members[first] == min(family.members.values())  # an LDS offset has no sign
        if is_wide and self._takes_index(family, is_spread):
            self._split(family)
        elif len(pointers) == 1:
            return
        elif (leads and (is_wide or is_lowest or not is_spread)) or (is_wide and len(family.terms) > 2):
            self._follow_leaders(family)
        else:
            self._rebuild(family, is_wide)

    def _dominates(self, earlier: Instruction, later: Instruction) -> bool:
        return self.dominators.dominates(block_of(earlier), block_of(later))

    def _above(self, family: Family) -> Editor:
        """Before all the addresses. They, not the accesses, have been hoisted out of loops."""
        pointers = [each for each in map(pointer_of, family.members) if isinstance(each, Instruction)]
        block = reduce(self.dominators.common, map(block_of, pointers))
        here = (each for each in pointers if each.block is block)
        return Editor(min(here, key=self.places.__getitem__, default=block.terminator))

    def _takes_index(self, family: Family, is_spread: bool) -> bool:
        """Whether a scalar base and a 32-bit index can reach it, and pay for the scalar arithmetic."""
        lanes = {term.value: factor for term, factor in family.terms.items() if term.value in self.varying}
        is_small = all(
            each.op.startswith("amdgcn_workitem_id") and 0 < factor < 1 << 16 for each, factor in lanes.items()
        )
        if family.root in self.varying or not lanes or not is_small:
            return False
        if len(lanes) == len(family.terms):
            return is_spread
        return len(set(family.members.values())) > 1 or any(not term.extension for term in family.terms)

    def _split(self, family: Family) -> None:
        editor = self._above(family)
        shared = {term: factor for term, factor in family.terms.items() if term.value not in self.varying}
        lanes = [pair for pair in family.terms.items() if pair[0] not in shared]
        index = total(editor, lanes, editor.address_type(family.root))
        family.count_from(advanced(editor, family.root, shared, self.varying), 0, index)

    def _follow_leaders(self, family: Family) -> None:
        """An address that has been accessed is not poison, so later ones can count from it."""
        leaders: list[Instruction] = []
        for access, constant in family.members.items():
            for leader in leaders[-_MOST_LEADERS:]:
                distance = constant - family.members[leader]
                if abs(distance) in family.offsets and self._dominates(leader, access):
                    _point(access, pointer_of(leader), distance, frozenset({"inbounds"}))
                    break
            else:
                leaders.append(access)

    def _rebuild(self, family: Family, is_wide: bool) -> None:
        editor, bias = self._above(family), family.bias
        if is_wide:
            base = advanced(editor, family.root, family.terms, self.varying)
        else:
            ordered = sorted(family.terms.items(), key=lambda pair: (pair[0].value in self.varying, pair[1] < 0))
            index = total(editor, ordered, editor.address_type(family.root))
            if isinstance(family.root, Constant) and not bias:  # a variable's address goes into the offset too
                family.count_from(family.root, 0, index)
                return
            base = editor.offset(family.root, index, NO_FLAGS)
        family.count_from(editor.offset(base, bias, NO_FLAGS) if bias else base, bias)
