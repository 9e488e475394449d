"""Runs a function without loops on symbolic inputs, all its paths at once.

What would be undefined behaviour becomes an assumption that it does not happen.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import NamedTuple, TypeVar

import z3

from wavecc.abi import spaces
from wavecc.analysis.cfg.dominators import depth_first
from wavecc.analysis.value_tracking.pointers import underlying_object
from wavecc.check.interpreter.floats import effective_flags
from wavecc.check.interpreter.promises import Promise, promise_of
from wavecc.check.proofs import memory
from wavecc.check.proofs.elements import Element, Elements, chosen, read_value, regrouped, stored_members
from wavecc.check.proofs.floats import Choices, FloatOperation, in_classes, with_flags
from wavecc.check.proofs.launch import Launch
from wavecc.check.proofs.memory import Memory, Place, are_apart
from wavecc.check.proofs.numbers import number
from wavecc.check.proofs.operations import Operations, constant
from wavecc.check.proofs.reals import Real
from wavecc.check.proofs.terms import Formula, NoMeaning, both, either, negation, simplified
from wavecc.ir.attributes import Attributes
from wavecc.ir.constants import Const, Constant
from wavecc.ir.instructions import Argument, Block, Instruction
from wavecc.ir.types import ArrayType, FloatType, IntType, StructType, Type
from wavecc.ir.values import Value

T = TypeVar("T")
MOST_INSTRUCTIONS = 2000
_SPACES = {spaces.LOCAL: memory.LOCAL, spaces.PRIVATE: memory.PRIVATE}
_SPACES |= dict.fromkeys((spaces.FLAT, spaces.GLOBAL, spaces.CONSTANT), memory.GLOBAL)
_WITHOUT_EFFECT = re.compile(r"lifetime_\w+|dbg_\w+|donothing|experimental_noalias_scope_decl")
_ALLOCA_SPACING = 1 << 20


def in_order(entry: T, successors: Callable[[T], Sequence[T]]) -> list[T]:
    """The nodes that can be reached, each after its predecessors."""
    reached = depth_first(entry, successors)[1]
    try:
        return [*TopologicalSorter({node: successors(node) for node in reached}).static_order()][::-1]
    except CycleError:
        raise NoMeaning("it has a loop") from None


class Access(NamedTuple):
    instruction: Instruction
    guard: Formula
    place: Place
    size: int
    origin: Value  # the pointer that the address is based on


def _keeps(promise: Promise, bits: Formula) -> Formula:
    if isinstance(promise.type, FloatType):
        return negation(in_classes(Real(bits), number(promise.excluded_classes)))
    if isinstance(promise.type, IntType):
        return either(*(z3.ULT(bits - start, length) for start, length in promise.ranges))
    return both(bits & (promise.alignment - 1) == 0, not promise.nonnull or bits != 0)


class Source:
    def __init__(self, launch: Launch, choices: Choices) -> None:
        self._launch, self._solver, self._function = launch, launch.solver, launch.harness.function
        self._layout = self._function.module.layout
        self._choices = choices
        self._operations = Operations(self._layout, choices, self._undefined_if)
        self._guard: Formula = True  # of the block that is running
        self._values: dict[Value, Elements] = {}
        self._allocas = Memory(launch.places)
        self.memory = Memory(launch.places)
        self.accesses: list[Access] = []
        #: The floats that are stored, for the freedom that they have as a whole.
        self.floats: list[tuple[Formula, Place, Element]] = []
        self.result: Elements = []
        self._run()

    def _undefined_if(self, condition: Formula) -> None:
        self._solver.assume(negation(both(self._guard, condition)))

    def value(self, value: Value) -> Elements:
        if value not in self._values:
            if isinstance(value, Argument):
                self._values[value] = self._promised(self._launch.argument(value), value.type, value.attributes, {})
            else:
                assert isinstance(value, Constant)
                self._values[value] = constant(value, self._layout)
        return self._values[value]

    def _promised(
        self, elements: Elements, type: Type, attributes: Attributes, metadata: Mapping[str, str]
    ) -> Elements:
        if promise := promise_of(type, attributes, metadata, self._function.module):
            return [
                each._replace(poison=either(each.poison, negation(_keeps(promise, each.bits)))) for each in elements
            ]
        return elements

    def _run(self) -> None:
        function = self._function
        blocks = in_order(function.blocks[0], lambda block: block.successors)
        if sum(1 for _ in function.instructions()) > MOST_INSTRUCTIONS:
            raise NoMeaning(f"it has more than {MOST_INSTRUCTIONS} instructions")
        edges: dict[Block, dict[Block, Formula]] = defaultdict(dict)
        for block in blocks:
            self._guard = simplified(either(*edges[block].values())) if edges[block] else True
            for instruction in block.instructions[:-1]:
                self._values[instruction] = self._step(instruction, edges[block])
            for target, condition in self._leave(block.terminator):
                edges[target][block] = either(edges[target].get(block, False), both(self._guard, condition))
        for first, second in combinations(self.accesses, 2):
            if first.place.base.space != second.place.base.space:
                _refuse_flat_overlap(first, second)
            elif _cannot_overlap(first, second):
                apart = are_apart(first.place, first.size, second.place, second.size)
                self._solver.assume(either(negation(both(first.guard, second.guard)), apart))

    def _leave(self, terminator: Instruction) -> Iterator[tuple[Block, Formula]]:
        args = [self.value(arg) for arg in terminator.args]
        if terminator.op == "unreachable":
            self._undefined_if(True)
        elif terminator.op == "ret":
            function = self._function
            own = self._promised(args[0], function.return_type, function.return_attributes, {}) if args else []
            self.result = [chosen(self._guard, a, b) for a, b in zip(own, self.result or own, strict=True)]
        elif terminator.op not in ("br", "switch"):
            raise NoMeaning(f"the operation {terminator.op} has no symbolic meaning")
        elif not args:
            yield terminator.targets[0], True
        else:
            (test,), *cases = args
            self._undefined_if(either(test.poison, test.undef))
            others = [test.bits == case.bits for (case,) in cases] if terminator.op == "switch" else [test.bits != 1]
            yield from zip(terminator.targets, [negation(either(*others)), *others], strict=True)

    def _step(self, instruction: Instruction, edges: Mapping[Block, Formula]) -> Elements:
        op = instruction.op
        if _WITHOUT_EFFECT.fullmatch(op):
            return []
        if op == "phi":
            pairs = zip(instruction.args, instruction.targets, strict=True)
            (_, merged), *others = [(edges[block], self.value(arg)) for arg, block in pairs if block in edges]
            for taken, own in others:
                merged = [chosen(taken, a, b) for a, b in zip(own, merged, strict=True)]
            return [with_flags(instruction, each) for each in merged]
        args = [self.value(arg) for arg in instruction.args]
        if op == "alloca":
            return self._allocate(instruction)
        if op == "assume":
            self._undefined_if(either(args[0][0].poison, args[0][0].bits == 0))
            return []
        if op == "store":
            self._store(instruction, args[0])
            return []
        result = self._load(instruction) if op == "load" else self._launch.input(op) or self._contracted(instruction)
        result = result or self._operations.apply(instruction, args)
        return self._promised(result, instruction.type, instruction.return_attributes, instruction.metadata)

    def _contracted(self, total: Instruction) -> Elements | None:
        if total.op not in ("fadd", "fsub") or not self._choices.fuses:
            return None
        for position, product in enumerate(total.args):
            if not isinstance(product, Instruction) or product.op != "fmul":
                continue
            if self._launch.contracts or "contract" in effective_flags(total) & effective_flags(product):
                operands = map(self.value, (*product.args, total.args[1 - position]))
                operation = FloatOperation(total, self._choices)
                return [operation.contracted((a, b), c, position) for a, b, c in zip(*operands, strict=True)]
        return None

    def _allocate(self, alloca: Instruction) -> Elements:
        """The compiler chooses the real address, so nothing but accesses may depend on the one made up here."""
        pending = [alloca]
        while pending:
            for user, position in pending.pop().uses:
                if (user.op, position) == ("getelementptr", 0):
                    pending.append(user)
                elif (user.op, position) not in (("load", 0), ("store", 1)) and not _WITHOUT_EFFECT.fullmatch(user.op):
                    raise NoMeaning("the address of an alloca is used as a value")
        if not isinstance(alloca.args[0], Const) or self._alloca_size(alloca) > _ALLOCA_SPACING // 2:
            raise NoMeaning("an alloca is large, or of unknown size")
        return [Element(z3.BitVecVal(_ALLOCA_SPACING * (len(self._values) + 1) % (1 << 31), 32))]

    def _alloca_size(self, alloca: Instruction) -> int:
        return self._layout.alloc_size(alloca.source_type) * getattr(alloca.args[0], "bits", 0)

    def _reach(self, access: Instruction, type: Type) -> tuple[Memory, Place]:
        pointer, size = access.args[-1], self._layout.store_size(type)
        (address,), origin = self.value(pointer), _origin(pointer)
        space = _SPACES.get(spaces.space_of(pointer))
        if space is None or access.ordering:
            raise NoMeaning("an atomic access" if space else f"an access to address space {spaces.space_of(pointer)}")
        self._undefined_if(either(address.poison, address.undef, address.bits & (access.align - 1) != 0))
        start = self.value(origin)[0].bits
        if isinstance(origin, Instruction) and origin.op == "alloca":
            room = self._alloca_size(origin) - size
            self._undefined_if(room < 0 or z3.UGT(address.bits - start, room))
            return self._allocas, self._launch.places.locate(memory.STACK, address.bits, self._guard)
        is_flat = spaces.space_of(pointer) == spaces.FLAT
        self._undefined_if(negation(is_flat or self._launch.is_valid(space, start, address.bits, size)))
        place = self._launch.places.locate(space, address.bits, self._guard)
        self.accesses.append(Access(access, self._guard, place, size, origin))
        return self.memory, place

    def _load(self, load: Instruction) -> Elements:
        source, place = self._reach(load, load.type)
        unwritten = _unwritten() if source is self._allocas else None
        return read_value(lambda offset: source.byte(place.moved(offset), unwritten), load.type, self._layout)

    def _store(self, store: Instruction, value: Elements) -> None:
        type = store.args[0].type
        target, place = self._reach(store, type)
        if isinstance(type, StructType | ArrayType):  # padding is written too
            target.write(self._guard, place, [_unwritten()] * self._layout.store_size(type))
        for offset, width, span in stored_members(type, self._layout):
            target.write(self._guard, place.moved(offset), regrouped(value[span], 8))
            for index, element in enumerate(value[span]):
                if target is self.memory and either(element.any_nan, element.any_zero) is not False:
                    self.floats.append((self._guard, place.moved(offset + index * width // 8), element))


def _unwritten() -> Element:
    return Element(z3.BitVecVal(0, 8), undef=True)


def _origin(pointer: Value) -> Value:
    while pointer.op == "getelementptr":
        pointer = pointer.args[0]
    return pointer


def _refuse_flat_overlap(*pair: Access) -> None:
    reached = {spaces.space_of(each.instruction.args[-1]) for each in pair}
    is_mixed = spaces.FLAT in reached and not reached.isdisjoint((spaces.LOCAL, spaces.PRIVATE))
    if is_mixed and any(each.instruction.op == "store" for each in pair):
        raise NoMeaning("a flat pointer may lead to LDS or private memory that it also names directly")


def _cannot_overlap(first: Access, second: Access) -> bool:
    """Whether the IR promises so of two accesses, of which one is a store."""
    pair = first, second
    if not any(each.instruction.op == "store" for each in pair):
        return False
    if any(spaces.is_invariant(each.instruction) for each in pair):
        return True
    objects = {underlying_object(each.origin) for each in pair}
    arguments = [each for each in objects if isinstance(each, Argument)]
    return len(arguments) == 2 and any("noalias" in each.attributes for each in arguments)
