"""Where a question about a value is asked: the function, its dominator tree, and the assumptions in force there."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from wavecc.analysis.cfg.dominators import Dominators
from wavecc.analysis.effects import always_continues, may_write
from wavecc.analysis.pattern_match import complemented, is_boolean
from wavecc.ir.constants import Constant
from wavecc.ir.denormals import denormal_mode
from wavecc.ir.instructions import Block, Instruction, Local
from wavecc.ir.module import Function
from wavecc.ir.types import FloatType, PointerType, Type, scalar_width
from wavecc.ir.values import Value

# These limits keep the cost of one question constant, whatever the size of the function.
MAX_DEPTH = 6
MOST_USES = 20
MOST_PHI_INPUTS = 256
MOST_ASSUMPTIONS = 12
MOST_STEPS_TO_ASSUMPTION = 15
ASSUMPTION_REACH = 4

Memo = dict[tuple[Any, ...], Any]


class FunctionFacts:
    """What all sites of a function share. It stays right while instructions are replaced or erased, not added."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.layout = function.module.layout
        self.memos: dict[Block | None, Memo] = defaultdict(dict)
        self.assumptions: dict[Value, list[Instruction]] = defaultdict(list)
        #: The bundles about a value: each one's `assume`, its tag, and where its further operands are.
        self.bundles: dict[Value, list[tuple[Instruction, str, slice]]] = defaultdict(list)
        for instruction in function.instructions():
            if instruction.op == "assume":
                self._note_assumption(instruction)

    def _note_assumption(self, assume: Instruction) -> None:
        """Files `assume` under each value that it may say something about."""
        start = 1
        for tag, count in assume.bundles:
            subject = assume.side_args[start] if count else None
            if subject and not isinstance(subject, Constant) and len(self.bundles[subject]) < MOST_ASSUMPTIONS:
                self.bundles[subject].append((assume, tag, slice(start + 1, start + count)))
            start += count
        reached = frontier = {assume.args[0]}
        for _ in range(ASSUMPTION_REACH - 1):
            frontier = {arg for value in frontier if _is_transparent(value) for arg in value.args}
            reached = reached | frontier
        for value in reached:
            if not isinstance(value, Constant) and len(self.assumptions[value]) < MOST_ASSUMPTIONS:
                self.assumptions[value].append(assume)

    def note_replacement(self, old: Value, new: Value) -> None:
        tables: tuple[dict[Value, list[Any]], ...] = self.assumptions, self.bundles
        for table in tables:
            if old in table and not isinstance(new, Constant):
                table[new] = (table[new] + table.pop(old))[:MOST_ASSUMPTIONS]

    @cached_property
    def dominators(self) -> Dominators[Block]:
        return Dominators(self.function.blocks[0], lambda block: block.successors)

    @cached_property
    def predecessors(self) -> dict[Block, list[Block]]:
        return self.function.predecessors()

    @cached_property
    def _positions(self) -> dict[Instruction, int]:
        return {instruction: index for index, instruction in enumerate(self.function.instructions())}

    def is_reachable(self, block: Block) -> bool:
        return block is self.function.blocks[0] or self.dominators.reaches(block)

    def dominates(self, value: Value, user: Instruction) -> bool:
        """Whether `value` is always computed before `user`. The phis of a block run at once."""
        if not isinstance(value, Instruction):
            return True
        assert value.block is not None and user.block is not None
        if value.op in ("invoke", "callbr"):
            return self.edge_dominates(value.block, value.targets[0], user.block)
        if value.block is user.block:
            return user.op != "phi" and self._positions[value] < self._positions[user]
        return self.dominators.dominates(value.block, user.block)

    def edge_dominates(self, source: Block, target: Block, block: Block) -> bool:
        """Whether `block` is only reached along the one edge from `source` to `target`."""
        if not self.dominators.dominates(target, block):
            return False
        entries = (other for other in self.predecessors[target] if not self.dominators.dominates(target, other))
        return list(islice(entries, 2)) == [source]

    def denormal_mode(self, format: FloatType) -> tuple[str, str]:
        """What happens to subnormal results and operands."""
        return denormal_mode(self.function.attributes, format)

    def null_is_valid(self, pointer: Type) -> bool:
        scalar = pointer.scalar
        assert isinstance(scalar, PointerType)
        return scalar.address_space != 0 or "null_pointer_is_valid" in self.function.attributes


class Site:
    """An instruction at which facts are wanted."""

    __slots__ = ("facts", "instruction", "memo")

    def __init__(self, facts: FunctionFacts, instruction: Instruction) -> None:
        self.facts = facts
        self.instruction = instruction
        # Branches make known bits and float classes differ between blocks, and only assumptions do so within one.
        self.memo: Memo = {} if facts.assumptions or facts.bundles else facts.memos[instruction.block]

    @property
    def block(self) -> Block:
        assert self.instruction.block is not None
        return self.instruction.block

    def width(self, type: Type) -> int:
        """The bits in a scalar or in each element."""
        scalar = type.scalar
        if isinstance(scalar, PointerType):
            return self.facts.layout.pointer_bits(scalar.address_space)
        return scalar_width(scalar)

    def incoming(self, phi: Value) -> Iterator[tuple[Value, "Site"]]:
        """Each value of a phi, but itself, with the end of the block that it comes from."""
        assert isinstance(phi, Instruction)
        for value, source in zip(phi.args, phi.targets, strict=True):
            if value is not phi:
                yield value, Site(self.facts, source.terminator)

    def condition_towards(self, phi: Value) -> tuple[Value, bool] | None:
        """At the end of a block, the condition of its branch, and its value on the way to `phi`."""
        assert isinstance(phi, Instruction)
        return _branch_condition(self.instruction, phi.block)

    def entry_condition(self) -> tuple[Value, bool] | None:
        """The condition of the only branch into this block, and its value."""
        if self.block is self.facts.function.blocks[0]:
            return None
        sources = self.facts.predecessors[self.block]
        return _branch_condition(sources[0].terminator, self.block) if len(sources) == 1 else None

    def assumed(self, value: Value) -> Iterator[tuple[Value, bool]]:
        """The conditions about `value` that are assumed here, each with its truth."""
        for assume in filter(self._is_in_force, self.facts.assumptions.get(value, ())):
            condition = assume.args[0]
            inner = complemented(condition)
            yield (inner, False) if inner else (condition, True)

    def assumed_bundles(self, value: Value) -> Iterator[tuple[str, Sequence[Value]]]:
        """The tag and the further operands of each bundle, such as "nonnull", that is assumed of `value` here."""
        for assume, tag, operands in self.facts.bundles.get(value, ()):
            if self._is_in_force(assume):
                yield tag, assume.side_args[operands]

    def _is_in_force(self, assume: Instruction) -> bool:
        return assume.block is not None and (self.facts.dominates(assume, self.instruction) or self._leads_to(assume))

    def _leads_to(self, assume: Instruction) -> bool:
        """A later assumption counts if it is sure to run, unless using it would fold away its own condition."""
        passed: list[Instruction] = []
        step: Instruction | None = self.instruction
        while step is not assume:
            if step is None or len(passed) == MOST_STEPS_TO_ASSUMPTION or not always_continues(step):
                return False
            passed.append(step)
            step = step.next
        serving = {assume}
        for step in reversed(passed):
            if step.uses and not may_write(step) and all(user in serving for user, _ in step.uses):
                serving.add(step)
        return self.instruction not in serving and all(user is not assume for user, _ in self.instruction.uses)


def _is_transparent(value: Value) -> bool:
    """As in LLVM, an assumed conjunction is not split."""
    return len(value.args) <= 2 and not (value.op in ("and", "or") and is_boolean(value))


def _branch_condition(branch: Instruction, target: Block | None) -> tuple[Value, bool] | None:
    if branch.op == "br" and branch.args and branch.targets[0] is not branch.targets[1]:
        return branch.args[0], branch.targets[0] is target
    return None


def is_narrow_phi(value: Value) -> bool:
    """Whether `value` is a phi with few enough inputs to look at each one."""
    return value.op == "phi" and len(value.args) <= MOST_PHI_INPUTS


def recent_uses(value: Value) -> Iterator[tuple[Instruction, int]]:
    """The last few uses of a value, each as its user and operand position."""
    return islice(reversed(value.uses), MOST_USES) if isinstance(value, Local) else iter(())
